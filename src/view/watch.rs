//! Notices that files have changed. It polls, which works alike on every system and disk.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

const PERIOD: Duration = Duration::from_millis(200);

type Stamp = Option<(u64, Option<SystemTime>)>;

pub(super) struct Watch {
    stamps: HashMap<PathBuf, Stamp>,
    looked: Instant,
    is_changing: bool,
}

pub(super) fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|it| (it.len(), it.modified().ok()))
}

impl Watch {
    pub(super) fn new(paths: impl Iterator<Item = PathBuf>) -> Self {
        let mut watch = Self { stamps: HashMap::new(), looked: Instant::now(), is_changing: false };
        watch.add(paths);
        watch
    }

    pub(super) fn add(&mut self, paths: impl Iterator<Item = PathBuf>) {
        paths.for_each(|path| _ = self.stamps.entry(path).or_insert_with_key(|it| stamp(it)));
    }

    /// Whether something changed, and all has since been still for a moment.
    pub(super) fn has_settled(&mut self) -> bool {
        if self.looked.elapsed() < PERIOD {
            return false;
        }
        self.looked = Instant::now();
        let changed = self
            .stamps
            .iter_mut()
            .map(|(path, last)| std::mem::replace(last, stamp(path)) != *last);
        let has_changed = changed.fold(false, |any, it| any | it);
        std::mem::replace(&mut self.is_changing, has_changed) && !has_changed
    }
}
