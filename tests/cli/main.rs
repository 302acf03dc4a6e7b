//! The command, run as a user would run it.

mod aircraft;
mod characters;
mod check;
mod diff;
mod eval;
mod export;
mod folder;
mod formats;
mod inert;
mod info;
mod interrupts;
mod limits;
mod manual;
mod mutations;
mod pose_tests;
mod release;
mod rename;
mod render;
mod rules;
mod run;
mod shuffle;
mod text_plugins;
mod timelines;
mod udp;
