//! A run in which a control is operated, compared with the baseline frame by frame.

use std::sync::Arc;

use super::baseline::ControlRun;
use super::{FPS, reliability};
use crate::Error;
use crate::project::State;
use crate::scene::{Control, Parts};
use crate::sim::step::Step;
use crate::sim::{Activity, Gesture, Observation, Playback};

/// How long a control that acts while it is held is pressed, in frames.
pub(super) const HOLD: usize = 5;

/// How long a control is watched, in frames.
#[derive(Debug, Clone, Copy)]
pub(super) struct Patience {
    /// After the last new effect.
    pub(super) quiet: usize,
    /// In all, while a lever creeps without having shown yet.
    pub(super) longest: usize,
}

impl Patience {
    pub(super) const FULL: Self = Self { quiet: 100, longest: 200 };
    /// At first. Most effects come at once, and the wait for the others is shared.
    pub(super) const FIRST: Self = Self { quiet: 15, longest: 200 };
    /// Once a control is known to work, and after a setup that should let it.
    pub(super) const SHORT: Self = Self { quiet: 8, longest: 24 };

    /// The most frames of a trial.
    pub(super) const fn frames(self, gestures: usize) -> usize {
        gestures * (HOLD + self.longest)
    }
}

/// What came of one control.
pub(super) struct Tried {
    pub(super) state: State,
    pub(super) seen: Observation,
    /// They repeat the trial from a fresh start, and expect what was seen.
    pub(super) steps: Vec<Step>,
    /// The first gesture that had an effect.
    pub(super) action: Option<Step>,
    /// For how many frames after that it had new effects.
    pub(super) delay: usize,
    /// In how many ways it can be worked.
    pub(super) gestures: usize,
    pub(super) circumstances: Circumstances,
}

/// What is known of a control from other runs than its own.
#[derive(Default)]
pub(crate) struct Circumstances {
    /// Why its outcome cannot be relied on.
    pub(super) unreliability: Option<String>,
    /// What was done to let it act.
    pub(super) after: Vec<Step>,
    /// A control that acts only after this one.
    pub(super) enables: Option<String>,
}

impl Tried {
    /// Of two tries of one control, the greater tells more.
    pub(super) fn worth(&self) -> (bool, bool, bool, bool, bool) {
        let Self { seen, circumstances, .. } = self;
        let is_unreliable = circumstances.unreliability.is_some();
        (
            !seen.errors.is_empty(),
            is_unreliable,
            seen.reaches_beyond(),
            !seen.parts.is_empty(),
            !seen.effects.is_empty(),
        )
    }

    /// Whether no other try could tell more.
    pub(super) fn is_decided(&self) -> bool {
        !self.seen.errors.is_empty()
            || self.circumstances.unreliability.is_some()
            || self.seen.reaches_beyond()
    }
}

pub(super) fn gesture_step(playback: &Playback, control: &Control, gesture: Gesture) -> Step {
    let hold = if control.acts_while_held() { HOLD as f64 / FPS } else { 0.0 };
    Step::operate(playback.scene().label(control), gesture, hold)
}

/// Tries each way of working the control, until one has an effect beyond the control itself.
pub(super) fn operate(
    baseline: &ControlRun<'_>,
    control: &Control,
    parts: &Arc<Parts>,
    patience: Patience,
) -> Result<Tried, Error> {
    baseline.fly(|playback| operate_in(playback, baseline, control, parts, patience))
}

fn operate_in(
    playback: &mut Playback,
    baseline: &ControlRun<'_>,
    control: &Control,
    parts: &Arc<Parts>,
    patience: Patience,
) -> Result<Tried, Error> {
    let mut observer = baseline.observer(playback, parts);
    observer.control = Some(control.clone());
    let mut steps = baseline.setup.clone();
    let mut action = None;
    let mut circumstances = Circumstances::default();
    let gestures = playback.gestures(control);
    let mut delay = 0;
    for &gesture in &gestures {
        let mut frames = 0;
        let mut quiet = 0;
        let mut last_new = 0;
        let keeps_waiting = |seen: &Observation, activity| {
            frames += 1;
            last_new = if activity == Activity::New { frames } else { last_new };
            quiet = if activity >= Activity::Creeping { 0 } else { quiet + 1 };
            // A value that creeps may yet move a part.
            let is_shown = seen.reaches_beyond() && activity != Activity::Creeping;
            let patience = if is_shown { Patience::SHORT } else { patience };
            quiet < patience.quiet && frames < patience.longest
        };
        let step = gesture_step(playback, control, gesture);
        steps.extend(observer.rehearse(
            playback,
            step.clone(),
            &baseline.restless,
            keeps_waiting,
        )?);
        if action.is_none() && !observer.seen.effects.is_empty() {
            circumstances.unreliability = reliability::doubt(baseline, &step, &observer.seen)?;
            (action, delay) = (Some(step), last_new);
        }
        if observer.seen.reaches_beyond() || circumstances.unreliability.is_some() {
            break;
        }
    }
    Ok(Tried {
        state: baseline.startup.state,
        seen: observer.seen,
        steps,
        action,
        delay,
        gestures: gestures.len(),
        circumstances,
    })
}
