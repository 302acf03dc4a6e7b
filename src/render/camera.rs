//! Where a picture is taken from.

use glam::{Mat3, Vec2, Vec3};

/// The tangent of half the picture's height, as an angle. A long lens distorts little.
const ZOOM: f32 = 0.2;
/// The part of the picture that its subject may fill, each way.
const FILL: f32 = 0.92;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Camera {
    /// From the scene's axes to the camera's: X right, Y up, and Z towards the viewer.
    pub(super) turn: Mat3,
    /// Along those axes.
    eye: Vec3,
    /// Whatever is nearer is not drawn.
    near: f32,
}

impl Camera {
    /// The nearest that shows all `points`, from `bearing` degrees clockwise of -Z and from
    /// `elevation` degrees above them.
    pub(crate) fn framing(
        [bearing, elevation]: [f32; 2],
        aspect: f32,
        points: impl Iterator<Item = Vec3>,
    ) -> Self {
        let turn = Mat3::from_rotation_x(elevation.to_radians())
            * Mat3::from_rotation_y((bearing + 180.0).to_radians());
        let slopes = Vec2::new(aspect, 1.0) * ZOOM * FILL;
        // Each side of the view is a plane, which is moved in until it touches a point.
        let (mut high, mut low, mut front) = (Vec2::MIN, Vec2::MIN, f32::MIN);
        for point in points.map(|it| turn * it) {
            high = high.max(point.truncate() + slopes * point.z);
            low = low.max(-point.truncate() + slopes * point.z);
            front = front.max(point.z);
        }
        if front == f32::MIN {
            return Self { turn, eye: Vec3::Z, near: 0.1 };
        }
        let back = ((high + low) / (2.0 * slopes)).max_element() - front;
        let back = if back > 1e-5 { back } else { (high + low).abs().max_element().max(1.0) };
        Self { turn, eye: ((high - low) / 2.0).extend(front + back), near: 0.5 * back }
    }

    /// Pixels from the top left of a picture of this size, and one over the depth. `None` for a
    /// point that is too near.
    pub(super) fn project(&self, point: Vec3, size: Vec2) -> Option<Vec3> {
        let seen = self.turn * point - self.eye;
        let nearness = -seen.z.recip();
        let place = 0.5 * (size + Vec2::new(seen.x, -seen.y) * (nearness * size.y / ZOOM));
        (-seen.z >= self.near && place.is_finite()).then_some(place.extend(nearness))
    }
}
