//! Runs one test, from a fresh start to its last expectation.

use super::file::{ScriptErrors, Test, TestFile};
use super::steps::{self, PlannedStep};
use super::trial::{TestRun, TestedObjects, find_slots};
use crate::formats::toml_file::{Spanned, Toml};
use crate::project::State;
use crate::sim::step::Failure;
use crate::sim::{Feeds, LineCounts, Playback, ScriptLog, Startup, Tracing, USUAL_FPS};
use crate::{Error, Severity};

pub(super) struct TestPlan<'a, 'subject> {
    pub(super) toml: &'a Toml<'a>,
    pub(super) file: &'a TestFile,
    pub(super) test: &'a Spanned<Test>,
    pub(super) steps: &'a [PlannedStep<'a>],
    pub(super) subject: &'a TestedObjects<'subject>,
}

#[derive(Default)]
pub(super) struct TestResult {
    pub(super) failures: Vec<Failure>,
    pub(super) printed: Vec<String>,
    pub(super) line_counts: LineCounts,
}

impl TestPlan<'_, '_> {
    fn feeds(&self) -> Feeds {
        let file = self.file;
        let test = self.test.get_ref();
        let locate = |name| self.toml.locate(name);
        Feeds {
            plugins: file.plugins.iter().chain(&test.plugins).map(locate).collect(),
            timelines: file.timelines.iter().chain(&test.timelines).map(locate).collect(),
            ..Feeds::default()
        }
    }

    /// Whether it only sets values, unless there are scripts.
    pub(super) fn is_pose_alone(&self) -> bool {
        let test = self.test.get_ref();
        test.state.or(self.file.state).is_none()
            && self.subject.scene.airport().is_none()
            && test.steps.is_empty()
            && test.start.0.is_empty()
            && !self.feeds().is_timed()
    }

    /// Taking its values back is much quicker than a new copy of the scene.
    pub(super) fn run_pose(&self, at_rest: &mut Playback) -> Vec<Failure> {
        let held = &self.test.get_ref().set;
        let mut failures = Vec::new();
        for (name, value) in held {
            at_rest.scene_mut().set(name.get_ref(), value.0);
        }
        let stopped = self.fly(at_rest, &mut failures).err();
        for name in held.keys() {
            at_rest.scene_mut().registry_mut().hold(name.get_ref(), None);
        }
        failures.into_iter().chain(stopped).collect()
    }

    /// Tests for which this is the same have the same start, and may share a checkpoint.
    pub(super) fn plain_start(&self) -> Option<(Option<State>, Option<u64>)> {
        let test = self.test.get_ref();
        let is_plain = test.set.is_empty() && test.start.0.is_empty() && !self.feeds().is_timed();
        is_plain.then(|| (test.state, test.fps.map(|fps| fps.0.to_bits())))
    }

    /// A playback with a log of its own, just before the first step.
    pub(super) fn start(&self, startup: &Startup, tracing: Tracing) -> Result<Playback, Error> {
        let file = self.file;
        let test = self.test.get_ref();
        let feeds = self.feeds();
        let blame = |error| self.toml.blame(self.test, error);
        let mut startup = Startup { log: ScriptLog::default(), tracing, ..startup.clone() };
        startup.state = test.state.unwrap_or(startup.state);
        startup
            .values
            .extend(test.start.0.iter().map(|(name, value)| (name.to_string(), value.clone())));
        let mut playback = Playback::new(self.subject.scene.clone());
        playback.set_fps(test.fps.or(file.fps).map_or(USUAL_FPS, |fps| fps.0));
        playback.open_plugins(&feeds).map_err(blame)?;
        for (name, value) in &test.set {
            playback.scene_mut().set(name.get_ref(), value.0);
        }
        playback.start(&startup).map_err(|error| self.toml.blame(&file.object, error))?;
        playback.news().for_each(drop);
        playback.open_timelines(&feeds).map_err(blame)?;
        Ok(playback)
    }

    pub(super) fn run_flight(&self, playback: &mut Playback) -> Result<TestResult, Error> {
        let file = self.file;
        let test = self.test.get_ref();
        let slips = playback
            .news()
            .map(|slip| Failure::new(self.test, "a use for each column of its timelines", slip));
        let mut failures = Vec::from_iter(slips);
        if let Some(name) = &test.placement {
            let found = playback.scene().find_placement(
                name.get_ref(),
                test.near.map(|near| near.map(|degrees| degrees.0)),
            );
            playback.scene_mut().focus = Some(found.map_err(|error| self.toml.blame(name, error))?);
        } else if playback.scene().airport().is_some()
            && (test.part.is_some() || test.sweep.is_some() || test.within.is_some())
        {
            return Err(self
                .toml
                .blame(self.test, "in an airport, a test of parts needs a `placement`"));
        }
        if self.feeds().is_timed() || playback.scene().airport().is_some() {
            playback.step(0.0).map_err(|error| self.toml.blame(self.test, error))?;
        }
        let stopped = self.fly(playback, &mut failures).err();

        let mut reports = playback.startup.log.reports();
        let fails_on_errors =
            test.script_errors.unwrap_or(file.script_errors) == ScriptErrors::Fail;
        reports.retain(|(severity, _)| *severity == Severity::Error && fails_on_errors);
        let script_errors = reports
            .iter()
            .map(|(_, error)| Failure::new(self.test, "no error in a script", error.to_string()));
        let doubt = playback
            .doubt_of_lists()
            .map(|doubt| Failure::new(self.test, "names that are known", doubt));
        let failures =
            doubt.into_iter().chain(script_errors).chain(failures).chain(stopped).collect();
        Ok(TestResult {
            failures,
            printed: playback.startup.log.take_printed(),
            line_counts: playback.line_counts(),
        })
    }

    /// An error stops the test.
    fn fly(&self, playback: &mut Playback, failures: &mut Vec<Failure>) -> Result<(), Failure> {
        let test = self.test.get_ref();
        // Scripts may read names that no object does, so these are looked at once scripts have loaded.
        for name in test.set.keys().filter(|name| !playback.is_read_unseen(name.get_ref())) {
            find_slots(playback.scene(), name, name.get_ref())?;
        }
        playback.require_simulated(&test.start)?;
        steps::perform(self.steps, playback, failures)?;
        playback.scene_mut().update();
        let Some(placement) = playback.scene().focus else {
            return TestRun::expect(test, playback.scene(), self.subject, failures);
        };
        let alone = playback.scene().alone(placement);
        TestRun::expect(test, &alone, &TestedObjects::new(&alone), failures)
    }
}
