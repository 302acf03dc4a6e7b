//! How a pose differs from the rest pose, in an author's terms.

use glam::{Mat4, Vec3};

use super::Member;
use crate::Registry;
use crate::anim::{PosedDraw, in_range};
use crate::obj8::{Animation, Draw, Motion};

/// A part that is not as it is at rest, or is hidden. A part is a run of draws under one animation.
#[derive(Debug, Clone)]
pub(crate) struct Change<'a> {
    /// The lines of its first and last draw.
    pub(crate) lines: [u32; 2],
    /// How far its farthest point has come, in metres.
    pub(crate) distance: f32,
    /// The net angle, in 0..=180 degrees.
    pub(crate) angle: f32,
    pub(crate) visible: bool,
    pub(crate) visible_at_rest: bool,
    pub(crate) light_level: Option<f32>,
    /// The nearest transform whose dataref is not 0.
    pub(crate) moved_by: Option<Animation<'a>>,
    /// The show or hide that has the last word.
    pub(crate) switched_by: Option<Animation<'a>>,
}

impl Change<'_> {
    pub(crate) fn has_moved(&self) -> bool {
        self.distance >= 5e-5 || self.angle >= 0.005
    }
}

/// The angle in degrees of the rotation from one matrix to another.
pub(crate) fn angle_between(from: &Mat4, to: &Mat4) -> f32 {
    // The distance between the bases stays exact near 0, where an arc cosine would not.
    let gap = (0..3).map(|axis| from.col(axis).distance_squared(to.col(axis))).sum::<f32>();
    2.0 * (gap / 8.0).sqrt().min(1.0).asin().to_degrees()
}

impl Member {
    /// The parts that differ from `rest`, which is this member at other values, or are hidden.
    pub(crate) fn changes(
        &self,
        rest: &Member,
        registry: &Registry,
        keep: impl Fn(&Draw<'_>) -> bool,
    ) -> Vec<Change<'_>> {
        if self.is_hidden() {
            return Vec::new();
        }
        let (mut changes, mut previous) = (Vec::<Change<'_>>::new(), None);
        for ((draw, now), then) in self
            .draws()
            .zip(
                rest.posed()
                    .zip(rest.pose.draws())
                    .map(|(placed, own)| PosedDraw { visible: own.visible, ..placed }),
            )
            .filter(|((draw, _), _)| keep(draw))
        {
            let change = compare(&draw, &then, &now, registry);
            let part = Some((draw.animations().next().map(Animation::index), change.light_level));
            match changes.last_mut() {
                Some(last) if previous == part => {
                    (last.lines[1], last.distance) =
                        (change.lines[1], last.distance.max(change.distance));
                }
                _ => changes.push(change),
            }
            previous = part;
        }
        changes.retain(|it| {
            it.has_moved() || !it.visible || !it.visible_at_rest || it.light_level.is_some()
        });
        changes
    }
}

fn compare<'a>(
    draw: &Draw<'a>,
    then: &PosedDraw,
    now: &PosedDraw,
    registry: &Registry,
) -> Change<'a> {
    let value = |animation: &Animation<'_>| {
        animation
            .dataref()
            .and_then(|name| registry.find(name))
            .map_or(0.0, |slot| registry.get(slot))
    };
    let acts = |animation: &Animation<'_>| match animation.motion() {
        Motion::Show(bounds) | Motion::Hide(bounds) => {
            in_range(value(animation), animation.period(), bounds)
        }
        _ => false,
    };
    let travel = |point: Vec3| {
        now.matrix.transform_point3(point).distance(then.matrix.transform_point3(point))
    };
    let has_moved = now.matrix != then.matrix;
    let is_switched = !now.visible || !then.visible;
    Change {
        lines: [draw.statement().line(); 2],
        distance: if has_moved { draw.points().map(travel).fold(0.0, f32::max) } else { 0.0 },
        angle: angle_between(&then.matrix, &now.matrix),
        visible: now.visible,
        visible_at_rest: then.visible,
        light_level: now.light_level.filter(|_| now.light_level != then.light_level),
        moved_by: draw
            .animations()
            .take_while(|_| has_moved)
            .find(|it| !it.is_switch() && value(it) != 0.0),
        switched_by: draw.animations().take_while(|_| is_switched).find(acts),
    }
}
