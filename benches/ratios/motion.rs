//! A generated humanoid of 65 joints, and clips in which every joint turns at every key.

use objanim::glam::{Quat, Vec3};
use objanim::skeleton::{
    Activation, Channel, Clip, Interpolation, Joint, LayerId, Mixer, Property, Skeleton, Transform,
};

/// The weights of the two clips.
pub const WEIGHTS: [f32; 2] = [0.3, 0.7];

/// Depth first: a spine and a head, two arms with five fingers of four joints, and two legs.
pub fn parents() -> Vec<Option<usize>> {
    let mut parents = vec![None];
    let mut limb = |from, joints| {
        (0..joints).fold(from, |parent, _| {
            parents.push(Some(parent));
            parents.len() - 1
        })
    };
    let chest = limb(0, 3);
    limb(chest, 3);
    for _ in 0..2 {
        let hand = limb(chest, 4);
        (0..5).for_each(|_| _ = limb(hand, 4));
    }
    (0..2).for_each(|_| _ = limb(0, 5));
    parents
}

pub fn offset(joint: usize) -> Vec3 {
    Vec3::new((joint as f32).sin() * 0.05, 0.1, (joint as f32).cos() * 0.02)
}

/// Thirty keys a second.
pub struct Motion {
    pub times: Vec<f32>,
    /// Joint by joint.
    pub rotations: Vec<Vec<Quat>>,
    /// The translations of joint 0.
    pub path: Vec<Vec3>,
}

impl Motion {
    fn new(seconds: usize) -> Self {
        let times: Vec<_> = (0..=30 * seconds).map(|key| key as f32 / 30.0).collect();
        let wave = |seed: usize, time: f32| {
            Vec3::from(
                [1, 2, 3].map(|axis| (time * 5.0 + (seed * axis + seconds) as f32).sin() * 0.4),
            )
        };
        let turns =
            |joint| times.iter().map(|&time| Quat::from_scaled_axis(wave(joint, time))).collect();
        Self {
            rotations: (0..parents().len()).map(turns).collect(),
            path: times.iter().map(|&time| wave(7, time)).collect(),
            times,
        }
    }

    pub fn pair() -> [Self; 2] {
        [Self::new(2), Self::new(3)]
    }

    pub fn duration(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    fn clip(&self, skeleton: &Skeleton) -> Clip {
        let channel = |joint, property, values| {
            Channel::new(joint, property, Interpolation::Linear, self.times.clone(), values)
        };
        let turns = self.rotations.iter().enumerate().map(|(joint, keys)| {
            channel(joint, Property::Rotation, keys.iter().flat_map(|key| key.to_array()).collect())
        });
        let path =
            channel(0, Property::Translation, self.path.iter().flat_map(Vec3::to_array).collect());
        Clip::new(skeleton, "", turns.chain([path]).collect()).unwrap()
    }
}

/// It plays both motions.
pub fn mixer(motions: &[Motion; 2]) -> (Mixer, [LayerId; 2]) {
    let joints = parents().into_iter().enumerate().map(|(joint, parent)| {
        Joint::new("", parent, Transform { translation: offset(joint), ..Transform::IDENTITY })
    });
    let skeleton = Skeleton::new(joints).unwrap();
    let mut mixer = Mixer::new(&skeleton);
    let layers = [0, 1].map(|which| {
        let layer = mixer.add_clip(&motions[which].clip(&skeleton)).unwrap();
        mixer.activate(layer, Activation::new().weight(WEIGHTS[which])).unwrap();
        layer
    });
    (mixer, layers)
}
