//! The nodes of a scene, and which of them move or hide.

use std::collections::HashMap;

use glam::{DAffine3, DQuat};
use gltf::json::accessor::Type;
use gltf::json::scene::UnitQuaternion;
use gltf::json::{Index, Node, Skin};

use super::channel::Path;
use super::document::{Document, extras, index};
use super::extras::{self as stored, DrawExtras, MoverExtras, ObjectExtras};
use super::meshes::Meshes;
use super::record::NodeRecord;
use crate::anim::analysis::span::Spans;
use crate::anim::analysis::visibility::is_visible;
use crate::anim::fold::{self, Folded, FoldedFrame, Mover, ShowHide};
use crate::anim::wrap;
use crate::dataref::Slot;
use crate::drawing::{Batch, BatchOrigin};
use crate::formats::gltf::SurfaceLook;
use crate::obj8::{Draw, Group, Statement};
use crate::rig::Rig;
use crate::scene::{Member, Scene};
use crate::skeleton::Transform;
use crate::{Object, Registry};

/// The nodes that a clip may animate.
#[derive(Default)]
pub(super) struct AnimatedNodes {
    pub(super) movers: Vec<MoverNode>,
    pub(super) switched: Vec<SwitchedNode>,
    /// The node that places the character. Those of its joints follow it.
    pub(super) character: Option<usize>,
    /// Each node with morph targets, its joint, and how many targets it has.
    pub(super) morphs: Vec<(usize, usize, usize)>,
}

pub(super) struct MoverNode {
    pub(super) node: usize,
    pub(super) mover: Mover,
}

/// The node of a draw that something shows or hides.
pub(super) struct SwitchedNode {
    pub(super) node: usize,
    /// The nearest first.
    pub(super) switches: Vec<ShowHide>,
    /// An aircraft hides the whole object while this is not 0.
    pub(super) hidden_by: Option<Slot>,
}

pub(super) fn path_of(mover: &Mover) -> Path {
    match mover.transform {
        fold::StepTransform::Rotation(_) => Path::Rotation,
        fold::StepTransform::Translation(_) => Path::Translation,
    }
}

/// Where a mover is relative to its parent node, at the registry's present values.
pub(super) fn present_transform(mover: &Mover, registry: &Registry) -> Transform {
    rigid(mover.matrix(wrap(registry.get(mover.input().slot), mover.input().period)))
}

impl SwitchedNode {
    pub(super) fn is_visible(&self, value: impl Fn(Slot) -> f64) -> bool {
        is_visible(&self.switches, &value) && self.hidden_by.is_none_or(|slot| value(slot) == 0.0)
    }
}

pub(super) fn rigid(transform: DAffine3) -> Transform {
    // Absurd keys may overflow, and glTF has no infinity.
    let translation =
        transform.translation.as_vec3().map(|metres| if metres.is_finite() { metres } else { 0.0 });
    let rotation = glam::Vec4::from(DQuat::from_mat3(&transform.matrix3).as_quat())
        .normalize_or(glam::Vec4::W);
    Transform { translation, rotation: glam::Quat::from_vec4(rotation), ..Transform::IDENTITY }
}

pub(super) fn node(name: &str, Transform { translation, rotation, scale }: Transform) -> Node {
    Node {
        name: Some(name.into()),
        translation: Some(translation.into()),
        rotation: Some(UnitQuaternion(rotation.into())),
        scale: Some(scale.into()),
        ..Node::default()
    }
}

fn texts<'a>(lines: impl Iterator<Item = Statement<'a>>) -> Vec<String> {
    lines.map(|line| line.to_string()).collect()
}

/// The place of each statement of an object.
struct Places<'a> {
    object: &'a Object,
    folded: &'a Folded,
    lines: Vec<u32>,
}

impl Places<'_> {
    fn of(&self, statement: Statement<'_>) -> usize {
        self.lines.partition_point(|&line| line < statement.line())
    }

    fn origin(&self, statement: Statement<'_>, frame: FoldedFrame) -> stored::NodeOrigin {
        let above = self.folded.movers_above(frame).next();
        stored::NodeOrigin {
            place: self.of(statement),
            under: above.map(|mover| self.of(self.object.animation(mover.animation).statement())),
            offset: finite_or_identity(frame.offset).to_cols_array(),
        }
    }
}

/// JSON has no infinity.
fn finite_or_identity(offset: DAffine3) -> DAffine3 {
    if offset.is_finite() { offset } else { DAffine3::IDENTITY }
}

pub(super) struct NodeBuilder<'a> {
    pub(super) scene: &'a Scene,
    pub(super) spans: Spans,
    pub(super) document: &'a mut Document,
    pub(super) meshes: Meshes<'a>,
    pub(super) animated: AnimatedNodes,
}

/// The root node of an object. It gets its `extras` last, since they hold a record of the clips.
pub(super) struct ObjectNode {
    pub(super) node: usize,
    pub(super) extras: ObjectExtras,
    /// Each node below it, with the place of its statement.
    pub(super) places: Vec<(usize, usize)>,
}

impl NodeBuilder<'_> {
    /// The node of a joint of the character, or with none the node that places the character.
    fn joint_node(&self, joint: Option<usize>) -> usize {
        self.animated.character.unwrap_or(0) + joint.map_or(0, |joint| joint + 1)
    }

    pub(super) fn add_character(&mut self, rig: &Rig, batches: &[&Batch]) {
        let posture = rig.mixer().posture();
        let joints = rig.mixer().skeleton().joints();
        let placement = node("character", Transform::from_matrix(rig.placement()));
        self.animated.character = Some(self.document.add_node(None, placement));
        for (number, joint) in joints.iter().enumerate() {
            self.document
                .root
                .push(node(&joint.name, posture.local().get(number).unwrap_or_default()));
        }
        for (number, joint) in joints.iter().enumerate() {
            self.document.adopt(Some(self.joint_node(joint.parent)), self.joint_node(Some(number)));
        }

        let mut skins = HashMap::new();
        let meshes = rig.meshes().filter(|mesh| !mesh.triangles().is_empty());
        let batches =
            batches.iter().filter(|batch| matches!(batch.origin, BatchOrigin::Mesh { .. }));
        for (batch, mesh) in batches.zip(meshes) {
            let skin = mesh.skin.as_ref().map(|skin| {
                *skins.entry(std::sync::Arc::as_ptr(skin)).or_insert_with(|| self.add_skin(&skin.0))
            });
            let weights: Vec<_> =
                posture.morph_weights(mesh.joint()).take(mesh.geometry.morphs.len()).collect();
            let targets = weights.len();
            let name = format!("{} mesh {}", joints[mesh.joint()].name, mesh.primitive());
            let mesh_node = Node {
                name: Some(name.trim().into()),
                mesh: self.meshes.add(batch, None, self.document),
                skin,
                weights: (targets > 0).then_some(weights),
                ..Node::default()
            };
            // glTF places a skinned mesh by its joints alone.
            let parent = skin.is_none().then(|| self.joint_node(Some(mesh.joint())));
            let mesh_node = self.document.add_node(parent, mesh_node);
            if targets > 0 {
                self.animated.morphs.push((mesh_node, mesh.joint(), targets));
            }
        }
    }

    /// `joints` are each with its inverse bind matrix.
    fn add_skin(&mut self, joints: &[(usize, glam::Mat4)]) -> Index<Skin> {
        let matrices: Vec<_> =
            joints.iter().flat_map(|(_, matrix)| matrix.to_cols_array()).collect();
        let skin = Skin {
            inverse_bind_matrices: Some(self.document.add_floats(&matrices, Type::Mat4, None)),
            joints: joints.iter().map(|&(joint, _)| index(self.joint_node(Some(joint)))).collect(),
            name: None,
            skeleton: None,
            extensions: None,
            extras: None,
        };
        self.document.root.push(skin)
    }

    /// `batches` go by the numbers of their draws. `joints` hold the draws, if it is a rig's model.
    /// `carrier` is the joint that carries all of it.
    pub(super) fn add_object(
        &mut self,
        member: &Member,
        batches: &HashMap<usize, &Batch>,
        joints: Option<&[Option<usize>]>,
        carrier: Option<usize>,
        distance: f64,
    ) -> ObjectNode {
        let object = member.object();
        let folded = Folded::bound_to(object, self.scene.registry());
        let name = member.path().file_stem().unwrap_or_default().to_string_lossy();
        let places = Places {
            object,
            folded: &folded,
            lines: object.statements().map(Statement::line).collect(),
        };
        let draws: Vec<_> =
            object.draws().enumerate().filter(|(_, draw)| draw.is_drawn_at(distance)).collect();
        let parent = carrier
            .and_then(|joint| self.scene.rig()?.matrices().nth(joint))
            .map(|matrix| matrix.inverse());
        let placement = parent.filter(glam::Mat4::is_finite).unwrap_or_default() * member.placement;
        let extras = ObjectExtras {
            globals: texts(object.globals()),
            file: None,
            record: None,
            text: None,
            exported: draws.iter().map(|(_, draw)| places.of(draw.statement())).collect(),
        };
        let root = node(&name, Transform::from_matrix(placement));
        let record = NodeRecord::of(&root, extras.properties());
        let root =
            self.add_recorded(carrier.map(|joint| self.joint_node(Some(joint))), root, record);
        let mut object_node = ObjectNode { node: root, extras, places: Vec::new() };
        // These are numbered as in a `Frame`: 0 is the object, and the movers follow.
        let mut is_needed = vec![false; folded.movers.len() + 1];
        for (_, draw) in draws.iter().filter(|_| joints.is_none()) {
            is_needed[folded.frame_of(draw).mover] = true;
        }
        for (number, mover) in folded.movers.iter().enumerate().rev() {
            is_needed[mover.from.mover] |= is_needed[number + 1];
        }
        let mut nodes = vec![root; is_needed.len()];
        for (number, mover) in (1..).zip(&folded.movers).filter(|&(number, _)| is_needed[number]) {
            nodes[number] = self.add_mover(&places, mover, nodes[mover.from.mover]);
            let place = places.of(object.animation(mover.animation).statement());
            object_node.places.push((nodes[number], place));
        }

        for (number, draw) in &draws {
            let frame = folded.frame_of(draw);
            let (parent, offset) = match joints {
                Some(joints) => (self.joint_node(joints[*number]), DAffine3::IDENTITY),
                None => (nodes[frame.mover], frame.offset),
            };
            let switches = folded.switches_above(frame).copied().collect();
            let mut switched = SwitchedNode { node: 0, switches, hidden_by: member.hidden_by };
            let origin = places.origin(draw.statement(), frame);
            let (mut draw_node, mut record) =
                self.draw_node(member, draw, (offset, origin), &switched);
            let light_level = member.posed_draw(*number).and_then(|posed| posed.light_level);
            draw_node.mesh = batches
                .get(number)
                .and_then(|batch| self.meshes.add(batch, light_level, self.document));
            record.rows = Some(draw.rows());
            record.look = draw_node.mesh.and_then(|mesh| self.look(mesh));
            switched.node = self.add_recorded(Some(parent), draw_node, record);
            object_node.places.push((switched.node, places.of(draw.statement())));
            if !switched.switches.is_empty() || switched.hidden_by.is_some() {
                self.animated.switched.push(switched);
            }
        }
        object_node
    }

    fn add_recorded(&mut self, parent: Option<usize>, node: Node, record: NodeRecord) -> usize {
        let node = self.document.add_node(parent, node);
        self.document.records.insert(node, record);
        node
    }

    fn look(&self, mesh: Index<gltf::json::Mesh>) -> Option<SurfaceLook> {
        let root = &self.document.root;
        let material = root.get(root.get(mesh)?.primitives[0].material?)?;
        Some(SurfaceLook::of(material, root, &self.document.checksums))
    }

    fn add_mover(&mut self, places: &Places<'_>, mover: &Mover, parent: usize) -> usize {
        let animation = places.object.animation(mover.animation);
        let dataref = animation.dataref().unwrap_or_default();
        let line = animation.statement().line();
        let name = format!("{}:{line}", dataref.rsplit('/').next().unwrap_or_default());
        let mover_extras = MoverExtras {
            dataref: dataref.into(),
            line,
            source: texts(animation.statements()),
            span: Some(self.spans.with_shown_parts(mover.input().slot)),
            origin: Some(places.origin(animation.statement(), mover.from)),
        };
        let mover_node = Node {
            extras: extras(&mover_extras),
            ..node(&name, present_transform(mover, self.scene.registry()))
        };
        let record = NodeRecord::of(&mover_node, mover_extras.properties());
        let node = self.add_recorded(Some(parent), mover_node, record);
        self.animated.movers.push(MoverNode { node, mover: mover.clone() });
        node
    }

    /// A draw that is hidden now has a scale of 0.
    fn draw_node(
        &self,
        member: &Member,
        draw: &Draw<'_>,
        (offset, origin): (DAffine3, stored::NodeOrigin),
        switched: &SwitchedNode,
    ) -> (Node, NodeRecord) {
        let statement = draw.statement();
        let position = DAffine3::from_translation(draw.position().unwrap_or_default().as_dvec3());
        let scale =
            glam::Vec3::splat(switched.is_visible(|slot| self.scene.registry().get(slot)).into());
        let switches = switched
            .switches
            .iter()
            .map(|switch| member.object().animation(switch.animation).statement());
        let draw_extras = DrawExtras {
            line: statement.line(),
            source: statement.to_string(),
            attributes: texts(draw.attributes().iter()),
            manipulator: draw.attributes().get(Group::Manipulator).map(|line| line.to_string()),
            switches: texts(switches),
            origin: Some(origin),
        };
        let name = format!("{}:{}", <&str>::from(draw.kind()), statement.line());
        let draw_node = Node {
            extras: extras(&draw_extras),
            ..node(&name, Transform { scale, ..rigid(offset * position) })
        };
        let record = NodeRecord::of(&draw_node, draw_extras.properties());
        (draw_node, record)
    }
}
