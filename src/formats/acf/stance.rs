//! How an aircraft stands on the ground, and where its doors are.

use glam::{DAffine3, DVec3};

use super::{FOOT, Specification};

const MOST_GEARS: usize = 10;

impl Specification {
    fn point(&self, keys: [String; 3]) -> DVec3 {
        DVec3::from(keys.map(|key| self.number(&key).unwrap_or(0.0))) * FOOT
    }

    /// Where each wheel or skid touches the ground, with its leg extended and not compressed.
    fn contacts(&self) -> Vec<DVec3> {
        let mut contacts = Vec::new();
        for gear in 0..MOST_GEARS {
            let number = |name: &str| self.number(&format!("_gear/{gear}/_{name}")).unwrap_or(0.0);
            if number("gear_type") > 0.0 {
                let [ahead, right] = ["lonE", "latE"].map(|name| number(name).to_radians());
                let leg = DVec3::new(right.sin(), -right.cos() * ahead.cos(), -ahead.sin());
                let top =
                    self.point(["x", "y", "z"].map(|axis| format!("_gear/{gear}/_gear_{axis}")));
                contacts.push(
                    top + (leg * number("leg_len") - DVec3::Y * number("tire_radius")) * FOOT,
                );
            }
        }
        contacts
    }

    /// Takes the aircraft to where its foremost wheel is at the origin, and its rearmost on the ground too.
    pub(crate) fn stance(&self) -> DAffine3 {
        let mut contacts = self.contacts();
        contacts.sort_by(|a, b| a.z.total_cmp(&b.z));
        let (Some(front), Some(rear)) = (contacts.first(), contacts.last()) else {
            return DAffine3::IDENTITY;
        };
        let base = *rear - *front;
        let pitch = if base.z > 0.5 { base.y.atan2(base.z) } else { 0.0 };
        DAffine3::from_rotation_x(pitch) * DAffine3::from_translation(-front.with_x(0.0))
    }

    pub(crate) fn centre_of_gravity(&self) -> DVec3 {
        self.point(["", "acf/_cgY", "acf/_cgZ"].map(String::from))
    }

    /// The sill of a boarding door, if Plane Maker has one. 0 is the first.
    pub(crate) fn door(&self, number: usize) -> Option<DVec3> {
        let sill = self.point([0, 1, 2].map(|axis| format!("acf/_board_{}/{axis}", number + 1)));
        (sill != DVec3::ZERO).then_some(sill)
    }
}
