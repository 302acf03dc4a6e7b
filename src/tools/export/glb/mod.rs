//! A scene as an animated GLB.

mod airport;
mod channel;
mod document;
pub(super) mod extras;
mod materials;
mod meshes;
mod nodes;
mod omissions;
pub(super) mod record;
mod run;
mod sweep;

use std::collections::{HashMap, HashSet};
use std::io::Write;

use self::document::Document;
use self::extras::RunExtras;
use self::materials::Materials;
use self::meshes::Meshes;
use self::nodes::{AnimatedNodes, NodeBuilder, ObjectNode};
use self::record::ObjectRecord;
pub(super) use self::sweep::{SECONDS, clip_of};
use super::report::Report;
use crate::anim::analysis::chain::fold_chains;
use crate::base::file;
use crate::drawing::{Batch, BatchOrigin, Drawing};
use crate::obj8::LARGEST_FILE;
use crate::project::gate::Fence;
use crate::scene::Member;
use crate::sim::Playback;
use crate::{Error, Object};

/// What becomes clips.
#[derive(Debug, Clone, Copy)]
pub(super) enum ClipSource {
    /// Each dataref by itself.
    Sweeps,
    Run {
        seconds: f64,
        fps: f64,
    },
}

/// The scene's present pose is the rest pose. `distance` picks the LODs. Only the textures within
/// `fence` are embedded, if there is one.
pub(super) fn write(
    playback: &mut Playback,
    drawing: &Drawing,
    distance: f64,
    clips: ClipSource,
    fence: Option<&Fence>,
    out: impl Write,
) -> Result<Report, Error> {
    let scene = playback.scene();
    scene.members().iter().try_for_each(limit_switches)?;
    let mut left_out = omissions::omissions(scene, distance);
    let mut document = Document::default();
    let batches: Vec<_> =
        drawing.batches.iter().filter(|batch| batch.lod.contains(&distance)).collect();
    let meshes = Meshes::new(
        drawing,
        Materials::new(drawing, &batches, fence, &mut document, &mut left_out),
    );

    if scene.airport().is_some() {
        airport::add(playback, drawing, distance, clips, meshes, &mut document, &mut left_out)?;
    } else {
        add_members(playback, (&batches, distance), clips, meshes, &mut document, &mut left_out)?;
    }
    let root = &document.root;
    let counts = [
        ("nodes", root.nodes.len()),
        ("meshes", root.meshes.len()),
        ("textures", root.textures.len()),
        ("clips", root.animations.len()),
    ];
    document.write(out)?;
    Ok(Report { counts: counts.into(), left_out, ..Report::default() })
}

/// A node for each animation, and all that the way back to an object needs.
fn add_members(
    playback: &mut Playback,
    (batches, distance): (&[&Batch], f64),
    clips: ClipSource,
    meshes: Meshes<'_>,
    document: &mut Document,
    left_out: &mut Vec<String>,
) -> Result<(), Error> {
    let scene = playback.scene();
    let mut builder = NodeBuilder {
        scene,
        spans: scene.spans(),
        document,
        meshes,
        animated: AnimatedNodes::default(),
    };
    if let Some(rig) = scene.rig() {
        builder.add_character(rig, batches);
    }
    let mut batches_by_member = vec![HashMap::new(); scene.members().len()];
    for &batch in batches {
        if let BatchOrigin::Draw { member, draw } = batch.origin {
            batches_by_member[member].insert(draw, batch);
        }
    }
    let mut objects = Vec::new();
    for (index, (member, batches)) in scene.members().iter().zip(&batches_by_member).enumerate() {
        if member.is_never_drawn {
            continue;
        }
        let joints = scene.rig().filter(|_| index == 0).and_then(|rig| rig.draw_joints());
        objects.push((
            index,
            builder.add_object(member, batches, joints, scene.carrier(index), distance),
        ));
    }
    let nodes = builder.animated;
    if document.root.nodes.is_empty() {
        return Err(Error::invalid("there is nothing to export").in_file(scene.path()));
    }

    match clips {
        ClipSource::Sweeps => sweep::add_clips(scene, &nodes, document, left_out),
        ClipSource::Run { seconds, fps } => {
            run::add_clip(playback, &nodes, RunExtras { seconds, fps }, document)?
        }
    }
    // An aircraft may attach one file many times, and the way back takes the first.
    let mut stored = HashSet::new();
    for (index, object) in objects {
        let member = &playback.scene().members()[index];
        let bytes = stored.insert(member.path()).then(|| file_of(member)).transpose()?;
        add_extras(object, bytes, document);
    }
    Ok(())
}

fn file_of(member: &Member) -> Result<Vec<u8>, Error> {
    let bytes = file::read_up_to(member.path(), LARGEST_FILE)?;
    if !Object::parse(&bytes).is_ok_and(|object| object == *member.object()) {
        return Err(Error::invalid("it has changed since it was read").in_file(member.path()));
    }
    Ok(bytes)
}

fn add_extras(object: ObjectNode, file: Option<Vec<u8>>, document: &mut Document) {
    let ObjectNode { node, mut extras, places } = object;
    if let Some(file) = file {
        let mut take = |node| document.records.remove(&node).unwrap_or_default();
        let root = take(node);
        let nodes = places.into_iter().map(|(node, place)| (place, take(node))).collect();
        extras.file = Some(record::pack(&file));
        extras.record = Some(ObjectRecord { root, nodes }.pack());
    }
    document.root.nodes[node].extras = document::extras(&extras);
}

/// Each draw has its own visibility in each clip, so the work grows with the switches above it.
fn limit_switches(member: &Member) -> Result<(), Error> {
    const FREE_FOR_EACH_DRAW: usize = 16;
    const SPARE: usize = 1 << 18;
    let counts = fold_chains(member.object(), 0, |above, animation| {
        above + usize::from(animation.is_switch())
    });
    let nearest = member.object().draws().filter_map(|draw| draw.animations().next());
    let excess: usize =
        nearest.map(|animation| counts[animation.index()].saturating_sub(FREE_FOR_EACH_DRAW)).sum();
    if excess > SPARE {
        let message =
            "its draws are under more than 262,144 shows and hides in all, the limit for an export";
        return Err(Error::invalid(message).in_file(member.path()));
    }
    Ok(())
}
