//! What each node of a GLB stands for in the object.

use std::collections::{BTreeMap, HashSet};

use glam::{DAffine3, Vec4};
use indexmap::{IndexMap, IndexSet};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::curve::{affine, is_near};
use super::motion::{EditedClips, NodeMotion};
use crate::Error;
use crate::base::text::{listed, quote};
use crate::formats::gltf::{SurfaceLook, Tree};
use crate::skeleton::Mesh;
use crate::tools::export::glb::extras::{DrawExtras, MoverExtras, NodeOrigin, ObjectExtras};
use crate::tools::export::glb::record::{NodeRecord, ObjectRecord};

/// More than an object within the limits can have.
const DEEPEST: usize = 4096;

pub(super) enum NodeRole {
    /// The root, or something that was added in a modeller.
    Plain,
    Mover(MoverExtras),
    Draw(DrawExtras),
}

pub(super) struct EditedNode<'a> {
    pub(super) name: &'a str,
    pub(super) parent: Option<usize>,
    pub(super) role: NodeRole,
    pub(super) motion: NodeMotion,
    pub(super) meshes: Vec<&'a Mesh>,
    /// What was exported of it, if the GLB tells.
    pub(super) record: Option<NodeRecord>,
}

pub(super) struct Nodes<'a> {
    pub(super) object: ObjectExtras,
    pub(super) all: Vec<EditedNode<'a>>,
    /// Parents come before their children.
    pub(super) order: Vec<usize>,
    pub(super) left_out: IndexSet<String>,
}

pub(super) fn is_root(extras: &Value) -> bool {
    extras["globals"].is_array() || extras["file"].is_string() && extras["record"].is_string()
}

fn read<T: DeserializeOwned>(extras: &Value, node: &str) -> Result<T, Error> {
    serde_path_to_error::deserialize(extras).map_err(|error| {
        Error::invalid(format!("the `extras` of the node {} are broken: {error}", quote(node)))
    })
}

impl NodeRole {
    pub(super) fn origin(&self) -> Option<&NodeOrigin> {
        match self {
            Self::Plain => None,
            Self::Mover(extras) => extras.origin.as_ref(),
            Self::Draw(extras) => extras.origin.as_ref(),
        }
    }

    fn properties(&self) -> BTreeMap<String, u32> {
        match self {
            Self::Plain => BTreeMap::new(),
            Self::Mover(extras) => extras.properties(),
            Self::Draw(extras) => extras.properties(),
        }
    }
}

impl EditedNode<'_> {
    /// Whether one of its `extras` is not what was exported.
    pub(super) fn has_edited(&self, property: &str) -> bool {
        let recorded = self.record.as_ref().and_then(|record| record.properties.get(property));
        recorded.is_some_and(|recorded| self.role.properties().get(property) != Some(recorded))
    }

    /// A modeller can be told to leave out normals or UVs, which would ruin every exported mesh.
    fn check_attributes(&self) -> Result<(), Error> {
        for Mesh { geometry, .. } in &self.meshes {
            let was_exported =
                matches!(self.role, NodeRole::Draw(_)) && !geometry.triangles.is_empty();
            if was_exported && (geometry.lacks_normals || geometry.lacks_uvs) {
                let lacking = if geometry.lacks_uvs { "UVs" } else { "Normals" };
                return Err(Error::invalid(format!(
                    "the mesh of {} came without \"{lacking}\"; tick that box in the modeller, and export again",
                    quote(self.name)
                )));
            }
        }
        Ok(())
    }

    /// What OBJ8 cannot take from its meshes.
    fn lost_looks(&self, looks: &[SurfaceLook]) -> Vec<&'static str> {
        let is_lines =
            matches!(&self.role, NodeRole::Draw(draw) if draw.source.starts_with("LINES"));
        let exported = self.record.as_ref().and_then(|record| record.look.as_ref());
        let mut lost = Vec::new();
        for Mesh { geometry, .. } in &self.meshes {
            let look = geometry.material.map(|material| &looks[material]);
            let is_tinted = geometry.tint.is_some_and(|tint| !tint.abs_diff_eq(Vec4::ONE, 1e-3));
            let has_lines = geometry.triangles.is_empty() && !geometry.positions.is_empty();
            let is_kept = |exported| look.is_some_and(|look| look.is_like(exported));
            lost.extend(exported.filter(|&look| !is_kept(look)).map(|_| "edited material"));
            lost.extend((is_tinted && !is_lines).then_some("vertex colours"));
            lost.extend(geometry.has_second_uvs.then_some("second UV map"));
            lost.extend((!geometry.morphs.is_empty()).then_some("shape keys"));
            lost.extend((has_lines && !is_lines).then_some("lines and points"));
        }
        lost
    }

    pub(super) fn is_mover(&self) -> bool {
        matches!(self.role, NodeRole::Mover(_))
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
                    NodeRole::Mover(read(extras, &joint.name)?)
                }
                Value::String(_) if !extras["line"].is_null() => {
                    NodeRole::Draw(read(extras, &joint.name)?)
                }
                _ => NodeRole::Plain,
            });
        }

        let object: ObjectExtras = read(&tree.extras[root], &joints[root].name)?;
        let record = object.record.as_deref().map(ObjectRecord::unpack).transpose()?;
        let recorded = record.iter().flat_map(|record| record.nodes.values());
        let clips = EditedClips::new(tree, &roles, recorded.flat_map(|node| &node.clips));
        let mut left_out = IndexSet::new();
        let mut all = Vec::new();
        if record.as_ref().is_some_and(|record| record.root.properties != object.properties()) {
            left_out
                .insert(format!("The edited property `globals` of {}", quote(&joints[root].name)));
        }
        for (index, (joint, role)) in joints.iter().zip(roles).enumerate() {
            let record = record.as_ref().filter(|_| taken.contains(&index)).and_then(|record| {
                if index == root {
                    Some(&record.root)
                } else {
                    record.nodes.get(&role.origin()?.place)
                }
            });
            let mut motion = NodeMotion::default();
            if taken.contains(&index) {
                motion = clips.motion(index, &role, record, &mut left_out);
            }
            if index == root {
                let exported = record.and_then(NodeRecord::rest).map_or(DAffine3::IDENTITY, affine);
                if !is_near(std::mem::take(&mut motion.offset), exported) {
                    let name = quote(&joint.name);
                    left_out.insert(format!(
                        "The place of {name}, since that node is the object's origin"
                    ));
                }
            }
            let name = &joint.name;
            let record = record.cloned();
            all.push(EditedNode {
                name,
                parent: joint.parent,
                role,
                motion,
                meshes: Vec::new(),
                record,
            });
        }
        for mesh in tree.meshes.iter().filter(|mesh| !mesh.is_hidden) {
            all[mesh.joint()].meshes.push(mesh);
        }
        for extension in &tree.extensions {
            if extension == "KHR_lights_punctual" {
                left_out
                    .insert("The modeller's lamps; copy one of the object's lights instead".into());
            } else if let Some(setting) = extension.strip_prefix("KHR_materials_") {
                left_out.insert(format!("The setting {} of a material", quote(setting)));
            }
        }
        let mut lost_looks = IndexMap::<_, IndexSet<_>>::new();
        for &index in &order {
            let node = &all[index];
            node.check_attributes()?;
            let mut losses = node.lost_looks(&tree.looks);
            if matches!(node.role, NodeRole::Plain) && !tree.extras[index]["source"].is_null() {
                losses.push("new property `source`");
            }
            for loss in losses {
                lost_looks.entry(loss).or_default().insert(quote(node.name));
            }
        }
        for (loss, nodes) in lost_looks {
            left_out.insert(format!("The {loss} of {}", listed(nodes.iter())));
        }

        let mut depths = vec![0; joints.len()];
        for &node in &order {
            depths[node] = joints[node].parent.map_or(0, |parent| depths[parent] + 1);
            if depths[node] > DEEPEST {
                return Err(Error::invalid("its nodes nest over 4,096 deep, which is the limit"));
            }
        }
        Ok(Self { object, all, order, left_out })
    }

    /// How many of the exported draws have no node any more.
    pub(super) fn deleted_draws(&self) -> usize {
        let origins = self.order.iter().filter_map(|&node| self.all[node].role.origin());
        let places = HashSet::<_>::from_iter(origins.map(|origin| origin.place));
        self.object.exported.iter().filter(|place| !places.contains(place)).count()
    }

    /// The nearest first.
    pub(super) fn above(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.all[node].parent, |&node| self.all[node].parent)
    }

    pub(super) fn mover_above(&self, node: usize) -> Option<usize> {
        self.above(node).find(|&above| self.all[above].is_mover())
    }
}
