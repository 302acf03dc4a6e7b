//! A motion, or a transform that never moves, as `ANIM_` lines.

use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3};

use crate::anim::analysis::span::{Span, lerp};
use crate::tools::export::curve;

/// A motion is sampled so often between its ends, and at its own keys too.
const SAMPLES: u32 = 2400;
const METRES: f64 = 2e-4;
const DEGREES: f64 = 0.02;
/// Less than this, in metres or in radians, is what 32-bit numbers lose on the way.
pub(super) const ROUNDING: f64 = 5e-5;

fn line(keyword: &str, numbers: &[f64]) -> String {
    let rounded = numbers.iter().map(|number| (number * 1e6).round() / 1e6 + 0.0);
    rounded.fold(keyword.into(), |line, number| format!("{line} {number}"))
}

/// Returns its lines, and the scale that is left over after them.
pub(super) fn fixed(transform: DAffine3) -> (Vec<String>, DAffine3) {
    let (_, rotation, translation) = transform.to_scale_rotation_translation();
    let mut lines = Vec::new();
    let mut written = DAffine3::IDENTITY;
    if translation.length() > ROUNDING {
        lines.push(line("ANIM_trans", [translation.to_array(); 2].as_flattened()));
        written.translation = translation;
    }
    let (axis, angle) = (rotation * rotation.w.signum()).normalize().to_axis_angle();
    if angle > ROUNDING {
        lines.push(line(
            "ANIM_rotate",
            &[axis.x, axis.y, axis.z, angle.to_degrees(), angle.to_degrees()],
        ));
        written *= DAffine3::from_axis_angle(axis, angle);
    }
    (lines, written.inverse() * transform)
}

/// `pose` gives the translation and the rotation at each value of the span, and has keys at `keyed`.
pub(super) fn tables(
    pose: impl Fn(f64) -> (DVec3, DQuat),
    keyed: impl Iterator<Item = f64>,
    dataref: &str,
    span: Span,
    period: Option<f64>,
) -> Vec<String> {
    let even = (0..=SAMPLES).map(|sample| lerp(span, f64::from(sample) / f64::from(SAMPLES)));
    let inside = span[0].min(span[1])..span[0].max(span[1]);
    let mut values = Vec::from_iter(even.chain(keyed.filter(|value| inside.contains(value))));
    values.sort_by(f64::total_cmp);
    // Keys are written with six decimals.
    values.dedup_by(|next, kept| *next - *kept < 2e-6);
    let value = |sample: usize| values[sample];
    let (offsets, rotations): (Vec<_>, Vec<_>) = values.iter().copied().map(pose).unzip();
    let mut lines = Vec::new();
    let mut table = |kind: &str, axis: &[f64], samples: &[DVec3], tolerance: f64| {
        if samples.iter().all(|sample| sample.length() <= tolerance) {
            return;
        }
        lines.push(format!("{} {dataref}", line(&format!("ANIM_{kind}_begin"), axis)));
        for sample in curve::reduce_uneven(samples, value, tolerance) {
            let [x, y, z] = samples[sample].to_array();
            let numbers = [value(sample), x, y, z];
            lines.push(line(
                &format!("ANIM_{kind}_key"),
                &numbers[..if axis.is_empty() { 4 } else { 2 }],
            ));
        }
        lines.push(format!("ANIM_{kind}_end"));
        lines.extend(period.map(|period| line("ANIM_keyframe_loop", &[period])));
    };
    table("trans", &[], &offsets, METRES);
    for (axis, radians) in turns(&rotations) {
        let degrees: Vec<_> = radians.iter().map(|angle| DVec3::X * angle.to_degrees()).collect();
        table("rotate", &axis.to_array(), &degrees, DEGREES);
    }
    lines
}

/// One turn if the rotations share an axis, as those of a hinge do. Otherwise three.
fn turns(rotations: &[DQuat]) -> Vec<(DVec3, Vec<f64>)> {
    let longest = rotations
        .iter()
        .map(|rotation| rotation.xyz())
        .max_by(|a, b| a.length().total_cmp(&b.length()));
    let axis = longest.unwrap_or_default().normalize_or(DVec3::X);
    let axis = axis * axis[axis.abs().max_position()].signum();
    if rotations.iter().any(|rotation| rotation.xyz().cross(axis).length() > ROUNDING) {
        let (axes, angles) = curve::angles(rotations);
        return (0..3)
            .map(|turn| (axes[turn], angles.iter().map(|all| all[turn]).collect()))
            .collect();
    }
    let mut angles = Vec::new();
    let mut last = 0.0;
    for rotation in rotations {
        let angle = 2.0 * rotation.xyz().dot(axis).atan2(rotation.w);
        last = angle + ((last - angle) / TAU).round() * TAU;
        angles.push(last);
    }
    vec![(axis, angles)]
}
