//! The box around a posed object.

use glam::Vec3;

use super::PosedDraw;
use crate::obj8::{Draw, Group, Object};

/// A box along the axes, in metres.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box around some points, or `None` if there are none.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The smallest box around what can be seen of `object` in a pose, over all LODs. Hidden
    /// draws and those under `ATTR_draw_disable` do not count; a light counts as a point.
    ///
    /// It is exact, so it costs a pass over the vertices. `draws` come from
    /// [`Pose::draws`](super::Pose::draws) or [`Instances::draws`](super::Instances::draws).
    pub fn posed(object: &Object, draws: impl IntoIterator<Item = PosedDraw>) -> Option<Self> {
        let boxes = object.draws().zip(draws).filter_map(|(draw, posed)| Self::seen(&draw, &posed));
        boxes.reduce(Self::union)
    }

    /// The box around one draw, if it can be seen.
    pub(crate) fn seen(draw: &Draw<'_>, posed: &PosedDraw) -> Option<Self> {
        let is_disabled =
            draw.attributes().get(Group::Drawing).is_some() && draw.position().is_none();
        if !posed.visible || is_disabled {
            return None;
        }
        Self::around(draw.points().map(|point| posed.matrix.transform_point3(point)))
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn corners(self) -> [Vec3; 8] {
        let is_high =
            |corner: usize| glam::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
        std::array::from_fn(|corner| Vec3::select(is_high(corner), self.max, self.min))
    }

    /// Its extent along each axis.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }
}
