//! What the tools ask about an object's animation. Each question has its one answer here.

pub(crate) mod chain;
pub(crate) mod movement;
#[cfg(feature = "scenes")]
pub(crate) mod overshoot;
#[cfg(feature = "scenes")]
pub(crate) mod span;
#[cfg(feature = "scenes")]
pub(crate) mod sweep;
#[cfg(feature = "scenes")]
pub(crate) mod travel;
#[cfg(feature = "scenes")]
pub(crate) mod visibility;
