//! A scene as plain things to draw, for pictures, the viewer and exports alike.

mod character;
mod image_writer;
mod material;
mod panel;
mod texture;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use glam::{Mat4, Vec2, Vec3};
pub(crate) use image_writer::ImageWriter;
use indexmap::{IndexMap, IndexSet};
use material::ObjectMaterials;
pub(crate) use material::{Alpha, Material};
pub(crate) use panel::{PanelPlane, Rasteriser};
use rayon::prelude::*;
use serde::Serialize;
pub(crate) use texture::Texture;

use crate::Object;
use crate::anim::{Bounds, PosedDraw};
use crate::base::finder::Finder;
use crate::formats::acf::Livery;
use crate::obj8::{ColoredVertex, Draw, DrawKind, Group, Section};
use crate::rig::Rig;
use crate::scene::Scene;
use crate::scene::panel::DisplayList;
use crate::skeleton::{Mesh, Posture, View};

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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BatchOrigin {
    Draw { member: usize, draw: usize },
    Mesh { view: View, joint: usize, primitive: usize },
}

impl BatchOrigin {
    pub(crate) fn member(self) -> Option<usize> {
        if let Self::Draw { member, .. } = self { Some(member) } else { None }
    }
}

/// Where the batches of a drawing are at one moment.
#[derive(Debug, Clone)]
pub(crate) struct Shot {
    pub(crate) batches: Vec<PosedDraw>,
    /// Of the character's skeleton that is shown.
    posture: Option<(View, Posture)>,
    /// Whoever wants the panel drawn adds it.
    pub(crate) panel: DisplayList,
}

impl Shot {
    pub(crate) fn deforms_as(&self, other: &Self) -> bool {
        let [own, other] = [self, other]
            .map(|shot| shot.posture.as_ref().map(|(view, posture)| (view, posture.local())));
        own == other
    }
}

impl Drawing {
    /// The files that it and its scene were made from.
    pub(crate) fn inputs<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = &'a Path> {
        scene.paths().chain(self.textures.iter().map(Texture::name))
    }

    pub(crate) fn new(scene: &Scene) -> Self {
        let (mut drawing, finder, mut textures) =
            (Self::default(), Finder::default(), IndexSet::new());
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
        for (index, member) in scene.members().iter().enumerate() {
            let batches = files.get_index_of(member.path()).map_or(&[][..], |file| &batches[file]);
            let own = |&(draw, ref batch): &(usize, Batch)| Batch {
                origin: BatchOrigin::Draw { member: index, draw },
                is_click_spot: batch.is_click_spot && member.takes_clicks(),
                ..batch.clone()
            };
            drawing.batches.extend(batches.iter().map(own));
        }
        let facing = scene.rig().filter(|it| it.model().is_some()).map(|it| it.placement().z_axis);
        drawing.front = facing.map_or(0.0, |it| it.x.atan2(-it.z).to_degrees());
        for (view, rig) in scene.rig().into_iter().flat_map(Rig::skeletons) {
            drawing.add_meshes(view, rig, &mut textures);
        }
        drawing.textures = Vec::from_iter(textures);
        drawing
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
            .filter(|it| !it.lod.is_empty())
            .map(|it| it.lod.start)
            .reduce(f64::min)
            .unwrap_or(0.0)
    }

    pub(crate) fn shot(&self, scene: &Scene) -> Shot {
        let place = |batch: &Batch| match batch.origin {
            BatchOrigin::Draw { member, draw } => {
                scene.members()[member].posed_draw(draw).map(|posed| PosedDraw {
                    light_level: posed.light_level.or(batch.is_always_lit.then_some(1.0)),
                    ..posed
                })
            }
            BatchOrigin::Mesh { view, joint, .. } => scene.rig().map(|rig| {
                let visible = view == rig.view();
                let rig = rig.seen_in(view);
                let is_rigid = self.buffers[batch.buffer].deformer.is_none();
                let own =
                    if is_rigid { rig.mixer().posture().matrices()[joint] } else { Mat4::IDENTITY };
                PosedDraw { matrix: rig.placement() * own, visible, light_level: None }
            }),
        };
        Shot {
            panel: DisplayList::default(),
            batches: self.batches.iter().filter_map(place).collect(),
            posture: scene
                .rig()
                .map(|rig| (rig.view(), rig.seen_in(rig.view()).mixer().posture().clone())),
        }
    }

    /// A buffer's vertices, deformed as they are in a shot.
    pub(crate) fn vertices(&self, buffer: usize, shot: &Shot) -> Cow<'_, [DrawnVertex]> {
        let MeshBuffer { vertices, deformer, view, .. } = &self.buffers[buffer];
        let posture = shot.posture.as_ref().filter(|(shown, _)| shown == view);
        let Some((mesh, (_, posture))) = deformer.as_ref().zip(posture) else {
            return vertices.into();
        };
        let deformed = mesh.positions(posture).zip(mesh.normals(posture)).zip(vertices);
        deformed
            .map(|((position, normal), it)| DrawnVertex { position, normal, uv: it.uv })
            .collect()
    }

    /// The batches that can be seen from so many metres away, each with its number.
    pub(crate) fn seen<'a>(
        &'a self,
        shot: &'a Shot,
        distance: f64,
    ) -> impl Iterator<Item = (usize, &'a Batch, &'a PosedDraw)> {
        let all = self
            .batches
            .iter()
            .zip(&shot.batches)
            .enumerate()
            .map(|(index, (batch, posed))| (index, batch, posed));
        all.filter(move |(_, batch, posed)| {
            posed.visible && !batch.is_disabled && batch.lod.contains(&distance)
        })
    }

    /// The batches on which a click would operate a control, whether or not they are drawn.
    pub(crate) fn click_spots<'a>(
        &'a self,
        shot: &'a Shot,
        distance: f64,
    ) -> impl Iterator<Item = (&'a Batch, &'a PosedDraw)> {
        self.batches.iter().zip(&shot.batches).filter(move |(batch, posed)| {
            posed.visible
                && batch.is_click_spot
                && batch.has_manipulator
                && batch.lod.contains(&distance)
        })
    }

    /// Where a batch's corners are in a shot. A shared one may come more than once.
    pub(crate) fn points(&self, index: usize, shot: &Shot) -> impl Iterator<Item = Vec3> {
        let (batch, matrix) = (&self.batches[index], shot.batches[index].matrix);
        let (vertices, indices) = (
            self.vertices(batch.buffer, shot),
            &self.buffers[batch.buffer].indices[batch.indices.clone()],
        );
        distinct(indices)
            .map(move |index| matrix.transform_point3(vertices[index].position))
            .filter(|point| point.is_finite())
    }

    /// The batches to aim a camera at. Lights often stand far off, so they count only by themselves.
    pub(crate) fn subject(&self, shot: &Shot, distance: f64) -> Vec<usize> {
        let (lights, solids): (Vec<_>, Vec<_>) = self
            .seen(shot, distance)
            .map(|it| it.0)
            .partition(|&it| self.batches[it].shape == Topology::Lights);
        if solids.is_empty() { lights } else { solids }
    }

    /// The box around a batch before it is moved or deformed.
    pub(crate) fn own_bounds(&self, batch: &Batch) -> Option<Bounds> {
        let MeshBuffer { vertices, indices, .. } = &self.buffers[batch.buffer];
        Bounds::around(
            distinct(&indices[batch.indices.clone()]).map(|index| vertices[index].position),
        )
    }

    pub(crate) fn bounds(&self, batches: &[usize], shot: &Shot) -> Option<Bounds> {
        Bounds::around(batches.iter().flat_map(|&it| self.points(it, shot)))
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
                self.indices
                    .extend(draw.indices().iter().map(|it| it + object.vertices().len() as u32));
                return Some(Topology::Lines);
            }
            DrawKind::Lights => self.vertices.extend(draw.light_vertices().iter().map(tinted)),
            DrawKind::Light => {
                let channel = |name| Some(draw.statement().argument(name)?.value.number()? as f32);
                let color = (|| Some(Vec3::new(channel("r")?, channel("g")?, channel("b")?)))();
                let color = color.filter(|it| *it != Vec3::ZERO).unwrap_or(LAMP);
                self.vertices.push(tinted(&ColoredVertex { position: draw.position()?, color }));
            }
            _ => return None,
        }
        self.indices.extend(first_light..self.vertices.len() as u32);
        Some(Topology::Lights)
    }
}
