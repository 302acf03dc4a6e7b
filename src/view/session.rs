//! What all open pages share: the scene, its clock and the values that the user gave.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Serialize;

use crate::Error;
use crate::check::Finding;
use crate::dataref::{Slot, Source};
use crate::drawing::{Drawing, Texture};
use crate::project::{TEXTURE_FORMATS, XPlane};
use crate::scene::{Playback, Scene};

/// Seconds for a sweep there and back.
const SWEEP: f64 = 4.0;

pub(super) struct Loaded {
    pub(super) playback: Playback,
    pub(super) drawing: Drawing,
    /// The slot of each slider and button, with its span.
    pub(super) controls: IndexMap<Slot, [f64; 2]>,
}

impl Loaded {
    pub(super) fn new(mut playback: Playback) -> Self {
        let controls = super::catalog::controls(playback.scene_mut());
        Self { drawing: Drawing::new(playback.scene()), controls, playback }
    }

    pub(super) fn scene(&self) -> &Scene {
        self.playback.scene()
    }

    /// Those to watch. A texture may come or change in any of its formats.
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let textures = self
            .drawing
            .textures
            .iter()
            .filter(|it| !matches!(it, Texture::Embedded(..)))
            .map(Texture::name);
        let textures = textures.flat_map(|path| {
            TEXTURE_FORMATS.map(|it| path.with_extension(it)).into_iter().chain([path.into()])
        });
        self.scene().paths().map(PathBuf::from).chain(textures)
    }

    /// Why it looks half-written beside the scene that is shown, if it does.
    fn looks_partially_written(&self, shown: &Self) -> Option<String> {
        let errors = |scene: &Scene| Vec::from_iter(scene.errors().map(|error| error.to_string()));
        let (now, before) = (errors(self.scene()), errors(shown.scene()));
        let is_bare = |scene: &Scene, path| {
            scene.files().any(|it| it.path() == path && it.object().draws().next().is_none())
        };
        let emptied = self
            .scene()
            .paths()
            .find(|&path| is_bare(self.scene(), path) && !is_bare(shown.scene(), path));
        let new = now.iter().find(|it| now.len() > before.len() && !before.contains(it));
        new.cloned().or(emptied.map(|path| format!("{}: it draws nothing", path.display())))
    }
}

/// What a page may ask of the thread that loads.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Request {
    Rewind,
    /// Show the files as they are, whatever is wrong with them.
    Accept,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(super) struct Status {
    pub(super) time: f64,
    pub(super) is_playing: bool,
    pub(super) sweep: Option<String>,
    /// Why the picture is not that of the files as they are.
    trouble: Option<String>,
    can_accept: bool,
}

pub(super) struct Session {
    pub(super) loaded: Loaded,
    /// How often the scene has been replaced.
    pub(super) generation: u64,
    pub(super) findings: Vec<Finding>,
    /// How often those have been.
    pub(super) checks: u64,
    pub(super) xplane: XPlane,
    pub(super) status: Status,
    pub(super) request: Option<Request>,
    /// By name, so that they outlast a reload.
    given: IndexMap<String, Option<f64>>,
    swept: f64,
}

impl Session {
    pub(super) fn new(
        loaded: Loaded,
        findings: Vec<Finding>,
        xplane: XPlane,
        is_playing: bool,
    ) -> Self {
        let (status, given) = (Status { is_playing, ..Status::default() }, IndexMap::new());
        let mut session = Self {
            loaded,
            generation: 0,
            findings,
            checks: 0,
            xplane,
            status,
            request: None,
            given,
            swept: 0.0,
        };
        session.step();
        session
    }

    /// Gives a control a value, or with none hands it back to whatever else supplies it.
    pub(super) fn give(&mut self, name: &str, value: Option<f64>) {
        let registry = self.loaded.playback.scene_mut().registry_mut();
        let Some(slot) = registry.find(name) else { return };
        match value {
            Some(value) => registry.set(slot, value),
            None => registry.release(Source::Host, slot),
        }
        self.given.insert(name.into(), value);
    }

    pub(super) fn reset(&mut self) {
        self.status.sweep = None;
        for slot in self.loaded.controls.keys().copied().collect::<Vec<_>>() {
            self.give(&self.loaded.scene().registry().name(slot), None);
        }
    }

    pub(super) fn sweep(&mut self, name: Option<String>) {
        (self.status.sweep, self.swept) = (name, 0.0);
    }

    pub(super) fn tick(&mut self, seconds: f64) {
        if let Some(name) = self.status.sweep.clone() {
            let span = self
                .loaded
                .scene()
                .registry()
                .find(&name)
                .and_then(|it| self.loaded.controls.get(&it).copied());
            self.swept += seconds / SWEEP;
            self.give(
                &name,
                span.map(|[from, to]| to + (from - to) * (2.0 * self.swept.fract() - 1.0).abs()),
            );
        }
        if self.status.is_playing {
            self.status.time += seconds;
        }
        if self.status.is_playing || self.status.sweep.is_some() {
            self.step();
        }
    }

    pub(super) fn step(&mut self) {
        // Only a recording can fail, and the viewer makes none.
        let _ = self.loaded.playback.step(self.status.time);
    }

    /// Takes a scene that was loaded again, unless it looks half-written. Returns whether it did.
    pub(super) fn offer(
        &mut self,
        loaded: Result<Loaded, Error>,
        findings: Vec<Finding>,
        request: Option<Request>,
    ) -> bool {
        (self.findings, self.checks, self.status.can_accept) =
            (findings, self.checks + 1, loaded.is_ok());
        self.status.trouble = match &loaded {
            Ok(loaded) => loaded
                .looks_partially_written(&self.loaded)
                .filter(|_| request != Some(Request::Accept)),
            Err(error) => Some(error.to_string()),
        };
        let (Ok(loaded), None) = (loaded, &self.status.trouble) else { return false };
        (self.loaded, self.generation) = (loaded, self.generation + 1);
        if request == Some(Request::Rewind) {
            self.status.time = 0.0;
        }
        self.given.clone().into_iter().for_each(|(name, value)| self.give(&name, value));
        self.step();
        true
    }
}
