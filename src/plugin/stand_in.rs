//! The datarefs that the simulator would move by itself.

use std::f64::consts::TAU;

use serde::Deserialize;

use crate::Registry;
use crate::dataref::{Slot, Source};

/// Supplies X-Plane's clocks and animation waves, below every other [`Source`].
#[derive(Debug, Clone)]
pub struct StandIn {
    slots: [Slot; SIGNALS.len()],
    time: Option<f64>,
}

/// From the time and the length of the frame, in seconds.
type Signal = fn(f64, f64) -> f64;

const DAY: f64 = 86_400.0;

const SIGNALS: [(&str, Signal); 14] = [
    ("sim/time/total_running_time_sec", |time, _| time),
    ("sim/time/total_flight_time_sec", |time, _| time),
    ("sim/time/local_time_sec", |time, _| time.rem_euclid(DAY)),
    ("sim/time/zulu_time_sec", |time, _| time.rem_euclid(DAY)),
    ("sim/time/framerate_period", |_, period| period),
    ("sim/operation/misc/frame_rate_period", |_, period| period),
    ("sim/time/sim_speed", |_, _| 1.0),
    ("sim/cockpit2/clock_timer/local_time_hours", |time, _| (time / 3600.0).floor() % 24.0),
    ("sim/cockpit2/clock_timer/local_time_minutes", |time, _| (time / 60.0).floor() % 60.0),
    ("sim/cockpit2/clock_timer/local_time_seconds", |time, _| time.floor() % 60.0),
    ("sim/graphics/animation/sin_wave_2", |time, _| Wave::Sine.at(time / 2.0)),
    ("sim/graphics/animation/ping_pong_2", |time, _| Wave::Triangle.at(time / 2.0)),
    // 12 and 9 turns a minute, the middle of the ranges that X-Plane gives.
    ("sim/graphics/animation/airport_beacon_rotation", |time, _| (72.0 * time).rem_euclid(360.0)),
    ("sim/graphics/animation/airport_beacon_rotation_military", |time, _| {
        (54.0 * time).rem_euclid(360.0)
    }),
];

impl StandIn {
    /// Resolves its names in `registry`.
    pub fn new(registry: &mut Registry) -> Self {
        Self { slots: SIGNALS.map(|(name, _)| registry.supplied_slot(name)), time: None }
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.slots.into_iter()
    }

    /// Supplies the values at `time` seconds after the simulator started, at midnight.
    pub fn update(&mut self, registry: &mut Registry, time: f64) {
        let period = self.time.replace(time).map_or(0.0, |last| (time - last).max(0.0));
        for (&slot, (_, signal)) in self.slots.iter().zip(SIGNALS) {
            registry.supply(Source::StandIn, slot, signal(time, period));
        }
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Wave {
    Sine,
    Triangle,
    Saw,
    Square,
}

impl Wave {
    /// The height in -1..=1 after so many periods.
    pub(super) fn at(self, periods: f64) -> f64 {
        let phase = periods.rem_euclid(1.0);
        match self {
            Self::Sine => (phase * TAU).sin(),
            Self::Triangle => 1.0 - 4.0 * ((phase + 0.25).fract() - 0.5).abs(),
            Self::Saw => 2.0 * phase - 1.0,
            Self::Square if phase < 0.5 => 1.0,
            Self::Square => -1.0,
        }
    }
}
