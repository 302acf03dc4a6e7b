//! Fills the trace from the interpreter's stack.

use mlua::{Function, Lua};

use crate::base::text::SourceLine;
use crate::dataref::{Slot, split_index};
use crate::sim::{NameUsage, Suspicion, Tracing, World};

/// So many calls up the stack are searched for a script's function.
pub(super) const DEEPEST: usize = 12;

impl World {
    /// The innermost line that is a script's, rather than our own interface's.
    pub(super) fn running_line(&self, lua: &Lua) -> Option<SourceLine> {
        (1..DEEPEST).find_map(|level| {
            lua.inspect_stack(level, |frame| {
                self.scripts.chunks.source_line(&frame.source().source?, frame.current_line()?)
            })?
        })
    }

    /// The running line has asked for what the sandbox lacks, such as a file outside the aircraft.
    pub(super) fn meet_limit(&mut self, lua: &Lua, file: Option<String>) {
        if let Some(line) = self.running_line(lua) {
            self.scripts.limits.insert(line, file);
        }
    }

    /// The running line does what is no error, but is hardly what its author meant.
    pub(super) fn suspect(&mut self, lua: &Lua, suspicion: Suspicion, about: &str) {
        if self.tracing == Tracing::Everything
            && let Some(line) = self.running_line(lua)
        {
            self.trace.suspect(suspicion, line, about);
        }
    }

    #[inline]
    pub(super) fn suspect_if_early(&mut self, lua: &Lua, suspicion: Suspicion, name: &str) {
        if !self.scripts.is_loaded
            && self.tracing == Tracing::Everything
            && self.ownership(name).is_none()
        {
            self.suspect(lua, suspicion, name);
        }
    }

    pub(super) fn trace_use(&mut self, lua: &Lua, name: &str, usage: NameUsage) {
        self.trace_access(lua, name, usage, None);
    }

    /// A use of one element, if `slot` is known.
    #[inline]
    pub(super) fn trace_access(
        &mut self,
        lua: &Lua,
        name: &str,
        usage: NameUsage,
        slot: Option<Slot>,
    ) {
        if self.tracing == Tracing::Everything
            && let Some(line) = self.running_line(lua)
        {
            let element = slot.map(|slot| self.scene.registry.parts(slot).1);
            self.trace.add(split_index(name).0, usage, line, element);
        }
    }

    /// A write of `name` has just changed `slot`.
    pub(super) fn trace_change(&mut self, lua: &Lua, name: &str, slot: Slot) {
        if self.tracing >= Tracing::Changes
            && let Some(line) = self.running_line(lua)
        {
            self.note_change(name, slot, line);
        }
    }

    pub(super) fn trace_handler(&mut self, lua: &Lua, name: &str, handler: &Function) {
        if self.tracing == Tracing::Off {
            return;
        }
        let info = handler.info();
        let defined = info.source.zip(info.line_defined);
        let defined =
            defined.and_then(|(chunk, line)| self.scripts.chunks.source_line(&chunk, line));
        if let Some(line) = defined.or_else(|| self.running_line(lua)) {
            self.trace.add(name, NameUsage::Handle, line, None);
        }
    }
}
