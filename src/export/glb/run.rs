//! One clip of all that happens in a run.

use super::channel::{self, Channel, Path};
use super::document::Document;
use super::extras::RunExtras;
use super::nodes::{AnimatedNodes, present_transform};
use crate::Error;
use crate::scene::{Playback, Scene, frame_times};
use crate::skeleton::Transform;

/// One property of one node, as it is now.
struct Property {
    node: usize,
    path: Path,
    value: Vec<f32>,
}

/// Every property that might move. The order is always the same.
fn properties(scene: &Scene, nodes: &AnimatedNodes) -> Vec<Property> {
    let registry = scene.registry();
    let mut properties = Vec::new();
    let mut add = |node, path, value| properties.push(Property { node, path, value });
    for moving in &nodes.movers {
        add(
            moving.node,
            moving.path(),
            moving.path().of(present_transform(&moving.mover, registry)),
        );
    }
    for switched in &nodes.switched {
        add(
            switched.node,
            Path::Visibility,
            vec![switched.is_visible(|slot| registry.get(slot)).into(); 3],
        );
    }
    if let Some((rig, first_node)) = scene.rig().zip(nodes.character) {
        let posture = rig.mixer().posture();
        let joints = (0..).map_while(|joint| posture.local().get(joint));
        let transforms = [Transform::from_matrix(rig.placement())].into_iter().chain(joints);
        for (node, transform) in (first_node..).zip(transforms) {
            for path in [Path::Translation, Path::Rotation, Path::Scale] {
                add(node, path, path.of(transform));
            }
        }
        for &(node, joint, targets) in &nodes.morphs {
            add(node, Path::Weights, posture.morph_weights(joint).take(targets).collect());
        }
    }
    properties
}

/// The playback is at its first frame, which is the pose that the nodes rest in.
pub(super) fn add_clip(
    playback: &mut Playback,
    nodes: &AnimatedNodes,
    run: RunExtras,
    document: &mut Document,
) -> Result<(), Error> {
    let rest = properties(playback.scene(), nodes);
    let mut channels: Vec<_> =
        rest.iter().map(|property| Channel::new(property.node, property.path)).collect();
    for time in frame_times(run.seconds, run.fps) {
        playback.step(time)?;
        for (channel, property) in channels.iter_mut().zip(properties(playback.scene(), nodes)) {
            channel.push(time as f32, property.value);
        }
    }
    let moving =
        channels.into_iter().zip(&rest).filter(|(channel, rest)| channel.leaves(&rest.value));
    let moving: Vec<_> = moving.map(|(channel, _)| channel).collect();
    channel::add_clip("run", &moving, &run, document);
    Ok(())
}
