//! Files on disk around an object: aircraft, textures, scripts and the X-Plane folder.

mod acf;
mod declarations;
mod finder;
mod lights;
mod lua;
mod root;
pub(crate) mod sam;
mod xplane;

pub(crate) use acf::{Aircraft, Attachment};
pub(crate) use declarations::Declarations;
pub(crate) use finder::{Finder, Found, TEXTURE_FORMATS, is_absolute};
pub(crate) use lights::Lights;
pub(crate) use root::{Package, Roots};
pub(crate) use xplane::XPlane;
