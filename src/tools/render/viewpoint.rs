//! Finds the side from which an object shows the most of what moves.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::Camera;
use super::face::{Projector, Screen, Surface};
use crate::anim::Bounds;
use crate::anim::analysis::span::lerp;
use crate::drawing::{Drawing, Shot, Topology};
use crate::scene::Scene;

/// Bearing and elevation in degrees, from the front. The usual view comes first.
pub(super) const VIEWS: [[f32; 2]; 10] = [
    [-45.0, 20.0],
    [45.0, 20.0],
    [-135.0, 20.0],
    [135.0, 20.0],
    [-160.0, 15.0],
    [-20.0, 15.0],
    [-70.0, 15.0],
    [70.0, 15.0],
    [-45.0, 65.0],
    [-45.0, -35.0],
];
/// From the south, so that north is up.
const OVER_AN_AIRPORT: [f32; 2] = [180.0, 60.0];
/// The width and the height of each trial picture, in samples.
const SIDE: usize = 96;
/// An earlier view is kept if it shows this part of what the best one does.
const GOOD_ENOUGH: f32 = 0.7;
/// A larger drawing gets the usual view, since trying the others would take seconds.
const MOST_TRIANGLES: usize = 400_000;

/// The scene as it is, and with every dataref at the start, the middle and the end of its span.
pub(crate) fn sweep(scene: &Scene, drawing: &Drawing) -> Vec<Shot> {
    let mut shots = vec![drawing.shot(scene)];
    if scene.aircraft().is_some() || scene.rig().is_some() || scene.airport().is_some() {
        return shots;
    }
    let spans = scene.spans();
    let mut swept = scene.clone();
    for fraction in [0.0, 0.5, 1.0] {
        for slot in scene.registry().wanted() {
            swept.registry_mut().set(slot, lerp(spans.with_every_state(slot), fraction));
        }
        swept.update();
        shots.push(drawing.shot(&swept));
    }
    shots
}

/// The vertices of what is seen in any of these shots, or the corners of an airport.
pub(crate) fn points(
    drawing: &Drawing,
    shots: &[Shot],
    distance: f64,
) -> impl Iterator<Item = Vec3> {
    let shots = if drawing.extent.is_some() { &[] } else { shots };
    let vertices = shots.iter().flat_map(move |shot| {
        let batches = drawing.subject(shot, distance).into_iter();
        batches.flat_map(move |batch| drawing.points([batch, 0], shot))
    });
    vertices.chain(drawing.extent.into_iter().flat_map(Bounds::corners))
}

/// The box around a [`sweep`]. If the parts travel so far that the object would be a speck in it,
/// it is the box around the first shot.
pub(crate) fn bounds(drawing: &Drawing, shots: &[Shot], distance: f64) -> Option<Bounds> {
    if drawing.extent.is_some() {
        return drawing.extent;
    }
    let of_shot = |shot: &Shot| {
        let batches = drawing.subject(shot, distance).into_par_iter();
        batches.filter_map(|batch| drawing.bounds(&[[batch, 0]], shot)).reduce_with(Bounds::union)
    };
    let first = of_shot(&shots[0]);
    let swept = shots[1..].iter().filter_map(of_shot).chain(first).reduce(Bounds::union)?;
    Some(first.filter(|first| swept.size().length() > 4.0 * first.size().length()).unwrap_or(swept))
}

/// The bearing, clockwise from -Z, and the elevation. The batches that differ between the shots
/// count, or all of them if none does.
pub(crate) fn best(drawing: &Drawing, shots: &[Shot], distance: f64) -> [f32; 2] {
    if drawing.extent.is_some() {
        return OVER_AN_AIRPORT;
    }
    let views = VIEWS.map(|[bearing, elevation]| [bearing + drawing.front, elevation]);
    let shot = shots.iter().find(|shot| drawing.seen(shot, distance).next().is_some());
    let Some(shot) = shot else { return views[0] };
    let indices: usize =
        drawing.seen(shot, distance).map(|(_, batch, _)| batch.indices.len()).sum();
    if indices > 3 * MOST_TRIANGLES {
        return views[0];
    }
    let moves =
        |batch: usize| shots.iter().any(|other| other.batches[batch] != shot.batches[batch]);
    // The square root lets several small parts count for more than one large one.
    let scores = views.par_iter().map(|&view| {
        let mut moving = 0.0;
        let mut all = 0.0;
        let camera =
            Camera::framing(view, 1.0, points(drawing, std::slice::from_ref(shot), distance));
        for (batch, samples) in coverage(drawing, shot, distance, camera).into_iter().enumerate() {
            moving += if moves(batch) { samples.sqrt() } else { 0.0 };
            all += samples;
        }
        [moving, all.sqrt()]
    });
    let scores: Vec<_> = scores.collect();
    let measure = usize::from(scores.iter().all(|[moving, _]| *moving == 0.0));
    let most = scores.iter().map(|score| score[measure]).fold(0.0, f32::max);
    views[scores.iter().position(|score| score[measure] >= GOOD_ENOUGH * most).unwrap_or(0)]
}

/// For each batch, the number of samples at which it is the nearest.
pub(super) fn coverage(drawing: &Drawing, shot: &Shot, distance: f64, camera: Camera) -> Vec<f32> {
    let no_textures: Vec<_> = drawing.textures.iter().map(|_| None).collect();
    let mut nearest = vec![(0.0, None); SIDE * SIDE];
    for (index, batch, posed) in drawing.seen(shot, distance) {
        if batch.shape != Topology::Triangles {
            continue;
        }
        let surface = Surface::new(&no_textures, false, &batch.material, posed);
        let screen = Screen { camera: &camera, size: Vec2::splat(SIDE as f32), dot: 1.0 };
        let projector = Projector::new((drawing, shot), (batch, posed), surface, screen);
        for primitive in 0..projector.primitives() {
            projector.faces(primitive, |face| {
                face.triangle.cover(SIDE, 0..SIDE, |x, y, weights| {
                    if weights.element_sum() >= nearest[y * SIDE + x].0 {
                        nearest[y * SIDE + x] = (weights.element_sum(), Some(index));
                    }
                });
            });
        }
    }
    let mut samples = vec![0.0; drawing.batches.len()];
    for batch in nearest.into_iter().filter_map(|(_, batch)| batch) {
        samples[batch] += 1.0;
    }
    samples
}
