//! Expectations of one part in one pose.

use glam::{Mat4, Vec3};

use super::{Miss, Trial, cite, find, miss, triple};
use crate::anim::Switch;
use crate::scene::{Overshoot, angle_between};
use crate::skeleton::Transform;
use crate::text::rounded;

impl Trial<'_> {
    pub(super) fn pose(&mut self) -> Result<(), Miss> {
        let (table, scene) = (self.table, &self.scene);
        let Some(name) = &table.part else { return Ok(()) };
        let (member, found) = find(scene, name)?[0];
        let (member, part) =
            (&scene.members()[member], found.follow(&mut scene.registry().clone()));
        let line = || Some(cite(member, found.animation.statement()));
        let mut chain = std::iter::successors(Some(found.animation), |it| it.outer());
        let overshoot = chain
            .find_map(|it| Overshoot::of(it, scene.registry()))
            .map(|it| format!("; it is {it}"))
            .unwrap_or_default();
        let turn = Transform::from_matrix(part.displacement()).rotation;

        if let Some(turned) = &table.turned {
            let (expected, whole) =
                (turned.get_ref().0, angle_between(&part.rest(), &part.matrix()));
            let radians = (expected % 360.0).to_radians() as f32;
            let error = match table.axis {
                Some(axis) => angle_between(
                    &Mat4::from_axis_angle(axis.0.normalize(), radians),
                    &Mat4::from_quat(turn),
                ),
                None => (radians.sin().atan2(radians.cos()).abs().to_degrees() - whole).abs(),
            };
            if f64::from(error) > table.tolerance_deg.map_or(0.1, |it| it.0) {
                let axis = turn.xyz().normalize_or(Vec3::X) * turn.w.signum();
                let sense = table.axis.map_or(1.0, |it| it.0.dot(axis).signum());
                let about =
                    table.axis.map(|it| format!(" about {}", triple(it.0))).unwrap_or_default();
                let actual = format!(
                    "turned {}° about {}{overshoot}",
                    rounded((sense * whole).into(), 2),
                    triple(sense * axis)
                );
                self.misses.push(miss(
                    turned,
                    format!("turned {expected}°{about}"),
                    actual,
                    line(),
                ));
            }
        }
        if let Some(moved) = &table.moved {
            let (expected, actual) =
                (moved.get_ref().0, (part.matrix().w_axis - part.rest().w_axis).truncate());
            if expected.distance(actual) > table.tolerance() {
                let off = rounded((1000.0 * expected.distance(actual)).into(), 1);
                self.misses.push(miss(
                    moved,
                    format!("moved by {}", triple(expected)),
                    format!("moved by {}, which is {off} mm off{overshoot}", triple(actual)),
                    line(),
                ));
            }
        }
        if let Some(hidden) = &table.hidden {
            // A hide often follows the transform in its block, so it is the draws that count.
            let registry = scene.registry();
            let mut draws = member
                .draws()
                .filter(|it| it.0.animations().any(|it| it.index() == found.animation.index()));
            let seen = draws.clone().find(|it| it.1.visible).or(draws.next());
            let is_hidden = seen.as_ref().map_or(!part.is_visible(), |it| !it.1.visible);
            if is_hidden != *hidden.get_ref() {
                let decider = seen.and_then(|(draw, _)| {
                    let (place, _) =
                        Switch::decide(&Switch::all(&draw, registry), |it| registry.get(it));
                    draw.animations().filter(|it| it.is_switch()).nth(place?)
                });
                let [expected, actual] =
                    if is_hidden { ["shown", "hidden"] } else { ["hidden", "shown"] };
                self.misses.push(miss(
                    hidden,
                    expected,
                    actual,
                    decider.map(|it| cite(member, it.statement())).or_else(line),
                ));
            }
        }
        Ok(())
    }
}
