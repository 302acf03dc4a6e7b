//! What guards an asset between exports: comparing two, testing poses, and renaming.

pub(crate) mod diff;
pub(crate) mod expect;
pub(crate) mod rename;
mod samples;
