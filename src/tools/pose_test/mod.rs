//! Tests: what an author expects of an object or an aircraft, written in TOML beside it.
//!
//! ```
//! let outcomes = objanim::pose_test::run("objs/gear_handle.test.toml", None);
//! assert!(outcomes.iter().all(|outcome| outcome.failures.is_empty()));
//! ```

mod coverage;
mod file;
mod flight;
mod pose;
mod steps;
mod sweep;
mod trial;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use serde::Serialize;

pub use self::coverage::{ScriptCoverage, coverage, write_lcov};
use self::file::TestFile;
use self::flight::{TestPlan, TestResult};
use self::trial::TestedObjects;
use crate::Error;
use crate::base::lock;
use crate::base::text::{self, LineCursor};
use crate::formats::toml_file::{Spanned, TEST_SUFFIX, Toml, is_test_file};
use crate::project::State;
use crate::scene::{AirportOptions, Scene};
pub use crate::sim::step::Failure;
use crate::sim::step::Step;
use crate::sim::{Feeds, LineCounts, Playback, StartedPlaybacks, Startup, Tracing};

/// How tests are run. Each field is a flag of the command.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// As [`Startup::xplane`].
    pub xplane: Option<PathBuf>,
    /// Lists of the names of plugins that are not there.
    pub datarefs: Vec<PathBuf>,
    /// As [`Startup::native`].
    pub native: bool,
    /// Whether to count which lines of the scripts run, for [`coverage()`].
    pub coverage: bool,
}

/// One test, or a file that could not be run.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Of the test file.
    pub path: String,
    /// Where the test starts.
    pub line: u32,
    /// As the file gives it, or else the test's number.
    pub name: String,
    /// Empty if the test passed.
    pub failures: Vec<Failure>,
    /// The lines that scripts printed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub printed: Vec<String>,
    #[serde(skip)]
    line_counts: LineCounts,
}

/// The test files that some paths name, also in folders. It is an error if there are none.
pub fn find(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(crate::project::Walk::default().files(path.as_ref(), is_test_file)?);
    }
    if files.is_empty() {
        return Err(Error::usage(format!(
            "there is no file here whose name ends in {TEST_SUFFIX}"
        )));
    }
    Ok(files)
}

/// Finds what keeps a file from being run, short of loading its object.
pub(crate) fn validate(toml: &Toml<'_>) -> Result<(), Error> {
    toml.parse::<TestFile>()?.validate(toml)
}

/// As [`Options::run`], with only an X-Plane folder.
pub fn run(path: impl AsRef<Path>, xplane: Option<&Path>) -> Vec<Outcome> {
    Options { xplane: xplane.map(PathBuf::from), ..Options::default() }.run(path)
}

impl Options {
    /// Runs the tests of one file. The result is never empty: a file that cannot be run is a test that
    /// fails.
    pub fn run(&self, path: impl AsRef<Path>) -> Vec<Outcome> {
        let path = path.as_ref();
        let outcomes = Toml::read(path).and_then(|toml| self.run_tests(&toml, &toml.parse()?));
        outcomes.unwrap_or_else(|error| vec![unrunnable(path, &error)])
    }

    /// The failures of the last test in a file that may not be saved yet.
    pub(crate) fn run_last(&self, toml: &Toml<'_>) -> Result<Vec<Failure>, Error> {
        let mut file: TestFile = toml.parse()?;
        file.test = Vec::from_iter(file.test.pop());
        Ok(self.run_tests(toml, &file)?.into_iter().flat_map(|outcome| outcome.failures).collect())
    }

    fn run_tests(&self, toml: &Toml<'_>, file: &TestFile) -> Result<Vec<Outcome>, Error> {
        let scene = open_scene(toml, file, self.xplane.clone())?;
        file.validate(toml)?;
        let lines: Vec<_> = text::lines(&toml.text).collect();
        let mut cursor = LineCursor::new(toml.text.as_bytes());
        let mut numbered = Vec::new();
        for (test, number) in file.test.iter().zip(1..) {
            numbered.push((test, number, cursor.line_at(test.span().start), cursor.clone()));
        }
        let Self { xplane, datarefs, native, coverage } = self.clone();
        let native = native && scene.folder().is_some();
        let TestFile { scripts, state, .. } = *file;
        let default_state = scene.has_parked_aircraft().then_some(State::Parked);
        let feeds =
            Feeds { scripts, native, state, default_state, xplane, datarefs, ..Feeds::default() };
        let startup = feeds.startup(&scene).map_err(|error| toml.blame(&file.object, error))?;
        let startup = Startup { counts_lines: coverage, ..startup };
        let subject = TestedObjects::new(&scene);
        let started = Mutex::new(HashMap::<_, Arc<StartedPlaybacks>>::new());
        let outcomes = numbered.into_par_iter().map_init(
            || None,
            |at_rest, (spanned, number, line, cursor)| {
                let test = spanned.get_ref();
                let steps = &steps::plan(toml, &file.sequence, &test.steps)?;
                let plan = TestPlan { toml, file, test: spanned, steps, subject: &subject };
                let TestResult { mut failures, printed, line_counts } =
                    if !(startup.scripts || native) && plan.is_pose_alone() {
                        let playback = at_rest.get_or_insert_with(|| Playback::new(scene.clone()));
                        TestResult { failures: plan.run_pose(playback), ..TestResult::default() }
                    } else {
                        let start = || plan.start(&startup, Tracing::Off);
                        // The counts of lines are not put back with the rest.
                        let flown =
                            match plan.plain_start().filter(|_| startup.scripts && !coverage) {
                                Some(key) => {
                                    let shared = Arc::clone(lock(&started).entry(key).or_default());
                                    shared.with(start, |playback| plan.run_flight(playback))?
                                }
                                None => plan.run_flight(&mut start()?)?,
                            };
                        // Tracing is slow, so only a test that has failed is flown again to see who wrote what.
                        if flown.failures.is_empty() || !startup.scripts {
                            flown
                        } else {
                            plan.run_flight(&mut plan.start(&startup, Tracing::Changes)?)?
                        }
                    };
                for failure in &mut failures {
                    failure.line = match failure.offset {
                        0 => line,
                        // A sequence may stand before the test.
                        offset if offset < spanned.span().start => {
                            LineCursor::new(toml.text.as_bytes()).line_at(offset)
                        }
                        offset => cursor.clone().line_at(offset),
                    };
                    failure.source =
                        lines.get(failure.line as usize - 1).map_or("", |line| line.trim()).into();
                }
                let name = test.name.clone().unwrap_or_else(|| format!("test {number}"));
                let path = toml.path.display().to_string();
                Ok(Outcome { path, line, name, failures, printed, line_counts })
            },
        );
        let mut outcomes: Vec<Outcome> = outcomes.collect::<Result<_, Error>>()?;
        if coverage && startup.scripts {
            outcomes[0].line_counts.add_idle_lines(scene.path());
        }
        Ok(outcomes)
    }
}

/// The steps of a sequence in a test file, and the state that the file starts in.
pub(crate) fn sequence(path: &Path, name: &str) -> Result<(Vec<Step>, Option<State>), Error> {
    let toml = Toml::read(path)?;
    let file: TestFile = toml.parse()?;
    if let Some(feed) = file.plugins.iter().chain(&file.timelines).next() {
        return Err(toml
            .blame(feed, "`wiring` cannot start from a sequence that needs plugins or timelines"));
    }
    let call = [Spanned::new(0..0, Step::Do(name.into()))];
    let planned = steps::plan(&toml, &file.sequence, &call)?;
    Ok((planned.into_iter().map(|(step, _)| step.get_ref().clone()).collect(), file.state))
}

fn unrunnable(path: &Path, error: &Error) -> Outcome {
    let line = error.line().unwrap_or(1);
    let text = crate::base::file::read_text(path).unwrap_or_default();
    let source = text::lines(&text).nth(line as usize - 1).unwrap_or_default().into();
    let failure = Failure::new(&Spanned::new(0..0, ()), "a file that can be run", error.message());
    let failures = vec![Failure { line, source, ..failure }];
    let path = path.display().to_string();
    Outcome {
        path,
        line,
        name: "the file".into(),
        failures,
        printed: Vec::new(),
        line_counts: LineCounts::default(),
    }
}

fn open_scene(toml: &Toml<'_>, file: &TestFile, xplane: Option<PathBuf>) -> Result<Scene, Error> {
    let object = &file.object;
    let tests = &file.test;
    let located = toml.locate(object);
    let mut airport = AirportOptions { xplane, park: file.park.clone(), origin: None };
    for parking in &mut airport.park {
        parking.aircraft = toml.beside(&parking.aircraft);
    }
    if !located.is_dir() {
        crate::base::file::size(&located).map_err(|error| toml.blame(object, error))?;
    }
    let scene = Scene::open_with(&located, &Default::default(), &airport)
        .map_err(|error| toml.blame(object, error))?;
    // One broken object among an aircraft's dozens is no reason not to test its logic.
    let tests_logic = tests.iter().any(|test| !test.get_ref().steps.is_empty());
    let error = match &scene.lost_cockpit {
        Some(error) => Some(format!("the aircraft has lost its cockpit: {error}")),
        None if tests_logic => None,
        None => scene.errors().next().map(|error| error.to_string()),
    };
    if let Some(error) = error {
        return Err(toml.blame(object, error));
    }
    if scene.rig().is_some() {
        return Err(toml.blame(object, "pose tests are for objects, aircraft and airports"));
    }
    if tests.is_empty() {
        return Err(toml.blame(object, "there is no [[test]]"));
    }
    Ok(scene)
}
