//! Every value in every frame of a run in which nothing is touched.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::FPS;
use crate::Error;
use crate::dataref::Slot;
use crate::scene::{Control, Scene};
use crate::sim::{
    Connections, DisplaySnapshot, DisplayTile, Playback, SlotChanges, Snapshot, Startup, Tracing,
};

/// The frames before a control is touched. Scripts often set their switches in these.
pub(super) const SETTLING_FRAMES: usize = 40;
/// How many frames are recorded in all.
pub(super) const FRAMES: usize = SETTLING_FRAMES + 420;

pub(super) struct ControlRun {
    /// The scene to start trials from. It has the baseline's slots, so their numbers agree.
    pub(super) scene: Scene,
    /// What changed in each frame. The first entry has every value at the start.
    pub(super) frames: Arc<[SlotChanges]>,
    /// What changes after the aircraft has settled, although nothing is touched.
    pub(super) restless: HashSet<Slot>,
    /// What depends on random numbers. A control that draws one changes it all, by no design.
    pub(super) random: HashSet<Slot>,
    /// By the frames after which they were drawn.
    pub(super) displays: Arc<HashMap<usize, DisplaySnapshot>>,
    pub(super) random_tiles: HashSet<DisplayTile>,
    /// The identity of each error that comes anyway, as if it had come without end.
    pub(super) errors: HashMap<String, usize>,
}

impl ControlRun {
    /// How many frames the scripts take to put the controls' own datarefs where they stay.
    pub(super) fn frames_to_set_switches(&self, controls: &[Control]) -> usize {
        const FEWEST: usize = 8;
        let slots = controls
            .iter()
            .flat_map(Control::names)
            .filter_map(|name| self.scene.registry().find(name));
        let switches: HashSet<_> = slots.filter(|slot| !self.restless.contains(slot)).collect();
        let sets_switch =
            |changes: &SlotChanges| changes.iter().any(|(slot, _)| switches.contains(slot));
        let last = self.frames[..=SETTLING_FRAMES].iter().rposition(sets_switch);
        last.map_or(FEWEST, |last| (last + 2).clamp(FEWEST, SETTLING_FRAMES))
    }

    pub(super) fn record(scene: &Scene, startup: &Startup) -> Result<(Self, Connections), Error> {
        let mut playback = Playback::fresh(scene, startup, FPS, Tracing::Everything)?;
        let twin = || Playback::fresh(scene, startup, FPS, Tracing::Off);
        let (frames, twin_frames) = rayon::join(
            || record(&mut playback, |playback| playback.set_tracing(Tracing::Changes)),
            || record(&mut twin()?, Playback::skip_random_number),
        );
        let ((frames, displays), (twin_frames, twin_displays)) = (frames?, twin_frames?);
        let mut random_tiles = HashSet::new();
        for (frame, snapshot) in &displays {
            random_tiles.extend(
                twin_displays.get(frame).into_iter().flat_map(|twin| snapshot.changed_tiles(twin)),
            );
        }

        let mut random = HashSet::new();
        let [mut values, mut twin_values] = [Snapshot::default(), Snapshot::default()];
        for (changes, twin_changes) in frames.iter().zip(&twin_frames) {
            values.apply(changes);
            twin_values.apply(twin_changes);
            let changed = changes.iter().chain(twin_changes).map(|&(slot, _)| slot);
            random.extend(changed.filter(|&slot| values.get(slot) != twin_values.get(slot)));
        }

        let connections = Connections::new(&mut playback);
        let mut scene = scene.clone();
        scene.registry_mut().add_slots_of(playback.scene().registry());
        let restless =
            frames[SETTLING_FRAMES + 1..].iter().flatten().map(|&(slot, _)| slot).collect();
        let errors =
            connections.faults.iter().map(|fault| (fault.error.identity(), usize::MAX)).collect();
        Ok((
            Self {
                scene,
                frames: frames.into(),
                restless,
                random,
                displays: displays.into(),
                random_tiles,
                errors,
            },
            connections,
        ))
    }
}

fn record(
    playback: &mut Playback,
    when_settled: impl Fn(&mut Playback),
) -> Result<(Vec<SlotChanges>, HashMap<usize, DisplaySnapshot>), Error> {
    let mut displays = HashMap::new();
    let mut values = Snapshot::default();
    let mut frames = vec![values.follow(playback.scene().registry())];
    for frame in 1..=FRAMES {
        playback.next_frame()?;
        if frame == SETTLING_FRAMES {
            when_settled(playback);
        }
        frames.push(values.follow(playback.scene().registry()));
        if playback.is_drawing_frame() {
            displays.insert(frame, DisplaySnapshot::of(&playback.scene().displays()));
        }
    }
    Ok((frames, displays))
}
