//! One difference between two versions, and how those with one cause are grouped.

use indexmap::IndexMap;
use serde::Serialize;

/// What a [`Difference`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "&'static str")]
#[non_exhaustive]
pub enum Kind {
    /// Geometry or a file that only the old version has.
    Removed,
    /// Geometry or a file that only the new version has.
    Added,
    /// A mesh whose vertices have moved.
    Reshaped,
    /// A part that follows other datarefs.
    Datarefs,
    /// A part that is somewhere else at some values.
    Motion,
    /// A part that is shown at other values.
    Visibility,
    /// What a click or a drag does.
    Manipulator,
    /// An `ATTR_light_level`.
    LightLevel,
    /// A hard surface, a solid camera, draping, a panel texture or a HUD.
    Attribute,
    /// The arguments of a light, an emitter or a marker.
    Parameters,
    /// A line that applies to the whole object.
    Global,
    /// What changes only the look.
    Appearance,
    /// The `ATTR_LOD` ranges.
    Lods,
    /// How an aircraft holds an object.
    Attachment,
    /// An instrument on an aircraft's panel.
    Instrument,
    /// Any other value of an `.acf`.
    Property,
    /// An error that only one version's scripts have.
    ScriptError,
    /// The verdict on a control, or what operating it does.
    Control,
    /// The datarefs and commands that scripts publish.
    Published,
    /// What datarefs hold while nothing is touched.
    Value,
    /// What the panel or a window shows while nothing is touched.
    Display,
    /// What a `.dsf` places, and where.
    Placement,
    /// An error that only the new version has.
    Syntax,
    /// A script or another file that differs, and whose effect is not compared.
    Uncompared,
}

impl From<Kind> for &'static str {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Removed => "removed",
            Kind::Added => "added",
            Kind::Reshaped => "reshaped",
            Kind::Datarefs => "datarefs",
            Kind::Motion => "motion",
            Kind::Visibility => "visibility",
            Kind::Manipulator => "manipulator",
            Kind::LightLevel => "light_level",
            Kind::Attribute => "attribute",
            Kind::Parameters => "parameters",
            Kind::Global => "global",
            Kind::Appearance => "appearance",
            Kind::Lods => "lods",
            Kind::Attachment => "attachment",
            Kind::Instrument => "instrument",
            Kind::Property => "property",
            Kind::ScriptError => "script_error",
            Kind::Control => "control",
            Kind::Published => "published",
            Kind::Value => "value",
            Kind::Display => "display",
            Kind::Placement => "placement",
            Kind::Syntax => "syntax",
            Kind::Uncompared => "uncompared",
        }
    }
}

/// One way in which two versions differ. It serialises as in the command's JSON.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// What it is about.
    pub kind: Kind,
    /// The difference in words.
    pub message: String,
    /// The nearest dataref that acts on the first draw.
    pub part: Option<String>,
    /// The lines of the draws that differ, in the old version.
    pub old_lines: Vec<u32>,
    /// The same in the new version.
    pub new_lines: Vec<u32>,
    /// Of what acts on them, and is not in the other version.
    pub(crate) old_causes: Vec<u32>,
    pub(crate) new_causes: Vec<u32>,
    /// The farthest that a vertex is from where it was, in millimetres.
    pub distance_mm: Option<f64>,
    /// The datarefs that are not 0 where it shows.
    pub(crate) at: Option<IndexMap<String, f64>>,
    /// The centre at rest of geometry that was added, removed or reshaped.
    pub(crate) position: Option<[f32; 3]>,
    #[serde(skip)]
    pub(super) grouping: Grouping,
    /// Of a display: the part that differs, before and after.
    #[serde(skip)]
    pub(super) pictures: Option<std::sync::Arc<[image::RgbaImage; 2]>>,
}

/// What differences of one kind must share to be told as one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Grouping {
    Alone,
    /// The same words, as when one attribute is added to many parts.
    Message,
    /// The same changed lines, as for a hinge and all that it carries.
    Causes,
    /// The same displacement in metres, as when a whole model was moved before its export.
    Offset(glam::Vec3),
}

impl Difference {
    pub(super) fn new(kind: Kind, [old_lines, new_lines]: [Vec<u32>; 2], message: String) -> Self {
        Self {
            kind,
            message,
            part: None,
            old_lines,
            new_lines,
            old_causes: Vec::new(),
            new_causes: Vec::new(),
            distance_mm: None,
            at: None,
            position: None,
            grouping: Grouping::Alone,
            pictures: None,
        }
    }

    /// Of something that only one side has: 0 is the old, and 1 the new.
    pub(super) fn on_one_side(kind: Kind, side: usize, line: u32, message: String) -> Self {
        let mut lines = [Vec::new(), Vec::new()];
        lines[side].push(line);
        Self::new(kind, lines, message)
    }

    /// Takes in another of its group. The words are those of the one that differs most.
    fn absorb(&mut self, other: Self) {
        self.old_lines.extend(other.old_lines);
        self.new_lines.extend(other.new_lines);
        self.old_causes.extend(other.old_causes);
        self.new_causes.extend(other.new_causes);
        if other.distance_mm > self.distance_mm {
            self.distance_mm = other.distance_mm;
            self.at = other.at;
            self.message = other.message;
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum GroupKey {
    Alone(usize),
    Message(String),
    Causes([Vec<u32>; 2]),
    Offset([i64; 3]),
}

/// `tolerance` is in metres. Offsets that are about so close are one.
pub(super) fn grouped(differences: Vec<Difference>, tolerance: f32) -> Vec<Difference> {
    let mut groups = IndexMap::<_, Difference>::new();
    for (index, difference) in differences.into_iter().enumerate() {
        let causes = [difference.old_causes.clone(), difference.new_causes.clone()];
        let key = match difference.grouping {
            Grouping::Causes if causes.iter().any(|lines| !lines.is_empty()) => {
                GroupKey::Causes(causes)
            }
            Grouping::Causes | Grouping::Alone => GroupKey::Alone(index),
            Grouping::Message => GroupKey::Message(difference.message.clone()),
            // Round numbers are common, so the walls of the cells are kept off them.
            Grouping::Offset(offset) => {
                GroupKey::Offset((offset / tolerance + 0.37).floor().as_i64vec3().into())
            }
        };
        match groups.entry((difference.kind, key)) {
            indexmap::map::Entry::Vacant(entry) => _ = entry.insert(difference),
            indexmap::map::Entry::Occupied(entry) => entry.into_mut().absorb(difference),
        }
    }
    for group in groups.values_mut() {
        for lines in [
            &mut group.old_lines,
            &mut group.new_lines,
            &mut group.old_causes,
            &mut group.new_causes,
        ] {
            lines.sort_unstable();
            lines.dedup();
        }
    }
    groups.into_values().collect()
}
