//! A scene that is played and operated. Arrays go to Python as bytes, and descriptions as JSON.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use objanim::Severity;
use objanim::obj8::DrawKind;
use objanim::scene::{Feeds, Half, PanelSpot, Playback, ScriptLog, Value};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde_json::json;

use crate::error::{self, Failure, Result};
use crate::feeds::{AirportArguments, DatarefValue, FeedArguments};

#[pyclass(frozen)]
pub(crate) struct Scene {
    playback: Mutex<Playback>,
    log: ScriptLog,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct RenderArguments {
    size: [u32; 2],
    view: String,
    look: Option<[f32; 2]>,
    livery: Option<String>,
    hide: Vec<String>,
    manipulators: bool,
    background: Option<[u8; 4]>,
    night: bool,
    panel: bool,
    distance: Option<f64>,
    sweep: Option<String>,
    seconds: Option<f64>,
    force: bool,
}

type Bytes<'py> = Bound<'py, PyByteArray>;

fn bytes<'py, T: bytemuck::Pod>(
    python: Python<'py>,
    items: impl IntoIterator<Item = T>,
) -> Bytes<'py> {
    PyByteArray::new(python, bytemuck::cast_slice(&Vec::from_iter(items)))
}

fn in_words(failure: objanim::pose_test::Failure) -> String {
    format!("expected {}, but got {}", failure.expected, failure.actual)
}

impl Scene {
    fn playback(&self) -> MutexGuard<'_, Playback> {
        self.playback.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The playback, unless the name is unknown to it.
    fn knowing(&self, name: &str) -> Result<MutexGuard<'_, Playback>> {
        let playback = self.playback();
        playback.require_name(name)?;
        Ok(playback)
    }

    /// The playback, unless the name is unknown to it or holds the other kind of value.
    fn taking(&self, name: &str, value: &Value) -> Result<MutexGuard<'_, Playback>> {
        let playback = self.knowing(name)?;
        playback.require_type(name, value)?;
        Ok(playback)
    }

    fn updated(&self) -> MutexGuard<'_, Playback> {
        let mut playback = self.playback();
        playback.scene_mut().update();
        playback
    }
}

#[pymethods]
impl Scene {
    #[new]
    fn open(
        python: Python<'_>,
        path: PathBuf,
        feeds: FeedArguments,
        airport: AirportArguments,
        fps: f64,
    ) -> Result<Self> {
        let feeds = Feeds::try_from(feeds)?;
        let airport = airport.into_options(&feeds);
        let mut playback = python.detach(|| {
            Playback::open(
                objanim::scene::Scene::open_with(path, &Default::default(), &airport)?,
                &feeds,
            )
        })?;
        playback.set_fps(fps);
        Ok(Self { playback: Mutex::new(playback), log: feeds.log })
    }

    /// Its files' errors, objects, draws, joints and controls.
    fn describe(&self) -> String {
        let playback = self.playback();
        let scene = playback.scene();
        let problems =
            scene.problems().iter().filter(|problem| problem.severity == Severity::Error);
        let mut errors: Vec<_> = problems.map(|problem| error::to_json(&problem.error)).collect();
        let mut objects = Vec::new();
        let mut draws = Vec::new();
        let mut first_placements = HashMap::new();
        for (index, placement) in scene.placements().enumerate() {
            first_placements.entry(placement.member).or_insert(index);
        }
        for (number, member) in scene.members().iter().enumerate() {
            let path = member.path().to_string_lossy();
            let object = member.object();
            let faults =
                object.faults().iter().filter(|fault| fault.kind.severity() == Severity::Error);
            errors.extend(faults.map(|fault| json!([fault.message, path, fault.line])));
            objects.push(path);
            let each = object.draws().count();
            for (index, (draw, _)) in member.draws().enumerate() {
                let line = draw.statement();
                let is_mesh = draw.kind() == DrawKind::Tris;
                let indices =
                    if is_mesh { [line.number(0) as usize, draw.indices().len()] } else { [0; 2] };
                let datarefs =
                    Vec::from_iter(draw.animations().filter_map(|animation| animation.dataref()));
                draws.push(json!([
                    number,
                    line.line(),
                    line.to_string(),
                    draw.lod(),
                    indices,
                    datarefs,
                    first_placements.get(&number).map(|first| first + index / each)
                ]));
            }
        }
        let joints = scene.rig().map(|rig| rig.mixer().skeleton().joints()).unwrap_or_default();
        let controls = scene.controls();
        let controls = controls.iter().map(|control| {
            json!([
                control.path().to_string_lossy(),
                control.line(),
                control.kind(),
                control.tooltip(),
                control.names()
            ])
        });
        json!({
            "errors": errors,
            "objects": objects,
            "draws": draws,
            "joints": Vec::from_iter(joints.iter().map(|joint| &joint.name)),
            "controls": Vec::from_iter(controls),
        })
        .to_string()
    }

    fn placements(&self) -> String {
        json!(Vec::from_iter(self.updated().scene().placements())).to_string()
    }

    fn names(&self) -> Vec<String> {
        self.playback().scene().registry().names().collect()
    }

    /// The vertex table and the index table of one object.
    fn tables<'py>(&self, python: Python<'py>, member: usize) -> Option<(Bytes<'py>, Bytes<'py>)> {
        let playback = self.playback();
        let object = playback.scene().members().get(member)?.object();
        let rows = object.vertices().iter().map(|row| {
            let position = row.position;
            let normal = row.normal;
            let uv = row.uv;
            [position.x, position.y, position.z, normal.x, normal.y, normal.z, uv.x, uv.y]
        });
        Some((bytes(python, rows), bytes(python, object.indices().iter().copied())))
    }

    /// The draws' matrices, visibilities and light levels, and the joints' matrices. Matrices are
    /// row by row.
    fn pose<'py>(&self, python: Python<'py>) -> [Bytes<'py>; 4] {
        let playback = self.updated();
        let draws: Vec<_> = playback.scene().draws(None).map(|(_, _, posed)| posed).collect();
        let joints = playback.scene().rig().into_iter().flat_map(|rig| rig.matrices());
        [
            bytes(python, draws.iter().map(|draw| draw.matrix.transpose())),
            bytes(python, draws.iter().map(|draw| u8::from(draw.visible))),
            bytes(python, draws.iter().map(|draw| draw.light_level.unwrap_or(f32::NAN))),
            bytes(python, joints.map(|matrix| matrix.transpose())),
        ]
    }

    /// Its matrix now and at rest, and whether it is visible.
    fn part<'py>(&self, python: Python<'py>, selector: &str) -> Result<(Bytes<'py>, bool)> {
        let part = self.updated().scene_mut().part(&selector.parse()?)?;
        Ok((bytes(python, [part.matrix().transpose(), part.rest().transpose()]), part.is_visible()))
    }

    fn read(&self, name: &str) -> Result<DatarefValue> {
        Ok(match self.knowing(name)?.read(name) {
            Value::Number(number) => DatarefValue::Number(number),
            Value::Text(text) => DatarefValue::Text(text),
        })
    }

    /// What was expected and what is, if they differ. `expected` is JSON.
    fn unmet(&self, name: &str, expected: &str) -> Result<Option<String>> {
        let expected =
            serde_json::from_str::<serde_json::Value>(expected).and_then(serde_json::from_value);
        let expected = expected.map_err(|error| Failure::new(format!("`{name}`: {error}")))?;
        Ok(self.knowing(name)?.expect(name, &expected).err().map(in_words))
    }

    fn unfired(&self, command: &str) -> Result<Option<String>> {
        Ok(self.knowing(&format!("CMND={command}"))?.expect_fired(command).err().map(in_words))
    }

    fn set(&self, name: &str, value: f64) -> Result {
        self.knowing(name)?.scene_mut().set(name, value);
        Ok(())
    }

    fn write(&self, name: &str, value: DatarefValue) -> Result {
        let value = value.into();
        self.taking(name, &value)?.write(name, value).map_err(Failure::new)
    }

    fn simulate(&self, name: &str, value: DatarefValue) -> Result {
        let value = value.into();
        self.taking(name, &value)?.simulate(name, value);
        Ok(())
    }

    fn hold_command(&self, name: &str, is_held: bool) -> Result {
        let mut playback = self.knowing(&format!("CMND={name}"))?;
        if is_held {
            playback.begin_command(name)
        } else {
            playback.end_command(name)
        }
        Ok(())
    }

    fn press(&self, label: &str, nth: Option<usize>, is_negative: bool) -> Result {
        let mut playback = self.playback();
        let control = playback.scene().control(label, nth)?;
        playback.press(&control, if is_negative { Half::Negative } else { Half::Positive });
        Ok(())
    }

    fn drag(&self, parts: [f64; 2]) {
        self.playback().drag(parts);
    }

    fn release(&self) {
        self.playback().release();
    }

    fn wheel(&self, label: &str, nth: Option<usize>, notches: i16) -> Result {
        let mut playback = self.playback();
        let control = playback.scene().control(label, nth)?;
        playback.wheel(&control, notches);
        Ok(())
    }

    fn unshown(&self, text: &str) -> Option<String> {
        self.updated().expect_shown(text).err().map(in_words)
    }

    /// Presses, or with `notches` turns the wheel.
    fn use_panel(&self, pixel: [f32; 2], window: Option<String>, notches: Option<i16>) -> Result {
        let mut playback = self.playback();
        let spot = PanelSpot { pixel, window };
        let is_taken = match notches {
            Some(notches) => playback.wheel_panel(&spot, notches),
            None => playback.press_panel(&spot),
        };
        if is_taken { Ok(()) } else { Err(Failure::new(in_words(playback.nothing_at(&spot)))) }
    }

    fn drag_panel(&self, pixel: [f32; 2]) {
        self.playback().drag_panel(pixel);
    }

    fn rig_state(&self) -> Option<String> {
        Some(self.updated().scene().rig()?.state()?.name.into())
    }

    fn time(&self) -> f64 {
        self.playback().time()
    }

    fn frames_in(&self, seconds: f64) -> usize {
        self.playback().frames_in(seconds)
    }

    fn next_frame(&self, python: Python<'_>) -> Result {
        Ok(python.detach(|| self.playback().next_frame())?)
    }

    fn script_errors(&self) -> String {
        let reports = self.log.reports();
        let errors = reports.iter().filter(|(severity, _)| *severity == Severity::Error);
        json!(Vec::from_iter(errors.map(|(_, error)| error::to_json(error)))).to_string()
    }

    fn take_printed(&self) -> Vec<String> {
        self.log.take_printed()
    }

    /// Returns what is wrong with the picture.
    fn render(
        &self,
        python: Python<'_>,
        output: PathBuf,
        given: RenderArguments,
    ) -> Result<Vec<String>> {
        let mut options = objanim::render::Options::default();
        options.size = Some(given.size);
        options.view = given.view.parse()?;
        options.look = given.look;
        options.livery = given.livery;
        options.hidden = given.hide;
        options.shows_click_spots = given.manipulators;
        options.background = given.background;
        options.is_night = given.night;
        options.is_panel = given.panel;
        self.playback().draw_panel();
        options.distance = given.distance;
        options.sweep = given.sweep;
        options.seconds = given.seconds;
        options.force = given.force;
        let problems =
            python.detach(|| objanim::render::picture(self.updated().scene(), output, &options))?;
        Ok(problems.iter().map(ToString::to_string).collect())
    }
}
