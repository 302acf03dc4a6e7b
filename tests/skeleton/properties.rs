//! Random starts, stops and fades.

use objanim::skeleton::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixture::*;

const JOINTS: [usize; 3] = [0, 1, 17];

/// Which joints a still clip holds, at what height, and its weight.
fn layers() -> impl Strategy<Value = Vec<(Vec<usize>, f32, f32)>> {
    prop::collection::vec(
        (prop::sample::subsequence(&JOINTS[..], 1..=3), -1.0..1.0f32, 0.1..=1.0f32),
        5,
    )
}

/// What to do, to which two layers, at what priority and over how long, and the frames to wait.
fn orders() -> impl Strategy<Value = Vec<(u8, [usize; 2], i16, f64, usize)>> {
    prop::collection::vec((0..7u8, [0..5usize, 0..5], -1..3i16, 0.5..1.0, 0..400usize), 1..14)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn shares_sum_to_one_and_no_eased_change_makes_a_jump(layers in layers(), orders in orders()) {
        let skeleton = rod(18, 1.0);
        let mut mixer = Mixer::new(&skeleton);
        play(&mut mixer, &lift(&skeleton, &JOINTS, &[(0.0, 0.0)]), Activation::new().priority(-9));
        let clip = |(joints, height, weight): &(Vec<_>, f32, f32)| {
            let turned = objanim::glam::Quat::from_rotation_z(1.5 * height).to_array();
            let channels = joints.iter().flat_map(|&joint| {
                [(Property::Translation, vec![0.0, *height, 0.0]), (Property::Rotation, turned.into())]
                    .map(|(property, values)| Channel::new(joint, property, Interpolation::Linear, vec![0.0], values))
            });
            Clip::new(&skeleton, "", channels.collect()).unwrap().with_weight(*weight)
        };
        let clips: Vec<_> = layers.iter().map(clip).collect();
        let ids: Vec<_> = clips.iter().map(|clip| mixer.add_clip(clip).unwrap()).collect();
        let pose = |mixer: &Mixer| JOINTS.map(|joint| [height(mixer, joint), degrees(mixer.posture(), joint) / 90.0]).concat();
        for (order, [a, b], priority, seconds, frames) in orders {
            let activation = Activation::new().priority(priority).ease_in(seconds);
            // A refusal is fine, so long as it makes no jump either.
            let _ = match order {
                0..3 => mixer.activate(ids[a], activation),
                3 => mixer.deactivate(ids[a], Some(seconds)),
                4 => mixer.cross_fade(ids[a], ids[b], activation),
                5 => mixer.blend_to(ids[a], ids[b], activation),
                _ => mixer.cross_fade(ids[b], ids[a], activation),
            };
            // An ease moves by 0.004 in a frame at most, and a weight may be ten times its rival's.
            for (seconds, most) in [(0.0, 1e-5)].into_iter().chain([(0.002, 0.004 * 10.0 * 2.0)].repeat(frames)) {
                let before = pose(&mixer);
                mixer.update(seconds);
                approx::assert_abs_diff_eq!(pose(&mixer)[..], before[..], epsilon = most);
                for joint in JOINTS {
                    prop_assert!((mixer.shares(joint).map(|share| share.1).sum::<f32>() - 1.0).abs() < 1e-5);
                }
            }
        }
    }
}
