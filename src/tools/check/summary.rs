//! The totals of a check.

use std::collections::BTreeMap;

use super::{Finding, Mended};
use crate::{Error, Severity};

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
    /// Lua scripts that were checked.
    pub scripts: usize,
    /// The other files that were checked: tests, `library.txt`, `.dsf`, `.pol` and so on.
    pub(crate) pack_files: usize,
    /// Files that were passed over under [`Config::only_loaded`](super::Config::only_loaded).
    pub(crate) unloaded: usize,
    /// How many of the findings have a safe fix, and how many an unsafe one.
    pub(crate) fixable: [usize; 2],
    pub(crate) mended: Vec<Mended>,
    /// Why files that have fixes could not be changed.
    pub unwritten: Vec<Error>,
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

    /// How many findings were mended.
    pub fn fixed(&self) -> usize {
        self.mended.iter().map(|file| file.findings).sum()
    }

    /// Adds the totals of one file, or of another check.
    pub(crate) fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.aircraft += other.aircraft;
        self.characters += other.characters;
        self.scripts += other.scripts;
        self.pack_files += other.pack_files;
        self.unloaded += other.unloaded;
        self.skipped += other.skipped;
        self.silenced += other.silenced;
        self.mended.extend(other.mended);
        self.unwritten.extend(other.unwritten);
        self.accepted += other.accepted;
        self.unreadable_paths += other.unreadable_paths;
        self.fixable = [0, 1].map(|kind| self.fixable[kind] + other.fixable[kind]);
        self.has_failed |= other.has_failed;
        for (key, count) in other.counts {
            *self.counts.entry(key).or_default() += count;
        }
        for rule in other.rules_off {
            if !self.rules_off.contains(&rule) {
                self.rules_off.push(rule);
            }
        }
    }

    pub(crate) fn add(&mut self, finding: &Finding, strict: bool) {
        *self.counts.entry((finding.severity, finding.rule)).or_default() += 1 + finding.unlisted;
        for member in finding.members() {
            if let Some(fix) = &member.fix {
                self.fixable[usize::from(!fix.is_safe)] += 1 + member.unlisted;
            }
        }
        self.has_failed |=
            finding.severity >= if strict { Severity::Warning } else { Severity::Error };
    }
}

/// What one file gave. Its summary counts no findings but the silenced and the mended.
#[derive(Default)]
pub(super) struct FileOutcome {
    pub(super) findings: Vec<Finding>,
    pub(super) summary: Summary,
}
