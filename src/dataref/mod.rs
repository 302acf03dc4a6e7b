//! Datarefs and commands: their names, their types, and the registry that holds their values.

mod name;
mod publish;
mod registry;
mod types;

pub(crate) use name::Name;
pub use publish::{Dataref, Description, PublishError, Publisher};
pub use registry::{Registry, Slot, Source};
pub use types::{Access, Type};
