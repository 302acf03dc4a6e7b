//! Root motion, fractional masks, and clips for other skeletons.

use objanim::glam::{Mat4, Quat, Vec3};
use objanim::skeleton::*;

use crate::fixture::*;

/// In a second, joint 0 goes `metres` along Z and 0.2 up, and turns about Y.
fn stride(skeleton: &Skeleton, metres: f32, degrees: f32) -> Clip {
    let turn =
        [Quat::IDENTITY, Quat::from_rotation_y(degrees.to_radians())].map(|key| key.to_array());
    let channel =
        |property, values| Channel::new(0, property, Interpolation::Linear, vec![0.0, 1.0], values);
    let channels = vec![
        channel(Property::Translation, vec![0.0, 0.0, 0.0, 0.0, 0.2, metres]),
        channel(Property::Rotation, turn.as_flattened().into()),
    ];
    Clip::new(skeleton, "stride", channels).unwrap().with_root_motion(0)
}

#[test]
fn a_loop_plays_on_the_spot_and_its_travel_adds_up_at_any_frame_rate() {
    let skeleton = rod(2, 1.0);
    for frames in [1, 7, 150] {
        let mut mixer = Mixer::new(&skeleton);
        play(&mut mixer, &stride(&skeleton, 2.0, 90.0), Activation::new());
        let mut placement = Mat4::IDENTITY;
        for _ in 0..frames {
            mixer.update(2.5 / f64::from(frames));
            placement *= mixer.take_root_motion().matrix();
        }
        // Two metres along Z, two along X, and one back along Z.
        assert!(
            placement.w_axis.truncate().abs_diff_eq(Vec3::new(2.0, 0.0, 1.0), 1e-3),
            "{placement}"
        );
        assert!(
            placement.z_axis.truncate().abs_diff_eq(Vec3::new(-1.0, 0.0, -1.0).normalize(), 1e-3)
        );
        assert!(
            mixer.posture().matrices()[0].abs_diff_eq(Mat4::from_translation(Vec3::Y * 0.1), 1e-4)
        );
        assert_eq!(mixer.take_root_motion(), Transform::IDENTITY);
    }
}

#[test]
fn travel_is_blended_by_shares() {
    let skeleton = rod(1, 0.0);
    let mut mixer = Mixer::new(&skeleton);
    play(&mut mixer, &stride(&skeleton, 1.0, 0.0), Activation::new().weight(0.75));
    play(&mut mixer, &stride(&skeleton, 5.0, 0.0), Activation::new().weight(0.25));
    mixer.update(0.5);
    near(mixer.take_root_motion().translation.z, 1.0);
}

#[test]
fn a_joint_weight_scales_the_ease_on_that_joint() {
    let skeleton = rod(3, 1.0);
    let mut mixer = Mixer::new(&skeleton);
    play(&mut mixer, &lift(&skeleton, &[0, 1, 2], &[(0.0, 1.0)]), Activation::new().priority(0));
    let upper = play(&mut mixer, &lift(&skeleton, &[0, 1, 2], &[(0.0, 5.0)]), Activation::new());
    mixer.layer_mut(upper).unwrap().set_joint_weights([(1, 0.25), (2, 1.0)]);
    mixer.update(0.0);
    assert_eq!([0, 1, 2].map(|joint| height(&mixer, joint)), [1.0, 2.0, 5.0]);
}

#[test]
fn a_clip_goes_to_the_joints_of_the_same_names_and_keeps_their_lengths() {
    let at = |x: f32| Transform { translation: Vec3::X * x, ..Transform::IDENTITY };
    let other =
        Skeleton::new([Joint::new("j1", Some(1), at(3.0)), Joint::new("extra", None, at(0.0))])
            .unwrap();
    let clip = turn(&rod(2, 1.0), 1, &[(0.0, 0.0), (2.0, 80.0)]).retarget(&other).unwrap();
    let mut posture = Posture::new(&other);
    posture.sample(&clip, 0.5);
    near(degrees(&posture, 0), 20.0);
    near(degrees(&posture, 1), 0.0);
    assert_eq!((posture.local().get(0).unwrap().translation.x, clip.duration()), (3.0, 2.0));
    assert!(turn(&rod(2, 1.0), 0, &[(0.0, 10.0)]).retarget(&other).is_err());
}
