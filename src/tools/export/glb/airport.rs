//! An airport as nodes: one for each placement, with one below it for each draw. Placements share their meshes.

use std::collections::HashMap;

use glam::{Mat4, Vec3};
use gltf::json::Node;

use super::ClipSource;
use super::channel::{self, Path, SampledChannel};
use super::document::Document;
use super::extras::RunExtras;
use super::meshes::Meshes;
use super::nodes::node;
use crate::Error;
use crate::drawing::{BatchCopy, BatchOrigin, Drawing};
use crate::scene::Scene;
use crate::sim::{Playback, frame_times};
use crate::skeleton::Transform;

/// glTF has no order of drawing, so the layers of the ground lie within so many metres below it, one over the other.
const GROUND_DEPTH: f32 = 0.1;

/// A node that may move.
enum AirportNode {
    Placement { member: usize, copy: usize },
    Draw { member: usize, copy: usize, draw: usize },
}

impl AirportNode {
    /// From its parent. A hidden draw has a scale of 0.
    fn transform(&self, scene: &Scene) -> Transform {
        let placement = |member: usize, copy: usize| {
            Mat4::from(scene.members()[member].spots()[copy].matrix().as_affine3a())
        };
        match *self {
            Self::Placement { member, copy } => Transform::from_matrix(placement(member, copy)),
            Self::Draw { member, copy, draw } => {
                let Some(posed) = scene.members()[member].draw_of(copy, draw) else {
                    return Transform::IDENTITY;
                };
                let mut transform =
                    Transform::from_matrix(placement(member, copy).inverse() * posed.matrix);
                // Far from the origin, rounding would look like motion.
                transform.translation = (transform.translation * 1e3).round() / 1e3;
                Transform { scale: Vec3::splat(posed.visible.into()), ..transform }
            }
        }
    }
}

pub(super) fn add(
    playback: &mut Playback,
    drawing: &Drawing,
    distance: f64,
    clips: ClipSource,
    mut meshes: Meshes<'_>,
    document: &mut Document,
    left_out: &mut Vec<String>,
) -> Result<(), Error> {
    let scene = playback.scene();
    let shot = drawing.shot(playback.scene());
    let mut placements = HashMap::new();
    let mut moving = Vec::new();
    for (batch, copies) in
        drawing.batches.iter().zip(&shot.batches).filter(|(batch, _)| batch.lod.contains(&distance))
    {
        for (copy, BatchCopy { light_level, .. }) in copies.iter().enumerate() {
            let mesh @ Some(_) = meshes.add(batch, *light_level, document) else { break };
            let (member, draw) = match batch.origin {
                BatchOrigin::Draw { member, draw } if scene.members()[member].is_placed() => {
                    (member, draw)
                }
                BatchOrigin::Ground(layer) => {
                    let depth =
                        GROUND_DEPTH * (1.0 - layer as f32 / drawing.ground_names.len() as f32);
                    let transform =
                        Transform { translation: Vec3::NEG_Y * depth, ..Transform::IDENTITY };
                    document.add_node(
                        None,
                        Node { mesh, ..node(&drawing.ground_names[layer], transform) },
                    );
                    continue;
                }
                BatchOrigin::Draw { .. } | BatchOrigin::Mesh { .. } => continue,
            };
            let mut add = |parent, name: &str, kind: AirportNode, mesh| {
                let added =
                    document.add_node(parent, Node { mesh, ..node(name, kind.transform(scene)) });
                moving.extend(batch.still.is_none().then_some((added, kind)));
                added
            };
            let name = scene.members()[member].name();
            let parent = *placements
                .entry((member, copy))
                .or_insert_with(|| add(None, &name, AirportNode::Placement { member, copy }, None));
            add(
                Some(parent),
                &format!("draw {draw}"),
                AirportNode::Draw { member, copy, draw },
                mesh,
            );
        }
    }
    left_out.extend(scene.rig().map(|_| "The character, which can be exported by itself".into()));
    match clips {
        ClipSource::Run { seconds, fps } => {
            add_run(playback, &moving, RunExtras { seconds, fps }, document)?
        }
        ClipSource::Sweeps if moving.is_empty() => {}
        ClipSource::Sweeps => {
            left_out.push("The airport's motion; --seconds adds it as a clip".into())
        }
    }
    Ok(())
}

fn add_run(
    playback: &mut Playback,
    nodes: &[(usize, AirportNode)],
    run: RunExtras,
    document: &mut Document,
) -> Result<(), Error> {
    const PATHS: [Path; 3] = [Path::Translation, Path::Rotation, Path::Visibility];
    let mut channels = Vec::from_iter(
        nodes.iter().map(|(node, _)| PATHS.map(|path| SampledChannel::new(*node, path))),
    );
    for time in frame_times(run.seconds, run.fps) {
        playback.step(time)?;
        for ((_, node), channels) in nodes.iter().zip(&mut channels) {
            let transform = node.transform(playback.scene());
            for channel in channels {
                channel.push(time as f32, channel.path.of(transform));
            }
        }
    }
    let moves = |channel: &SampledChannel| {
        channel.leaves(&channel.values[..channel.values.len() / channel.len()])
    };
    let moving = Vec::from_iter(channels.into_iter().flatten().filter(moves));
    channel::add_clip("run", &moving, &run, document);
    Ok(())
}
