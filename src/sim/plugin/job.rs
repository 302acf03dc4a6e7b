//! One step of a frame.

use std::path::PathBuf;

use super::{Command, CommandWatch, Frame, Plugin};
use crate::dataref::{Dataref, Publisher, Slot, Source};

/// One step of a frame: a plugin's update, or one computed dataref.
pub(super) struct PluginStep {
    pub(super) owner: Publisher,
    pub(super) name: String,
    /// The file and line that define it.
    pub(super) origin: Option<(PathBuf, u32)>,
    pub(super) reads: Vec<Slot>,
    pub(super) writes: Vec<Slot>,
    pub(super) work: Work,
}

pub(super) type Computed = Box<dyn FnMut(&Frame<'_>) -> f64 + Send>;

pub(super) enum Work {
    Plugin {
        plugin: Box<dyn Plugin>,
        commands: Vec<CommandWatch>,
        /// Each with its count of writes in the last frame.
        writable: Vec<(Dataref, u32)>,
    },
    Value {
        dataref: Dataref,
        is_on_demand: bool,
        value: Computed,
        /// A dataref of the simulator's that gets the value too, or [`Slot::NONE`].
        driven: Slot,
    },
}

impl PluginStep {
    pub(super) fn run(&mut self, frame: &mut Frame<'_>) {
        match &mut self.work {
            Work::Plugin { plugin, commands, writable } => {
                for (dataref, heard) in writable {
                    let writes = frame.registry.writes(*dataref);
                    if std::mem::replace(heard, writes) != writes {
                        plugin.written(*dataref, frame);
                    }
                }
                for watch in commands {
                    for phase in watch.phases(frame.registry) {
                        plugin.command(Command(watch.slot), phase, frame);
                    }
                }
                plugin.update(frame);
            }
            Work::Value { dataref, is_on_demand, value, driven } => {
                if !*is_on_demand || self.writes.iter().any(|&slot| frame.registry.is_wanted(slot))
                {
                    let value = value(frame);
                    frame.store(*dataref, value);
                    frame.registry.supply(Source::Plugin, *driven, value);
                }
            }
        }
    }

    /// Lets its value stand in for one of the simulator's.
    pub(super) fn drive(&mut self, slot: Slot) {
        if let Work::Value { driven, .. } = &mut self.work {
            *driven = slot;
            self.writes.push(slot);
        }
    }
}
