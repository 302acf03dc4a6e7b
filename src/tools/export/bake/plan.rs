//! What a bake is asked to do.

use crate::Error;
use crate::anim::analysis::span::lerp;
use crate::dataref::Slot;
use crate::obj8::{Builder, Directive, Value};

/// About what a `VT` row takes in the file, and what an index takes in all LODs.
pub(super) const VERTEX_BYTES: usize = 65;
pub(super) const INDEX_BYTES: usize = 10;

/// From one part of the bake's range up to, but not including, another. It may be open at either end.
pub(super) type SampleRun = [Option<f64>; 2];

/// What changes as the object's dataref goes over its range.
#[derive(Debug, Clone, Copy)]
pub(super) enum DrivenInput {
    /// So many seconds pass.
    Time(f64),
    /// A dataref that the rig reads goes over this span, and the clock stands at 0.
    Dataref(Slot, [f64; 2]),
}

/// How a skin is made of what OBJ8 has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// A rigid piece for each joint, moved by key tables
    Rigid,
    /// The same pieces, with more shapes for each where the skin bends
    Shapes,
    /// A posed mesh for each frame, shown in turn
    Flipbook,
}

pub(super) struct Bake {
    /// With none, the smallest that is near enough is taken, or else the nearest.
    pub(super) method: Option<Method>,
    /// A flipbook has at most so many frames. It and the shapes have about so many bytes.
    pub(super) frames: usize,
    pub(super) most_bytes: usize,
    pub(super) drive: DrivenInput,
    pub(super) dataref: String,
    /// The datarefs of which each value has a bake of its own.
    pub(super) picked: Vec<Slot>,
    /// If it loops, this starts at 0.
    pub(super) range: [f64; 2],
    pub(super) loops: bool,
    /// In metres.
    pub(super) tolerance: f64,
    /// The name of the texture's file.
    pub(super) texture: String,
    /// If a plugin moves the joints, the datarefs of them all.
    pub(super) joint_datarefs: Option<Vec<String>>,
}

/// Beyond any value of a dataref.
pub(super) const FAR: f64 = 1e9;

impl Bake {
    /// Hides what follows outside these runs, which rise. A range of `ANIM_show` holds both its ends, so two runs that
    /// were each shown by one would both be seen where they meet.
    pub(super) fn show_during(
        &self,
        runs: &[SampleRun],
        builder: &mut Builder,
    ) -> Result<(), Error> {
        let mut ends = Vec::from_iter(
            runs.as_flattened().iter().map(|end| end.map(|part| lerp(self.range, part))),
        );
        if self.range[1] < self.range[0] {
            ends.reverse();
        }
        if let Some(Some(_)) = ends.first() {
            builder.add(
                Directive::Hide,
                &[Value::Number(-FAR), Value::Number(FAR), Value::Text(&self.dataref)],
            )?;
        }
        for (end, directive) in
            ends.into_iter().zip([Directive::Show, Directive::Hide].into_iter().cycle())
        {
            let Some(from) = end.map(|end| (end * 1e6).round() / 1e6) else { continue };
            builder.add(
                directive,
                &[Value::Number(from), Value::Number(FAR), Value::Text(&self.dataref)],
            )?;
            if self.loops {
                builder.add(
                    Directive::KeyframeLoop,
                    &[Value::Number((self.range[1] * 1e7).round() / 1e7)],
                )?;
            }
        }
        Ok(())
    }
}
