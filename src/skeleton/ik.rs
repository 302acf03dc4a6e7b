//! Turns joints so that they reach for a point, or look at it.

use glam::{Quat, Vec3};

use super::Posture;

/// The shortest turn from one direction to another, or none if either is zero.
pub(super) fn arc(from: Vec3, to: Vec3) -> Quat {
    // In f32, glam takes turns under a twentieth of a degree for none.
    let ends = from.as_dvec3().try_normalize().zip(to.as_dvec3().try_normalize());
    ends.map_or(Quat::IDENTITY, |(from, to)| glam::DQuat::from_rotation_arc(from, to).as_quat())
}

impl Posture {
    /// Bends a limb so that its end is at `target`, or as near as it gets.
    ///
    /// `joints` are a shoulder, an elbow below it and a hand below that, say. The elbow points
    /// towards the direction `pole`, or stays on its present side. `weight` goes from 0, no change,
    /// to 1. All is in the model's space, and the limb must be scaled evenly.
    pub fn reach(&mut self, joints: [usize; 3], target: Vec3, pole: Option<Vec3>, weight: f32) {
        if joints.iter().any(|&joint| joint >= self.matrices().len())
            || !(weight > 0.0 && target.is_finite())
        {
            return;
        }
        let [root, middle, end] = joints.map(|joint| self.position(joint));
        let upper = middle - root;
        let lower = end - middle;
        let goal = target - root;
        let hinge = [lower, pole.map_or(Vec3::ZERO, |pole| -pole), upper.any_orthogonal_vector()]
            .map(|side| upper.normalize_or_zero().cross(side.normalize_or_zero()))
            .into_iter()
            .find(|hinge| hinge.length() > 1e-3);
        let Some(hinge) = hinge.filter(|_| lower != Vec3::ZERO).map(Vec3::normalize) else {
            return;
        };

        // The law of cosines gives the bend at which the limb is as long as the goal is far.
        let excess = goal.length_squared() - upper.length_squared() - lower.length_squared();
        let angle = (excess / (2.0 * upper.length() * lower.length())).clamp(-1.0, 1.0).acos();
        let bend = arc(lower, Quat::from_axis_angle(hinge, angle) * upper);
        let mut swing = arc(upper + bend * lower, goal);
        if let Some((pole, axis)) = pole.zip(goal.try_normalize()) {
            let side = axis.cross(swing * hinge);
            let wanted = pole.reject_from_normalized(axis);
            swing =
                Quat::from_axis_angle(axis, axis.dot(side.cross(wanted)).atan2(side.dot(wanted)))
                    * swing;
        }
        let partly = |turn| Quat::IDENTITY.lerp(turn, weight.min(1.0));
        self.turn(joints[1], partly(bend));
        self.turn(joints[0], partly(swing));
    }

    /// Bends a leg so that its foot is at `target`, and turned as it was. A straight knee bends `forward`. The foot need
    /// not hang on the shin.
    pub(crate) fn plant(&mut self, leg: [usize; 3], target: Vec3, forward: Vec3) {
        let [hip, knee, ankle] = leg.map(|joint| self.position(joint));
        if ankle.distance(target) < 1e-5 * self.limb_length(leg) {
            return;
        }
        let side = (knee - hip).reject_from(ankle - hip) + 0.02 * self.limb_length(leg) * forward;
        let before = self.rotation(leg[2]);
        self.reach(leg, target, side.try_normalize(), 1.0);
        if self.skeleton.carries(leg[1], leg[2]) {
            self.turn(leg[2], before * self.rotation(leg[2]).inverse());
        } else {
            self.place(leg[2], target);
        }
    }

    /// Turns a joint so that `forward`, an axis of its own, points at `target` in the model's
    /// space. It turns by at most `limit` degrees, times a `weight` from 0 to 1.
    pub fn look_at(&mut self, joint: usize, forward: Vec3, target: Vec3, limit: f32, weight: f32) {
        let Some(matrix) = self.matrices().get(joint).filter(|_| weight > 0.0) else { return };
        let turn = arc(matrix.transform_vector3(forward), target - self.position(joint));
        let angle = (2.0 * turn.xyz().length().atan2(turn.w)).min(limit.to_radians());
        self.turn(
            joint,
            Quat::from_scaled_axis(turn.xyz().normalize_or_zero() * angle * weight.min(1.0)),
        );
    }
}
