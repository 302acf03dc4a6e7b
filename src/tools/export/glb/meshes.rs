//! Batches as glTF meshes.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use glam::Vec3;
use gltf::json::accessor::Type;
use gltf::json::buffer::Target;
use gltf::json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index};
use indexmap::{IndexMap, IndexSet};

use super::document::Document;
use super::materials::Materials;
use crate::drawing::{Batch, Drawing, Topology};
use crate::skeleton::Mesh;

pub(super) struct Meshes<'a> {
    drawing: &'a Drawing,
    materials: Materials<'a>,
    /// By their buffers, their indices and their materials, so that equal batches share a mesh.
    written: HashMap<(usize, Range<usize>, usize), Index<json::Mesh>>,
}

impl<'a> Meshes<'a> {
    pub(super) fn new(drawing: &'a Drawing, materials: Materials<'a>) -> Self {
        Self { drawing, materials, written: HashMap::new() }
    }

    /// Lights have no mesh.
    pub(super) fn add(
        &mut self,
        batch: &Batch,
        light_level: Option<f32>,
        document: &mut Document,
    ) -> Option<Index<json::Mesh>> {
        if batch.shape == Topology::Lights {
            return None;
        }
        let material = self.materials.add(batch, light_level.unwrap_or(0.0), document);
        let key = (batch.buffer, batch.indices.clone(), material.value());
        let mesh = self.written.entry(key).or_insert_with(|| {
            let primitive =
                Primitive { material: Some(material), ..primitive(self.drawing, batch, document) };
            document.root.push(json::Mesh {
                primitives: vec![primitive],
                name: None,
                weights: None,
                extensions: None,
                extras: None,
            })
        });
        Some(*mesh)
    }
}

fn add_vectors(vectors: impl Iterator<Item = Vec3>, document: &mut Document) -> Index<Accessor> {
    let numbers: Vec<_> = vectors.flat_map(<[f32; 3]>::from).collect();
    document.add_floats(&numbers, Type::Vec3, Some(Target::ArrayBuffer))
}

/// With only the vertices that the batch uses.
fn primitive(drawing: &Drawing, batch: &Batch, document: &mut Document) -> Primitive {
    let buffer = &drawing.buffers[batch.buffer];
    let (used, indices) = buffer.used_by(batch.indices.clone());
    let vertices = || used.iter().map(|&vertex| &buffer.vertices[vertex]);

    let mut attributes = BTreeMap::new();
    attributes.insert(
        Valid(Semantic::Positions),
        add_vectors(vertices().map(|vertex| vertex.position), document),
    );
    if batch.shape == Topology::Lines {
        let colors = vertices().map(|vertex| vertex.normal.powf(2.2));
        attributes.insert(Valid(Semantic::Colors(0)), add_vectors(colors, document));
    } else {
        let normals = vertices().map(|vertex| vertex.normal.normalize_or(Vec3::Y));
        attributes.insert(Valid(Semantic::Normals), add_vectors(normals, document));
        let uvs: Vec<_> = vertices().flat_map(|vertex| vertex.uv.to_array()).collect();
        attributes.insert(
            Valid(Semantic::TexCoords(0)),
            document.add_floats(&uvs, Type::Vec2, Some(Target::ArrayBuffer)),
        );
    }
    let mut primitive = Primitive {
        attributes,
        indices: Some(document.add_indices(&indices)),
        material: None,
        mode: Valid(if batch.shape == Topology::Lines { Mode::Lines } else { Mode::Triangles }),
        targets: None,
        extensions: None,
        extras: None,
    };
    if let Some(mesh) = &buffer.deformer {
        if mesh.is_skinned() {
            add_skin_weights(mesh, &used, &mut primitive, document);
        }
        add_morph_targets(mesh, &used, &mut primitive, document);
    }
    primitive
}

fn add_skin_weights(
    mesh: &Mesh,
    used: &IndexSet<usize>,
    primitive: &mut Primitive,
    document: &mut Document,
) {
    let each = mesh.geometry.influences_each;
    let mut influences = Vec::new();
    for vertex in used {
        // glTF lets a joint have only one weight in a vertex.
        let mut weights = IndexMap::<u16, f32>::new();
        for &(joint, weight) in &mesh.geometry.influences[vertex * each..][..each] {
            if weight > 0.0 {
                *weights.entry(joint).or_default() += weight;
            }
        }
        influences.extend(weights.into_iter().chain(std::iter::repeat((0, 0.0))).take(each));
    }
    for set in 0..each / 4 {
        let (joints, weights): (Vec<_>, Vec<_>) =
            influences.chunks(each).flat_map(|vertex| &vertex[4 * set..][..4]).copied().unzip();
        primitive
            .attributes
            .insert(Valid(Semantic::Joints(set as u32)), document.add_joints(&joints));
        let weights = document.add_floats(&weights, Type::Vec4, Some(Target::ArrayBuffer));
        primitive.attributes.insert(Valid(Semantic::Weights(set as u32)), weights);
    }
}

fn add_morph_targets(
    mesh: &Mesh,
    used: &IndexSet<usize>,
    primitive: &mut Primitive,
    document: &mut Document,
) {
    for morph in mesh.geometry.morphs.iter() {
        let mut offsets = |all: &[Vec3]| {
            Some(add_vectors(
                used.iter().map(|&vertex| all.get(vertex).copied().unwrap_or_default()),
                document,
            ))
        };
        let target = MorphTarget {
            positions: offsets(&morph.positions),
            normals: offsets(&morph.normals),
            tangents: None,
        };
        primitive.targets.get_or_insert_default().push(target);
    }
}
