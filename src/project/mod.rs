//! Which files belong together: folders, settings, packages and the X-Plane folder.

pub(crate) mod assets;
mod changeable;
pub(crate) mod compiled;
mod declarations;
mod excludes;
pub(crate) mod gate;
pub(crate) mod globals;
pub(crate) mod instancing;
pub(crate) mod libraries;
mod object;
mod resolve;
pub(crate) mod revision;
mod root;
pub(crate) mod scripts;
mod settings;
mod usage;
mod walk;
pub(crate) mod xplane;

pub(crate) use changeable::files_to_change;
pub(crate) use declarations::{Declarations, DeclaredAt};
pub(crate) use excludes::Excludes;
pub(crate) use object::{limit_work, load_object};
pub(crate) use resolve::Resolved;
pub(crate) use root::{Package, Roots, is_root};
pub(crate) use settings::{Lists, Project};
pub use settings::{Parking, State};
pub(crate) use usage::{object_header, plain};
pub(crate) use walk::Walk;
pub(crate) use xplane::XPlane;
