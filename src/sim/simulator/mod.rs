//! The stand-in for the simulator: its clocks, its commands, its states and an aircraft's systems.
//!
//! What is a plain list is data, in the TOML files here. What takes logic is a file in `systems`. Every
//! other source of a value overrides the stand-in.

mod aliases;
mod clocks;
mod commands;
mod followers;
mod frame;
mod names;
mod states;
mod systems;

use std::collections::HashMap;

pub(super) use self::clocks::Wave;
use self::commands::Match;
pub(super) use self::commands::act;
pub(crate) use self::commands::{failures, imitates, operates};
use self::followers::Followers;
pub(crate) use self::frame::FAILED;
use self::frame::{Ledger, SystemFrame};
pub(crate) use self::names::FAILURES;
pub(super) use self::states::enter;
use self::systems::Systems;
use crate::Registry;
use crate::dataref::{Slot, Source};

#[derive(Debug, Clone)]
pub(super) struct Simulator {
    pub(super) clocks: Vec<Vec<Slot>>,
    /// How far the time of day has been put forward, in seconds.
    time_shift: f64,
    paused: Slot,
    in_replay: Slot,
    /// What each command that has been fired does.
    matches: HashMap<Slot, Option<Match>>,
    /// How many digits of the transponder's code have been keyed in.
    digits_keyed: i32,
    ledger: Ledger,
    /// There are none in the state `zero`.
    systems: Option<Systems>,
    followers: Vec<Followers>,
    /// Each with the value that it takes next.
    trembling: Vec<(Slot, f64)>,
}

impl Simulator {
    pub(super) fn new(registry: &mut Registry) -> Self {
        Self {
            clocks: clocks::slots(registry),
            time_shift: 0.0,
            paused: registry.supplied_slot("sim/time/paused"),
            in_replay: registry.supplied_slot("sim/time/is_in_replay"),
            matches: HashMap::new(),
            digits_keyed: 0,
            ledger: Ledger::default(),
            systems: None,
            followers: Vec::new(),
            trembling: Vec::new(),
        }
    }

    pub(super) fn is_paused(&self, registry: &Registry) -> bool {
        registry.get(self.paused) != 0.0
    }

    pub(super) fn is_in_replay(&self, registry: &Registry) -> bool {
        registry.get(self.in_replay) != 0.0
    }

    /// Runs the systems for `elapsed` seconds. `is_gripped` says that a hand is on a control.
    pub(super) fn update(&mut self, registry: &mut Registry, elapsed: f64, is_gripped: bool) {
        if elapsed > 0.0 {
            for (slot, next) in &mut self.trembling {
                registry.supply(Source::StandIn, *slot, *next);
                *next = -*next;
            }
        }
        self.run(registry, elapsed, false, is_gripped);
    }

    /// Lets all that moves arrive. The systems feed each other in a circle, so one round is not enough.
    fn settle(&mut self, registry: &mut Registry) {
        for _ in 0..3 {
            self.run(registry, 0.0, true, false);
        }
    }

    fn run(&mut self, registry: &mut Registry, elapsed: f64, is_settling: bool, is_gripped: bool) {
        let Some(systems) = &mut self.systems else { return };
        self.ledger.find_changes(registry);
        let frame = &mut SystemFrame {
            registry,
            ledger: &mut self.ledger,
            elapsed,
            is_settling,
            is_gripped,
        };
        systems.update(frame);
        for followers in &mut self.followers {
            followers.update(frame);
        }
    }

    /// Somebody else has written a slot. Returns its other names that have changed with it.
    pub(super) fn note_write(&mut self, registry: &mut Registry, slot: Slot) -> &[Slot] {
        self.ledger.note_change(registry, slot, false);
        &self.ledger.aliases.reached
    }

    /// Whether the stand-in made a slot's latest change by itself, and nobody reads the slot.
    pub(super) fn is_idle(&self, registry: &Registry, slot: Slot) -> bool {
        self.ledger.is_echo(slot) && !registry.is_wanted(slot)
    }

    /// Whether the stand-in reads or writes a slot.
    pub(super) fn knows(&self, slot: Slot) -> bool {
        self.ledger.knows(slot)
    }

    /// A slot, and the other names of its value.
    pub(super) fn names_of(&self, slot: Slot) -> Vec<Slot> {
        self.ledger.aliases.family(slot)
    }

    /// Marks as read each control that drives something that is read.
    pub(super) fn want_controls(&self, registry: &mut Registry) {
        for followers in self.followers.iter().rev() {
            followers.want_inputs(registry);
        }
    }
}
