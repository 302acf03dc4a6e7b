//! Levels of detail.

use serde::Serialize;

/// One `ATTR_LOD`: a range of distances in metres.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Lod {
    /// The least distance at which it is drawn.
    pub near: f64,
    /// The least distance at which it is drawn no more.
    pub far: f64,
    /// Where it was written.
    pub line: u32,
}
