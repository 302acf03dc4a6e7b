//! The phases of a command, as one who looks once a frame finds them.

use crate::Registry;
use crate::dataref::Slot;

/// Where a press of a command has got to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// The first frame in which it is held.
    Begin,
    /// Each later frame in which it is held.
    Continue,
    /// The first frame in which it is not.
    End,
}

impl Phase {
    /// Steps `was_held` on to the next frame.
    pub(crate) fn next(was_held: &mut bool, is_held: bool) -> Option<Self> {
        match (std::mem::replace(was_held, is_held), is_held) {
            (false, true) => Some(Self::Begin),
            (true, true) => Some(Self::Continue),
            (true, false) => Some(Self::End),
            (false, false) => None,
        }
    }
}

/// Follows one command, whether it is fired by events or held by an override.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct CommandWatch {
    pub(crate) slot: Slot,
    pub(crate) was_held: bool,
    presses: u32,
}

impl CommandWatch {
    pub(crate) fn new(slot: Slot) -> Self {
        Self { slot, was_held: false, presses: 0 }
    }

    /// The phases since the last call. Each press gives a begin and an end, however short it was.
    pub(crate) fn phases(&mut self, registry: &Registry) -> impl Iterator<Item = Phase> + use<> {
        let presses = registry.presses(self.slot);
        let is_held = registry.get(self.slot) != 0.0;
        let new_presses = presses.wrapping_sub(std::mem::replace(&mut self.presses, presses));
        let first = if new_presses == 0 {
            Phase::next(&mut self.was_held, is_held)
        } else {
            std::mem::replace(&mut self.was_held, is_held).then_some(Phase::End)
        };
        let edges = (2 * new_presses as usize).saturating_sub(usize::from(is_held));
        first.into_iter().chain([Phase::Begin, Phase::End].into_iter().cycle().take(edges))
    }
}
