//! From an [`Object`](crate::Object) and dataref values to a [`Pose`].
//!
//! `graph` folds an object's stream into a tree of what can move, `program` lays that tree out as
//! flat arrays, and `pose` and `instances` run them: one across a matrix, one across copies.

mod animator;
mod bounds;
mod dirty_mask;
mod graph;
mod instances;
mod key_table;
mod part;
mod pose;
mod program;
mod selector;
mod slot_chunk;
mod switch;
mod track;

pub use animator::Animator;
pub use bounds::Bounds;
pub use instances::Instances;
pub use part::Part;
pub(crate) use part::probe;
pub use pose::{Pose, PosedDraw};
pub(crate) use selector::Candidate;
pub use selector::Selector;
pub(crate) use switch::{Switch, slot_of};
pub use track::Track;
pub(crate) use track::{in_range, wrap};
