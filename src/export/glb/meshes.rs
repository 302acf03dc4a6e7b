//! Batches as glTF meshes, with their materials and textures.

use std::collections::HashMap;

use indexmap::IndexSet;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::document::{Document, Target};
use crate::drawing::{Alpha, Batch, Drawing, Shape, Vertex};
use crate::skeleton::Mesh;

pub(super) struct Meshes<'a> {
    drawing: &'a Drawing,
    /// For each of the drawing's textures that is embedded: its index, and whether it has alpha.
    textures: HashMap<usize, (usize, bool)>,
    materials: HashMap<String, usize>,
    meshes: HashMap<(usize, std::ops::Range<usize>, usize), usize>,
}

impl<'a> Meshes<'a> {
    /// Embeds the textures of these batches, and tells of those that it cannot.
    pub(super) fn new(
        drawing: &'a Drawing,
        batches: &[&Batch],
        document: &mut Document,
        left_out: &mut Vec<String>,
    ) -> Self {
        let used: IndexSet<_> = batches
            .iter()
            .flat_map(|it| [it.material.texture, it.material.lit])
            .flatten()
            .collect();
        let read =
            |index: usize| drawing.textures[index].portable_with_alpha().map(|it| (index, it));
        let mut textures = HashMap::new();
        for read in Vec::from_iter(used).into_par_iter().map(read).collect::<Vec<_>>() {
            let Ok((index, ((bytes, kind), has_alpha))) =
                read.map_err(|error| left_out.push(error.to_string()))
            else {
                continue;
            };
            let (view, name) = (
                document.view(bytes, None),
                drawing.textures[index].name().file_stem().map(|it| it.to_string_lossy()),
            );
            let image = document
                .add("images", json!({ "name": name, "bufferView": view, "mimeType": kind }));
            textures
                .insert(index, (document.add("textures", json!({ "source": image })), has_alpha));
        }
        Self { drawing, textures, materials: HashMap::new(), meshes: HashMap::new() }
    }

    /// The lit texture glows by `level`. What is never drawn is there, but wholly clear.
    fn material(&mut self, batch: &Batch, level: f32, document: &mut Document) -> usize {
        let material = &batch.material;
        let [day, lit] =
            [material.texture, material.lit].map(|it| self.textures.get(&it?).copied());
        let bare = if day.is_none() && !material.is_plain { 0.68 } else { 1.0 };
        let [r, g, b] = [0, 1, 2].map(|it| (material.color[it] * bare).powf(2.2));
        let (mode, cutoff) = match material.alpha {
            _ if batch.is_disabled => ("MASK", None),
            _ if material.color[3] == 1.0 && day.is_none_or(|it| !it.1) => ("OPAQUE", None),
            Alpha::Cutoff(..=0.0) => ("OPAQUE", None),
            Alpha::Cutoff(cutoff) => ("MASK", Some(cutoff)),
            Alpha::Blend => ("BLEND", None),
        };
        let name = material
            .texture
            .and_then(|it| self.drawing.textures[it].name().file_stem())
            .map(|it| it.to_string_lossy());
        let reference = |texture: Option<(usize, bool)>| texture.map(|it| json!({ "index": it.0 }));
        let material = json!({
            "name": if batch.is_disabled { Some("not drawn".into()) } else { name },
            "pbrMetallicRoughness": {
                "baseColorFactor": [r, g, b, if batch.is_disabled { 0.0 } else { material.color[3] }],
                "baseColorTexture": reference(day),
                "metallicFactor": 0,
            },
            "emissiveTexture": reference(lit),
            "emissiveFactor": lit.map(|_| [level; 3]),
            "alphaMode": mode,
            "alphaCutoff": cutoff,
            "doubleSided": material.is_two_sided,
        });
        *self
            .materials
            .entry(material.to_string())
            .or_insert_with(|| document.add("materials", material))
    }

    /// Equal batches share a mesh. Lights have none.
    pub(super) fn add(
        &mut self,
        batch: &Batch,
        level: Option<f32>,
        document: &mut Document,
    ) -> Option<usize> {
        if batch.shape == Shape::Lights {
            return None;
        }
        let (material, buffer) = (
            self.material(batch, level.unwrap_or(0.0), document),
            &self.drawing.buffers[batch.buffer],
        );
        let mesh = self.meshes.entry((batch.buffer, batch.indices.clone(), material)).or_insert_with(|| {
            let mut used = IndexSet::new();
            let indices: Vec<_> = buffer.indices[batch.indices.clone()].iter().map(|&it| used.insert_full(it as usize).0 as u32).collect();
            let mut attribute = |width, get: fn(&Vertex) -> [f32; 3]| {
                let numbers: Vec<_> = used.iter().flat_map(|&it| get(&buffer.vertices[it]).into_iter().take(width)).collect();
                document.floats(&numbers, width, Some(Target::Vertices))
            };
            let mut primitive = json!({ "material": material, "attributes": { "POSITION": attribute(3, |it| it.position.into()) } });
            if batch.shape == Shape::Lines {
                primitive["mode"] = 1.into();
                primitive["attributes"]["COLOR_0"] = attribute(3, |it| it.normal.powf(2.2).into()).into();
            } else {
                primitive["attributes"]["NORMAL"] = attribute(3, |it| it.normal.normalize_or(glam::Vec3::Y).into()).into();
                primitive["attributes"]["TEXCOORD_0"] = attribute(2, |it| it.uv.extend(0.0).into()).into();
            }
            primitive["indices"] = document.indices(&indices).into();
            buffer.deformer.iter().for_each(|mesh| deform(mesh, &used, &mut primitive, document));
            document.add("meshes", json!({ "primitives": [primitive] }))
        });
        Some(*mesh)
    }
}

/// Adds the skin weights and the morph targets of the vertices that are `used`.
fn deform(mesh: &Mesh, used: &IndexSet<usize>, primitive: &mut Value, document: &mut Document) {
    let (geometry, each) = (&mesh.geometry, mesh.geometry.influences_each);
    // glTF lets a joint have only one weight in a vertex.
    let merged = used.iter().filter(|_| mesh.is_skinned()).flat_map(|vertex| {
        let mut weights = indexmap::IndexMap::<u16, f32>::new();
        geometry.influences[vertex * each..][..each]
            .iter()
            .filter(|it| it.1 > 0.0)
            .for_each(|it| *weights.entry(it.0).or_default() += it.1);
        weights.into_iter().chain(std::iter::repeat((0, 0.0))).take(each)
    });
    let merged: Vec<_> = merged.collect();
    for set in (0..each / 4).filter(|_| mesh.is_skinned()) {
        let (joints, weights): (Vec<_>, Vec<_>) =
            merged.chunks(each).flat_map(|it| &it[4 * set..][..4]).copied().unzip();
        primitive["attributes"][format!("JOINTS_{set}")] = document.joints(&joints).into();
        primitive["attributes"][format!("WEIGHTS_{set}")] =
            document.floats(&weights, 4, Some(Target::Vertices)).into();
    }
    let mut offsets = |all: &[glam::Vec3]| {
        let numbers: Vec<_> = used
            .iter()
            .flat_map(|&it| all.get(it).copied().unwrap_or_default().to_array())
            .collect();
        document.floats(&numbers, 3, Some(Target::Vertices))
    };
    let targets: Vec<_> = geometry
        .morphs
        .iter()
        .map(|it| json!({ "POSITION": offsets(&it.positions), "NORMAL": offsets(&it.normals) }))
        .collect();
    primitive["targets"] = json!((!targets.is_empty()).then_some(targets));
}
