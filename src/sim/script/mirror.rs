//! Copies of the datarefs that a module uses, in Lua tables.
//!
//! A large aircraft reads and writes ten thousand datarefs a frame, and nearly all are as they were in
//! the last. A call into the host for each would take most of the frame. So a module looks in these
//! tables first, and the host brings them up to date whenever other code has run.

use mlua::{Lua, LuaString, Nil, Result, Table, Value};

use crate::Registry;
use crate::dataref::Slot;

/// A single number's key is its handle, and an element's is `handle + (index + 1) * ELEMENT_STRIDE`.
pub(super) const ELEMENT_STRIDE: f64 = 16_777_216.0;

#[derive(Clone)]
pub(super) struct Mirror {
    /// By key: what the dataref reads, or else false.
    pub(super) values: Table,
    /// By key: what the module last wrote, as long as nobody has changed the dataref since. Else it is NaN.
    pub(super) written: Table,
    /// XLua's globals. One that is a dataref may hold a copy of its value, and then `names` has its
    /// name by key, so that the copy can be taken away when the value changes.
    pub(super) globals: Table,
    pub(super) names: Table,
    /// Lua's own globals, which a module sees behind its own.
    outer_globals: Table,
    /// Each slot with its value in `values`.
    entries: Vec<(Slot, f64)>,
    /// For each entry, the keys that name its slot.
    keys: Vec<Vec<f64>>,
    /// By a slot's number, its place among the entries.
    positions: Vec<Option<u32>>,
    /// The two tables have every handle below this. Without gaps Luau keeps them as arrays, which are quicker.
    handles: u32,
}

impl Mirror {
    pub(super) fn new(lua: &Lua) -> Result<Self> {
        Ok(Self {
            values: lua.create_table()?,
            written: lua.create_table()?,
            globals: lua.create_table()?,
            names: lua.create_table()?,
            outer_globals: lua.globals(),
            entries: Vec::new(),
            keys: Vec::new(),
            positions: Vec::new(),
            handles: 0,
        })
    }

    /// Of an XLua module.
    pub(super) fn has_global(&self, name: &LuaString) -> bool {
        [&self.globals, &self.outer_globals]
            .iter()
            .any(|table| table.raw_get(name).unwrap_or(false))
    }

    /// The module has just read a dataref, or has written `written` to it.
    pub(super) fn note(
        &mut self,
        key: f64,
        slot: Slot,
        registry: &Registry,
        written: Option<f64>,
    ) -> Result<()> {
        while key < ELEMENT_STRIDE && f64::from(self.handles) <= key {
            self.values.raw_set(self.handles, false)?;
            self.written.raw_set(self.handles, f64::NAN)?;
            self.handles += 1;
        }
        let value = registry.get(slot);
        self.positions.resize(self.positions.len().max(slot.index() + 1), None);
        let position = *self.positions[slot.index()].get_or_insert_with(|| {
            self.entries.push((slot, value));
            self.keys.push(Vec::new());
            self.entries.len() as u32 - 1
        }) as usize;
        if !self.keys[position].contains(&key) {
            self.keys[position].push(key);
        }
        if self.entries[position].1 != value {
            self.renew(position, registry)?;
        }
        // The first read must reach the host, which notes that somebody wants the dataref.
        match written {
            Some(written) => self.written.raw_set(key, written),
            None => self.values.raw_set(key, value),
        }
    }

    pub(super) fn refresh(&mut self, registry: &Registry) -> Result<()> {
        for position in 0..self.entries.len() {
            let (slot, known) = self.entries[position];
            if registry.get(slot) != known {
                self.renew(position, registry)?;
            }
        }
        Ok(())
    }

    pub(super) fn refresh_slot(&mut self, slot: Slot, registry: &Registry) -> Result<()> {
        let position = self.positions.get(slot.index()).copied().flatten();
        position.map_or(Ok(()), |position| self.renew(position as usize, registry))
    }

    fn renew(&mut self, position: usize, registry: &Registry) -> Result<()> {
        let (slot, known) = &mut self.entries[position];
        *known = registry.get(*slot);
        for &key in &self.keys[position] {
            let value = if registry.is_wanted(*slot) {
                Value::Number(*known)
            } else {
                Value::Boolean(false)
            };
            self.values.raw_set(key, value)?;
            self.written.raw_set(key, f64::NAN)?;
            if let Some(name) = self.names.raw_get::<Option<LuaString>>(key)? {
                self.globals.raw_set(name, Nil)?;
            }
        }
        Ok(())
    }

    /// Sends the next read and write of every dataref to the host again.
    pub(super) fn clear(&mut self) -> Result<()> {
        self.entries.clear();
        self.keys.clear();
        self.positions.clear();
        self.handles = 0;
        self.names.for_each(|_: f64, name: LuaString| self.globals.raw_set(name, Nil))?;
        self.values.clear().and(self.written.clear())
    }
}
