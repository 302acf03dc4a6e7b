//! The nodes of a scene, and what each of their properties is at some dataref values.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3};
use serde_json::{Value, json};

use super::channel::Path;
use super::document::Document;
use super::meshes::Meshes;
use crate::Registry;
use crate::anim::{Switch, Track, slot_of, wrap};
use crate::dataref::Slot;
use crate::drawing::{Batch, Origin};
use crate::obj8::{Animation, Draw, Motion};
use crate::rig::Rig;
use crate::scene::{Member, Scene};
use crate::skeleton::Transform;

#[derive(Default)]
pub(super) struct Tree {
    pub(super) movers: Vec<Mover>,
    /// Only those that something shows or hides.
    pub(super) leaves: Vec<Leaf>,
    /// The node that places the character. Those of its joints follow it.
    pub(super) character: Option<usize>,
    /// Each node with morph targets, its joint, and how many it has.
    pub(super) morphs: Vec<(usize, usize, usize)>,
}

/// A transform that a dataref drives, with the static ones before it folded in.
pub(super) struct Mover {
    pub(super) node: usize,
    pub(super) slot: Slot,
    pub(super) period: Option<f64>,
    before: DAffine3,
    /// Of a rotation, whose degrees are the first track.
    axis: Option<DVec3>,
    pub(super) tracks: [Track; 3],
}

pub(super) struct Leaf {
    pub(super) node: usize,
    /// The nearest first.
    pub(super) switches: Vec<Switch>,
    /// An aircraft hides the whole object while this is not 0.
    pub(super) hidden_by: Option<Slot>,
}

impl Mover {
    fn new(animation: Animation<'_>, before: DAffine3, registry: &Registry) -> Self {
        let axis = if let Motion::Rotate { axis } = animation.motion() {
            Some(axis.normalize_or_zero())
        } else {
            None
        };
        let tracks = [0, 1, 2].map(|it| Track::of(animation, it));
        Self {
            node: 0,
            slot: slot_of(animation, registry),
            period: animation.period(),
            before,
            axis,
            tracks,
        }
    }

    pub(super) fn path(&self) -> Path {
        if self.axis.is_some() { Path::Rotation } else { Path::Translation }
    }

    fn moves(&self) -> bool {
        self.slot != Slot::NONE
            && self.axis != Some(DVec3::ZERO)
            && self.tracks.iter().any(|it| it.constant().is_none())
    }

    /// Relative to its parent node, at an input that is looped already.
    pub(super) fn at(&self, input: f64) -> DAffine3 {
        let output = DVec3::from(self.tracks.each_ref().map(|it| it.sample(input)));
        self.before
            * match self.axis {
                Some(DVec3::ZERO) => DAffine3::IDENTITY,
                Some(axis) => DAffine3::from_axis_angle(axis, (output.x % 360.0).to_radians()),
                None => DAffine3::from_translation(output),
            }
    }

    pub(super) fn now(&self, registry: &Registry) -> DAffine3 {
        self.at(wrap(registry.get(self.slot), self.period))
    }
}

impl Leaf {
    pub(super) fn is_visible(&self, value: impl Fn(Slot) -> f64) -> bool {
        Switch::decide(&self.switches, &value).1 && self.hidden_by.is_none_or(|it| value(it) == 0.0)
    }
}

pub(super) fn rigid(transform: DAffine3) -> Transform {
    // Absurd keys may overflow, and glTF has no infinity.
    let translation =
        transform.translation.as_vec3().map(|it| if it.is_finite() { it } else { 0.0 });
    let rotation = glam::Vec4::from(DQuat::from_mat3(&transform.matrix3).as_quat())
        .normalize_or(glam::Vec4::W);
    Transform { translation, rotation: glam::Quat::from_vec4(rotation), ..Transform::IDENTITY }
}

fn node(name: &str, Transform { translation, rotation, scale }: Transform) -> Value {
    json!({ "name": name, "translation": translation.to_array(), "rotation": rotation.to_array(), "scale": scale.to_array() })
}

pub(super) struct NodeBuilder<'a> {
    pub(super) scene: &'a Scene,
    pub(super) document: &'a mut Document,
    pub(super) meshes: Meshes<'a>,
    pub(super) tree: Tree,
}

impl NodeBuilder<'_> {
    pub(super) fn character(&mut self, rig: &Rig, batches: &[&Batch]) {
        let (posture, joints) = (rig.mixer().posture(), rig.mixer().skeleton().joints());
        let top = *self.tree.character.insert(
            self.document.node(None, node("character", Transform::from_matrix(rig.placement()))),
        );
        for (index, joint) in joints.iter().enumerate() {
            self.document
                .add("nodes", node(&joint.name, posture.local().get(index).unwrap_or_default()));
        }
        joints.iter().enumerate().for_each(|(index, it)| {
            self.document.adopt(Some(it.parent.map_or(top, |it| top + 1 + it)), top + 1 + index)
        });
        let mut skins = HashMap::new();
        let meshes = self.scene.meshes().filter(|it| !it.1.triangles().is_empty()).map(|it| it.1);
        for (batch, mesh) in
            batches.iter().filter(|it| matches!(it.origin, Origin::Mesh { .. })).zip(meshes)
        {
            let skin = mesh.skin.as_ref().map(|skin| {
                *skins.entry(std::sync::Arc::as_ptr(skin)).or_insert_with(|| {
                    let matrices: Vec<_> =
                        skin.0.iter().flat_map(|it| it.1.to_cols_array()).collect();
                    let (matrices, joints) = (
                        self.document.floats(&matrices, 16, None),
                        Vec::from_iter(skin.0.iter().map(|it| top + 1 + it.0)),
                    );
                    self.document
                        .add("skins", json!({ "joints": joints, "inverseBindMatrices": matrices }))
                })
            });
            let weights: Vec<_> =
                posture.morph_weights(mesh.joint()).take(mesh.geometry.morphs.len()).collect();
            let (name, shape) = (
                format!("{} mesh {}", joints[mesh.joint()].name, mesh.primitive()),
                self.meshes.add(batch, None, self.document),
            );
            let json = json!({ "name": name.trim(), "mesh": shape, "skin": skin, "weights": (!weights.is_empty()).then_some(&weights) });
            let node = self.document.node(skin.is_none().then_some(top + 1 + mesh.joint()), json);
            self.tree.morphs.extend((!weights.is_empty()).then_some((
                node,
                mesh.joint(),
                weights.len(),
            )));
        }
    }

    /// `joints` are those that hold its draws, if it is a rig's model.
    pub(super) fn object(
        &mut self,
        member: &Member,
        batches: &HashMap<usize, &Batch>,
        joints: Option<&[Option<usize>]>,
        distance: f64,
    ) {
        let (object, registry, top) =
            (member.object(), self.scene.registry(), self.tree.character.unwrap_or(0));
        let name = member.path().file_stem().unwrap_or_default().to_string_lossy();
        let mut root = node(&name, Transform::from_matrix(member.placement));
        let globals =
            object.states().filter(|it| it.directive().section() == crate::obj8::Section::Global);
        root["extras"] = json!({ "globals": Vec::from_iter(globals.map(|it| it.to_string())) });
        let root = (self.document.node(None, root), DAffine3::IDENTITY);

        let draws = || object.draws().enumerate().filter(|it| it.1.is_drawn_at(distance));
        let mut is_needed = vec![false; object.animations().len()];
        for (_, draw) in draws().filter(|_| joints.is_none()) {
            draw.animations().find(|it| std::mem::replace(&mut is_needed[it.index()], true));
        }
        // After each animation: the nearest node, and the static transforms since.
        let mut frames = vec![root; is_needed.len()];
        for animation in object.animations().filter(|it| is_needed[it.index()]) {
            let (parent, before) = animation.outer().map_or(root, |it| frames[it.index()]);
            let mut mover = Mover::new(animation, before, registry);
            frames[animation.index()] = if mover.moves() {
                let (dataref, line) =
                    (animation.dataref().unwrap_or_default(), animation.statement().line());
                let mut json = node(
                    &format!("{}:{line}", dataref.rsplit('/').next().unwrap_or_default()),
                    rigid(mover.now(registry)),
                );
                json["extras"] = json!({ "dataref": dataref, "line": line, "source": Vec::from_iter(animation.statements().map(|it| it.to_string())) });
                mover.node = self.document.node(Some(parent), json);
                self.tree.movers.push(mover);
                (self.document.count("nodes") - 1, DAffine3::IDENTITY)
            } else {
                (parent, mover.now(registry))
            };
        }
        for (index, draw) in draws() {
            let frame = match joints {
                Some(joints) => (joints[index].map_or(top, |it| top + 1 + it), DAffine3::IDENTITY),
                None => draw.animations().next().map_or(root, |it| frames[it.index()]),
            };
            let level = member.posed_draw(index).and_then(|it| it.light_level);
            let mesh =
                batches.get(&index).and_then(|batch| self.meshes.add(batch, level, self.document));
            self.leaf(member, &draw, frame, mesh);
        }
    }

    fn leaf(
        &mut self,
        member: &Member,
        draw: &Draw<'_>,
        (parent, offset): (usize, DAffine3),
        mesh: Option<usize>,
    ) {
        let (registry, statement) = (self.scene.registry(), draw.statement());
        let switches = draw.animations().filter(|it| it.is_switch());
        let mut leaf =
            Leaf { node: 0, switches: Switch::all(draw, registry), hidden_by: member.hidden_by };
        let place = rigid(
            offset * DAffine3::from_translation(draw.position().unwrap_or_default().as_dvec3()),
        );
        let scale = glam::Vec3::splat(leaf.is_visible(|it| registry.get(it)).into());
        let mut json = node(
            &format!("{}:{}", <&str>::from(draw.kind()), statement.line()),
            Transform { scale, ..place },
        );
        json["mesh"] = json!(mesh);
        json["extras"] = json!({
            "line": statement.line(),
            "source": statement.to_string(),
            "attributes": Vec::from_iter(draw.attributes().iter().map(|it| it.to_string())),
            "manipulator": draw.attributes().get(crate::obj8::Group::Manipulator).map(|it| it.to_string()),
            "switches": Vec::from_iter(switches.map(|it| it.statement().to_string())),
        });
        leaf.node = self.document.node(Some(parent), json);
        self.tree
            .leaves
            .extend((!leaf.switches.is_empty() || leaf.hidden_by.is_some()).then_some(leaf));
    }
}
