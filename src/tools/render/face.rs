//! A shot's triangles on the screen, and the colour of a point on one.

use std::borrow::Cow;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::Camera;
use super::mipmap::{MipLevel, Mipmap};
use super::raster::Triangle;
use crate::drawing::{Alpha, Batch, BatchCopy, Drawing, DrawnVertex, Material, Shot, Topology};

/// What stands for a texture that is missing.
const GREY: Vec4 = Vec4::new(0.68, 0.68, 0.68, 1.0);
/// Towards the lamp, from the camera's point of view. The viewer's shader has the same light.
const LAMP: Vec3 = Vec3::new(-0.36, 0.66, 0.66);

/// What all the faces of a batch share.
pub(super) struct Surface<'a> {
    pub(super) material: &'a Material,
    texture: Option<&'a Mipmap>,
    /// The lit texture, and how bright it is.
    glow: Option<(&'a Mipmap, f32)>,
    daylight: f32,
}

pub(super) struct Face<'a> {
    pub(super) triangle: Triangle,
    pub(super) surface: &'a Surface<'a>,
    /// For each corner, its normal as the camera sees it, or else its own colour.
    normals: Mat3,
    is_shaded: bool,
    uvs: [Vec2; 3],
    texture: Option<&'a MipLevel>,
    glow: Option<&'a MipLevel>,
}

impl<'a> Surface<'a> {
    pub(super) fn new(
        textures: &'a [Option<Mipmap>],
        is_night: bool,
        material: &'a Material,
        posed: &BatchCopy,
    ) -> Self {
        let find = |index: Option<usize>| textures[index?].as_ref();
        let level = posed.light_level.unwrap_or(f32::from(is_night));
        let glow = find(material.lit).filter(|_| level > 0.0).map(|texture| (texture, level));
        Self {
            material,
            texture: find(material.texture),
            glow,
            daylight: if is_night { 0.2 } else { 1.0 },
        }
    }

    pub(super) fn is_textured(&self) -> bool {
        self.texture.is_some() || self.glow.is_some()
    }

    /// Whether it is blended with what is solid behind it.
    pub(super) fn is_laid_over(&self) -> bool {
        self.material.is_draped || self.material.alpha == Alpha::Blend && !self.is_solid()
    }

    /// Whether nothing can ever be seen through it.
    pub(super) fn is_solid(&self) -> bool {
        self.material.alpha == Alpha::Cutoff(0.0)
            || self.material.color[3] == 1.0 && self.texture.is_none_or(|texture| texture.is_opaque)
    }
}

/// What a picture is seen through.
#[derive(Clone, Copy)]
pub(super) struct Screen<'a> {
    pub(super) camera: &'a Camera,
    /// In samples.
    pub(super) size: Vec2,
    /// The width of a line, in samples.
    pub(super) dot: f32,
}

/// A batch in one shot. It makes faces of its primitives: its triangles, lines or lights.
pub(super) struct Projector<'a> {
    pub(super) surface: Surface<'a>,
    screen: Screen<'a>,
    shape: Topology,
    vertices: Cow<'a, [DrawnVertex]>,
    indices: &'a [u32],
    matrix: Mat4,
    /// Takes a normal to the camera's axes.
    to_camera: Mat3,
    is_mirrored: bool,
}

impl<'a> Projector<'a> {
    pub(super) fn new(
        (drawing, shot): (&'a Drawing, &Shot),
        (batch, posed): (&Batch, &BatchCopy),
        surface: Surface<'a>,
        screen: Screen<'a>,
    ) -> Self {
        let basis = Mat3::from_mat4(posed.matrix);
        Self {
            surface,
            screen,
            shape: batch.shape,
            vertices: drawing.vertices(batch.buffer, shot),
            indices: &drawing.buffers[batch.buffer].indices[batch.indices.clone()],
            matrix: posed.matrix,
            to_camera: screen.camera.turn * basis.inverse().transpose(),
            is_mirrored: basis.determinant() < 0.0,
        }
    }

    pub(super) fn primitives(&self) -> usize {
        match self.shape {
            Topology::Triangles => self.indices.len() / 3,
            Topology::Lines => self.indices.len() / 2,
            Topology::Lights => self.indices.len(),
        }
    }

    /// Visits those of a primitive's faces that may cover a sample.
    #[inline]
    pub(super) fn faces<'s>(&'s self, primitive: usize, mut visit: impl FnMut(Face<'s>)) {
        let Screen { camera, size, dot } = self.screen;
        let project = |index: u32| {
            let seen = self.see(index);
            camera.can_project(seen).then(|| camera.project(seen, size))
        };
        let color = |index: u32| self.vertices[index as usize].normal;
        match self.shape {
            Topology::Triangles => {
                let corners = self.indices.as_chunks::<3>().0[primitive];
                let vertex = |index: u32| &self.vertices[index as usize];
                if let [Some(a), Some(b), Some(c)] = corners.map(project) {
                    return self.triangle([a, b, c], corners.map(vertex), &mut visit);
                }
                let seen = |index: u32| DrawnVertex { position: self.see(index), ..*vertex(index) };
                let polygon = camera.clip(corners.map(seen));
                for last in 2..polygon.len() {
                    let corners = [&polygon[0], &polygon[last - 1], &polygon[last]];
                    let projected = corners.map(|corner| camera.project(corner.position, size));
                    self.triangle(projected, corners, &mut visit);
                }
            }
            Topology::Lines => {
                let [a, b] = self.indices.as_chunks().0[primitive];
                let (Some(from), Some(to)) = (project(a), project(b)) else { return };
                let Some(along) = (to - from).truncate().try_normalize() else { return };
                let side = (along.perp() * 0.5 * dot).extend(0.0);
                let corners = [from - side, to - side, to + side, from + side];
                self.flat(corners, (color(a) + color(b)) / 2.0).for_each(visit);
            }
            Topology::Lights => {
                let index = self.indices[primitive];
                let Some(centre) = project(index) else { return };
                let centre = centre * Vec3::new(1.0, 1.0, 1.001);
                let corners =
                    [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y].map(|way| centre + way * 2.5 * dot);
                self.flat(corners, color(index)).for_each(visit);
            }
        }
    }

    #[inline]
    fn see(&self, index: u32) -> Vec3 {
        self.screen.camera.see(self.matrix.transform_point3(self.vertices[index as usize].position))
    }

    #[inline]
    fn triangle<'s>(
        &'s self,
        projected: [Vec3; 3],
        [a, b, c]: [&DrawnVertex; 3],
        visit: &mut impl FnMut(Face<'s>),
    ) {
        let Some((triangle, is_swapped)) = Triangle::new(projected) else { return };
        let surface = &self.surface;
        let is_front = is_swapped != self.is_mirrored;
        if !is_front && !surface.material.is_two_sided || !triangle.may_cover(self.screen.size) {
            return;
        }
        let corners = if is_swapped { [a, c, b] } else { [a, b, c] };
        let [p, q, r] = corners.map(|corner| corner.normal);
        let [start, scale] = surface.material.region.map(Vec2::from);
        let uvs = corners.map(|corner| start + scale * corner.uv);
        let coverage = 0.5 * (uvs[1] - uvs[0]).perp_dot(uvs[2] - uvs[0]).abs() / triangle.area();
        visit(Face {
            triangle,
            surface,
            normals: self.to_camera * Mat3::from_cols(p, q, r) * if is_front { 1.0 } else { -1.0 },
            is_shaded: true,
            uvs,
            texture: surface.texture.map(|mipmap| mipmap.level(coverage)),
            glow: surface.glow.map(|(mipmap, _)| mipmap.level(coverage)),
        });
    }

    fn flat(&self, [a, b, c, d]: [Vec3; 4], color: Vec3) -> impl Iterator<Item = Face<'_>> {
        [[a, b, c], [a, c, d]].into_iter().filter_map(Triangle::new).map(move |(triangle, _)| {
            Face {
                triangle,
                surface: &self.surface,
                normals: Mat3::from_cols(color, color, color),
                is_shaded: false,
                uvs: [Vec2::ZERO; 3],
                texture: None,
                glow: None,
            }
        })
    }
}

impl Face<'_> {
    /// Marks the parts of its textures that it can sample.
    pub(super) fn want_texels(&self) {
        for level in self.texture.iter().chain(&self.glow) {
            level.want(self.uvs);
        }
    }

    fn uv(&self, weights: Vec3) -> Vec2 {
        (self.uvs[0] * weights.x + self.uvs[1] * weights.y + self.uvs[2] * weights.z)
            / weights.element_sum()
    }

    /// Its colour in even light, and its alpha.
    pub(super) fn albedo(&self, weights: Vec3) -> Vec4 {
        let bare = if self.surface.material.is_plain { Vec4::ONE } else { GREY };
        self.texture.map_or(bare, |level| level.sample(self.uv(weights)))
            * Vec4::from(self.surface.material.color)
    }

    pub(super) fn shade(&self, weights: Vec3, albedo: Vec4) -> Vec3 {
        if !self.is_shaded {
            return self.normals.x_axis;
        }
        let normal = (self.normals * weights).normalize_or(Vec3::Z);
        let light =
            0.42 + 0.08 * normal.y + 0.14 * normal.z.abs() + 0.46 * normal.dot(LAMP).max(0.0);
        let glow = self
            .glow
            .zip(self.surface.glow)
            .map(|(lit, (_, level))| lit.sample(self.uv(weights)) * level);
        (albedo.truncate() * light * self.surface.daylight + glow.unwrap_or_default().truncate())
            .min(Vec3::ONE)
    }
}
