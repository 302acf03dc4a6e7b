//! What a spring chain is made of.

use glam::Vec3;

use super::{Collider, Setting, Settings};
use crate::anim::Track;

/// A joint and all below it, swinging from that joint. Set what differs from the defaults.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Chain {
    /// The joint that it hangs from. That stays where the animation puts it, but turns.
    pub root: usize,
    /// What a [`Filter`](super::Filter) knows it by, such as `Hair.Front`.
    pub tag: String,
    /// How it swings.
    pub settings: Settings,
    /// Factors on settings, over the distance from the root: 0 there, and 1 at the farthest end.
    pub curves: Vec<(Setting, Track)>,
    /// In the world, in metres a second squared. There is none by default.
    pub gravity: Vec3,
    /// A factor on wind and gusts, 1 by default.
    pub wind: f32,
    /// The length of a bone that goes on from each last joint, which turns only if this is above 0.
    pub tip: f32,
    /// What it keeps out of.
    pub colliders: Vec<Collider>,
}

impl Chain {
    /// With the default settings, and no tag.
    pub fn new(root: usize) -> Self {
        Self {
            root,
            tag: String::new(),
            settings: Settings::DEFAULT,
            curves: Vec::new(),
            gravity: Vec3::ZERO,
            wind: 1.0,
            tip: 0.0,
            colliders: Vec::new(),
        }
    }
}
