//! Sampling two clips, blending them and going to model space, against a joint-by-joint loop.

use std::hint::black_box;

use objanim::glam::{Mat4, Quat};
use objanim::skeleton::Mixer;

use crate::inputs::Inputs;
use crate::motion::{self, Motion, WEIGHTS};
use crate::timing::{compare, heading};

const FRAMES: usize = 360;
const CROWD: usize = 1000;
const FRAME: f64 = 1.0 / 60.0;

#[derive(Clone)]
struct Plain<'a> {
    motions: &'a [Motion; 2],
    joints: &'a [(Option<usize>, objanim::glam::Vec3)],
    matrices: Vec<Mat4>,
}

impl Plain<'_> {
    /// It searches once for each clip, since all its channels have the same times.
    fn pose(&mut self, times: [f64; 2]) {
        let places = [0, 1].map(|which| {
            let motion = &self.motions[which];
            let time = (times[which] % f64::from(motion.duration())) as f32;
            let key = motion
                .times
                .partition_point(|&key_time| key_time <= time)
                .min(motion.times.len() - 1)
                - 1;
            (motion, key, (time - motion.times[key]) / (motion.times[key + 1] - motion.times[key]))
        });
        let [from, to] =
            places.map(|(motion, key, along)| motion.path[key].lerp(motion.path[key + 1], along));
        for (joint, &(parent, offset)) in self.joints.iter().enumerate() {
            let [a, b]: [Quat; 2] = places.map(|(motion, key, along)| {
                motion.rotations[joint][key].slerp(motion.rotations[joint][key + 1], along)
            });
            let local = |offset| Mat4::from_rotation_translation(a.lerp(b, WEIGHTS[1]), offset);
            self.matrices[joint] = match parent {
                Some(parent) => self.matrices[parent] * local(offset),
                None => local(from.lerp(to, WEIGHTS[1])),
            };
        }
    }

    fn assert_equals(&self, mixer: &Mixer) {
        assert!(
            self.matrices
                .iter()
                .zip(mixer.posture().matrices())
                .all(|(a, b)| a.abs_diff_eq(*b, 1e-3))
        );
    }
}

pub fn run(_: &Inputs) -> Vec<(&'static str, f64)> {
    let motions = Motion::pair();
    let joints: Vec<_> = motion::parents()
        .into_iter()
        .enumerate()
        .map(|(joint, parent)| (parent, motion::offset(joint)))
        .collect();
    let mut plain =
        Plain { motions: &motions, joints: &joints, matrices: vec![Mat4::IDENTITY; joints.len()] };
    let (mut mixer, layers) = motion::mixer(&motions);
    let mut rng = fastrand::Rng::with_seed(1);
    let seeks: Vec<_> = (0..FRAMES)
        .map(|_| motions.each_ref().map(|motion| rng.f64() * f64::from(motion.duration())))
        .collect();
    let seek = |mixer: &mut Mixer, times: [f64; 2]| {
        layers.iter().zip(times).for_each(|(&id, time)| mixer.layer_mut(id).unwrap().seek(time));
        mixer.update(FRAME);
    };

    heading("two clips on 65 joints, to model space");
    let forward = compare(
        "playing forward",
        FRAMES,
        || (1..=FRAMES).for_each(|frame| black_box(&mut plain).pose([frame as f64 * FRAME; 2])),
        || (0..FRAMES).for_each(|_| black_box(&mut mixer).update(FRAME)),
    );
    let seeking = compare(
        "seeking at random",
        FRAMES,
        || seeks.iter().for_each(|&times| black_box(&mut plain).pose(times)),
        || seeks.iter().for_each(|&times| seek(black_box(&mut mixer), times)),
    );
    plain.assert_equals(&mixer);

    let mut plains: Vec<_> =
        seeks.iter().cycle().take(CROWD).map(|&times| (plain.clone(), times)).collect();
    let mut mixers = vec![mixer; CROWD];
    mixers.iter_mut().zip(&plains).for_each(|(mixer, plain)| seek(mixer, plain.1));
    let crowd = compare(
        "a frame of 1,000 characters",
        1,
        || {
            for (plain, times) in &mut plains {
                *times = times.map(|time| time + FRAME);
                black_box(plain).pose(*times);
            }
        },
        || mixers.iter_mut().for_each(|mixer| black_box(mixer).update(FRAME)),
    );
    vec![("blend", forward), ("blend-seek", seeking), ("crowd", crowd)]
}
