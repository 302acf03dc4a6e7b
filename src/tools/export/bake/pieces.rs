//! A skin cut into rigid pieces, one for each joint.

use glam::{DAffine3, Vec3};
use indexmap::{IndexMap, IndexSet};

use super::plan::SampleRun;
use super::samples::is_within;
use crate::drawing::{Drawing, Shot};
use crate::obj8::Vertex;
use crate::tools::export::draft::clockwise;

/// The triangles of one batch that follow one joint.
#[derive(Clone)]
pub(super) struct RigidPiece {
    pub(super) joint: usize,
    pub(super) batch: usize,
    /// For each vertex, its index in the batch's mesh buffer.
    pub(super) source_indices: IndexSet<usize>,
    /// Clockwise.
    pub(super) triangles: Vec<[u32; 3]>,
    /// In the joint's frame.
    pub(super) vertices: Vec<Vertex>,
    pub(super) shown: Vec<SampleRun>,
}

/// Gives each triangle to the joint that has the most weight in its corners, in the shape that it
/// has in `shot`, whose joints are at `frame`. `joints` has the joint of each batch that is to be baked.
pub(super) fn cut(
    drawing: &Drawing,
    joints: &[Option<usize>],
    shot: &Shot,
    frame: &[DAffine3],
) -> Vec<RigidPiece> {
    let mut all = Vec::new();
    for (index, batch) in drawing.batches.iter().enumerate() {
        let Some(joint) = joints[index] else { continue };
        let buffer = &drawing.buffers[batch.buffer];
        let posed = drawing.vertices(batch.buffer, shot);
        let matrix = shot.batches[index][0].matrix;
        let turn = glam::Mat3::from_mat4(matrix).inverse().transpose();
        let mut pieces = IndexMap::new();
        for &[a, b, c] in buffer.indices.as_chunks().0 {
            let mut weights = IndexMap::<usize, f32>::new();
            for (joint, _, weight) in buffer.deformer.iter().flat_map(|mesh| {
                [a, b, c].into_iter().flat_map(|vertex| mesh.influences(vertex as usize))
            }) {
                *weights.entry(joint).or_default() += weight;
            }
            let joint = weights
                .into_iter()
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(joint, |heaviest| heaviest.0);
            let piece = pieces.entry(joint).or_insert_with(|| RigidPiece {
                joint,
                batch: index,
                source_indices: IndexSet::new(),
                triangles: Vec::new(),
                vertices: Vec::new(),
                shown: vec![[None; 2]],
            });

            let triangle = clockwise([a, b, c], matrix.determinant())
                .map(|vertex| piece.source_indices.insert_full(vertex as usize).0 as u32);
            piece.triangles.push(triangle);
        }
        for mut piece in pieces.into_values() {
            let inward = frame[piece.joint].inverse();
            let tidy = |vector: Vec3, steps: f32| (vector * steps).round() / steps + 0.0;
            piece.vertices.extend(piece.source_indices.iter().map(|&source| {
                Vertex {
                    position: tidy(
                        inward
                            .transform_point3(
                                matrix.transform_point3(posed[source].position).as_dvec3(),
                            )
                            .as_vec3(),
                        1e6,
                    ),
                    normal: tidy(
                        inward
                            .transform_vector3((turn * posed[source].normal).as_dvec3())
                            .as_vec3()
                            .normalize_or(Vec3::Y),
                        1e3,
                    ),
                    uv: posed[source].uv,
                }
            }));
            all.push(piece);
        }
    }
    all
}

/// How far the farthest vertex is from where the skin has it in `shot`, which is a `part` through the bake, with
/// joints at `frame`.
pub(super) fn error(
    pieces: &[RigidPiece],
    drawing: &Drawing,
    (part, shot): (f64, &Shot),
    frame: &[DAffine3],
) -> f64 {
    let errors = pieces.chunk_by(|a, b| a.batch == b.batch).map(|pieces| {
        let posed = drawing.vertices(drawing.batches[pieces[0].batch].buffer, shot);
        let matrix = shot.batches[pieces[0].batch][0].matrix;
        let pairs = pieces.iter().filter(|piece| is_within(&piece.shown, part)).flat_map(|piece| {
            piece.vertices.iter().zip(&piece.source_indices).map(|vertex| (piece.joint, vertex))
        });
        let gaps = pairs.map(|(joint, (vertex, &index))| {
            frame[joint]
                .transform_point3(vertex.position.as_dvec3())
                .distance(matrix.transform_point3(posed[index].position).as_dvec3())
        });
        gaps.fold(0.0, f64::max)
    });
    errors.fold(0.0, f64::max)
}
