//! Finding, reading and writing datarefs. As in X-Plane, no type is converted to another.

use std::sync::Arc;

use indexmap::IndexMap;

use super::accessors::{self, Accessor};
use super::{LONGEST_ARRAY, SdkAnswer, SdkCall, SdkCallback, SdkValue, require_room, shared};
use crate::base::text::{SourceLine, quote};
use crate::dataref::{Access, Description, Ownership, Slot, Type, split_index};
use crate::sim::{Cause, NameUsage, Suspicion, Tracing, World};

/// The length of an array whose owner does not say it.
pub(super) const USUAL_LENGTH: u32 = 64;

/// One of the six ways to read and write. They are in the order of the arguments of `XPLMRegisterDataAccessor`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum DataKind {
    Int,
    Float,
    Double,
    Ints,
    Floats,
    Bytes,
}

#[derive(Clone, Default)]
pub(super) struct SdkDatarefs {
    /// A handle stands for an entry.
    pub(super) records: IndexMap<Arc<str>, SdkDataref>,
    /// The placed objects that read accessors, each with the places of those. It is for so many members.
    pub(super) readers: Option<(usize, Arc<super::polling::PlacedReaders>)>,
    pub(super) is_closing: bool,
    /// How many numbers the guests have had the registry hold.
    pub(super) elements: usize,
}

#[derive(Clone, Default)]
pub(super) struct SdkDataref {
    pub(super) accessor: Option<Accessor>,
    /// Those who share it, and so hear of each write.
    pub(super) sharers: Option<Vec<SdkCallback>>,
    /// It has been asked for with an index, so if nobody knows its type, it is an array.
    is_indexed: bool,
}

impl DataKind {
    pub(super) const ALL: [Self; 6] =
        [Self::Int, Self::Float, Self::Double, Self::Ints, Self::Floats, Self::Bytes];

    /// How the names of its functions end.
    pub(super) fn suffix(self) -> &'static str {
        ["i", "f", "d", "vi", "vf", "b"][self as usize]
    }

    /// In `XPLMDataTypeID`.
    pub(super) fn bit(self) -> i32 {
        [1, 2, 4, 16, 8, 32][self as usize]
    }

    pub(super) fn is_array(self) -> bool {
        self as usize >= Self::Ints as usize
    }

    /// The one that keeps most of a dataref that has these types.
    pub(super) fn best_of(types: i32) -> Option<Self> {
        let by_merit =
            [Self::Floats, Self::Ints, Self::Double, Self::Float, Self::Int, Self::Bytes];
        by_merit.into_iter().find(|kind| types & kind.bit() != 0)
    }

    pub(super) fn to_type(self, length: u32) -> Type {
        [
            Type::Int,
            Type::Float,
            Type::Double,
            Type::IntArray(length),
            Type::FloatArray(length),
            Type::Bytes,
        ][self as usize]
    }
}

impl super::Sdk {
    /// Whether a guest has asked for this dataref, or for the array that it lies in.
    pub(in crate::sim) fn has_found(&self, name: &str) -> bool {
        self.datarefs.records.contains_key(split_index(name).0)
    }
}

pub(super) fn record(world: &mut World, name: &str) -> Result<usize, String> {
    let records = &mut world.sdk.datarefs.records;
    if let Some(place) = records.get_index_of(name) {
        return Ok(place);
    }
    require_room(records.len(), "datarefs")?;
    Ok(records.insert_full(name.into(), SdkDataref::default()).0)
}

pub(super) fn answer(call: &SdkCall<'_>, world: &mut World) -> SdkAnswer {
    let value = match (call.signature.name, &call.arguments[..]) {
        ("XPLMFindDataRef", [name]) => SdkValue::handle(find(call, world, name.text())?),
        ("XPLMRegisterDataAccessor", _) => SdkValue::handle(accessors::register(call, world)?),
        ("XPLMShareData" | "XPLMUnshareData", [name, types, function, refcon]) => {
            shared::share(call, world, name.text(), types.int(), call.callback(function, refcon))?
                .into()
        }
        ("XPLMCountDataRefs", _) => {
            let lists = Arc::clone(&world.lists);
            let stock = lists
                .xplane
                .datarefs
                .iter()
                .flat_map(|catalogue| catalogue.iter())
                .map(|(name, _)| name.to_owned());
            let published =
                world.scene.registry.published().map(|description| description.name.to_owned());
            for name in
                Vec::from_iter(stock.chain(published).filter(|name| !name.starts_with("CMND=")))
            {
                record(world, &name)?;
            }
            world.sdk.datarefs.records.len().into()
        }
        ("XPLMGetDataRefsByIndex", [first, count, _]) => {
            let places = (first.count()..world.sdk.datarefs.records.len()).take(count.count());
            SdkValue::List(places.map(|place| SdkValue::handle(Some(place))).collect())
        }
        (_, [handle, ..]) => return Ok(use_handle(call, world, handle.place()).unwrap_or_default()),
        _ => SdkValue::NULL,
    };
    Ok(vec![value])
}

/// X-Plane takes no index in a name.
fn find(call: &SdkCall<'_>, world: &mut World, name: &str) -> Result<Option<usize>, String> {
    let (base, index) = split_index(name);
    let has_accessor =
        world.sdk.datarefs.records.get(name).is_some_and(|record| record.accessor.is_some());
    if !index.is_empty()
        && world
            .describe(name)
            .is_none_or(|whole| whole.name != name || whole.ownership == Ownership::Presumed)
    {
        if world.ownership(base) == Some(Ownership::Presumed) {
            let place = record(world, base)?;
            world.sdk.datarefs.records[place].is_indexed = true;
        }
        return Ok(None);
    }
    call.trace(world, name, NameUsage::Find, None);
    let exists = has_accessor
        || world.resolve(name).is_some()
        || world.unrun_supplier(name).is_some() && world.make_up(name);
    if !exists && name.starts_with("sim/") {
        let cause = world.lists.xplane.doubt(name);
        let cause = cause.unwrap_or_else(|| {
            format!("X-Plane has no dataref {}, so its handle is null", quote(name))
        });
        call.note(world, Cause::Remark, cause);
    }
    exists.then(|| record(world, name)).transpose()
}

/// The bits of its types. One whose type nobody knows can be read in any way.
fn types_of(world: &World, name: &str, record: &SdkDataref) -> i32 {
    const SCALARS: i32 = 1 | 2 | 4;
    if let Some(accessor) = &record.accessor {
        return accessor.types;
    }
    let Some(Description { ty, ownership, .. }) = world.describe(name) else { return 0 };
    match (ty, ownership) {
        (Type::Bytes, _) => DataKind::Bytes.bit(),
        (Type::IntArray(_), _) => DataKind::Ints.bit(),
        (Type::FloatArray(_) | Type::DoubleArray(_), _) => DataKind::Floats.bit(),
        (_, Ownership::Presumed) if record.is_indexed => DataKind::Floats.bit(),
        (Type::Int, Ownership::Simulator) => DataKind::Int.bit(),
        (Type::Float, Ownership::Simulator) => DataKind::Float.bit(),
        (Type::Double, Ownership::Simulator) => DataKind::Float.bit() | DataKind::Double.bit(),
        _ => SCALARS,
    }
}

fn use_handle(call: &SdkCall<'_>, world: &mut World, place: usize) -> Option<Vec<SdkValue>> {
    let (name, record) = world.sdk.datarefs.records.get_index(place)?;
    let (name, types, accessor) =
        (Arc::clone(name), types_of(world, name, record), record.accessor.clone());
    let description = world.describe(&name);
    let is_writable = match &accessor {
        Some(accessor) => accessor.access == Access::Writable,
        None => description.is_some_and(|description| description.access == Access::Writable),
    };
    let is_typed = accessor.is_some()
        || description.is_some_and(|description| {
            matches!(description.ownership, Ownership::Simulator | Ownership::Plugin)
        });
    match call.signature.name {
        "XPLMCanWriteDataRef" => return Some(vec![is_writable.into()]),
        "XPLMIsDataRefGood" => return Some(vec![(types != 0).into()]),
        "XPLMGetDataRefTypes" => return Some(vec![f64::from(types).into()]),
        "XPLMGetDataRefInfo" => {
            let owner = accessor.map_or(0, |accessor| accessor.plugin + 1);
            let fields = vec![
                SdkValue::NULL,
                (*name).into(),
                f64::from(types).into(),
                is_writable.into(),
                owner.into(),
            ];
            return Some(vec![SdkValue::List(fields)]);
        }
        "XPLMUnregisterDataAccessor" => {
            accessors::unregister(world, place);
            return None;
        }
        _ => {}
    }
    let (verb, suffix) = call.signature.name.split_once("Data")?;
    let kind = DataKind::ALL.into_iter().find(|kind| kind.suffix() == suffix)?;
    if types & kind.bit() == 0 && (is_typed || types == 0) {
        let right = DataKind::best_of(types)?.suffix();
        let note = format!(
            "{} does nothing with {}, whose type needs `{verb}Data{right}`",
            quote(call.signature.name),
            quote(&name)
        );
        call.note(world, Cause::Ineffective, note);
        return None;
    }
    let is_read = verb == "XPLMGet";
    if !is_read && !is_writable {
        call.trace(world, &name, NameUsage::Write, None);
        call.note(
            world,
            Cause::Ineffective,
            format!("{} is read-only, so writing it does nothing", quote(&name)),
        );
        return None;
    }
    if let Some(accessor) =
        accessor.filter(|accessor| !is_read || !accessor.is_held(&world.scene.registry))
    {
        call.trace(world, &name, if is_read { NameUsage::Read } else { NameUsage::Write }, None);
        return accessor.relay(world, (&name, kind), is_read, &call.arguments[1..]);
    }
    if is_read {
        Some(read(call, world, &name, kind))
    } else {
        write(call, world, &name, kind).map(|()| Vec::new())
    }
}

/// The offset and the count that an array's functions take last.
fn window(call: &SdkCall<'_>) -> (usize, usize) {
    match &call.arguments[..] {
        [_, _, offset, count] => (offset.count(), count.count().min(LONGEST_ARRAY)),
        _ => (0, 1),
    }
}

/// Its length, and the slots of the elements that the call is about.
fn slots(call: &SdkCall<'_>, world: &mut World, name: &str, kind: DataKind) -> (usize, Vec<Slot>) {
    if !kind.is_array() {
        return (1, world.slots(name));
    }
    let ty = world.resolve(name).map(|(_, ty)| ty).filter(|ty| ty.is_array());
    let (length, (offset, count)) = (ty.map_or(USUAL_LENGTH, Type::numbers) as usize, window(call));
    let elements = (offset..length).take(count);
    (length, elements.flat_map(|index| world.slots(&format!("{name}[{index}]"))).collect())
}

fn read(call: &SdkCall<'_>, world: &mut World, name: &str, kind: DataKind) -> Vec<SdkValue> {
    let (length, values) = if kind == DataKind::Bytes {
        call.trace(world, name, NameUsage::Read, None);
        let (text, (offset, count)) =
            ([world.scene.registry.bytes(name).unwrap_or_default(), &[0]].concat(), window(call));
        (
            text.len(),
            Vec::from_iter(text.iter().skip(offset).take(count).map(|&byte| f64::from(byte))),
        )
    } else {
        let (length, slots) = slots(call, world, name, kind);
        for &slot in &slots {
            world.scene.registry.want(slot);
            call.trace(world, name, NameUsage::Read, Some(slot));
        }
        (
            length,
            slots
                .iter()
                .map(|&slot| kind.to_type(0).round(world.scene.registry.get(slot)))
                .collect(),
        )
    };
    match call.arguments.get(1) {
        None => values.into_iter().map(SdkValue::Number).collect(),
        Some(&SdkValue::NULL) => vec![length.into()],
        Some(_) => vec![values.len().into(), values.into_iter().collect()],
    }
}

fn write(call: &SdkCall<'_>, world: &mut World, name: &str, kind: DataKind) -> Option<()> {
    let (offset, count) = window(call);
    let mut values = if kind.is_array() {
        call.arguments[1].numbers()
    } else {
        vec![call.arguments[1].number()]
    };
    values.truncate(count);
    if kind == DataKind::Bytes {
        call.trace(world, name, NameUsage::Write, None);
        world.resolve_text(name);
        let mut bytes = world.scene.registry.bytes(name)?.to_vec();
        let end = Some(offset + values.len()).filter(|&end| end <= LONGEST_ARRAY)?;
        bytes.resize(bytes.len().max(end), 0);
        bytes.splice(offset..end, values.iter().map(|&byte| byte as u8));
        world.scene.registry.write_bytes(name, &bytes).ok()?;
        values.clear();
    }
    let slots = if values.is_empty() { Vec::new() } else { slots(call, world, name, kind).1 };
    for (slot, value) in slots.into_iter().zip(values) {
        call.trace(world, name, NameUsage::Write, Some(slot));
        let line = (world.tracing > Tracing::Off || !value.is_finite())
            .then(|| (call.line)(world))
            .flatten();
        let before = world.scene.registry.get(slot);
        world.note_finite(slot, value, line.as_ref());
        world.scene.registry.write(slot, kind.to_type(0).round(value)).ok()?;
        world.simulator.note_write(&mut world.scene.registry, slot);
        if let Some(line) = line.filter(|_| world.scene.registry.get(slot) != before) {
            world.note_change(name, slot, line);
        }
    }
    world.deliver_writes();
    Some(())
}

impl World {
    /// Remembers a NaN or an infinity that a guest gives, until it gives a number.
    pub(super) fn note_finite(&mut self, slot: Slot, value: f64, line: Option<&SourceLine>) {
        if value.is_finite() {
            self.not_finite.shift_remove(&slot);
            return;
        }
        self.not_finite.entry(slot).or_insert((value, line.cloned()));
        if let Some(line) = line {
            self.trace.suspect(Suspicion::NotFinite, line.clone(), &self.scene.registry.name(slot));
        }
    }
}
