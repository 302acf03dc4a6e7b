//! From a rig's file to a [`Rig`].

use std::path::Path;

use glam::{Mat4, Vec3};
use indexmap::IndexMap;
use serde::Deserialize;

use super::aim::{Aim, IkTable, LookTable};
use super::clips::{self, ClipTable, NotifyTable};
use super::feet::{Feet, FeetTable};
use super::layer_table::LayerTable;
use super::layers::Layers;
use super::path::{PathTable, RigPath};
use super::player::{PlayerTable, SequenceTable, Sequencer};
use super::published::{PublishTable, PublishedDatarefs};
use super::reader::{RigReader, SpannedName, limited};
use super::stage::{self, Anchor, ObjectTable, Prop, Spot};
use super::states::{StateMachine, TransitionTable};
use super::swing::{ChainTable, ColliderTable, MultiplierTable, Swing};
use super::value::TriggerWatch;
use super::wind::{Wind, WindTable, WindTables};
use super::{Rig, RiggedBody};
use crate::base::{file, text};
use crate::formats::gltf::{self, Model};
use crate::formats::toml_file::{Finite, Positive, Spanned, Toml};
use crate::formats::trigger::Trigger;
use crate::obj8::Settings;
use crate::skeleton::{Mixer, ObjectSkeleton, Transform};
use crate::{Error, Registry};

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct RigFile {
    model: Spanned<String>,
    namespace: Option<Spanned<String>>,
    scale: Option<Spanned<Positive>>,
    heading: Option<Finite>,
    seat: Option<Spanned<Spot>>,
    #[serde(default, deserialize_with = "limited")]
    object: Vec<ObjectTable>,
    #[serde(default)]
    clip: IndexMap<SpannedName, ClipTable>,
    #[serde(default, deserialize_with = "limited")]
    notify: Vec<NotifyTable>,
    #[serde(default, deserialize_with = "limited")]
    layer: Vec<Spanned<LayerTable>>,
    #[serde(default, deserialize_with = "limited")]
    state: Vec<Spanned<LayerTable>>,
    #[serde(default, deserialize_with = "limited")]
    transition: Vec<TransitionTable>,
    path: Option<Spanned<PathTable>>,
    feet: Option<Spanned<FeetTable>>,
    #[serde(default)]
    player: PlayerTable,
    #[serde(default, deserialize_with = "limited")]
    sequence: Vec<SequenceTable>,
    #[serde(default, deserialize_with = "limited")]
    ik: Vec<IkTable>,
    #[serde(default, deserialize_with = "limited")]
    look: Vec<LookTable>,
    #[serde(default)]
    publish: IndexMap<SpannedName, PublishTable>,
    #[serde(default, deserialize_with = "limited")]
    chain: Vec<ChainTable>,
    #[serde(default, deserialize_with = "limited")]
    collider: Vec<Spanned<ColliderTable>>,
    #[serde(default, deserialize_with = "limited")]
    multiplier: Vec<MultiplierTable>,
    wind: Option<WindTable>,
    #[serde(default, deserialize_with = "limited")]
    shared_wind: Vec<Spanned<WindTable>>,
    first_person: Option<Box<RigFile>>,
    /// In `[first_person]` only.
    #[serde(rename = "while")]
    during: Option<Spanned<Trigger>>,
}

/// Whether a file is TOML that is meant as a rig, even if it is broken. Other programs' files may
/// have a `model` too, so that key must come before every table. It must also name a model's file,
/// or else have one of a rig's tables after it.
pub(crate) fn is_rig(path: &Path) -> bool {
    const TABLES: [&str; 9] =
        ["layer", "state", "object", "sequence", "notify", "chain", "ik", "look", "clip."];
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
    uses.into_iter()
        .find_map(|(start, purpose)| line.trim_start().starts_with(start).then_some(purpose))
}

pub(super) fn read(
    path: &Path,
    settings: &Settings,
    registry: &mut Registry,
) -> Result<Rig, Error> {
    let toml = &Toml::read(path)?;
    let mut file: RigFile =
        toml.parse().map_err(|error| match text::lines(&toml.text).find_map(other_use) {
            Some(other) if !is_rig(path) => {
                toml.error(0, format!("this is not a rig, but {other}"))
            }
            _ => error,
        })?;

    if let Some(during) = &file.during {
        return Err(toml.blame(during, "`while` belongs in [first_person] or in a [[layer]]"));
    }
    let model = toml.locate(&file.model);
    let mut props = Vec::new();
    let body = if gltf::is_model(&model) {
        open_model(&file, toml)?
    } else {
        props.push(Prop::open(toml, &file.model, settings, &[])?);
        RiggedBody::Object(ObjectSkeleton::new(&props[0].object, registry)?)
    };
    let first_listed = props.len();
    for table in &file.object {
        props.push(table.open(toml, settings, &props)?);
    }
    let mut reader = RigReader::new(toml, body, props, registry);
    for (index, table) in (first_listed..).zip(&file.object) {
        reader.props[index].joint =
            table.joint.as_ref().map(|joint| reader.joint(joint)).transpose()?;
    }
    let seat = place(&file, Anchor::default(), &mut reader)?;
    let published = PublishedDatarefs::new(file.namespace.as_ref(), &mut reader)?;
    let winds = &WindTables {
        main: file.wind.take().unwrap_or_default(),
        others: std::mem::take(&mut file.shared_wind),
    };
    let first_person = file.first_person.take();
    let fixed_props = Vec::from_iter(reader.fixed_props());
    let mut rig = wire(file, (seat, winds, published), reader)?;
    if let Some(table) = first_person {
        add_first_person(&mut rig, *table, fixed_props, winds, toml, registry)?;
    }
    Ok(rig)
}

fn open_model(file: &RigFile, toml: &Toml<'_>) -> Result<RiggedBody, Error> {
    Model::open(toml.locate(&file.model))
        .map(RiggedBody::Model)
        .map_err(|error| toml.blame(&file.model, error))
}

/// Gives the reader the model's placement, and returns its seat.
fn place(
    file: &RigFile,
    default_seat: Anchor,
    reader: &mut RigReader<'_>,
) -> Result<Anchor, Error> {
    if let Some(scale) =
        file.scale.as_ref().filter(|scale| !(1e-6..=1e6).contains(&scale.get_ref().0))
    {
        return Err(reader.toml.blame(scale, "the scale must be from a millionth to a million"));
    }
    let seat = file.seat.as_ref().map_or(Ok(default_seat), |spot| Anchor::read(spot, reader))?;
    let scale = Vec3::splat(file.scale.as_ref().map_or(1.0, |scale| scale.get_ref().0 as f32));
    reader.placement =
        Mat4::from_translation(seat.rest) * stage::heading(file.heading) * Mat4::from_scale(scale);
    Ok(seat)
}

/// `[first_person]` is a rig of its own, among the objects and the winds of the other.
fn add_first_person(
    rig: &mut Rig,
    mut file: RigFile,
    props: Vec<Prop>,
    winds: &WindTables,
    toml: &Toml<'_>,
    registry: &mut Registry,
) -> Result<(), Error> {
    let shared = [
        ("namespace", file.namespace.is_some()),
        ("object", !file.object.is_empty()),
        ("wind", file.wind.is_some()),
        ("shared_wind", !file.shared_wind.is_empty()),
        ("first_person", file.first_person.is_some()),
    ];
    if let Some((key, _)) = shared.iter().find(|(_, is_given)| *is_given) {
        return Err(toml.blame(&file.model, format!("`{key}` belongs outside [first_person]")));
    }
    let Some(during) = file.during.take() else {
        return Err(toml.blame(
            &file.model,
            "[first_person] needs `while`, the trigger that chooses this view",
        ));
    };
    let mut reader = RigReader::new(toml, open_model(&file, toml)?, props, registry);
    let is_chosen = TriggerWatch::new(during.into_inner(), &mut reader.inputs);
    let seat = place(&file, rig.seat.clone(), &mut reader)?;
    let first_person = wire(file, (seat, winds, rig.published.sibling()), reader)?;
    rig.spans.extend_from_slice(&first_person.spans);
    rig.first_person = Some((Box::new(first_person), is_chosen));
    Ok(())
}

/// Reads all that moves one skeleton.
fn wire(
    mut file: RigFile,
    (seat, winds, mut published): (Anchor, &WindTables, PublishedDatarefs),
    mut reader: RigReader<'_>,
) -> Result<Rig, Error> {
    reader.tags = file.chain.iter().map(|chain| chain.tag.clone()).collect();
    let mut mixer = Mixer::new(reader.body.skeleton());
    clips::annotate(file.clip, &mut reader)?;
    for table in file.notify {
        table.add(winds, &mut published, &mut reader)?;
    }
    if let Some(seat) = file.seat.as_ref().filter(|_| file.path.is_some()) {
        return Err(reader.toml.blame(seat, "a character on a [path] has no `seat`"));
    }
    // A model on a path has its feet planted unless it says otherwise. An object may well be a vehicle.
    let walks = file.path.as_ref().filter(|_| matches!(reader.body, RiggedBody::Model(_)));
    let feet = file.feet.or(walks.map(|path| Spanned::new(path.span(), FeetTable::default())));
    let is_planted = feet.map_or(Ok(false), |table| FeetTable::read(table, &mut reader))?;
    let path = file.path.map(|table| RigPath::read(table, &mut reader)).transpose()?;
    reader.has_path = path.is_some();
    let first_state = file.layer.len();
    file.layer.append(&mut file.state);
    let mut layers =
        Layers::read(&file.layer, first_state, !file.sequence.is_empty(), &mut mixer, &mut reader)?;
    layers.machine =
        StateMachine::read(file.transition, layers.states(), path.as_ref(), &mut reader)?;
    let sequencer = Sequencer::read(file.player, file.sequence, &mut mixer, &mut reader)?;
    layers.try_syncs(&file.layer, mixer.clone(), reader.toml)?;
    published.read(file.publish, &layers, &mut mixer, &mut reader)?;
    Ok(Rig {
        forward: layers.walking_direction().unwrap_or_else(|| reader.forward()),
        feet: is_planted.then(|| Feet::new(&reader)),
        path,
        site: Mat4::IDENTITY,
        aims: Aim::read(file.ik, file.look, &mut reader)?,
        swing: Swing::read(
            file.chain,
            file.collider,
            file.multiplier,
            winds.time_scale(),
            &mut reader,
        )?,
        wind: Wind::read(winds, &mut reader)?,
        spans: reader.inputs.spans,
        placement: reader.placement,
        travel: Transform::IDENTITY,
        body: reader.body,
        is_bare: false,
        props: reader.props,
        time: None,
        first_person: None,
        mixer,
        seat,
        layers,
        sequencer,
        published,
    })
}

#[test]
fn the_schema_is_current() {
    crate::formats::schema::assert_current::<RigFile>("rig");
}
