//! The scene as it runs, from one start to the next.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;

use super::Subject;
use super::displays::DrawnDisplays;
use super::hand::Hand;
use super::recording::Recording;
use super::session::Choices;
use super::trace::LiveTrace;
use crate::Error;
use crate::base::file;
use crate::project::{Lists, State};
use crate::scene::Scene;
use crate::sim::{DisplaySnapshot, Feeds, Playback, ScriptLog, Tracing};
use crate::tools::wiring::Place;

/// If scripts are slower than real time, the clock waits for them after so many frames in a row.
const MOST_FRAMES_AT_ONCE: f64 = 3.0;
/// Scripts set their switches in the first frames, and must not undo the user's there.
const SETTLING_FRAMES: u32 = 30;

pub(super) struct Flight {
    pub(super) playback: Playback,
    /// Whether the stand-in simulator ran from the start.
    pub(super) has_state: bool,
    pub(super) lists: Arc<Lists>,
    pub(super) warnings: Vec<String>,
    /// When the last timeline ends.
    pub(super) length: Option<f64>,
    /// Whether anything in it moves with time.
    pub(super) is_timed: bool,
    /// The seconds that have passed, but make no whole frame yet.
    backlog: f64,
    pub(super) trace: LiveTrace,
    /// There are none until somebody asks for them after the latest frame.
    displays: Option<Arc<DrawnDisplays>>,
    pub(super) recording: Recording,
    /// The name and the revision under which that was last saved, or is being saved.
    pub(super) saved: Option<(String, u64)>,
    /// What presses a control now.
    pub(super) hand: Option<Hand>,
    /// The commands that the user holds.
    pub(super) held: IndexSet<String>,
    /// The datarefs that the user has written. The next flight takes over their values.
    pub(super) written: IndexSet<String>,
    /// The text of the lines of scripts that have been shown.
    pub(super) source_lines: HashMap<Place, String>,
}

impl Flight {
    pub(super) fn start(
        subject: &Subject,
        scene: &Scene,
        choices: &Choices,
    ) -> Result<Self, Error> {
        let runs_scripts = cfg!(feature = "scripts") && file::has_extension(scene.path(), "acf");
        let feeds = Feeds {
            state: choices.state,
            clip: choices.clip.clone(),
            default_state: scene.aircraft().map(|_| State::Parked),
            scripts: subject.feeds.scripts.or(runs_scripts.then_some(true)),
            log: ScriptLog::default(),
            tracing: Tracing::Everything,
            ..subject.feeds.clone()
        };
        let mut playback = Playback::open(scene.clone(), &feeds.or_first_clip(scene))?;
        let mut flight = Self {
            trace: LiveTrace::new(&mut playback),
            has_state: playback.is_started,
            lists: playback.lists()?,
            warnings: scene.simplifications().collect(),
            length: if feeds.timelines.is_empty() { None } else { playback.length },
            is_timed: feeds.is_timed()
                || playback.has_scripts()
                || scene.rig().is_some()
                || scene.airport().is_some(),
            saved: None,
            displays: None,
            playback,
            backlog: 0.0,
            recording: Recording::default(),
            hand: None,
            held: IndexSet::new(),
            written: IndexSet::new(),
            source_lines: HashMap::new(),
        };
        flight.step();
        if flight.playback.has_scripts() && flight.length.is_none() {
            for _ in 0..SETTLING_FRAMES {
                flight.next_frame();
            }
        }
        Ok(flight)
    }

    pub(super) fn scene(&self) -> &Scene {
        self.playback.scene()
    }

    pub(super) fn time(&self) -> f64 {
        self.playback.time()
    }

    /// Lets time pass, but not beyond the end of a timeline that is still playing. Scripts get whole
    /// frames, as they do in a test.
    pub(super) fn pass(&mut self, seconds: f64) {
        let end = self.length.filter(|&end| self.time() < end).unwrap_or(f64::INFINITY);
        if !self.playback.has_scripts() {
            return self.run(|playback| playback.step((playback.time() + seconds).min(end)));
        }
        let period = 1.0 / self.playback.fps();
        self.backlog = (self.backlog + seconds).min(MOST_FRAMES_AT_ONCE * period);
        while self.backlog >= period && self.time() < end {
            self.backlog -= period;
            self.next_frame();
        }
    }

    pub(super) fn next_frame(&mut self) {
        self.run(Playback::next_frame);
    }

    /// Evaluates everything at the present time.
    pub(super) fn step(&mut self) {
        self.run(|playback| playback.step(playback.time()));
    }

    fn run(&mut self, frame: impl FnOnce(&mut Playback) -> Result<(), Error>) {
        if let Err(error) = frame(&mut self.playback) {
            self.warn(error.to_string());
        }
        self.trace.frame(&mut self.playback);
        self.displays = None;
    }

    pub(super) fn warn(&mut self, warning: String) {
        self.warnings.retain(|earlier| *earlier != warning);
        self.warnings.push(warning);
    }

    pub(super) fn displays(&mut self) -> Arc<DrawnDisplays> {
        let draw = || {
            self.playback.draw_panel();
            let lists = self.playback.scene().displays();
            let drawn = Arc::new(DrawnDisplays { snapshot: DisplaySnapshot::of(&lists), lists });
            self.trace.see_displays(&drawn, self.playback.time());
            drawn
        };
        Arc::clone(self.displays.get_or_insert_with(draw))
    }
}
