//! Which files belong together: folders, settings, packages, aircraft and the X-Plane folder.

mod acf;
mod declarations;
mod excludes;
mod finder;
mod lights;
mod livery;
mod lua;
pub(crate) mod lua_lexer;
pub(crate) mod lua_strings;
pub(crate) mod lua_writes;
mod object;
mod properties;
mod root;
pub(crate) mod sam;
mod seat;
mod settings;
pub(crate) mod sounds;
pub(crate) mod vr_config;
mod walk;
pub(crate) mod word_file;
mod xplane;

pub(crate) use acf::{Aircraft, Attachment};
pub(crate) use declarations::Declarations;
pub(crate) use excludes::Excludes;
pub(crate) use finder::{Finder, Found, TEXTURE_FORMATS, is_absolute, normalized};
pub(crate) use livery::Livery;
pub(crate) use object::load_object;
pub(crate) use properties::Specification;
pub(crate) use root::{Package, Roots};
pub(crate) use seat::Seat;
pub(crate) use settings::ProjectSettings;
pub(crate) use walk::Walk;
pub(crate) use xplane::XPlane;
