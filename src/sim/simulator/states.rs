//! What each state starts with.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::followers::Followers;
use super::names::{self, full_name, numbered, slot, slots};
use super::systems::{self, Systems};
use crate::formats::acf::Specification;
use crate::project::State;
use crate::sim::{Value, World};

/// `states.toml`, which explains each part.
#[derive(Deserialize)]
struct StatesFile {
    cold: IndexMap<String, AcfNumber>,
    parked: IndexMap<String, AcfNumber>,
    flying: IndexMap<String, AcfNumber>,
    text: IndexMap<String, String>,
    tremble: IndexMap<String, f64>,
}

static TABLE: LazyLock<StatesFile> = LazyLock::new(|| names::table(include_str!("states.toml")));

/// A number, or the key of one in the `.acf` with its default and a factor.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum AcfNumber {
    Plain(f64),
    Property(String, f64),
    Scaled(String, f64, f64),
}

impl AcfNumber {
    pub(super) fn get(&self, aircraft: &Specification, index: usize) -> f64 {
        let read = |key: &str| {
            let detents = || aircraft.size("acf/_flap_detents", 0.0) as usize;
            match key.strip_suffix("#detents") {
                Some(start) => aircraft.number(&format!("{start}{}", detents())),
                None => aircraft.number(&numbered(key, index)),
            }
        };
        match self {
            Self::Plain(number) => *number,
            Self::Property(key, default) => read(key).unwrap_or(*default),
            Self::Scaled(key, default, factor) => read(key).unwrap_or(*default) * factor,
        }
    }
}

/// Gives the datarefs their first values, of which `given` replace the state's.
pub(in crate::sim) fn enter(world: &mut World, state: State, given: &[(String, Value)]) {
    world.simulator.show_time(&mut world.scene.registry, world.time, 0.0);
    world.simulate("sim/version/sim_build_string", &"Jan  1 2024 00:00:00".into());
    // The commands of the radios need these in any state.
    systems::link_frequencies(world);
    if state != State::Zero {
        start_systems(world, state, &world.scene.specification.clone());
    }
    // What follows a given value arrives at once, but not over another given value.
    for _ in 0..2 {
        world.simulator.settle(&mut world.scene.registry);
        for (name, value) in given {
            world.simulate(name, value);
        }
    }
}

fn start_systems(world: &mut World, state: State, aircraft: &Specification) {
    let mut aliases = std::mem::take(&mut world.simulator.ledger.aliases);
    aliases.add_table(world, systems::engine_count(aircraft));
    world.simulator.ledger.aliases = aliases;
    let StatesFile { cold, parked, flying, text, tremble } = &*TABLE;
    let tables = match state {
        State::Flying => &[cold, parked, flying][..],
        State::Parked => &[cold, parked],
        State::Cold | State::Zero => &[cold],
    };
    for (name, number) in tables.iter().copied().flatten() {
        for (index, slot) in slots(world, name, 0).into_iter().enumerate() {
            world.store(slot, number.get(aircraft, index));
        }
    }
    for (name, key) in text {
        world.simulate(&full_name(name), &aircraft.text(key).unwrap_or_default().into());
    }
    world.simulator.systems = Some(Systems::new(world, aircraft, state));
    world.simulator.followers = Followers::all(world, aircraft);
    world.simulator.trembling =
        tremble.iter().map(|(name, &size)| (slot(world, name, 0), size)).collect();
}
