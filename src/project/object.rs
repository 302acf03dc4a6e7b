//! Opening an object for a tool, whose work grows with what the draws ask for.

use std::path::Path;

use crate::Error;
use crate::anim::analysis::chain::fold_chains;
use crate::obj8::{Object, Settings};

/// An object may draw at most 8 × (size of its index table) + this many indices.
const SPARE_INDICES: usize = 1 << 24;
/// The chains above its draws may have at most 64 × (number of draws) + this many links in all.
const SPARE_LINKS: usize = 1 << 22;

pub(crate) fn load_object(path: &Path, settings: &Settings) -> Result<Object, Error> {
    let mut object = Object::open(path)?;
    if *settings != Settings::default() {
        object = object.with_settings(settings);
    }
    limit_work(&object).map_err(|error| error.in_file(path))?;
    Ok(object)
}

/// Refuses an object whose draws ask for far more work than its size. A line of twenty bytes can
/// draw the whole mesh again, under every animation before it.
pub(crate) fn limit_work(object: &Object) -> Result<(), Error> {
    let depths = fold_chains(object, 0, |above, _| above + 1);
    let mut indices = 0;
    let mut links = 0;
    for (count, draw) in object.draws().enumerate() {
        indices += draw.indices().len();
        links += draw.animations().next().map_or(0, |nearest| depths[nearest.index()]);
        let cause = if indices > SPARE_INDICES + 8 * object.indices().len() {
            "the draws up to here repeat over 16 million indices, which is the limit"
        } else if links > SPARE_LINKS + 64 * count {
            "the draws up to here are under 4 million animations in all, which is the limit"
        } else {
            continue;
        };
        return Err(Error::invalid(cause).at_line(draw.statement().line()));
    }
    Ok(())
}
