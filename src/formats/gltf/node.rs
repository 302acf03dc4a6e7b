//! Nodes as joints.

use glam::{Mat4, Quat, Vec3, Vec4};
use gltf::json::{Mesh, Node, Root};

use super::{item, within};
use crate::Error;
use crate::skeleton::{Joint, Skeleton, Transform};

/// Over all nodes. One mesh can be on many, so a small file could ask for any number.
const MOST_MORPH_WEIGHTS: usize = 1 << 20;

pub(super) fn skeleton(root: &Root) -> Result<Skeleton, Error> {
    let mut room = MOST_MORPH_WEIGHTS;
    let most = |mesh: &Mesh| {
        mesh.primitives.iter().flat_map(|primitive| &primitive.targets).map(Vec::len).max()
    };
    let targets: Vec<_> = root.meshes.iter().map(|mesh| most(mesh).unwrap_or(0)).collect();
    let joints =
        root.nodes.iter().enumerate().map(|(index, node)| {
            joint(root, node, &targets, &mut room).map_err(within("node", index))
        });
    let mut joints: Vec<_> = joints.collect::<Result<_, _>>()?;
    for (parent, node) in root.nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            item(&root.nodes, child, "node").map_err(within("node", parent))?;
            if joints[child.value()].parent.replace(parent).is_some() {
                return Err(Error::invalid(format!("node {child} has two parents")));
            }
        }
    }
    Skeleton::new(joints)
}

/// `targets` holds the number of morph targets of each mesh.
fn joint(root: &Root, node: &Node, targets: &[usize], room: &mut usize) -> Result<Joint, Error> {
    let parts = || Transform {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: node.rotation.map_or(Quat::IDENTITY, |rotation| {
            Quat::from_vec4(Vec4::from(rotation.0).normalize_or(Vec4::W))
        }),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    };
    let rest = node
        .matrix
        .map_or_else(parts, |matrix| Transform::from_matrix(Mat4::from_cols_array(&matrix)));
    let mut joint = Joint::new(node.name.clone().unwrap_or_default(), None, rest);
    if let Some(index) = node.mesh {
        let mesh = item(&root.meshes, index, "mesh")?;
        let count = targets[index.value()];
        *room = room
            .checked_sub(count)
            .ok_or_else(|| Error::invalid("there are too many morph targets"))?;
        let weights = node.weights.iter().chain(&mesh.weights).next().into_iter().flatten();
        joint.morph_weights = weights.copied().chain(std::iter::repeat(0.0)).take(count).collect();
    }
    let is_finite =
        rest.matrix().is_finite() && joint.morph_weights.iter().all(|weight| weight.is_finite());
    is_finite.then_some(joint).ok_or_else(|| Error::invalid("it holds a number that is too large"))
}

/// For each node, whether it is outside the scene that the file shows.
pub(super) fn hidden(root: &Root, skeleton: &Skeleton) -> Vec<bool> {
    let scene = root.scenes.get(root.scene.map_or(0, |scene| scene.value()));
    let mut hidden = vec![scene.is_some(); root.nodes.len()];
    for top in scene.into_iter().flat_map(|scene| &scene.nodes).map(|node| node.value()) {
        if hidden.get(top) == Some(&true) {
            skeleton.subtree(top).for_each(|node| hidden[node] = false);
        }
    }
    hidden
}
