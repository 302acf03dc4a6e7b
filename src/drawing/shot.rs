//! Where the batches of a drawing are at one moment, and which of them are seen.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::{Batch, BatchOrigin, Drawing, DrawnVertex, MeshBuffer, Topology, distinct};
use crate::anim::{Bounds, PosedDraw};
use crate::scene::panel::DisplayList;
use crate::scene::{Member, Scene};
use crate::skeleton::{Posture, View};

#[derive(Debug, Clone)]
pub(crate) struct Shot {
    /// The copies of each batch. There is one, except in an airport.
    pub(crate) batches: Vec<Arc<[BatchCopy]>>,
    /// Of the character's skeleton that is shown.
    posture: Option<(View, Posture)>,
    /// Whoever wants the panel drawn adds it.
    pub(crate) panel: DisplayList,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct BatchCopy {
    pub(crate) matrix: Mat4,
    pub(crate) visible: bool,
    pub(crate) light_level: Option<f32>,
    /// The origin of its placement, whose distance picks the LOD.
    pub(crate) anchor: Vec3,
}

/// What picks the LODs.
#[derive(Debug, Clone, Copy)]
pub(crate) enum LodChoice {
    /// One distance for everything, in metres.
    At(f64),
    /// Each placement's distance from an eye.
    From(Vec3),
}

impl Shot {
    pub(crate) fn deforms_as(&self, other: &Self) -> bool {
        let [own, other] = [self, other]
            .map(|shot| shot.posture.as_ref().map(|(view, posture)| (view, posture.local())));
        own == other
    }
}

impl BatchCopy {
    pub(super) fn new(matrix: Mat4, visible: bool) -> Self {
        Self { matrix, visible, light_level: None, anchor: Vec3::ZERO }
    }

    /// Those of one draw of an object.
    pub(super) fn all(member: &Member, draw: usize, is_always_lit: bool) -> Arc<[Self]> {
        let copy = |copy: usize| {
            let PosedDraw { matrix, visible, light_level } = member.draw_of(copy, draw)?;
            let anchor =
                member.spots().get(copy).map_or(Vec3::ZERO, |spot| spot.position.as_vec3());
            Some(Self {
                matrix,
                visible,
                light_level: light_level.or(is_always_lit.then_some(1.0)),
                anchor,
            })
        };
        (0..member.copy_count()).filter_map(copy).collect()
    }
}

impl LodChoice {
    fn draws(self, batch: &Batch, copy: &BatchCopy) -> bool {
        batch.lod.contains(&match self {
            Self::At(distance) => distance,
            Self::From(eye) => eye.distance(copy.anchor).into(),
        })
    }
}

impl From<f64> for LodChoice {
    fn from(distance: f64) -> Self {
        Self::At(distance)
    }
}

impl Drawing {
    pub(crate) fn shot(&self, scene: &Scene) -> Shot {
        let copies = |batch: &Batch| match (&batch.still, batch.origin, scene.rig()) {
            (Some(still), ..) => Arc::clone(still),
            (_, BatchOrigin::Draw { member, draw }, _) => {
                BatchCopy::all(&scene.members()[member], draw, batch.is_always_lit)
            }
            (_, BatchOrigin::Mesh { view, joint, .. }, Some(rig)) => {
                let visible = view == rig.view();
                let rig = rig.seen_in(view);
                let is_rigid = self.buffers[batch.buffer].deformer.is_none();
                let own =
                    if is_rigid { rig.mixer().posture().matrices()[joint] } else { Mat4::IDENTITY };
                [BatchCopy::new(rig.placement() * own, visible)].into()
            }
            _ => [].into(),
        };
        Shot {
            panel: DisplayList::default(),
            batches: self.batches.iter().map(copies).collect(),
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
            .map(|((position, normal), vertex)| DrawnVertex { position, normal, uv: vertex.uv })
            .collect()
    }

    /// The copies that are neither hidden nor of another LOD, each with its batch and the number of that.
    fn shown<'a>(
        &'a self,
        shot: &'a Shot,
        lods: LodChoice,
    ) -> impl Iterator<Item = (usize, &'a Batch, &'a BatchCopy)> {
        let batches = self.batches.iter().zip(&shot.batches).enumerate();
        let all = batches.flat_map(|(index, (batch, copies))| {
            copies.iter().map(move |copy| (index, batch, copy))
        });
        all.filter(move |(_, batch, copy)| copy.visible && lods.draws(batch, copy))
    }

    /// Those of them that are drawn.
    pub(crate) fn seen<'a>(
        &'a self,
        shot: &'a Shot,
        lods: impl Into<LodChoice>,
    ) -> impl Iterator<Item = (usize, &'a Batch, &'a BatchCopy)> {
        self.shown(shot, lods.into()).filter(|(_, batch, _)| !batch.is_disabled)
    }

    /// Those on which a click would operate a control, whether or not they are drawn.
    pub(crate) fn click_spots<'a>(
        &'a self,
        shot: &'a Shot,
        lods: LodChoice,
    ) -> impl Iterator<Item = (usize, &'a Batch, &'a BatchCopy)> {
        self.shown(shot, lods).filter(|(_, batch, _)| batch.is_click_spot && batch.has_manipulator)
    }

    /// Where the corners of one copy of a batch are in a shot. A shared one may come more than once.
    pub(crate) fn points(
        &self,
        [index, copy]: [usize; 2],
        shot: &Shot,
    ) -> impl Iterator<Item = Vec3> {
        let batch = &self.batches[index];
        let matrix = shot.batches[index][copy].matrix;
        let vertices = self.vertices(batch.buffer, shot);
        let indices = &self.buffers[batch.buffer].indices[batch.indices.clone()];
        distinct(indices)
            .map(move |index| matrix.transform_point3(vertices[index].position))
            .filter(|point| point.is_finite())
    }

    /// The batches to aim a camera at. Lights often stand far off, so they count only by themselves.
    pub(crate) fn subject(&self, shot: &Shot, distance: f64) -> Vec<usize> {
        let (lights, solids): (Vec<_>, Vec<_>) = self
            .seen(shot, distance)
            .map(|seen| seen.0)
            .partition(|&batch| self.batches[batch].shape == Topology::Lights);
        if solids.is_empty() { lights } else { solids }
    }

    /// Around some copies, each given by its batch and its place there.
    pub(crate) fn bounds(&self, copies: &[[usize; 2]], shot: &Shot) -> Option<Bounds> {
        Bounds::around(copies.iter().flat_map(|&copy| self.points(copy, shot)))
    }
}
