//! What the page is told each time that the files are loaded: geometry, materials and controls.

use std::collections::HashSet;

use serde::Serialize;

use super::session::Session;
use super::watch;
use crate::drawing::{Batch, Drawing, Material, Texture, Topology};
use crate::formats::acf::Seat;
use crate::obj8::{Action, Manipulator};
use crate::scene::{Corners, Scene};
use crate::tools::render::viewpoint;

#[derive(Serialize)]
pub(super) struct Manifest<'a> {
    title: String,
    buffers: Vec<BufferInfo>,
    batches: Vec<BatchInfo>,
    textures: Vec<TextureInfo>,
    /// The places among the textures of the panel by day, and of what glows on it.
    panel_textures: Option<[usize; 2]>,
    /// Sentences on what the panel lacks.
    undrawn: &'a [String],
    objects: Vec<ObjectInfo>,
    manipulators: Vec<ManipulatorInfo>,
    seats: &'a [Seat],
    liveries: &'a [String],
    clips: Vec<&'a str>,
    /// Whether the stand-in simulator runs, so that a state can be chosen.
    has_states: bool,
    has_scripts: bool,
    is_airport: bool,
    /// The least distance at which anything is drawn.
    nearest: f64,
    first_view: &'a FirstView,
}

#[derive(Serialize)]
pub(super) struct FirstView {
    /// The bearing and the elevation, in degrees.
    angles: [f32; 2],
    bounds: Option<Corners>,
}

#[derive(Serialize)]
struct BufferInfo {
    key: String,
    /// How many vertices and indices follow in the binary message. None if the page has them.
    counts: Option<[usize; 2]>,
}

#[derive(Serialize)]
struct BatchInfo {
    buffer: usize,
    first: usize,
    count: usize,
    copies: usize,
    shape: Topology,
    material: Material,
    lod: [f64; 2],
    /// Its place among the objects. A character's mesh has none.
    object: Option<usize>,
    is_disabled: bool,
    is_click_spot: bool,
    reaches_panel: bool,
    /// Its place among the manipulators.
    manipulator: Option<usize>,
    sphere: Option<[f32; 4]>,
}

#[derive(Serialize)]
struct ObjectInfo {
    name: String,
    is_outside_only: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct ManipulatorInfo {
    kind: &'static str,
    names: Vec<String>,
    tooltip: String,
    cursor: String,
    /// Whether the two sides of it act differently.
    has_halves: bool,
    takes_wheel: bool,
}

#[derive(Serialize)]
struct TextureInfo {
    name: String,
    /// It changes when the file does. A missing texture has none.
    version: Option<String>,
}

impl From<&Manipulator<'_>> for ManipulatorInfo {
    fn from(manipulator: &Manipulator<'_>) -> Self {
        let is_pair = matches!(manipulator.action, Action::CommandPair(_));
        Self {
            kind: manipulator.type_name(),
            names: manipulator.names(),
            tooltip: manipulator.tooltip().into(),
            cursor: manipulator.cursor().into(),
            has_halves: manipulator.has_halves(),
            takes_wheel: is_pair || manipulator.wheel().is_some(),
        }
    }
}

impl FirstView {
    pub(super) fn new(scene: &Scene, drawing: &Drawing) -> Self {
        let shots = viewpoint::sweep(scene, drawing);
        let distance = drawing.nearest();
        let bounds = viewpoint::bounds(drawing, &shots, distance).map(Corners::from);
        Self { angles: viewpoint::best(drawing, &shots, distance), bounds }
    }
}

impl<'a> Manifest<'a> {
    /// Also returns the numbers of the buffers whose key is not in `sent`, and leaves the present keys there.
    pub(super) fn new(session: &'a Session, sent: &mut HashSet<u64>) -> (Self, Vec<usize>) {
        let loaded = &*session.loaded;
        let drawing = &session.loaded.drawing;
        let mut buffers = Vec::new();
        let mut unsent = Vec::new();
        for (number, (buffer, &key)) in drawing.buffers.iter().zip(&loaded.buffer_keys).enumerate()
        {
            // Two equal meshes may be deformed differently, so they cannot share one buffer.
            let key =
                if buffer.deformer.is_some() { key.wrapping_add(number as u64 + 1) } else { key };
            let counts = sent.insert(key).then_some([buffer.vertices.len(), buffer.indices.len()]);
            unsent.extend(counts.map(|_| number));
            buffers.push((key, counts));
        }
        *sent = buffers.iter().map(|(key, _)| *key).collect();

        let batch = |(index, batch): (usize, &Batch)| BatchInfo {
            buffer: batch.buffer,
            first: batch.indices.start,
            count: batch.indices.len(),
            copies: batch
                .origin
                .member()
                .map_or(1, |member| loaded.scene.members()[member].copy_count()),
            shape: batch.shape,
            material: batch.material,
            lod: [batch.lod.start, batch.lod.end.min(f64::MAX)],
            object: batch.origin.member(),
            is_disabled: batch.is_disabled,
            is_click_spot: batch.is_click_spot,
            reaches_panel: batch.reaches_panel,
            manipulator: loaded.batch_controls[index],
            sphere: loaded.batch_spheres[index],
        };
        let texture = |texture: &Texture| TextureInfo {
            name: texture.name().display().to_string(),
            version: match texture {
                Texture::File(path) => Some(format!("{:?}", watch::stamp(path))),
                Texture::Embedded(..) | Texture::Painted(_) => Some(session.generation.to_string()),
                Texture::Missing(_) => None,
            },
        };
        let objects = loaded.scene.members().iter();
        let model = loaded.scene.rig().and_then(|rig| rig.model());
        let manifest = Self {
            title: loaded.scene.path().file_name().unwrap_or_default().to_string_lossy().into(),
            buffers: buffers
                .into_iter()
                .map(|(key, counts)| BufferInfo { key: format!("{key:x}"), counts })
                .collect(),
            batches: drawing.batches.iter().enumerate().map(batch).collect(),
            textures: drawing.textures.iter().map(texture).collect(),
            panel_textures: drawing.panel_textures,
            undrawn: &loaded.undrawn,
            objects: objects
                .map(|member| ObjectInfo {
                    name: member.name(),
                    is_outside_only: member.is_outside_only(),
                })
                .collect(),
            manipulators: loaded
                .controls
                .iter()
                .map(|control| (&control.manipulator()).into())
                .collect(),
            seats: &loaded.seats,
            liveries: &loaded.liveries,
            clips: model.iter().flat_map(|model| model.clips()).map(|clip| clip.name()).collect(),
            has_states: session.flight.has_state,
            has_scripts: session.flight.playback.has_scripts(),
            is_airport: loaded.scene.airport().is_some(),
            nearest: drawing.nearest(),
            first_view: &session.first_view,
        };
        (manifest, unsent)
    }
}
