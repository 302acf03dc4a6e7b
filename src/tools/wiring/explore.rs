//! Operates the aircraft as a restless pilot would, to find the faults that no single control causes.
//!
//! A *flight* is a list of random actions from a fresh start. One that has run new lines of the scripts is
//! kept, and later flights begin with a part of it. The actions that lead to a fault are then cut down
//! for as long as the fault still comes. The seed and the rounds are fixed, so the result does not depend on
//! the machine.

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;
use rayon::prelude::*;

use super::FPS;
use super::bad_value::{BadValue, SWING_FRAMES, ValueFault, ValueWatch};
use super::baseline::{ControlRun, in_seconds};
use crate::Error;
use crate::project::State;
use crate::scene::{Control, KeyedPart};
use crate::sim::simulator::{FAILED, failures};
use crate::sim::step::Step;
use crate::sim::{
    Gesture, LineCounts, Playback, ScriptFault, StartedPlaybacks, Startup, Trace, Tracing,
    USUAL_FPS,
};

/// A round has so many flights, which run side by side.
const FLIGHTS_A_ROUND: usize = 4;
const NEW_ACTIONS: usize = 40;
/// The most flights with which the actions before one fault are cut down, and the most faults for which that is done.
const MOST_CUTS: usize = 24;
const MOST_FAULTS: usize = 24;
/// How long the pilot now and then does nothing, in seconds. Some flights end with a wait for slow timers.
const WAIT: f64 = 3.0;
const LONG_WAIT: f64 = 40.0;

/// Steps that stay together, such as a pause and its end.
type PilotAction = Vec<Step>;

#[derive(Debug, Clone)]
pub(super) struct ExploredFlight {
    pub(super) state: State,
    pub(super) fps: f64,
    /// The first lets the scripts settle, and does the user's sequence.
    actions: Vec<PilotAction>,
}

#[derive(Debug, Clone)]
pub(super) enum Symptom {
    Error(ScriptFault),
    Value(BadValue),
}

/// A fault, with a flight that ends in it.
pub(super) struct Discovery {
    pub(super) symptom: Symptom,
    pub(super) flight: ExploredFlight,
}

impl ExploredFlight {
    pub(super) fn steps(&self) -> Vec<Step> {
        self.actions.concat()
    }

    /// What took time to show still gets it, in a wait at the end.
    fn leave_out(&mut self, actions: Range<usize>) {
        let wait = self.actions.pop_if(|last| matches!(last[..], [Step::Seconds(_)]));
        let seconds = |step: Step| match step {
            Step::Frames(frames) => f64::from(frames) / self.fps,
            Step::Seconds(seconds) | Step::Operate { hold: seconds, .. } => seconds,
            _ => 0.0,
        };
        let lost: f64 = self.actions.drain(actions).chain(wait).flatten().map(seconds).sum();
        self.actions.push(vec![Step::Seconds(lost.ceil())]);
    }

    fn cut_to(&self, actions: usize) -> Self {
        Self { actions: self.actions[..actions].into(), ..*self }
    }
}

impl Symptom {
    /// A value that is wrong in several ways is one fault.
    fn identity(&self) -> String {
        match self {
            Self::Error(fault) => fault.error.identity(),
            Self::Value(value) => value.name.clone(),
        }
    }
}

pub(super) struct Explorer<'a> {
    baseline: &'a ControlRun<'a>,
    states: &'a [State],
    /// Each control that can be operated, with its gestures.
    controls: Vec<(&'a Control, Vec<Gesture>)>,
    parts: Vec<KeyedPart>,
    failures: Vec<String>,
}

impl<'a> Explorer<'a> {
    pub(super) fn new(
        baseline: &'a ControlRun<'a>,
        controls: &'a [Control],
        parts: Vec<KeyedPart>,
        trace: &Trace,
        states: &'a [State],
    ) -> Result<Self, Error> {
        let (mut controls, mut failures) = baseline.fly(|playback| {
            let registry = playback.scene().registry();
            let controls = controls.iter().map(|control| (control, playback.gestures(control)));
            let failures = failures(registry).into_iter().map(|slot| registry.name(slot));
            Ok((Vec::from_iter(controls), Vec::from_iter(failures)))
        })?;
        controls.retain(|(control, gestures)| !gestures.is_empty() && !control.names().is_empty());
        // Half of the failures that come are among those that scripts name.
        let named =
            Vec::from_iter(failures.iter().filter(|&name| trace.names.contains_key(name)).cloned());
        failures.extend(named.into_iter().cycle().take(failures.len()));
        Ok(Self { baseline, states, controls, parts, failures })
    }

    fn action(&self, last: &mut usize, random: &mut Rng) -> PilotAction {
        let set = |name: &str, value: f64| Step::Sim([(name, value.into())].into_iter().collect());
        match random.usize(..60) {
            0..3 if !self.failures.is_empty() => vec![
                set(&self.failures[random.usize(..self.failures.len())], FAILED),
                Step::Frames(2),
            ],
            kind @ 3..7 => {
                let name = if kind < 5 { "sim/time/paused" } else { "sim/time/is_in_replay" };
                let meanwhile =
                    if kind % 2 == 0 { self.operation(last, random) } else { Vec::new() };
                [
                    vec![set(name, 1.0), Step::Frames(3)],
                    meanwhile,
                    vec![set(name, 0.0), Step::Frames(1)],
                ]
                .concat()
            }
            7 => vec![
                Step::NewFlight(self.states[random.usize(..self.states.len())]),
                Step::Frames(10),
            ],
            8 => vec![Step::Seconds(WAIT)],
            _ => self.operation(last, random),
        }
    }

    /// Controls that lie together in the file mostly belong together, so one near the `last` is often taken.
    fn operation(&self, last: &mut usize, random: &mut Rng) -> PilotAction {
        let count @ 1.. = self.controls.len() else { return vec![Step::Frames(3)] };
        *last = if random.bool() {
            random.usize(..count)
        } else {
            (*last + 3 * count + random.usize(..7) - 3) % count
        };
        let (control, gestures) = &self.controls[*last];
        let hold = if control.acts_while_held() {
            [0.05, 0.05, 0.1, 0.1, 0.1, 1.0][random.usize(..6)]
        } else {
            0.0
        };
        let gesture = gestures[random.usize(..gestures.len())];
        vec![Step::operate(self.baseline.scene.label(control), gesture, hold), Step::Frames(2)]
    }

    fn plan(&self, kept: &[ExploredFlight], random: &mut Rng) -> ExploredFlight {
        let mut flight = match random.choice(kept).filter(|_| random.bool()) {
            Some(earlier) => earlier.cut_to(random.usize(1..=earlier.actions.len())),
            None => ExploredFlight {
                state: self.states[random.usize(..self.states.len())],
                fps: if random.bool() { FPS } else { USUAL_FPS },
                actions: vec![in_seconds(&self.baseline.setup)],
            },
        };
        let mut last = random.usize(..self.controls.len().max(1));
        for _ in 0..NEW_ACTIONS {
            let action = self.action(&mut last, random);
            let times = if matches!(action[0], Step::Operate { .. }) {
                [1, 1, 1, 2, 3, 6][random.usize(..6)]
            } else {
                1
            };
            flight.actions.extend(std::iter::repeat_n(action, times));
        }
        flight.actions.push(vec![Step::Seconds(if flight.fps == FPS && random.bool() {
            LONG_WAIT
        } else {
            WAIT
        })]);
        flight
    }

    fn start(
        &self,
        flight: &ExploredFlight,
        tracing: Tracing,
        counts_lines: bool,
    ) -> Result<Playback, Error> {
        let startup =
            Startup { state: flight.state, counts_lines, ..self.baseline.startup.clone() };
        Playback::fresh(self.baseline.scene, &startup, flight.fps, tracing)
    }

    /// Does the actions from the `first` on, and returns each fault. It ends early at the one whose identity is `sought`.
    fn fly(
        &self,
        playback: &mut Playback,
        flight: &ExploredFlight,
        first: usize,
        sought: Option<&str>,
    ) -> Result<Vec<Discovery>, Error> {
        let mut found = Vec::new();
        let mut told = HashSet::new();
        let mut watch = ValueWatch::new(&self.parts, &self.baseline.random.slots);
        for (done, action) in flight.actions.iter().enumerate().skip(first) {
            let Some((last, steps)) = action.split_last() else { continue };
            for step in steps {
                // A step that cannot be done does nothing.
                _ = playback.perform(step);
            }
            if let Step::Seconds(_) | Step::Frames(_) = last {
                for left in (0..last.frames(playback)).rev() {
                    playback.next_frame()?;
                    if left < SWING_FRAMES {
                        watch.note_frame(playback);
                    }
                }
            }
            let errors = playback.startup.log.errors().into_iter().map(Symptom::Error);
            for symptom in errors.chain(watch.look(playback).into_iter().map(Symptom::Value)) {
                if told.insert(symptom.identity()) {
                    found.push(Discovery { symptom, flight: flight.cut_to(done + 1) });
                }
            }
            if sought.is_some_and(|identity| told.contains(identity)) {
                break;
            }
        }
        Ok(found)
    }

    fn seek(
        &self,
        playback: &mut Playback,
        flight: &ExploredFlight,
        first: usize,
        identity: &str,
    ) -> Result<Option<Discovery>, Error> {
        let found = self.fly(playback, flight, first, Some(identity))?;
        Ok(found.into_iter().find(|discovery| discovery.symptom.identity() == identity))
    }

    /// What also swings at the higher frame rate is meant to, as a flag that is toggled in each frame.
    fn is_real(&self, Discovery { symptom, flight }: &Discovery) -> Result<bool, Error> {
        let Symptom::Value(BadValue { fault: ValueFault::Swings, .. }) = symptom else {
            return Ok(true);
        };
        let faster = ExploredFlight { fps: USUAL_FPS, ..flight.clone() };
        Ok(flight.fps == FPS
            && self
                .seek(
                    &mut self.start(&faster, Tracing::Off, false)?,
                    &faster,
                    0,
                    &symptom.identity(),
                )?
                .is_none())
    }

    /// Leaves out ever shorter runs of actions, as long as the fault still comes. Most faults need only the
    /// last action, so all the others are tried first.
    fn shorten(&self, discovery: &mut Discovery) -> Result<(), Error> {
        let identity = discovery.symptom.identity();
        let mut length = discovery.flight.actions.len().saturating_sub(2);
        let mut start = 1;
        let settled = StartedPlaybacks::default();
        for _ in 0..MOST_CUTS {
            let mut shorter = discovery.flight.clone();
            let last = shorter.actions.len() - 1;
            if start >= last {
                (length, start) =
                    (length.min(last.saturating_sub(1)).div_ceil(2) * usize::from(length > 1), 1);
            }
            if length == 0 || last <= 1 {
                break;
            }
            shorter.leave_out(start..last.min(start + length));
            let settle = || {
                let mut playback = self.start(&shorter, Tracing::Off, false)?;
                self.fly(&mut playback, &shorter.cut_to(1), 0, None).map(|_| playback)
            };
            match settled.with(settle, |playback| self.seek(playback, &shorter, 1, &identity))? {
                Some(found) if found.flight.steps().len() < discovery.flight.steps().len() => {
                    *discovery = found
                }
                _ => start += length,
            }
        }
        Ok(())
    }

    /// Flies again with a trace, which tells the line that wrote a bad value.
    fn find_writer(&self, discovery: &mut Discovery) -> Result<(), Error> {
        let Discovery { symptom: symptom @ Symptom::Value(_), flight } = &*discovery else {
            return Ok(());
        };
        let mut playback = self.start(flight, Tracing::Changes, false)?;
        if let Some(traced) = self.seek(&mut playback, flight, 0, &symptom.identity())? {
            *discovery = traced;
        }
        Ok(())
    }

    /// Returns each fault whose identity is not `known`, and the lines that ran.
    pub(super) fn run(
        &self,
        rounds: usize,
        seed: u64,
        mut known: HashSet<String>,
    ) -> Result<(Vec<Discovery>, LineCounts), Error> {
        let mut random = Rng::with_seed(seed);
        let mut kept = Vec::new();
        let mut lines = LineCounts::default();
        let mut found = Vec::new();
        for _ in 0..rounds {
            let flights =
                Vec::from_iter((0..FLIGHTS_A_ROUND).map(|_| self.plan(&kept, &mut random)));
            let outcomes: Vec<_> = flights
                .par_iter()
                .with_max_len(1)
                .map(|flight| {
                    let mut playback = self.start(flight, Tracing::Off, true)?;
                    self.fly(&mut playback, flight, 0, None)
                        .map(|found| (found, playback.line_counts()))
                })
                .collect();
            for (flight, outcome) in flights.into_iter().zip(outcomes) {
                let ((discoveries, counts), before) = (outcome?, lines.totals()[0]);
                for discovery in discoveries {
                    if !known.contains(&discovery.symptom.identity()) && self.is_real(&discovery)? {
                        known.insert(discovery.symptom.identity());
                        found.push(discovery);
                    }
                }
                for (script, counts) in counts.0 {
                    lines.add(&script, counts);
                }
                if lines.totals()[0] > before {
                    kept.push(flight);
                }
            }
        }
        found.sort_by_key(|discovery| matches!(discovery.symptom, Symptom::Value(_)));
        found.par_iter_mut().take(MOST_FAULTS).with_max_len(1).try_for_each(|discovery| {
            self.shorten(discovery)?;
            self.find_writer(discovery)
        })?;
        lines.add_idle_lines(self.baseline.scene.path());
        Ok((found, lines))
    }
}
