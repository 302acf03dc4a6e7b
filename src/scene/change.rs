//! How a pose differs from the rest pose, in an author's terms.

use glam::{Mat4, Vec3};

use super::{Member, Overshoot};
use crate::Registry;
use crate::anim::{PosedDraw, in_range, slot_of};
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
    pub(crate) causes: Causes<'a>,
}

/// What acts on a draw, of the animations that are in force on it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Causes<'a> {
    /// The nearest transform that is beyond its keys.
    pub(crate) overshoot: Option<Overshoot>,
    /// The nearest transform whose dataref is not 0.
    pub(crate) moved_by: Option<Animation<'a>>,
    /// The show or hide that has the last word.
    pub(crate) switched_by: Option<Animation<'a>>,
}

impl<'a> Causes<'a> {
    /// These, with a nearer animation.
    fn then(self, animation: Animation<'a>, registry: &Registry) -> Self {
        let value = registry.get(slot_of(animation, registry));
        match animation.motion() {
            Motion::Show(bounds) | Motion::Hide(bounds)
                if in_range(value, animation.period(), bounds) =>
            {
                Self { switched_by: Some(animation), ..self }
            }
            Motion::Translate | Motion::Rotate { .. } if value != 0.0 => Self {
                moved_by: Some(animation),
                overshoot: Overshoot::of(animation, registry).or(self.overshoot),
                ..self
            },
            _ => self,
        }
    }
}

impl Change<'_> {
    pub(crate) fn has_moved(&self) -> bool {
        // An overshoot may come to whole turns.
        self.distance >= 5e-5 || self.angle >= 0.005 || self.causes.overshoot.is_some()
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
        let causes =
            self.object().fold_animations(Causes::default(), |outer, it| outer.then(it, registry));
        // Whether the whole object is hidden at rest is no change in a part.
        let rest = rest
            .posed()
            .zip(rest.pose.draws())
            .map(|(placed, own)| PosedDraw { visible: own.visible, ..placed });
        for ((draw, now), then) in self.draws().zip(rest).filter(|((draw, _), _)| keep(draw)) {
            let nearest = draw.animations().next().map(Animation::index);
            let change =
                compare(&draw, &then, &now, nearest.map(|it| causes[it]).unwrap_or_default());
            let part = Some((nearest, change.light_level));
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
    causes: Causes<'a>,
) -> Change<'a> {
    let travel = |point: Vec3| {
        now.matrix.transform_point3(point).distance(then.matrix.transform_point3(point))
    };
    let has_moved = now.matrix != then.matrix;
    Change {
        lines: [draw.statement().line(); 2],
        distance: if has_moved { draw.points().map(travel).fold(0.0, f32::max) } else { 0.0 },
        angle: angle_between(&then.matrix, &now.matrix),
        visible: now.visible,
        visible_at_rest: then.visible,
        light_level: now.light_level.filter(|_| now.light_level != then.light_level),
        causes,
    }
}
