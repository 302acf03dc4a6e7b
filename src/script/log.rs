//! What scripts print, and what goes wrong in them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;

use super::SourceLine;
use crate::{Error, Severity};

/// The errors and the `print` output of an aircraft's scripts. Clones share one log.
#[derive(Debug, Clone, Default)]
pub struct ScriptLog(Arc<Mutex<Entries>>);

#[derive(Debug, Default)]
struct Entries {
    /// By place, so that a message with a changing number in it is still one error.
    reports: IndexMap<String, (Severity, Error, usize)>,
    printed: VecDeque<(String, Option<SourceLine>)>,
}

impl ScriptLog {
    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each error or note once, oldest first. One that came several times says how often.
    pub fn reports(&self) -> Vec<(Severity, Error)> {
        let counted = |(severity, error, count): &(Severity, Error, usize)| match count {
            1 => (*severity, error.clone()),
            _ => (*severity, error.clone().followed_by(&format!(" ({count} times)"))),
        };
        self.entries().reports.values().map(counted).collect()
    }

    /// Each error once, without its count.
    pub(crate) fn errors(&self) -> Vec<Error> {
        self.error_counts().into_iter().map(|(error, _)| error).collect()
    }

    /// Each error once, with how often it has come.
    pub(crate) fn error_counts(&self) -> Vec<(Error, usize)> {
        let entries = self.entries();
        let errors = entries.reports.values().filter(|(severity, ..)| *severity == Severity::Error);
        errors.map(|(_, error, count)| (error.clone(), *count)).collect()
    }

    /// The lines that were printed since the last call, each after its module's name. Only the
    /// latest 10,000 are kept.
    pub fn take_printed(&self) -> Vec<String> {
        self.take_printed_with_lines().into_iter().map(|(text, _)| text).collect()
    }

    /// Each with the line of the script that printed it.
    pub(crate) fn take_printed_with_lines(&self) -> Vec<(String, Option<SourceLine>)> {
        self.entries().printed.drain(..).collect()
    }

    #[cfg(feature = "scripts")]
    pub(super) fn report(&self, severity: Severity, error: Error) {
        const MOST_REPORTS: usize = 1000;
        let reports = &mut self.entries().reports;
        let place = error.identity();
        if reports.len() < MOST_REPORTS || reports.contains_key(&place) {
            reports.entry(place).or_insert((severity, error, 0)).2 += 1;
        }
    }

    #[cfg(feature = "scripts")]
    pub(super) fn print(&self, text: String, line: Option<SourceLine>) {
        const MOST_LINES: usize = 10_000;
        let printed = &mut self.entries().printed;
        if printed.len() == MOST_LINES {
            printed.pop_front();
        }
        printed.push_back((text, line));
    }
}
