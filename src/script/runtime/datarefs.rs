//! The low-level calls on datarefs.

use std::sync::Arc;

use mlua::{BString, Function, Lua, Result};

use super::records::{Context, DatarefRecord, Kind, Natives, Shape, bad_handle};
use crate::dataref::{Access, Slot, Type, split_index};
use crate::plugin::Writable;
use crate::script::host::lock;
use crate::script::mirror::{ELEMENT_STRIDE, Mirror};
use crate::script::sandbox::{self, Name};
use crate::script::trace::{Tracing, Usage};
use crate::script::world::{RECORD_SIZE, World};
use crate::text::quote;

/// What one element of an array is taken to cost, in bytes.
const ELEMENT_SIZE: isize = 128;

pub(super) fn define(natives: Natives<'_>) -> Result<()> {
    sandbox::define(natives, "FindDataRef", |lua, context, Name(name)| {
        context.plugin.host.world().trace_use(lua, &name, Usage::Find);
        context.find(&name)
    })?;
    sandbox::define(natives, "CreateDataRef", create)?;
    sandbox::define(natives, "GetDataRefType", |_, context, handle| {
        context.with(handle, |_, record, _| {
            Ok(match &record.shape {
                None => "none".into(),
                Some(Shape::Number(_)) => "number".into(),
                Some(Shape::Text) => "string".into(),
                Some(Shape::Array(slots)) => format!("array[{}]", slots.len()),
            })
        })
    })?;
    sandbox::define(natives, "GetNumber", |lua, context, handle| context.get(lua, handle, 0.0))?;
    sandbox::define(natives, "GetArray", |lua, context, (handle, index)| {
        context.get(lua, handle, index)
    })?;
    sandbox::define(natives, "SetNumber", |lua, context, (handle, value)| {
        context.set(lua, handle, 0.0, value)
    })?;
    sandbox::define(natives, "SetArray", |lua, context, (handle, index, value)| {
        context.set(lua, handle, index, value)
    })?;
    sandbox::define(natives, "GetString", |lua, context, handle| {
        context.with(handle, |name, _, world| {
            world.trace_use(lua, name, Usage::Read);
            Ok(BString::from(world.simulator.text(&world.registry, name).unwrap_or_default()))
        })
    })?;
    sandbox::define(natives, "SetString", |lua, context, (handle, text): (usize, BString)| {
        context.set_text(lua, handle, &text)
    })?;
    let (lua, table, context) = natives;
    let mirror = Mirror::new(lua)?;
    table.set("values", &mirror.values)?;
    table.set("written", &mirror.written)?;
    table.set("globals", &mirror.globals)?;
    table.set("names", &mirror.names)?;
    table.set("element_stride", ELEMENT_STRIDE)?;
    context.plugin.host.world().mirrors.insert(context.module, mirror);
    table.set("is_second_stage", context.is_second_stage)
}

/// SASL's datarefs have the simulator's types.
fn parse_type(written: &str, kind: Kind) -> Option<Type> {
    match written {
        _ if kind == Kind::Sasl => Type::parse(written),
        "number" => Some(Type::Double),
        "string" => Some(Type::Bytes),
        _ => Some(Type::DoubleArray(
            written.strip_prefix("array[")?.strip_suffix(']')?.trim().parse().ok()?,
        )),
    }
}

/// A name that cannot be created is reported, and then bound to whoever owns it.
fn create(
    lua: &Lua,
    context: &Context,
    (Name(name), Name(ty), Name(writable), notifier): (Name, Name, Name, Option<Function>),
) -> Result<usize> {
    let Context { plugin, publisher, .. } = context;
    let refusal = || {
        mlua::Error::runtime(format!(
            "the type must be `number`, `string` or `array[n]`, not {}",
            quote(&ty)
        ))
    };
    let ty = parse_type(&ty, plugin.kind).ok_or_else(refusal)?;
    let handle = context.find(&name)?;
    let mut world = plugin.host.world();
    let was_in_use =
        world.registry.find(&name).is_some_and(|slot| world.registry.is_supplied(slot));
    world.charge(RECORD_SIZE + ELEMENT_SIZE * ty.numbers().min(1 << 16) as isize)?;
    let access = if writable == "yes" { Access::Writable } else { Access::ReadOnly };
    let created = if context.is_second_stage {
        Err(format!(
            "XTLua creates datarefs only in `init/scripts`, so {} is not created",
            quote(&name)
        ))
    } else if name.contains('[') && plugin.kind == Kind::XLua {
        Err(format!("{} cannot be created, since its name has a `[`", quote(&name)))
    } else if world.simulator.owns(&name) {
        Err(format!("{} cannot be created, since it is the simulator's", quote(&name)))
    } else {
        world.registry.publish(*publisher, &name, ty, access).map_err(|error| error.to_string())
    };
    let dataref = match created {
        Ok(dataref) => dataref,
        Err(cause) => {
            world.complain(lua, &cause);
            return Ok(handle);
        }
    };
    world.trace_use(lua, &name, Usage::Create);
    // The name may have been read and written while it had no owner.
    if let Some(mirror) = world.mirrors.get_mut(&context.module).filter(|_| was_in_use) {
        mirror.clear()?;
    }
    if let Some(notifier) = &notifier {
        world.trace_handler(lua, &name, notifier);
    }
    drop(world);
    lock(&plugin.records).datarefs[handle] = DatarefRecord { shape: None, own: Some(dataref) };
    if let Some(notifier) = notifier {
        let (owner, notifier) = (Arc::clone(plugin), context.callback(notifier));
        plugin.host.add_listener(dataref, Arc::new(move |_| owner.call(&notifier, ())));
    }
    Ok(handle)
}

/// The shape of a name, if it has an owner. With an index, it is one number.
fn resolve(name: &str, world: &mut World) -> Result<Option<Shape>> {
    let (base, index) = split_index(name);
    let published = world.registry.publication(name).or(world.registry.publication(base));
    let simulators = |world: &mut World| Some(world.simulator.describe(name, world.is_loaded)?.0);
    let Some(ty) = published.map(|description| description.ty).or_else(|| simulators(world)) else {
        return Ok(None);
    };
    Ok(Some(match ty {
        Type::Bytes => Shape::Text,
        _ if ty.is_array() && index.is_empty() => {
            world.charge(ELEMENT_SIZE * ty.numbers() as isize)?;
            let slots: Vec<_> =
                (0..ty.numbers()).map(|index| world.registry.element(name, index)).collect();
            Shape::Array(slots)
        }
        _ => Shape::Number(world.registry.supplied_slot(name)),
    }))
}

impl DatarefRecord {
    /// A fraction is cut off the index. Past the end there is no element.
    fn element(&self, index: f64) -> Result<Option<Slot>> {
        match &self.shape {
            _ if index <= -1.0 => {
                Err(mlua::Error::runtime(format!("the index {index} of a dataref is negative")))
            }
            Some(Shape::Number(slot)) => Ok((index < 1.0).then_some(*slot)),
            Some(Shape::Array(slots)) => Ok(slots.get(index as usize).copied()),
            Some(Shape::Text) | None => Ok(None),
        }
    }
}

impl Context {
    /// It never fails for want of an owner, which may come later.
    fn find(&self, name: &str) -> Result<usize> {
        let datarefs = &mut lock(&self.plugin.records).datarefs;
        if let Some(handle) = datarefs.get_index_of(name) {
            return Ok(handle);
        }
        self.plugin.host.world().charge(RECORD_SIZE + name.len() as isize)?;
        Ok(datarefs.insert_full(name.into(), DatarefRecord::default()).0)
    }

    fn with<R>(
        &self,
        handle: usize,
        act: impl FnOnce(&str, &DatarefRecord, &mut World) -> Result<R>,
    ) -> Result<R> {
        let (mut records, mut world) = (lock(&self.plugin.records), self.plugin.host.world());
        let (name, record) =
            records.datarefs.get_index_mut(handle).ok_or_else(|| bad_handle("dataref"))?;
        if record.shape.is_none() {
            record.shape = resolve(name, &mut world)?;
        }
        act(name, record, &mut world)
    }

    fn get(&self, lua: &Lua, handle: usize, index: f64) -> Result<f64> {
        self.with(handle, |name, record, world| {
            let slot = record.element(index)?;
            world.trace_access(lua, name, Usage::Read, slot);
            let Some(slot) = slot else { return Ok(0.0) };
            world.registry.want(slot);
            self.mirror(world, (handle, index), record, slot, None)?;
            Ok(world.registry.get(slot))
        })
    }

    /// Keeps the module's mirror true after a read or a write.
    fn mirror(
        &self,
        world: &mut World,
        (handle, index): (usize, f64),
        record: &DatarefRecord,
        slot: Slot,
        written: Option<f64>,
    ) -> Result<()> {
        let is_traced = world.tracing == Tracing::Everything;
        let Some(mirror) = world.mirrors.get_mut(&self.module).filter(|_| !is_traced) else {
            return Ok(());
        };
        let key = match record.shape {
            Some(Shape::Array(_)) => handle as f64 + (index.trunc() + 1.0) * ELEMENT_STRIDE,
            _ => handle as f64,
        };
        mirror.note(key, slot, &world.registry, written)
    }

    /// The plugin's own datarefs are stored directly. Any other is written, and its owner hears of it.
    fn set(&self, lua: &Lua, handle: usize, index: f64, value: f64) -> Result<()> {
        let is_written = self.with(handle, |name, record, world| {
            let slot = record.element(index)?;
            world.trace_access(lua, name, Usage::Write, slot);
            let Some(slot) = slot else { return Ok(false) };
            let before = world.registry.get(slot);
            match record.own {
                Some(own) => world.registry.store_array(own, index as usize, &[value]),
                None => _ = world.simulator.write(&mut world.registry, slot, value),
            }
            if world.registry.get(slot) != before {
                world.trace_change(lua, name, slot);
            }
            self.mirror(world, (handle, index), record, slot, Some(value))?;
            Ok(record.own.is_none())
        })?;
        if is_written {
            self.plugin.host.deliver_writes();
        }
        Ok(())
    }

    fn set_text(&self, lua: &Lua, handle: usize, text: &[u8]) -> Result<()> {
        let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
        self.with(handle, |name, record, world| {
            world.trace_use(lua, name, Usage::Write);
            let Some(Shape::Text) = record.shape else { return Ok(()) };
            let length = |world: &World| {
                world.simulator.text(&world.registry, name).map_or(0, <[u8]>::len) as isize
            };
            let old_length = length(world);
            world.charge(text.len() as isize)?;
            match record.own {
                Some(own) => world.registry.store_bytes(own, text),
                None if text.is_empty() => {}
                None => _ = world.simulator.write_text(&mut world.registry, name, text),
            }
            world.charge(length(world) - old_length - text.len() as isize)
        })?;
        self.plugin.host.deliver_writes();
        Ok(())
    }
}
