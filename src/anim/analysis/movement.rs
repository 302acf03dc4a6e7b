//! Whether a transform moves, and if not, why not.

use crate::anim::track::Track;
use crate::obj8::{Animation, Motion};

/// Where several reasons to stand still apply, the first in this list is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Movement {
    /// Every key has the same output, or there are no keys. A show or a hide has no keys.
    EqualOutputs,
    /// The keys that differ share an input, so the later one replaces the earlier.
    ReplacedKeys,
    ZeroAxis,
    /// The keys would move it, but the input is always 0.
    NoDataref,
    Moves,
}

pub(crate) fn movement(animation: Animation<'_>) -> Movement {
    let mut outputs = animation.keys().map(|key| key.output);
    let first = outputs.next();
    if outputs.all(|output| Some(output) == first) {
        return Movement::EqualOutputs;
    }
    // Keys in rising order cannot replace each other, which spares most tables the sorting.
    let is_rising = animation.keys().is_sorted_by(|a, b| a.input < b.input);
    if !is_rising && !(0..3).any(|axis| Track::of(animation, axis).varies()) {
        return Movement::ReplacedKeys;
    }
    if matches!(animation.motion(), Motion::Rotate { axis } if axis.try_normalize().is_none()) {
        return Movement::ZeroAxis;
    }
    if animation.dataref().is_none() { Movement::NoDataref } else { Movement::Moves }
}
