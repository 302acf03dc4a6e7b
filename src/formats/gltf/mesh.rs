//! Primitives and skins as meshes.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};
use gltf::json;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;

use super::data::Data;
use super::{item, material, node, within};
use crate::Error;
use crate::skeleton::{Geometry, Mesh, Morph, Skeleton, Skin};

/// Also counts the vertices whose weights had to be renormalised.
pub(super) fn meshes(
    data: &mut Data<'_>,
    skeleton: &Skeleton,
) -> Result<(Vec<Mesh>, usize), Error> {
    let root = data.root;
    let mut renormalized = 0;
    let skins = root
        .skins
        .iter()
        .enumerate()
        .map(|(index, stored)| skin(data, stored).map_err(within("skin", index)));
    let skins: Vec<_> = skins.collect::<Result<_, _>>()?;
    let geometries = root.meshes.iter().enumerate().map(|(index, mesh)| {
        let primitives = mesh
            .primitives
            .iter()
            .map(|primitive| geometry(data, primitive, &mut renormalized).map(Arc::new));
        primitives.collect::<Result<Vec<_>, _>>().map_err(within("mesh", index))
    });
    let geometries: Vec<_> = geometries.collect::<Result<_, _>>()?;

    let mut meshes = Vec::new();
    for ((joint, node), is_hidden) in
        root.nodes.iter().enumerate().zip(node::hidden(root, skeleton))
    {
        let skin =
            node.skin.map(|skin| item(&root.skins, skin, "skin").map(|_| &skins[skin.value()]));
        let skin = skin.transpose().map_err(within("node", joint))?;
        for (primitive, geometry) in
            node.mesh.iter().flat_map(|mesh| &geometries[mesh.value()]).enumerate()
        {
            data.spend(geometry.positions.len() + 16)?;
            let skin = skin.filter(|_| geometry.influences_each > 0).cloned();
            let is_outside = |skin: &Arc<Skin>| {
                geometry
                    .influences
                    .iter()
                    .any(|influence| influence.1 != 0.0 && usize::from(influence.0) >= skin.0.len())
            };
            if skin.as_ref().is_some_and(is_outside) {
                return Err(Error::invalid(format!(
                    "node {joint}: its mesh names a joint that its skin lacks"
                )));
            }
            meshes.push(Mesh { joint, primitive, geometry: geometry.clone(), skin, is_hidden });
        }
    }
    Ok((meshes, renormalized))
}

fn skin(data: &mut Data<'_>, skin: &json::Skin) -> Result<Arc<Skin>, Error> {
    let numbers =
        skin.inverse_bind_matrices.map(|accessor| data.floats(accessor, 16)).transpose()?;
    let joints = skin.joints.iter().enumerate().map(|(place, &node)| {
        let matrix = numbers.as_ref().map_or(Some(Mat4::IDENTITY), |numbers| {
            numbers.as_chunks().0.get(place).map(Mat4::from_cols_array)
        });
        let matrix = matrix
            .ok_or_else(|| Error::invalid("it has fewer inverse bind matrices than joints"))?;
        item(&data.root.nodes, node, "node").map(|_| (node.value(), matrix))
    });
    Ok(Arc::new(Skin(joints.collect::<Result<_, _>>()?)))
}

fn geometry(
    data: &mut Data<'_>,
    primitive: &Primitive,
    renormalized: &mut usize,
) -> Result<Geometry, Error> {
    let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
    let Some(positions) = attribute(Semantic::Positions) else { return Ok(Geometry::default()) };
    let positions: Vec<Vec3> = data.vectors::<3, _>(positions)?;
    let count = positions.len();
    let morphs =
        primitive.targets.iter().flatten().flat_map(|target| [target.positions, target.normals]);
    for accessor in primitive.attributes.values().copied().chain(morphs.flatten()) {
        let found = item(&data.root.accessors, accessor, "accessor")?.count.0;
        if found != count as u64 {
            return Err(Error::invalid(format!(
                "accessor {accessor} has {found} elements for {count} vertices"
            )));
        }
    }
    let targets = primitive.targets.iter().flatten();

    let indices = primitive
        .indices
        .map_or_else(|| Ok((0..count as u32).collect()), |accessor| data.integers(accessor, 1))?;
    if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
        return Err(Error::invalid(format!("the index {index} is past its {count} vertices")));
    }
    let triangles = triangles(&indices, primitive);
    let normals =
        attribute(Semantic::Normals).map(|accessor| data.vectors::<3, _>(accessor)).transpose()?;
    let (set, mapping) = material::uv_mapping(
        primitive.material.and_then(|material| data.root.materials.get(material.value())),
    );
    let uvs = attribute(Semantic::TexCoords(set))
        .map(|accessor| data.vectors::<2, Vec2>(accessor))
        .transpose()?;
    let uvs: Option<Vec<_>> =
        uvs.map(|uvs| uvs.into_iter().map(|uv| mapping.transform_point2(uv)).collect());
    let tint = attribute(Semantic::Colors(0)).and_then(|colors| mean_color(data, colors));
    let mut offsets = |accessor: Option<_>| {
        accessor.map_or(Ok(Vec::new()), |accessor| data.vectors::<3, _>(accessor))
    };
    let morphs = targets.map(|target| {
        Ok(Morph { positions: offsets(target.positions)?, normals: offsets(target.normals)? })
    });
    let morphs = morphs.collect::<Result<_, Error>>()?;

    let sets = (0..)
        .map_while(|set| attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set))));
    let sets =
        sets.map(|(joints, weights)| Ok((data.integers(joints, 4)?, data.floats(weights, 4)?)));
    let sets: Vec<_> = sets.collect::<Result<_, Error>>()?;
    Ok(Geometry {
        lacks_normals: normals.is_none(),
        lacks_uvs: uvs.is_none(),
        has_second_uvs: attribute(Semantic::TexCoords(1)).is_some(),
        normals: normals.unwrap_or_else(|| smooth_normals(&positions, &triangles)),
        uvs: uvs.unwrap_or_else(|| vec![Vec2::ZERO; count]),
        influences: influences(&sets, renormalized),
        influences_each: 4 * sets.len(),
        material: primitive
            .material
            .map(|material| material.value())
            .filter(|&material| material < data.root.materials.len()),
        tint,
        positions,
        triangles,
        morphs,
    })
}

/// Colours have three numbers or four.
fn mean_color(data: &mut Data<'_>, colors: json::Index<json::Accessor>) -> Option<Vec4> {
    let colors: Vec<Vec4> = match data.vectors::<3, Vec3>(colors) {
        Ok(opaque) => opaque.into_iter().map(|color| color.extend(1.0)).collect(),
        Err(_) => data.vectors::<4, _>(colors).ok()?,
    };
    Some(colors.iter().sum::<Vec4>() / colors.len().max(1) as f32)
}

/// Points and lines give none.
fn triangles(indices: &[u32], primitive: &Primitive) -> Vec<[u32; 3]> {
    let runs = indices.windows(3);
    match primitive.mode {
        Valid(Mode::Triangles) => indices.as_chunks().0.into(),
        Valid(Mode::TriangleStrip) => {
            runs.enumerate().map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]]).collect()
        }
        Valid(Mode::TriangleFan) => runs.map(|run| [run[1], run[2], indices[0]]).collect(),
        _ => Vec::new(),
    }
}

fn smooth_normals(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        triangle.iter().for_each(|&vertex| sums[vertex as usize] += (b - a).cross(c - a));
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
}

/// Real files have weights that do not sum to 1. A vertex with none follows its first joint.
fn influences(sets: &[(Vec<u32>, Vec<f32>)], renormalized: &mut usize) -> Vec<(u16, f32)> {
    let mut all = Vec::new();
    for first in (0..sets.first().map_or(0, |set| set.0.len())).step_by(4) {
        let start = all.len();
        for (joints, weights) in sets {
            all.extend(
                (first..first + 4)
                    .map(|at| (joints[at].min(u16::MAX.into()) as u16, weights[at].max(0.0))),
            );
        }
        let sum: f32 = all[start..].iter().map(|influence| influence.1).sum();
        *renormalized += usize::from((sum - 1.0).abs() > 0.01);
        for (place, (_, weight)) in all[start..].iter_mut().enumerate() {
            *weight = match place {
                _ if sum.is_normal() => *weight / sum,
                0 => 1.0,
                _ => 0.0,
            };
        }
    }
    all
}
