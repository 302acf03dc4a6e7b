//! The part of a drawing that a skeleton moves.

use indexmap::IndexSet;

use super::{Batch, BatchOrigin, Drawing, DrawnVertex, Material, MeshBuffer, Texture, Topology};
use crate::rig::Rig;
use crate::scene::Scene;
use crate::skeleton::{Mesh, View};

impl Drawing {
    pub(super) fn add_meshes(&mut self, view: View, rig: &Rig, textures: &mut IndexSet<Texture>) {
        let Some(model) = rig.model() else { return };
        for mesh in rig.meshes().filter(|mesh| !mesh.triangles().is_empty()).map(Mesh::shaded) {
            let geometry = &mesh.geometry;
            let vertices = geometry.positions.iter().zip(&geometry.normals).zip(&geometry.uvs);
            let buffer = MeshBuffer {
                vertices: vertices
                    .map(|((&position, &normal), &uv)| DrawnVertex { position, normal, uv })
                    .collect(),
                indices: mesh.triangles().as_flattened().into(),
                deformer: (mesh.is_skinned() || !geometry.morphs.is_empty()).then(|| mesh.clone()),
                view,
            };
            let origin =
                BatchOrigin::Mesh { view, joint: mesh.joint(), primitive: mesh.primitive() };
            let material = Material::of_mesh(&mesh, model, textures);
            self.batches.push(Batch::whole(origin, (self.buffers.len(), &buffer), material));
            self.buffers.push(buffer);
        }
    }

    /// Leaves the character's meshes and the triangles that its joints carry, each with a buffer of its own.
    pub(crate) fn keep_character(&mut self, scene: &Scene) {
        let distance = self.nearest();
        self.batches.retain(|batch| {
            let is_solid = batch.shape == Topology::Triangles
                && !batch.is_disabled
                && batch.lod.contains(&distance);
            is_solid && batch.origin.joint(scene).is_some()
        });
        for batch in self.batches.iter_mut().filter(|batch| batch.origin.member().is_some()) {
            let shared = &self.buffers[batch.buffer];
            let (used, indices) = shared.used_by(batch.indices.clone());
            let vertices = used.into_iter().map(|vertex| shared.vertices[vertex]).collect();
            (batch.buffer, batch.indices) = (self.buffers.len(), 0..indices.len());
            self.buffers.push(MeshBuffer { vertices, indices, ..MeshBuffer::default() });
        }
    }
}

impl BatchOrigin {
    /// The joint that it belongs to, or that carries it.
    pub(crate) fn joint(self, scene: &Scene) -> Option<usize> {
        match self {
            Self::Draw { member, .. } => scene.carrier(member),
            Self::Mesh { joint, .. } => Some(joint),
            Self::Ground(_) => None,
        }
    }
}
