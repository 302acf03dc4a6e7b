//! The travel of a character over the ground, taken out of one joint's motion.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Quat, Vec3};

use super::{LocalPose, Posture, Skeleton, Transform};

/// A turn about the model's Y axis, and then a horizontal shift.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Travel {
    shift: Vec3,
    /// In radians, counter-clockwise from above.
    yaw: f32,
}

impl Travel {
    /// Goes on by `next`, which is measured from where this ends.
    pub(super) fn then(self, next: Self) -> Self {
        Self {
            shift: self.shift + Quat::from_rotation_y(self.yaw) * next.shift,
            yaw: self.yaw + next.yaw,
        }
    }

    /// The travel from this place to another, with the shorter turn.
    pub(super) fn to(self, other: Self) -> Self {
        Self {
            shift: Quat::from_rotation_y(-self.yaw) * (other.shift - self.shift),
            yaw: (other.yaw - self.yaw + PI).rem_euclid(TAU) - PI,
        }
    }

    pub(super) fn add_share(&mut self, term: Self, share: f32) {
        self.shift += term.shift * share;
        self.yaw += term.yaw * share;
    }

    pub(super) fn transform(self) -> Transform {
        Transform {
            translation: self.shift,
            rotation: Quat::from_rotation_y(self.yaw),
            scale: Vec3::ONE,
        }
    }
}

/// The joint whose travel a clip hands over. The joints above it are taken to be at rest.
#[derive(Debug, Clone)]
pub(super) struct RootJoint {
    pub(super) joint: usize,
    /// From the parent's space to the model's.
    parent: Mat4,
    parent_rotation: Quat,
    rest: Transform,
}

impl RootJoint {
    pub(super) fn new(skeleton: &Skeleton, joint: usize) -> Option<Self> {
        let root = skeleton.joints().get(joint)?;
        let parent =
            root.parent.map_or(Mat4::IDENTITY, |parent| Posture::new(skeleton).matrices()[parent]);
        let parent_rotation = Transform::from_matrix(parent).rotation;
        parent.inverse().is_finite().then_some(Self {
            joint,
            parent,
            parent_rotation,
            rest: root.rest,
        })
    }

    /// How far a pose has carried the model from rest.
    pub(super) fn travel(&self, pose: &LocalPose) -> Travel {
        let now = pose.transform(self.joint);
        let turn = self.parent_rotation
            * now.rotation
            * (self.parent_rotation * self.rest.rotation).inverse();
        let yaw = 2.0 * turn.y.atan2(turn.w);
        let at_rest =
            Quat::from_rotation_y(yaw) * self.parent.transform_point3(self.rest.translation);
        Travel { shift: (self.parent.transform_point3(now.translation) - at_rest).with_y(0.0), yaw }
    }

    /// Leaves the joint above its rest position and facing as at rest, with its height and its tilt.
    pub(super) fn remove_travel(&self, pose: &mut LocalPose) {
        let travel = self.travel(pose);
        let back = Quat::from_rotation_y(-travel.yaw);
        let mut local = pose.transform(self.joint);
        let position = back * (self.parent.transform_point3(local.translation) - travel.shift);
        local.translation = self.parent.inverse().transform_point3(position);
        local.rotation =
            self.parent_rotation.inverse() * back * self.parent_rotation * local.rotation;
        pose.set(self.joint, local);
    }
}
