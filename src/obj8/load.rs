//! Opening an object for a command, whose work is by the draw.

use std::path::Path;

use super::{Object, Settings};
use crate::Error;

/// Draws may repeat so many indices, beyond eight times the object's table.
const SPARE_INDICES: usize = 1 << 24;
/// Summed over all draws, so many animations may act on them, beyond 64 for each.
const SPARE_LINKS: usize = 1 << 22;

impl Object {
    /// Refuses an object whose draws ask for far more work than its size. A line of twenty bytes
    /// can draw the whole mesh again, under every animation before it.
    pub(crate) fn load(path: &Path, settings: &Settings) -> Result<Self, Error> {
        let object = Self::open(path)?;
        let object =
            if *settings == Settings::default() { object } else { object.with_settings(settings) };
        let depths = object.fold_animations(0, |outer: &usize, _| outer + 1);
        let (mut indices, mut links) = (0, 0);
        for (count, draw) in object.draws().enumerate() {
            indices += draw.indices().len();
            links += draw.animations().next().map_or(0, |it| depths[it.index()]);
            let cause = if indices > SPARE_INDICES + 8 * object.indices().len() {
                "the draws up to here repeat over 16 million indices, which is the limit"
            } else if links > SPARE_LINKS + 64 * count {
                "the draws up to here are under 4 million animations in all, which is the limit"
            } else {
                continue;
            };
            return Err(Error::invalid(cause).at_line(draw.statement().line()).in_file(path));
        }
        Ok(object)
    }
}
