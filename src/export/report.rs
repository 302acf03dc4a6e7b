//! What an export tells its user.

use indexmap::IndexMap;
use serde::Serialize;

/// What an export holds, and what it could not.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Report {
    pub(crate) counts: IndexMap<&'static str, usize>,
    /// The largest of each kind, in millimetres.
    pub(crate) errors_mm: IndexMap<&'static str, f32>,
    /// How a character was baked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) method: Option<super::Method>,
    /// The file that was written beside a baked object.
    pub(crate) texture: Option<String>,
    /// Each a sentence without its full stop.
    pub(crate) left_out: Vec<String>,
}

impl Report {
    pub(super) fn add_error(&mut self, kind: &'static str, metres: f64) {
        self.errors_mm.insert(kind, ((metres * 1e5).ceil() / 100.0) as f32);
    }
}
