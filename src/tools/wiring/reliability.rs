//! Whether the outcome of a control depends on the frame rate, or on how many frames it is held.
//!
//! The course of each effect in the trial gives a suspicion. Only a second run, which differs in that
//! one respect, makes it a verdict.

use super::FPS;
use super::bad_value::swings;
use super::baseline::ControlRun;
use super::trial::{HOLD, Patience};
use crate::Error;
use crate::base::text::{quote, rounded};
use crate::sim::step::Step;
use crate::sim::{Observation, Playback, Tracing, USUAL_FPS};

/// Whether it changes in every frame, and comes back to a value that it had.
fn cycles(course: &[f64]) -> bool {
    let is_repeated = |at: usize| course[..at].contains(&course[at]);
    course.windows(2).all(|pair| pair[0] != pair[1]) && (2..course.len()).any(is_repeated)
}

/// The course of a dataref after a step.
fn replay(playback: &mut Playback, step: &Step, name: &str) -> Result<Vec<f64>, Error> {
    playback.perform(step).map_err(|failure| Error::invalid(failure.actual))?;
    let mut course = Vec::new();
    for _ in 0..playback.frames_in(Patience::SHORT.longest as f64 / FPS) {
        playback.next_frame()?;
        let registry = playback.scene().registry();
        course.push(registry.find(name).map_or(0.0, |slot| registry.get(slot)));
    }
    Ok(course)
}

/// A sentence on why what `step` was `seen` to do cannot be relied on.
pub(super) fn doubt(
    baseline: &ControlRun<'_>,
    step: &Step,
    seen: &Observation,
) -> Result<Option<String>, Error> {
    let suspect = |is_held: bool, test: fn(&[f64]) -> bool| {
        let mut effects = seen
            .effects
            .iter()
            .filter(|(slot, effect)| !baseline.restless.contains(slot) && effect.by.is_some());
        let found = effects.find(|(_, effect)| {
            test(&Vec::from_iter(
                effect.course.iter().filter(|point| point.1 == is_held).map(|point| point.0),
            ))
        });
        found.map(|(_, effect)| effect.name.as_str())
    };
    if let (Some(name), Step::Operate { label, gesture, .. }) = (suspect(true, cycles), step) {
        let outcome = |frames: usize| {
            let step = Step::operate(label.clone(), *gesture, frames as f64 / FPS);
            baseline
                .fly(|playback| replay(playback, &step, name))
                .map(|mut course| rounded(course.pop().unwrap_or(0.0), 4))
        };
        let usual = outcome(HOLD)?;
        let longer = outcome(HOLD + 1)?;
        if usual != longer {
            return Ok(Some(format!(
                "{} ends at {usual} after a press of {HOLD} frames, and at {longer} after one more",
                quote(name)
            )));
        }
    }
    let Some(name) = suspect(false, swings) else { return Ok(None) };
    let Ok(mut faster) = baseline.fresh(&baseline.setup, USUAL_FPS, Tracing::Off) else {
        return Ok(None);
    };
    let is_steady = !swings(&replay(&mut faster, step, name)?);
    Ok(is_steady.then(|| {
        format!("{} swings at {FPS} frames a second, but not at {USUAL_FPS}", quote(name))
    }))
}
