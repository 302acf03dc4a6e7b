//! A transform whose dataref is beyond its keys, where it goes on moving.

use std::fmt;

use crate::Registry;
use crate::anim::{Track, slot_of, wrap};
use crate::obj8::{Animation, Key, Motion};
use crate::text::rounded;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Overshoot {
    key: Key,
    is_last: bool,
    /// Of a rotation, with its whole turns.
    degrees: Option<f64>,
}

impl Overshoot {
    /// At the registry's present value. The rest value, 0, is never one.
    pub(crate) fn of(animation: Animation<'_>, registry: &Registry) -> Option<Self> {
        let input = Some(wrap(registry.get(slot_of(animation, registry)), animation.period()))
            .filter(|&it| it != 0.0)?;
        let (key, side) =
            animation.open_ends().find(|(key, side)| (input - key.input) * side > 1e-6)?;
        let degrees = matches!(animation.motion(), Motion::Rotate { .. })
            .then(|| Track::of(animation, 0).sample(input));
        Some(Self { key, is_last: side > 0.0, degrees })
    }
}

impl fmt::Display for Overshoot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.degrees.iter().try_for_each(|&it| write!(f, "at {}°, ", rounded(it, 2)))?;
        let side = if self.is_last { "past the last" } else { "before the first" };
        write!(f, "{side} key ({} on line {})", self.key.input, self.key.line)
    }
}
