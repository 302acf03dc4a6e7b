//! A run in which a control is operated, compared with the baseline frame by frame.

use std::collections::HashSet;
use std::sync::Arc;

use super::FPS;
use super::baseline::{self, ControlRun};
use crate::Error;
use crate::dataref::Slot;
use crate::project::State;
use crate::scene::{Control, Parts};
use crate::sim::step::Step;
use crate::sim::{Activity, Observation, Observer, Playback, Snapshot, Startup, Tracing};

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

/// What came of one control.
pub(super) struct Tried {
    pub(super) state: State,
    pub(super) seen: Observation,
    /// They repeat the trial from a fresh start, and expect what was seen.
    pub(super) steps: Vec<Step>,
}

impl Tried {
    /// Of two tries of one control, the greater tells more.
    pub(super) fn worth(&self) -> (bool, bool, usize) {
        (!self.seen.errors.is_empty(), self.seen.is_visible(), self.seen.effects.len().min(2))
    }
}

pub(super) struct Trial<'a> {
    baseline: &'a ControlRun,
    playback: Playback,
    observer: Observer,
    /// What differed before anything was touched, since a script depends on chance.
    erratic: HashSet<Slot>,
}

impl<'a> Trial<'a> {
    pub(super) fn start(
        baseline: &'a ControlRun,
        startup: &Startup,
        settling: usize,
    ) -> Result<Self, Error> {
        let mut playback = Playback::fresh(&baseline.scene, startup, FPS, Tracing::Off)?;
        playback.pass(settling)?;
        let mut observer = Observer::default();
        for changes in &baseline.frames[..=settling] {
            observer.expected.apply(changes);
        }
        let erratic = observer.differences(&playback).into_iter().map(|(slot, _)| slot).collect();
        Ok(Self { baseline, playback, observer, erratic })
    }

    /// Tries each way of working the control until a part moves or a display changes.
    pub(super) fn operate(
        &mut self,
        control: &Control,
        parts: &Arc<Parts>,
        patience: Patience,
    ) -> Result<Tried, Error> {
        let Self { baseline, playback, observer, erratic } = self;
        let expected: Snapshot = std::mem::take(&mut observer.expected);
        *observer = Observer::new(playback, Arc::clone(parts));
        observer.expected = expected;
        observer.untouched = Arc::clone(&baseline.frames);
        observer.unrelated.extend(baseline.random.union(erratic));
        observer.untouched_displays = Arc::clone(&baseline.displays);
        observer.unrelated_tiles.clone_from(&baseline.random_tiles);
        observer.is_key_on_panel = control.is_instrument() && control.fires_commands();
        observer.errors_before.clone_from(&baseline.errors);

        let mut steps = vec![Step::Frames(playback.frame() as u32)];
        let hold = if control.acts_while_held() { HOLD as f64 / FPS } else { 0.0 };
        let is_hurried = patience != Patience::FULL;
        for gesture in playback.gestures(control) {
            let (mut frames, mut quiet) = (0, 0);
            let keeps_waiting = |seen: &Observation, activity| {
                frames += 1;
                quiet = if activity >= Activity::Creeping { 0 } else { quiet + 1 };
                let longest = if is_hurried && !seen.parts.is_empty() {
                    patience.quiet
                } else {
                    patience.longest
                };
                quiet < patience.quiet && frames < longest
            };
            let step = Step::operate(playback.scene().label(control), gesture, hold);
            steps.extend(observer.rehearse(playback, step, &baseline.restless, keeps_waiting)?);
            if observer.seen.is_visible() || is_hurried && !observer.seen.effects.is_empty() {
                break;
            }
        }
        Ok(Tried { state: playback.startup.state, seen: std::mem::take(&mut observer.seen), steps })
    }

    /// Puts the control back. Returns whether every value is then the baseline's again, and enough of
    /// the baseline is left, so that the next control need not start afresh.
    pub(super) fn undo(
        &mut self,
        control: &Control,
        tried: &Tried,
        patience: Patience,
    ) -> Result<bool, Error> {
        const MOST_FRAMES: usize = 5;
        let needed = 2 * MOST_FRAMES + 2 * (HOLD + patience.longest);
        if !tried.seen.errors.is_empty() || self.playback.frame() + needed > baseline::FRAMES {
            return Ok(false);
        }
        if !control.fires_commands() {
            for name in control.names() {
                let slot = self.playback.scene().registry().find(name).unwrap_or_default();
                _ = self.playback.write(name, self.observer.expected.get(slot));
            }
        }
        let mut before = usize::MAX;
        for _ in 0..MOST_FRAMES {
            self.observer.next_frame(&mut self.playback)?;
            match self.observer.differences(&self.playback).len() {
                0 => return Ok(tried.seen.displays.is_empty() || self.has_same_displays()?),
                left if left >= before => break,
                left => before = left,
            }
        }
        Ok(false)
    }

    /// Waits until scripts draw.
    fn has_same_displays(&mut self) -> Result<bool, Error> {
        while !self.playback.is_drawing_frame() {
            self.observer.next_frame(&mut self.playback)?;
        }
        Ok(!self.observer.displays_differ(&self.playback))
    }
}
