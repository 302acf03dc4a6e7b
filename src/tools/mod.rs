//! What each command does.

pub mod catalogue;
pub mod check;
pub(crate) mod cost;
pub mod diff;
pub mod export;
#[cfg(feature = "cli")]
pub mod fuzzing;
#[cfg(feature = "cli")]
pub(crate) mod init;
#[cfg(feature = "cli")]
pub(crate) mod lsp;
pub mod optimize;
pub mod pose_test;
pub mod rename;
pub mod render;
#[cfg(feature = "cli")]
pub(crate) mod view;
pub mod wiring;
