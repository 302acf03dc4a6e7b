//! What is wrong in a report, as findings like those of `check`. They serve its baselines and formats.

use std::path::Path;

use super::{FailingFlight, Place, Report, ValueFault, Verdict};
use crate::Severity;
use crate::base::text::quote;
use crate::tools::check::Finding;

/// It keeps these apart from the rules of `check`, so that one baseline can serve both.
pub(crate) const RULE_PREFIX: &str = "wiring/";

fn in_words(flight: &FailingFlight) -> String {
    let FailingFlight { state, fps, steps } = flight;
    format!("start {} at {fps} frames a second, with the steps {}", state.name(), steps.join(", "))
}

impl Report {
    /// In the order of their files and lines. `aircraft` is the path of the `.acf`.
    pub fn findings(&self, aircraft: &Path) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut add =
            |(rule, severity), path: &str, line, message, flight: Option<&FailingFlight>| {
                let mut finding =
                    Finding::new(aircraft.with_file_name(path), (line, 0), rule, severity, message);
                finding.help = flight.map(in_words);
                findings.push(finding);
            };
        for control in &self.controls {
            // A control that fails is found as the error in its script.
            let rule = match control.verdict {
                Verdict::Dead => ("wiring/dead", Severity::Error),
                Verdict::Unreliable => ("wiring/unreliable", Severity::Error),
                Verdict::SoundOnly => ("wiring/sound-only", Severity::Warning),
                Verdict::Undone => ("wiring/undone", Severity::Warning),
                _ => continue,
            };
            let message = format!(
                "{}: {}",
                quote(control.title()),
                control.reason.as_deref().unwrap_or_default()
            );
            add(rule, &control.object, control.line, message, None);
        }
        for error in self.script_errors.iter().filter(|error| !error.is_sandbox_limit) {
            let rule = ("wiring/script-error", Severity::Error);
            add(
                rule,
                &error.path,
                error.line.unwrap_or(1),
                error.message.clone(),
                error.flight.as_ref(),
            );
        }
        for value in &self.bad_values {
            let rule = match value.fault {
                ValueFault::NotANumber => "wiring/not-a-number",
                ValueFault::Unbounded => "wiring/unbounded",
                ValueFault::Swings => "wiring/swings",
                ValueFault::PastKeys => "wiring/past-keys",
            };
            let whole = Place {
                path: aircraft.file_name().unwrap_or_default().display().to_string(),
                line: 1,
            };
            let Place { path, line } = value.part.as_ref().or(value.by.as_ref()).unwrap_or(&whole);
            add((rule, Severity::Warning), path, *line, value.message.clone(), Some(&value.flight));
        }
        Finding::quote_from_files(&mut findings);
        findings
    }
}
