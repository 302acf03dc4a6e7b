use objanim::glam::{Quat, Vec3};
use objanim::skeleton::*;

/// Each joint hangs on the one before, `length` along X.
pub fn rod(joints: usize, length: f32) -> Skeleton {
    let joint = |index: usize| {
        let translation = Vec3::X * if index == 0 { 0.0 } else { length };
        Joint::new(
            format!("j{index}"),
            index.checked_sub(1),
            Transform { translation, ..Transform::IDENTITY },
        )
    };
    Skeleton::new((0..joints).map(joint)).unwrap()
}

/// Moves `joints` along Y, through keys of time and height.
pub fn lift(skeleton: &Skeleton, joints: &[usize], keys: &[(f32, f32)]) -> Clip {
    let channel = |&joint: &usize| {
        let (times, values) =
            (keys.iter().map(|key| key.0), keys.iter().flat_map(|key| [0.0, key.1, 0.0]));
        Channel::new(
            joint,
            Property::Translation,
            Interpolation::Linear,
            times.collect(),
            values.collect(),
        )
    };
    Clip::new(skeleton, "lift", joints.iter().map(channel).collect()).unwrap()
}

/// A clip in which the height of joint 0 is the time.
pub fn clock(skeleton: &Skeleton, seconds: f32) -> Clip {
    lift(skeleton, &[0], &[(0.0, 0.0), (seconds, seconds)])
}

/// Turns a joint about Z, through keys of time and degrees.
pub fn turn(skeleton: &Skeleton, joint: usize, keys: &[(f32, f32)]) -> Clip {
    let values = keys.iter().flat_map(|key| Quat::from_rotation_z(key.1.to_radians()).to_array());
    let times = keys.iter().map(|key| key.0).collect();
    Clip::new(
        skeleton,
        "turn",
        vec![Channel::new(
            joint,
            Property::Rotation,
            Interpolation::Linear,
            times,
            values.collect(),
        )],
    )
    .unwrap()
}

pub fn play(mixer: &mut Mixer, clip: &Clip, activation: Activation) -> LayerId {
    let id = mixer.add_clip(clip).unwrap();
    mixer.activate(id, activation).unwrap();
    id
}

pub fn height(mixer: &Mixer, joint: usize) -> f32 {
    mixer.posture().local().get(joint).unwrap().translation.y
}

pub fn degrees(posture: &Posture, joint: usize) -> f32 {
    let rotation = posture.local().get(joint).unwrap().rotation;
    2.0 * (rotation.z / rotation.w).atan().to_degrees()
}

pub fn share(mixer: &Mixer, joint: usize, layer: LayerId) -> f32 {
    mixer.shares(joint).find(|share| share.0 == layer).map_or(0.0, |share| share.1)
}

#[track_caller]
pub fn near(found: impl Into<f64>, expected: f64) {
    approx::assert_abs_diff_eq!(found.into(), expected, epsilon = 1e-4);
}
