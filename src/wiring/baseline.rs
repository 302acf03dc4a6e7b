//! Every value in every frame of a run in which nothing is touched.

use std::collections::HashSet;

use super::FPS;
use super::signal::{self, Signal, Values};
use crate::Error;
use crate::dataref::Slot;
use crate::scene::{Connections, Control, Playback, Scene, ScriptLog, Startup, State};
use crate::script::Tracing;

/// The frames before a control is touched. Scripts often set their switches in these.
pub(super) const SETTLING_FRAMES: usize = 40;
/// How many frames are recorded in all.
pub(super) const FRAMES: usize = SETTLING_FRAMES + 420;

pub(super) struct Baseline {
    pub(super) state: State,
    /// The scene to start trials from. It has the baseline's slots, so their numbers agree.
    pub(super) scene: Scene,
    /// The names of the published strings.
    pub(super) texts: Vec<String>,
    /// What changed in each frame. The first entry has every value at the start.
    pub(super) frames: Vec<Vec<(Signal, f64)>>,
    /// The signals that change after the aircraft has settled, although nothing is touched.
    pub(super) restless: HashSet<Signal>,
    /// Those that depend on random numbers. A control that draws one changes them all, by no design.
    pub(super) random: HashSet<Signal>,
    /// The datarefs that only the stand-in simulator keeps in step, for nobody.
    idle: HashSet<Slot>,
    /// The identity of each error that comes anyway.
    pub(super) errors: HashSet<String>,
    pub(super) accesses_per_frame: usize,
}

/// Starts the aircraft with a log of its own.
pub(super) fn start(
    scene: &Scene,
    startup: &Startup,
    tracing: Tracing,
) -> Result<(Playback, ScriptLog), Error> {
    let startup = Startup { tracing, log: ScriptLog::default(), ..startup.clone() };
    let mut playback = Playback::new(scene.clone());
    playback.start(&startup)?;
    Ok((playback, startup.log))
}

pub(super) fn time_of(frame: usize) -> f64 {
    frame as f64 / FPS
}

impl Baseline {
    /// How many frames the scripts take to put the controls' own datarefs where they stay.
    pub(super) fn frames_to_set_switches(&self, controls: &[&Control]) -> usize {
        const FEWEST: usize = 8;
        let slots = controls
            .iter()
            .flat_map(|control| control.names())
            .filter_map(|name| self.scene.registry().find(name));
        let switches: HashSet<_> =
            slots.map(Signal::Number).filter(|signal| !self.restless.contains(signal)).collect();
        let last = self.frames[..=SETTLING_FRAMES]
            .iter()
            .rposition(|changes| changes.iter().any(|(signal, _)| switches.contains(signal)));
        last.map_or(FEWEST, |last| (last + 2).clamp(FEWEST, SETTLING_FRAMES))
    }

    pub(super) fn is_idle(&self, signal: Signal) -> bool {
        matches!(signal, Signal::Number(slot) if self.idle.contains(&slot))
    }

    pub(super) fn record(scene: &Scene, startup: &Startup) -> Result<(Self, Connections), Error> {
        let (mut playback, log) = start(scene, startup, Tracing::Everything)?;
        let texts = signal::texts(playback.scene().registry());
        let (frames, twin_frames) = rayon::join(
            || record(&mut playback, &texts, |playback| playback.set_tracing(Tracing::Changes)),
            || {
                record(
                    &mut start(scene, startup, Tracing::Off)?.0,
                    &texts,
                    Playback::skip_random_number,
                )
            },
        );
        let (frames, twin_frames) = (frames?, twin_frames?);

        let mut random = HashSet::new();
        let [mut values, mut twin_values] = [(); 2].map(|()| Values::default());
        for (changes, twin_changes) in frames.iter().zip(&twin_frames) {
            values.apply(changes);
            twin_values.apply(twin_changes);
            let changed = changes.iter().chain(twin_changes).map(|&(signal, _)| signal);
            random.extend(changed.filter(|&signal| values.get(signal) != twin_values.get(signal)));
        }

        let connections = playback.connections(&log);
        let accesses_per_frame = connections.trace.accesses / SETTLING_FRAMES;
        let mut scene = scene.clone();
        scene.registry_mut().add_slots_of(playback.scene().registry());
        let restless =
            frames[SETTLING_FRAMES + 1..].iter().flatten().map(|&(signal, _)| signal).collect();
        let errors = connections.errors.iter().map(Error::identity).collect();
        Ok((
            Self {
                state: startup.state,
                scene,
                texts,
                frames,
                restless,
                random,
                idle: playback.idle_echoes().collect(),
                errors,
                accesses_per_frame,
            },
            connections,
        ))
    }
}

fn record(
    playback: &mut Playback,
    texts: &[String],
    when_settled: impl Fn(&Playback),
) -> Result<Vec<Vec<(Signal, f64)>>, Error> {
    let (mut values, mut frames) = (Values::default(), Vec::new());
    for frame in 0..=FRAMES {
        if frame > 0 {
            playback.step(time_of(frame))?;
        }
        if frame == SETTLING_FRAMES {
            when_settled(playback);
        }
        let changes = values.differences(playback.scene().registry(), texts);
        values.apply(&changes);
        frames.push(changes);
    }
    Ok(frames)
}
