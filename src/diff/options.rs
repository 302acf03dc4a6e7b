//! What to count as a difference.

use crate::rename::Map;

#[derive(Debug)]
pub(crate) struct Options {
    /// In metres. Vertices that are no farther apart are in the same place.
    pub(crate) tolerance: f32,
    /// Whether to compare what changes only the look.
    pub(crate) appearance: bool,
    /// The old side is compared as if it were renamed by this.
    pub(crate) map: Option<Map>,
}
