//! Geometry that follows a skeleton, morphed and skinned on the processor.

use std::sync::Arc;

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::Posture;

/// The triangles of one material on one joint: a glTF primitive of a node.
#[derive(Debug, Clone)]
pub struct Mesh {
    pub(crate) joint: usize,
    pub(crate) primitive: usize,
    pub(crate) geometry: Arc<Geometry>,
    pub(crate) skin: Option<Arc<Skin>>,
    /// Its joint is outside the scene that the file shows.
    pub(crate) is_hidden: bool,
}

/// All lists of vertices are equally long, and all indices are in range.
#[derive(Debug, Default)]
pub(crate) struct Geometry {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) normals: Vec<Vec3>,
    /// From the top left.
    pub(crate) uvs: Vec<Vec2>,
    /// Counter-clockwise from the front.
    pub(crate) triangles: Vec<[u32; 3]>,
    /// So many for each vertex: a place in the skin and a weight. A vertex's weights sum to 1.
    pub(crate) influences: Vec<(u16, f32)>,
    pub(crate) influences_each: usize,
    pub(crate) morphs: Vec<Morph>,
    pub(crate) material: Option<usize>,
    /// The mean of its vertices' colours, in linear red, green, blue and alpha.
    pub(crate) tint: Option<glam::Vec4>,
    /// The file has no normals, so `normals` are the means of those of the faces.
    pub(crate) lacks_normals: bool,
    /// The file has no UVs, so `uvs` are zero.
    pub(crate) lacks_uvs: bool,
    pub(crate) has_second_uvs: bool,
}

/// Offsets for each vertex. Either list may be empty.
#[derive(Debug)]
pub(crate) struct Morph {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) normals: Vec<Vec3>,
}

/// Each joint with its inverse bind matrix.
#[derive(Debug)]
pub(crate) struct Skin(pub(crate) Vec<(usize, Mat4)>);

impl Mesh {
    /// The joint that it belongs to.
    pub fn joint(&self) -> usize {
        self.joint
    }

    /// Its place among the primitives of that joint.
    pub fn primitive(&self) -> usize {
        self.primitive
    }

    /// Whether it follows a skin, and not its own joint.
    pub fn is_skinned(&self) -> bool {
        self.skin.is_some()
    }

    /// Places in its list of vertices, counter-clockwise from the front.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.geometry.triangles
    }

    /// Where each vertex is before it is morphed and skinned, for an engine that does both itself.
    pub fn rest_positions(&self) -> &[Vec3] {
        &self.geometry.positions
    }

    /// The normal of each vertex before it is morphed and skinned.
    pub fn rest_normals(&self) -> &[Vec3] {
        &self.geometry.normals
    }

    /// Where each vertex is on its material's base colour texture, from the top left.
    pub fn uvs(&self) -> &[Vec2] {
        &self.geometry.uvs
    }

    /// The index of its material in the glTF file.
    pub fn material(&self) -> Option<usize> {
        self.geometry.material
    }

    /// The joints of its skin, each with its inverse bind matrix. It is empty if it has no skin.
    pub fn skin(&self) -> &[(usize, Mat4)] {
        self.skin.as_ref().map_or(&[], |skin| &skin.0)
    }

    /// For each vertex of a skinned mesh, places in its [`skin`](Self::skin) with weights that sum to 1.
    pub fn joint_weights(&self) -> impl ExactSizeIterator<Item = &[(u16, f32)]> {
        self.geometry.influences.chunks(self.geometry.influences_each.max(1))
    }

    /// Where each vertex is in the model's space, morphed and then skinned. It allocates nothing.
    pub fn positions(&self, posture: &Posture) -> impl ExactSizeIterator<Item = Vec3> {
        self.geometry.positions.iter().enumerate().map(move |(vertex, &position)| {
            let position = position + self.offset(posture, |morph| morph.positions.get(vertex));
            self.matrix(posture, vertex).transform_point3(position)
        })
    }

    /// The unit normal of each vertex, in the model's space.
    pub fn normals(&self, posture: &Posture) -> impl ExactSizeIterator<Item = Vec3> {
        self.geometry.normals.iter().enumerate().map(move |(vertex, &normal)| {
            let normal = normal + self.offset(posture, |morph| morph.normals.get(vertex));
            (Mat3::from_mat4(self.matrix(posture, vertex)).inverse().transpose() * normal)
                .normalize_or(Vec3::Y)
        })
    }

    /// The mesh as it is shaded. glTF shades one without normals flat, so each corner gets its own vertex.
    pub(crate) fn shaded(&self) -> Self {
        let old = &*self.geometry;
        if !old.lacks_normals {
            return self.clone();
        }
        fn for_corners<T: Copy>(values: &[T], each: usize, corners: &[u32]) -> Vec<T> {
            let rows = corners
                .iter()
                .filter_map(|&corner| values.get(corner as usize * each..)?.get(..each));
            rows.flatten().copied().collect()
        }
        let corners = old.triangles.as_flattened();
        let positions = for_corners(&old.positions, 1, corners);
        let faces = positions.as_chunks().0.iter();
        let morph = |morph: &Morph| Morph {
            positions: for_corners(&morph.positions, 1, corners),
            normals: Vec::new(),
        };
        let geometry = Geometry {
            normals: faces
                .flat_map(|&[a, b, c]| [(b - a).cross(c - a).normalize_or(Vec3::Y); 3])
                .collect(),
            uvs: for_corners(&old.uvs, 1, corners),
            triangles: (0..corners.len() as u32)
                .step_by(3)
                .map(|first| [first, first + 1, first + 2])
                .collect(),
            influences: for_corners(&old.influences, old.influences_each, corners),
            morphs: old.morphs.iter().map(morph).collect(),
            lacks_normals: false,
            positions,
            ..*old
        };
        Self { geometry: Arc::new(geometry), ..self.clone() }
    }

    fn offset(&self, posture: &Posture, pick: impl Fn(&Morph) -> Option<&Vec3>) -> Vec3 {
        let morphs = self.geometry.morphs.iter().zip(posture.morph_weights(self.joint));
        morphs.filter_map(|(morph, weight)| Some(pick(morph)? * weight)).sum()
    }

    /// The joints that move a vertex, each with its inverse bind matrix and its weight.
    pub(crate) fn influences(&self, vertex: usize) -> impl Iterator<Item = (usize, Mat4, f32)> {
        let each = self.geometry.influences_each;
        let skinned = self.skin.iter().flat_map(move |skin| {
            let influences = self.geometry.influences[vertex * each..][..each]
                .iter()
                .filter(|influence| influence.1 != 0.0);
            influences.map(|&(place, weight)| {
                (skin.0[usize::from(place)].0, skin.0[usize::from(place)].1, weight)
            })
        });
        skinned.chain(self.skin.is_none().then_some((self.joint, Mat4::IDENTITY, 1.0)))
    }

    fn matrix(&self, posture: &Posture, vertex: usize) -> Mat4 {
        let matrix = |joint| posture.matrices().get(joint).copied().unwrap_or(Mat4::IDENTITY);
        self.influences(vertex).map(|(joint, unbind, weight)| matrix(joint) * unbind * weight).sum()
    }
}
