//! The datarefs that the simulator would move by itself.

use std::f64::consts::TAU;

use serde::Deserialize;

use super::Simulator;
use super::names::{expanded, full_name};
use crate::Registry;
use crate::dataref::{Slot, Source};

/// One frame. Each time is in seconds.
#[derive(Clone, Copy)]
struct Moment {
    time: f64,
    period: f64,
    of_day: f64,
    is_paused: bool,
}

type ClockFormula = fn(Moment) -> f64;

const CLOCKS: [(&str, ClockFormula); 11] = [
    ("{time/total_running,time/total_flight,network/misc/network}_time_sec", |now| now.time),
    ("time/{local,zulu}_time_sec", |now| now.of_day),
    ("{time/framerate,operation/misc/frame_rate}_period", |now| now.period),
    ("time/sim_speed", |now| f64::from(!now.is_paused)),
    ("cockpit2/clock_timer/{local,zulu}_time_hours", |now| (now.of_day as u32 / 3600).into()),
    ("cockpit2/clock_timer/{local,zulu}_time_minutes", |now| (now.of_day as u32 / 60 % 60).into()),
    ("cockpit2/clock_timer/{local,zulu}_time_seconds", |now| (now.of_day as u32 % 60).into()),
    ("graphics/animation/sin_wave_2", |now| Wave::Sine.at(now.time / 2.0)),
    ("graphics/animation/ping_pong_2", |now| Wave::Triangle.at(now.time / 2.0)),
    // 12 and 9 turns a minute, the middle of the ranges that X-Plane gives.
    ("graphics/animation/airport_beacon_rotation", |now| (72.0 * now.time).rem_euclid(360.0)),
    ("graphics/animation/airport_beacon_rotation_military", |now| {
        (54.0 * now.time).rem_euclid(360.0)
    }),
];

/// Those of each of the [`CLOCKS`].
pub(super) fn slots(registry: &mut Registry) -> Vec<Vec<Slot>> {
    let mut slots_of = |pattern| {
        expanded(pattern).iter().map(|name| registry.supplied_slot(&full_name(name))).collect()
    };
    CLOCKS.iter().map(|(pattern, _)| slots_of(pattern)).collect()
}

impl Simulator {
    /// At `time` seconds after it started, at midnight. A clock is not rounded, so it stays exact.
    pub(in crate::sim) fn show_time(&self, registry: &mut Registry, time: f64, period: f64) {
        let of_day = (time + self.time_shift).rem_euclid(86_400.0);
        let now = Moment { time, period, of_day, is_paused: self.is_paused(registry) };
        for (slots, (_, formula)) in self.clocks.iter().zip(CLOCKS) {
            let reading = formula(now);
            for &slot in slots {
                registry.supply(Source::StandIn, slot, reading);
            }
        }
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(in crate::sim) enum Wave {
    Sine,
    Triangle,
    Saw,
    Square,
}

impl Wave {
    /// The height in -1..=1 after so many periods.
    pub(in crate::sim) fn at(self, periods: f64) -> f64 {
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
