//! The totals of a check.

use std::collections::BTreeMap;

use super::Finding;
use crate::Severity;

/// The totals of a check.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// OBJ8 files that were checked.
    pub files: usize,
    /// `.acf` files that were checked.
    pub aircraft: usize,
    /// Models and rigs that were checked.
    pub characters: usize,
    /// Files that only look like X-Plane's: Wavefront models, macOS `._` files and the like.
    pub skipped: usize,
    /// Findings that a comment silenced.
    pub silenced: usize,
    /// Findings that the baseline accepted.
    pub accepted: usize,
    /// Paths that were given, and could not be read.
    pub unreadable_paths: usize,
    /// The rules that were off for want of a catalogue.
    pub rules_off: Vec<&'static str>,
    /// How many findings each rule reported at each severity.
    pub(crate) counts: BTreeMap<(Severity, &'static str), usize>,
    /// Whether there is an error, or under [`Config::strict`](super::Config::strict) a warning.
    pub has_failed: bool,
}

impl Summary {
    /// How many findings have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.counts.iter().filter(|(key, _)| key.0 == severity).map(|(_, count)| count).sum()
    }

    pub(super) fn add(&mut self, finding: &Finding, strict: bool) {
        *self.counts.entry((finding.severity, finding.rule)).or_default() += 1 + finding.unlisted;
        self.has_failed |=
            finding.severity >= if strict { Severity::Warning } else { Severity::Error };
    }
}

/// What one file gave. Only the counts of files and of silenced findings are set in its summary.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) findings: Vec<Finding>,
    pub(super) summary: Summary,
}
