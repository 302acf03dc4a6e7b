//! Expectations of one part in one pose.

use glam::{Mat4, Vec3};

use super::trial::{TestRun, triple};
use crate::anim::analysis::overshoot::Overshoot;
use crate::anim::analysis::travel::angle_between;
use crate::anim::analysis::visibility::deciding_switch;
use crate::anim::fold::Folded;
use crate::anim::{Candidate, Part};
use crate::base::text::rounded;
use crate::formats::toml_file::{Finite, Spanned, Xyz};
use crate::sim::step::Failure;
use crate::skeleton::Transform;

impl TestRun<'_, '_> {
    /// An error stops the test.
    pub(super) fn expect_pose(&mut self) -> Result<(), Failure> {
        let Some(name) = &self.test.part else { return Ok(()) };
        let found = self.subject.find_part(name)?[0];
        let member = &self.scene.members()[found.member];
        let registry = self.scene.registry();
        let part = member.follow(&found, registry);

        let turned = self.test.turned.as_ref().and_then(|turned| self.turned(turned, &part));
        let moved = self.test.moved.as_ref().and_then(|moved| self.moved(moved, &part));
        for mut failure in turned.into_iter().chain(moved) {
            let (folded, frame) = Folded::of_chain(found.animation, registry);
            if let Some(overshoot) = Overshoot::above(frame, &folded, found.object, registry) {
                failure.actual += &format!("; it is {overshoot}");
            }
            self.failures.push(failure.see(member, found.animation.statement()));
        }
        let hidden =
            self.test.hidden.as_ref().and_then(|hidden| self.hidden(hidden, &found, &part));
        self.failures.extend(hidden);
        Ok(())
    }

    fn turned(&self, turned: &Spanned<Finite>, part: &Part) -> Option<Failure> {
        let expected = turned.get_ref().0;
        let radians = (expected % 360.0).to_radians() as f32;
        let rotation = Transform::from_matrix(part.displacement()).rotation;
        let angle = angle_between(&part.rest(), &part.matrix());
        let error = match self.test.axis {
            Some(Xyz(axis)) => angle_between(
                &Mat4::from_axis_angle(axis.normalize(), radians),
                &Mat4::from_quat(rotation),
            ),
            None => (radians.sin().atan2(radians.cos()).abs().to_degrees() - angle).abs(),
        };
        if error <= self.test.tolerance_in_degrees() {
            return None;
        }
        let axis = rotation.xyz().normalize_or(Vec3::X) * rotation.w.signum();
        let sense = self.test.axis.map_or(1.0, |Xyz(expected)| expected.dot(axis).signum());
        let about =
            self.test.axis.map(|Xyz(axis)| format!(" about {}", triple(axis))).unwrap_or_default();
        let degrees = rounded((sense * angle).into(), 2);
        let actual = format!("turned {degrees}° about {}", triple(sense * axis));
        Some(Failure::new(turned, format!("turned {expected}°{about}"), actual))
    }

    fn moved(&self, moved: &Spanned<Xyz>, part: &Part) -> Option<Failure> {
        let expected = moved.get_ref().0;
        let actual = (part.matrix().w_axis - part.rest().w_axis).truncate();
        let error = expected.distance(actual);
        if error <= self.test.tolerance_in_metres() {
            return None;
        }
        let millimetres = rounded((1000.0 * error).into(), 1);
        let actual = format!("moved by {}, which is {millimetres} mm off", triple(actual));
        Some(Failure::new(moved, format!("moved by {}", triple(expected)), actual))
    }

    /// A hide often follows the transform in its block, so it is the part's draws that count.
    fn hidden(
        &self,
        hidden: &Spanned<bool>,
        found: &Candidate<'_>,
        part: &Part,
    ) -> Option<Failure> {
        let member = &self.scene.members()[found.member];
        let draws = self.subject.draws_of(found);
        let mut draws = draws.filter_map(|(index, draw)| Some((draw, member.posed_draw(index)?)));
        let telling = draws.clone().find(|(_, posed)| posed.visible).or(draws.next());
        let is_visible = telling.as_ref().map_or(part.is_visible(), |(_, posed)| posed.visible);
        if is_visible != *hidden.get_ref() {
            return None;
        }

        let registry = self.scene.registry();
        let decider = telling.and_then(|(draw, _)| {
            let (folded, frame) = Folded::of_chain(draw.animations().next()?, registry);
            deciding_switch(folded.switches_above(frame), |slot| registry.get(slot)).copied()
        });
        let cause =
            decider.map_or(found.animation, |switch| found.object.animation(switch.animation));
        let [expected, actual] = if is_visible { ["hidden", "shown"] } else { ["shown", "hidden"] };
        Some(Failure::new(hidden, expected, actual).see(member, cause.statement()))
    }
}
