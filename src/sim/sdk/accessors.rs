//! The datarefs that guests publish through getters and setters.

use std::sync::Arc;

use super::datarefs::{DataKind, record};
use super::{Invocation, LONGEST_ARRAY, SdkCall, SdkValue, invoke, invoke_all, poll};
use crate::Error;
use crate::base::text::{SourceLine, quote};
use crate::dataref::{Access, Dataref, Ownership, Registry, Slot};
use crate::sim::{Cause, NameUsage, World};

/// Of all the accessors together.
const MOST_ELEMENTS: usize = 2_000_000;

#[derive(Clone)]
pub(super) struct Accessor {
    pub(super) plugin: usize,
    pub(super) types: i32,
    pub(super) access: Access,
    /// For each kind its getter and its setter, and then their two refcons.
    functions: Arc<[u64]>,
    /// How the registry holds it, and what it was last given.
    pub(super) kind: DataKind,
    pub(super) dataref: Option<Dataref>,
    pub(super) slots: Arc<[Slot]>,
    pub(super) polled: Arc<[f64]>,
    /// Where it was registered.
    pub(super) line: Option<SourceLine>,
}

impl Accessor {
    /// `arguments` are those after the refcon.
    pub(super) fn invocation(
        &self,
        (name, kind): (&Arc<str>, DataKind),
        is_read: bool,
        arguments: Vec<SdkValue>,
    ) -> Option<Invocation> {
        let side = usize::from(!is_read);
        let function =
            Some(self.functions[2 * kind as usize + side]).filter(|&function| function != 0)?;
        let signature =
            format!("XPLM{}Data{}_f", if is_read { "Get" } else { "Set" }, kind.suffix());
        let arguments = [vec![SdkValue::Word(self.functions[12 + side])], arguments].concat();
        Some(Invocation::new(function, &signature, arguments).about(name))
    }

    /// Whether the registry has another value than the getter gave, as when a timeline or `--set` holds it.
    pub(super) fn is_held(&self, registry: &Registry) -> bool {
        let mut values = self.slots.iter().zip(&*self.polled);
        values.any(|(&slot, &polled)| registry.get(slot) as f32 != polled as f32)
    }

    /// Passes on a guest's read or write, whose arguments are those after the handle.
    pub(super) fn relay(
        &self,
        world: &mut World,
        about: (&Arc<str>, DataKind),
        is_read: bool,
        arguments: &[SdkValue],
    ) -> Option<Vec<SdkValue>> {
        let arguments = match arguments {
            [SdkValue::NULL, offset, count] if is_read => {
                vec![SdkValue::NULL, offset.clone(), count.clone()]
            }
            [_, offset, count] if is_read => {
                array_arguments(vec![0.0; count.count().min(LONGEST_ARRAY)], offset.count())
            }
            [values, offset, count] => array_arguments(
                values.numbers().into_iter().take(count.count()).collect(),
                offset.count(),
            ),
            scalar => scalar.into(),
        };
        let mut answer = invoke(world, self.plugin, self.invocation(about, is_read, arguments)?)?;
        if let [count, SdkValue::List(values)] = &mut answer[..] {
            values.truncate(count.count());
            *count = values.len().into();
        }
        Some(answer)
    }
}

pub(super) fn array_arguments(values: Vec<f64>, offset: usize) -> Vec<SdkValue> {
    let count = values.len();
    vec![values.into_iter().collect(), offset.into(), count.into()]
}

pub(super) fn accessor(world: &World, place: usize) -> Option<(Arc<str>, Accessor)> {
    let (name, record) = world.sdk.datarefs.records.get_index(place)?;
    Some((Arc::clone(name), record.accessor.clone()?))
}

/// A name that has an owner keeps it.
pub(super) fn register(call: &SdkCall<'_>, world: &mut World) -> Result<Option<usize>, String> {
    let [name, types, is_writable, functions @ ..] = &call.arguments[..] else { return Ok(None) };
    let name = name.text();
    let types = types.int();
    let place = record(world, name)?;
    let is_owned = matches!(world.ownership(name), Some(Ownership::Plugin | Ownership::Simulator));
    if is_owned || world.sdk.datarefs.records[place].accessor.is_some() {
        call.note(
            world,
            Cause::Ineffective,
            format!("{} has an owner already, so these accessors are never called", quote(name)),
        );
        return Ok(Some(place));
    }
    let functions: Arc<[u64]> = functions.iter().map(SdkValue::word).collect();
    let readable = DataKind::ALL
        .into_iter()
        .filter(|&kind| functions[2 * kind as usize] != 0)
        .map(DataKind::bit)
        .sum::<i32>();
    let Some(kind) = DataKind::best_of(types & readable).or(DataKind::best_of(types)) else {
        return Ok(Some(place));
    };
    if types & readable == 0 && readable != 0 {
        call.note(
            world,
            Cause::Ineffective,
            format!("{} has no getter of its type, so it reads 0", quote(name)),
        );
    }
    call.trace(world, name, NameUsage::Create, None);
    let access = if is_writable.is_true() { Access::Writable } else { Access::ReadOnly };
    if access == Access::Writable {
        call.trace(world, name, NameUsage::Handle, None);
    }
    let slots = Arc::default();
    let polled = Arc::default();
    let line = (call.line)(world);
    let accessor = Accessor {
        plugin: call.plugin,
        types,
        access,
        functions,
        kind,
        dataref: None,
        slots,
        polled,
        line,
    };
    world.sdk.datarefs.records[place].accessor = Some(accessor);
    // An array waits for the first poll, since its getter may not be ready to give its length.
    if !kind.is_array() || kind == DataKind::Bytes {
        publish(world, place, 1);
    }
    Ok(Some(place))
}

pub(super) fn publish(world: &mut World, place: usize, length: usize) -> Option<()> {
    let (name, record) = world.sdk.datarefs.records.get_index_mut(place)?;
    let accessor = record.accessor.as_mut()?;
    let registry = &mut world.scene.registry;
    let plugin = &world.sdk.plugins[accessor.plugin];
    registry.unpublish(accessor.dataref.take().unwrap_or_default());
    world.sdk.datarefs.elements += length + 8;
    let published = match world.sdk.datarefs.elements {
        ..MOST_ELEMENTS => registry
            .publish(plugin.publisher, name, accessor.kind.to_type(length as u32), accessor.access)
            .map_err(Error::from),
        _ => Err(Error::invalid(format!("accessors may hold at most {MOST_ELEMENTS} numbers"))),
    };
    let dataref = published
        .map_err(|error| world.log.report(Cause::Script, error.in_file(&plugin.file)))
        .ok()?;
    (accessor.dataref, accessor.slots) = (Some(dataref), registry.slots(dataref).collect());
    accessor.polled = vec![0.0; accessor.slots.len()].into();
    world.sdk.datarefs.readers = None;
    world
        .bus
        .add_listener(dataref, Arc::new(move |world| _ = pass_write_on(world, place, dataref)));
    Some(())
}

pub(super) fn unregister(world: &mut World, place: usize) {
    let datarefs = &mut world.sdk.datarefs;
    if !datarefs.is_closing
        && let Some(accessor) = datarefs.records[place].accessor.take()
    {
        world.scene.registry.unpublish(accessor.dataref.unwrap_or_default());
        datarefs.readers = None;
    }
}

/// A guest keeps its values to itself, so only its setter can tell it of one that the user holds.
pub(super) fn pass_held_values_on(world: &mut World) {
    for place in 0..world.sdk.datarefs.records.len() {
        if let Some(accessor) = &world.sdk.datarefs.records[place].accessor
            && let Some(dataref) = accessor.dataref.filter(|_| accessor.access == Access::Writable)
            && accessor.is_held(&world.scene.registry)
        {
            pass_write_on(world, place, dataref);
        }
    }
}

/// Somebody has changed the registry's copy, so the setter is given each element that differs.
fn pass_write_on(world: &mut World, place: usize, dataref: Dataref) -> Option<()> {
    let (name, accessor) =
        accessor(world, place).filter(|(_, accessor)| accessor.dataref == Some(dataref))?;
    let registry = &world.scene.registry;
    let mut writes = Vec::new();
    if accessor.kind == DataKind::Bytes {
        writes.push(array_arguments(
            registry.bytes(&name)?.iter().chain(&[0]).map(|&byte| byte.into()).collect(),
            0,
        ));
    }
    for (index, (&slot, &polled)) in accessor.slots.iter().zip(&*accessor.polled).enumerate() {
        let value = registry.get(slot);
        if value != polled {
            writes.push(if accessor.kind.is_array() {
                array_arguments(vec![value], index)
            } else {
                vec![value.into()]
            });
        }
    }
    // A dataref of several types may have a setter for only one.
    let kinds = [accessor.kind, DataKind::Double, DataKind::Float, DataKind::Int];
    let kinds = &kinds[..if accessor.kind.is_array() { 1 } else { 4 }];
    for arguments in writes {
        let call = kinds
            .iter()
            .find_map(|&kind| accessor.invocation((&name, kind), false, arguments.clone()));
        invoke_all(world, accessor.plugin, call.as_slice());
    }
    world.sdk.is_stale = true;
    poll(world);
    Some(())
}
