//! The surfaces that wear the panel as their texture.
//!
//! The panel's background tells where it is clear. Many cockpits put their click spots and their camera
//! walls there, to be invisible.

mod glyphs;
mod raster;

use glam::{Vec2, Vec3};

pub(crate) use self::glyphs::fill_text;
pub(crate) use self::raster::Rasteriser;
use super::{Batch, BatchOrigin, Drawing, Shot, Texture};
use crate::obj8::{Directive, Group};
use crate::scene::Scene;
use crate::scene::panel::panel_region;

/// In metres. Without the background, a larger surface is taken to be clear.
const LARGEST_SCREEN: f32 = 2.0;

/// A triangle that wears the panel, and the plane that it lies in.
pub(crate) struct PanelPlane {
    /// In the scene.
    corners: [Vec3; 3],
    /// Where they are on the panel, in pixels from its bottom left.
    pixels: [Vec2; 3],
}

impl PanelPlane {
    fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }

    /// The barycentric coordinates of a point's foot on the plane.
    fn weights(&self, point: Vec3) -> Vec3 {
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let areas = [b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(self.normal()));
        Vec3::from(areas) / self.normal().length_squared()
    }

    /// About how far a point is from the triangle.
    fn distance(&self, point: Vec3) -> f32 {
        let inside = self.weights(point).max(Vec3::ZERO);
        let [a, b, c] = self.corners;
        point.distance((a * inside.x + b * inside.y + c * inside.z) / inside.element_sum())
    }

    pub(crate) fn pixel(&self, point: Vec3) -> Vec2 {
        let (weights, [a, b, c]) = (self.weights(point), self.pixels);
        a * weights.x + b * weights.y + c * weights.z
    }

    /// Where a ray meets the plane, also beyond the triangle.
    pub(crate) fn pixel_on_ray(&self, eye: Vec3, direction: Vec3) -> Vec2 {
        let along = (self.corners[0] - eye).dot(self.normal()) / direction.dot(self.normal());
        self.pixel(eye + along * direction)
    }
}

impl Drawing {
    /// As [`new`](Self::new), for looking at. An export has no use for the panel. An object without its
    /// aircraft wears only the background.
    pub(crate) fn with_panel(scene: &Scene) -> Self {
        let mut drawing = Self::new(scene);
        let draws: Vec<Vec<_>> =
            scene.members().iter().map(|member| member.object().draws().collect()).collect();
        let mut textures = None;
        for index in 0..drawing.batches.len() {
            let BatchOrigin::Draw { member, draw } = drawing.batches[index].origin else {
                continue;
            };
            let object = scene.members()[member].object();
            let draw = &draws[member][draw];
            let worn = draw.attributes().get(Group::Panel).map(|line| line.directive());
            let Some(worn) = worn.filter(|&worn| worn != Directive::CockpitDevice) else {
                continue;
            };
            let [day, night] = *textures.get_or_insert_with(|| drawing.add_panel_textures(scene));
            let region = panel_region(object, draw);
            let batch = &drawing.batches[index];
            let is_clear = scene.panel().background.is_none()
                && region.is_none()
                && (batch.has_manipulator || drawing.is_large(batch));

            let batch = &mut drawing.batches[index];
            batch.reaches_panel = batch.is_click_spot && !batch.has_manipulator && night.is_some();
            if worn == Directive::CockpitLitOnly {
                (batch.material.lit, batch.is_always_lit) = (night, true);
                continue;
            }
            batch.is_disabled |= is_clear;
            if day.is_some() {
                (batch.material.texture, batch.material.lit, batch.material.color) =
                    (day, night, [1.0; 4]);
            }
            if let Some(region) = region {
                let size = scene.panel().size().as_vec2();
                let top_left = Vec2::new(region.corner.x, size.y - region.corner.y - region.size.y);
                batch.material.region =
                    [top_left, region.size].map(|pixels| (pixels / size).into());
            }
        }
        drawing
    }

    /// Returns the places of the day texture and of the lit one.
    fn add_panel_textures(&mut self, scene: &Scene) -> [Option<usize>; 2] {
        let day = self.textures.len();
        if scene.aircraft().is_some() {
            self.textures.resize(day + 2, Texture::Painted(image::RgbaImage::new(1, 1).into()));
            self.panel_textures = Some([day, day + 1]);
            return [Some(day), Some(day + 1)];
        }
        let Some((path, _)) = &scene.panel().background else { return [None; 2] };
        self.textures.push(Texture::File(path.to_path_buf()));
        [Some(day), None]
    }

    fn is_large(&self, batch: &Batch) -> bool {
        self.own_bounds(batch).is_some_and(|bounds| bounds.size().length() > LARGEST_SCREEN)
    }

    /// The triangle of a batch that is nearest to a point, if clicks on the batch reach the panel. That
    /// has `size` pixels.
    pub(crate) fn panel_plane(
        &self,
        index: usize,
        shot: &Shot,
        point: Vec3,
        size: Vec2,
    ) -> Option<PanelPlane> {
        let batch = self.batches.get(index).filter(|batch| batch.reaches_panel)?;
        let (buffer, [start, scale]) =
            (&self.buffers[batch.buffer], batch.material.region.map(Vec2::from));
        let plane = |corners: &[u32; 3]| {
            let vertices = corners.map(|corner| buffer.vertices[corner as usize]);
            let uvs = vertices.map(|vertex| start + scale * vertex.uv);
            PanelPlane {
                corners: vertices
                    .map(|vertex| shot.batches[index][0].matrix.transform_point3(vertex.position)),
                pixels: uvs.map(|uv| Vec2::new(uv.x, 1.0 - uv.y) * size),
            }
        };
        let planes = buffer.indices[batch.indices.clone()].as_chunks().0.iter().map(plane);
        let planes = planes.filter(|plane| plane.distance(point).is_finite());
        planes.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
    }
}
