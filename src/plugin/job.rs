//! One step of a frame.

use std::path::PathBuf;

use super::{Command, Frame, Phase, Plugin};
use crate::dataref::{Dataref, Publisher, Slot};

/// One step of a frame: a plugin's update, or one computed dataref.
pub(super) struct Job {
    pub(super) owner: Publisher,
    pub(super) name: String,
    /// The file and line that define it.
    pub(super) origin: Option<(PathBuf, u32)>,
    pub(super) reads: Vec<Slot>,
    pub(super) writes: Vec<Slot>,
    pub(super) work: Work,
}

pub(super) type Value = Box<dyn FnMut(&Frame<'_>) -> f64 + Send>;

pub(super) enum Work {
    /// With each command, whether it was held in the last frame.
    Plugin {
        plugin: Box<dyn Plugin>,
        commands: Vec<(Command, bool)>,
    },
    Value {
        dataref: Dataref,
        is_on_demand: bool,
        value: Value,
    },
}

impl Job {
    pub(super) fn run(&mut self, frame: &mut Frame<'_>) {
        match &mut self.work {
            Work::Plugin { plugin, commands } => {
                for (command, was_held) in commands {
                    if let Some(phase) = Phase::next(was_held, frame.registry.get(command.0) != 0.0)
                    {
                        plugin.command(*command, phase, frame);
                    }
                }
                plugin.update(frame);
            }
            Work::Value { dataref, is_on_demand, value } => {
                if !*is_on_demand || self.writes.iter().any(|&slot| frame.registry.is_wanted(slot))
                {
                    let value = value(frame);
                    frame.store(*dataref, value);
                }
            }
        }
    }
}
