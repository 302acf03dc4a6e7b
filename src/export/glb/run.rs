//! One clip of all that happens in a run.

use serde_json::json;

use super::channel::{self, Channel, Path};
use super::document::Document;
use super::nodes::{Tree, rigid};
use crate::Error;
use crate::scene::{Playback, Scene};
use crate::skeleton::Transform;

/// Every property that might move, as it is now. The order is always the same.
fn properties(scene: &Scene, tree: &Tree) -> Vec<(usize, Path, Vec<f32>)> {
    let (registry, mut all) = (scene.registry(), Vec::new());
    for mover in &tree.movers {
        let path = mover.path();
        all.push((mover.node, path, path.of(rigid(mover.now(registry)))));
    }
    all.extend(tree.leaves.iter().map(|it| {
        (it.node, Path::Visibility, vec![it.is_visible(|slot| registry.get(slot)).into(); 3])
    }));
    if let Some((rig, top)) = scene.rig().zip(tree.character) {
        let posture = rig.mixer().posture();
        let joints = (0..).map_while(|joint| posture.local().get(joint));
        for (node, transform) in
            (top..).zip([Transform::from_matrix(rig.placement())].into_iter().chain(joints))
        {
            all.extend(
                [Path::Translation, Path::Rotation, Path::Scale]
                    .map(|path| (node, path, path.of(transform))),
            );
        }
        all.extend(tree.morphs.iter().map(|&(node, joint, count)| {
            (node, Path::Weights, posture.morph_weights(joint).take(count).collect())
        }));
    }
    all
}

/// The playback is at its first frame, which is the pose that the nodes rest in.
pub(super) fn add_clip(
    playback: &mut Playback,
    tree: &Tree,
    (seconds, fps): (f64, f64),
    document: &mut Document,
) -> Result<(), Error> {
    let rest = properties(playback.scene(), tree);
    let mut channels: Vec<_> = rest.iter().map(|it| Channel::new(it.0, it.1)).collect();
    for time in crate::scene::frame_times(seconds, fps) {
        playback.step(time)?;
        channels
            .iter_mut()
            .zip(properties(playback.scene(), tree))
            .for_each(|(channel, it)| channel.push(time as f32, it.2));
    }
    let moving: Vec<_> = channels
        .into_iter()
        .zip(&rest)
        .filter(|(channel, rest)| channel.leaves(&rest.2))
        .map(|it| it.0)
        .collect();
    channel::add_clip("run", &moving, json!({ "seconds": seconds, "fps": fps }), document);
    Ok(())
}
