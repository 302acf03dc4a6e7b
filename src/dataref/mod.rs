//! Datarefs and commands: their names, their types, and the registry that holds their values.

#[cfg(feature = "tools")]
mod catalogue;
mod name;
mod publish;
mod registry;
mod types;

#[cfg(feature = "tools")]
pub(crate) use catalogue::{Catalogue, Entry};
pub(crate) use name::Name;
#[cfg(feature = "tools")]
pub(crate) use name::split_index;
#[cfg(feature = "tools")]
pub(crate) use publish::Scope;
pub(crate) use publish::is_under;
pub use publish::{Dataref, Description, PublishError, Publisher};
pub use registry::{Registry, Slot, Source};
pub(crate) use registry::{SLOTS_PER_CHUNK, finite};
pub use types::{Access, Type};
