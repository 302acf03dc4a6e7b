//! What to count as a difference.

use std::path::PathBuf;

use crate::tools::rename::Map;

/// What [`compare`](super::compare) counts as a difference.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// Vertices that are no farther apart than this many metres are in the same place. The default
    /// is a millimetre.
    pub tolerance: f32,
    /// Whether to compare what changes only the look: textures, normals, UVs and drawing order.
    pub appearance: bool,
    /// The old side is compared as if it were renamed by this.
    pub map: Option<Map>,
    /// Whether to run each aircraft's scripts and operate its controls, and compare what follows.
    pub scripts: bool,
    /// The X-Plane folder, for the scripts.
    pub xplane: Option<PathBuf>,
    /// Lists of the names of plugins that are not there.
    pub datarefs: Vec<PathBuf>,
    /// As [`Startup::native`](crate::scene::Startup::native).
    pub native: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            tolerance: 1e-3,
            appearance: false,
            map: None,
            scripts: false,
            xplane: None,
            datarefs: Vec::new(),
            native: false,
        }
    }
}
