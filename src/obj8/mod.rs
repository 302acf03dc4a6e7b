//! The OBJ8 format: bytes to an [`Object`], and back.
//!
//! Reading has two stages. `scan` reads each line on its own, so a large file can be shared among
//! threads. `link` then joins lines to each other: conditionals, blocks, keys and draw ranges.

mod animation;
mod attributes;
mod directive;
mod draw;
mod fault;
mod group;
mod header;
mod line;
mod link;
mod lod;
#[cfg(feature = "scenes")]
mod manipulator;
#[cfg(feature = "scenes")]
pub(crate) mod mend;
mod number;
mod object;
mod read;
mod reference;
mod rows;
mod scan;
mod settings;
#[cfg(feature = "scenes")]
mod source;
mod statement;
mod tables;
mod write;

pub use animation::{Animation, Key, Motion};
pub use attributes::Attributes;
#[cfg(feature = "scenes")]
pub(crate) use directive::Aspect;
pub use directive::Directive;
pub(crate) use directive::{ArgumentKind, Section};
pub use draw::{Draw, DrawKind};
pub use fault::{Fault, FaultKind};
pub use group::Group;
pub(crate) use link::Instruction;
pub use lod::Lod;
#[cfg(feature = "scenes")]
pub(crate) use manipulator::{Action, Detent, Lever, Manipulator, Manipulators, WrittenDataref};
pub use object::Object;
#[cfg(feature = "scenes")]
pub(crate) use read::LARGEST_FILE;
#[cfg(feature = "scenes")]
pub(crate) use reference::range_of;
pub use reference::{Reference, Role};
pub use settings::Settings;
#[cfg(feature = "scenes")]
pub(crate) use source::SourceText;
#[cfg(feature = "scenes")]
pub(crate) use source::{Edit, Line};
pub use statement::{Argument, Statement, Value};
#[cfg(feature = "scenes")]
pub(crate) use tables::Tables;
pub use tables::{ColoredVertex, Vertex};
pub use write::Builder;
