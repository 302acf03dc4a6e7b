//! What an object holds: the content of `objanim info`.

use indexmap::IndexMap;
use indexmap::IndexSet;
use serde::Serialize;

use super::Member;
use super::panel::Panel;
use crate::anim::analysis::span::union;
use crate::anim::{Bounds, Selector};
use crate::formats::acf::PanelKey;
use crate::obj8::{ArgumentKind, DrawKind, Instruction, Lod, Object, Role, Statement, range_of};

#[derive(Debug, Serialize)]
pub(crate) struct ObjectSummary<'a> {
    pub(crate) path: String,
    pub(crate) counts: IndexMap<&'static str, usize>,
    pub(crate) lods: Vec<LodSummary>,
    pub(crate) textures: Vec<NamedFile<'a>>,
    /// Of what is seen at rest.
    pub(crate) bounds: Option<Corners>,
    /// The names that `IF` lines test.
    pub(crate) settings: Vec<&'a str>,
    pub(crate) datarefs: Vec<Named<'a>>,
    pub(crate) commands: Vec<Named<'a>>,
    pub(crate) manipulators: Vec<ManipulatorSummary<'a>>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Corners {
    pub(crate) min: [f32; 3],
    pub(crate) max: [f32; 3],
}

impl From<Bounds> for Corners {
    fn from(bounds: Bounds) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct LodSummary {
    #[serde(flatten)]
    pub(crate) lod: Lod,
    pub(crate) triangles: usize,
}

/// A texture, or another file that the object names.
#[derive(Debug, Serialize)]
pub(crate) struct NamedFile<'a> {
    pub(crate) directive: &'static str,
    pub(crate) path: &'a str,
    pub(crate) line: u32,
}

/// A dataref or a command, with all its uses in one role.
#[derive(Debug, Serialize)]
pub(crate) struct Named<'a> {
    pub(crate) name: &'a str,
    pub(crate) role: Role,
    /// The lowest and highest value that keys or bounds mention.
    pub(crate) range: Option<[f64; 2]>,
    pub(crate) lines: Vec<u32>,
}

#[derive(Debug, Serialize)]
pub(crate) struct ManipulatorSummary<'a> {
    pub(crate) line: u32,
    /// The keyword after `ATTR_manip_`.
    pub(crate) kind: &'static str,
    pub(crate) cursor: &'a str,
    pub(crate) datarefs: Vec<&'a str>,
    pub(crate) commands: Vec<&'a str>,
    /// Of its first dataref.
    pub(crate) range: Option<[f64; 2]>,
    pub(crate) tooltip: &'a str,
}

impl Member {
    pub(crate) fn summary(&self) -> ObjectSummary<'_> {
        let object = self.object();
        let mut lods: Vec<_> =
            object.lods().iter().map(|&lod| LodSummary { lod, triangles: 0 }).collect();
        for draw in object.draws().filter(|draw| draw.kind() == DrawKind::Tris) {
            if let Some(lod) = lods.get_mut(draw.lod()) {
                lod.triangles += draw.indices().len() / 3;
            }
        }
        let manipulators = manipulators(object);
        ObjectSummary {
            path: self.path().display().to_string(),
            counts: counts(object, manipulators.len()),
            lods,
            textures: object.states().filter_map(texture).collect(),
            bounds: self.bounds(None).map(Corners::from),
            settings: object.settings_tested(),
            datarefs: named(object, false),
            commands: named(object, true),
            manipulators,
        }
    }
}

fn counts(object: &Object, manipulators: usize) -> IndexMap<&'static str, usize> {
    let of = |kind| object.draws().filter(move |draw| draw.kind() == kind);
    let switches = object.animations().filter(|animation| animation.is_switch()).count();
    IndexMap::from([
        ("vertices", object.vertices().len()),
        ("indices", object.indices().len()),
        ("triangles", of(DrawKind::Tris).map(|draw| draw.indices().len() / 3).sum()),
        ("lines", of(DrawKind::Lines).map(|draw| draw.indices().len() / 2).sum()),
        ("draws", of(DrawKind::Tris).count() + of(DrawKind::Lines).count()),
        (
            "lights",
            of(DrawKind::Light).chain(of(DrawKind::Lights)).map(|draw| draw.points().count()).sum(),
        ),
        ("emitters", of(DrawKind::Emitter).count()),
        ("magnets", of(DrawKind::Magnet).count()),
        (
            "blocks",
            object.steps().iter().filter(|step| matches!(step, Instruction::Begin(_))).count(),
        ),
        ("transforms", object.animations().len() - switches),
        ("shows_and_hides", switches),
        ("manipulators", manipulators),
    ])
}

fn texture(statement: Statement<'_>) -> Option<NamedFile<'_>> {
    let path =
        statement.arguments().find(|argument| argument.kind == ArgumentKind::Path)?.value.text()?;
    Some(NamedFile { directive: statement.directive().keyword(), path, line: statement.line() })
}

fn named(object: &Object, commands: bool) -> Vec<Named<'_>> {
    let mut uses = IndexMap::new();
    for reference in object.references().filter(|reference| reference.is_command == commands) {
        let name = reference.name;
        let role = reference.role;
        let named = uses.entry((name, role)).or_insert(Named {
            name,
            role,
            range: None,
            lines: Vec::new(),
        });
        named.lines.push(reference.statement.line());
        let ranges = named.range.into_iter().chain(reference.range);
        named.range = ranges.reduce(union);
    }
    uses.sort_keys();
    uses.into_values().collect()
}

fn manipulators(object: &Object) -> Vec<ManipulatorSummary<'_>> {
    let mut summaries = Vec::new();
    for manipulator in object.manipulators().without_panels() {
        let targets = manipulator.targets();
        summaries.push(ManipulatorSummary {
            line: manipulator.statement.line(),
            kind: manipulator.type_name(),
            cursor: manipulator.cursor(),
            datarefs: targets.iter().map(|target| target.dataref).collect(),
            commands: manipulator.commands(),
            range: targets.first().and_then(|target| range_of(target.range)),
            tooltip: manipulator.tooltip(),
        });
    }
    summaries
}

/// A part, and how to name it.
#[derive(Debug, Serialize)]
pub(crate) struct PartSummary {
    pub(crate) selector: String,
    /// Of the last transform, show or hide in each block that it means.
    pub(crate) lines: Vec<u32>,
}

impl super::Scene {
    pub(crate) fn parts(&self) -> Vec<PartSummary> {
        let parts = Selector::list(self.members.iter().map(Member::placed_object)).into_iter().map(
            |(selector, blocks)| PartSummary {
                selector: selector.to_string(),
                lines: blocks.iter().map(|block| block.animation.statement().line()).collect(),
            },
        );
        parts.collect()
    }
}

/// How an aircraft holds one of its objects.
#[derive(Debug, Serialize)]
pub(crate) struct Placed<'a> {
    pub(crate) slot: u32,
    /// As the `.acf` names it.
    pub(crate) object: &'a str,
    pub(crate) path: String,
    /// In the `.acf`.
    pub(crate) line: u32,
    pub(crate) cockpit: bool,
    pub(crate) wreckage: bool,
    pub(crate) prefill: bool,
    /// In metres.
    pub(crate) offset: [f64; 3],
    /// Heading, pitch and roll in degrees.
    pub(crate) angles: [f64; 3],
    pub(crate) hidden_by: Option<&'a str>,
}

impl Placed<'_> {
    pub(crate) fn role(&self) -> &'static str {
        if self.wreckage {
            "wreckage"
        } else if self.prefill {
            "prefill"
        } else if self.cockpit {
            "cockpit"
        } else {
            ""
        }
    }
}

/// An instrument of an `.acf`, or a group that has a dataref or a condition.
#[derive(Serialize)]
pub(crate) struct InstrumentSummary<'a> {
    /// `2d` or `3d`.
    pub(crate) panel: &'static str,
    pub(crate) line: u32,
    #[serde(rename = "type")]
    pub(crate) kind: &'a str,
    pub(crate) label: &'a str,
    /// Of its centre, from the bottom left.
    pub(crate) pixel: [f32; 2],
    /// Its own dataref or command, and then the datarefs of its conditions.
    pub(crate) names: IndexSet<&'a str>,
    pub(crate) takes_clicks: bool,
}

impl super::Scene {
    pub(crate) fn instruments(&self) -> Vec<InstrumentSummary<'_>> {
        let mut instruments = Vec::new();
        let sections = &self.panel().sections;
        for (panel, section) in [("2d", &sections.flat), ("3d", &sections.solid)] {
            for item in section.descendants() {
                let own = item.dataref().into_iter().chain(item.command());
                let names =
                    IndexSet::from_iter(own.chain(item.keys.iter().filter_map(PanelKey::dataref)));
                if !item.is_group() || !names.is_empty() {
                    let line = item.line;
                    let kind = &item.kind;
                    let label = &item.label;
                    instruments.push(InstrumentSummary {
                        panel,
                        pixel: self.panel().place(item).into(),
                        line,
                        kind,
                        label,
                        names,
                        takes_clicks: Panel::takes_clicks(item),
                    });
                }
            }
        }
        instruments
    }

    pub(crate) fn attachments(&self) -> Vec<Placed<'_>> {
        let attached =
            self.members.iter().filter_map(|member| Some((member, member.attachment()?)));
        let placed = attached.map(|(member, attachment)| Placed {
            slot: attachment.slot,
            object: &attachment.file,
            path: member.path().display().to_string(),
            line: attachment.position.0,
            cockpit: attachment.is_cockpit,
            wreckage: attachment.is_wreckage,
            prefill: attachment.is_prefill,
            offset: attachment.offset.into(),
            angles: attachment.angles.into(),
            hidden_by: attachment.hidden_by.as_ref().map(|(name, _)| &**name),
        });
        placed.collect()
    }
}
