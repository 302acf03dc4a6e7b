//! Scenes to animated glTF, and characters to OBJ8.

mod bake;
mod glb;

use indexmap::IndexMap;
use serde::Serialize;

pub(crate) use bake::{Bake, Drive};
pub(crate) use glb::{Motion, to_glb};

/// What an export holds, and what it could not.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Report {
    pub(crate) counts: IndexMap<&'static str, usize>,
    /// The largest of each kind, in millimetres.
    pub(crate) errors_mm: IndexMap<&'static str, f32>,
    /// The file that was written beside a baked object.
    pub(crate) texture: Option<String>,
    /// Each a sentence without its full stop.
    pub(crate) left_out: Vec<String>,
}

/// The value of `[from, to]` at a fraction of the way.
fn between([from, to]: [f64; 2], fraction: f64) -> f64 {
    from + (to - from) * fraction
}
