//! A scene as an animated GLB.

mod channel;
mod document;
mod meshes;
mod nodes;
mod run;
mod sweep;

use std::collections::HashMap;
use std::io::Write;

use indexmap::IndexSet;

use self::document::Document;
use self::meshes::Meshes;
use self::nodes::{NodeBuilder, Tree};
use super::Report;
use crate::Error;
use crate::drawing::{Drawing, Origin};
use crate::obj8::{Directive, Draw, DrawKind, Group, Kind};
use crate::scene::{Member, Playback, Scene};
use crate::text::{listed, plural};

/// What becomes clips.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Motion {
    /// Each dataref by itself.
    Sweeps,
    /// A run of so many seconds, at so many frames a second.
    Run(f64, f64),
}

/// The scene's present pose is the rest pose. `distance` picks the LODs.
pub(crate) fn to_glb(
    playback: &mut Playback,
    drawing: &Drawing,
    distance: f64,
    motion: Motion,
    out: impl Write,
) -> Result<Report, Error> {
    let (scene, mut document) = (playback.scene(), Document::default());
    scene.members().iter().try_for_each(limit_switches)?;
    let mut left_out = omissions(scene, distance);
    let batches: Vec<_> = drawing.batches.iter().filter(|it| it.lod.contains(&distance)).collect();
    let meshes = Meshes::new(drawing, &batches, &mut document, &mut left_out);
    let mut builder = NodeBuilder { scene, document: &mut document, meshes, tree: Tree::default() };
    scene.rig().inspect(|rig| builder.character(rig, &batches));
    let mut by_member = vec![HashMap::new(); scene.members().len()];
    for &batch in &batches {
        if let Origin::Draw { member, draw } = batch.origin {
            by_member[member].insert(draw, batch);
        }
    }
    for (index, (member, batches)) in scene.members().iter().zip(&by_member).enumerate() {
        builder.object(
            member,
            batches,
            scene.rig().filter(|_| index == 0).and_then(|it| it.draw_joints()),
            distance,
        );
    }
    let tree = builder.tree;
    if document.count("nodes") == 0 {
        return Err(Error::invalid("there is nothing to export").in_file(scene.path()));
    }
    match motion {
        Motion::Sweeps => sweep::add_clips(scene, &tree, &mut document, &mut left_out),
        Motion::Run(seconds, fps) => run::add_clip(playback, &tree, (seconds, fps), &mut document)?,
    }
    let counts = [
        ("nodes", "nodes"),
        ("meshes", "meshes"),
        ("textures", "textures"),
        ("clips", "animations"),
    ];
    let counts = counts.map(|(name, list)| (name, document.count(list))).into();
    document.write(out).map(|()| Report { counts, left_out, ..Report::default() })
}

fn limit_switches(member: &Member) -> Result<(), Error> {
    /// Each draw has its own visibility in each clip, so this many, beyond 16 a draw, may act on them in all.
    const SPARE: usize = 1 << 18;
    let counts =
        member.object().fold_animations(0, |outer: &usize, it| outer + usize::from(it.is_switch()));
    let draws = member
        .object()
        .draws()
        .map(|it| it.animations().next().map_or(0, |it| counts[it.index()].saturating_sub(16)));
    let message =
        "its draws are under more than 262,144 shows and hides in all, the limit for an export";
    (draws.sum::<usize>() <= SPARE)
        .then_some(())
        .ok_or_else(|| Error::invalid(message).in_file(member.path()))
}

fn omissions(scene: &Scene, distance: f64) -> Vec<String> {
    let count = |is_one: fn(&Draw<'_>) -> bool| {
        scene.draws(Some(distance)).filter(|it| is_one(&it.1)).count()
    };
    let counted = [
        (scene.draws(None).count() - count(|_| true), "draw", "in other LODs; --distance picks"),
        (
            count(|it| !matches!(it.kind(), DrawKind::Tris | DrawKind::Lines)),
            "line",
            "of lights, emitters or markers, kept as empty nodes",
        ),
        (
            count(|it| it.attributes().get(Group::LightLevel).is_some()),
            "light level",
            "held at the rest value",
        ),
        (
            count(|it| it.attributes().get(Group::Panel).is_some()),
            "panel texture",
            "shown as dark glass",
        ),
        (
            count(|it| it.attributes().iter().any(|it| it.directive() != Directive::NoCull)),
            "draw",
            "whose attributes and manipulators are text in `extras`",
        ),
    ];
    let mut all: Vec<_> = counted
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(count, noun, rest)| format!("{} {rest}", plural(*count, noun)))
        .collect();
    let states = scene.files().flat_map(|it| it.object().states());
    let files =
        states.filter(|it| it.arguments().any(|it| it.kind == Kind::Path)).map(|it| it.directive());
    let files: IndexSet<_> = files
        .filter(|it| {
            !matches!(it, Directive::Texture | Directive::TextureLit | Directive::TextureDraped)
        })
        .map(Directive::keyword)
        .collect();
    all.extend((!files.is_empty()).then(|| format!("The files of {}", listed(files.iter()))));
    let model = scene.rig().and_then(|it| it.model());
    all.extend(
        model.map(|_| {
            "The model's own clips, and all of its materials but their base colour".into()
        }),
    );
    all
}
