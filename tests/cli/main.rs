//! The command, run as a user would run it.

mod eval;
mod folder;
mod info;
