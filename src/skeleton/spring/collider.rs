//! Shapes that chains keep out of.

use glam::{Quat, Vec3};

/// A shape about the origin, in metres.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A ball of this radius.
    Sphere(f32),
    /// A ball of this radius that bones stay inside.
    InnerSphere(f32),
    /// A rod along Y with round ends.
    Capsule {
        /// Between the centres of its ends.
        length: f32,
        /// At its lower end, and at its upper.
        radii: [f32; 2],
    },
    /// A box that reaches so far along each axis, both ways.
    Box(Vec3),
    /// A floor whose upper side is +Y.
    Plane,
}

/// A [`Shape`] that follows a joint.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// What it looks like.
    pub shape: Shape,
    /// Without one, it follows the model's origin.
    pub joint: Option<usize>,
    /// In metres, along the joint's axes.
    pub offset: Vec3,
    /// From the joint's axes to the shape's.
    pub rotation: Quat,
}

impl Collider {
    /// At a joint's origin, along its axes.
    pub fn new(shape: Shape, joint: Option<usize>) -> Self {
        Self { shape, joint, offset: Vec3::ZERO, rotation: Quat::IDENTITY }
    }
}

impl Shape {
    /// The order in which shapes push.
    pub(super) fn turn(self) -> u8 {
        match self {
            Self::Sphere(_) | Self::InnerSphere(_) => 0,
            Self::Capsule { .. } => 1,
            Self::Box(_) => 2,
            Self::Plane => 3,
        }
    }

    /// Where a ball of `radius` that came from `before` to `point` is pushed to.
    pub(super) fn push(self, point: Vec3, before: Vec3, radius: f32) -> Vec3 {
        let away = |from: Vec3, least: f32| match point.distance(from) < least {
            true => from + (point - from).normalize_or(Vec3::X) * least,
            false => point,
        };
        match self {
            Self::Sphere(size) => away(Vec3::ZERO, size + radius),
            Self::InnerSphere(size) => point.clamp_length_max((size - radius).max(0.0)),
            Self::Capsule { length, radii: [lower, upper] } => {
                let along =
                    if length > 0.0 { (point.y / length + 0.5).clamp(0.0, 1.0) } else { 0.5 };
                away(Vec3::Y * (along - 0.5) * length, lower + (upper - lower) * along + radius)
            }
            Self::Box(half) => match point.min(half).max(-half) {
                nearest if nearest == point => point + point.normalize_or(Vec3::X) * radius,
                nearest => away(nearest, radius),
            },
            Self::Plane if point.y.abs() < radius || (point.y < 0.0) != (before.y < 0.0) => {
                point.with_y(radius)
            }
            Self::Plane => point,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_pushes_a_ball_clear() {
        let capsule = Shape::Capsule { length: 2.0, radii: [1.0, 3.0] };
        for (shape, point, before, pushed) in [
            (Shape::Sphere(1.0), [0.0, 0.2, 0.0], 0.0, [0.0, 1.5, 0.0]),
            (Shape::Sphere(1.0), [0.0, 2.0, 0.0], 0.0, [0.0, 2.0, 0.0]),
            (Shape::InnerSphere(1.0), [0.0, 2.0, 0.0], 0.0, [0.0, 0.5, 0.0]),
            (capsule, [0.0, 0.5, 1.0], 0.0, [0.0, 0.5, 3.0]),
            (capsule, [0.0, -1.5, 0.0], 0.0, [0.0, -2.5, 0.0]),
            (Shape::Box(Vec3::ONE), [1.25, 0.5, 0.0], 0.0, [1.5, 0.5, 0.0]),
            (Shape::Box(Vec3::ONE), [0.0, 0.25, 0.0], 0.0, [0.0, 0.75, 0.0]),
            (Shape::Plane, [3.0, 0.25, 0.0], 1.0, [3.0, 0.5, 0.0]),
            (Shape::Plane, [3.0, -9.0, 0.0], 1.0, [3.0, 0.5, 0.0]),
            (Shape::Plane, [3.0, -9.0, 0.0], -9.0, [3.0, -9.0, 0.0]),
        ] {
            assert_eq!(shape.push(point.into(), Vec3::Y * before, 0.5), pushed.into(), "{shape:?}");
        }
    }
}
