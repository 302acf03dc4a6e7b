//! What scripts print, and what goes wrong in them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use indexmap::IndexMap;

use crate::base::text::SourceLine;
use crate::{Error, Severity};

const MOST_FAULTS: usize = 1000;
const MOST_PRINTED_LINES: usize = 10_000;

/// The errors and the `print` output of an aircraft's scripts. Clones share one log.
#[derive(Debug, Clone, Default)]
pub struct ScriptLog(Arc<Mutex<Entries>>);

#[derive(Debug, Clone, Default)]
struct Entries {
    /// By place, so that a message with a changing number in it is still one error.
    faults: IndexMap<String, ScriptFault>,
    printed: VecDeque<(String, Option<SourceLine>)>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ScriptFault {
    pub(crate) error: Error,
    pub(crate) cause: Cause,
    /// The lines of scripts from which it was reached the first time, the nearest first.
    pub(crate) callers: Vec<SourceLine>,
    /// How often it has come.
    pub(crate) count: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// X-Plane would have the same error.
    Script,
    /// It comes from what the sandbox lacks, or follows from that.
    Sandbox,
    /// The aircraft lacks the plugin that would run the script.
    NoRuntime,
    /// A picture, a font or a sound is not there. The script goes on without it.
    MissingResource,
    /// A call of the SDK does nothing, in X-Plane too.
    Ineffective,
    /// Nothing has failed, but the user should know.
    Remark,
}

impl ScriptFault {
    /// Such as `called from doors.lua:12, from main.lua:3`.
    pub(crate) fn stack(&self) -> Option<String> {
        let places = self.callers.iter().map(|SourceLine { path, line }| {
            format!("{}:{line}", path.file_name().unwrap_or_default().display())
        });
        (!self.callers.is_empty())
            .then(|| format!("called from {}", Vec::from_iter(places).join(", from ")))
    }

    pub(crate) fn is_error(&self) -> bool {
        matches!(self.cause, Cause::Script | Cause::Sandbox)
    }
}

impl ScriptLog {
    fn entries(&self) -> MutexGuard<'_, Entries> {
        super::lock(&self.0)
    }

    /// Each error, warning or note once, oldest first. One that came several times says how often.
    pub fn reports(&self) -> Vec<(Severity, Error)> {
        let report = |fault: ScriptFault| {
            let severity = match fault.cause {
                Cause::Script | Cause::Sandbox => Severity::Error,
                Cause::MissingResource | Cause::Ineffective => Severity::Warning,
                Cause::NoRuntime | Cause::Remark => Severity::Note,
            };
            let stack = fault.stack().map(|stack| format!("; {stack}")).unwrap_or_default();
            let times =
                if fault.count > 1 { format!(" ({} times)", fault.count) } else { String::new() };
            (severity, fault.error.followed_by(&(stack + &times)))
        };
        self.faults().into_iter().map(report).collect()
    }

    /// One with the same entries, which shares nothing with this.
    pub(super) fn copy(&self) -> Self {
        Self(Arc::new(self.entries().clone().into()))
    }

    pub(crate) fn faults(&self) -> Vec<ScriptFault> {
        self.entries().faults.values().cloned().collect()
    }

    pub(crate) fn errors(&self) -> Vec<ScriptFault> {
        self.entries().faults.values().filter(|fault| fault.is_error()).cloned().collect()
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

    pub(super) fn report(&self, cause: Cause, error: Error) {
        self.report_with_callers(cause, error, Vec::new());
    }

    pub(super) fn report_with_callers(&self, cause: Cause, error: Error, callers: Vec<SourceLine>) {
        let faults = &mut self.entries().faults;
        let place = error.identity();
        if faults.len() < MOST_FAULTS || faults.contains_key(&place) {
            faults.entry(place).or_insert(ScriptFault { error, cause, callers, count: 0 }).count +=
                1;
        }
    }

    pub(super) fn print(&self, text: String, line: Option<SourceLine>) {
        let printed = &mut self.entries().printed;
        if printed.len() == MOST_PRINTED_LINES {
            printed.pop_front();
        }
        printed.push_back((text, line));
    }
}
