//! What feeds a scene over time, as a user names it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::plugin::TextPlugin;
use super::{Playback, ScriptLog, Startup, Tracing, Value};
use crate::Error;
use crate::base::{file, text};
use crate::dataref::{Type, is_stock};
use crate::formats::timeline::{LONGEST_TIMELINE, Timeline};
use crate::project::{Project, State};
use crate::scene::Scene;
use crate::scene::values::ReadNames;
use crate::skeleton::Cycle;

/// The most names of one file that a warning is given for.
const MOST_TOLD: usize = 10;

/// What plays a scene, for [`Playback::open`] and the tools. Each field is a flag of `objanim run`.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Feeds {
    /// The clip of a model to loop, by its name or its number.
    pub clip: Option<String>,
    /// Text plugins, or `sam.xml` files.
    pub plugins: Vec<PathBuf>,
    /// Timelines to replay.
    pub timelines: Vec<PathBuf>,
    /// The timelines' columns that are not to be interpolated.
    pub stepped: Vec<String>,
    /// Datarefs with the values at which they are held.
    pub values: Vec<(String, f64)>,
    /// A JSON object of more such names and numbers, which `values` outranks.
    pub values_file: Option<PathBuf>,
    /// Whether an aircraft's scripts run. `None` leaves that to its `objanim.toml`.
    pub scripts: Option<bool>,
    /// As [`Startup::native`]. An aircraft's scripts then run too, unless `scripts` says otherwise.
    pub native: bool,
    /// How the stand-in simulator starts. With scripts, the default is parked.
    pub state: Option<State>,
    /// The default without scripts. With none, the stand-in starts only if it is operated.
    pub default_state: Option<State>,
    /// As [`Startup::values`].
    pub start: Vec<(String, Value)>,
    /// As [`Startup::xplane`].
    pub xplane: Option<PathBuf>,
    /// Lists of the names of plugins that are not there.
    pub datarefs: Vec<PathBuf>,
    /// Receives the scripts' errors and what they print.
    pub log: ScriptLog,
    pub(crate) tracing: Tracing,
}

impl Feeds {
    /// How the stand-in simulator and the scripts start under the project that a scene lies in.
    pub(crate) fn startup(&self, scene: &Scene) -> Result<Startup, Error> {
        let mut project = match Project::of(scene.path(), self.xplane.as_deref()) {
            // Nothing in the settings bears on an object that is only posed.
            Err(_) if scene.aircraft().is_none() && self.state.is_none() => Project::default(),
            found => found?,
        };
        project.check.datarefs.extend_from_slice(&self.datarefs);
        let is_aircraft = scene.aircraft().is_some();
        let scripts =
            self.scripts.or(self.native.then_some(is_aircraft && cfg!(feature = "scripts")));
        let (scripts, state) = project.start(
            is_aircraft,
            scripts,
            self.state.or(self.native.then_some(State::Parked)),
        );
        if scripts {
            for plugin in &project.check.plugins {
                TextPlugin::open(plugin)?.declare(&mut project.declared)?;
            }
        }
        // Nobody has asked for this state, so a broken X-Plane folder must not stand in its way.
        if state.is_none() && self.default_state == Some(State::Parked) && project.lists().is_err()
        {
            project = Project::default();
        }
        Ok(Startup {
            state: state.or(self.default_state).unwrap_or(State::Zero),
            scripts,
            native: self.native,
            xplane: project.xplane.clone(),
            values: self.start.clone(),
            log: self.log.clone(),
            tracing: self.tracing,
            counts_lines: false,
            trees: Arc::default(),
            cache: Some((Arc::new(project), Arc::default())),
        })
    }

    /// The same, but a model that is given no clip plays its first.
    pub(crate) fn or_first_clip(&self, scene: &Scene) -> Self {
        let model = scene.rig().filter(|rig| rig.is_bare).and_then(|rig| rig.model());
        let has_clips = model.is_some_and(|model| !model.clips().is_empty());
        Self { clip: self.clip.clone().or(has_clips.then(|| "0".into())), ..self.clone() }
    }

    /// Whether anything that it names moves with time.
    pub(crate) fn is_timed(&self) -> bool {
        !self.timelines.is_empty() || !self.plugins.is_empty() || self.clip.is_some()
    }

    /// Whether it asks for the stand-in simulator, whatever the project says.
    pub(crate) fn starts_simulator(&self) -> bool {
        self.state.or(self.default_state).is_some()
            || self.scripts == Some(true)
            || self.native
            || !self.start.is_empty()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        let files = self.plugins.iter().chain(&self.timelines).chain(&self.datarefs);
        files.chain(&self.values_file).map(PathBuf::as_path)
    }

    /// Those of the file, and then the others.
    pub(crate) fn all_values(&self) -> Result<Vec<(String, f64)>, Error> {
        let mut values = Vec::new();
        if let Some(path) = &self.values_file {
            let json = file::read_text(path)?;
            let expected = "one object of names and numbers";
            values.extend(file::parse_json::<IndexMap<String, f64>>(path, &json, expected)?);
        }
        values.extend_from_slice(&self.values);
        Ok(values)
    }
}

impl Playback {
    /// Loads and starts all that `feeds` names, as the commands do. Warnings become
    /// [news](Self::news).
    pub fn open(mut scene: Scene, feeds: &Feeds) -> Result<Self, Error> {
        // The stand-in puts the gear of a parked aircraft down.
        let parked = scene.has_parked_aircraft().then_some(State::Parked);
        let feeds = &Feeds { default_state: feeds.default_state.or(parked), ..feeds.clone() };
        let clip =
            feeds.clip.as_ref().map(|clip| scene.play_clip(clip, Cycle::Loop)).transpose()?;
        let startup = feeds.startup(&scene)?;
        let values = feeds.all_values()?;
        let mut playback = Self::new(scene);
        playback.open_plugins(feeds)?;
        for (name, value) in &values {
            playback.scene_mut().set(name, *value);
        }
        if startup.scripts || feeds.starts_simulator() {
            playback.start(&startup)?;
        }
        playback.startup = startup;
        playback.length = playback.open_timelines(feeds)?.or(clip);

        // A file of values often serves several objects, so only what looks like a slip is told.
        let read_names = ReadNames::new(playback.world.scene.registry());
        let (from_file, given) = values.split_at(values.len() - feeds.values.len());
        let slips =
            from_file.iter().filter(|(name, _)| read_names.is_slip(name, 1)).take(MOST_TOLD);
        let mut told = Vec::from_iter(given.iter().chain(slips).map(|(name, _)| name));
        told.retain(|name| !playback.is_read_unseen(name));
        playback.news.extend(told.into_iter().filter_map(|name| read_names.warning(name)));
        Ok(playback)
    }

    /// Whether a script, an instrument or the stand-in simulator may read a name, though no object does.
    pub(crate) fn is_read_unseen(&self, name: &str) -> bool {
        let slots = self.scene().registry().slots_of(name);
        self.world.scripts.has_found(name)
            || self.world.sdk.has_found(name)
            || self.scene().panel().reads(name)
            || self
                .world
                .airport
                .as_ref()
                .is_some_and(|airport| airport.follows(name, self.scene()))
            || slots.into_iter().any(|slot| self.world.simulator.knows(slot))
    }

    pub(crate) fn open_plugins(&mut self, feeds: &Feeds) -> Result<(), Error> {
        for path in &feeds.plugins {
            if let Some(warning) = self.load(TextPlugin::open(path)?)?.warning() {
                self.news.push(format!("{}: {warning}", path.display()));
            }
        }
        Ok(())
    }

    /// Returns the time at which the last one ends.
    pub(crate) fn open_timelines(&mut self, feeds: &Feeds) -> Result<Option<f64>, Error> {
        let timelines: Vec<_> =
            feeds.timelines.iter().map(Timeline::open).collect::<Result<_, _>>()?;
        let Some(end) = timelines.iter().map(Timeline::end).reduce(f64::max) else {
            return Ok(None);
        };
        self.news.extend(timelines.iter().flat_map(Timeline::warnings).map(Error::to_string));
        if end > LONGEST_TIMELINE {
            return Err(Error::usage(format!(
                "a timeline ends at {end} seconds, and the limit is {LONGEST_TIMELINE}; count its time from 0"
            )));
        }
        let columns: Vec<_> = timelines.iter().flat_map(Timeline::names).collect();
        if let Some(name) = feeds.stepped.iter().find(|name| !columns.contains(&name.as_str())) {
            return Err(Error::usage(format!(
                "no timeline has a column {} to step",
                text::quote(name)
            )));
        }
        // One recording often serves many objects, so only what looks like a slip is told, unless
        // no column is of any use.
        let read_names = ReadNames::new(self.world.scene.registry());
        let mut told: Vec<_> = columns.iter().filter(|name| read_names.is_slip(name, 2)).collect();
        if told.is_empty()
            && !columns.iter().any(|name| read_names.contains(name) || self.is_read_unseen(name))
        {
            told = columns.iter().collect();
        }
        told.retain(|name| !self.is_read_unseen(name));
        let mut warnings = IndexMap::new();
        for name in told {
            warnings.extend(read_names.warning(name).map(|warning| (name, warning)));
        }
        if self.is_started && self.startup.state != State::Zero {
            for name in columns.iter().filter(|name| is_stock(name)) {
                warnings.extend(
                    self.require_name(name)
                        .err()
                        .map(|error| (name, format!("in a timeline, {}", error.message()))),
                );
            }
        }
        self.news.extend(warnings.into_values().take(MOST_TOLD));

        let lists = self.lists()?;
        for mut timeline in timelines {
            timeline.step(|name| {
                let is_integer = lists.xplane.type_of(name).is_some_and(Type::is_integer);
                is_integer || feeds.stepped.iter().any(|stepped| stepped == name)
            });
            self.replay(timeline);
        }
        Ok(Some(end))
    }
}
