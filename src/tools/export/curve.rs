//! Sampled motion as the few keys that OBJ8's tables need.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, EulerRot};

/// The samples to keep so that straight lines between them stay within `tolerance` of all.
pub(super) fn reduce(samples: &[DVec3], tolerance: f64) -> Vec<usize> {
    reduce_uneven(samples, |sample| sample as f64, tolerance)
}

/// As [`reduce`], for samples that are not evenly spaced. `input` gives where each was taken.
pub(super) fn reduce_uneven(
    samples: &[DVec3],
    input: impl Fn(usize) -> f64,
    tolerance: f64,
) -> Vec<usize> {
    let mut kept = vec![0];
    let mut ends = vec![samples.len() - 1];
    while let Some(&to) = ends.last() {
        let from = kept[kept.len() - 1];
        let error = |at: usize| {
            samples[from]
                .lerp(samples[to], (input(at) - input(from)) / (input(to) - input(from)))
                .distance(samples[at])
        };
        match (from + 1..to).map(|at| (at, error(at))).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((worst, error)) if error > tolerance => ends.push(worst),
            _ => kept.extend(ends.pop()),
        }
    }
    kept
}

/// Rotations as three turns in radians about the axes that are returned, the first outermost.
///
/// The order is the one that stays farthest from gimbal lock, and each angle is continuous.
pub(super) fn angles(rotations: &[DQuat]) -> ([DVec3; 3], Vec<DVec3>) {
    use EulerRot::*;
    let [x, y, z] = DVec3::AXES;
    let orders = [
        (XYZ, [x, y, z]),
        (XZY, [x, z, y]),
        (YXZ, [y, x, z]),
        (YZX, [y, z, x]),
        (ZXY, [z, x, y]),
        (ZYX, [z, y, x]),
    ];
    let tries = orders.map(|(order, axes)| {
        (
            axes,
            Vec::from_iter(rotations.iter().map(|rotation| DVec3::from(rotation.to_euler(order)))),
        )
    });
    let lock = |angles: &[DVec3]| angles.iter().fold(0.0, |most, angle| angle.y.abs().max(most));
    let [first, others @ ..] = tries;
    let (axes, mut angles) = others
        .into_iter()
        .fold(first, |best, other| if lock(&other.1) < lock(&best.1) { other } else { best });
    let mut last = DVec3::ZERO;
    for angle in &mut angles {
        // Two sets of angles give each rotation, and each of those again with whole turns.
        let [a, b] = [*angle, DVec3::new(angle.x + PI, PI - angle.y, angle.z + PI)]
            .map(|choice| choice + ((last - choice) / TAU).round() * TAU);
        last = if a.distance(last) <= b.distance(last) { a } else { b };
        *angle = last;
    }
    (axes, angles)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_corners_are_kept() {
        let samples = [0.0, 1.0, 2.05, 3.0, 1.0, -1.0].map(DVec3::splat);
        // Sample 2 is 0.087 off the line from 0 to 3, and sample 1 is then 0.043 off.
        assert_eq!(reduce(&samples, 0.05), [0, 2, 3, 5]);
        assert_eq!(reduce(&samples, 0.1), [0, 3, 5]);
    }

    #[test]
    fn a_tumble_of_many_turns_never_flips() {
        for axis in [DVec3::X, DVec3::Y, DVec3::Z, DVec3::ONE.normalize()] {
            let rotations: Vec<_> = (0..2000)
                .map(|step| DQuat::from_axis_angle(axis, f64::from(step) / 100.0))
                .collect();
            let (axes, angles) = angles(&rotations);
            assert!(angles.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.05), "{axis}");
            for (angles, expected) in angles.iter().zip(rotations) {
                let found: DQuat =
                    (0..3).map(|turn| DQuat::from_axis_angle(axes[turn], angles[turn])).product();
                assert!(found.dot(expected).abs() > 1.0 - 1e-9);
            }
        }
    }
}
