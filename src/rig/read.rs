//! From a rig's file to a [`Rig`].

use std::path::Path;

use glam::{Mat4, Vec3};
use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::aim::{Aim, IkTable, LookTable};
use super::clips::{self, ClipTable, NotifyTable};
use super::layers::{LayerTable, Layers};
use super::player::{PlayerTable, SequenceTable, Sequencer};
use super::published::{PublishTable, PublishedDatarefs};
use super::reader::{Name, Reader, limited};
use super::stage::{self, Anchor, ObjectTable, Prop, Spot};
use super::swing::{ChainTable, ColliderTable, MultiplierTable, Swing};
use super::value::Inputs;
use super::wind::{Wind, WindTable};
use super::{Body, Rig};
use crate::gltf::{self, Model};
use crate::obj8::Settings;
use crate::skeleton::{Mixer, ObjectSkeleton, Posture};
use crate::toml_file::{Finite, Positive, Toml};
use crate::{Error, Registry, file, text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    model: Spanned<String>,
    namespace: Option<Spanned<String>>,
    scale: Option<Spanned<Positive>>,
    heading: Option<Finite>,
    seat: Option<Spanned<Spot>>,
    #[serde(default, deserialize_with = "limited")]
    object: Vec<ObjectTable>,
    #[serde(default)]
    clip: IndexMap<Name, ClipTable>,
    #[serde(default, deserialize_with = "limited")]
    notify: Vec<NotifyTable>,
    #[serde(default, deserialize_with = "limited")]
    layer: Vec<Spanned<LayerTable>>,
    #[serde(default)]
    player: PlayerTable,
    #[serde(default, deserialize_with = "limited")]
    sequence: Vec<SequenceTable>,
    #[serde(default, deserialize_with = "limited")]
    ik: Vec<IkTable>,
    #[serde(default, deserialize_with = "limited")]
    look: Vec<LookTable>,
    #[serde(default)]
    publish: IndexMap<Name, PublishTable>,
    #[serde(default, deserialize_with = "limited")]
    chain: Vec<ChainTable>,
    #[serde(default, deserialize_with = "limited")]
    collider: Vec<Spanned<ColliderTable>>,
    #[serde(default, deserialize_with = "limited")]
    multiplier: Vec<MultiplierTable>,
    #[serde(default)]
    wind: WindTable,
}

/// Whether a file is TOML that is meant as a rig, even if it is broken. Other programs' files may
/// have a `model` too, so that key must come before every table. It must also name a model's file,
/// or else have one of a rig's tables after it.
pub(crate) fn is_rig(path: &Path) -> bool {
    const TABLES: [&str; 8] =
        ["layer", "object", "sequence", "notify", "chain", "ik", "look", "clip."];
    if !file::has_extension(path, "toml") {
        return false;
    }
    let text = file::read_text(path).unwrap_or_default().to_lowercase();
    let lines = || text::lines(&text).map(str::trim_start);
    let mut top_level =
        lines().take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
    let Some((_, model)) = top_level.find(|(key, _)| key.trim_end() == "model") else {
        return false;
    };
    let is_rig_table = |line: &str| {
        line.starts_with('[')
            && TABLES.iter().any(|table| line.trim_start_matches('[').starts_with(table))
    };
    [".glb", ".gltf", ".obj"].iter().any(|extension| model.contains(extension))
        || lines().any(is_rig_table)
}

/// What else a TOML file is, if this line gives it away.
fn other_use(line: &str) -> Option<&'static str> {
    let uses = [
        ("[[test]]", "a pose test, for `objanim test`"),
        ("[dataref", "a plugin, for --plugin"),
        ("[check", "the configuration of `objanim check`"),
    ];
    uses.into_iter().find_map(|(start, it)| line.trim_start().starts_with(start).then_some(it))
}

pub(super) fn read(
    path: &Path,
    settings: &Settings,
    registry: &mut Registry,
) -> Result<Rig, Error> {
    let toml = &Toml::read(path)?;
    let file: File =
        toml.parse().map_err(|error| match text::lines(&toml.text).find_map(other_use) {
            Some(other) if !is_rig(path) => {
                toml.error(0, format!("this is not a rig, but {other}"))
            }
            _ => error,
        })?;
    let (model, mut props) = (toml.locate(&file.model), Vec::new());
    let body = if gltf::is_model(&model) {
        Body::Model(Model::open(model).map_err(|error| toml.blame(&file.model, error))?)
    } else {
        props.push(Prop::open(toml, &file.model, settings, &[])?);
        Body::Object(ObjectSkeleton::new(&props[0].object, registry)?)
    };
    for table in &file.object {
        props.push(table.open(toml, settings, &props)?);
    }
    if let Some(scale) = file.scale.as_ref().filter(|it| !(1e-6..=1e6).contains(&it.get_ref().0)) {
        return Err(toml.blame(scale, "the scale must be from a millionth to a million"));
    }

    let (rest, tags) =
        (Posture::new(body.skeleton()), file.chain.iter().map(|it| it.tag.clone()).collect());
    let mut mixer = Mixer::new(body.skeleton());
    let inputs = Inputs { registry, spans: Vec::new() };
    let mut reader = Reader { toml, inputs, body, rest, placement: Mat4::IDENTITY, tags, props };
    let seat = file.seat.map(|it| Anchor::read(&it, &mut reader)).transpose()?.unwrap_or_default();
    let scale = Vec3::splat(file.scale.map_or(1.0, |it| it.get_ref().0 as f32));
    reader.placement =
        Mat4::from_translation(seat.rest) * stage::heading(file.heading) * Mat4::from_scale(scale);

    let mut published = PublishedDatarefs::new(file.namespace.as_ref(), &mut reader)?;
    clips::annotate(file.clip, &mut reader)?;
    for table in file.notify {
        table.add(file.wind.is_shared(), &mut published, &mut reader)?;
    }
    let layers = Layers::read(file.layer, !file.sequence.is_empty(), &mut mixer, &mut reader)?;
    let sequencer = Sequencer::read(file.player, file.sequence, &mut mixer, &mut reader)?;
    published.read(file.publish, &layers, &mut reader)?;
    Ok(Rig {
        aims: Aim::read(file.ik, file.look, &mut reader)?,
        swing: Swing::read(
            file.chain,
            file.collider,
            file.multiplier,
            file.wind.time_scale(),
            &mut reader,
        )?,
        wind: Wind::read(file.wind, &mut reader)?,
        spans: reader.inputs.spans,
        placement: reader.placement,
        body: reader.body,
        is_bare: false,
        props: reader.props,
        time: None,
        mixer,
        seat,
        layers,
        sequencer,
        published,
    })
}
