//! Passes each phase of a command down its chain of handlers, and tells owners of writes.
//!
//! A handler is lent the world, and may fire commands and write datarefs in turn, so calls nest.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::plugin::{CommandWatch, Phase};
use super::{World, simulator};
use crate::dataref::{Dataref, Slot};

/// Handles a phase of a command, and returns whether the rest of the chain should too.
pub(super) type Handler = Arc<dyn Fn(&mut World, Phase) -> bool + Send + Sync>;
/// Is told that somebody else has changed a dataref.
pub(super) type Listener = Arc<dyn Fn(&mut World) + Send + Sync>;

#[derive(Clone, Default)]
pub(super) struct Bus {
    /// For each command, its handlers before the simulator's own action, and after it.
    chains: HashMap<Slot, [Vec<Handler>; 2]>,
    /// One for each command in the registry.
    watches: IndexMap<Slot, CommandWatch>,
    /// How many of the registry's slots have been looked at for commands.
    slots_seen: usize,
    /// Each with the count of writes that it has heard of.
    listeners: Vec<(Dataref, u32, Listener)>,
    writes_heard: u32,
    /// The commands that have been pressed since a test last asked.
    pub(super) fired: HashSet<Slot>,
}

impl Bus {
    /// The latest handler runs first.
    pub(super) fn add_handler(&mut self, command: Slot, is_before: bool, handler: Handler) {
        let [before, after] = self.chains.entry(command).or_default();
        if is_before { before } else { after }.insert(0, handler);
    }

    pub(super) fn add_listener(&mut self, dataref: Dataref, listener: Listener) {
        self.listeners.push((dataref, 0, listener));
    }
}

impl World {
    /// Begins or ends a command, and runs its handlers at once. Nobody hears of the end of a command
    /// that is not held.
    pub(super) fn fire(&mut self, command: Slot, phase: Phase) {
        let registry = &mut self.scene.registry;
        let watch = self.bus.watches.entry(command).or_insert(CommandWatch::new(command));
        match phase {
            Phase::Begin => registry.begin_command(command),
            _ if watch.was_held => registry.end_command(command),
            _ => return,
        }
        // The next frame must not find this phase again.
        _ = watch.phases(registry);
        self.dispatch(command, phase);
    }

    /// Continues the commands that are held, and begins or ends those that a feed or a plugin has.
    pub(super) fn run_commands(&mut self) {
        let registry = &self.scene.registry;
        let bus = &mut self.bus;
        for slot in registry.slots_after(bus.slots_seen) {
            bus.slots_seen += 1;
            if registry.is_command(slot) {
                bus.watches.entry(slot).or_insert(CommandWatch::new(slot));
            }
        }
        let mut due = Vec::new();
        for (&command, watch) in &mut bus.watches {
            due.extend(watch.phases(registry).map(|phase| (command, phase)));
        }
        for (command, phase) in due {
            self.dispatch(command, phase);
        }
    }

    fn dispatch(&mut self, command: Slot, phase: Phase) {
        if phase == Phase::Begin {
            self.bus.fired.insert(command);
        }
        let [before, after] = self.bus.chains.get(&command).cloned().unwrap_or_default();
        for handler in before {
            if !handler(self, phase) {
                return;
            }
        }
        simulator::act(self, command, phase);
        for handler in after {
            if !handler(self, phase) {
                return;
            }
        }
    }

    /// Tells the owners of the datarefs that writes have changed since the last call.
    pub(super) fn deliver_writes(&mut self) {
        let registry = &self.scene.registry;
        let bus = &mut self.bus;
        if std::mem::replace(&mut bus.writes_heard, registry.all_writes()) == bus.writes_heard {
            return;
        }
        let mut due = Vec::new();
        for (dataref, heard, listener) in &mut bus.listeners {
            if std::mem::replace(heard, registry.writes(*dataref)) != *heard {
                due.push(Arc::clone(listener));
            }
        }
        for listener in due {
            listener(self);
        }
    }
}
