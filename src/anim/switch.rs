//! Shows and hides outside a pose, for asking what some values would do to one draw.

use super::in_range;
use crate::Registry;
use crate::dataref::Slot;
use crate::obj8::{Animation, Draw, Motion};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Switch {
    pub(crate) slot: Slot,
    pub(crate) period: Option<f64>,
    pub(crate) bounds: [f64; 2],
    shows: bool,
}

/// The slot of an animation whose object has an animator in `registry`.
pub(crate) fn slot_of(animation: Animation<'_>, registry: &Registry) -> Slot {
    animation.dataref().and_then(|it| registry.find(it)).unwrap_or_default()
}

impl Switch {
    /// Those that act on a draw, the nearest first.
    pub(crate) fn all(draw: &Draw<'_>, registry: &Registry) -> Vec<Self> {
        let switches = draw.animations().filter(|it| it.is_switch()).map(|it| Self {
            slot: slot_of(it, registry),
            period: it.period(),
            bounds: it.statement().numbers(0),
            shows: matches!(it.motion(), Motion::Show(_)),
        });
        switches.collect()
    }

    /// The place of the one that has the last word, and whether the draw is seen.
    pub(crate) fn decide(all: &[Self], value: impl Fn(Slot) -> f64) -> (Option<usize>, bool) {
        let read = |slot| if slot == Slot::NONE { 0.0 } else { value(slot) };
        let last_word = all.iter().position(|it| in_range(read(it.slot), it.period, it.bounds));
        (last_word, last_word.is_none_or(|it| all[it].shows))
    }
}
