//! A run in which a control is operated, compared with the baseline frame by frame.

use std::collections::HashSet;

use super::baseline::{self, Baseline};
use super::observation::{Attempt, Observation};
use super::signal::{Signal, Values};
use crate::Error;
use crate::scene::{Control, Parts, Playback, ScriptLog, Startup, Value};
use crate::script::Tracing;

/// How long a control that acts while it is held is pressed, in frames.
const HOLD: usize = 5;

/// How long a control is watched, in frames.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Patience {
    /// After the last new effect.
    pub(super) quiet: usize,
    /// In all, while a lever creeps without having shown yet.
    longest: usize,
}

impl Patience {
    pub(super) const FULL: Self = Self { quiet: 100, longest: 200 };

    /// `work` is the reads and writes of one frame, times the number of controls. Measuring work
    /// rather than time gives the same report on every machine.
    pub(super) fn for_work(work: usize) -> Self {
        const BUDGET: usize = 20_000_000;
        let quiet = (BUDGET / work.max(1)).clamp(5, Self::FULL.quiet);
        Self { quiet, longest: (2 * quiet).max(60) }
    }
}

pub(super) struct Trial<'a> {
    baseline: &'a Baseline,
    playback: Playback,
    log: ScriptLog,
    frame: usize,
    /// The baseline's values in this frame.
    expected: Values,
    /// What differed before anything was touched, since a script depends on chance.
    erratic: HashSet<Signal>,
}

impl<'a> Trial<'a> {
    pub(super) fn start(
        baseline: &'a Baseline,
        startup: &Startup,
        settling: usize,
    ) -> Result<Self, Error> {
        let (playback, log) = baseline::start(&baseline.scene, startup, Tracing::Off)?;
        let mut trial = Self {
            baseline,
            playback,
            log,
            frame: 0,
            expected: Values::default(),
            erratic: HashSet::new(),
        };
        trial.expected.apply(&baseline.frames[0]);
        while trial.frame < settling {
            trial.step()?;
        }
        trial.erratic = trial.differences().into_iter().map(|(signal, _)| signal).collect();
        Ok(trial)
    }

    fn step(&mut self) -> Result<(), Error> {
        self.frame += 1;
        self.expected.apply(&self.baseline.frames[self.frame]);
        self.playback.step(baseline::time_of(self.frame))
    }

    fn differences(&self) -> Vec<(Signal, f64)> {
        let registry = self.playback.scene().registry();
        let mut differences = self.expected.differences(registry, &self.baseline.texts);
        differences.retain(|(signal, _)| {
            !signal.is_command(registry)
                && !self.baseline.random.contains(signal)
                && !self.erratic.contains(signal)
        });
        differences
    }

    /// Tries each way of working the control until a part moves.
    pub(super) fn operate(
        &mut self,
        control: &Control,
        parts: &Parts,
        patience: Patience,
    ) -> Result<Observation, Error> {
        let mut seen = Observation {
            state: self.baseline.state,
            first_frame: self.frame,
            ..Observation::default()
        };
        self.playback.take_trace();
        // What the gesture changed at once, before any frame.
        let mut direct = HashSet::new();
        let frames_held = if control.acts_while_held() { HOLD } else { 0 };
        for gesture in self.playback.gestures(control) {
            self.traced(|playback| playback.begin_gesture(control, gesture));
            direct.extend(
                self.differences()
                    .into_iter()
                    .map(|(signal, _)| signal)
                    .filter(|signal| !seen.changes.contains_key(signal)),
            );
            for _ in 0..frames_held {
                self.step()?;
                self.look(parts, &mut seen);
            }
            let while_held = if frames_held > 0 { self.steady_values(&seen) } else { Vec::new() };
            self.traced(Playback::release);

            let (mut frames_after, mut quiet) = (0, 0);
            let is_hurried = patience != Patience::FULL;
            while quiet < patience.quiet && frames_after < patience.longest {
                if is_hurried && !seen.parts.is_empty() && frames_after >= patience.quiet {
                    break;
                }
                self.step()?;
                quiet = if self.look(parts, &mut seen) { 0 } else { quiet + 1 };
                frames_after += 1;
            }
            let after = self.steady_values(&seen);
            seen.attempts.push(Attempt { gesture, frames_held, while_held, frames_after, after });
            if !seen.parts.is_empty() || is_hurried && !seen.changes.is_empty() {
                break;
            }
        }
        if seen.changes.is_empty() && !control.fires_commands() {
            let registry = self.playback.scene().registry();
            let mut slots = control.names().iter().filter_map(|name| registry.find(name));
            seen.overwritten_by = slots.find_map(|slot| seen.trace.changed_by.get(&slot)).cloned();
        }
        seen.errors = self.log.errors();
        seen.errors.retain(|error| !self.baseline.errors.contains(&error.identity()));
        seen.changes.sort_by(|a, _, b, _| direct.contains(b).cmp(&direct.contains(a)));
        seen.changes.retain(|signal, change| {
            !self.baseline.is_idle(*signal) || change.by.is_some() || direct.contains(signal)
        });
        Ok(seen)
    }

    /// Handlers run at once, so only here are their reads seen.
    fn traced(&mut self, act: impl FnOnce(&mut Playback)) {
        self.playback.set_tracing(Tracing::Everything);
        act(&mut self.playback);
        self.playback.set_tracing(Tracing::Changes);
    }

    /// Notes what differs from the baseline now. Returns whether there is reason to keep watching:
    /// something is new, or nothing has moved yet while a dataref that a part reads is on its way.
    fn look(&self, parts: &Parts, seen: &mut Observation) -> bool {
        let registry = self.playback.scene().registry();
        seen.add_trace(self.playback.take_trace());

        let known = seen.changes.len() + seen.parts.len();
        let mut is_creeping = false;
        let differences = self.differences();
        for &(signal, value) in &differences {
            seen.add_change(
                signal,
                [self.expected.get(signal), value],
                &self.playback,
                &self.baseline.texts,
            );
            let Signal::Number(slot) = signal else { continue };
            if seen.differing.get(&signal) == Some(&value)
                && !self.baseline.restless.contains(&signal)
            {
                continue;
            }
            is_creeping |= parts.reads(slot);
            let expected = |slot| self.expected.get(Signal::Number(slot));
            seen.add_parts(parts.moved(slot, [&expected, &|slot| registry.get(slot)]));
        }
        seen.differing = differences.into_iter().collect();
        seen.changes.len() + seen.parts.len() > known || is_creeping && seen.parts.is_empty()
    }

    /// The present value of each dataref that the control has changed, and that rests in the baseline.
    fn steady_values(&self, seen: &Observation) -> Vec<(String, Value)> {
        let is_steady = |signal: &Signal| !self.baseline.restless.contains(signal);
        let mut steady: Vec<_> =
            seen.changes.iter().filter(|(signal, _)| is_steady(signal)).collect();
        steady.sort_by_key(|(signal, _)| self.baseline.is_idle(**signal));
        let steady = steady.into_iter();
        steady.map(|(_, change)| (change.name.clone(), self.playback.read(&change.name))).collect()
    }

    /// Puts the control back. Returns whether every value is then the baseline's again, and enough of
    /// the baseline is left, so that the next control need not start afresh.
    pub(super) fn undo(
        &mut self,
        control: &Control,
        seen: &Observation,
        patience: Patience,
    ) -> Result<bool, Error> {
        const MOST_FRAMES: usize = 5;
        let needed = MOST_FRAMES + 2 * (HOLD + patience.longest);
        if !seen.errors.is_empty() || self.frame + needed > baseline::FRAMES {
            return Ok(false);
        }
        for name in control.names().iter().filter(|_| !control.fires_commands()) {
            let slot = self.playback.scene().registry().find(name).unwrap_or_default();
            _ = self.playback.write(name, self.expected.get(Signal::Number(slot)));
        }
        let mut before = usize::MAX;
        for _ in 0..MOST_FRAMES {
            self.step()?;
            match self.differences().len() {
                0 => return Ok(true),
                left if left >= before => break,
                left => before = left,
            }
        }
        Ok(false)
    }
}
