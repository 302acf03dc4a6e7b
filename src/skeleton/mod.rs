//! Character skeletons: clips, blending, inverse kinematics and spring bones.
//!
//! A [`Skeleton`] and its [`Clip`]s are immutable and cheap to clone, so a crowd shares one set.
//! Each character has a [`Mixer`] of its own, whose result is a [`Posture`].
//!
//! ```
//! use objanim::gltf::Model;
//! use objanim::skeleton::{Activation, Mixer};
//!
//! let model = Model::open("objs/crew.glb")?;
//! let mut mixer = Mixer::new(model.skeleton());
//! let walk = mixer.add_clip(model.clip("Walk")?)?;
//! let wave = mixer.add_clip(model.clip("Wave")?)?;
//! mixer.activate(walk, Activation::new().priority(0))?;
//! mixer.activate(wave, Activation::new().ease_in(0.5))?;
//!
//! mixer.update(0.25); // The wave has half of the arm, and the walk has the rest.
//! let arm = model.skeleton().find("arm.R")?;
//! assert_eq!(mixer.shares(arm).collect::<Vec<_>>(), [(walk, 0.5), (wave, 0.5)]);
//! println!("{}", mixer.posture().matrices()[arm]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blend;
mod blend_space;
mod channel;
mod character;
mod clip;
mod clock;
mod copy_keys;
mod event;
mod fade;
mod gait;
mod hierarchy;
mod humanoid;
mod ik;
mod keys;
mod layer;
mod local;
mod mesh;
mod mix_error;
mod mixer;
mod notify;
mod object;
mod player;
mod posture;
mod retarget;
mod root_motion;
pub mod spring;
mod sync;

pub use blend_space::BlendSpace;
pub use channel::{Channel, Interpolation, Property};
pub use character::{Character, View};
pub use clip::Clip;
pub use clock::Cycle;
pub use event::{Event, EventKind};
pub use fade::Activation;
pub(crate) use gait::Gait;
pub use hierarchy::{Joint, Skeleton};
pub(crate) use humanoid::Humanoid;
#[cfg(feature = "scenes")]
pub(crate) use keys::MOST_FRAMES;
pub use layer::{Layer, LayerId};
pub use local::{LocalPose, Transform};
pub use mesh::Mesh;
#[cfg(feature = "scenes")]
pub(crate) use mesh::{Geometry, Morph, Skin};
pub use mix_error::MixError;
pub use mixer::Mixer;
pub use notify::Notify;
pub use object::ObjectSkeleton;
pub use player::{Player, Sequence};
pub use posture::Posture;
