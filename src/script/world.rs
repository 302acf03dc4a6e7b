//! Everything that the scripts of one aircraft share.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::ScriptLog;
use super::files::Files;
use super::mirror::Mirror;
use super::trace::{Trace, Tracing};
use crate::Registry;
use crate::dataref::Slot;
use crate::plugin::simulator::Simulator;

/// What scripts may make the host hold for them, in bytes: names, timers, strings and written files.
const MOST_HELD: isize = 256 << 20;

/// What a name, a timer or a handler is taken to cost, in bytes.
pub(super) const RECORD_SIZE: isize = 1024;

/// The registry and the simulator are here only while scripts run.
#[derive(Default)]
pub(super) struct World {
    pub(super) registry: Registry,
    pub(super) simulator: Simulator,
    pub(super) files: Files,
    pub(super) log: ScriptLog,
    /// The file of each chunk that was loaded, by the name that Lua's messages give it.
    pub(super) chunks: HashMap<String, Arc<Path>>,
    /// By module. One that is stopped must lose its mirror, whose tables end with its interpreter.
    pub(super) mirrors: BTreeMap<usize, Mirror>,
    pub(super) tracing: Tracing,
    pub(super) trace: Trace,
    /// The simulated time and the length of the frame, in seconds.
    pub(super) time: f64,
    pub(super) elapsed: f64,
    /// Every module's top level has run, so a name that none created will have no owner.
    pub(super) is_loaded: bool,
    pub(super) in_replay: Slot,
    /// The script that last tried to read a file outside the aircraft's folder, and that file.
    pub(super) refused_read: Option<(Arc<Path>, String)>,
    /// A script was cut short by what the sandbox lacks, so what it would have defined is absent.
    pub(super) has_met_limit: bool,
    held: isize,
}

impl World {
    pub(super) fn is_in_replay(&self) -> bool {
        self.registry.get(self.in_replay) != 0.0
    }

    /// Other code than the module's own may have changed datarefs.
    pub(super) fn refresh_mirror(&mut self, module: usize) {
        if let Some(mirror) = self.mirrors.get_mut(&module)
            && mirror.refresh(&self.registry).is_err()
        {
            _ = mirror.clear();
        }
    }

    /// A mirror would hide reads and writes from a full trace.
    pub(super) fn set_tracing(&mut self, tracing: Tracing) {
        self.tracing = tracing;
        for mirror in self.mirrors.values_mut().filter(|_| tracing == Tracing::Everything) {
            _ = mirror.clear();
        }
    }

    /// Counts memory that is about to be held outside the interpreters, or was freed. Growth past
    /// the limit is refused, and stops the script.
    pub(super) fn charge(&mut self, bytes: isize) -> mlua::Result<()> {
        if self.held + bytes > MOST_HELD {
            return Err(mlua::Error::MemoryError(String::new()));
        }
        self.held += bytes;
        Ok(())
    }
}
