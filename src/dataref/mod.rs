//! Datarefs and commands: their names, their types, and the registry that holds their values.

#[cfg(feature = "scenes")]
mod catalogue;
mod name;
mod publish;
mod registry;
mod types;

#[cfg(feature = "scenes")]
pub(crate) use catalogue::{Catalogue, CatalogueEntry};
pub(crate) use name::{NameParts, is_usual_in_name, key_of, split_index, without_cmnd};
pub use publish::{Dataref, Description, PublishError, Publisher};
pub(crate) use publish::{Ownership, Scope, is_stock, is_under};
pub use registry::{Registry, Slot, Source};
pub(crate) use registry::{SLOTS_PER_CHUNK, finite};
pub use types::{Access, Type};
