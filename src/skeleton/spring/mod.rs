//! Spring bones: chains that swing after the animation, in gravity and wind.
//!
//! Lengths are metres, with +Y up. The simulation takes fixed steps that are counted from the total
//! time, so its result does not depend on the frame rate.

mod chain;
mod collider;
mod effect;
mod envelope;
mod multiplier;
mod settings;
mod solver;
mod springs;
mod tag;
mod wind;

pub use chain::Chain;
pub use collider::{Collider, Shape};
pub(crate) use effect::Effect;
pub use effect::{Gust, GustEffect, PulseEffect, StateEffect};
pub use envelope::Envelope;
pub use multiplier::Handle;
pub use settings::{Setting, Settings};
pub(crate) use solver::STEP;
pub use springs::Springs;
pub use tag::Filter;
pub use wind::WindLink;
pub(crate) use wind::{GUST_REQUEST_LEN, wind_dataref};
#[cfg(feature = "tools")]
pub(crate) use {springs::MOST_STEPS, wind::velocity};

// The released path of a plugin. Nothing in `skeleton` uses it.
pub use crate::plugin::shared_wind::SharedWind;
