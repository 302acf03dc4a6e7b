//! The command, run as a user would run it.

mod aircraft;
mod characters;
mod check;
mod cockpit_rules;
mod controls;
mod diff;
mod eval;
mod export;
mod fix;
mod folder;
mod formats;
mod inert;
mod info;
mod interrupts;
mod limits;
mod manual;
mod mutations;
mod optimize;
mod packs;
mod pose_tests;
#[path = "../reference/mod.rs"]
#[expect(dead_code, reason = "the core's tests use the rest of it")]
mod reference;
mod release;
mod rename;
mod rename_everywhere;
mod render;
mod rules;
mod run;
mod sandbox;
mod sasl;
mod shuffle;
mod stand_in;
mod steps;
mod text_plugins;
mod timelines;
mod udp;
mod wiring;
mod xlua;
mod xlua_export;
