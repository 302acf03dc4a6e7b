//! Parse X-Plane OBJ8 objects, and evaluate their animation each frame.
//!
//! ```
//! use objanim::{Animator, Object, Registry};
//!
//! let object = Object::open("objs/landing_gear.obj")?;
//! let mut registry = Registry::new();
//! let mut pose = Animator::new(&object, &mut registry).pose(&registry);
//! let deploy = registry.slot("sim/flightmodel2/gear/deploy_ratio[0]");
//!
//! for frame in 0..=60 {
//!     registry.set(deploy, f64::from(frame) / 60.0);
//!     pose.update(&registry);
//!     for (draw, posed) in object.draws().zip(pose.draws()) {
//!         println!("{}: {} {}", draw.statement(), posed.visible, posed.matrix);
//!     }
//! }
//! # Ok::<(), objanim::Error>(())
//! ```
//!
//! An [`Object`] is the file as plain data. An [`Animator`] is that object compiled against a
//! [`Registry`] of datarefs, and a [`Pose`] or a batch of [`Instances`] is its result.
//!
//! Lengths are metres, with +X right, +Y up and +Z aft. Matrices take column vectors.
//!
//! # Features
//!
//! | Feature | What it adds |
//! |---|---|
//! | none | The parser, the registry, the evaluator, Rust plugins and skeletons |
//! | `parallel` | Large files and many instances on every core |
//! | `scenes` | Aircraft, airports, models and rigs from files, and what plays them |
//! | `tools` | A module for each tool, such as `check` and `wiring` |
//! | `lods` (default) | Simplified meshes, for `optimize` and for bakes |
//! | `scripts` (default) | An aircraft's Lua scripts, in a sandbox |
//! | `cli` (default) | The `objanim` command |

// A build without some features leaves helpers unused. The full build is the one that finds dead code.
#![cfg_attr(not(all(feature = "cli", feature = "scripts")), allow(dead_code, unused_imports))]

pub mod anim;
mod base;
pub mod dataref;
pub mod obj8;
pub mod skeleton;

pub use anim::{Animator, Instances, Pose};
pub use base::error::{Error, ErrorKind, Severity};
pub use dataref::Registry;
pub use glam;
pub use obj8::Object;
pub use sim::plugin;

#[cfg(not(feature = "scenes"))]
mod sim {
    pub mod plugin;
}

#[cfg(feature = "tools")]
mod drawing;
#[cfg(feature = "scenes")]
mod formats;
#[cfg(feature = "scenes")]
mod project;
#[cfg(feature = "scenes")]
pub mod rig;
#[cfg(feature = "scenes")]
mod sim;
#[cfg(feature = "scenes")]
#[path = "scene/mod.rs"]
mod still_scene;
#[cfg(feature = "tools")]
mod tools;

#[cfg(feature = "scenes")]
pub use formats::gltf;
#[cfg(feature = "tools")]
pub use tools::{catalogue, check, diff, export, optimize, pose_test, rename, render, wiring};

/// Whatever a path names, loaded and posed, and what plays it through time.
#[cfg(feature = "scenes")]
pub mod scene {
    pub use crate::project::{Parking, State};
    pub use crate::sim::step::Expected;
    pub use crate::sim::{Feeds, Half, PanelSpot, Playback, ScriptLog, Startup, Value};
    pub use crate::still_scene::*;
}

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use tools::fuzzing;
