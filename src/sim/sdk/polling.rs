//! Asks the guests' getters, and puts their values into the registry.
//!
//! X-Plane calls a getter whenever somebody reads. Here that holds only for guests. Objects and other scripts read the
//! registry, so the getters are polled into that whenever a guest may have changed something.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::accessors::{Accessor, accessor, array_arguments, publish};
use super::datarefs::DataKind;
use super::{LONGEST_ARRAY, SdkValue, invoke_all};
use crate::dataref::Source;
use crate::scene::airport::CopyId;
use crate::sim::{Tracing, World};

/// The placed objects that read accessors, each with the places of those in the order of its lines.
pub(super) type PlacedReaders = IndexMap<usize, IndexSet<usize>>;

/// Makes one call for each accessor that has such a getter, in batches by plugin. `arguments` gives those of each.
fn ask_getters(
    world: &mut World,
    places: &[usize],
    arguments: impl Fn(usize) -> Vec<SdkValue>,
) -> HashMap<usize, Vec<SdkValue>> {
    let mut batches = IndexMap::<_, (Vec<_>, Vec<_>)>::new();
    for &place in places {
        if let Some((name, accessor)) = accessor(world, place)
            && let Some(call) = accessor.invocation((&name, accessor.kind), true, arguments(place))
        {
            batches.entry(accessor.plugin).or_default().extend([(place, call)]);
        }
    }
    let mut answers = HashMap::new();
    for (plugin, (places, calls)) in batches {
        let given = places.into_iter().zip(invoke_all(world, plugin, &calls));
        answers.extend(given.filter_map(|(place, answer)| Some((place, answer?))));
    }
    answers
}

/// The present values of some accessors. One that gives none is empty.
fn values_of(world: &mut World, places: &[usize]) -> Vec<Vec<f64>> {
    let records = &world.sdk.datarefs.records;
    let is_array = |place: &usize| {
        records[*place].accessor.as_ref().is_some_and(|accessor| accessor.kind.is_array())
    };
    let arrays = IndexSet::<_>::from_iter(places.iter().copied().filter(is_array));
    let asked = Vec::from_iter(arrays.iter().copied());
    let lengths = ask_getters(world, &asked, |_| vec![SdkValue::NULL, 0.0.into(), 0.0.into()]);
    let length =
        |place| lengths.get(&place).map_or(0, |answer| answer[0].count().min(LONGEST_ARRAY));
    let answers = ask_getters(world, places, |place| match arrays.contains(&place) {
        true => array_arguments(vec![0.0; length(place)], 0),
        false => Vec::new(),
    });
    let values = |place| match answers.get(place).map(Vec::as_slice) {
        Some([_, values]) => values.numbers(),
        Some([value]) => vec![value.number()],
        _ => Vec::new(),
    };
    places.iter().map(values).collect()
}

fn readers(world: &mut World) -> Arc<PlacedReaders> {
    let datarefs = &mut world.sdk.datarefs;
    let scene = &world.scene;
    let members = scene.own_members();
    if let Some((_, readers)) =
        datarefs.readers.as_ref().filter(|(count, _)| *count == members.len())
    {
        return Arc::clone(readers);
    }
    let mut readers = PlacedReaders::new();
    for (number, member) in members
        .iter()
        .enumerate()
        .filter(|(_, member)| member.is_placed() && member.attachment().is_none())
    {
        for reference in member.object().references() {
            let names = [reference.name, crate::dataref::split_index(reference.name).0];
            let place = names.into_iter().find_map(|name| datarefs.records.get_index_of(name));
            if let Some(place) = place.filter(|&place| datarefs.records[place].accessor.is_some()) {
                readers.entry(number).or_default().insert(place);
            }
        }
    }
    Arc::clone(&datarefs.readers.insert((members.len(), readers.into())).1)
}

/// Brings the registry up to date, unless a guest is running or none has run. What placements read is asked for each of those.
pub(in crate::sim) fn poll(world: &mut World) {
    if world.sdk.depth > 0 || !world.sdk.is_stale {
        return;
    }
    let readers = readers(world);
    let placed = IndexSet::<_>::from_iter(readers.values().flatten());
    let records = world.sdk.datarefs.records.values().enumerate();
    let places = Vec::from_iter(
        records
            .filter(|(place, record)| record.accessor.is_some() && !placed.contains(place))
            .map(|(place, _)| place),
    );
    for (&place, values) in places.iter().zip(values_of(world, &places)) {
        store(world, place, values);
    }
    world.sdk.is_stale = false;
}

/// Publishes an array anew if it has grown, and gives the accessor as it then is.
fn with_room(world: &mut World, place: usize, length: usize) -> Option<(Arc<str>, Accessor)> {
    let (name, known) = accessor(world, place)?;
    if known.kind == DataKind::Bytes || length <= known.slots.len() {
        return Some((name, known));
    }
    publish(world, place, length)?;
    accessor(world, place)
}

fn store(world: &mut World, place: usize, mut values: Vec<f64>) -> Option<()> {
    let (name, accessor) = with_room(world, place, values.len())?;
    if accessor.kind == DataKind::Bytes {
        world
            .scene
            .registry
            .store_bytes(accessor.dataref?, &Vec::from_iter(values.iter().map(|&byte| byte as u8)));
        return Some(());
    }
    values.resize(accessor.slots.len(), 0.0);
    world.scene.registry.store_array(accessor.dataref?, 0, &values);
    for ((&slot, value), &before) in accessor.slots.iter().zip(&mut values).zip(&*accessor.polled) {
        world.note_finite(slot, *value, accessor.line.as_ref());
        *value = world.scene.registry.supplied_by(Source::Plugin, slot).unwrap_or(0.0);
        if let Some(line) =
            accessor.line.as_ref().filter(|_| *value != before && world.tracing > Tracing::Off)
        {
            world.note_change(&name, slot, line.clone());
        }
    }
    world.sdk.datarefs.records[place].accessor.as_mut()?.polled = values.into();
    Some(())
}

/// Asks the getters for each placement, while the simulator's datarefs say where that is.
pub(in crate::sim) fn poll_placements(world: &mut World) {
    let Some(own_place) =
        world.airport.as_ref().filter(|_| world.sdk.has_guests()).map(|airport| airport.own_place)
    else {
        return;
    };
    for (&member, places) in &*readers(world) {
        let places = Vec::from_iter(places.iter().copied());
        for copy in 0..world.scene.members()[member].copy_count() {
            let spot = world.scene.members()[member].spots()[copy];
            let position = spot.position + super::scenery::origin(world);
            for (slot, value) in own_place.into_iter().zip(position.extend(spot.heading).to_array())
            {
                world.store(slot, value);
            }
            for (&place, mut values) in places.iter().zip(values_of(world, &places)) {
                let Some((_, accessor)) = with_room(world, place, values.len()) else { continue };
                values.resize(accessor.slots.len(), 0.0);
                for (&slot, value) in accessor.slots.iter().zip(values) {
                    world.scene.give_as(Source::Plugin, CopyId { member, copy }, slot, value);
                }
            }
        }
    }
    for slot in own_place {
        world.store(slot, 0.0);
    }
}
