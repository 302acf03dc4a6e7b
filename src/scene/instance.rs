//! The objects that plugins put into a scene while it plays. Each instance is one of the scene's last members.

use std::path::Path;
use std::sync::Arc;

use glam::{EulerRot, Mat4};

use super::airport::GroundSpot;
use super::{Copies, Member, Scene};
use crate::Object;
use crate::dataref::{Slot, Source};
use crate::rig::Prop;

impl Scene {
    /// Those that are no instances.
    pub(crate) fn own_members(&self) -> &[Member] {
        &self.members[..self.members.len() - self.instances]
    }

    fn instance(&mut self, number: usize) -> &mut Member {
        let first = self.own_members().len();
        &mut self.members[first + number]
    }

    /// It is hidden until it is posed.
    pub(crate) fn add_instance(&mut self, path: &Path, object: Arc<Object>) {
        let label = path.file_name().map(|name| name.display().to_string());
        let prop =
            Prop { path: path.into(), label, object, placement: Mat4::IDENTITY, joint: None };
        let copies =
            Copies { spots: vec![GroundSpot::default()], is_driven: true, ..Copies::default() };
        self.members.push(Member::placed(prop, None, copies, &mut self.registry));
        self.instances += 1;
        self.hide_instance(self.instances - 1);
    }

    pub(crate) fn hide_instance(&mut self, number: usize) {
        self.instance(number).is_never_drawn = true;
    }

    /// The pitch is upwards and the roll to the right, in degrees.
    pub(crate) fn pose_instance(
        &mut self,
        number: usize,
        spot: GroundSpot,
        [pitch, roll]: [f64; 2],
        values: impl Iterator<Item = (Slot, f64)>,
    ) {
        let member = self.instance(number);
        member.is_never_drawn =
            !(spot.position.as_vec3().length() + (spot.heading + pitch + roll) as f32).is_finite();
        if !member.is_never_drawn {
            member.placement = Mat4::from_euler(
                EulerRot::XZY,
                pitch.to_radians() as f32,
                -roll.to_radians() as f32,
                0.0,
            );
            member.move_copy(0, spot);
        }
        for (slot, value) in values {
            member.give(Source::Plugin, 0, slot, value);
        }
    }
}
