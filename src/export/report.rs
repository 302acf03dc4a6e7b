//! What an export tells its user.

use indexmap::IndexMap;
use serde::Serialize;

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
