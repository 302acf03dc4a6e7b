//! Turns the movement of a pointer into the drag of a control.
//!
//! At the press, the way that the grabbed point can go is laid out as a path. The drag is then
//! wherever on that path the point comes nearest to the pointer on the screen.

use glam::{Quat, Vec3};

use super::grip::{lever_goal, read};
use crate::anim::{Track, probe};
use crate::obj8::{Action, Lever};
use crate::scene::{Control, Member, Scene};

/// The segments of a path.
const SEGMENTS: u32 = 256;

/// Where the pointer is.
#[derive(Debug, Clone, Copy, serde::Deserialize)]
pub(crate) struct Pointer {
    /// In the scene.
    pub(crate) eye: [f32; 3],
    /// From the eye through the pointer, of length 1.
    pub(crate) direction: [f32; 3],
    /// How far it has moved since the press, to the right and up.
    pixels: [f64; 2],
}

#[derive(Debug, Clone, Copy)]
struct Waypoint {
    /// The drag that brings the grabbed point here.
    along: f64,
    point: Vec3,
    /// How the whole lift of a lever with detents would move it from here.
    lift: Vec3,
}

#[derive(Debug, Default)]
pub(crate) struct Drag {
    /// Empty for a control that goes by pixels, or is not dragged.
    path: Vec<Waypoint>,
    /// The segment that the pointer was last at. The search starts there, so that a crank can be
    /// turned more than once.
    segment: usize,
    /// The pixels of a whole travel, to the right and up.
    pixels: [f64; 2],
}

impl Drag {
    /// `grabbed` is the point of the scene that was pressed, on a draw of one of the scene's members.
    pub(crate) fn new(
        scene: &Scene,
        control: &Control,
        [member, draw]: [usize; 2],
        grabbed: Vec3,
    ) -> Self {
        let member = &scene.members()[member];
        let manipulator = control.manipulator();
        let to_scene = |vector: glam::DVec3| member.placement.transform_vector3(vector.as_vec3());
        let action = &manipulator.action;
        let animated = |lever, path: &[Waypoint]| {
            animated_path(scene, (member, draw), (action, lever), grabbed, path)
        };
        let path = match action {
            Action::DragXy { pixels, .. } => return Self { pixels: *pixels, ..Self::default() },
            Action::DragPixels { pixels, .. } => {
                return Self { pixels: [*pixels, 0.0], ..Self::default() };
            }
            Action::CommandAxis { travel, .. } => {
                sampled([-1.0, 1.0], |along| (grabbed + to_scene(*travel) * along, Vec3::ZERO))
            }
            Action::DragAxis { lever, travel } => {
                let travel = to_scene(*travel);
                let lift = to_scene(manipulator.lift_axis().unwrap_or_default());
                let ends = ends(read(scene.registry(), lever.target), lever.target.range);
                let straight = sampled(ends, |along| (grabbed + travel * along, lift));
                animated(lever, &straight)
                    .filter(|path| slides_like(path, travel))
                    .unwrap_or(straight)
            }
            Action::DragRotate { lever, pivot, axis, keys } => {
                let pivot = member.placement.transform_point3(pivot.as_vec3());
                let axis = to_scene(*axis).normalize_or(Vec3::Y);
                let angles = [keys[0].1, keys[keys.len() - 1].1];
                let angle =
                    Track::new(keys.iter().copied()).sample(read(scene.registry(), lever.target));
                let lift = lever.lift.map_or(0.0, |(_, metres)| metres as f32);
                let arc = sampled(ends(angle, angles), |along| {
                    let turn = Quat::from_axis_angle(
                        axis,
                        along * (angles[1] - angles[0]).to_radians() as f32,
                    );
                    let arm = turn * (grabbed - pivot);
                    (pivot + arm, arm.reject_from(axis).normalize_or_zero() * lift)
                });
                animated(lever, &arc).filter(|path| length(path) > 1e-4).unwrap_or(arc)
            }
            _ => return Self::default(),
        };
        Self::along(path)
    }

    fn along(mut path: Vec<Waypoint>) -> Self {
        // Where the part rests for a stretch of its values, the pointer could not tell them apart.
        let end = path[path.len() - 1].along;
        path.dedup_by(|next, last| next.point.distance(last.point) < 1e-7);
        let [_, .., last] = &mut path[..] else { return Self::default() };
        last.along = end;
        let passed = path.partition_point(|waypoint| waypoint.along < 0.0);
        Self { segment: passed.clamp(1, path.len() - 1) - 1, path, pixels: [0.0; 2] }
    }

    /// The parts of the whole travel, as [`Playback::drag`](super::Playback::drag) takes them.
    pub(crate) fn follow(&mut self, pointer: &Pointer) -> [f64; 2] {
        if self.path.is_empty() {
            let parts = [0, 1].map(|axis| pointer.pixels[axis] / self.pixels[axis]);
            return parts.map(|part| if part.is_finite() { part } else { 0.0 });
        }
        let mut last_step = 0;
        let part = loop {
            let part =
                pointer.nearest(self.path[self.segment].point, self.path[self.segment + 1].point);
            let step = isize::from(part > 1.0) - isize::from(part < 0.0);
            match self.segment.checked_add_signed(step).filter(|next| next + 1 < self.path.len()) {
                Some(next) if step != 0 && step != -last_step => {
                    (self.segment, last_step) = (next, step)
                }
                _ => break part.clamp(0.0, 1.0),
            }
        };
        let [from, to] = [self.path[self.segment], self.path[self.segment + 1]];
        let point = from.point.lerp(to.point, part);
        let lifted = pointer.nearest(point, point + from.lift).clamp(-1.0, 1.0);
        [from.along + (to.along - from.along) * f64::from(part), lifted.into()]
    }
}

impl Pointer {
    /// The place on the line through two points that looks nearest to the pointer: 0 at `from`,
    /// and 1 at `to`.
    fn nearest(&self, from: Vec3, to: Vec3) -> f32 {
        let eye = Vec3::from(self.eye);
        let direction = Vec3::from(self.direction);
        let [from, to] = [from, to].map(|point| {
            (point - eye).reject_from_normalized(direction) / (point - eye).dot(direction).max(1e-3)
        });
        Some(-from.dot(to - from) / from.distance_squared(to))
            .filter(|part| part.is_finite())
            .unwrap_or(0.0)
    }
}

/// The drags that take a lever from `now` to each end of its range.
fn ends(now: f64, [from, to]: [f64; 2]) -> [f64; 2] {
    let done = if from == to { 0.0 } else { (now - from) / (to - from) };
    [-done, 1.0 - done]
}

/// `place` gives the point and its lift for a drag.
fn sampled([from, to]: [f64; 2], place: impl Fn(f32) -> (Vec3, Vec3)) -> Vec<Waypoint> {
    let waypoint = |step: u32| {
        let along = from + (to - from) * f64::from(step) / f64::from(SEGMENTS);
        let (point, lift) = place(along as f32);
        Waypoint { along, point, lift }
    };
    (0..=SEGMENTS).map(waypoint).collect()
}

fn length(path: &[Waypoint]) -> f32 {
    path.windows(2).map(|pair| pair[0].point.distance(pair[1].point)).sum()
}

/// Whether a path is about as straight and as long as the line's own travel. Many a knob turns
/// under a straight drag, and the pointer must not have to circle it.
fn slides_like(path: &[Waypoint], travel: Vec3) -> bool {
    let chord = path[0].point.distance(path[path.len() - 1].point);
    chord >= 0.7 * length(path) && (0.25..=4.0).contains(&(chord / travel.length()))
}

/// Where the draw's own animation takes the grabbed point, at the drags of the line's `path`.
fn animated_path(
    scene: &Scene,
    (member, draw): (&Member, usize),
    (action, lever): (&Action<'_>, &Lever<'_>),
    grabbed: Vec3,
    path: &[Waypoint],
) -> Option<Vec<Waypoint>> {
    let innermost = member.object().draws().nth(draw)?.animations().next()?;
    let mut registry = scene.registry().clone();
    let mut frame = probe(member.object(), &[innermost.index()], &mut registry);
    let slot = registry.find(lever.target.dataref)?;
    let lift = lever.lift.and_then(|(lift, _)| Some((registry.find(lift.dataref)?, lift.range)));
    let (lift_slot, [lowest, highest]) = lift.unwrap_or_default();
    let start = registry.get(slot);
    let lifted = registry.get(lift_slot);
    let mut matrix_at = |value: f64, lift: f64| {
        registry.set(lift_slot, lift);
        registry.set(slot, value);
        frame.update(&registry);
        member.placement * frame.draw(0).map_or(glam::Mat4::IDENTITY, |posed| posed.matrix)
    };
    let on_part = matrix_at(start, lifted).inverse().transform_point3(grabbed);
    let mut animated = Vec::new();
    for waypoint in path {
        let value = lever_goal(action, start, waypoint.along);
        let [point, low, high] =
            [lifted, lowest, highest].map(|lift| matrix_at(value, lift).transform_point3(on_part));
        let lift = if low == high { waypoint.lift } else { high - low };
        animated.push(Waypoint { along: waypoint.along, point, lift });
    }
    Some(animated)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The drag after each of these places, for a pointer that looks along -Z from far away.
    fn drags(body: &str, grabbed: [f32; 2], places: &[[f32; 2]]) -> Vec<[f64; 2]> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.obj");
        let tables = "I\n800\nOBJ\nVT 0 0 0 0 0 1 0 0\nIDX 0\nIDX 0\nIDX 0\n";
        std::fs::write(&path, tables.to_owned() + &body.replace("; ", "\n")).unwrap();
        let scene = Scene::open(path, &Default::default()).unwrap();
        let mut drag =
            Drag::new(&scene, &scene.controls()[0], [0, 0], Vec3::new(grabbed[0], grabbed[1], 0.0));
        let follow = |&[x, y]: &[f32; 2]| {
            let pixels = [x - grabbed[0], y - grabbed[1]].map(|metres| f64::from(metres) * 100.0);
            let parts =
                drag.follow(&Pointer { eye: [x, y, 100.0], direction: [0.0, 0.0, -1.0], pixels });
            parts.map(|part| (part * 100.0).round() / 100.0)
        };
        places.iter().map(follow).collect()
    }

    #[test]
    fn a_slide_follows_its_own_animation_or_else_its_line() {
        let line = "ATTR_manip_drag_axis hand 2 0 0 0 1 a/b; TRIS 0 3";
        assert_eq!(drags(line, [0.0, 0.0], &[[0.5, 0.3], [9.0, 0.0]]), [[0.25, 0.0], [1.0, 0.0]]);
        let upwards = format!("ANIM_begin; ANIM_trans 0 0 0 0 1 0 0 1 a/b; {line}; ANIM_end");
        assert_eq!(drags(&upwards, [0.0, 0.0], &[[0.5, 0.3]]), [[0.3, 0.0]]);
        let knob = format!("ANIM_begin; ANIM_rotate 0 0 1 0 300 0 1 a/b; {line}; ANIM_end");
        assert_eq!(drags(&knob, [0.0, 1.0], &[[0.5, 1.0]]), [[0.25, 0.0]]);
    }

    #[test]
    fn a_crank_goes_round_twice() {
        let crank = "ATTR_manip_drag_rotate hand 0 0 0 0 0 1 0 720 0 0 1 0 0 a/b none; TRIS 0 3";
        let round = [[0.0, 2.0], [-1.0, 0.0], [0.0, -1.0], [1.0, 0.0]].repeat(2);
        let along: Vec<_> = drags(crank, [1.0, 0.0], &round).iter().map(|parts| parts[0]).collect();
        assert_eq!([along[1], along[3], along[5], along[7]], [0.25, 0.5, 0.75, 1.0]);
    }

    #[test]
    fn a_lever_is_lifted_across_its_way_and_others_go_by_pixels() {
        let gated =
            "ATTR_manip_drag_axis hand 1 0 0 0 1 a/b; ATTR_axis_detented 0 0.2 0 0 1 a/c; TRIS 0 3";
        assert_eq!(drags(gated, [0.0, 0.0], &[[0.5, 0.1]]), [[0.5, 0.5]]);
        let yoke = "ATTR_manip_drag_xy hand 200 -400 -1 1 -1 1 a/b a/c; TRIS 0 3";
        assert_eq!(drags(yoke, [0.0, 0.0], &[[1.0, 1.0]]), [[0.5, -0.25]]);
        let rocker = "ATTR_manip_command_axis hand 0 2 0 a/up a/down; TRIS 0 3";
        assert_eq!(drags(rocker, [0.0, 0.0], &[[0.0, -1.0]]), [[-0.5, 0.0]]);
    }
}
