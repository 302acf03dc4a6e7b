//! How fast a clip that plays on the spot would walk, as its feet tell.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::{Clip, Posture};

const SAMPLES: usize = 120;
/// In lengths of the leg: how far above its lowest a foot still bears weight, and the shortest stride of a walk.
const CONTACT_HEIGHT: f32 = 0.06;
const SHORTEST_STRIDE: f32 = 0.3;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Gait {
    /// The way that it covers in one pass, in the model's space.
    pub(crate) stride: Vec3,
    /// The seconds of one pass.
    pub(crate) period: f64,
    /// The clip's time at which the first leg is farthest ahead.
    pub(crate) footfall: f64,
}

impl Gait {
    /// The ground passes under a walker as fast as the foot that is on it. A clip that stands has no gait.
    pub(crate) fn of(clip: &Clip, range: RangeInclusive<f64>, legs: &[[usize; 3]]) -> Option<Self> {
        let mut posture = Posture::new(&clip.metadata.skeleton);
        let leg = posture.limb_length(*legs.first()?);
        let period = range.end() - range.start();
        let rest = Vec::from_iter(legs.iter().map(|leg| Vec3::Y * posture.position(leg[2]).y));
        let time = |sample: usize| range.start() + period * sample as f64 / SAMPLES as f64;
        let mut frames = Vec::new();
        for sample in 0..=SAMPLES {
            posture.sample(clip, time(sample));
            frames.push(Vec::from_iter(
                legs.iter().zip(&rest).map(|(leg, rest)| posture.position(leg[2]) - rest),
            ));
        }
        let ground = frames.iter().flatten().map(|foot| foot.y).fold(f32::MAX, f32::min);
        let mut way = Vec3::ZERO;
        let mut contacts = 0.0;
        for pair in frames.windows(2) {
            let (from, to) = pair[0]
                .iter()
                .zip(&pair[1])
                .min_by(|a, b| (a.0.y + a.1.y).total_cmp(&(b.0.y + b.1.y)))?;
            if from.y < ground + CONTACT_HEIGHT * leg {
                (way, contacts) = (way + (from - to).with_y(0.0), contacts + 1.0);
            }
        }
        let stride = way * SAMPLES as f32 / contacts;
        let lead = |sample: &usize| frames[*sample][0].dot(stride);
        let footfall = time((0..SAMPLES).max_by(|a, b| lead(a).total_cmp(&lead(b)))?);
        (stride.length() > SHORTEST_STRIDE * leg).then_some(Self { stride, period, footfall })
    }
}
