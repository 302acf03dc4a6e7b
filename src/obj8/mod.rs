//! The OBJ8 format: bytes to an [`Object`], and back.
//!
//! Reading has two stages. `scan` reads each line on its own, so a large file can be shared among
//! threads. `link` then joins lines to each other: conditionals, blocks, keys and draw ranges.

mod animation;
mod attributes;
mod directive;
mod draw;
mod fault;
mod header;
mod line;
mod link;
#[cfg(feature = "tools")]
mod load;
mod number;
mod object;
mod read;
mod reference;
mod rows;
mod scan;
mod settings;
mod statement;
mod write;

pub use animation::{Animation, Key, Motion};
pub use attributes::{Attributes, Group};
pub use directive::Directive;
pub(crate) use directive::{Kind, Section};
pub use draw::{Draw, DrawKind, Lod};
pub use fault::{Fault, FaultKind};
pub(crate) use line::is_blank;
pub(crate) use link::Step;
pub use object::{ColoredVertex, Object, Vertex};
pub(crate) use read::LARGEST_FILE;
pub use reference::{Reference, Role};
pub use settings::Settings;
pub use statement::{Argument, Statement, Value};
pub use write::Builder;
