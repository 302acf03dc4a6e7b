//! Saves what was seen as step tests.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use super::FPS;
use super::report::{ControlReport, Report, Verdict};
use super::trial::Attempt;
use crate::file::AtomicFile;
use crate::scene::{Control, Gesture, Half, Scene, State, Value};
use crate::{Error, text};

/// The most values in one expectation. The first to change are the nearest to the control.
const MOST_VALUES: usize = 6;

impl Report {
    /// Writes one test for each control that changed a dataref, and returns how many.
    pub(crate) fn write_tests(&self, scene: &Scene, path: &Path) -> Result<usize, Error> {
        let object =
            relative_path(scene.path(), path).map_err(|error| Error::from(error).in_file(path))?;
        let mut file = format!(
            "# What each control did when `objanim wiring` operated it. Read each test before you rely on it:\n\
             # it records what the aircraft does, which may not be what it should do.\n\
             object = {}\nscripts = true\nfps = {FPS}\n",
            string(&object),
        );
        if !self.connections.errors.is_empty() {
            file += "# A script fails even while nothing is touched. Remove this line once it is mended.\nscript_errors = \"allow\"\n";
        }
        let (all, mut count) = (scene.controls(), 0);
        for control in self.controls.iter().filter(|control| control.verdict != Verdict::Fails) {
            if control.attempts.iter().any(|attempt| !attempt.after.is_empty()) {
                write_test(&mut file, control, &all);
                count += 1;
            }
        }
        if count == 0 {
            return Err(Error::invalid(
                "no control changed a dataref, so there is no test to write",
            )
            .in_file(path));
        }
        let mut output = AtomicFile::new(path)?;
        output.write_all(file.as_bytes()).map_err(|error| Error::from(error).in_file(path))?;
        output.commit().map(|()| count)
    }
}

fn write_test(file: &mut String, report: &ControlReport, all: &[Control]) {
    let control = &report.control;
    let label = Some(control.tooltip().trim())
        .filter(|tooltip| !tooltip.is_empty())
        .unwrap_or(&control.names()[0]);
    let namesakes = Control::labelled(all, label);
    let position = namesakes
        .iter()
        .position(|other| other.path() == control.path() && other.line() == control.line());
    let nth = position.filter(|_| namesakes.len() > 1).map(|position| position + 1);
    let name = nth.map_or(label.into(), |nth| format!("{label} ({nth})"));

    _ = writeln!(file, "\n[[test]]\nname = {}", string(&name));
    if report.state != State::Parked {
        _ = writeln!(file, "state = \"{}\"", report.state.name());
    }
    _ = writeln!(file, "steps = [\n  {{ frames = {} }},", report.first_frame);
    for Attempt { gesture, frames_held, while_held, frames_after, after } in &report.attempts {
        let (verb, by) = match gesture {
            Gesture::Click(Half::Positive) => ("click", None),
            Gesture::Click(Half::Negative) => ("click", Some("-1".into())),
            Gesture::Drag([along, 0.0]) => ("drag", Some(along.to_string())),
            Gesture::Drag([along, across]) => ("drag", Some(format!("[{along}, {across}]"))),
            Gesture::Wheel(notches) => ("wheel", Some(notches.to_string())),
        };
        let mut fields = vec![format!("{verb} = {}", string(label))];
        fields.extend(nth.map(|nth| format!("nth = {nth}")));
        fields.extend(by.map(|by| format!("by = {by}")));
        fields.extend((*frames_held > 0).then(|| format!("hold = {}", *frames_held as f64 / FPS)));
        // What stays after the release is tested there.
        let momentary: Vec<_> =
            while_held.iter().filter(|value| !after.contains(value)).cloned().collect();
        fields
            .extend((!momentary.is_empty()).then(|| format!("while_held = {}", table(&momentary))));
        _ = writeln!(file, "  {{ {} }},\n  {{ frames = {frames_after} }},", fields.join(", "));
        if !after.is_empty() {
            _ = writeln!(file, "  {{ expect = {} }},", table(after));
        }
    }
    *file += "]\n";
}

fn table(values: &[(String, Value)]) -> String {
    let entries = values.iter().take(MOST_VALUES).map(|(name, value)| match value {
        Value::Number(number) if number.abs() >= 1e15 => format!("{} = {number:e}", string(name)),
        Value::Number(number) => format!("{} = {}", string(name), text::rounded(*number, 5)),
        Value::Text(text) => format!("{} = {}", string(name), string(text)),
    });
    format!("{{ {} }}", Vec::from_iter(entries).join(", "))
}

fn string(text: &str) -> String {
    toml_writer::ToTomlValue::to_toml_value(&toml_writer::TomlStringBuilder::new(text).as_basic())
}

/// The path of `target` from the folder of the file `from`, with forward slashes.
fn relative_path(target: &Path, from: &Path) -> std::io::Result<String> {
    let [target_folder, from_folder] =
        [target, from].map(|path| path.with_file_name(".").canonicalize());
    let target: PathBuf = target_folder?.join(target.file_name().unwrap_or_default());
    let relative = pathdiff::diff_paths(&target, from_folder?).unwrap_or(target);
    Ok(relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}
