//! Which line of which script creates, reads, writes or handles each name.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::dataref::Slot;

/// A line of a script or of an object.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SourceLine {
    pub(crate) path: Arc<Path>,
    pub(crate) line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path.display(), self.line)
    }
}

/// How much is traced. Finding the line that is running takes far longer than reading a dataref.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tracing {
    #[default]
    Off,
    /// The writes that change a value.
    Changes,
    Everything,
}

/// What a line does with a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "scripts"), expect(dead_code))]
pub(crate) enum Usage {
    Create,
    /// Asks for its handle.
    Find,
    Read,
    /// Writes a dataref, or fires a command.
    Write,
    /// Is the first line of a function that handles a command, or hears of writes to a dataref.
    Handle,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Trace {
    /// By a dataref's name without its index, or by `CMND=` and a command's name.
    pub(crate) names: IndexMap<String, IndexSet<(Usage, SourceLine)>>,
    /// The line that last changed each value.
    pub(crate) changed_by: HashMap<Slot, SourceLine>,
    /// How many reads and writes were traced, as a measure of the scripts' work.
    pub(crate) accesses: usize,
    /// Every script that was compiled.
    pub(crate) scripts: IndexSet<Arc<Path>>,
    /// The main script of each module or project that failed before its end.
    pub(crate) unfinished: Vec<PathBuf>,
    /// A script was stopped for its time or its memory.
    pub(crate) has_runaway: bool,
}

impl Trace {
    #[cfg(feature = "scripts")]
    pub(super) fn add(&mut self, name: &str, usage: Usage, line: SourceLine) {
        /// Bounds the memory that a script can make a trace take.
        const MOST_LINES: usize = 256;
        let lines = match self.names.get_mut(name) {
            Some(lines) => lines,
            None => self.names.entry(name.into()).or_default(),
        };
        if lines.len() < MOST_LINES || lines.iter().all(|(known, _)| *known != usage) {
            lines.insert((usage, line));
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (name, lines) in other.names {
            self.names.entry(name).or_default().extend(lines);
        }
        self.scripts.extend(other.scripts);
        self.has_runaway |= other.has_runaway;
    }

    /// Giving a dataref its first value on the line that creates it does not count as a write.
    pub(crate) fn lines(&self, name: &str, usage: Usage) -> Vec<&SourceLine> {
        let Some(all) = self.names.get(name) else { return Vec::new() };
        let mut lines = Vec::new();
        for (_, line) in all.iter().filter(|(known, _)| *known == usage) {
            let is_creation = all.contains(&(Usage::Create, line.clone()));
            if !is_creation || matches!(usage, Usage::Create | Usage::Handle) {
                lines.push(line);
            }
        }
        lines
    }
}
