//! The list of datarefs and commands that the page offers.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::flight::Flight;
use super::loaded::LoadedScene;
use crate::dataref::{Slot, Source, Type};
use crate::sim::Value;

/// Of a script's array, so many elements are listed besides those that something reads.
const MOST_ELEMENTS: u32 = 64;

#[derive(Serialize)]
pub(super) struct DatarefRow {
    /// A command's starts with `CMND=`.
    pub(super) name: String,
    /// A string has none.
    #[serde(skip)]
    slot: Option<Slot>,
    kind: RowKind,
    pub(super) span: [f64; 2],
    is_integer: bool,
    /// Its units, its meaning and its owner, as far as they are known.
    details: Vec<String>,
    /// Of the controls that write or fire it.
    tooltips: IndexSet<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum RowKind {
    Number,
    Text,
    Command,
    /// A rig publishes it, and nothing here reads it, so it can only be watched.
    Output,
}

impl DatarefRow {
    /// Also says whether the user holds it at that value.
    pub(super) fn read(&self, flight: &Flight) -> (Value, bool) {
        let registry = flight.scene().registry();
        match self.slot {
            Some(slot) => (registry.get(slot).into(), registry.source(slot) == Some(Source::Host)),
            None => (flight.playback.read(&self.name), false),
        }
    }
}

/// What the scene reads, what its manipulators write, and what its scripts publish. The names in
/// `retired` were read only by objects as they once were.
pub(super) fn list(
    flight: &mut Flight,
    loaded: &Arc<LoadedScene>,
    retired: &HashSet<String>,
) -> Vec<DatarefRow> {
    let has_scripts = flight.playback.has_scripts();
    let registry = flight.playback.scene_mut().registry_mut();
    let wanted = registry.wanted().filter(|&slot| !retired.contains(&registry.name(slot)));
    let mut slots: IndexMap<_, IndexSet<String>> =
        wanted.map(|slot| (slot, IndexSet::new())).collect();
    for control in &loaded.controls {
        for key in control.keys() {
            let tooltips = slots.entry(registry.supplied_slot(&key)).or_default();
            tooltips.extend(
                Some(control.tooltip().trim().to_owned()).filter(|tooltip| !tooltip.is_empty()),
            );
        }
    }
    let mut rows = Vec::new();
    let of_scripts = if has_scripts { registry.published().collect() } else { Vec::new() };
    for published in of_scripts {
        if published.ty == Type::Bytes {
            rows.push(DatarefRow {
                name: published.name.into(),
                slot: None,
                kind: RowKind::Text,
                span: [0.0, 1.0],
                is_integer: false,
                details: vec![published.owner.into()],
                tooltips: IndexSet::new(),
            });
        }
        for index in 0..published.ty.numbers().min(MOST_ELEMENTS) {
            let element =
                if index == 0 { published.name } else { &format!("{}[{index}]", published.name) };
            slots.extend(
                registry
                    .find(element)
                    .filter(|slot| !slots.contains_key(slot))
                    .map(|slot| (slot, IndexSet::new())),
            );
        }
    }

    let scene = flight.scene();
    let xplane = &flight.lists.xplane;
    let registry = scene.registry();
    let spans = scene.spans();
    let references = scene.files().flat_map(|file| file.object().references());
    let mut inputs: HashSet<_> =
        references.filter_map(|reference| registry.find(reference.name)).collect();
    inputs.extend(scene.rig().iter().flat_map(|rig| &rig.spans).map(|(slot, _)| *slot));
    for (slot, tooltips) in slots {
        let name = registry.name(slot);
        let published = registry.describe(slot).filter(|owned| owned.is_plugins());
        let command = name.strip_prefix("CMND=");
        let stock_command = command.and_then(|command| xplane.commands.as_ref()?.get(command));
        let stock =
            xplane.datarefs.as_ref().and_then(|catalogue| Some(catalogue.resolve(&name)?.0));
        // Before the start, only a rig has published anything.
        let is_rigs = loaded.unstarted().scene.registry().publication(&name).is_some();
        let details = [
            stock.map(|entry| entry.units()),
            stock.or(stock_command).map(|entry| entry.description()),
            published.map(|published| published.owner),
        ];
        let ty = stock.and_then(|entry| entry.ty).or(published.map(|published| published.ty));
        rows.push(DatarefRow {
            slot: Some(slot),
            kind: match command {
                Some(_) => RowKind::Command,
                None if is_rigs && !inputs.contains(&slot) => RowKind::Output,
                None => RowKind::Number,
            },
            span: spans.with_every_state(slot),
            is_integer: ty.is_some_and(Type::is_integer),
            details: details
                .into_iter()
                .flatten()
                .filter(|detail| !detail.is_empty())
                .map(String::from)
                .collect(),
            tooltips,
            name,
        });
    }
    rows
}
