//! Operates each control of an aircraft, and sees what follows.
//!
//! Scripts run the same way every time. So one run in which nothing is touched, the baseline, gives
//! every value in every frame. An effect of a control is then whatever differs from the baseline in
//! a run in which that control is operated. A clock or a gyro runs alike in both.
//!
//! ```
//! # #[cfg(feature = "scripts")] {
//! use objanim::scene::Scene;
//! use objanim::wiring::{self, Options, Verdict};
//!
//! let scene = Scene::open("objs/trainer/Trainer.acf", &Default::default())?;
//! let report = wiring::run(&scene, &Options::default())?;
//! assert!(report.controls.iter().all(|control| control.verdict != Verdict::Dead));
//! # }
//! # Ok::<(), objanim::Error>(())
//! ```

mod baseline;
mod dataref;
mod report;
pub(crate) mod test_file;
mod trial;
mod verdict;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use self::baseline::{ControlRun, SETTLING_FRAMES};
pub use self::dataref::DatarefReport;
pub use self::report::{
    ControlReport, DisplayChange, PartChange, Place, Report, ScriptError, ValueChange,
};
use self::trial::{Patience, Trial, Tried};
pub use self::verdict::Verdict;
use crate::Error;
use crate::project::State;
use crate::project::gate::{Gate, OutputKind};
use crate::scene::{Control, Parts, Scene};
use crate::sim::{Feeds, Startup, Trace};

/// X-Plane's lowest rate at which time does not slow down, so scripts are written to bear it.
const FPS: f64 = 20.0;

/// What [`run`] tries. Each field is a flag of the command.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The X-Plane folder, for its lists of datarefs and commands.
    pub xplane: Option<PathBuf>,
    /// Lists of the names of plugins that are not there.
    pub datarefs: Vec<PathBuf>,
    /// Without one, a control that moves nothing while parked is tried again in flight, with power.
    pub state: Option<State>,
    /// Only the controls whose tooltip or name holds one of these are operated. Empty means all.
    pub controls: Vec<String>,
    /// Whether to watch each control as long as on a small aircraft, however long that takes.
    pub thorough: bool,
    /// A file in which to save what was seen as step tests.
    pub write_tests: Option<PathBuf>,
    /// Whether that may replace a test file.
    pub force: bool,
}

impl Options {
    fn includes(&self, control: &Control) -> bool {
        let labels = control.names().iter().map(String::as_str).chain([control.tooltip()]);
        let labels: Vec<_> = labels.map(str::to_lowercase).collect();
        let is_in = |text: &String| labels.iter().any(|label| label.contains(&text.to_lowercase()));
        self.controls.is_empty() || self.controls.iter().any(is_in)
    }
}

/// Runs an aircraft's scripts, and operates its controls.
pub fn run(scene: &Scene, options: &Options) -> Result<Report, Error> {
    run_with_progress(scene, options, &|_, _| {})
}

/// Is told the state and the number of controls to try in it, each time that one is done.
type TrialProgress<'a> = &'a (dyn Fn(State, usize) + Sync);

pub(crate) fn run_with_progress(
    scene: &Scene,
    options: &Options,
    progress: TrialProgress<'_>,
) -> Result<Report, Error> {
    let gate = Gate::new(options.force).reading(scene.paths());
    if let Some(path) = &options.write_tests {
        gate.admit(path, OutputKind::Test)?;
    }
    let mut controls = scene.controls();
    controls.retain(|control| options.includes(control));
    if controls.is_empty() && !options.controls.is_empty() {
        return Err(Error::usage("no tooltip, command or dataref of a control holds that text"));
    }

    let (xplane, datarefs) = (options.xplane.clone(), options.datarefs.clone());
    let feeds =
        Feeds { scripts: Some(true), state: options.state, xplane, datarefs, ..Feeds::default() };
    let startup = feeds.startup(scene)?;
    let (baseline, mut connections) = ControlRun::record(scene, &startup)?;
    let work = connections.trace.accesses / SETTLING_FRAMES * controls.len();
    let patience = if options.thorough { Patience::FULL } else { Patience::for_work(work) };
    // A test starts afresh for each control.
    let shares_starts = (patience != Patience::FULL || !connections.trace.stopped.is_empty())
        && options.write_tests.is_none();
    let survey = Survey { parts: Arc::new(Parts::new(scene)), patience, shares_starts, progress };
    let mut tries = survey.run(&controls, &baseline, &startup, &mut connections.trace)?;

    let is_still = |&index: &usize| {
        let (control, seen) = (&controls[index], &tries[index].seen);
        let is_connected = control.keys().any(|key| connections.fault(&key).is_none());
        !seen.is_visible() && seen.errors.is_empty() && is_connected && control.takes_clicks()
    };
    let still: Vec<_> = (0..controls.len()).filter(is_still).collect();
    if options.state.is_none() && !still.is_empty() {
        let startup = Startup { state: State::Flying, ..startup };
        let (baseline, in_flight) = ControlRun::record(scene, &startup)?;
        connections.trace.merge(in_flight.trace);
        connections.faults.extend(in_flight.faults);
        let again: Vec<_> = still.iter().map(|&index| controls[index].clone()).collect();
        let again = survey.run(&again, &baseline, &startup, &mut connections.trace)?;
        for (index, tried) in still.into_iter().zip(again) {
            if tried.worth() > tries[index].worth() {
                tries[index] = tried;
            }
        }
    }
    let mut report = Report::new(connections, patience.quiet as f64 / FPS);
    report.add(&controls, &tries);
    if let Some(path) = &options.write_tests {
        report.tests_written = test_file::write(&report, (&controls, &tries), scene, path, &gate)?;
    }
    Ok(report)
}

struct Survey<'a> {
    parts: Arc<Parts>,
    patience: Patience,
    /// Whether a control may follow another without a fresh start, if that one left no trace.
    shares_starts: bool,
    progress: TrialProgress<'a>,
}

impl Survey<'_> {
    /// Adds to `trace` what the scripts did meanwhile.
    fn run(
        &self,
        controls: &[Control],
        baseline: &ControlRun,
        startup: &Startup,
        trace: &mut Trace,
    ) -> Result<Vec<Tried>, Error> {
        let settling = if self.patience == Patience::FULL {
            SETTLING_FRAMES
        } else {
            baseline.frames_to_set_switches(controls)
        };
        // The batches are fixed, so that the result does not depend on the number of cores.
        let batch_size = if self.shares_starts { 32 } else { 1 };
        let batches = controls.par_chunks(batch_size).with_max_len(1).map(|batch| {
            let (mut tries, mut reusable) = (Vec::new(), None);
            for control in batch {
                let mut trial =
                    reusable.map_or_else(|| Trial::start(baseline, startup, settling), Ok)?;
                let tried = trial.operate(control, &self.parts, self.patience)?;
                reusable = (self.shares_starts && trial.undo(control, &tried, self.patience)?)
                    .then_some(trial);
                tries.push(tried);
                (self.progress)(startup.state, controls.len());
            }
            Ok(tries)
        });
        let mut tries: Vec<_> =
            batches.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect();
        for tried in &mut tries {
            trace.merge(tried.seen.take_trace());
        }
        Ok(tries)
    }
}
