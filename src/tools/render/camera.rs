//! Where a picture is taken from.

use arrayvec::ArrayVec;
use glam::{DVec3, Mat3, Vec2, Vec3};

use crate::drawing::DrawnVertex;
use crate::formats::acf::Seat;

/// From outside, the tangent of half the picture's height as an angle. A long lens distorts little.
const LONG_LENS: f32 = 0.2;
/// The same from a seat: 65 degrees in all.
const WIDE_LENS: f32 = 0.637;
/// The part of the picture that its subject may fill, each way.
const FILL: f32 = 0.92;
/// Triangles are cut off at this many picture heights from the middle, so that their corners stay
/// within what the rasteriser can hold.
const GUARD_BAND: f32 = 16.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Camera {
    /// From the scene's axes to the camera's: X right, Y up, and Z towards the viewer.
    pub(super) turn: Mat3,
    /// Along those axes.
    eye: Vec3,
    /// Whatever is nearer is not drawn.
    near: f32,
    lens: f32,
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
        let slopes = Vec2::new(aspect, 1.0) * LONG_LENS * FILL;
        // Each side of the view is a plane, which is moved in until it touches a point.
        let mut high = Vec2::MIN;
        let mut low = Vec2::MIN;
        let mut front = f32::MIN;
        for point in points.map(|point| turn * point) {
            high = high.max(point.truncate() + slopes * point.z);
            low = low.max(-point.truncate() + slopes * point.z);
            front = front.max(point.z);
        }
        if front == f32::MIN {
            return Self { turn, eye: Vec3::Z, near: 0.1, lens: LONG_LENS };
        }
        let back = ((high + low) / (2.0 * slopes)).max_element() - front;
        let back = if back > 1e-5 { back } else { (high + low).abs().max_element().max(1.0) };
        let eye = ((high - low) / 2.0).extend(front + back);
        Self { turn, eye, near: 0.5 * back, lens: LONG_LENS }
    }

    pub(crate) fn seated(seat: &Seat) -> Self {
        let turn = Mat3::from_rotation_x(-seat.pitch.to_radians() as f32)
            * Mat3::from_rotation_y(seat.heading.to_radians() as f32);
        Self { turn, eye: turn * DVec3::from(seat.position).as_vec3(), near: 0.03, lens: WIDE_LENS }
    }

    /// A point of the scene along the camera's axes, from its eye.
    pub(super) fn see(&self, point: Vec3) -> Vec3 {
        self.turn * point - self.eye
    }

    /// How far a point that is [seen](Self::see) lies inside the near plane and each side of the guard band.
    fn margins(&self, seen: Vec3) -> [f32; 5] {
        let reach = -seen.z * self.lens * 2.0 * GUARD_BAND;
        [-seen.z - self.near, reach - seen.x, reach + seen.x, reach - seen.y, reach + seen.y]
    }

    pub(super) fn can_project(&self, seen: Vec3) -> bool {
        self.margins(seen).iter().all(|&margin| margin >= 0.0)
    }

    /// Pixels from the top left of a picture of this size, and one over the depth.
    pub(super) fn project(&self, seen: Vec3, size: Vec2) -> Vec3 {
        let nearness = -seen.z.recip();
        let place = 0.5 * (size + Vec2::new(seen.x, -seen.y) * (nearness * size.y / self.lens));
        place.extend(nearness)
    }

    /// The convex polygon that is left of a seen triangle where it can be projected.
    pub(super) fn clip(&self, triangle: [DrawnVertex; 3]) -> ArrayVec<DrawnVertex, 16> {
        let mut polygon = ArrayVec::from_iter(triangle);
        if triangle.iter().all(|vertex| self.can_project(vertex.position)) {
            return polygon;
        }
        for plane in 0..5 {
            let uncut = polygon.take();
            for (from, to) in uncut.iter().zip(uncut.iter().cycle().skip(1)) {
                let [start, end] = [from, to].map(|vertex| self.margins(vertex.position)[plane]);
                if start >= 0.0 {
                    _ = polygon.try_push(*from);
                }
                if start * end < 0.0 {
                    let part = start / (start - end);
                    _ = polygon.try_push(DrawnVertex {
                        position: from.position.lerp(to.position, part),
                        normal: from.normal.lerp(to.normal, part),
                        uv: from.uv.lerp(to.uv, part),
                    });
                }
            }
        }
        polygon.retain(|vertex| vertex.position.is_finite());
        polygon
    }
}
