//! Saves what was seen as step tests.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::explore::{Discovery, Symptom};
use super::trial::Tried;
use super::{FPS, Options, Report, ScriptError, Survey, ValueFault, Verdict};
use crate::Error;
use crate::base::file::slashed;
use crate::formats::toml_file::string;
use crate::project::State;
use crate::project::gate::{Gate, OutputKind};
use crate::scene::{Control, Label, Scene};
use crate::sim::step::Step;
use crate::sim::{Cause, ScriptFault};

pub(crate) const ALLOW_ERRORS: &str = "# A script fails even while nothing is touched. Remove this line once it is mended.\n\
    script_errors = \"allow\"\n";

const FAIL_ON_ERRORS: &str = "script_errors = \"fail\"\n";

/// Writes one test for each control that changed a dataref, and a failing one for each error that a
/// control caused and each fault that exploring has `found`. Returns how many there are.
pub(super) fn write(
    report: &Report,
    (controls, tries): (&[Control], &[Tried]),
    found: &[Discovery],
    scene: &Scene,
    path: &Path,
    gate: &Gate,
) -> Result<usize, Error> {
    let comment = "# What each control did when `objanim wiring` operated it. Read each test before you rely on it:\n\
             # it records what the aircraft does, which may not be what it should do.\n";
    let allowance = if report.connections.has_errors() { ALLOW_ERRORS } else { "" };
    let mut tests = Vec::new();
    let mut tested_errors = HashSet::new();
    for (control, Tried { state, seen, steps, circumstances, .. }) in controls.iter().zip(tries) {
        if let Some(fault) = seen.errors.iter().find(|fault| fault.cause == Cause::Script) {
            if tested_errors.insert(fault.error.identity()) {
                let actions = Vec::from_iter(steps.iter().filter_map(without_expectations));
                tests.push(test(&no_error(report, fault), *state, FAIL_ON_ERRORS, &actions));
            }
            continue;
        }
        // Such a test would fail once the fault is mended.
        let is_faulty = circumstances.unreliability.is_some()
            || seen
                .effects
                .values()
                .any(|effect| report.bad_values.iter().any(|bad| bad.name == effect.name));
        if !is_faulty {
            tests.extend(of_control(scene, control, *state, steps));
        }
    }
    for Discovery { symptom, flight } in found {
        let mut keys = format!("fps = {}\n", flight.fps);
        let mut steps = flight.steps();
        let name = match symptom {
            Symptom::Error(fault) if fault.cause != Cause::Script => continue,
            Symptom::Error(fault) => {
                keys += FAIL_ON_ERRORS;
                no_error(report, fault)
            }
            Symptom::Value(value) => {
                steps.push(value.expectation());
                let aim = match value.fault {
                    ValueFault::NotANumber => "is a number",
                    ValueFault::Unbounded => "does not grow without bound",
                    ValueFault::Swings => "does not swing",
                    ValueFault::PastKeys => "stays near the keys of its part",
                };
                format!("{} {aim}", value.name)
            }
        };
        tests.push(test(&name, flight.state, &keys, &steps));
    }
    if tests.is_empty() {
        return Err(Error::invalid(
            "no control changed a dataref or a text, so there is no test to write",
        )
        .in_file(path));
    }
    let lists = match report.connections.lists.plugins.datarefs.iter().len() {
        0 => "",
        _ => "# They need the same --datarefs, unless objanim.toml names those lists.\n",
    };
    let file = [comment, lists, &header(scene, path, FPS)?, allowance, &tests.concat()].concat();
    gate.write(path, OutputKind::Test, file.into()).map(|()| tests.len())
}

/// There is none unless the steps expect something.
fn of_control(scene: &Scene, control: &Control, state: State, steps: &[Step]) -> Option<String> {
    let Label { text, nth } = scene.label(control);
    let name = nth.map_or(text.clone(), |nth| format!("{text} ({nth})"));
    let expects = steps.iter().any(|step| matches!(step, Step::Expect(_) | Step::Shows(_)));
    expects.then(|| test(&name, state, "", steps))
}

/// A file for `path`, with tests of a few controls that work while the aircraft is parked, if any do.
pub(crate) fn first(
    scene: &Scene,
    xplane: Option<&Path>,
    path: &Path,
) -> Result<Option<String>, Error> {
    const TRIED: usize = 12;
    const KEPT: usize = 3;
    let all = scene.controls();
    let controls = Vec::from_iter(all.iter().step_by(all.len().div_ceil(TRIED).max(1)).cloned());
    let options = Options { xplane: xplane.map(PathBuf::from), ..Options::default() };
    let survey = Survey::start(scene, &controls, &options.startup(scene)?, &[], &|_, _| {})?;
    let mut tests = Vec::new();
    for (control, Tried { state, seen, steps, circumstances, .. }) in
        controls.iter().zip(&survey.tries)
    {
        if survey.report.control(control, seen, *state, circumstances).verdict == Verdict::Works {
            tests.extend(of_control(scene, control, *state, steps));
        }
    }
    tests.truncate(KEPT);
    let allowance = if survey.report.connections.has_errors() { ALLOW_ERRORS } else { "" };
    let file = [&header(scene, path, FPS)?, allowance, &tests.concat()].concat();
    Ok((!tests.is_empty()).then_some(file))
}

/// The name of the test for an error.
fn no_error(report: &Report, fault: &ScriptFault) -> String {
    let ScriptError { path, line, .. } = report.script_error(fault);
    format!("no error at {path}:{}", line.unwrap_or(1))
}

/// What was seen beside an error may change once that is mended.
fn without_expectations(step: &Step) -> Option<Step> {
    match step {
        Step::Expect(_) | Step::Shows(_) => None,
        Step::Operate { label, gesture, hold, .. } => {
            Some(Step::operate(label.clone(), *gesture, *hold))
        }
        other => Some(other.clone()),
    }
}

/// The keys that come before the tests of a file at `path`.
pub(crate) fn header(scene: &Scene, path: &Path, fps: f64) -> Result<String, Error> {
    let object =
        relative_path(scene.path(), path).map_err(|error| Error::from(error).in_file(path))?;
    Ok(format!("object = {}\nscripts = true\nfps = {fps}\n", string(&object)))
}

/// `keys` are further lines that come before its steps.
pub(crate) fn test(name: &str, state: State, keys: &str, steps: &[Step]) -> String {
    let state = if state == State::Parked {
        String::new()
    } else {
        format!("state = \"{}\"\n", state.name())
    };
    let steps = String::from_iter(steps.iter().map(|step| format!("  {step},\n")));
    format!("\n[[test]]\nname = {}\n{state}{keys}steps = [\n{steps}]\n", string(name))
}

/// The path of `target` from the folder of the file `from`, with forward slashes.
fn relative_path(target: &Path, from: &Path) -> std::io::Result<String> {
    let [target_folder, from_folder] =
        [target, from].map(|path| path.with_file_name(".").canonicalize());
    let target: PathBuf = target_folder?.join(target.file_name().unwrap_or_default());
    let relative = pathdiff::diff_paths(&target, from_folder?).unwrap_or(target);
    Ok(slashed(&relative))
}
