//! What all open pages share: the files, the flight, its clock and the values that the user gave.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::SharedSession;
use super::console::Console;
use super::datarefs::{self, DatarefRow};
use super::flight::Flight;
use super::loaded::LoadedScene;
use super::manifest::FirstView;
use crate::anim::analysis::span::lerp;
use crate::dataref::Source;
use crate::project::State;
use crate::scene::Scene;
use crate::tools::check::Finding;

/// Seconds for a sweep there and back.
const SWEEP: f64 = 4.0;

/// What the page's lists choose. `None` is the default.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(super) struct Choices {
    pub(super) livery: Option<String>,
    pub(super) state: Option<State>,
    pub(super) clip: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Choice {
    Livery(Option<String>),
    State(Option<State>),
    Clip(Option<String>),
}

/// What a page may ask of the thread that loads.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LoadRequest {
    /// Start a new flight, without what the user has written.
    Restart,
    /// Read the files again, for another livery.
    Repaint,
    /// Show the files as they are, whatever is wrong with them.
    Accept,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(super) struct PlayStatus {
    time: f64,
    /// When the last timeline ends.
    length: Option<f64>,
    pub(super) is_playing: bool,
    pub(super) sweep: Option<String>,
    pub(super) choices: Choices,
    links: Vec<String>,
    /// Why the picture is not that of the files as they are.
    trouble: Option<String>,
    can_accept: bool,
    /// What came of the latest order that has more to tell than the picture does.
    pub(super) notice: Option<String>,
}

pub(super) struct Session {
    pub(super) loaded: Arc<LoadedScene>,
    pub(super) flight: Flight,
    /// How often either has been replaced.
    pub(super) generation: u64,
    pub(super) first_view: FirstView,
    pub(super) rows: Vec<DatarefRow>,
    /// How often those have been listed.
    pub(super) listings: u64,
    /// How many names were published then.
    published: usize,
    /// The names that objects read before they were saved again, but no longer do.
    retired: HashSet<String>,
    /// Or why the check could not run. There are none until it first has.
    pub(super) findings: Option<Result<Vec<Finding>, String>>,
    pub(super) checks: u64,
    pub(super) console: Console,
    pub(super) status: PlayStatus,
    pub(super) request: Option<LoadRequest>,
    /// The clock starts when the first page has its picture.
    pub(super) waits_for_page: bool,
    /// By name, so that they outlast a flight. `None` takes back a value of the command line.
    given: IndexMap<String, Option<f64>>,
    swept: f64,
}

impl Session {
    pub(super) fn new(loaded: LoadedScene, flight: Flight, choices: Choices) -> Self {
        let is_linked = !flight.playback.links().is_empty();
        let mut session = Self {
            first_view: FirstView::new(flight.scene(), &loaded.drawing),
            status: PlayStatus {
                is_playing: flight.is_timed || is_linked,
                choices,
                ..PlayStatus::default()
            },
            waits_for_page: (flight.length.is_some() || flight.scene().airport().is_some())
                && !is_linked,
            loaded: Arc::new(loaded),
            flight,
            generation: 0,
            rows: Vec::new(),
            listings: 0,
            published: 0,
            retired: HashSet::new(),
            findings: None,
            checks: 0,
            console: Console::default(),
            request: None,
            given: IndexMap::new(),
            swept: 0.0,
        };
        session.list_datarefs();
        session.tick(0.0);
        session
    }

    fn list_datarefs(&mut self) {
        self.rows = datarefs::list(&mut self.flight, &self.loaded, &self.retired);
        self.published = self.flight.scene().registry().published().count();
        self.listings += 1;
    }

    /// Holds a dataref at a value, or with none hands it back to whatever else supplies it.
    pub(super) fn give(&mut self, name: &str, value: Option<f64>) {
        let registry = self.flight.playback.scene_mut().registry_mut();
        let Some(slot) = registry.find(name) else { return };
        if value.is_none() && registry.source(slot) != Some(Source::Host) {
            return;
        }
        match value {
            Some(value) => registry.set(slot, value),
            None => registry.release(Source::Host, slot),
        }
        self.given.insert(registry.name(slot), value);
        self.flight.trace.stop();
    }

    /// The file of values has changed, so all that it says counts again.
    pub(super) fn forget_releases(&mut self) {
        self.given.retain(|_, value| value.is_some());
    }

    /// Each dataref that the user or the command line holds at a value.
    fn held_values(&self) -> Vec<(String, f64)> {
        let registry = self.flight.scene().registry();
        let held =
            registry.slots_after(0).filter(|&slot| registry.source(slot) == Some(Source::Host));
        held.map(|slot| (registry.name(slot), registry.get(slot))).collect()
    }

    pub(super) fn reset(&mut self) {
        self.status.sweep = None;
        for (name, _) in self.held_values() {
            self.give(&name, None);
        }
    }

    pub(super) fn sweep(&mut self, name: Option<String>) {
        (self.status.sweep, self.swept) = (name, 0.0);
    }

    /// At the end of a timeline, playing starts it again.
    pub(super) fn play(&mut self, is_playing: bool) {
        if is_playing && self.has_ended() {
            self.request = Some(LoadRequest::Restart);
            self.waits_for_page = true;
        }
        self.status.is_playing = is_playing;
    }

    pub(super) fn has_ended(&self) -> bool {
        self.flight.length.is_some_and(|end| self.flight.time() >= end)
    }

    pub(super) fn choose(&mut self, choice: Choice) {
        let choices = &mut self.status.choices;
        match choice {
            Choice::Livery(livery) => {
                choices.livery = livery;
                self.request.get_or_insert(LoadRequest::Repaint);
                return;
            }
            Choice::State(state) => choices.state = state,
            Choice::Clip(clip) => choices.clip = clip,
        }
        self.request = Some(LoadRequest::Restart);
    }

    pub(super) fn tick(&mut self, seconds: f64) {
        if let Some(name) = self.status.sweep.clone() {
            self.swept += seconds / SWEEP;
            let part = 1.0 - (2.0 * self.swept.fract() - 1.0).abs();
            let row = self.rows.iter().find(|row| row.name == name);
            self.give(&name, row.map(|row| lerp(row.span, part)));
        }
        if self.status.is_playing && !self.waits_for_page {
            // The clock stops once at the end of a timeline. A control that is operated starts it again.
            let had_ended = self.has_ended();
            self.flight.pass(seconds);
            self.status.is_playing = had_ended || !self.has_ended();
        } else if self.status.sweep.is_some() || !self.status.links.is_empty() {
            self.flight.step();
        }
        self.show_instances();
        self.console.read(&mut self.flight);
        if self.flight.scene().registry().published().count() != self.published {
            self.list_datarefs();
        }
        self.status.time = self.flight.time();
        self.status.length = self.flight.length;
        self.status.links = self.flight.playback.links();
    }

    pub(super) fn set_trouble(&mut self, trouble: Option<String>, can_accept: bool) {
        (self.status.trouble, self.status.can_accept) = (trouble, can_accept);
    }

    /// Shows other files. Without a new flight, the present one runs on with their objects.
    pub(super) fn replace(
        &mut self,
        loaded: Arc<LoadedScene>,
        flight: Option<Flight>,
        keeps_writes: bool,
    ) {
        let read_by = |scene: &Scene| -> HashSet<String> {
            scene.registry().wanted().map(|slot| scene.registry().name(slot)).collect()
        };
        match flight {
            Some(flight) => self.restart(flight, keeps_writes),
            None => {
                self.retired.extend(read_by(&self.loaded.scene));
                self.retired = &self.retired - &read_by(&loaded.scene);
                self.flight.playback.take_objects_of(&loaded.scene);
                self.flight.trace.rebind(&mut self.flight.playback);
            }
        }
        (self.loaded, self.generation) = (loaded, self.generation + 1);
        self.list_datarefs();
        for (name, value) in self.given.clone() {
            self.give(&name, value);
        }
        self.flight.step();
        self.show_instances();
    }

    /// The drawing follows the instances that plugins make.
    fn show_instances(&mut self) {
        if self.loaded.scene.members().len() != self.flight.scene().members().len() {
            self.loaded =
                self.loaded.with_instances_of(self.flight.scene(), &self.status.choices).into();
            self.generation += 1;
        }
    }

    fn restart(&mut self, flight: Flight, keeps_writes: bool) {
        self.flight.release();
        let mut earlier = std::mem::replace(&mut self.flight, flight);
        self.flight.playback.take_links_of(&mut earlier.playback);
        if !keeps_writes {
            earlier.written.clear();
        }
        for name in &earlier.written {
            let value = earlier.playback.read(name);
            if value == self.flight.playback.read(name) {
                self.flight.written.insert(name.clone());
            } else {
                // The scripts may no longer have it, or take writes to it.
                _ = self.flight.write(name, value);
            }
        }
        self.retired.clear();
        self.status.notice = None;
        self.console.restart(self.flight.playback.has_scripts());
    }

    /// Saves what the user has done in this flight. That repeats it, so it is done on another thread.
    pub(super) fn save_test(&mut self, name: String, shared: SharedSession) {
        let startup = self.flight.playback.startup.clone();
        if !startup.scripts {
            return;
        }
        let version = Some((name.clone(), self.flight.recording.revision));
        if std::mem::replace(&mut self.flight.saved, version.clone()) == version {
            return;
        }
        let recording = self.flight.recording.clone();
        let loaded = self.loaded.unstarted();
        let held = self.held_values();
        let time = self.flight.time();
        self.status.notice = Some("Repeating the steps from a fresh start…".into());
        std::thread::spawn(move || {
            let path = loaded.scene.path().with_extension("clicks.test.toml");
            let saved = recording.save(&name, (&loaded.scene, &startup, &held), time, &path);
            let mut session = shared.lock();
            if saved.is_err() {
                session.flight.saved = None;
            }
            session.status.notice = Some(match saved {
                Ok(()) => format!("The test was added to {}.", path.display()),
                Err(error) => format!("The test was not saved: {error}"),
            });
        });
    }
}
