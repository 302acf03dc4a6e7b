//! Sees what follows a control in an aircraft that somebody is operating by hand.
//!
//! There is no untouched run to compare with here. So an effect is whatever changes soon after the
//! control is touched, unless it was changing at a pace of its own before.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::displays::DrawnDisplays;
use crate::dataref::{Slot, split_index};
use crate::scene::{Control, Parts};
use crate::sim::{Activity, Connections, DisplayTile, Observer, Playback, Snapshot, Tracing};
use crate::tools::wiring::{ControlReport, Report};

/// A control is watched for so many seconds after it was last touched, or had a new effect.
const QUIET: f64 = 3.0;
/// And for at most so many after it was last touched, while what it changed is still on its way.
const LONGEST: f64 = 20.0;
/// For so many frames after a start or a touch, each read is traced too, which is slow.
const CLOSELY_TRACED_FRAMES: u32 = 3;

/// The errors of scripts that were there before a control was touched, each as a line of text.
#[derive(Debug, Default, serde::Serialize)]
pub(super) struct StandingErrors {
    /// Those that keep a script from acting on what the control changed.
    own: Vec<String>,
    /// Those that recur in other scripts.
    others: Vec<String>,
}

pub(super) struct LiveTrace {
    /// It has no controls, but knows where each name leads.
    report: Report,
    parts: Arc<Parts>,
    values: Snapshot,
    /// The times of each dataref's last two changes, the latest first.
    changed_at: HashMap<Slot, [f64; 2]>,
    displays: Arc<DrawnDisplays>,
    tile_changed_at: HashMap<DisplayTile, [f64; 2]>,
    close_frames_left: u32,
    touch: Option<Touch>,
}

/// Of the control that was touched last.
struct Touch {
    control: Control,
    observer: Observer,
    displays_before: Arc<DrawnDisplays>,
    at: f64,
    watched_until: f64,
}

/// Whether what changed at these times, the latest first, is still changing at that pace.
fn keeps_its_pace([latest, previous]: [f64; 2], now: f64) -> bool {
    previous > 0.0 && now - latest < (2.5 * (latest - previous)).clamp(0.25, 5.0)
}

impl LiveTrace {
    /// The playback was started with full tracing.
    pub(super) fn new(playback: &mut Playback) -> Self {
        Self {
            report: Report::new(Connections::new(playback), QUIET),
            parts: Arc::new(Parts::new(playback.scene())),
            values: Snapshot::of(playback.scene().registry()),
            changed_at: HashMap::new(),
            displays: Arc::default(),
            tile_changed_at: HashMap::new(),
            close_frames_left: CLOSELY_TRACED_FRAMES,
            touch: None,
        }
    }

    /// The scene has other objects now.
    pub(super) fn rebind(&mut self, playback: &mut Playback) {
        let earlier = std::mem::replace(self, Self::new(playback));
        self.report.connections.trace.merge(earlier.report.connections.trace);
        self.changed_at = earlier.changed_at;
    }

    /// Starts to watch a control, unless it is `continued` and that one is still being watched.
    pub(super) fn begin(&mut self, playback: &mut Playback, control: &Control, is_continued: bool) {
        let time = playback.time();
        let earlier = self.touch.as_ref().filter(|touch| touch.control.is_same(control));
        if is_continued && earlier.is_some_and(|touch| time - touch.at < 1.0) {
            return;
        }
        let mut observer = Observer::new(playback, Arc::clone(&self.parts));
        observer.control = Some(control.clone());
        for (slot, &times) in &self.changed_at {
            let is_own_effect =
                earlier.is_some_and(|touch| touch.observer.seen.effects.contains_key(slot));
            if keeps_its_pace(times, time) && !is_own_effect {
                observer.unrelated.insert(*slot);
            }
        }
        for (tile, &times) in &self.tile_changed_at {
            // Each of many keys writes on the same line of a screen.
            let was_an_effect =
                self.touch.as_ref().is_some_and(|touch| touch.observer.seen.tiles.contains(tile));
            if keeps_its_pace(times, time) && !was_an_effect {
                observer.unrelated_tiles.insert(tile.clone());
            }
        }
        self.report.connections.update(playback);
        let control = control.clone();
        let displays_before = Arc::clone(&self.displays);
        self.touch = Some(Touch {
            control,
            observer,
            displays_before,
            at: time,
            watched_until: time + QUIET,
        });
    }

    /// Does something to the watched control. Returns the names of what changed at once, other than by
    /// a script.
    pub(super) fn act(
        &mut self,
        playback: &mut Playback,
        action: impl FnOnce(&mut Playback),
    ) -> Vec<String> {
        let Some(touch) = &mut self.touch else {
            action(playback);
            return Vec::new();
        };
        (touch.at, touch.watched_until) = (playback.time(), playback.time() + QUIET);
        let changed = touch.observer.act(playback, action);
        playback.set_tracing(Tracing::Everything);
        self.close_frames_left = CLOSELY_TRACED_FRAMES;
        changed.into_iter().map(|slot| playback.scene().registry().name(slot)).collect()
    }

    /// Something other than a control was changed, whose effects must not be taken for the control's.
    pub(super) fn stop(&mut self) {
        if let Some(touch) = &mut self.touch {
            touch.watched_until = f64::MIN;
        }
    }

    /// A frame has run.
    pub(super) fn frame(&mut self, playback: &mut Playback) {
        let time = playback.time();
        for (slot, _) in self.values.follow(playback.scene().registry()) {
            let times = self.changed_at.entry(slot).or_default();
            *times = [time, times[0]];
        }
        if let Some(touch) = &mut self.touch {
            if playback.is_pressed() {
                (touch.at, touch.watched_until) = (time, time + QUIET);
            }
            if time <= touch.watched_until {
                let patience = match touch.observer.look(playback) {
                    Activity::New => QUIET,
                    Activity::Changing | Activity::Creeping => 0.1,
                    Activity::Quiet => 0.0,
                };
                if patience > 0.0 {
                    touch.watched_until =
                        touch.watched_until.max(time + patience).min(touch.at + LONGEST);
                }
                self.report.connections.trace.merge(touch.observer.seen.take_trace());
            }
        }
        self.report.connections.trace.merge(playback.take_trace());
        self.close_frames_left = self.close_frames_left.saturating_sub(1);
        if self.close_frames_left == 0 {
            let tracing = if self.is_watching(playback) { Tracing::Changes } else { Tracing::Off };
            playback.set_tracing(tracing);
        }
    }

    /// The displays have been drawn.
    pub(super) fn see_displays(&mut self, now: &Arc<DrawnDisplays>, time: f64) {
        let earlier = std::mem::replace(&mut self.displays, Arc::clone(now));
        for tile in now.snapshot.changed_tiles(&earlier.snapshot) {
            let times = self.tile_changed_at.entry(tile).or_default();
            *times = [time, times[0]];
        }
        if let Some(touch) = self.touch.as_mut().filter(|touch| time <= touch.watched_until) {
            touch.observer.look_at_displays(&now.snapshot, &touch.displays_before.snapshot);
        }
    }

    /// What was touched has turned out to be no control.
    pub(super) fn forget(&mut self) {
        self.touch = None;
    }

    pub(super) fn is_watching(&self, playback: &Playback) -> bool {
        self.touch.as_ref().is_some_and(|touch| playback.time() <= touch.watched_until)
    }

    /// What the control that was touched last has caused so far.
    pub(super) fn report(&self, playback: &Playback) -> Option<ControlReport> {
        let Touch { control, observer, .. } = self.touch.as_ref()?;
        Some(self.report.control(
            control,
            &observer.seen,
            playback.startup.state,
            &Default::default(),
        ))
    }

    /// A switch can move although the script behind it fails in each frame, or has stopped.
    pub(super) fn standing_errors(&self, playback: &Playback) -> StandingErrors {
        let mut errors = StandingErrors::default();
        let Some(Touch { control, observer, .. }) = &self.touch else { return errors };
        let connections = &self.report.connections;
        let trace = &self.report.connections.trace;
        let mut scripts = HashSet::<&Path>::new();
        for name in
            control.keys().chain(observer.seen.effects.values().map(|effect| effect.name.clone()))
        {
            let uses = trace.names.get(split_index(&name).0).into_iter().flatten();
            scripts.extend(uses.map(|(_, line, _)| &*line.path));
        }
        for fault in playback.startup.log.errors() {
            let error = &fault.error;
            let is_an_effect = observer.seen.errors.iter().any(|caused| caused.error == *error);
            let (Some(path), false) = (error.path(), is_an_effect) else { continue };
            let recurs = observer
                .errors_before
                .get(&error.identity())
                .is_some_and(|&before| fault.count > before);
            let has_stopped = trace.stopped.contains(path)
                || trace.unfinished.iter().any(|script| script == path);
            let file = connections.relative(path).display();
            let line = error.line().unwrap_or(1);
            let text = format!("{file}:{line}: {}", error.message());
            if scripts.contains(path) && (recurs || has_stopped) {
                errors.own.push(text);
            } else if recurs {
                errors.others.push(text);
            }
        }
        errors
    }
}
