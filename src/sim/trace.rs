//! Which line of which script creates, reads, writes or handles each name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::base::text::SourceLine;
use crate::dataref::{NameParts, Slot};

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
pub(crate) enum NameUsage {
    Create,
    /// Asks for its handle.
    Find,
    Read,
    /// Writes a dataref, or fires a command.
    Write,
    /// Is the first line of a function that handles a command, or hears of writes to a dataref.
    Handle,
}

/// What a line was seen to do, that is no error but is hardly meant. Each has a rule in `check`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Deserialize)]
pub(crate) enum Suspicion {
    NotFinite,
    NilProperty,
    WrappedTable,
    CoveringWindow,
    /// It looks up a name that has no owner yet, while scripts are loading.
    EarlyLookup,
    /// It reads or writes such a name.
    EarlyUse,
    /// It has changed a value of the simulator's in the course of starting a flight in the air.
    SetAtStart,
    /// It was the last to change a value that is not 0 after the aircraft has been unloaded.
    LeftSet,
}

/// With the element of an array, if it is about only one.
type TracedUse = (NameUsage, SourceLine, Option<u32>);

#[derive(Debug, Clone, Default)]
pub(crate) struct Trace {
    /// By a dataref's name without its index, or by `CMND=` and a command's name.
    pub(crate) names: IndexMap<String, IndexSet<TracedUse>>,
    /// The line that last changed each value, and the time of that.
    pub(crate) changed_by: HashMap<Slot, (SourceLine, f64)>,
    /// Each with what it is about.
    pub(crate) suspicions: IndexSet<(Suspicion, SourceLine, String)>,
    /// Every script that was compiled.
    pub(crate) scripts: IndexSet<Arc<Path>>,
    /// Each script or compiled plugin that has used a name through the SDK. Its text does not show where values go.
    pub(crate) opaque: IndexSet<Arc<Path>>,
    /// Each script that was running, or waiting for another, when an error came.
    pub(crate) interrupted: IndexSet<Arc<Path>>,
    /// The main script of each module or project that failed before its end.
    pub(crate) unfinished: Vec<PathBuf>,
    /// Each script that was running when it was stopped for its time or its memory.
    pub(crate) stopped: IndexSet<Arc<Path>>,
}

impl Trace {
    pub(super) fn add(
        &mut self,
        name: &str,
        usage: NameUsage,
        line: SourceLine,
        element: Option<u32>,
    ) {
        /// Bounds the memory that a script can make a trace take.
        const MOST_LINES: usize = 256;
        let lines = match self.names.get_mut(name) {
            Some(lines) => lines,
            None => self.names.entry(name.into()).or_default(),
        };
        if lines.len() < MOST_LINES || lines.iter().all(|(known, ..)| *known != usage) {
            lines.insert((usage, line, element));
        }
    }

    pub(crate) fn suspect(&mut self, suspicion: Suspicion, line: SourceLine, about: &str) {
        const MOST_SUSPICIONS: usize = 100_000;
        if self.suspicions.len() < MOST_SUSPICIONS {
            self.suspicions.insert((suspicion, line, about.into()));
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (name, lines) in other.names {
            self.names.entry(name).or_default().extend(lines);
        }
        self.changed_by.extend(other.changed_by);
        self.suspicions.extend(other.suspicions);
        self.scripts.extend(other.scripts);
        self.opaque.extend(other.opaque);
        self.interrupted.extend(other.interrupted);
        self.unfinished.extend(other.unfinished);
        self.stopped.extend(other.stopped);
    }

    pub(crate) fn is_created_opaquely(&self, name: &str) -> bool {
        self.lines(name, NameUsage::Create).iter().any(|at| self.opaque.contains(&at.path))
    }

    /// A name with an index gives the lines that are about that element. Giving a dataref its first
    /// value on the line that creates it does not count as a write.
    pub(crate) fn lines(&self, name: &str, usage: NameUsage) -> Vec<&SourceLine> {
        let (base, index) = match NameParts::parse(name) {
            NameParts::Dataref { base, index } => (base, index),
            _ => (name, None),
        };
        let Some(all) = self.names.get(base) else { return Vec::new() };
        let mut lines = IndexSet::new();
        for (_, line, element) in all.iter().filter(|(known, ..)| *known == usage) {
            let is_creation = all.contains(&(NameUsage::Create, line.clone(), None));
            let is_other_element =
                index.zip(*element).is_some_and(|(index, element)| index != element);
            if !is_other_element
                && (!is_creation || matches!(usage, NameUsage::Create | NameUsage::Handle))
            {
                lines.insert(line);
            }
        }
        lines.into_iter().collect()
    }
}
