//! What the page is told once about a scene: its geometry, its paints and its controls.

use indexmap::IndexMap;
use serde::Serialize;

use super::session::{Loaded, Session};
use super::watch;
use crate::dataref::{Slot, Type};
use crate::drawing::{Batch, Material, Origin, Shape, Texture, Vertex};
use crate::obj8::Manipulator;
use crate::scene::Scene;

#[derive(Serialize)]
pub(super) struct Catalog<'a> {
    title: String,
    /// How many corners and indices each has. They follow in the binary message.
    sheets: Vec<[usize; 2]>,
    batches: Vec<BatchInfo<'a>>,
    textures: Vec<TextureInfo>,
    controls: Vec<Control<'a>>,
    /// The least distance at which anything is drawn.
    nearest: f64,
    front: f32,
}

#[derive(Serialize)]
struct BatchInfo<'a> {
    sheet: usize,
    first: usize,
    count: usize,
    shape: Shape,
    paint: Material,
    lod: [f64; 2],
    is_disabled: bool,
    manipulator: Option<ManipulatorInfo<'a>>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct ManipulatorInfo<'a> {
    kind: &'static str,
    names: Vec<&'a str>,
    tooltip: &'a str,
}

#[derive(Serialize)]
struct TextureInfo {
    name: String,
    /// It changes when the file does. A missing texture has none.
    version: Option<String>,
}

#[derive(Serialize)]
struct Control<'a> {
    name: String,
    span: [f64; 2],
    is_integer: bool,
    units: &'a str,
    description: &'a str,
}

/// What the scene reads and what its manipulators write, each with its span.
pub(super) fn controls(scene: &mut Scene) -> IndexMap<Slot, [f64; 2]> {
    let mut names = Vec::new();
    for file in scene.files() {
        for manipulator in &file.object().manipulators().all {
            names.extend(manipulator.targets().iter().map(|target| target.dataref.to_owned()));
            names.extend(manipulator.commands().iter().map(|command| format!("CMND={command}")));
        }
    }
    let mut slots: Vec<_> = scene.registry().wanted().collect();
    slots.extend(names.iter().map(|name| scene.registry_mut().supplied_slot(name)));
    let spans = scene.spans();
    slots.into_iter().map(|slot| (slot, spans.get(slot))).collect()
}

impl<'a> From<&Manipulator<'a>> for ManipulatorInfo<'a> {
    fn from(manipulator: &Manipulator<'a>) -> Self {
        let datarefs = manipulator.targets().into_iter().map(|target| target.dataref);
        Self {
            kind: manipulator.type_name(),
            names: datarefs.chain(manipulator.commands()).collect(),
            tooltip: manipulator.tooltip(),
        }
    }
}

pub(super) fn push_vertices(vertices: &[Vertex], words: &mut Vec<u32>) {
    for Vertex { position, normal, uv } in vertices {
        words.extend(
            [position.x, position.y, position.z, normal.x, normal.y, normal.z, uv.x, uv.y]
                .map(f32::to_bits),
        );
    }
}

impl<'a> Catalog<'a> {
    /// Adds the geometry to `words`.
    pub(super) fn new(session: &'a Session, words: &mut Vec<u32>) -> Self {
        let (Loaded { drawing, controls, .. }, scene) = (&session.loaded, session.loaded.scene());
        for sheet in &drawing.buffers {
            push_vertices(&sheet.vertices, words);
            words.extend(&sheet.indices);
        }
        let draws: Vec<Vec<_>> =
            scene.members().iter().map(|it| it.object().draws().collect()).collect();
        let manipulators: Vec<_> =
            scene.members().iter().map(|member| member.object().manipulators()).collect();
        let batch = |it: &Batch| BatchInfo {
            sheet: it.buffer,
            first: it.indices.start,
            count: it.indices.len(),
            shape: it.shape,
            paint: it.material,
            lod: [it.lod.start, it.lod.end.min(f64::MAX)],
            is_disabled: it.is_disabled,
            manipulator: if let Origin::Draw { member, draw } = it.origin {
                manipulators[member].of(&draws[member][draw]).map(ManipulatorInfo::from)
            } else {
                None
            },
        };
        let texture = |it: &Texture| TextureInfo {
            name: it.name().display().to_string(),
            version: match it {
                Texture::File(path) => Some(format!("{:?}", watch::stamp(path))),
                Texture::Embedded(..) => Some(session.generation.to_string()),
                Texture::Missing(_) => None,
            },
        };
        let control = |(&slot, &span): (&Slot, &[f64; 2])| {
            let (name, xplane) = (scene.registry().name(slot), &session.xplane);
            let command =
                name.strip_prefix("CMND=").and_then(|it| xplane.commands.as_ref()?.get(it));
            let dataref = xplane.datarefs.as_ref().and_then(|it| it.resolve(&name)).map(|it| it.0);
            let ty =
                dataref.and_then(|it| it.ty).or(scene.registry().describe(slot).map(|it| it.ty));
            Control {
                is_integer: matches!(ty, Some(Type::Int | Type::IntArray(_))),
                units: dataref.map_or("", |it| it.units()),
                description: dataref
                    .map(|it| it.description())
                    .or(command.map(|it| &*it.details))
                    .unwrap_or_default(),
                name,
                span,
            }
        };
        Self {
            title: scene.path().file_name().unwrap_or_default().to_string_lossy().into(),
            sheets: drawing
                .buffers
                .iter()
                .map(|it| [it.vertices.len(), it.indices.len()])
                .collect(),
            batches: drawing.batches.iter().map(batch).collect(),
            textures: drawing.textures.iter().map(texture).collect(),
            controls: controls.iter().map(control).collect(),
            nearest: drawing.nearest(),
            front: drawing.front,
        }
    }
}
