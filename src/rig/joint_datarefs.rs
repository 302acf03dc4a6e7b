//! A character's joints as datarefs, through which a plugin moves a baked object in X-Plane.

use glam::{DQuat, DVec3, DVec4, EulerRot, Vec4};

use super::Rig;
use crate::skeleton::Transform;

/// One of the transforms that place a joint. Its dataref is in metres or in degrees.
pub(crate) struct JointChannel {
    name: &'static str,
    pub(crate) axis: [f64; 3],
    pub(crate) is_rotation: bool,
}

/// In the order in which an object applies them.
pub(crate) const JOINT_CHANNELS: [JointChannel; 6] = [
    JointChannel { name: "x", axis: [1.0, 0.0, 0.0], is_rotation: false },
    JointChannel { name: "y", axis: [0.0, 1.0, 0.0], is_rotation: false },
    JointChannel { name: "z", axis: [0.0, 0.0, 1.0], is_rotation: false },
    JointChannel { name: "heading", axis: [0.0, -1.0, 0.0], is_rotation: true },
    JointChannel { name: "pitch", axis: [1.0, 0.0, 0.0], is_rotation: true },
    JointChannel { name: "roll", axis: [0.0, 0.0, -1.0], is_rotation: true },
];

impl Rig {
    /// The datarefs of an object that `objanim export --joint-datarefs PREFIX` has baked from this
    /// rig. Each joint has six: `PREFIX/joint0/x`, `y`, `z`, `heading`, `pitch` and `roll`.
    pub fn joint_datarefs(&self, prefix: &str) -> Vec<String> {
        let prefix = prefix.trim_end_matches('/');
        let mut names = Vec::new();
        for joint in 0..self.matrices().len() {
            names.extend(
                JOINT_CHANNELS.map(|channel| format!("{prefix}/joint{joint}/{}", channel.name)),
            );
        }
        names
    }

    /// The present values of the [joints' datarefs](Self::joint_datarefs), in the same order. They
    /// are the floats that `XPLMInstanceSetPosition` takes. It allocates nothing.
    pub fn joint_values(&self) -> impl Iterator<Item = f32> {
        self.rigid_joints().flat_map(|(rotation, position)| {
            let (about_y, about_x, about_z) = rotation.to_euler(EulerRot::YXZ);
            let [heading, pitch, roll] = [-about_y, about_x, -about_z].map(f64::to_degrees);
            [position.x, position.y, position.z, heading, pitch, roll].map(|value| value as f32)
        })
    }

    /// The rotation and the position of each joint in the scene, since OBJ8 cannot scale.
    pub(crate) fn rigid_joints(&self) -> impl Iterator<Item = (DQuat, DVec3)> {
        self.matrices().map(|matrix| {
            let Transform { translation, rotation, .. } = Transform::from_matrix(matrix);
            // A joint of no size has no rotation.
            let rotation = Vec4::from(rotation).as_dvec4().normalize_or(DVec4::W);
            (DQuat::from_vec4(rotation), translation.as_dvec3())
        })
    }
}
