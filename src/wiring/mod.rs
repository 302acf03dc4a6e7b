//! Operates each control of an aircraft, and sees what follows.
//!
//! Scripts run the same way every time. So one run in which nothing is touched, the baseline, gives
//! every value in every frame. An effect of a control is then whatever differs from the baseline in
//! a run in which that control is operated. A clock or a gyro runs alike in both.

mod baseline;
mod dataref;
mod report;
mod test_file;
mod trial;

use std::sync::Arc;

use rayon::prelude::*;

use self::baseline::Baseline;
pub(crate) use self::dataref::DatarefReport;
pub(crate) use self::report::{ControlReport, Report, Verdict};
use self::trial::{Patience, Trial};
use crate::Error;
use crate::scene::{Control, Parts, Scene, Startup};

/// X-Plane's lowest rate at which time does not slow down, so scripts are written to bear it.
const FPS: f64 = 20.0;
/// The frames before the first control is touched. Scripts often set their switches in these.
const SETTLING_FRAMES: usize = 40;

#[derive(Debug, Default)]
pub(crate) struct Options {
    pub(crate) startup: Startup,
    /// Only the controls whose tooltip or name holds one of these are operated. Empty means all.
    pub(crate) only: Vec<String>,
    /// Watch each control as long as on a small aircraft, however long that takes.
    pub(crate) is_thorough: bool,
    /// Start afresh for each control, as a test does.
    pub(crate) is_for_tests: bool,
}

impl Options {
    fn includes(&self, control: &Control) -> bool {
        let labels = control.names().iter().map(String::as_str).chain([control.tooltip()]);
        let labels: Vec<_> = labels.map(str::to_lowercase).collect();
        let is_in = |text: &String| labels.iter().any(|label| label.contains(&text.to_lowercase()));
        self.only.is_empty() || self.only.iter().any(is_in)
    }
}

/// `progress` is told the number of controls each time that one is done.
pub(crate) fn run(
    scene: &Scene,
    options: &Options,
    progress: impl Fn(usize) + Sync,
) -> Result<Report, Error> {
    /// How many controls may share one start, on an aircraft whose scripts are slow.
    const SHARING: usize = 32;

    let mut controls = scene.controls();
    controls.retain(|control| options.includes(control));
    if controls.is_empty() && !options.only.is_empty() {
        return Err(Error::usage(
            "--control: no tooltip, command or dataref of a control holds that text",
        ));
    }
    let startup = Startup { scripts: true, cache: Some(Arc::default()), ..options.startup.clone() };
    let (baseline, mut connections) = Baseline::record(scene, &startup)?;
    let patience = match options.is_thorough {
        true => Patience::FULL,
        false => Patience::for_work(baseline.accesses_per_frame * controls.len()),
    };
    let is_slow = patience != Patience::FULL || connections.trace.has_runaway;
    let sharing = if is_slow && !options.is_for_tests { SHARING } else { 1 };

    let parts = Parts::new(scene);
    let batches = controls.par_chunks(sharing).with_max_len(1).map(|batch| {
        let (mut observations, mut reusable) = (Vec::new(), None);
        for control in batch {
            let mut trial = reusable.map_or_else(|| Trial::start(&baseline, &startup), Ok)?;
            let observation = trial.operate(control, &parts, patience)?;
            reusable =
                (sharing > 1 && trial.undo(control, &observation, patience)?).then_some(trial);
            observations.push(observation);
            progress(controls.len());
        }
        Ok(observations)
    });
    let mut observations: Vec<_> =
        batches.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect();
    for observation in &mut observations {
        connections.trace.merge(std::mem::take(&mut observation.trace));
    }
    Ok(Report::new(
        connections,
        controls.into_iter().zip(observations),
        patience.quiet as f64 / FPS,
    ))
}
