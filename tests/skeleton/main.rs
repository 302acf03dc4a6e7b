//! Skeletons, through the public API.

mod clips;
mod fades;
mod fixture;
mod ik;
mod notifies;
mod player;
mod properties;
mod retarget;
mod root_motion;
mod shares;
mod springs;
