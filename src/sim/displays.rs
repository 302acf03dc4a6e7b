//! What the displays show at one moment, in a form that is quick to compare.

use indexmap::{IndexMap, IndexSet};

use crate::scene::panel::{Displays, TileHashes};

/// The name of a display, and the number of one of its tiles.
pub(crate) type DisplayTile = (String, usize);

#[derive(Debug, Default)]
pub(crate) struct DisplaySnapshot(IndexMap<String, (TileHashes, IndexSet<String>)>);

impl DisplaySnapshot {
    pub(crate) fn of(displays: &Displays) -> Self {
        let mut snapshot = Self::default();
        for (name, list) in displays {
            let texts = list.texts().into_iter().collect();
            snapshot.0.insert(name.clone(), (TileHashes::new(list), texts));
        }
        snapshot
    }

    pub(crate) fn tiles(&self, display: &str) -> Option<&TileHashes> {
        self.0.get(display).map(|(tiles, _)| tiles)
    }

    pub(crate) fn changed_tiles(&self, other: &Self) -> Vec<DisplayTile> {
        let mut changed = Vec::new();
        let none = TileHashes::default();
        for name in IndexSet::<_>::from_iter(self.0.keys().chain(other.0.keys())) {
            let [own, other] = [self, other].map(|snapshot| snapshot.tiles(name).unwrap_or(&none));
            changed.extend(own.changed(other).into_iter().map(|tile| (name.clone(), tile)));
        }
        changed
    }

    pub(crate) fn shows(&self, display: &str, text: &str) -> bool {
        self.0.get(display).is_some_and(|(_, texts)| texts.contains(text))
    }

    /// The texts of a display that the other snapshot lacks.
    pub(crate) fn new_texts(&self, display: &str, other: &Self) -> Vec<String> {
        let texts = self.0.get(display).into_iter().flat_map(|(_, texts)| texts);
        texts.filter(|text| !other.shows(display, text)).cloned().collect()
    }
}
