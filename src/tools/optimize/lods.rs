//! Adds levels of detail to an object that has none.
//!
//! Each further level repeats the object's commands with fewer triangles. It draws the same vertices, so it adds only
//! indices. It takes over at the distance from which its error is about a pixel.

use std::collections::HashSet;
use std::fmt::Write;

use glam::Vec3;
use rayon::prelude::*;
use serde::Serialize;

use crate::anim::Bounds;
use crate::obj8::{Directive, DrawKind, Edit, Section, SourceText, Statement};
use crate::{Error, Object};

/// The error that each level aims at, as a part of the object's size.
const LEVEL_ERRORS: [f32; 2] = [0.004, 0.025];
/// A level must have at most this part of the triangles of the one before it.
const MOST_KEPT: f32 = 0.7;
/// A metre is one pixel at this distance, on 1,920 pixels that show 60 degrees.
const PIXEL_DISTANCE: f32 = 1700.0;
/// In metres. Lights are seen from farther than the object that has them.
const NEAREST_SWITCH: f32 = 10.0;
const FARTHEST_SWITCH: f32 = 5000.0;
const LIGHTS_REACH: f32 = 10_000.0;
/// How many distances from a vertex to a triangle are measured for one draw.
const MOST_DISTANCES: usize = 1 << 23;

/// A level of detail that was added to an object.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AddedLod {
    /// It is drawn from this many metres away.
    pub near: f32,
    /// And up to this many.
    pub far: f32,
    /// How many it draws.
    pub triangles: usize,
    /// How far the object's own vertices are from its triangles, at most, in millimetres.
    pub error_mm: f32,
}

impl std::fmt::Display for AddedLod {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { near, far, triangles, error_mm } = self;
        write!(f, "from {near} to {far} m: {triangles} triangles, off by {error_mm} mm")
    }
}

/// The indices that are left of a draw, whose triangles stay within about `error` metres.
#[cfg(feature = "lods")]
fn simplify(indices: &[u32], vertices: &[[f32; 8]], error: f32) -> Vec<u32> {
    use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
    const STRIDE: usize = size_of::<[f32; 8]>();
    /// Of the normal and the UV.
    const WEIGHTS: [f32; 5] = [0.05, 0.05, 0.05, 0.5, 0.5];

    let mut used = indexmap::IndexSet::new();
    let own = Vec::from_iter(indices.iter().map(|&index| used.insert_full(index).0 as u32));
    let rows = Vec::from_iter(used.iter().map(|&index| vertices[index as usize]));
    let Ok(positions) = VertexDataAdapter::new(bytemuck::cast_slice(&rows), STRIDE, 0) else {
        return own;
    };
    let attributes = Vec::from_iter(rows.iter().flat_map(|row| &row[3..]).copied());
    // It may cross the edges of flat shading, but across a seam of the UVs lies another part of the texture.
    let place = |row: &[f32; 8]| [0, 1, 2].map(|axis| row[axis].to_bits());
    let any_uv = std::collections::HashMap::<_, _>::from_iter(
        rows.iter().map(|row| (place(row), &row[6..])),
    );
    let seams = HashSet::<_>::from_iter(
        rows.iter().filter(|row| any_uv[&place(row)] != &row[6..]).map(place),
    );
    let lock = |row| {
        if seams.contains(&place(row)) { SimplifyVertex::Protect } else { SimplifyVertex::None }
    };
    let locks = Vec::from_iter(rows.iter().map(lock));
    let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive;
    let left = meshopt::simplify_with_attributes_and_locks(
        &own,
        &positions,
        &attributes,
        &WEIGHTS,
        size_of_val(&WEIGHTS),
        &locks,
        0,
        error,
        options,
        None,
    );
    left.into_iter().map(|index| used[index as usize]).collect()
}

#[cfg(not(feature = "lods"))]
fn simplify(indices: &[u32], _: &[[f32; 8]], _: f32) -> Vec<u32> {
    indices.into()
}

fn distance_to_triangle(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal).abs();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        let along =
            (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    edges.map(to_edge).into_iter().fold(f32::MAX, f32::min)
}

/// Of a large draw, it measures vertices at even intervals. A draw that has vanished is off by its size.
fn error_of(object: &Object, full: &[u32], left: &[u32]) -> f32 {
    let position = |&index: &u32| object.vertices()[index as usize].position;
    if left.is_empty() {
        return Bounds::around(full.iter().map(position))
            .map_or(0.0, |bounds| (bounds.max - bounds.min).max_element());
    }
    let triangles = Vec::from_iter(
        left.as_chunks().0.iter().map(|corners: &[u32; 3]| corners.each_ref().map(position)),
    );
    let mut seen = HashSet::<_>::from_iter(left);
    let removed = Vec::from_iter(full.iter().filter(|index| seen.insert(index)).map(position));
    let gap = |&point: &Vec3| {
        triangles
            .iter()
            .map(|&corners| distance_to_triangle(point, corners))
            .fold(f32::MAX, f32::min)
    };
    removed
        .par_iter()
        .step_by(1 + removed.len() * triangles.len() / MOST_DISTANCES)
        .map(gap)
        .reduce(|| 0.0, f32::max)
}

/// Why an object of the user's gets none.
pub(super) fn obstacle(object: &Object) -> Option<&'static str> {
    let has =
        |wanted: Directive| object.statements().any(|statement| statement.directive() == wanted);
    let obstacles = [
        (has(Directive::Lod), "it has LODs already"),
        (object.references().next().is_some(), "it uses datarefs or commands"),
        (has(Directive::Draped), "it has draped triangles"),
        (has(Directive::If), "it has `IF` lines"),
        (
            object.faults().iter().any(|fault| fault.kind.severity() == crate::Severity::Error),
            "it has errors",
        ),
    ];
    obstacles.into_iter().find_map(|(is_met, cause)| is_met.then_some(cause))
}

/// Each level that is worth having, the full one first, with the indices of each of the object's `TRIS`.
fn levels(object: &Object) -> Vec<(AddedLod, Vec<Vec<u32>>)> {
    let draws = Vec::from_iter(
        object.draws().filter(|draw| draw.kind() == DrawKind::Tris).map(|draw| draw.indices()),
    );
    let vertices =
        Vec::from_iter(object.vertices().iter().map(|vertex| vertex.bits().map(f32::from_bits)));
    let bounds = Bounds::around(object.vertices().iter().map(|vertex| vertex.position));
    let size = bounds.map_or(0.0, |bounds| bounds.min.distance(bounds.max));
    let has_lights =
        object.draws().any(|draw| matches!(draw.kind(), DrawKind::Light | DrawKind::Lights));
    let far = (size * PIXEL_DISTANCE)
        .max(if has_lights { LIGHTS_REACH } else { 10.0 * NEAREST_SWITCH })
        .ceil();
    let triangles = draws.iter().map(|indices| indices.len() / 3).sum();
    let mut levels = vec![(AddedLod { near: 0.0, far, triangles, error_mm: 0.0 }, Vec::new())];
    for part in LEVEL_ERRORS {
        let simplified: Vec<_> =
            draws.par_iter().map(|indices| simplify(indices, &vertices, part * size)).collect();
        let triangles: usize = simplified.iter().map(|indices| indices.len() / 3).sum();
        let Some((last, _)) = levels
            .last_mut()
            .filter(|(last, _)| triangles as f32 <= MOST_KEPT * last.triangles as f32)
        else {
            continue;
        };
        let error = draws
            .iter()
            .zip(&simplified)
            .map(|(full, left)| error_of(object, full, left))
            .fold(0.0, f32::max);
        let near = (error * PIXEL_DISTANCE).max(2.0 * last.near).max(NEAREST_SWITCH).ceil();
        if near < FARTHEST_SWITCH.min(far / 2.0) && triangles > 0 {
            last.far = near;
            levels.push((
                AddedLod { near, far, triangles, error_mm: (error * 1e4).ceil() / 10.0 },
                simplified,
            ));
        }
    }
    levels
}

/// The file of `object` with its levels, of which the first is the object as it was.
pub(in crate::tools) fn add(
    file: &[u8],
    object: &Object,
) -> Result<(Vec<u8>, Vec<AddedLod>), Error> {
    let is_command = |statement: &Statement<'_>| {
        !matches!(statement.directive().section(), Section::Global | Section::Table)
    };
    let commands = Vec::from_iter(object.statements().filter(is_command));
    let levels = levels(object);
    let mut indices = Vec::<u32>::new();
    let mut sections = String::new();
    for (AddedLod { near, far, .. }, draws) in &levels[1..] {
        _ = write!(sections, "\nATTR_LOD {near} {far}\n");
        let mut draws = draws.iter();
        for command in &commands {
            match command.directive() {
                // Only the first level can be stood on.
                Directive::Hard | Directive::HardDeck | Directive::NoHard => {}
                Directive::Tris => {
                    let Some(draw) = draws.next().filter(|draw| !draw.is_empty()) else { continue };
                    _ = writeln!(
                        sections,
                        "TRIS {} {}",
                        object.indices().len() + indices.len(),
                        draw.len()
                    );
                    indices.extend(draw);
                }
                _ => _ = writeln!(sections, "{command}"),
            }
        }
    }
    let (tens, rest) = indices.as_chunks::<10>();
    let tens =
        tens.iter().map(|ten| format!("\nIDX10 {}", ten.map(|index| index.to_string()).join(" ")));
    let rows = String::from_iter(tens.chain(rest.iter().map(|index| format!("\nIDX {index}"))));

    let source = SourceText::new(file);
    let line_end = if source.text().contains("\r\n") { "\r\n" } else { "\n" };
    let insertion =
        |at: usize, text: &str| Edit { range: at..at, replacement: text.replace('\n', line_end) };
    let mut edits = vec![insertion(file.len(), &sections)];
    let mut last_index_row = None;
    for (number, line) in source.all_lines() {
        let words = Vec::from_iter(line.word_ranges());
        match words.first().map(|keyword| &file[keyword.clone()]) {
            Some(b"IDX" | b"IDX10") => last_index_row = Some(line.range().end),
            Some(b"POINT_COUNTS") if words.len() > 4 => {
                edits.push(Edit {
                    range: words[4].clone(),
                    replacement: (object.indices().len() + indices.len()).to_string(),
                });
            }
            _ if commands.first().is_some_and(|first| first.line() == number) => {
                edits.push(insertion(
                    line.range().start,
                    &format!("ATTR_LOD 0 {}\n", levels[0].0.far),
                ));
            }
            _ => {}
        }
    }
    edits.extend(last_index_row.map(|end| insertion(end, &rows)));
    edits.sort_by_key(|edit| edit.range.start);
    Ok((source.apply(&edits)?, levels.into_iter().map(|(level, _)| level).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_nearest_to_a_face_an_edge_or_a_corner() {
        let corners = [Vec3::ZERO, Vec3::X, Vec3::Y];
        for (point, distance) in
            [([0.2, 0.2, -3.0], 3.0), ([0.5, -3.0, 4.0], 5.0), ([4.0, -4.0, 0.0], 5.0)]
        {
            assert_eq!(distance_to_triangle(point.into(), corners), distance);
        }
    }
}
