//! What feeds a scene over time, as a user names it: a clip, plugins, timelines and values.

use std::path::{Path, PathBuf};

use super::Scene;
use super::diagnostics::Warn;
use super::playback::Playback;
use super::values::{ReadNames, Values};
use super::{ScriptLog, Startup, State};
use crate::dataref::Type;
use crate::plugin::{LONGEST_TIMELINE, TextPlugin, Timeline};
use crate::script::Tracing;
use crate::skeleton::Cycle;
use crate::{Error, text};

#[derive(Debug, Clone, Default)]
pub(crate) struct Feeds {
    /// The clip of a model to loop, named or numbered.
    pub(crate) clip: Option<String>,
    pub(crate) plugins: Vec<PathBuf>,
    pub(crate) timelines: Vec<PathBuf>,
    /// The timelines' columns that are not to be interpolated.
    pub(crate) stepped: Vec<String>,
    pub(crate) xplane: Option<PathBuf>,
    pub(crate) values: Values,
    pub(crate) state: Option<State>,
    /// Whether an aircraft is parked if it is given no state.
    pub(crate) parks: bool,
    /// `None` leaves it to the project's settings.
    pub(crate) scripts: Option<bool>,
    pub(crate) log: ScriptLog,
    pub(crate) tracing: Tracing,
}

impl Feeds {
    /// Also returns the time at which the last timeline ends, or else the clip. With
    /// `plays_first_clip`, a model that is given no clip plays its first.
    pub(crate) fn start(
        &self,
        mut scene: Scene,
        plays_first_clip: bool,
        warn: Warn<'_>,
    ) -> Result<(Playback, Option<f64>), Error> {
        let model = scene.rig().filter(|rig| rig.is_bare).and_then(|rig| rig.model());
        let has_clips = model.is_some_and(|model| !model.clips().is_empty());
        let clip = self.clip.as_deref().or((plays_first_clip && has_clips).then_some("0"));
        let clip_length = clip.map(|clip| scene.play_clip(clip, Cycle::Loop)).transpose()?;

        let startup = self.startup(&scene);
        let mut playback = Playback::new(scene);
        for path in &self.plugins {
            if let Some(warning) = playback.load(TextPlugin::open(path)?)?.warning() {
                warn(&format!("{}: {warning}", path.display()));
            }
        }
        if let Some(startup) = &startup {
            // Scripts see the values as they load. Only afterwards is it known which are read.
            self.values.apply(playback.scene_mut().registry_mut(), &|_| {})?;
            playback.start(startup)?;
        }
        let timelines = self.open_timelines(playback.scene(), warn)?;
        let end = timelines.iter().map(Timeline::end).reduce(f64::max);
        if let Some(end) = end.filter(|&end| end > LONGEST_TIMELINE) {
            return Err(Error::usage(format!(
                "a timeline ends at {end} seconds, and the limit is {LONGEST_TIMELINE}; count its time from 0"
            )));
        }
        for timeline in timelines {
            playback.replay(timeline);
        }
        self.values.apply(playback.scene_mut().registry_mut(), warn)?;
        Ok((playback, end.or(clip_length)))
    }

    /// How the stand-in simulator and the scripts start, if they do.
    pub(crate) fn startup(&self, scene: &Scene) -> Option<Startup> {
        let scripts = self.scripts.unwrap_or_else(|| scene.runs_scripts_by_default());
        let parks = scripts || self.parks && scene.aircraft.is_some();
        let state = self.state.or(parks.then_some(State::Parked));
        state.map(|state| Startup {
            state,
            scripts,
            xplane: self.xplane.clone(),
            log: self.log.clone(),
            tracing: self.tracing,
            is_implied: self.state.is_none() && !scripts,
            ..Startup::default()
        })
    }

    /// Whether anything that it names moves with time.
    pub(crate) fn is_timed(&self) -> bool {
        !self.timelines.is_empty() || !self.plugins.is_empty() || self.clip.is_some()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.plugins.iter().chain(&self.timelines).chain(&self.values.file).map(PathBuf::as_path)
    }

    fn open_timelines(&self, scene: &Scene, warn: Warn<'_>) -> Result<Vec<Timeline>, Error> {
        let mut timelines = Vec::new();
        for path in &self.timelines {
            let timeline = Timeline::open(path)?;
            for warning in timeline.warnings() {
                warn(&warning.to_string());
            }
            timelines.push(timeline);
        }
        if timelines.is_empty() {
            return Ok(timelines);
        }

        let columns: Vec<_> = timelines.iter().flat_map(Timeline::names).collect();
        if let Some(name) = self.stepped.iter().find(|name| !columns.contains(&name.as_str())) {
            return Err(Error::usage(format!(
                "--step: no timeline has a column {}",
                text::quote(name)
            )));
        }
        // One recording often serves many objects, so only what looks like a slip is told, unless
        // no column is of any use.
        let read_names = ReadNames::new(scene.registry());
        let mut told: Vec<_> = columns.iter().filter(|name| read_names.is_slip(name, 2)).collect();
        if told.is_empty() && !columns.iter().any(|name| read_names.contains(name)) {
            told = columns.iter().collect();
        }
        for name in told.into_iter().take(10) {
            read_names.warn_if_unread(name, warn);
        }

        let xplane = scene.xplane(self.xplane.as_deref())?;
        let is_integer =
            |name: &str| matches!(xplane.type_of(name), Some(Type::Int | Type::IntArray(_)));
        for timeline in &mut timelines {
            timeline.step(|name| {
                self.stepped.iter().any(|stepped| stepped == name) || is_integer(name)
            });
        }
        Ok(timelines)
    }
}

impl Scene {
    /// Plays a clip of its model over all layers, and returns the clip's length.
    pub(crate) fn play_clip(&mut self, clip: &str, cycle: Cycle) -> Result<f64, Error> {
        let rig =
            self.rig.as_mut().ok_or_else(|| Error::usage("--clip is for a model or a rig"))?;
        rig.play(clip, cycle).map_err(|error| Error::usage(format!("--clip: {error}")))
    }
}
