//! Finds the triangles of a mesh among those that were exported.
//!
//! A modeller keeps positions to the bit, but orders vertices anew, rounds normals, and may drop a
//! triangle that has no area, or the same three vertices as another. It has no normals for the former.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec3, Vec2, Vec3};

use crate::obj8::Vertex;
use crate::skeleton::Mesh;
use crate::tools::export::draft::clockwise;

/// Between unit normals. It is about a degree.
const NORMAL_ROUNDING: f32 = 0.02;

#[derive(Debug, Clone, Copy)]
pub(super) enum Corner {
    /// A row of the object's `VT` table.
    Old(u32),
    New(Vertex),
}

/// As OBJ8 has them, once `transform` is applied.
pub(super) fn triangles(meshes: &[&Mesh], transform: DAffine3) -> Vec<[Vertex; 3]> {
    let turn = transform.matrix3.inverse().transpose();
    let mut triangles = Vec::new();
    for Mesh { geometry, .. } in meshes {
        let vertex = |index: u32| {
            let index = index as usize;
            let uv = geometry.uvs[index];
            Vertex {
                position: transform
                    .transform_point3(geometry.positions[index].as_dvec3())
                    .as_vec3(),
                normal: (turn * geometry.normals[index].as_dvec3())
                    .normalize_or(DVec3::Y)
                    .as_vec3(),
                uv: Vec2::new(uv.x, (((1.0 - f64::from(uv.y)) * 1e6).round() / 1e6) as f32),
            }
        };
        for &triangle in &geometry.triangles {
            triangles.push(clockwise(triangle, transform.matrix3.determinant()).map(vertex));
        }
    }
    triangles
}

/// Adding 0 turns -0 into 0.
fn key(vertex: &Vertex) -> [u32; 3] {
    vertex.position.to_array().map(|number| (number + 0.0).to_bits())
}

fn is_in_place(old: &Vertex, found: &Vertex) -> bool {
    key(old) == key(found)
        && old.uv.abs_diff_eq(found.uv, 5e-6 * old.uv.abs().max_element().max(1.0))
}

fn is_alike(old: &Vertex, found: &Vertex) -> bool {
    is_in_place(old, found)
        && old.normal.normalize_or(Vec3::Y).abs_diff_eq(found.normal, NORMAL_ROUNDING)
}

/// Its height over its longest edge.
fn thickness(triangle: [&Vertex; 3]) -> f64 {
    let [a, b, c] = triangle.map(|vertex| vertex.position.as_dvec3());
    let longest = [b - a, c - b, a - c].map(DVec3::length_squared).into_iter().fold(0.0, f64::max);
    if longest > 0.0 { (b - a).cross(c - a).length() / longest } else { 0.0 }
}

fn has_no_area(triangle: [&Vertex; 3]) -> bool {
    thickness(triangle) < 1e-4
}

/// Where Blender cannot work out a triangle's normals, they point up or down.
fn has_lost_normals(triangle: [&Vertex; 3]) -> bool {
    let is_upright = |vertex: &&Vertex| vertex.normal.y.abs() > 0.999;
    has_no_area(triangle) || thickness(triangle) < 0.05 && triangle.iter().any(is_upright)
}

fn sorted<T: Ord>(mut three: [T; 3]) -> [T; 3] {
    three.sort_unstable();
    three
}

/// The corners of the triangles that were `found`, or `None` if they are just those `exported`.
pub(super) fn edited(
    found: &[[Vertex; 3]],
    exported: &[[u32; 3]],
    vertices: &[Vertex],
) -> Option<Vec<Corner>> {
    let old = |index: u32| &vertices[index as usize];
    let is_same = |triangle: &[u32; 3], found: &[Vertex; 3]| {
        let matches = if has_lost_normals(found.each_ref()) { is_in_place } else { is_alike };
        (0..3).any(|turn| (0..3).all(|at| matches(old(triangle[(at + turn) % 3]), &found[at])))
    };
    if found.len() == exported.len() && exported.iter().zip(found).all(|(a, b)| is_same(a, b)) {
        return None;
    }

    // Each list has its first triangle last, where it is cheap to take.
    let mut unmatched = HashMap::<_, Vec<[u32; 3]>>::new();
    let mut rows = HashMap::<_, Vec<u32>>::new();
    for triangle in exported.iter().rev() {
        unmatched.entry(sorted(triangle.map(|index| key(old(index))))).or_default().push(*triangle);
        for &index in triangle {
            rows.entry(key(old(index))).or_default().push(index);
        }
    }
    let mut corners = Vec::new();
    let mut kept = HashSet::new();
    let mut has_new = false;
    for triangle in found {
        let candidates = unmatched.entry(sorted(triangle.each_ref().map(key))).or_default();
        if let Some(place) = candidates.iter().rposition(|old| is_same(old, triangle)) {
            let matched = candidates.remove(place);
            kept.insert(sorted(matched));
            corners.extend(matched.map(Corner::Old));
            continue;
        }
        has_new = true;
        for vertex in triangle {
            let mut near = rows.get(&key(vertex)).into_iter().flatten();
            let row = near.find(|&&row| is_alike(old(row), vertex));
            corners.push(row.map_or(Corner::New(*vertex), |&row| Corner::Old(row)));
        }
    }

    let mut missing = Vec::from_iter(unmatched.into_values().flatten());
    missing.sort_unstable();
    let mut has_deleted = false;
    for triangle in missing {
        if kept.contains(&sorted(triangle)) {
            corners.extend(triangle.map(Corner::Old));
        } else {
            has_deleted |= !has_no_area(triangle.map(old));
        }
    }
    (has_new || has_deleted).then_some(corners)
}
