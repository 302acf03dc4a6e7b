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
//! | `tools` | Scenes and aircraft, and the modules `check`, `diff`, `pose_test`, `rename`, `optimize`, `render` and `export` |
//! | `scripts` (default) | An aircraft's Lua scripts, in a sandbox |
//! | `cli` (default) | The `objanim` command |

// A build without some features leaves helpers unused. The full build is the one that finds dead code.
#![cfg_attr(not(all(feature = "cli", feature = "scripts")), allow(dead_code, unused_imports))]

pub mod anim;
#[cfg(feature = "cli")]
mod catalogue;
#[cfg(feature = "tools")]
pub mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "tools")]
mod cost;
pub mod dataref;
#[cfg(feature = "tools")]
pub mod diff;
#[cfg(feature = "tools")]
mod drawing;
mod error;
#[cfg(feature = "tools")]
pub mod export;
#[cfg(feature = "tools")]
mod file;
#[cfg(feature = "tools")]
pub mod gltf;
pub mod obj8;
#[cfg(feature = "tools")]
pub mod optimize;
pub mod plugin;
#[cfg(feature = "tools")]
pub mod pose_test;
#[cfg(feature = "tools")]
mod project;
#[cfg(feature = "tools")]
pub mod rename;
#[cfg(feature = "tools")]
pub mod render;
#[cfg(feature = "tools")]
pub mod rig;
#[cfg(feature = "tools")]
pub mod scene;
#[cfg(feature = "tools")]
mod script;
pub mod skeleton;
mod spelling;
mod text;
#[cfg(feature = "tools")]
mod toml_file;
mod vector;
#[cfg(feature = "cli")]
mod view;
#[cfg(feature = "cli")]
mod wiring;

pub use anim::{Animator, Instances, Pose};
pub use dataref::Registry;
pub use error::{Error, ErrorKind, Severity};
pub use glam;
pub use obj8::Object;
