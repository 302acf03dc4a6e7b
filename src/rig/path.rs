//! The route that a character walks. It chooses its speed and its turning at each step, and holds them until the next.

use std::f32::consts::{FRAC_PI_6, PI, TAU};

use glam::{Mat4, Quat, Vec3};
use serde::Deserialize;

use super::RigReader;
use super::stage::{Anchor, Spot};
use super::value::{DrivenNumber, KeyedValue};
use crate::formats::toml_file::{Positive, Spanned};
use crate::skeleton::Cycle;
use crate::skeleton::spring::STEP;
use crate::{Error, Registry};

/// In metres behind and ahead. It faces along the chord between those, and so turns into a corner.
const CHORD: [f64; 2] = [-0.25, 0.5];
/// In metres, and in metres a second.
const NEAR: f64 = 1e-6;
const FASTEST: f64 = 100.0;

/// `[path]`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct PathTable {
    #[serde(deserialize_with = "super::reader::limited")]
    points: Vec<Spanned<Spot>>,
    speed: DrivenNumber,
    to: Option<DrivenNumber>,
    cycle: Option<Cycle>,
    face: Option<Spanned<Spot>>,
    turn_rate: Option<Positive>,
    acceleration: Option<Positive>,
}

#[derive(Debug, Clone)]
pub(super) struct RigPath {
    /// A loop has its first point again at the end.
    points: Vec<Anchor>,
    /// From the first point to each, at rest.
    distances: Vec<f64>,
    cycle: Cycle,
    speed: KeyedValue,
    goal: Option<KeyedValue>,
    face: Option<Anchor>,
    /// In radians a second, and in metres a second squared.
    turn_rate: f32,
    acceleration: f64,
    pub(super) distance: f64,
    /// Below 0 towards the first point.
    velocity: f64,
    /// The distance that it must not pass.
    stop: f64,
    /// -1 on the way back of a ping-pong.
    bounce: f64,
    /// Counter-clockwise from +Z, in radians: now, and where the present turn ends.
    yaw: f32,
    wanted_yaw: f32,
}

fn shorter_turn(radians: f32) -> f32 {
    (radians + PI).rem_euclid(TAU) - PI
}

fn yaw_of(direction: Vec3) -> Option<f32> {
    (direction.with_y(0.0).length() > 1e-4).then(|| direction.x.atan2(direction.z))
}

impl RigPath {
    pub(super) fn read(
        written: Spanned<PathTable>,
        reader: &mut RigReader<'_>,
    ) -> Result<Self, Error> {
        let toml = reader.toml;
        let start = written.span().start;
        let table = written.into_inner();
        let cycle = table.cycle.unwrap_or(Cycle::Once);
        if table.to.is_some() && cycle != Cycle::Once {
            return Err(toml.error(start, "a path with `to` stops there, so it has no `cycle`"));
        }
        let mut points = Vec::<Anchor>::new();
        let mut distances = Vec::new();
        let closing = table.points.first().filter(|_| cycle == Cycle::Loop);
        for spot in table.points.iter().chain(closing) {
            let point = Anchor::read(spot, reader)?;
            let gap = points.last().map_or(0.0, |last| last.rest.distance(point.rest));
            distances.push(distances.last().unwrap_or(&0.0) + f64::from(gap));
            points.push(point);
        }
        if !distances.last().is_some_and(|length| (1e-3..1e7).contains(length)) {
            return Err(toml.error(
                start,
                "a path needs two different `points` or more, and may be 10,000 km long",
            ));
        }
        let is_no_point = |goal: &DrivenNumber| {
            !goal.track.varies() && !(1.0..=points.len() as f64).contains(&goal.track.sample(0.0))
        };
        if table.to.as_ref().is_some_and(is_no_point) {
            return Err(
                toml.error(start, format!("`to` must be a point from 1 to {}", points.len()))
            );
        }
        let inputs = &mut reader.inputs;
        let mut path = Self {
            speed: table.speed.resolve_over([0.0, 2.0], inputs),
            goal: table.to.map(|goal| goal.resolve_over([1.0, points.len() as f64], inputs)),
            face: table.face.map(|spot| Anchor::read(&spot, reader)).transpose()?,
            turn_rate: table.turn_rate.map_or(240.0, |rate| rate.0).to_radians() as f32,
            acceleration: table.acceleration.map_or(f64::INFINITY, |acceleration| acceleration.0),
            points,
            distances,
            cycle,
            distance: 0.0,
            velocity: 0.0,
            stop: 0.0,
            bounce: 1.0,
            yaw: 0.0,
            wanted_yaw: 0.0,
        };
        path.yaw = yaw_of(path.chord(1.0)).unwrap_or(0.0);
        path.wanted_yaw = path.yaw;
        Ok(path)
    }

    pub(super) fn point_count(&self) -> usize {
        self.points.len()
    }

    fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// In metres a second.
    pub(super) fn speed(&self) -> f64 {
        self.velocity.abs()
    }

    /// Whether it stands at a point, counted from 1.
    pub(super) fn is_at(&self, number: usize) -> bool {
        self.velocity == 0.0 && (self.distance - self.distances[number - 1]).abs() <= NEAR
    }

    /// The point before a distance, and how far that is on the way to the next.
    fn segment(&self, distance: f64) -> (usize, f32) {
        let distance =
            if self.cycle == Cycle::Loop { distance.rem_euclid(self.length()) } else { distance };
        let next =
            self.distances.partition_point(|&own| own <= distance).clamp(1, self.points.len() - 1);
        let [from, to] = [self.distances[next - 1], self.distances[next]];
        (next - 1, ((distance - from) / (to - from).max(NEAR)).clamp(0.0, 1.0) as f32)
    }

    fn point_at(&self, distance: f64) -> Vec3 {
        let (before, fraction) = self.segment(distance);
        self.points[before].point().lerp(self.points[before + 1].point(), fraction)
    }

    fn chord(&self, sense: f64) -> Vec3 {
        let [behind, ahead] = CHORD.map(|reach| self.point_at(self.distance + reach * sense));
        ahead - behind
    }

    /// The direction in which it walks, or zero.
    pub(super) fn course(&self) -> Vec3 {
        if self.velocity == 0.0 { Vec3::ZERO } else { self.chord(self.velocity.signum()) }
    }

    /// The height of the ground at a place near the character, and the nearest point, on whose part that ground lies.
    pub(super) fn ground_under(&self, place: Vec3) -> (f32, usize) {
        let chord = self.point_at(self.distance + 0.5) - self.point_at(self.distance - 0.5);
        let level = chord.with_y(0.0);
        let ahead = (place - self.point_at(self.distance)).dot(level) * chord.length()
            / level.length_squared().max(1e-2);
        let distance = self.distance + f64::from(ahead);
        let (before, fraction) = self.segment(distance);
        (self.point_at(distance).y, before + usize::from(fraction > 0.5))
    }

    /// How the part that carries a point has moved.
    pub(super) fn displacement(&self, point: usize) -> Mat4 {
        self.points[point].displacement
    }

    /// Carries a character that stands at the origin, facing `forward`, to its place.
    pub(super) fn matrix(&self, forward: Vec3) -> Mat4 {
        let turn = Quat::from_rotation_y(self.yaw - yaw_of(forward).unwrap_or(0.0));
        Mat4::from_rotation_translation(turn, self.point_at(self.distance))
    }

    pub(super) fn advance(&mut self, seconds: f64, registry: &Registry) {
        for anchor in self.points.iter_mut().chain(&mut self.face) {
            anchor.update(registry);
        }
        let way = self.speed() * seconds;
        let turn = self.turn_rate * seconds as f32;
        self.distance += (self.stop - self.distance).clamp(-way, way);
        self.yaw += (self.wanted_yaw - self.yaw).clamp(-turn, turn);
    }

    /// In the first frame it is at once up to speed, and faces its way.
    pub(super) fn steer(&mut self, registry: &Registry, is_first: bool) {
        let finite = |number: f64| if number.is_finite() { number } else { 0.0 };
        let speed = finite(self.speed.get(registry)).clamp(-FASTEST, FASTEST);
        let end = |bounce: f64| if speed * bounce < 0.0 { 0.0 } else { self.length() };
        if self.cycle == Cycle::PingPong
            && speed != 0.0
            && (self.distance - end(self.bounce)).abs() <= NEAR
        {
            self.bounce = -self.bounce;
        }
        self.stop = match &self.goal {
            Some(goal) => {
                self.distances
                    [(finite(goal.get(registry)).round() as usize).clamp(1, self.points.len()) - 1]
            }
            None if self.cycle == Cycle::Loop => f64::INFINITY.copysign(speed),
            None if speed * self.bounce < 0.0 => 0.0,
            None => self.length(),
        };
        let left = self.stop - self.distance;
        let braking = (2.0 * self.acceleration * left.abs()).sqrt();
        let wanted = if left.abs() > NEAR { speed.abs().min(braking) } else { 0.0 };
        let facing = match &self.face {
            _ if wanted > 0.0 => self.chord(left.signum()),
            Some(face) => face.point() - self.point_at(self.distance),
            None => Vec3::ZERO,
        };
        self.yaw = shorter_turn(self.yaw);
        self.wanted_yaw = self.yaw + yaw_of(facing).map_or(0.0, |yaw| shorter_turn(yaw - self.yaw));
        if is_first {
            (self.yaw, self.velocity) = (self.wanted_yaw, wanted.copysign(left));
        }
        // It stops to turn round, and sets off once it nearly faces its way.
        let present =
            if left.abs() > NEAR { (self.velocity * left.signum()).max(0.0) } else { 0.0 };
        let must_turn = present == 0.0 && (self.wanted_yaw - self.yaw).abs() > FRAC_PI_6;
        let change = if must_turn { 0.0 } else { self.acceleration * STEP };
        self.velocity = wanted.clamp(present - change, present + change).copysign(left);
    }
}
