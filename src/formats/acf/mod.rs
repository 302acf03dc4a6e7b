//! The objects that an aircraft's `.acf` file attaches.

mod livery;
mod panel;
mod properties;
mod seat;
mod stance;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use glam::{DMat4, DVec3, Mat4};

pub(crate) use self::livery::Livery;
pub(crate) use self::panel::{PanelItem, PanelKey, PanelSections};
use self::properties::{AcfProperty, properties, unfinished_section};
pub(crate) use self::properties::{Specification, property_in};
pub(crate) use self::seat::Seat;
use crate::base::finder::{Finder, FoundFile};
use crate::base::{file, text};
use crate::{Error, ErrorKind};

/// In metres. Every length in an `.acf` is in feet.
pub(crate) const FOOT: f64 = 0.3048;

const PREFILL_FLAG: i64 = 0x100;
const WRECKAGE_FLAG: i64 = 0x200;
const COCKPIT_FLAG: i64 = 0x800;
const OUTSIDE_COCKPIT_FLAG: i64 = 0x1000;

#[derive(Debug, Clone)]
pub(crate) struct Aircraft {
    pub(crate) path: PathBuf,
    /// In the order of their slots. Empty slots are left out.
    pub(crate) attachments: Vec<Attachment>,
    /// Why the file looks cut short, if it does. The error has the file's last line.
    pub(crate) cut_short: Option<Error>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Attachment {
    pub(crate) slot: u32,
    /// As written, from the aircraft's `objects` folder.
    pub(crate) file: String,
    /// Where the file is named: line and column.
    pub(crate) position: (u32, u32),
    /// From the aircraft's reference point, in metres.
    pub(crate) offset: DVec3,
    /// Heading, pitch and roll in degrees.
    pub(crate) angles: DVec3,
    /// The dataref that hides it while not 0, with its line and column.
    pub(crate) hidden_by: Option<(String, (u32, u32))>,
    /// It takes the clicks.
    pub(crate) is_cockpit: bool,
    /// It stands for the cockpit in views from outside, and is not drawn from inside.
    pub(crate) is_outside_only: bool,
    /// It is drawn only after a crash.
    pub(crate) is_wreckage: bool,
    /// It only tells X-Plane where the scenery is covered, and is never drawn.
    pub(crate) is_prefill: bool,
    parent: Option<Parent>,
}

/// The part of the aircraft that an object rides on, with its number among its kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Parent {
    Wing(u32),
    Body(u32),
    Gear(u32),
}

impl Parent {
    /// X-Plane 11 counts all parts in one list.
    fn of_part(part: u32) -> Option<Self> {
        match part {
            8..=55 => Some(Self::Wing(part - 8)),
            56..=84 => Some(Self::Body(part - 56)),
            85..=94 => Some(Self::Gear(part - 85)),
            _ => None,
        }
    }

    /// Where it is at rest, in metres.
    fn position(self, file: &[u8]) -> Result<DVec3, Error> {
        let in_list = |first: u32, number: u32| format!("_part/{}/_part_", first + number);
        let prefixes = match self {
            Self::Wing(wing) => vec![in_list(8, wing), format!("_wing/{wing}/_part_")],
            Self::Body(body) => vec![in_list(56, body), format!("_body/{body}/_part_")],
            Self::Gear(gear) => vec![format!("_gear/{gear}/_gear_")],
        };
        let mut position = DVec3::ZERO;
        for prefix in &prefixes {
            for property in properties(file, prefix) {
                let axis = &property.key[prefix.len()..];
                if let Some(axis) = ["x", "y", "z"].iter().position(|name| *name == axis) {
                    position[axis] = property.number()? * FOOT;
                }
            }
        }
        Ok(position)
    }
}

impl Attachment {
    /// What it is, if that is never drawn on a sound aircraft.
    pub(crate) fn never_drawn_as(&self) -> Option<&'static str> {
        if self.is_wreckage { Some("wreckage") } else { self.is_prefill.then_some("a prefill") }
    }

    pub(crate) fn placement(&self) -> Mat4 {
        (DMat4::from_translation(self.offset) * self.rotation()).as_mat4()
    }

    fn rotation(&self) -> DMat4 {
        let [heading, pitch, roll] = self.angles.to_array().map(f64::to_radians);
        DMat4::from_rotation_y(-heading)
            * DMat4::from_rotation_x(pitch)
            * DMat4::from_rotation_z(-roll)
    }

    fn set(&mut self, key: &str, property: &AcfProperty) -> Result<(), Error> {
        let AcfProperty { value, position, .. } = property;
        // A parent of -1 is none, and no aircraft has a hundred parts.
        let parent = || {
            property.number().map(|number| (0.0..100.0).contains(&number).then_some(number as u32))
        };
        match key.trim_start_matches("_v10_att_") {
            "file_stl" => (self.file, self.position) = (value.clone(), *position),
            "_obj_hide_dataref" if !value.is_empty() => {
                self.hidden_by = Some((value.clone(), *position))
            }
            "_obj_flags" => {
                let flags = property.number()? as i64;
                self.is_cockpit = flags & COCKPIT_FLAG != 0;
                self.is_outside_only = flags & OUTSIDE_COCKPIT_FLAG != 0 && !self.is_cockpit;
                self.is_wreckage = flags & WRECKAGE_FLAG != 0;
                self.is_prefill = flags & PREFILL_FLAG != 0;
            }
            "x_acf_prt_ref" => self.offset.x = property.number()? * FOOT,
            "y_acf_prt_ref" => self.offset.y = property.number()? * FOOT,
            "z_acf_prt_ref" => self.offset.z = property.number()? * FOOT,
            "psi_ref" => self.angles.x = property.number()?,
            "the_ref" => self.angles.y = property.number()?,
            "phi_ref" => self.angles.z = property.number()?,
            "wing" => self.parent = parent()?.map(Parent::Wing).or(self.parent),
            "body" => self.parent = parent()?.map(Parent::Body).or(self.parent),
            "gear" => self.parent = parent()?.map(Parent::Gear).or(self.parent),
            "part" => self.parent = self.parent.or(parent()?.and_then(Parent::of_part)),
            _ => {}
        }
        Ok(())
    }
}

impl Aircraft {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let bytes = file::read(path)?;
        let text = text::decode(&bytes);
        let bytes = text.as_bytes();
        let attachments = parse(bytes).map_err(|error| error.in_file(path))?;
        let mut aircraft = Self {
            path: path.into(),
            attachments,
            cut_short: unfinished_section(bytes).map(|error| error.in_file(path)),
        };
        if !aircraft.attachments.iter().any(|attachment| attachment.is_cockpit) {
            aircraft.find_cockpit_by_name(bytes);
        }
        // X-Plane offers no hide dataref for the cockpit object.
        for cockpit in aircraft.attachments.iter_mut().filter(|attachment| attachment.is_cockpit) {
            cockpit.hidden_by = None;
        }
        Ok(aircraft)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// `fmod/NAME.snd`, if there is one.
    pub(crate) fn sound_file(&self, finder: &Finder) -> Option<PathBuf> {
        let name = self.path.file_stem()?.display();
        Some(finder.find(self.folder(), &format!("fmod/{name}.snd"))?.path)
    }

    /// `NAME_vrconfig.txt`, if there is one.
    pub(crate) fn vr_config(&self, finder: &Finder) -> Option<PathBuf> {
        let name = self.path.file_stem()?.display();
        Some(finder.find(self.folder(), &format!("{name}_vrconfig.txt"))?.path)
    }

    /// `NAME_cockpit.obj` and its kin, which X-Plane looks for beside `NAME.acf`.
    pub(crate) fn object_by_name(&self, ending: &str, finder: &Finder) -> Option<FoundFile> {
        finder.find(self.folder(), &format!("{}_{ending}.obj", self.path.file_stem()?.display()))
    }

    /// A cockpit that is found by its name takes the slot after the last, unless it has one.
    fn find_cockpit_by_name(&mut self, file: &[u8]) {
        let finder = Finder::default();
        let by_name = |ending| self.object_by_name(ending, &finder);
        let Some(cockpit) = by_name("cockpit").or_else(|| by_name("cockpit_INN")) else { return };
        let is_cockpit = |attachment: &Attachment| {
            self.locate(attachment, &finder).is_some_and(|found| found.path == cockpit.path)
        };
        if let Some(index) = self.attachments.iter().position(is_cockpit) {
            self.attachments[index].is_cockpit = true;
            return;
        }
        let general = Specification::parse(file);
        let feet = [0, 1, 2]
            .map(|axis| general.number(&format!("acf/_cockpit_xyz/{axis}")).unwrap_or(0.0));
        self.attachments.push(Attachment {
            slot: self.attachments.last().map_or(0, |last| last.slot + 1),
            file: format!("../{}", cockpit.path.file_name().unwrap_or_default().display()),
            position: (1, 1),
            offset: DVec3::from(feet) * FOOT,
            is_cockpit: true,
            ..Attachment::default()
        });
    }

    /// Looks for an attached object as the simulator does.
    pub(crate) fn locate(&self, attachment: &Attachment, finder: &Finder) -> Option<FoundFile> {
        let folder = self.folder();
        let beside = attachment.file.strip_prefix("..").unwrap_or(&attachment.file);
        let in_objects = finder.find(folder, &format!("objects/{}", attachment.file));
        in_objects.or_else(|| finder.find(folder, beside))
    }
}

fn parse(bytes: &[u8]) -> Result<Vec<Attachment>, Error> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]);
    if !text::lines(&head).any(|line| line.trim_start().starts_with("ACF")) {
        return Err(match head.contains('\0') {
            true => Error::new(
                ErrorKind::Unsupported,
                "this is a binary `.acf`, from before X-Plane 10; save it again in a newer Plane Maker",
            ),
            false => Error::invalid("this is not an aircraft: its third line should be `ACF`"),
        });
    }
    let (mut slots, mut count) = (BTreeMap::<u32, Attachment>::new(), u32::MAX);
    for property in properties(bytes, "_obja/") {
        let key = &property.key["_obja/".len()..];
        match key.split_once('/').map(|(slot, key)| (slot.parse(), key)) {
            Some((Ok(slot), key)) => {
                let attachment =
                    slots.entry(slot).or_insert(Attachment { slot, ..Attachment::default() });
                attachment.set(key, &property)?;
            }
            None if key == "count" => count = property.value.parse().unwrap_or(count),
            _ => {}
        }
    }
    let mut attachments: Vec<_> = slots.into_values().collect();
    attachments.retain(|attachment| attachment.slot < count && !attachment.file.is_empty());
    let mut positions = HashMap::new();
    for attachment in &mut attachments {
        let Some(parent) = attachment.parent else { continue };
        if !matches!(parent, Parent::Wing(_)) {
            attachment.offset = attachment.rotation().transform_vector3(attachment.offset);
        }
        attachment.offset +=
            positions.entry(parent).or_insert_with(|| parent.position(bytes)).clone()?;
    }
    Ok(attachments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roll_acts_first_then_pitch_then_heading() {
        use glam::Vec3;
        let turned = |heading, pitch, roll, point| {
            let attachment =
                Attachment { angles: DVec3::new(heading, pitch, roll), ..Attachment::default() };
            attachment.placement().transform_point3(point)
        };
        let nose = Vec3::NEG_Z;
        let right_wing = Vec3::X;
        // By themselves: heading turns the nose right, pitch raises it, and roll lowers the right wing.
        assert!(turned(90.0, 0.0, 0.0, nose).abs_diff_eq(Vec3::X, 1e-6));
        assert!(turned(0.0, 90.0, 0.0, nose).abs_diff_eq(Vec3::Y, 1e-6));
        assert!(turned(0.0, 0.0, 90.0, right_wing).abs_diff_eq(Vec3::NEG_Y, 1e-6));
        for point in Vec3::AXES {
            let one_by_one =
                turned(15.0, 0.0, 0.0, turned(0.0, 25.0, 0.0, turned(0.0, 0.0, 35.0, point)));
            assert!(turned(15.0, 25.0, 35.0, point).abs_diff_eq(one_by_one, 1e-6));
        }
    }

    #[test]
    fn slots_are_ordered_by_number_and_end_at_the_count() {
        let slot = |slot, file| format!("P _obja/{slot}/_v10_att_file_stl {file}\r\n");
        let slots =
            [slot(10, "b c.obj"), slot(11, "stale.obj"), slot(2, "a.obj"), slot(3, "")].concat();
        let found =
            parse(format!("I\r\n1200 Version\r\nACF\r\n{slots}P _obja/count 11").as_bytes())
                .unwrap();
        let found: Vec<_> =
            found.iter().map(|attachment| (&*attachment.file, attachment.position.0)).collect();
        assert_eq!(found, [("a.obj", 6), ("b c.obj", 4)]);
    }
}
