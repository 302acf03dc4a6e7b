//! A shot's triangles on the screen, and the colour of a point on one.

use glam::{Mat3, Vec2, Vec3, Vec4};
use image::RgbaImage;

use super::Camera;
use super::mipmap::{self, Mipmap};
use super::raster::Triangle;
use crate::anim::PosedDraw;
use crate::drawing::{Alpha, Batch, Material, Shape, Vertex};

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
    texture: Option<&'a RgbaImage>,
    glow: Option<&'a RgbaImage>,
}

impl<'a> Surface<'a> {
    pub(super) fn new(
        textures: &'a [Option<Mipmap>],
        is_night: bool,
        material: &'a Material,
        posed: &PosedDraw,
    ) -> Self {
        let find = |index: Option<usize>| textures[index?].as_ref();
        let level = posed.light_level.unwrap_or(f32::from(is_night));
        let glow = find(material.lit).filter(|_| level > 0.0).map(|it| (it, level));
        Self {
            material,
            texture: find(material.texture),
            glow,
            daylight: if is_night { 0.2 } else { 1.0 },
        }
    }

    /// Whether nothing can ever be seen through it.
    pub(super) fn is_solid(&self) -> bool {
        self.material.alpha == Alpha::Cutoff(0.0)
            || self.material.color[3] == 1.0 && self.texture.is_none_or(|it| it.is_opaque)
    }

    /// `size` is that of the picture, and `dot` the width of a line, both in samples.
    pub(super) fn faces(
        &'a self,
        batch: &Batch,
        posed: &PosedDraw,
        (vertices, indices): (&[Vertex], &[u32]),
        (camera, size, dot): (&Camera, Vec2, f32),
    ) -> Vec<Face<'a>> {
        let see = |index: u32| {
            let vertex = vertices[index as usize];
            Vertex {
                position: camera.see(posed.matrix.transform_point3(vertex.position)),
                ..vertex
            }
        };
        let project = |index: u32| {
            let seen = see(index).position;
            camera.can_project(seen).then(|| camera.project(seen, size))
        };
        let color = |index: u32| vertices[index as usize].normal;
        let basis = Mat3::from_mat4(posed.matrix);
        let (to_camera, is_mirrored) =
            (camera.turn * basis.inverse().transpose(), basis.determinant() < 0.0);
        let triangle = |[a, b, c]: [Vertex; 3]| {
            let (triangle, is_swapped) =
                Triangle::new([a, b, c].map(|vertex| camera.project(vertex.position, size)))?;
            let is_front = is_swapped != is_mirrored;
            if !is_front && !self.material.is_two_sided
                || triangle.reach(0, 0..size.x as usize).is_empty()
            {
                return None;
            }
            let three = if is_swapped { [a, c, b] } else { [a, b, c] };
            let ([p, q, r], uvs) = (three.map(|it| it.normal), three.map(|it| it.uv));
            let coverage =
                0.5 * (uvs[1] - uvs[0]).perp_dot(uvs[2] - uvs[0]).abs() / triangle.area();
            Some(Face {
                triangle,
                surface: self,
                normals: to_camera * Mat3::from_cols(p, q, r) * if is_front { 1.0 } else { -1.0 },
                is_shaded: true,
                uvs,
                texture: self.texture.map(|it| it.level(coverage)),
                glow: self.glow.map(|it| it.0.level(coverage)),
            })
        };
        let line = |&[a, b]: &[u32; 2]| {
            let (from, to) = (project(a)?, project(b)?);
            let side = ((to - from).truncate().try_normalize()?.perp() * 0.5 * dot).extend(0.0);
            Some(self.flat(
                [from - side, to - side, to + side, from + side],
                (color(a) + color(b)) / 2.0,
            ))
        };
        let light = |&index: &u32| {
            let centre = project(index)? * Vec3::new(1.0, 1.0, 1.001);
            Some(self.flat(
                [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y].map(|it| centre + it * 2.5 * dot),
                color(index),
            ))
        };
        match batch.shape {
            Shape::Triangles => {
                let mut faces = Vec::new();
                for corners in indices.as_chunks::<3>().0 {
                    let polygon = camera.clip(corners.map(see));
                    for last in 2..polygon.len() {
                        faces.extend(triangle([polygon[0], polygon[last - 1], polygon[last]]));
                    }
                }
                faces
            }
            Shape::Lines => indices.as_chunks().0.iter().filter_map(line).flatten().collect(),
            Shape::Lights => indices.iter().filter_map(light).flatten().collect(),
        }
    }

    fn flat(&'a self, [a, b, c, d]: [Vec3; 4], color: Vec3) -> impl Iterator<Item = Face<'a>> {
        [[a, b, c], [a, c, d]].into_iter().filter_map(Triangle::new).map(move |(triangle, _)| {
            Face {
                triangle,
                surface: self,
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
    fn uv(&self, weights: Vec3) -> Vec2 {
        (self.uvs[0] * weights.x + self.uvs[1] * weights.y + self.uvs[2] * weights.z)
            / weights.element_sum()
    }

    /// Its colour in even light, and its alpha.
    pub(super) fn albedo(&self, weights: Vec3) -> Vec4 {
        let bare = if self.surface.material.is_plain { Vec4::ONE } else { GREY };
        self.texture.map_or(bare, |it| mipmap::sample(it, self.uv(weights)))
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
            .map(|(it, (_, level))| mipmap::sample(it, self.uv(weights)) * level);
        (albedo.truncate() * light * self.surface.daylight + glow.unwrap_or_default().truncate())
            .min(Vec3::ONE)
    }
}
