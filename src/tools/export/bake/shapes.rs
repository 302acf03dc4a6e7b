//! Gives each rigid piece as many shapes as it needs to follow the skin, of which one is shown at a time.
//!
//! The piece that is farthest from the skin gets the shape that it has at that moment, again and again. Each moment then
//! shows its nearest shape, so a pose that comes back costs nothing, and a piece that does not bend is written once.

use std::collections::HashMap;

use glam::{DAffine3, Vec3};
use rayon::prelude::*;

use super::pieces::RigidPiece;
use super::plan::{INDEX_BYTES, VERTEX_BYTES};
use super::samples::{Samples, is_seen, runs};
use crate::drawing::{Drawing, Shot};

/// How one piece follows the skin.
struct PieceFit {
    /// For each shot in which it is seen, where the skin has its vertices, in its joint's frame.
    skins: Vec<Option<Vec<Vec3>>>,
    /// For each shot, the error of its nearest shape, and the shot that this is from. The first shape is from none.
    nearest: Vec<(f32, Option<usize>)>,
    /// The largest of those errors, and its shot.
    worst: (f32, usize),
}

impl PieceFit {
    fn new(piece: &RigidPiece, skins: Vec<Option<Vec<Vec3>>>) -> Self {
        let mut fit = Self { nearest: vec![(f32::MAX, None); skins.len()], skins, worst: (0.0, 0) };
        fit.add(&Vec::from_iter(piece.vertices.iter().map(|vertex| vertex.position)), None);
        fit
    }

    fn add(&mut self, shape: &[Vec3], from: Option<usize>) {
        self.worst = (0.0, 0);
        for (shot, (skin, nearest)) in self.skins.iter().zip(&mut self.nearest).enumerate() {
            let gaps = skin.iter().flatten().zip(shape).map(|(a, b)| a.distance_squared(*b));
            let error = gaps.fold(0.0, f32::max).sqrt();
            if error < nearest.0 {
                *nearest = (error, from);
            }
            if nearest.0 > self.worst.0 {
                self.worst = (nearest.0, shot);
            }
        }
    }
}

/// Each piece's vertices in its joint's frame.
fn skins(
    pieces: &[RigidPiece],
    drawing: &Drawing,
    shot: &Shot,
    frame: &[DAffine3],
) -> Vec<Option<Vec<Vec3>>> {
    let mut skins = Vec::new();
    for pieces in pieces.chunk_by(|a, b| a.batch == b.batch) {
        let batch = pieces[0].batch;
        let vertices = drawing.vertices(drawing.batches[batch].buffer, shot);
        let posed = &shot.batches[batch][0];
        for piece in pieces {
            let inward = (frame[piece.joint].inverse() * posed.matrix.as_dmat4()).as_mat4();
            let skin = piece
                .source_indices
                .iter()
                .map(|&index| inward.transform_point3(vertices[index].position));
            skins.push(is_seen(posed).then(|| skin.collect()));
        }
    }
    skins
}

/// It stops at an error of `tolerance`, or at `most_bytes`. `cut` gives all the pieces as they are in a shot.
pub(super) fn add(
    pieces: Vec<RigidPiece>,
    (drawing, take): (&Drawing, &Samples),
    (tolerance, most_bytes): (f64, usize),
    cut: impl Fn(&Shot, &[DAffine3]) -> Vec<RigidPiece>,
) -> Vec<RigidPiece> {
    let by_shot = take
        .shots
        .par_iter()
        .map(|(sample, shot)| skins(&pieces, drawing, shot, &take.frames[*sample]));
    let mut by_shot: Vec<_> = by_shot.collect();
    let mut fits = Vec::new();
    for (number, piece) in pieces.iter().enumerate() {
        fits.push(PieceFit::new(
            piece,
            by_shot.iter_mut().map(|skins| skins[number].take()).collect(),
        ));
    }
    let size = |piece: &RigidPiece| {
        piece.vertices.len() * VERTEX_BYTES + 3 * piece.triangles.len() * INDEX_BYTES
    };
    let mut bytes: usize = pieces.iter().map(size).sum();
    while let Some((fit, piece)) =
        fits.iter_mut().zip(&pieces).max_by(|a, b| a.0.worst.0.total_cmp(&b.0.worst.0))
    {
        let (error, shot) = fit.worst;
        bytes += size(piece);
        if f64::from(error) <= tolerance || bytes > most_bytes {
            break;
        }
        fit.add(&fit.skins[shot].clone().unwrap_or_default(), Some(shot));
    }

    let mut cuts = HashMap::new();
    let mut shapes = Vec::new();
    for (number, (piece, fit)) in pieces.iter().zip(fits).enumerate() {
        let shown = fit
            .skins
            .iter()
            .zip(&fit.nearest)
            .map(|(skin, &(_, from))| skin.as_ref().map(|_| from));
        for (from, shown) in runs(take, shown) {
            let shape = from.map_or(piece, |from| {
                let (sample, shot) = &take.shots[from];
                &cuts.entry(from).or_insert_with(|| cut(shot, &take.frames[*sample]))[number]
            });
            shapes.push(RigidPiece { shown, ..shape.clone() });
        }
    }
    shapes
}
