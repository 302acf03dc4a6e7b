//! What an export tells its user.

use indexmap::IndexMap;
use serde::Serialize;

/// What an export holds, and what it could not. It serialises as the command's JSON.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub(crate) counts: IndexMap<&'static str, usize>,
    /// The largest of each kind, in millimetres.
    pub(crate) errors_mm: IndexMap<&'static str, f32>,
    /// How a character was baked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<super::Method>,
    /// Those of a baked object, the nearest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lods: Vec<crate::tools::optimize::AddedLod>,
    /// The file that was written beside a baked object.
    pub texture: Option<String>,
    /// What was not carried over whole, each as a sentence without its full stop.
    pub left_out: Vec<String>,
    /// What is wrong with the input, or doubtful in the options.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Report {
    pub(super) fn add_error(&mut self, kind: &'static str, metres: f64) {
        self.errors_mm.insert(kind, ((metres * 1e5).ceil() / 100.0) as f32);
    }
}
