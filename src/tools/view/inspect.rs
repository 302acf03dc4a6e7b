//! Why a part is where it is.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use serde::Serialize;

use super::loaded::LoadedScene;
use super::manifest::ManipulatorInfo;
use super::session::Session;
use crate::anim::analysis::visibility::deciding_switch;
use crate::anim::fold::Folded;
use crate::anim::{Track, in_range, probe, wrap};
use crate::base::text::{byte_size, plural};
use crate::dataref::Slot;
use crate::drawing::BatchOrigin;
use crate::obj8::{Animation, Draw, Group, Motion};
use crate::rig::Rig;
use crate::scene::airport::CopyId;
use crate::scene::{Control, Placement, PosedJoint, Scene, Share};
use crate::tools::cost::Cost;
use crate::{Pose, Registry};

/// A batch that the user has clicked.
pub(super) struct Selection {
    batch: usize,
    copy: usize,
    /// In an airport, what its object costs.
    cost: Option<Cost>,
    /// The files in which it has that number.
    loaded: Arc<LoadedScene>,
    /// The frame after each animation that acts on it, the outermost first.
    frames: Option<Pose>,
    folded: Folded,
}

#[derive(Default, Serialize)]
pub(super) struct InspectedPart<'a> {
    batch: usize,
    copy: usize,
    title: String,
    /// In an airport: sentences on its placement, and every dataref of that with its value there.
    facts: Vec<String>,
    values: Vec<(String, f64)>,
    /// Why it cannot be seen, if so.
    hidden: Option<String>,
    manipulator: Option<ManipulatorInfo>,
    /// The draw, after the attributes in force.
    source: Vec<(u32, String)>,
    chain: Vec<InspectedLink<'a>>,
    /// Of a character: each joint that moves it, with the layers that hold that.
    joints: Vec<(&'a str, Vec<Share<'a>>)>,
}

/// One transform, show or hide.
#[derive(Serialize)]
struct InspectedLink<'a> {
    kind: &'static str,
    dataref: Option<&'a str>,
    /// The dataref's value, after any loop.
    input: f64,
    /// Degrees, or metres along each axis. A show or a hide has 1 while it acts.
    output: Vec<f64>,
    /// The keys of each of those numbers, or the bounds.
    curves: Vec<Vec<(f64, f64)>>,
    /// In the scene.
    pivot: [f32; 3],
    axis: Option<[f32; 3]>,
    source: Vec<(u32, String)>,
}

fn chain<'a>(draw: &Draw<'a>) -> Vec<Animation<'a>> {
    let mut chain: Vec<_> = draw.animations().collect();
    chain.reverse();
    chain
}

/// What tells a batch from the others of its object, whatever its number.
#[derive(PartialEq)]
struct Features {
    shape: (usize, Option<[f32; 4]>),
    datarefs: Vec<String>,
    animations: Vec<String>,
}

/// Of each batch of the object with this name.
fn features(loaded: &LoadedScene, object: &str) -> Vec<(usize, Features)> {
    let mut all = Vec::new();
    for (place, member) in
        loaded.scene.members().iter().enumerate().filter(|(_, member)| member.name() == object)
    {
        let draws = Vec::from_iter(member.object().draws());
        for (index, batch) in loaded.drawing.batches.iter().enumerate() {
            let BatchOrigin::Draw { member, draw } = batch.origin else { continue };
            if member == place {
                let chain = draws[draw].animations();
                let features = Features {
                    shape: (batch.indices.len(), loaded.batch_spheres[index]),
                    datarefs: chain
                        .clone()
                        .filter_map(Animation::dataref)
                        .map(String::from)
                        .collect(),
                    animations: chain.map(|animation| animation.statement().to_string()).collect(),
                };
                all.push((index, features));
            }
        }
    }
    all
}

impl Selection {
    /// The batch that is most like it, once the files have been saved again.
    pub(super) fn find_in(&self, newer: &LoadedScene) -> Option<[usize; 2]> {
        let Some(member) = self.loaded.drawing.batches[self.batch].origin.member() else {
            return Some([self.batch, 0]);
        };
        let object = self.loaded.scene.members()[member].name();
        let [old, new] = [&self.loaded, newer].map(|loaded| features(loaded, &object));
        let place = old.iter().position(|(batch, _)| *batch == self.batch)?;
        let own = &old[place].1;
        // A part that is just as another one was is that other one.
        let candidates = new
            .iter()
            .enumerate()
            .filter(|(_, (_, found))| found == own || old.iter().all(|(_, other)| other != found));
        let best = candidates.max_by_key(|(index, (_, found))| {
            let likeness = [
                found.datarefs == own.datarefs,
                found.shape == own.shape,
                found.animations == own.animations,
            ];
            (likeness, std::cmp::Reverse(index.abs_diff(place)))
        });
        best.map(|(_, (batch, _))| [*batch, self.copy])
    }

    pub(super) fn new([batch, copy]: [usize; 2], session: &Session) -> Option<Self> {
        let loaded = Arc::clone(&session.loaded);
        let BatchOrigin::Draw { member, draw } = loaded.drawing.batches.get(batch)?.origin else {
            return Some(Self {
                batch,
                copy: 0,
                cost: None,
                loaded,
                frames: None,
                folded: Folded::default(),
            });
        };
        let scene = session.flight.scene();
        let member = scene.members().get(member).filter(|member| copy < member.copy_count())?;
        let object = member.object();
        let cost = (member.is_placed() && !member.is_missing()).then(|| {
            Cost::of(member.path(), object, &session.flight.lists.xplane, &Default::default())
        });
        let chain = chain(&object.draws().nth(draw)?);
        let indices = Vec::from_iter(chain.into_iter().map(Animation::index));
        // The object has resolved all its names, so the copy gives the same slots.
        let frames = Some(probe(object, &indices, &mut scene.registry().clone()));
        Some(Self {
            batch,
            copy,
            cost,
            loaded,
            frames,
            folded: Folded::bound_to(object, scene.registry()),
        })
    }

    pub(super) fn describe<'a>(&mut self, session: &'a Session) -> Option<InspectedPart<'a>> {
        let scene = session.flight.scene();
        let batch = self.batch;
        let copy = self.copy;
        let (id, index) = match session.loaded.drawing.batches[batch].origin {
            BatchOrigin::Draw { member, draw } => (CopyId { member, copy }, draw),
            BatchOrigin::Ground(layer) => {
                let title = session.loaded.drawing.ground_names[layer].clone();
                return Some(InspectedPart { batch, title, ..InspectedPart::default() });
            }
            BatchOrigin::Mesh { view, joint, primitive } => {
                return mesh(scene.rig()?.seen_in(view), batch, (joint, primitive));
            }
        };
        let member = &scene.members()[id.member];
        let registry = &*scene.registry_of(id);
        let facts = self.facts(scene, id);
        if member.is_missing() {
            return Some(InspectedPart {
                batch,
                copy,
                title: member.name(),
                facts,
                ..InspectedPart::default()
            });
        }
        let draw = member.object().draws().nth(index)?;
        let frames = self.frames.as_mut()?;
        frames.update(registry);
        let links = chain(&draw).into_iter().zip(frames.draws());
        let chain: Vec<_> = links
            .map(|(animation, frame)| {
                link(animation, member.matrix_of(copy) * frame.matrix, registry)
            })
            .collect();
        let switches = self.folded.switches_above(self.folded.frame_of(&draw));
        let hide =
            deciding_switch(switches, |slot| registry.get(slot)).filter(|switch| !switch.shows);
        let hide = hide.map(|switch| member.object().animation(switch.animation).statement());
        let whole = member.attachment().and_then(|attachment| attachment.hidden_by.as_ref());
        let hidden = match whole {
            Some((name, (line, _))) if member.is_hidden() => {
                Some(format!("Hidden by line {line} of the aircraft, since {name} is not 0"))
            }
            _ => hide.map(|hide| format!("Hidden by line {}: {hide}", hide.line())),
        };
        let statements = draw.attributes().iter().chain([draw.statement()]);
        let mut source = Vec::from_iter(statements.map(|line| (line.line(), line.to_string())));
        source.sort();
        Some(InspectedPart {
            batch,
            copy,
            facts,
            values: registry
                .wanted()
                .filter(|&slot| member.reads(slot))
                .map(|slot| (registry.name(slot), registry.get(slot)))
                .collect(),
            title: format!("{}:{}", member.name(), draw.statement().line()),
            hidden,
            manipulator: member.object().manipulators().of(&draw).map(ManipulatorInfo::from),
            source,
            chain,
            joints: Vec::new(),
        })
    }

    fn facts(&self, scene: &Scene, id: CopyId) -> Vec<String> {
        let Some(Placement { longitude, latitude, heading, .. }) = scene.placement(id) else {
            return Vec::new();
        };
        let member = &scene.members()[id.member];
        let mut facts = vec![
            format!("At {longitude:.6},{latitude:.6}, heading {heading:.1}°"),
            format!("Placement {} of {}", id.copy + 1, member.copy_count()),
        ];
        let Some(Cost { path, figures, texture_bytes, .. }) = &self.cost else {
            facts.push("Its file cannot be found or read".into());
            return facts;
        };
        let [draws, lods] = [(figures.draws, "draw"), (figures.lods, "LOD")]
            .map(|(count, noun)| plural(count, noun));
        facts.extend([
            path.display().to_string(),
            format!(
                "{} vertices, {draws}, {lods}, {} of textures",
                figures.vertices,
                byte_size(*texture_bytes)
            ),
            format!("{} vertices as placed", figures.vertices * member.copy_count()),
        ]);
        facts
    }
}

fn mesh(rig: &Rig, batch: usize, (joint, primitive): (usize, usize)) -> Option<InspectedPart<'_>> {
    let mesh = rig.meshes().find(|mesh| (mesh.joint(), mesh.primitive()) == (joint, primitive))?;
    let nodes = PosedJoint::all(rig);
    let parent = |&joint: &usize| rig.mixer().skeleton().joints()[joint].parent;
    let movers: Vec<_> = match &mesh.skin {
        Some(skin) => skin.0.iter().map(|(joint, _)| *joint).collect(),
        None => std::iter::successors(Some(joint), parent).collect(),
    };
    let title = format!("node {joint} {}", nodes[joint].name);
    let moving = nodes.into_iter().filter(|node| movers.contains(&node.index));
    let joints = moving.map(|node| (node.name, node.shares)).collect();
    Some(InspectedPart { batch, title, joints, ..InspectedPart::default() })
}

fn link<'a>(animation: Animation<'a>, frame: glam::Mat4, registry: &Registry) -> InspectedLink<'a> {
    let slot = animation.dataref().and_then(|name| registry.find(name));
    let value = registry.get(slot.unwrap_or_default());
    let input = wrap(value, animation.period());
    let track = |axis| Track::of(animation, axis);
    let keyed = |count| {
        (0..count).map(track).map(|track| (track.sample(input), track.keys().to_vec())).unzip()
    };
    let switch = |bounds: [f64; 2]| {
        let output = if in_range(value, animation.period(), bounds) { 1.0 } else { 0.0 };
        (vec![output], vec![bounds.map(|bound| (bound, 1.0)).into()])
    };
    let (kind, (output, curves), axis) = match animation.motion() {
        Motion::Translate => ("translate", keyed(3), DVec3::ZERO),
        Motion::Rotate { axis } => ("rotate", keyed(1), axis),
        Motion::Show(bounds) => ("show", switch(bounds), DVec3::ZERO),
        Motion::Hide(bounds) => ("hide", switch(bounds), DVec3::ZERO),
    };
    InspectedLink {
        kind,
        dataref: animation.dataref(),
        input,
        output,
        curves,
        pivot: frame.w_axis.truncate().into(),
        axis: frame.transform_vector3(axis.as_vec3()).try_normalize().map(Vec3::into),
        source: animation.statements().map(|line| (line.line(), line.to_string())).collect(),
    }
}

/// The batches that a dataref or a command moves, shows, hides or lights, and those that operate it.
pub(super) fn batches_of(name: &str, session: &Session) -> Vec<usize> {
    let loaded = &session.loaded;
    let scene = session.flight.scene();
    let Some(slot) = scene.registry().find(name).filter(|&slot| slot != Slot::NONE) else {
        return Vec::new();
    };
    let is_it = |name: &str| scene.registry().find(name) == Some(slot);
    let drives = |draw: Draw<'_>| {
        let light_level = draw.attributes().get(Group::LightLevel).map(|line| line.text(2));
        draw.animations().filter_map(Animation::dataref).chain(light_level).any(is_it)
    };
    let mut driven = Vec::new();
    for member in scene.members() {
        let hides_all = member.hidden_by == Some(slot);
        driven.push(Vec::from_iter(member.object().draws().map(|draw| hides_all || drives(draw))));
    }
    let moves_rig = scene.rig().is_some_and(|rig| rig.spans.iter().any(|&(read, _)| read == slot));
    let operates = |control: &Control| control.keys().any(|key| is_it(&key));
    let is_concerned = |&batch: &usize| match loaded.drawing.batches[batch].origin {
        BatchOrigin::Draw { member, draw } => {
            driven[member][draw]
                || loaded.batch_controls[batch]
                    .is_some_and(|control| operates(&loaded.controls[control]))
        }
        BatchOrigin::Mesh { .. } => moves_rig,
        BatchOrigin::Ground(_) => false,
    };
    (0..loaded.drawing.batches.len()).filter(is_concerned).collect()
}
