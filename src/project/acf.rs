//! The objects that an aircraft's `.acf` file attaches.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{DMat4, DVec3, Mat4};

use super::finder::{Finder, Found};
use crate::text::{self, LineCursor};
use crate::{Error, ErrorKind, file};

#[derive(Debug, Clone)]
pub(crate) struct Aircraft {
    pub(crate) path: PathBuf,
    /// In the order of their slots. Empty slots are left out.
    pub(crate) attachments: Vec<Attachment>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Attachment {
    pub(crate) slot: u32,
    /// As written, from the aircraft's `objects` folder.
    pub(crate) file: String,
    /// Where the file is named: line and column.
    pub(crate) position: (u32, u32),
    /// In metres.
    pub(crate) offset: DVec3,
    /// Heading, pitch and roll in degrees.
    pub(crate) angles: DVec3,
    /// The dataref that hides it while not 0, with its line and column.
    pub(crate) hidden_by: Option<(String, (u32, u32))>,
    pub(crate) is_cockpit: bool,
    /// It rides on a wing, body or gear. Their frames are undocumented, so it is placed as if not.
    pub(crate) has_parent: bool,
}

impl Attachment {
    pub(crate) fn placement(&self) -> Mat4 {
        let [heading, pitch, roll] = self.angles.to_array().map(f64::to_radians);
        let rotation = DMat4::from_rotation_y(-heading)
            * DMat4::from_rotation_x(pitch)
            * DMat4::from_rotation_z(-roll);
        (DMat4::from_translation(self.offset) * rotation).as_mat4()
    }

    fn set(&mut self, key: &str, value: &str, position: (u32, u32)) -> Result<(), Error> {
        const FOOT: f64 = 0.3048;
        const COCKPIT_FLAGS: i64 = 0x800 | 0x1000;
        let number = || {
            let number = value.parse::<f64>().ok().filter(|number| number.abs() < 1e30);
            let message = || format!("`{key}` must be a number, not {}", text::quote(value));
            number.ok_or_else(|| Error::invalid(message()).at_line(position.0))
        };
        match key.trim_start_matches("_v10_att_") {
            "file_stl" => (self.file, self.position) = (value.into(), position),
            "_obj_hide_dataref" if !value.is_empty() => {
                self.hidden_by = Some((value.into(), position))
            }
            "_obj_flags" => self.is_cockpit = number()? as i64 & COCKPIT_FLAGS != 0,
            "x_acf_prt_ref" => self.offset.x = number()? * FOOT,
            "y_acf_prt_ref" => self.offset.y = number()? * FOOT,
            "z_acf_prt_ref" => self.offset.z = number()? * FOOT,
            "psi_ref" => self.angles.x = number()?,
            "the_ref" => self.angles.y = number()?,
            "phi_ref" => self.angles.z = number()?,
            "wing" | "body" | "gear" => self.has_parent |= number()? >= 0.0,
            "part" => self.has_parent |= (8.0..=94.0).contains(&number()?),
            _ => {}
        }
        Ok(())
    }
}

impl Aircraft {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let attachments =
            parse(&text::to_utf8(&file::read(path)?)).map_err(|error| error.in_file(path))?;
        Ok(Self { path: path.into(), attachments })
    }

    /// Looks for an attached object as the simulator does.
    pub(crate) fn locate(&self, attachment: &Attachment, finder: &Finder) -> Option<Found> {
        let folder = self.path.parent()?;
        let beside = attachment.file.strip_prefix("..").unwrap_or(&attachment.file);
        let in_objects = finder.find(folder, &format!("objects/{}", attachment.file));
        in_objects.or_else(|| finder.find(folder, beside))
    }
}

fn parse(bytes: &[u8]) -> Result<Vec<Attachment>, Error> {
    let head = text::string(&bytes[..bytes.len().min(256)]);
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
    let mut cursor = LineCursor::new(bytes);
    for start in memchr::memmem::find_iter(bytes, b"_obja/") {
        let near = &bytes[start.saturating_sub(256)..start];
        let before = &near[memchr::memrchr2(b'\n', b'\r', near).map_or(0, |end| end + 1)..];
        if before.trim_ascii() != b"P" || before.len() == near.len() {
            continue;
        }
        let line = text::string(text::split_line(&bytes[start..]).0);
        let (key, value) = line.split_once([' ', '\t']).unwrap_or((&line, ""));
        let position = (cursor.line_at(start), (before.len() + key.len() + 2) as u32);
        match key["_obja/".len()..].split_once('/').map(|(slot, key)| (slot.parse(), key)) {
            Some((Ok(slot), key)) => {
                let attachment =
                    slots.entry(slot).or_insert(Attachment { slot, ..Attachment::default() });
                attachment.set(key, value.trim(), position)?;
            }
            None if key == "_obja/count" => count = value.trim().parse().unwrap_or(count),
            _ => {}
        }
    }
    Ok(slots.into_values().filter(|it| it.slot < count && !it.file.is_empty()).collect())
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
        let (nose, right_wing) = (Vec3::NEG_Z, Vec3::X);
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
        let found: Vec<_> = found.iter().map(|it| (&*it.file, it.position.0)).collect();
        assert_eq!(found, [("a.obj", 6), ("b c.obj", 4)]);
    }
}
