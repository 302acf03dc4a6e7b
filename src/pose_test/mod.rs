//! Pose tests: what an author expects of an object, written in TOML beside it.

mod file;
mod pose;
mod sweep;
mod trial;

use std::path::{Path, PathBuf};

use serde::Serialize;

use self::file::{Test, TestFile};
pub(crate) use self::trial::Failure;
use self::trial::{Trial, find_slot};
use crate::Error;
use crate::project::Walk;
use crate::scene::Scene;
use crate::text::{self, LineCursor};
use crate::toml_file::Toml;

/// What the names of test files end in.
const SUFFIX: &str = ".test.toml";

/// One test, or a file that could not be run.
#[derive(Debug, Serialize)]
pub(crate) struct Outcome {
    pub(crate) path: String,
    pub(crate) line: u32,
    pub(crate) name: String,
    pub(crate) failures: Vec<Failure>,
}

/// The test files that some paths name. It is an error if there are none.
pub(crate) fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let is_test = |path: &Path| path.to_string_lossy().to_lowercase().ends_with(SUFFIX);
    let mut files = Vec::new();
    for path in paths {
        files.extend(Walk::default().files(path, is_test)?);
    }
    if files.is_empty() {
        return Err(Error::usage(format!("there is no file here whose name ends in {SUFFIX}")));
    }
    Ok(files)
}

/// Never empty: a file that cannot be run is a test that fails.
pub(crate) fn run(path: &Path) -> Vec<Outcome> {
    run_file(path).unwrap_or_else(|error| {
        let line = error.line().unwrap_or(1);
        let text = crate::file::read_text(path).unwrap_or_default();
        let failure = Failure {
            offset: 0,
            line,
            source: text::lines(&text).nth(line as usize - 1).unwrap_or_default().into(),
            expected: "a file that can be run".into(),
            actual: error.message().into(),
            see: None,
        };
        let path = path.display().to_string();
        vec![Outcome { path, line, name: "the file".into(), failures: vec![failure] }]
    })
}

fn run_file(path: &Path) -> Result<Vec<Outcome>, Error> {
    let toml = Toml::read(path)?;
    let TestFile { object, test: tests } = toml.parse()?;
    let subject = toml.locate(&object);
    let scene = crate::file::size(&subject)
        .and_then(|_| Scene::open(&subject, &Default::default()))
        .map_err(|error| toml.blame(&object, error))?;
    if let Some(error) = scene.errors().next() {
        return Err(toml.blame(&object, error));
    }
    if scene.rig().is_some() {
        return Err(toml.blame(&object, "pose tests are for objects and aircraft"));
    }
    if tests.is_empty() {
        return Err(toml.blame(&object, "there is no [[test]]"));
    }

    let lines: Vec<_> = text::lines(&toml.text).collect();
    let mut cursor = LineCursor::new(toml.text.as_bytes());
    let mut outcomes = Vec::new();
    for (test, number) in tests.iter().zip(1..) {
        if let Some(cause) = test.get_ref().conflict() {
            return Err(toml.blame(test, cause));
        }
        let line = cursor.line_at(test.span().start);
        let mut failures = run_test(test.get_ref(), scene.clone());
        for failure in &mut failures {
            failure.line = cursor.clone().line_at(failure.offset.max(test.span().start));
            failure.source =
                lines.get(failure.line as usize - 1).map_or("", |line| line.trim()).into();
        }
        let name = test.get_ref().name.clone().unwrap_or_else(|| format!("test {number}"));
        outcomes.push(Outcome { path: path.display().to_string(), line, name, failures });
    }
    Ok(outcomes)
}

fn run_test(test: &Test, mut scene: Scene) -> Vec<Failure> {
    for (name, value) in &test.set {
        match find_slot(&scene, name, name.get_ref()) {
            Ok(slot) => scene.registry_mut().set(slot, value.0),
            Err(failure) => return vec![failure],
        }
    }
    scene.update();
    let mut trial = Trial { test, scene: &scene, failures: Vec::new() };
    if let Err(failure) = trial.expect_pose().and_then(|()| trial.expect_sweep()) {
        trial.failures.push(failure);
    }
    trial.failures
}
