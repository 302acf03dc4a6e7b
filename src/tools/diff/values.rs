//! The datarefs in which two running versions of an aircraft differ.
//!
//! The stand-in never moves most of the simulator's values, such as the sideslip, so a changed formula may run and
//! still give what it gave before. Each such input of a changed script is therefore held at a few values in turn.

use std::collections::HashSet;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::behaviour::{are_alike, of_aircraft, shown};
use super::{Difference, Kind};
use crate::base::file;
use crate::base::text::{listed, plural, quote};
use crate::dataref::Type;
use crate::sim::{Playback, Value};
use crate::tools::wiring::FPS;

/// They suit a ratio, an angle, a speed and a height.
const NUMBERS: &[f64] = &[0.6, -2.0, 30.0, 3000.0];
/// Most whole numbers are switches.
const WHOLE_NUMBERS: &[f64] = &[0.0, 1.0];
const FRAMES_AT_EACH: usize = 4;
const MOST_INPUTS: usize = 200;

pub(super) type Readings = IndexMap<String, Value>;

/// That of an aircraft, between slashes.
pub(super) fn folder_name(aircraft: &Path) -> String {
    let folder = file::in_real_folder(aircraft).with_file_name("");
    format!("/{}/", folder.file_name().unwrap_or_default().display())
}

/// The two versions lie in folders of other names, which paths in scripts hold.
pub(super) fn without_folder(text: &str, folder: &str) -> String {
    text.replace(folder, "/.../")
}

pub(super) fn readings(playback: &Playback) -> Readings {
    let folder = folder_name(playback.scene().path());
    let read = |name: String| match playback.read(&name) {
        Value::Text(text) => (name, Value::Text(without_folder(&text, &folder))),
        number => (name, number),
    };
    playback.scene().registry().names().map(read).collect()
}

/// It gives none for a clock, since scripts trust time to go forward in small steps.
fn values_to_try(playback: &Playback, input: &str) -> &'static [f64] {
    if input.starts_with("sim/time/") || input.ends_with("rate_period") {
        return &[];
    }
    match playback.describe(input).map(|description| description.ty) {
        None | Some(Type::Bytes) => &[],
        Some(Type::Int | Type::IntArray(_)) => WHOLE_NUMBERS,
        Some(_) => NUMBERS,
    }
}

/// Displays are not compared here, so these frames draw none.
fn readings_with(playback: &mut Playback, input: &str, value: f64) -> Readings {
    playback.scene_mut().registry_mut().hold(input, Some(value));
    for _ in 0..FRAMES_AT_EACH {
        // A step fails only on a recording or a timeline, and this has neither.
        _ = playback.step(playback.time() + 1.0 / FPS);
    }
    let readings = readings(playback);
    playback.scene_mut().registry_mut().hold(input, None);
    readings
}

/// Each dataref is told in the first situation in which it differs.
pub(super) struct ValueDifferences<'a> {
    renamed: &'a dyn Fn(&str) -> String,
    told: HashSet<String>,
    pub(super) found: Vec<Difference>,
}

impl<'a> ValueDifferences<'a> {
    pub(super) fn new(renamed: &'a dyn Fn(&str) -> String) -> Self {
        Self { renamed, told: HashSet::new(), found: Vec::new() }
    }

    pub(super) fn compare(&mut self, old: &Readings, new: &Readings, situation: &str) {
        let mut changes = Vec::new();
        for (name, was) in old {
            let name = (self.renamed)(name);
            if let Some(is) = new.get(&name).filter(|is| !are_alike(was, is))
                && self.told.insert(name.clone())
            {
                changes.push(format!("{} {} → {}", quote(&name), shown(was), shown(is)));
            }
        }
        if !changes.is_empty() {
            let count = plural(changes.len(), "other value");
            let message = format!("{situation}, it has {count}: {}", listed(changes.iter()));
            self.found.push(of_aircraft(Kind::Value, message));
        }
    }

    pub(super) fn vary(
        &mut self,
        inputs: &IndexSet<String>,
        old: &mut Playback,
        new: &mut Playback,
    ) {
        for input in inputs.iter().take(MOST_INPUTS) {
            for &value in values_to_try(new, input) {
                let situation = format!("flying with {} at {value}", quote(input));
                self.compare(
                    &readings_with(old, input, value),
                    &readings_with(new, input, value),
                    &situation,
                );
            }
        }
    }
}
