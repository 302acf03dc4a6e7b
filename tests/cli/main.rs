//! The command, run as a user would run it.

mod aircraft;
mod characters;
mod check;
mod eval;
mod export;
mod folder;
mod info;
mod render;
mod rules;
mod run;
mod text_plugins;
mod timelines;
mod udp;
