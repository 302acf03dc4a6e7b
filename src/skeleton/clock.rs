//! A layer's place in its clip.

use std::ops::RangeInclusive;

use serde::Deserialize;

/// Times this close are one, so that what falls on a frame's edge does not depend on rounding.
pub(super) const TOLERANCE: f64 = 1e-7;
/// One advance walks at most this many passes. Earlier ones are skipped, and fire nothing.
const MOST_PASSES: f64 = 1000.0;

/// What happens at the end of a clip.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cycle {
    /// It starts again.
    Loop,
    /// It turns round.
    PingPong,
    /// It stays there.
    Once,
}

#[derive(Debug, Clone)]
pub(super) struct ClipClock {
    pub(super) start: f64,
    pub(super) end: f64,
    pub(super) cycle: Cycle,
    pub(super) time: f64,
    /// -1 on the way back of a ping-pong, and otherwise 1.
    bounce: f64,
    /// The sense in which the time last moved.
    sense: f64,
    /// It has only just come to this time, so what lies exactly here is still to fire.
    is_fresh: bool,
}

/// A stretch of time that was played without a turn or a jump.
#[derive(Debug, Clone, Copy)]
pub(super) struct Leg {
    pub(super) from: f64,
    pub(super) to: f64,
    /// 1 or -1.
    pub(super) sense: f64,
    pub(super) includes_from: bool,
    /// How far the advance still had to go at `from`.
    pub(super) left: f64,
}

impl ClipClock {
    /// At the start, or at the end for a `speed` below 0.
    pub(super) fn new(range: RangeInclusive<f64>, cycle: Cycle, speed: f64) -> Self {
        let (start, end) = range.into_inner();
        let (time, sense) = if speed < 0.0 { (end, -1.0) } else { (start, 1.0) };
        Self { start, end, cycle, time, bounce: 1.0, sense, is_fresh: true }
    }

    pub(super) fn length(&self) -> f64 {
        self.end - self.start
    }

    pub(super) fn is_finished(&self) -> bool {
        self.cycle == Cycle::Once
            && self.time == if self.sense < 0.0 { self.start } else { self.end }
    }

    /// Goes to a time without playing what lies between.
    pub(super) fn jump(&mut self, time: f64) {
        let sense = self.sense;
        *self = Self::new(self.start..=self.end, self.cycle, 1.0);
        self.advance(time - self.start, |_| {});
        (self.sense, self.is_fresh) = (sense, true);
    }

    /// How far to advance when a time that is given from outside goes from one value to another.
    pub(super) fn distance(&self, from: f64, to: f64) -> f64 {
        let is_inside = |time| (self.start..=self.end).contains(&time);
        match self.cycle {
            Cycle::Once => to.clamp(self.start, self.end) - self.time,
            // A time that wraps by itself takes the short way round.
            Cycle::Loop
                if is_inside(from) && is_inside(to) && 2.0 * (to - from).abs() > self.length() =>
            {
                to - from - self.length().copysign(to - from)
            }
            _ => to - from,
        }
    }

    /// Moves by `seconds` of the clip's time, either way. Overshoot carries over.
    pub(super) fn advance(&mut self, seconds: f64, mut play: impl FnMut(Leg)) {
        let length = self.length();
        let seconds = if seconds.is_finite() && length > TOLERANCE { seconds } else { 0.0 };
        if seconds != 0.0 {
            self.sense = seconds.signum() * self.bounce;
        }
        let mut left = seconds.abs();
        let most = MOST_PASSES * length;
        if left > most {
            left = most + left % (2.0 * length);
        }
        loop {
            let from = self.time;
            let sense = self.sense;
            let [entry, exit] =
                if sense < 0.0 { [self.end, self.start] } else { [self.start, self.end] };
            let room = (exit - from).abs();
            let arrives = left > 0.0 && left + TOLERANCE >= room;
            self.time = if arrives { exit } else { from + sense * left };
            play(Leg {
                from,
                to: self.time,
                sense,
                includes_from: std::mem::take(&mut self.is_fresh),
                left,
            });
            left = (left - room).max(0.0);
            match self.cycle {
                Cycle::Loop if arrives => (self.time, self.is_fresh) = (entry, true),
                Cycle::PingPong if arrives => (self.sense, self.bounce) = (-sense, -self.bounce),
                _ => break,
            }
        }
    }
}
