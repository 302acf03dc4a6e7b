//! Copies of the datarefs that a module uses, in Lua tables.
//!
//! A large aircraft reads and writes ten thousand datarefs a frame, and nearly all are as they were in
//! the last. A call into the host for each would take most of the frame. So a module looks in these
//! tables first, and the host brings them up to date whenever other code has run.

use std::collections::HashMap;

use mlua::{Lua, Nil, Result, Table};

use crate::Registry;
use crate::dataref::Slot;

pub(super) struct Mirror {
    /// By handle: what the dataref reads.
    pub(super) values: Table,
    /// By handle: what the module last wrote, as long as nobody has changed the dataref since.
    pub(super) written: Table,
    /// Each slot with its value in `values`, and the handles that name it.
    entries: Vec<(Slot, f64, Vec<usize>)>,
    positions: HashMap<Slot, usize>,
}

impl Mirror {
    pub(super) fn new(lua: &Lua) -> Result<Self> {
        Ok(Self {
            values: lua.create_table()?,
            written: lua.create_table()?,
            entries: Vec::new(),
            positions: HashMap::new(),
        })
    }

    /// The module has just read a dataref, or has written `written` to it.
    pub(super) fn note(
        &mut self,
        handle: usize,
        slot: Slot,
        registry: &Registry,
        written: Option<f64>,
    ) -> Result<()> {
        let value = registry.get(slot);
        let position = *self.positions.entry(slot).or_insert_with(|| {
            self.entries.push((slot, value, Vec::new()));
            self.entries.len() - 1
        });
        self.refresh_slot(slot, registry)?;
        let handles = &mut self.entries[position].2;
        if !handles.contains(&handle) {
            handles.push(handle);
        }
        // The first read must reach the host, which notes that somebody wants the dataref.
        match written {
            Some(written) => self.written.raw_set(handle, written),
            None => self.values.raw_set(handle, value),
        }
    }

    pub(super) fn refresh_slot(&mut self, slot: Slot, registry: &Registry) -> Result<()> {
        self.positions
            .get(&slot)
            .copied()
            .map_or(Ok(()), |position| self.refresh_entry(position, registry))
    }

    pub(super) fn refresh(&mut self, registry: &Registry) -> Result<()> {
        (0..self.entries.len()).try_for_each(|position| self.refresh_entry(position, registry))
    }

    #[inline]
    fn refresh_entry(&mut self, position: usize, registry: &Registry) -> Result<()> {
        let (slot, known, handles) = &mut self.entries[position];
        let value = registry.get(*slot);
        if std::mem::replace(known, value) != value {
            for &handle in &*handles {
                self.values.raw_set(handle, registry.is_wanted(*slot).then_some(value))?;
                self.written.raw_set(handle, Nil)?;
            }
        }
        Ok(())
    }

    /// Sends the next read and write of every dataref to the host again.
    pub(super) fn clear(&mut self) -> Result<()> {
        self.entries.clear();
        self.positions.clear();
        self.values.clear().and(self.written.clear())
    }
}
