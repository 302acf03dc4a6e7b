//! What each node of a GLB stands for in the object.

use std::collections::HashSet;

use glam::DAffine3;
use indexmap::IndexSet;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::motion::{Clips, Motion};
use crate::Error;
use crate::export::glb::extras::{DrawExtras, MoverExtras, ObjectExtras, Origin};
use crate::gltf::Tree;
use crate::skeleton::Mesh;
use crate::text::{listed, quote};

/// More than an object within the limits can have.
const DEEPEST: usize = 4096;

pub(super) enum Role {
    /// The root, or something that was added in a modeller.
    Plain,
    Mover(MoverExtras),
    Draw(DrawExtras),
}

pub(super) struct Node<'a> {
    pub(super) name: &'a str,
    pub(super) parent: Option<usize>,
    pub(super) role: Role,
    pub(super) motion: Motion,
    pub(super) meshes: Vec<&'a Mesh>,
}

pub(super) struct Nodes<'a> {
    pub(super) object: ObjectExtras,
    pub(super) all: Vec<Node<'a>>,
    /// Parents come before their children.
    pub(super) order: Vec<usize>,
    pub(super) left_out: IndexSet<String>,
}

pub(super) fn is_root(extras: &Value) -> bool {
    extras["globals"].is_array()
}

fn read<T: DeserializeOwned>(extras: &Value, node: &str) -> Result<T, Error> {
    serde_path_to_error::deserialize(extras).map_err(|error| {
        Error::invalid(format!("the `extras` of the node {} are broken: {error}", quote(node)))
    })
}

impl Node<'_> {
    pub(super) fn origin(&self) -> Option<&Origin> {
        match &self.role {
            Role::Plain => None,
            Role::Mover(extras) => extras.origin.as_ref(),
            Role::Draw(extras) => extras.origin.as_ref(),
        }
    }

    pub(super) fn is_mover(&self) -> bool {
        matches!(self.role, Role::Mover(_))
    }
}

impl<'a> Nodes<'a> {
    /// Of several objects, it takes the one that has this name.
    pub(super) fn new(tree: &'a Tree, name: &str) -> Result<Self, Error> {
        let joints = tree.skeleton.joints();
        let roots: Vec<_> = (0..joints.len()).filter(|&node| is_root(&tree.extras[node])).collect();
        let named =
            roots.iter().copied().find(|&root| roots.len() == 1 || joints[root].name == name);
        let Some(root) = named else {
            let names =
                listed(roots.iter().map(|&root| quote(&format!("{}.obj", joints[root].name))));
            return Err(Error::usage(format!(
                "it holds several objects; name the output after one: {names}"
            )));
        };
        // What lies outside a lone object was added to it.
        let is_top = |&node: &usize| {
            if roots.len() == 1 { joints[node].parent.is_none() } else { node == root }
        };
        let order: Vec<_> =
            (0..joints.len()).filter(is_top).flat_map(|top| tree.skeleton.subtree(top)).collect();
        let taken = HashSet::<_>::from_iter(order.iter().copied());
        let mut roles = Vec::new();
        for (joint, extras) in joints.iter().zip(&tree.extras) {
            roles.push(match &extras["source"] {
                Value::Array(_) if extras["dataref"].is_string() => {
                    Role::Mover(read(extras, &joint.name)?)
                }
                Value::String(_) if !extras["line"].is_null() => {
                    Role::Draw(read(extras, &joint.name)?)
                }
                _ => Role::Plain,
            });
        }

        let (clips, mut left_out, mut all) =
            (Clips::new(tree, &roles), IndexSet::new(), Vec::new());
        for (index, (joint, role)) in joints.iter().zip(roles).enumerate() {
            let mut motion = match taken.contains(&index) {
                true => clips.motion(index, &role, &mut left_out),
                false => Motion::default(),
            };
            if index == root && !motion.offset.abs_diff_eq(DAffine3::IDENTITY, 1e-4) {
                left_out.insert(format!(
                    "The place of {}, since that node is the object's origin",
                    quote(&joint.name)
                ));
                motion.offset = DAffine3::IDENTITY;
            }
            all.push(Node {
                name: &joint.name,
                parent: joint.parent,
                role,
                motion,
                meshes: Vec::new(),
            });
        }
        for mesh in tree.meshes.iter().filter(|mesh| !mesh.is_hidden) {
            all[mesh.joint()].meshes.push(mesh);
        }

        let mut depths = vec![0; joints.len()];
        for &node in &order {
            depths[node] = joints[node].parent.map_or(0, |parent| depths[parent] + 1);
            if depths[node] > DEEPEST {
                return Err(Error::invalid("its nodes nest over 4,096 deep, which is the limit"));
            }
        }
        Ok(Self { object: read(&tree.extras[root], &joints[root].name)?, all, order, left_out })
    }

    /// The nearest first.
    pub(super) fn above(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.all[node].parent, |&node| self.all[node].parent)
    }

    pub(super) fn mover_above(&self, node: usize) -> Option<usize> {
        self.above(node).find(|&above| self.all[above].is_mover())
    }
}
