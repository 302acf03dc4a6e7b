//! A scene as plain things to draw, for pictures, the viewer and exports alike.

mod character;
mod ground;
mod image_writer;
mod material;
mod panel;
mod shot;
mod texture;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3};
pub(crate) use image_writer::ImageWriter;
use indexmap::{IndexMap, IndexSet};
use material::ObjectMaterials;
pub(crate) use material::{Alpha, Material};
#[cfg(feature = "cli")]
pub(crate) use panel::fill_text;
pub(crate) use panel::{PanelPlane, Rasteriser};
use rayon::prelude::*;
use serde::Serialize;
pub(crate) use shot::{BatchCopy, LodChoice, Shot};
pub(crate) use texture::Texture;

use crate::Object;
use crate::anim::Bounds;
use crate::base::finder::Finder;
use crate::formats::acf::Livery;
use crate::obj8::{ColoredVertex, Draw, DrawKind, Group, Section};
use crate::rig::Rig;
use crate::scene::{Member, Scene};
use crate::skeleton::{Mesh, View};

/// What does not change as a scene moves.
#[derive(Debug, Default)]
pub(crate) struct Drawing {
    pub(crate) buffers: Vec<MeshBuffer>,
    /// In the order of drawing.
    pub(crate) batches: Vec<Batch>,
    pub(crate) textures: Vec<Texture>,
    /// The way that it faces, in degrees clockwise from -Z. A glTF model faces its own +Z.
    pub(crate) front: f32,
    /// The places among the textures of an aircraft's panel by day, and of what glows on it at night.
    /// Whoever draws paints them.
    pub(crate) panel_textures: Option<[usize; 2]>,
    /// Of an airport: the box that a picture of the whole shows, and what each piece of its ground is.
    pub(crate) extent: Option<Bounds>,
    pub(crate) ground_names: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct DrawnVertex {
    pub(crate) position: Vec3,
    /// Of a line or a light, its colour.
    pub(crate) normal: Vec3,
    /// From the top left.
    pub(crate) uv: Vec2,
}

/// The geometry of one file or mesh.
#[derive(Debug, Default)]
pub(crate) struct MeshBuffer {
    pub(crate) vertices: Vec<DrawnVertex>,
    /// Triangles are counter-clockwise from the front.
    pub(crate) indices: Vec<u32>,
    /// The mesh that deforms its corners, if one does.
    pub(crate) deformer: Option<Mesh>,
    /// The skeleton that such a mesh follows.
    view: View,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Topology {
    Triangles,
    Lines,
    Lights,
}

/// A run of a buffer's indices that moves as one and has one material.
#[derive(Debug, Clone)]
pub(crate) struct Batch {
    pub(crate) origin: BatchOrigin,
    pub(crate) buffer: usize,
    pub(crate) indices: Range<usize>,
    pub(crate) shape: Topology,
    pub(crate) material: Material,
    /// The distances at which it is drawn.
    pub(crate) lod: Range<f64>,
    /// `ATTR_draw_disable`: it is there only to be clicked or walked on.
    pub(crate) is_disabled: bool,
    /// A click on it goes no further.
    pub(crate) is_click_spot: bool,
    /// It has an `ATTR_manip_`, rather than passing its clicks to the 2-D panel.
    has_manipulator: bool,
    /// A click on it goes on to the panel.
    pub(crate) reaches_panel: bool,
    /// What glows on the panel is added to its own texture, also by day.
    pub(crate) is_always_lit: bool,
    /// In an airport, its copies if they can never change. Every shot shares them.
    pub(crate) still: Option<Arc<[BatchCopy]>>,
}

impl MeshBuffer {
    /// The vertices that a run of its indices uses, and that run as places among those.
    pub(crate) fn used_by(&self, run: Range<usize>) -> (indexmap::IndexSet<usize>, Vec<u32>) {
        let mut used = indexmap::IndexSet::new();
        let indices = self.indices[run]
            .iter()
            .map(|&vertex| used.insert_full(vertex as usize).0 as u32)
            .collect();
        (used, indices)
    }
}

impl Batch {
    /// All the triangles of a buffer, at any distance.
    fn whole(
        origin: BatchOrigin,
        (number, buffer): (usize, &MeshBuffer),
        material: Material,
    ) -> Self {
        Self {
            origin,
            buffer: number,
            indices: 0..buffer.indices.len(),
            shape: Topology::Triangles,
            material,
            lod: 0.0..f64::INFINITY,
            is_disabled: false,
            is_click_spot: false,
            has_manipulator: false,
            reaches_panel: false,
            is_always_lit: false,
            still: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BatchOrigin {
    Draw {
        member: usize,
        draw: usize,
    },
    Mesh {
        view: View,
        joint: usize,
        primitive: usize,
    },
    /// A place among the ground's names.
    Ground(usize),
}

impl BatchOrigin {
    pub(crate) fn member(self) -> Option<usize> {
        if let Self::Draw { member, .. } = self { Some(member) } else { None }
    }
}

impl Drawing {
    /// The files that it and its scene were made from.
    pub(crate) fn inputs<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = &'a Path> {
        scene.paths().chain(self.textures.iter().map(Texture::name))
    }

    pub(crate) fn new(scene: &Scene) -> Self {
        let mut drawing = Self::default();
        let finder = Finder::default();
        let mut textures = IndexSet::new();
        // An aircraft may attach one file many times.
        let mut files = IndexMap::new();
        for member in scene.members() {
            files.entry(member.path()).or_insert_with(|| {
                (member.object(), ObjectMaterials::new(member, &finder, &mut textures))
            });
        }
        let objects: Vec<_> = files.values().collect();
        let objects = objects.into_par_iter().enumerate().with_max_len(1);
        let (buffers, batches): (_, Vec<_>) = objects
            .map(|(number, (object, materials))| MeshBuffer::of_object(number, object, materials))
            .unzip();
        drawing.buffers = buffers;
        if let Some(airport) = scene.airport() {
            drawing.add_ground(airport, &mut textures);
        }
        for (index, member) in scene.members().iter().enumerate() {
            let batches = files.get_index_of(member.path()).map_or(&[][..], |file| &batches[file]);
            drawing.add_member(index, member, batches);
        }
        drawing.batches.sort_by_key(|batch| !batch.material.is_draped);
        let facing =
            scene.rig().filter(|rig| rig.model().is_some()).map(|rig| rig.placement().z_axis);
        drawing.front = facing.map_or(0.0, |axis| axis.x.atan2(-axis.z).to_degrees());
        for (view, rig) in scene.rig().into_iter().flat_map(Rig::skeletons) {
            drawing.add_meshes(view, rig, &mut textures);
        }
        drawing.textures = Vec::from_iter(textures);
        drawing
    }

    /// `batches` are those of its file, each with the number of its draw.
    fn add_member(&mut self, index: usize, member: &Member, batches: &[(usize, Batch)]) {
        let draws = Vec::from_iter(member.object().draws());
        let mut by_animation = HashMap::new();
        for &(draw, ref batch) in batches {
            let still = member.is_still(&draws[draw]).then(|| {
                let nearest = draws[draw].animations().next().map(|animation| animation.index());
                Arc::clone(
                    by_animation
                        .entry(nearest)
                        .or_insert_with(|| BatchCopy::all(member, draw, false)),
                )
            });
            self.batches.push(Batch {
                origin: BatchOrigin::Draw { member: index, draw },
                is_click_spot: batch.is_click_spot && member.takes_clicks(),
                still,
                ..batch.clone()
            });
        }
    }

    /// Replaces each texture for which the livery has a picture.
    pub(crate) fn wear(&mut self, livery: &Livery) {
        let finder = Finder::default();
        for texture in &mut self.textures {
            if let Some(path) = livery.replacement(texture.name(), &finder) {
                *texture = Texture::File(path);
            }
        }
    }

    /// Leaves out the batches of some objects, which are given by their places in the scene.
    pub(crate) fn hide(&mut self, is_hidden: impl Fn(usize) -> bool) {
        self.batches.retain(|batch| !batch.origin.member().is_some_and(&is_hidden));
    }

    /// The least distance at which anything is drawn.
    pub(crate) fn nearest(&self) -> f64 {
        self.batches
            .iter()
            .filter(|batch| !batch.lod.is_empty())
            .map(|batch| batch.lod.start)
            .reduce(f64::min)
            .unwrap_or(0.0)
    }

    /// The box around a batch before it is moved or deformed.
    pub(crate) fn own_bounds(&self, batch: &Batch) -> Option<Bounds> {
        let MeshBuffer { vertices, indices, .. } = &self.buffers[batch.buffer];
        Bounds::around(
            distinct(&indices[batch.indices.clone()]).map(|index| vertices[index].position),
        )
    }
}

/// The indices without most of their repeats. A mesh names each vertex about six times, and mostly
/// soon after the last time, so a small table of recent indices finds those.
fn distinct(indices: &[u32]) -> impl Iterator<Item = usize> {
    let size = indices.len().next_power_of_two().min(4096);
    let mut recent = vec![usize::MAX; size];
    let indices = indices.iter().map(|&index| index as usize);
    indices.filter(move |&index| std::mem::replace(&mut recent[index & (size - 1)], index) != index)
}

/// Old lights have colours outside 0..1, which make them flash.
fn tinted(vertex: &ColoredVertex) -> DrawnVertex {
    DrawnVertex {
        position: vertex.position,
        normal: vertex.color.abs().min(Vec3::ONE),
        uv: Vec2::ZERO,
    }
}

impl MeshBuffer {
    /// Also returns each batch with the number of its draw. `number` is the buffer's in its drawing.
    fn of_object(
        number: usize,
        object: &Object,
        object_materials: &ObjectMaterials,
    ) -> (Self, Vec<(usize, Batch)>) {
        let mut buffer = Self::default();
        let vertices = object.vertices().iter();
        buffer.vertices.extend(vertices.map(|vertex| DrawnVertex {
            position: vertex.position,
            normal: vertex.normal.normalize_or(Vec3::Y),
            uv: Vec2::new(vertex.uv.x, 1.0 - vertex.uv.y),
        }));
        buffer.vertices.extend(object.line_vertices().iter().map(tinted));
        buffer.indices.reserve(object.indices().len());
        // Many draws may name one range, and that must not multiply the memory.
        let mut ranges = HashMap::new();
        let batches = object.draws().enumerate().filter_map(|(index, draw)| {
            let mut add = || {
                let start = buffer.indices.len();
                Some((buffer.add(object, &draw)?, start..buffer.indices.len()))
            };
            let (shape, indices) = match draw.indices() {
                [] => add()?,
                all => {
                    ranges.entry((draw.kind(), all.as_ptr_range())).or_insert_with(add).clone()?
                }
            };
            let manipulator =
                draw.attributes().get(Group::Manipulator).filter(|_| shape == Topology::Triangles);
            let batch = Batch {
                origin: BatchOrigin::Draw { member: 0, draw: index },
                buffer: number,
                material: if shape == Topology::Triangles {
                    object_materials.material(&draw)
                } else {
                    Material::default()
                },
                lod: object
                    .lods()
                    .get(draw.lod())
                    .map_or(0.0..f64::INFINITY, |lod| lod.near..lod.far),
                is_disabled: shape != Topology::Lights
                    && draw.attributes().get(Group::Drawing).is_some(),
                is_click_spot: manipulator.is_some(),
                reaches_panel: false,
                is_always_lit: false,
                still: None,
                has_manipulator: manipulator.is_some_and(|line| {
                    line.directive().section() == Section::Sets(Group::Manipulator)
                }),
                indices,
                shape,
            };
            (!batch.indices.is_empty()).then_some((index, batch))
        });
        let batches = batches.collect();
        (buffer, batches)
    }

    /// Emitters and markers have no shape.
    fn add(&mut self, object: &Object, draw: &Draw<'_>) -> Option<Topology> {
        const LAMP: Vec3 = Vec3::new(1.0, 0.85, 0.4);
        let first_light = self.vertices.len() as u32;
        match draw.kind() {
            DrawKind::Tris => {
                self.indices
                    .extend(draw.indices().as_chunks().0.iter().flat_map(|&[a, b, c]| [a, c, b]));
                return Some(Topology::Triangles);
            }
            DrawKind::Lines => {
                self.indices.extend(
                    draw.indices().iter().map(|index| index + object.vertices().len() as u32),
                );
                return Some(Topology::Lines);
            }
            DrawKind::Lights => self.vertices.extend(draw.light_vertices().iter().map(tinted)),
            DrawKind::Light => {
                let channel = |name| Some(draw.statement().argument(name)?.value.number()? as f32);
                let color = (|| Some(Vec3::new(channel("r")?, channel("g")?, channel("b")?)))();
                let color = color.filter(|color| *color != Vec3::ZERO).unwrap_or(LAMP);
                self.vertices.push(tinted(&ColoredVertex { position: draw.position()?, color }));
            }
            _ => return None,
        }
        self.indices.extend(first_light..self.vertices.len() as u32);
        Some(Topology::Lights)
    }
}
