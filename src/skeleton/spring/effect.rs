//! What notifies can do to spring chains.

use glam::Vec3;

use super::{Envelope, Filter, Settings};
use crate::skeleton::Event;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum SpringEffect {
    Pulse(PulseEffect),
    State(StateEffect),
    Gust(GustEffect),
}

/// Multiplies settings for a fixed time. Start from the default, and set what differs.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PulseEffect {
    /// The factors at full weight.
    pub scales: Settings,
    /// Seconds with both fades, 1 by default. At 0 or less it does nothing.
    pub duration: f64,
    /// Seconds, 0.2 by default.
    pub ease_in: f64,
    /// Seconds, 0.5 by default.
    pub ease_out: f64,
    /// The chains that it acts on.
    pub filter: Filter,
}

impl Default for PulseEffect {
    fn default() -> Self {
        Self {
            scales: Settings::ONE,
            duration: 1.0,
            ease_in: 0.2,
            ease_out: 0.5,
            filter: Filter::default(),
        }
    }
}

/// Multiplies settings while a notify state lasts. Start from the default, and set what differs.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct StateEffect {
    /// The factors at full weight.
    pub scales: Settings,
    /// Seconds of frame time, 0.2 by default.
    pub ease_in: f64,
    /// The same. An early end fades from the present weight over this time too.
    pub ease_out: f64,
    /// A curve of the clip that gives the weight in place of those eases.
    pub curve: Option<String>,
    /// The weight if the clip has no such curve, 1 by default.
    pub fallback: f32,
    /// The chains that it acts on.
    pub filter: Filter,
}

impl Default for StateEffect {
    fn default() -> Self {
        let filter = Filter::default();
        Self {
            scales: Settings::ONE,
            ease_in: 0.2,
            ease_out: 0.2,
            curve: None,
            fallback: 1.0,
            filter,
        }
    }
}

impl StateEffect {
    pub(super) fn weight(&self, event: &Event) -> f32 {
        let length = event.notify().length();
        match &self.curve {
            Some(name) => event
                .clip
                .find_curve(name)
                .map_or(self.fallback, |curve| curve.sample(event.time) as f32),
            None if length == 0.0 => 1.0,
            None => Envelope::new(length, self.ease_in, self.ease_out).at(event.elapsed),
        }
    }
}

/// A wind that rises, holds and decays. Times are seconds of wind time.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Gust {
    /// Metres a second at its height.
    pub strength: f32,
    /// The time that it takes to get there.
    pub rise: f64,
    /// The time that it stays there.
    pub hold: f64,
    /// The time that it takes to die away.
    pub decay: f64,
}

impl Gust {
    /// Its speed after so much wind time.
    pub fn at(self, age: f64) -> f32 {
        self.strength * self.envelope().at(age)
    }

    pub(super) fn envelope(self) -> Envelope {
        Envelope::new(
            self.rise.max(0.0) + self.hold.max(0.0) + self.decay.max(0.0),
            self.rise,
            self.decay,
        )
    }
}

/// A gust, and where it goes. Start from the default, and set what differs.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct GustEffect {
    /// How it blows.
    pub gust: Gust,
    /// Where it blows to, in the world. Zero is along the wind, or along +X in a calm.
    pub direction: Vec3,
    /// The chains that it blows on.
    pub filter: Filter,
    /// It goes to the shared wind instead, which ignores the direction and the filter.
    pub is_shared: bool,
    /// The namespace of the shared wind that it goes to, where there are several. This makes it shared.
    pub wind: Option<String>,
}
