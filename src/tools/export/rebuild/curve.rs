//! What one clip does to one node, and whether that is still what was exported.
//!
//! A modeller samples a clip anew at its own frames, so keys are compared by their effect: at each
//! key that is there now, and at each exported key that has none near it any more.

use glam::{DAffine3, Quat, Vec3};

use super::keys::ROUNDING;
use crate::skeleton::{Channel, Property, Transform};

/// In seconds. It is longer than a frame at every usual rate.
const FRAME: f64 = 0.05;
/// In seconds. A modeller keeps a time as a 32-bit number of frames.
const TIME_ROUNDING: f64 = 1e-6;
/// In frames. Blender takes keys that are so close for one.
const SAME_KEY: f64 = 0.01;
/// In radians.
const ANGLE_ROUNDING: f64 = 2e-4;

pub(super) struct Curve<'a> {
    pub(super) rest: Transform,
    pub(super) channels: Vec<&'a Channel>,
}

pub(super) fn affine(transform: Transform) -> DAffine3 {
    let rotation = transform.rotation.as_dquat().normalize();
    DAffine3::from_scale_rotation_translation(
        transform.scale.as_dvec3(),
        rotation,
        transform.translation.as_dvec3(),
    )
}

pub(super) fn unscaled(transform: Transform) -> DAffine3 {
    affine(Transform { scale: Vec3::ONE, ..transform })
}

/// A modeller cannot keep the rotation of a node whose scale is 0.
pub(super) fn is_hidden(transform: Transform) -> bool {
    transform.scale.abs().min_element() < 1e-6
}

/// How far apart two transforms are. Up to 1 is only what 32-bit numbers lose on the way.
fn gap(a: DAffine3, b: DAffine3) -> f64 {
    let metres = ROUNDING + 5e-7 * a.translation.length();
    let turned =
        (a.matrix3 - b.matrix3).to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
    (a.translation.distance(b.translation) / metres).max(turned / ANGLE_ROUNDING)
}

pub(super) fn is_near(a: DAffine3, b: DAffine3) -> bool {
    gap(a, b) <= 1.0
}

/// The keys that Blender keeps: the time of each, and the time whose value it has. Of keys that are
/// too close for it, the first gives the time and the last the value.
fn as_imported(keys: &[f64], frame: f64) -> Vec<[f64; 2]> {
    let mut imported: Vec<[f64; 2]> = Vec::new();
    for &key in keys {
        match imported.last_mut() {
            Some([time, source]) if key - *time <= SAME_KEY * frame => *source = key,
            _ => imported.push([key, key]),
        }
    }
    imported
}

impl Curve<'_> {
    pub(super) fn at(&self, time: f64) -> Transform {
        let mut transform = self.rest;
        for channel in &self.channels {
            let value = channel.sample(time as f32);
            match channel.property {
                Property::Translation => transform.translation = value.truncate(),
                Property::Rotation => transform.rotation = Quat::from_vec4(value),
                Property::Scale => transform.scale = value.truncate(),
                Property::MorphWeight(_) => {}
            }
        }
        transform
    }

    /// Of its keys, in order.
    pub(super) fn times(&self) -> Vec<f64> {
        let times = self.channels.iter().flat_map(|channel| &channel.times);
        let mut times = Vec::from_iter(times.map(|&time| f64::from(time)));
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    pub(super) fn shown_keys(&self) -> impl Iterator<Item = Transform> {
        self.times().into_iter().map(|time| self.at(time)).filter(|&key| !is_hidden(key))
    }

    pub(super) fn moves(&self) -> bool {
        let mut keys = self.shown_keys().map(unscaled);
        keys.next().is_some_and(|first| keys.any(|key| !is_near(key, first)))
    }

    pub(super) fn scales(&self) -> bool {
        let mut scales = self.shown_keys().map(|key| key.scale);
        scales.next().is_some_and(|first| scales.any(|scale| !scale.abs_diff_eq(first, 1e-3)))
    }

    /// Whether one of its keys has this pose.
    pub(super) fn passes(&self, pose: Transform) -> bool {
        self.shown_keys().any(|key| is_near(unscaled(key), unscaled(pose)))
    }

    /// Whether the node is hidden at some of its keys, and shown at others.
    pub(super) fn blinks(&self) -> bool {
        (1..self.times().len()).contains(&self.shown_keys().count())
    }

    /// In order, the times at which it is not where `exported` is, once that has been moved by `shift`.
    pub(super) fn departures(&self, exported: &Self, shift: DAffine3) -> Vec<f64> {
        let own = self.times();
        let keys = exported.times();
        let has_key_near = |time: f64| {
            own.get(own.partition_point(|&key| key < time - FRAME))
                .is_some_and(|&key| key <= time + FRAME)
        };
        let deleted = keys.iter().copied().filter(|&time| !has_key_near(time));
        let is_resampled = own != keys;
        let frame = own.windows(2).map(|pair| pair[1] - pair[0]).fold(FRAME, f64::min);
        let imported = as_imported(&keys, frame);
        let departs = |&time: &f64| {
            let found = unscaled(self.at(time));
            let expected = |time| shift * unscaled(exported.at(time));
            if !is_resampled {
                return !is_near(found, expected(time));
            }
            // A fast part gets far within the rounding of a time, and a jump gets anywhere.
            let slack = gap(expected(time - TIME_ROUNDING), expected(time + TIME_ROUNDING));
            let blended = shift * unscaled(exported.blended(time, &imported));
            let reach = 2.0 * SAME_KEY * frame;
            let [first, end] =
                [-reach, reach].map(|side| keys.partition_point(|&key| key < time + side));
            let is_crowded = end - first > 2;
            !is_crowded && gap(found, expected(time)).min(gap(found, blended)) > 1.0 + slack
        };
        let mut departures = Vec::from_iter(own.iter().copied().chain(deleted).filter(departs));
        departures.sort_by(f64::total_cmp);
        departures
    }

    /// As Blender plays it, which interpolates each number of a rotation by itself.
    fn blended(&self, time: f64, imported: &[[f64; 2]]) -> Transform {
        let next = imported.partition_point(|&[key, _]| key <= time);
        let from = imported[next.max(1) - 1];
        let to = imported.get(next).copied().unwrap_or(from);
        let share =
            if to[0] > from[0] { ((time - from[0]) / (to[0] - from[0])) as f32 } else { 0.0 };
        let [from, to] = [from, to].map(|[_, source]| self.at(source));
        Transform {
            translation: from.translation.lerp(to.translation, share),
            rotation: from.rotation.lerp(to.rotation, share),
            ..from
        }
    }

    /// Whether it hides its node when `exported` does. A modeller moves each step to a frame.
    pub(super) fn hides_as(&self, exported: &Self) -> bool {
        let keys = exported.times();
        let was_hidden = |time: f64| is_hidden(exported.at(time));
        let agrees = |time: f64| {
            let hides = is_hidden(self.at(time));
            let near = keys[keys.partition_point(|&key| key < time - FRAME)..].iter();
            let mut near = near.copied().take_while(|&key| key <= time + FRAME);
            hides == was_hidden(time - FRAME) || near.any(|key| hides == was_hidden(key))
        };
        let middles = keys.windows(2).map(|pair| pair[0].midpoint(pair[1]));
        self.times().into_iter().chain(middles).chain(keys.iter().copied()).all(agrees)
    }
}
