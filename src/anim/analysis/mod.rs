//! What the tools ask about an object's animation. Each question has its one answer here.

pub(crate) mod chain;
pub(crate) mod movement;
#[cfg(feature = "tools")]
pub(crate) mod overshoot;
#[cfg(feature = "tools")]
pub(crate) mod span;
#[cfg(feature = "tools")]
pub(crate) mod sweep;
#[cfg(feature = "tools")]
pub(crate) mod travel;
#[cfg(feature = "tools")]
pub(crate) mod visibility;
