//! What two versions of an aircraft do when their scripts run.
//!
//! Each version is left alone for a moment in each state, which gives its values and its displays. Then its controls
//! are operated as `wiring` does, and the inputs of the changed scripts are varied. Scripts run the same way every
//! time, so whatever differs comes from the files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use image::{RgbaImage, imageops};
use indexmap::{IndexMap, IndexSet};

use super::values::{Readings, ValueDifferences, folder_name, readings, without_folder};
use super::{Comparison, Difference, Kind, Options, controls, scripts};
use crate::Error;
use crate::base::file::has_extension;
use crate::base::text::{listed, plural, quote, rounded};
use crate::drawing::Rasteriser;
use crate::project::{Project, State, XPlane};
use crate::scene::Scene;
use crate::scene::panel::{Area, DisplayList, Displays, PANEL};
use crate::sim::{LineCounts, Playback, Startup, Tracing, Value};
use crate::tools::wiring::{self, FPS, Report, STATES, TrialProgress};

/// How long an aircraft is left alone.
const SECONDS: f64 = 5.0;

struct Behaviour {
    report: Report,
    /// The type of each dataref that scripts publish, and `command` for each command.
    published: IndexMap<String, String>,
    /// For each of the states.
    untouched: Vec<(Readings, Displays)>,
    /// It has been left alone in the air.
    flight: Option<Playback>,
    lines: LineCounts,
}

/// Gives each aircraft in which a file differs the differences in what it does.
pub(super) fn add(files: &mut Vec<Comparison>, options: &Options, progress: TrialProgress<'_>) {
    let differs = |file: &Comparison| {
        file.differs_in_appearance || !file.differences.as_ref().is_ok_and(Vec::is_empty)
    };
    let mut lines = LineCounts::default();
    scripts::drop_reworded(files, options);
    for index in 0..files.len() {
        let Comparison { paths: [Some(old), Some(new)], differences: Ok(_), .. } = &files[index]
        else {
            continue;
        };
        let paths = [old.clone(), new.clone()];
        let is_inside = |path: &PathBuf| {
            paths
                .iter()
                .any(|aircraft| aircraft.parent().is_some_and(|folder| path.starts_with(folder)))
        };
        let own = files.iter().filter(|file| file.paths.iter().flatten().any(is_inside));
        if !has_extension(new, "acf") || !own.clone().any(differs) {
            continue;
        }
        let inputs = scripts::stock_names(own);
        let both = Behaviour::of_both(&paths, options, progress);
        let Ok([mut old, mut new]) = both else {
            files[index].differences = both.map(|_| Vec::new());
            continue;
        };
        let renamed = |name: &str| {
            options.map.as_ref().and_then(|map| map.apply(name).ok()?).unwrap_or(name.into())
        };
        if let Ok(differences) = &mut files[index].differences {
            differences.extend(errors([&old.report, &new.report]));
            differences.extend(controls::compare([&old.report, &new.report], &renamed));
            differences.extend(published(&old, &new, &renamed));
            differences.extend(values(&mut old, &mut new, &inputs, &renamed));
            differences.extend(displays(&old, &new));
        }
        lines.merge(old.lines);
        lines.merge(new.lines);
    }
    scripts::keep_unrun(files, &lines, options);
}

impl Behaviour {
    fn of_both(
        [old, new]: &[PathBuf; 2],
        options: &Options,
        progress: TrialProgress<'_>,
    ) -> Result<[Self; 2], Error> {
        let own_lists =
            |path| Project::of(path, options.xplane.as_deref()).map(|project| project.xplane);
        let [old_lists, new_lists] = [own_lists(old)?, own_lists(new)?];
        // A revision no longer lies in X-Plane's folder, and one from before `init` has no copy of the lists.
        let installed = [&new_lists, &old_lists]
            .into_iter()
            .flatten()
            .find(|folder| !XPlane::is_saved(folder))
            .cloned();
        let installed = installed.or_else(|| XPlane::above(".".as_ref()));
        let lists = |own: &Option<PathBuf>, other: &Option<PathBuf>| {
            installed.clone().or(own.clone()).or(other.clone())
        };
        Ok([
            Self::of(old, lists(&old_lists, &new_lists), options, progress)?,
            Self::of(new, lists(&new_lists, &old_lists), options, progress)?,
        ])
    }

    fn of(
        path: &Path,
        xplane: Option<PathBuf>,
        options: &Options,
        progress: TrialProgress<'_>,
    ) -> Result<Self, Error> {
        let scene = Scene::open(path, &Default::default())?;
        let datarefs = options.datarefs.clone();
        let native = options.native;
        let startup =
            wiring::Options { xplane, datarefs, native, ..Default::default() }.startup(&scene)?;
        let (mut report, mut lines) = wiring::survey(&scene, &startup, progress)?;
        let folder = folder_name(path);
        for error in &mut report.script_errors {
            error.message = without_folder(&error.message, &folder);
        }
        lines.add_idle_lines(path);
        let mut published = IndexMap::new();
        let mut untouched = Vec::new();
        let mut flight = None;
        for state in STATES {
            let startup = Startup { state, counts_lines: true, ..startup.clone() };
            let mut playback = Playback::fresh(&scene, &startup, FPS, Tracing::Off)?;
            playback.play_to(SECONDS)?;
            playback.draw_panel();
            let names = playback.published().unwrap_or_default();
            published
                .extend(names.commands.into_iter().map(|command| (command.name, "command".into())));
            for dataref in names.datarefs {
                let access = if dataref.writable { "writable" } else { "read-only" };
                published.insert(dataref.name, format!("{access} {}", dataref.ty));
            }
            lines.merge(playback.line_counts());
            untouched.push((readings(&playback), playback.scene().displays()));
            if state == State::Flying {
                flight = Some(playback);
            }
        }
        Ok(Self { report, published, untouched, flight, lines })
    }
}

pub(super) fn of_aircraft(kind: Kind, message: String) -> Difference {
    Difference::new(kind, Default::default(), message)
}

/// Numbers are equal within 0.0001 of their size or of 1, as in a test.
pub(super) fn are_alike(old: &Value, new: &Value) -> bool {
    crate::sim::step::Expected::Equal(old.clone()).is_met_by(new)
}

pub(super) fn shown(value: &Value) -> String {
    match value {
        Value::Number(number) => rounded(*number, 4),
        Value::Text(text) => quote(text),
    }
}

/// An error is the same one if only its line, or a number in its message, has changed.
fn errors(reports: [&Report; 2]) -> Vec<Difference> {
    let key = |error: &wiring::ScriptError| {
        (error.path.clone(), error.message.replace(char::is_numeric, ""))
    };
    let mut differences = Vec::new();
    for (side, when) in [(1, "now"), (0, "no longer")] {
        let others = HashSet::<_>::from_iter(reports[1 - side].script_errors.iter().map(key));
        for error in
            reports[side].script_errors.iter().filter(|error| !others.contains(&key(error)))
        {
            let place = quote(&format!("{}:{}", error.path, error.line.unwrap_or(1)));
            differences.push(of_aircraft(
                Kind::ScriptError,
                format!("{place} {when} fails: {}", error.message),
            ));
        }
    }
    differences
}

fn published(
    old: &Behaviour,
    new: &Behaviour,
    renamed: &dyn Fn(&str) -> String,
) -> Vec<Difference> {
    let old = IndexMap::<_, _>::from_iter(
        old.published.iter().map(|(name, ty)| (renamed(name), ty.clone())),
    );
    let mut messages = Vec::new();
    for (own, other, when) in [(&old, &new.published, "no longer"), (&new.published, &old, "now")] {
        let names = Vec::from_iter(own.keys().filter(|&name| !other.contains_key(name)));
        if !names.is_empty() {
            let count = plural(names.len(), "name");
            messages.push(format!(
                "scripts {when} publish {count}: {}",
                listed(names.iter().map(|name| quote(name)))
            ));
        }
    }
    for (name, was) in &old {
        if let Some(is) = new.published.get(name).filter(|&is| is != was) {
            messages.push(format!("{} was a {was}, and is now a {is}", quote(name)));
        }
    }
    messages.into_iter().map(|message| of_aircraft(Kind::Published, message)).collect()
}

fn values(
    old: &mut Behaviour,
    new: &mut Behaviour,
    inputs: &IndexSet<String>,
    renamed: &dyn Fn(&str) -> String,
) -> Vec<Difference> {
    let mut differences = ValueDifferences::new(renamed);
    for (state, ((old, _), (new, _))) in
        STATES.into_iter().zip(old.untouched.iter().zip(&new.untouched))
    {
        differences.compare(old, new, &left_alone(state));
    }
    if let (Some(old), Some(new)) = (&mut old.flight, &mut new.flight) {
        differences.vary(inputs, old, new);
    }
    differences.found
}

fn left_alone(state: State) -> String {
    format!("{} and left alone for {SECONDS} s", state.name())
}

/// The pixels are compared, since the two lists name their pictures by other paths.
fn displays(old: &Behaviour, new: &Behaviour) -> Vec<Difference> {
    let mut differences = Vec::new();
    let mut told = HashSet::new();
    let closed = DisplayList::default();
    let mut rasteriser = Rasteriser::default();
    for (state, ((_, old), (_, new))) in
        STATES.into_iter().zip(old.untouched.iter().zip(&new.untouched))
    {
        for name in IndexSet::<_>::from_iter(old.keys().chain(new.keys())) {
            let lists = [old, new].map(|displays| displays.get(name).unwrap_or(&closed));
            let whole =
                Area { corner: glam::Vec2::ZERO, size: lists[0].size.max(lists[1].size).as_vec2() };
            if told.contains(name) || whole.size.min_element() == 0.0 {
                continue;
            }
            let Some(pictures) = cropped(lists.map(|list| rasteriser.image(list, whole, false)))
            else {
                continue;
            };
            told.insert(name);
            let texts = lists.map(|list| IndexSet::<_>::from_iter(list.texts()));
            let display = if name == PANEL {
                "the panel".into()
            } else {
                format!("the window {}", quote(name))
            };
            let mut message = format!("{}, {display} looks different", left_alone(state));
            for (side, when) in [(0, "no longer"), (1, "now")] {
                let only = Vec::from_iter(
                    texts[side].difference(&texts[1 - side]).map(|text| quote(text)),
                );
                if !only.is_empty() {
                    message += &format!("; it {when} shows {}", listed(only.iter()));
                }
            }
            differences.push(Difference {
                pictures: Some(pictures.into()),
                ..of_aircraft(Kind::Display, message)
            });
        }
    }
    differences
}

/// The part of two pictures of one size in which they differ, with a margin.
fn cropped(pictures: [RgbaImage; 2]) -> Option<[RgbaImage; 2]> {
    const MARGIN: u32 = 96;
    let pixels = pictures[0].enumerate_pixels().zip(pictures[1].pixels());
    let differing =
        pixels.filter(|((.., old), new)| old != new).map(|((x, y, _), _)| [glam::uvec2(x, y); 2]);
    let [min, max] = differing.reduce(|[min, max], [pixel, _]| [min.min(pixel), max.max(pixel)])?;
    let corner = min.saturating_sub(glam::UVec2::splat(MARGIN));
    let size = max + MARGIN - corner;
    Some(
        pictures.map(|picture| {
            imageops::crop_imm(&picture, corner.x, corner.y, size.x, size.y).to_image()
        }),
    )
}
