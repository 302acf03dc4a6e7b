//! All that a run showed, frame by frame, for another run to be compared with.

use std::collections::{HashMap, HashSet};

use super::{DisplaySnapshot, DisplayTile, Playback, SlotChanges, Snapshot};
use crate::Error;
use crate::dataref::Slot;

#[derive(Default)]
pub(crate) struct RecordedRun {
    /// What changed in each frame. The first that has anything gives every value.
    pub(crate) frames: Vec<SlotChanges>,
    /// These two are by the number of the frame.
    pub(super) displays: HashMap<usize, DisplaySnapshot>,
    pub(super) random_states: HashMap<usize, u64>,
}

/// The datarefs and the parts of displays in which two runs differ.
#[derive(Clone, Default)]
pub(crate) struct RunDifferences {
    pub(crate) slots: HashSet<Slot>,
    pub(crate) tiles: HashSet<DisplayTile>,
}

impl RecordedRun {
    /// Lets so many frames pass.
    pub(crate) fn of(playback: &mut Playback, count: usize) -> Result<Self, Error> {
        let mut values = Snapshot::default();
        let mut run =
            Self { frames: vec![SlotChanges::new(); playback.frame()], ..Self::default() };
        run.frames.push(values.follow(playback.scene().registry()));
        for _ in 0..count {
            playback.next_frame()?;
            run.frames.push(values.follow(playback.scene().registry()));
            run.random_states.insert(playback.frame(), playback.world.scripts.random_state());
            if playback.is_drawing_frame() {
                run.displays
                    .insert(playback.frame(), DisplaySnapshot::of(&playback.scene().displays()));
            }
        }
        Ok(run)
    }

    pub(crate) fn differences(&self, other: &Self) -> RunDifferences {
        let (mut differences, [mut values, mut others]) =
            (RunDifferences::default(), <[Snapshot; 2]>::default());
        for (changes, other_changes) in self.frames.iter().zip(&other.frames) {
            values.apply(changes);
            others.apply(other_changes);
            let changed = changes.iter().chain(other_changes).map(|&(slot, _)| slot);
            differences.slots.extend(changed.filter(|&slot| values.get(slot) != others.get(slot)));
        }
        for (frame, snapshot) in &self.displays {
            differences.tiles.extend(
                other
                    .displays
                    .get(frame)
                    .into_iter()
                    .flat_map(|other| snapshot.changed_tiles(other)),
            );
        }
        differences
    }
}
