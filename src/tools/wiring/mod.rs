//! Operates each control of an aircraft, and sees what follows.
//!
//! Scripts run the same way every time. So one run in which nothing is touched, the baseline, gives
//! every value in every frame. An effect of a control is then whatever differs from the baseline in
//! a run in which that control is operated. A clock or a gyro runs alike in both.
//!
//! A control whose effects stay with itself is tried in the other states, and then after each of a few
//! other controls. Last, random flights look for the errors that take more than one control.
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

mod bad_value;
mod baseline;
mod dataref;
mod explore;
mod findings;
mod late;
mod reliability;
mod report;
mod setup;
mod survey;
pub(crate) mod test_file;
mod trial;
mod verdict;

use std::path::PathBuf;

pub use self::bad_value::ValueFault;
pub use self::dataref::DatarefReport;
use self::explore::Explorer;
pub(crate) use self::findings::RULE_PREFIX;
pub use self::report::{
    ControlReport, DisplayChange, FailingFlight, PartChange, Place, Report, ScriptError,
    ValueChange, ValueReport,
};
use self::survey::Survey;
pub use self::verdict::Verdict;
use super::pose_test;
use crate::Error;
use crate::project::State;
use crate::project::gate::{Gate, OutputKind};
use crate::scene::{Control, Scene};
use crate::sim::{Feeds, LineCounts, Startup};

/// X-Plane's lowest rate at which time does not slow down, so scripts are written to bear it.
pub(crate) const FPS: f64 = 20.0;
/// The rounds of flights in an exploration, unless it is thorough.
const ROUNDS: usize = 3;
/// In the order in which they are tried.
pub(crate) const STATES: [State; 3] = [State::Parked, State::Flying, State::Cold];

/// What [`run`] tries. Each field is a flag of the command.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The X-Plane folder, for its lists of datarefs and commands.
    pub xplane: Option<PathBuf>,
    /// Lists of the names of plugins that are not there.
    pub datarefs: Vec<PathBuf>,
    /// As [`Startup::native`].
    pub native: bool,
    /// Without one, a control that does nothing while parked is tried again in flight, and cold.
    pub state: Option<State>,
    /// A test file, and a sequence in it that is done before each control is tried.
    pub after: Option<(PathBuf, String)>,
    /// Only the controls whose tooltip or name holds one of these are operated. Empty means all.
    pub controls: Vec<String>,
    /// Whether to explore ten times as long.
    pub thorough: bool,
    /// Another one gives other flights.
    pub seed: u64,
    /// A file in which to save what was seen as step tests.
    pub write_tests: Option<PathBuf>,
    /// Whether that may replace a test file.
    pub force: bool,
}

impl Options {
    pub(crate) fn startup(&self, scene: &Scene) -> Result<Startup, Error> {
        let Self { xplane, datarefs, native, state, .. } = self.clone();
        Feeds { scripts: Some(true), native, state, xplane, datarefs, ..Feeds::default() }
            .startup(scene)
    }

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

/// Is told the name of a stage and the number of controls to try in it, each time that one is done.
pub(crate) type TrialProgress<'a> = &'a (dyn Fn(&'static str, usize) + Sync);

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

    let startup = options.startup(scene)?;
    let (sequence, state) = match &options.after {
        Some((path, name)) => {
            let (steps, files_state) =
                pose_test::sequence(path, name).map_err(Error::into_usage)?;
            (steps, options.state.or(files_state).or(Some(State::Parked)))
        }
        None => (Vec::new(), options.state),
    };
    let states = state.map_or(STATES.into(), |state| vec![state]);
    let survey = Survey::whole(scene, &controls, (&startup, &states), &sequence, progress)?;

    let Survey { mut report, tries, baselines, parts, .. } = survey;
    report.add(&controls, &tries);
    let faults =
        report.connections.faults.iter().chain(tries.iter().flat_map(|tried| &tried.seen.errors));
    let known = faults.map(|fault| fault.error.identity()).collect();
    let rounds = if options.thorough { 10 * ROUNDS } else { ROUNDS };
    let (found, lines) =
        Explorer::new(&baselines[0], &controls, parts.keyed(), &report.connections.trace, &states)?
            .run(rounds, options.seed, known)?;
    report.add_exploration(&found, &lines);
    if let Some(path) = &options.write_tests {
        report.tests_written =
            test_file::write(&report, (&controls, &tries), &found, scene, path, &gate)?;
    }
    Ok(report)
}

/// The verdicts without an exploration, and how often each line of the scripts ran for them.
pub(crate) fn survey(
    scene: &Scene,
    startup: &Startup,
    progress: TrialProgress<'_>,
) -> Result<(Report, LineCounts), Error> {
    let controls = scene.controls();
    let startup = Startup { counts_lines: true, ..startup.clone() };
    let Survey { mut report, tries, baselines, .. } =
        Survey::whole(scene, &controls, (&startup, &STATES), &[], progress)?;
    report.add(&controls, &tries);
    let mut lines = LineCounts::default();
    for baseline in baselines {
        lines.merge(baseline.line_counts());
    }
    Ok((report, lines))
}
