//! What an exported GLB keeps in `extras`. Users store these files, so fields may only be added.

use serde::Serialize;

/// On the node of a whole object.
#[derive(Serialize)]
pub(super) struct ObjectExtras {
    pub(super) globals: Vec<String>,
}

/// On the node of a transform that a dataref moves.
#[derive(Serialize)]
pub(super) struct MoverExtras<'a> {
    pub(super) dataref: &'a str,
    pub(super) line: u32,
    /// Its line, its keys and its loop.
    pub(super) source: Vec<String>,
}

/// On the node of a draw, a light, an emitter or a marker.
#[derive(Serialize)]
pub(super) struct DrawExtras {
    pub(super) line: u32,
    pub(super) source: String,
    pub(super) attributes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) manipulator: Option<String>,
    /// The shows and hides above it, the nearest first.
    pub(super) switches: Vec<String>,
}

/// On the clip in which one dataref runs `from` one value `to` another.
#[derive(Serialize)]
pub(super) struct SweepExtras<'a> {
    pub(super) dataref: &'a str,
    pub(super) from: f64,
    pub(super) to: f64,
    pub(super) seconds: f64,
    /// The dataref's value in the rest pose.
    pub(super) rest: f64,
}

/// On the clip of a run.
#[derive(Serialize)]
pub(super) struct RunExtras {
    pub(super) seconds: f64,
    pub(super) fps: f64,
}
