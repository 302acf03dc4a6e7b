//! A reader for each kind of file other than an object.

pub(crate) mod acf;
pub(crate) mod font;
pub(crate) mod forms;
pub mod gltf;
pub(crate) mod lights;
pub(crate) mod link;
pub(crate) mod lua;
#[cfg(feature = "tools")]
pub(crate) mod picture;
pub(crate) mod sam;
pub(crate) mod scenery;
#[cfg(test)]
pub(crate) mod schema;
pub(crate) mod sdk;
pub(crate) mod sounds;
mod spanned;
pub(crate) mod texture_header;
pub(crate) mod threshold;
pub(crate) mod timeline;
pub(crate) mod toml_file;
pub(crate) mod trigger;
pub(crate) mod vr_config;
pub(crate) mod word_file;
