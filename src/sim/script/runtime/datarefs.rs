//! The low-level calls on datarefs.

use std::sync::Arc;

use mlua::{BString, Function, Lua, LuaSerdeExt, Result};

use super::{Caller, bad_handle};
use crate::Error;
use crate::base::text::quote;
use crate::dataref::{Access, Dataref, Ownership, Slot, Type, split_index};
use crate::sim::script::call::Natives;
use crate::sim::script::mirror::ELEMENT_STRIDE;
use crate::sim::script::sandbox::LuaName;
use crate::sim::script::{RECORD_SIZE, report};
use crate::sim::{Cause, NameUsage, Suspicion, Tracing, World};

/// What one element of an array is taken to cost, in bytes.
const ELEMENT_SIZE: isize = 128;

#[derive(Clone)]
pub(super) struct DatarefRecord {
    name: Arc<str>,
    /// `None` while the name has no owner.
    shape: Option<BoundSlots>,
    /// Set if this plugin created it.
    own: Option<Dataref>,
}

#[derive(Clone)]
enum BoundSlots {
    Number(Slot),
    Array(Arc<[Slot]>),
    Text,
}

pub(super) fn define(natives: Natives<'_>, caller: Caller, world: &World) -> Result<()> {
    natives.define("FindDataRef", move |lua, world, LuaName(name)| {
        world.trace_use(lua, &name, NameUsage::Find);
        world.suspect_if_early(lua, Suspicion::EarlyLookup, &name);
        caller.find(world, &name)
    })?;
    natives.define("Suspect", |lua, world, (suspicion, LuaName(about))| {
        world.suspect(lua, lua.from_value(suspicion)?, &about);
        Ok(())
    })?;
    natives.define("CreateDataRef", move |lua, world, arguments| {
        caller.create(lua, world, arguments)
    })?;
    natives.define("GetDataRefType", move |_, world, handle| {
        Ok(match caller.record(world, handle)?.shape {
            None => "none".into(),
            Some(BoundSlots::Number(_)) => "number".into(),
            Some(BoundSlots::Text) => "string".into(),
            Some(BoundSlots::Array(slots)) => format!("array[{}]", slots.len()),
        })
    })?;
    natives.define("GetNumber", move |lua, world, handle| caller.get(lua, world, (handle, 0.0)))?;
    natives.define("GetArray", move |lua, world, element| caller.get(lua, world, element))?;
    natives.define("SetNumber", move |lua, world, (handle, value)| {
        caller.set(lua, world, (handle, 0.0), value)
    })?;
    natives.define("SetArray", move |lua, world, (handle, index, value)| {
        caller.set(lua, world, (handle, index), value)
    })?;
    natives.define("GetString", move |lua, world, handle| {
        let name = caller.record(world, handle)?.name;
        world.trace_use(lua, &name, NameUsage::Read);
        Ok(BString::from(world.text(&name)))
    })?;
    natives.define("SetString", move |lua, world, (handle, text): (usize, BString)| {
        caller.set_text(lua, world, handle, &text)
    })?;
    let Natives { lua, table } = natives;
    if world.lists.xplane.datarefs.is_none() {
        let numbers = Natives { lua, table: &lua.create_table()? };
        for access in ["__index", "__newindex"] {
            numbers.define(access, move |lua, world, arguments| {
                caller.index_number(lua, world, arguments)
            })?;
        }
        lua.set_type_metatable::<f64>(Some(numbers.table.clone()));
    }
    if let Some(mirror) = &world.scripts.interpreters[caller.module].mirror {
        table.set("values", &mirror.values)?;
        table.set("written", &mirror.written)?;
        table.set("globals", &mirror.globals)?;
        table.set("names", &mirror.names)?;
    }
    table.set("element_stride", ELEMENT_STRIDE)?;
    table.set("is_xtlua", caller.is_xtlua)?;
    table.set("is_second_stage", caller.is_second_stage)
}

/// SASL's datarefs have the simulator's types.
fn parse_type(written: &str, is_sasl: bool) -> Option<Type> {
    match written {
        _ if is_sasl => Type::parse(written),
        "number" => Some(Type::Double),
        "string" => Some(Type::Bytes),
        _ => Some(Type::DoubleArray(
            written.strip_prefix("array[")?.strip_suffix(']')?.trim().parse().ok()?,
        )),
    }
}

/// The shape of a name, if it has an owner. With an index, it is one number.
fn resolve(name: &str, world: &mut World) -> Result<Option<BoundSlots>> {
    let (base, index) = split_index(name);
    let is_loaded = world.scripts.is_loaded;
    let ty = match world.ownership(name) {
        // A script may still create it, with another type than the user's list has.
        Some(Ownership::AbsentPlugin)
            if !is_loaded && world.scene.registry.publication(name).is_none() =>
        {
            None
        }
        Some(_) => world.resolve(name).map(|(_, ty)| ty),
        None if world.ownership(base) == Some(Ownership::Plugin) => Some(Type::Double),
        None if !world.may_exist(name) || !is_loaded && !crate::dataref::is_stock(name) => None,
        None => world.make_up(name).then(|| {
            let message = format!("nobody is known to own {}, so it was created at 0", quote(base));
            world.log.report(Cause::Remark, Error::invalid(message));
            Type::Double
        }),
    };
    let registry = &mut world.scene.registry;
    Ok(match ty {
        None => None,
        Some(Type::Bytes) => Some(BoundSlots::Text),
        Some(ty) if ty.is_array() && index.is_empty() => {
            world.scripts.charge(ELEMENT_SIZE * ty.numbers() as isize)?;
            Some(BoundSlots::Array(
                (0..ty.numbers()).map(|index| registry.element(name, index)).collect(),
            ))
        }
        Some(_) => Some(BoundSlots::Number(registry.supplied_slot(name))),
    })
}

impl DatarefRecord {
    /// A fraction is cut off the index. Past the end there is no element.
    fn element(&self, index: f64) -> Result<Option<Slot>> {
        match &self.shape {
            _ if index <= -1.0 => {
                Err(mlua::Error::runtime(format!("the index {index} of a dataref is negative")))
            }
            Some(BoundSlots::Number(slot)) => Ok((index < 1.0).then_some(*slot)),
            Some(BoundSlots::Array(slots)) => Ok(slots.get(index as usize).copied()),
            Some(BoundSlots::Text) | None => Ok(None),
        }
    }
}

impl Caller {
    /// It never fails for want of an owner, which may come later.
    fn find(self, world: &mut World, name: &str) -> Result<usize> {
        if let Some(handle) = self.runtime(world).datarefs.get_index_of(name) {
            return Ok(handle);
        }
        world.scripts.charge(RECORD_SIZE + name.len() as isize)?;
        let record = DatarefRecord { name: name.into(), shape: None, own: None };
        Ok(self.runtime(world).datarefs.insert_full(name.into(), record).0)
    }

    /// A name that cannot be created is reported, and then bound to whoever owns it.
    fn create(
        self,
        lua: &Lua,
        world: &mut World,
        arguments: (LuaName, LuaName, LuaName, Option<Function>),
    ) -> Result<usize> {
        let (LuaName(name), LuaName(ty), LuaName(writable), notifier) = arguments;
        let is_sasl = self.runtime(world).is_sasl;
        let Some(ty) = parse_type(&ty, is_sasl) else {
            let cause =
                format!("the type must be `number`, `string` or `array[n]`, not {}", quote(&ty));
            return Err(mlua::Error::runtime(cause));
        };
        let handle = self.find(world, &name)?;
        world.scripts.charge(RECORD_SIZE + ELEMENT_SIZE * ty.numbers().min(1 << 16) as isize)?;
        let access = if writable == "yes" { Access::Writable } else { Access::ReadOnly };
        let registry = &world.scene.registry;
        let quoted = quote(&name);
        let was_in_use = registry.find(&name).is_some_and(|slot| registry.is_supplied(slot));
        let created = if self.is_second_stage {
            Err(format!(
                "XTLua creates datarefs only in `init/scripts`, so {quoted} is not created"
            ))
        } else if name.contains('[') && !is_sasl {
            Err(format!("{quoted} cannot be created, since its name has a `[`"))
        } else if world.ownership(&name) == Some(Ownership::Simulator) {
            Err(format!("{quoted} cannot be created, since it is the simulator's"))
        } else {
            let created = world.scene.registry.publish(self.publisher, &name, ty, access);
            created.map_err(|error| error.to_string())
        };
        let dataref = match created {
            Ok(dataref) => dataref,
            Err(cause) => {
                report::report(world, &report::here(lua, &cause), self.module, None);
                return Ok(handle);
            }
        };
        world.trace_use(lua, &name, NameUsage::Create);
        // The name may have been read and written while it had no owner.
        if was_in_use && let Some(mirror) = &mut world.scripts.interpreters[self.module].mirror {
            mirror.clear()?;
        }
        let record = &mut self.runtime(world).datarefs[handle];
        (record.shape, record.own) = (None, Some(dataref));
        if let Some(notifier) = notifier {
            world.trace_handler(lua, &name, &notifier);
            let notifier = self.callback(notifier);
            world.bus.add_listener(dataref, Arc::new(move |world| self.call(world, &notifier, ())));
        }
        Ok(handle)
    }

    /// With its shape, if it has an owner by now.
    fn record(self, world: &mut World, handle: usize) -> Result<DatarefRecord> {
        let found = self.runtime(world).datarefs.get_index(handle);
        let mut record = found.ok_or_else(|| bad_handle("dataref"))?.1.clone();
        if record.shape.is_none() {
            record.shape = resolve(&record.name, world)?;
            self.runtime(world).datarefs[handle].shape.clone_from(&record.shape);
        }
        Ok(record)
    }

    fn get(self, lua: &Lua, world: &mut World, element: (usize, f64)) -> Result<f64> {
        let record = self.record(world, element.0)?;
        let slot = record.element(element.1)?;
        world.trace_access(lua, &record.name, NameUsage::Read, slot);
        world.suspect_if_early(lua, Suspicion::EarlyUse, &record.name);
        let Some(slot) = slot else { return Ok(0.0) };
        world.scene.registry.want(slot);
        self.mirror(world, element, &record, slot, None)?;
        Ok(world.scene.registry.get(slot))
    }

    /// Keeps the module's mirror true after a read or a write.
    fn mirror(
        self,
        world: &mut World,
        (handle, index): (usize, f64),
        record: &DatarefRecord,
        slot: Slot,
        written: Option<f64>,
    ) -> Result<()> {
        let key = match record.shape {
            Some(BoundSlots::Array(_)) => handle as f64 + (index.trunc() + 1.0) * ELEMENT_STRIDE,
            _ => handle as f64,
        };
        match &mut world.scripts.interpreters[self.module].mirror {
            Some(mirror) if world.tracing != Tracing::Everything => {
                mirror.note(key, slot, &world.scene.registry, written)
            }
            _ => Ok(()),
        }
    }

    /// The plugin's own datarefs are stored directly. Any other is written, and its owner hears of it.
    fn set(self, lua: &Lua, world: &mut World, element: (usize, f64), value: f64) -> Result<()> {
        let record = self.record(world, element.0)?;
        let slot = record.element(element.1)?;
        world.trace_access(lua, &record.name, NameUsage::Write, slot);
        world.suspect_if_early(lua, Suspicion::EarlyUse, &record.name);
        let Some(slot) = slot else { return Ok(()) };
        if !value.is_finite() {
            world.suspect(lua, Suspicion::NotFinite, &record.name);
            if !world.not_finite.contains_key(&slot) {
                world.not_finite.insert(slot, (value, world.running_line(lua)));
            }
        } else if !world.not_finite.is_empty() {
            world.not_finite.shift_remove(&slot);
        }
        let registry = &mut world.scene.registry;
        let before = registry.get(slot);
        match record.own {
            Some(own) => registry.store_array(own, element.1 as usize, &[value]),
            None => _ = registry.write(slot, value),
        }
        if registry.get(slot) != before {
            world.trace_change(lua, &record.name, slot);
            if record.own.is_none() {
                self.note_write(world, slot)?;
            }
        }
        self.mirror(world, element, &record, slot, Some(value))?;
        if record.own.is_none() {
            world.deliver_writes();
        }
        Ok(())
    }

    /// The module may read the value under another of its names at once.
    fn note_write(self, world: &mut World, slot: Slot) -> Result<()> {
        let registry = &mut world.scene.registry;
        for &alias in world.simulator.note_write(registry, slot) {
            if let Some(mirror) = &mut world.scripts.interpreters[self.module].mirror {
                mirror.refresh_slot(alias, registry)?;
            }
        }
        Ok(())
    }

    fn set_text(self, lua: &Lua, world: &mut World, handle: usize, text: &[u8]) -> Result<()> {
        let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
        let DatarefRecord { name, shape, own } = self.record(world, handle)?;
        world.trace_use(lua, &name, NameUsage::Write);
        let Some(BoundSlots::Text) = shape else { return Ok(()) };
        let reserved = (text.len() + world.text(&name).len()) as isize;
        world.scripts.charge(text.len() as isize)?;
        if world.text(&name) != text
            && let Some(slot) = world.scene.registry.find(&name)
        {
            world.trace_change(lua, &name, slot);
        }
        match own {
            Some(own) => world.scene.registry.store_bytes(own, text),
            None if text.is_empty() => {}
            None => _ = world.scene.registry.write_bytes(&name, text),
        }
        world.scripts.charge(world.text(&name).len() as isize - reserved)?;
        world.deliver_writes();
        Ok(())
    }

    /// Without a catalogue, an array of the simulator's is taken for a number. Indexing a number is
    /// put down to that if such a dataref has that very value.
    fn index_number(
        self,
        lua: &Lua,
        world: &mut World,
        (number, key): (f64, mlua::Value),
    ) -> Result<()> {
        let registry = &world.scene.registry;
        let may_be_its_source = |record: &DatarefRecord| {
            let Some(BoundSlots::Number(slot)) = record.shape else { return false };
            registry.get(slot) == number
                && world.ownership(&record.name) == Some(Ownership::Presumed)
        };
        let is_element =
            key.is_number() || key.is_integer() || key.as_string().is_some_and(|key| key == "len");
        let mut message = "attempt to index number".to_owned();
        if is_element
            && world.scripts.runtimes[self.runtime].datarefs.values().any(may_be_its_source)
        {
            world.meet_limit(lua, None);
            message += "; if this is an array of the simulator's, give --xplane, whose catalogue tells which those are";
        }
        Err(mlua::Error::runtime(message))
    }
}
