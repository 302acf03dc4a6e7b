//! From an [`Object`](crate::Object) and dataref values to a [`Pose`].
//!
//! `fold` reduces an object's command stream to a tree of what can move. `graph` and `program` lay
//! that tree out as flat arrays, and `pose` and `instances` run them. `analysis` answers the tools'
//! questions about the same tree.

pub(crate) mod analysis;
mod animator;
mod bounds;
mod dirty_mask;
pub(crate) mod fold;
mod graph;
mod instances;
mod key_table;
mod part;
mod pose;
mod program;
mod selector;
mod slot_chunk;
mod track;

pub use animator::Animator;
pub use bounds::Bounds;
pub use instances::Instances;
pub use part::Part;
pub(crate) use pose::probe;
pub use pose::{Pose, PosedDraw};
pub use selector::Selector;
#[cfg(feature = "scenes")]
pub(crate) use selector::{Candidate, PartIndex};
pub use track::Track;
#[cfg(feature = "scenes")]
pub(crate) use track::{in_range, light_level, wrap};
