//! Keeps a character's feet from sliding.
//!
//! A foot that is low, and does not swing forwards, is *planted*: it stays at its place on the ground while the leg bends
//! to reach that. Once it is lifted, it glides back to where the layers have it. One that is left too far from there takes
//! a step of its own. Feet are planted and lifted only at the rig's steps.

use std::f32::consts::PI;

use glam::{FloatExt, Mat4, Vec3};
use serde::Deserialize;

use super::path::RigPath;
use super::{RigReader, SpannedName};
use crate::Error;
use crate::formats::toml_file::Spanned;
use crate::skeleton::Posture;
use crate::skeleton::spring::STEP;

// These are in lengths of the leg.
/// A planted foot is at most this far above the lowest foot, and this far above the ground.
const ABOVE_LOWEST: f32 = 0.04;
const ABOVE_GROUND: f32 = 0.15;
/// How far a planted foot may be from where the layers have it: standing, and at all.
const STANDING_SLACK: f32 = 0.08;
const MOST_SLACK: f32 = 0.5;
/// A foot that swings forwards stays this far above the lowest, so that it does not scuff the ground.
const CLEARANCE: f32 = 0.04;
const STEP_HEIGHT: f32 = 0.08;
/// A knee that became quite straight would snap.
const LONGEST_REACH: f32 = 0.996;
const DEEPEST_CROUCH: f32 = 0.3;
/// In seconds.
const GLIDE: f64 = 0.25;

/// `[feet]`
#[derive(Deserialize, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct FeetTable {
    #[serde(deserialize_with = "super::reader::limited")]
    legs: Vec<Spanned<Vec<SpannedName>>>,
    planted: Option<bool>,
}

#[derive(Debug, Clone)]
pub(super) struct Feet {
    feet: Vec<Foot>,
    /// The joint that carries all the legs.
    hips: Option<usize>,
    /// Of the longest leg, in the model's units.
    length: f32,
    /// The time and the character's place at the last step.
    last: Option<(f64, Vec3)>,
}

#[derive(Debug, Clone)]
struct Foot {
    leg: [usize; 3],
    /// In the model's space: its height at rest, and where the layers had it at the last step.
    rest_height: f32,
    last: Option<Vec3>,
    hold: FootHold,
    /// How far it is raised for its clearance: at the last step, and at the next.
    raised: [f32; 2],
    /// Where it is to be in this frame, in the model's space.
    target: Vec3,
}

#[derive(Debug, Clone, Copy)]
enum FootHold {
    /// At a place on the ground, as that lies at rest. The ground moves with this point of the path.
    Planted { place: Vec3, point: usize },
    /// It was `offset` from where the layers had it. It rises by `rise` on its way there.
    Lifted { time: f64, offset: Vec3, rise: f32 },
}

impl FeetTable {
    /// Tells the reader the legs, if it names any. Returns whether feet are to be planted.
    pub(super) fn read(table: Spanned<Self>, reader: &mut RigReader<'_>) -> Result<bool, Error> {
        let mut legs = Vec::new();
        for names in &table.get_ref().legs {
            let joints = names
                .get_ref()
                .iter()
                .map(|name| reader.joint(name))
                .collect::<Result<Vec<_>, _>>()?;
            let is_leg = |leg: &[usize; 3]| {
                leg[0] != leg[1] && reader.body.skeleton().carries(leg[0], leg[1])
            };
            let leg = joints.try_into().ok().filter(is_leg);
            legs.push(leg.ok_or_else(|| {
                reader.toml.blame(names, "name a thigh, the shin below it, and its foot")
            })?);
        }
        if !legs.is_empty() {
            reader.legs = legs;
        }
        let is_planted = table.get_ref().planted != Some(false);
        if is_planted && reader.legs.is_empty() {
            return Err(reader
                .toml
                .blame(&table, "cannot tell which joints are the legs, so give [feet] its `legs`, or `planted = false`"));
        }
        Ok(is_planted)
    }
}

impl Foot {
    /// Where it is on the level, and how far it has risen, if the layers have it at `animated`.
    fn place(&self, animated: Vec3, time: f64, path: Option<&RigPath>) -> Vec3 {
        match self.hold {
            FootHold::Planted { place, point } => path
                .map_or(place, |path| path.displacement(point).transform_point3(place))
                .with_y(animated.y),
            FootHold::Lifted { time: start, offset, rise } => {
                let gone = ((time - start) / GLIDE).clamp(0.0, 1.0) as f32;
                animated
                    + offset * (1.0 - gone * gone * (3.0 - 2.0 * gone))
                    + Vec3::Y * rise * (PI * gone).sin().powi(2)
            }
        }
    }

    fn is_stepping(&self, time: f64) -> bool {
        matches!(self.hold, FootHold::Lifted { time: start, rise, .. } if rise > 0.0 && time - start < GLIDE - 1e-6)
    }
}

impl Feet {
    pub(super) fn new(reader: &RigReader<'_>) -> Self {
        let legs = &reader.legs;
        let rest = &reader.rest;
        let foot = |&leg: &[usize; 3]| Foot {
            leg,
            rest_height: rest.position(leg[2]).y,
            last: None,
            hold: FootHold::Lifted { time: 0.0, offset: Vec3::ZERO, rise: 0.0 },
            raised: [0.0; 2],
            target: Vec3::ZERO,
        };
        Self {
            feet: legs.iter().map(foot).collect(),
            hips: reader.body.skeleton().common_ancestor(legs.iter().map(|leg| leg[0])),
            length: legs.iter().map(|&leg| rest.limb_length(leg)).fold(0.0, f32::max),
            last: None,
        }
    }

    /// Plants and lifts the feet at a step. `model` places the model on the ground.
    pub(super) fn step(
        &mut self,
        posture: &Posture,
        model: Mat4,
        path: Option<&RigPath>,
        time: f64,
    ) {
        let body = model.w_axis.truncate();
        let (last_time, last_body) =
            self.last.replace((time, body)).unwrap_or((f64::NEG_INFINITY, body));
        if time <= last_time {
            return;
        }
        let leg = self.length * model.y_axis.length();
        let shift = (body - last_body).with_y(0.0);
        let course = path
            .map_or(if shift.length() > 2e-3 * leg { shift } else { Vec3::ZERO }, RigPath::course);
        let height =
            |foot: &Foot| (posture.position(foot.leg[2]).y - foot.rest_height) / self.length;
        let lowest = self.feet.iter().map(height).fold(f32::MAX, f32::min);
        for number in 0..self.feet.len() {
            let is_any_stepping = self.feet.iter().any(|foot| foot.is_stepping(time));
            let foot = &mut self.feet[number];
            let position = posture.position(foot.leg[2]);
            let swing =
                model.transform_vector3(position - foot.last.replace(position).unwrap_or(position));
            let is_down = height(foot) < ABOVE_GROUND.min(lowest + ABOVE_LOWEST)
                && swing.dot(course.with_y(0.0)) <= 0.0;
            let swing_speed =
                swing.dot(course.normalize_or_zero()) / (time - last_time) as f32 / leg;
            let clearance = CLEARANCE * swing_speed.clamp(0.0, 1.0) - (height(foot) - lowest);
            foot.raised = [foot.raised[1], clearance.max(0.0) * leg];
            let animated = model.transform_point3(position);
            let place = foot.place(animated, time, path);
            let offset = (place - animated).with_y(0.0);
            let slack =
                if course == Vec3::ZERO && !is_any_stepping { STANDING_SLACK } else { MOST_SLACK };
            foot.hold = match foot.hold {
                FootHold::Planted { .. } if !is_down => {
                    FootHold::Lifted { time, offset, rise: 0.0 }
                }
                FootHold::Planted { .. } if offset.length() > slack * leg => {
                    FootHold::Lifted { time, offset, rise: STEP_HEIGHT * leg }
                }
                FootHold::Lifted { .. } if is_down && !foot.is_stepping(time) => match path {
                    Some(path) => {
                        let (ground, point) = path.ground_under(place);
                        let place = path
                            .displacement(point)
                            .inverse()
                            .transform_point3(place.with_y(ground));
                        FootHold::Planted { place, point }
                    }
                    None => FootHold::Planted { place, point: 0 },
                },
                hold => hold,
            };
        }
    }

    /// Lowers the hips as far as a leg would fall short, and bends each leg to its foot's place.
    pub(super) fn apply(
        &mut self,
        posture: &mut Posture,
        model: Mat4,
        forward: Vec3,
        path: Option<&RigPath>,
        time: f64,
    ) {
        let inward = model.inverse();
        let mut crouch = 0.0_f32;
        let through_step =
            self.last.map_or(0.0, |(last, _)| ((time - last) / STEP).clamp(0.0, 1.0)) as f32;
        for foot in &mut self.feet {
            let place =
                foot.place(model.transform_point3(posture.position(foot.leg[2])), time, path);
            let slope = path.map_or(0.0, |path| path.ground_under(place).0 - model.w_axis.y);
            let raised = foot.raised[0].lerp(foot.raised[1], through_step);
            foot.target = inward.transform_point3(place + Vec3::Y * (slope + raised));
            let reach = posture.position(foot.leg[0]) - foot.target;
            let highest = ((LONGEST_REACH * posture.limb_length(foot.leg)).powi(2)
                - reach.with_y(0.0).length_squared())
            .max(0.0)
            .sqrt();
            crouch = crouch.max(reach.y - highest);
        }
        if let Some(hips) = self.hips.filter(|_| crouch > 0.0) {
            let drop = Vec3::Y * crouch.min(DEEPEST_CROUCH * self.length);
            let skeleton = posture.skeleton().clone();
            let loose = self
                .feet
                .iter()
                .map(|foot| foot.leg[2])
                .filter(|&foot| !skeleton.carries(hips, foot));
            for joint in loose.chain([hips]) {
                posture.place(joint, posture.position(joint) - drop);
            }
        }
        for foot in &self.feet {
            posture.plant(foot.leg, foot.target, forward);
        }
    }
}
