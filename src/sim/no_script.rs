//! What takes the place of `script` in a build without that feature.

use super::{FunctionCost, LineCounts, Startup, World};
use crate::{Error, ErrorKind};

#[derive(Debug, Default)]
pub(crate) struct FileCache;

#[derive(Clone, Default)]
pub(super) struct Scripts {}

impl Scripts {
    pub(super) fn has_found(&self, _: &str) -> bool {
        false
    }

    pub(super) fn renew_time(&mut self) {}
    pub(super) fn clear_mirrors(&mut self) {}
    pub(super) fn skip_random_number(&mut self) {}

    pub(super) fn random_state(&self) -> u64 {
        0
    }

    pub(super) fn save_heaps(&self) -> Option<SavedHeaps> {
        Some(SavedHeaps)
    }

    pub(super) fn line_counts(&self) -> LineCounts {
        LineCounts::default()
    }
}

pub(super) struct SavedHeaps;

impl SavedHeaps {
    pub(super) fn restore(&self) -> bool {
        true
    }
}

impl World {
    pub(super) fn start_profile(&mut self) {}

    pub(super) fn profile(&self) -> Vec<FunctionCost> {
        Vec::new()
    }
}

pub(super) fn find(_: &mut World, _: &Startup) -> Result<Vec<String>, Error> {
    Err(Error::new(ErrorKind::Unsupported, "this build of objanim lacks the feature `scripts`"))
}

pub(super) fn load(_: &mut World) {}
pub(super) fn run_timers(_: &mut World) {}
pub(super) fn call_back(_: &mut World, _: &str) {}

pub(super) fn draw_displays(_: &mut World) -> crate::scene::panel::Displays {
    Default::default()
}

pub(super) fn use_mouse(
    _: &mut World,
    _: &str,
    _: &str,
    _: glam::Vec2,
    _: i16,
) -> super::panel::MouseAnswer {
    Default::default()
}
