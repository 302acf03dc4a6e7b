//! The values at which to look, so that nothing that a dataref does is missed.

use crate::anim::Track;
use crate::obj8::{Animation, Motion};

/// For one dataref, besides its keys.
const MOST_SAMPLES: f64 = 4000.0;
/// The most degrees that a part turns between two samples, unless that takes too many.
const STRIDE: f64 = 3.0;

/// The ends of `span`, every key and bound of `animations` within it, and values between those.
pub(crate) fn samples(animations: &[Animation<'_>], [low, high]: [f64; 2]) -> Vec<f64> {
    let (mut marks, mut turned) = (vec![low, high], 0.0f64);
    for animation in animations {
        let period = animation.period();
        let laps = period.into_iter().flat_map(|period| {
            (0..3).map(move |lap| ((low.max(0.0) / period).floor() + f64::from(lap)) * period)
        });
        for start in laps.chain([0.0]) {
            marks.extend(
                animation.inputs().chain(period.map(|it| it * (1.0 - 1e-6))).map(|it| start + it),
            );
        }
        if let Motion::Rotate { .. } = animation.motion() {
            let track = Track::of(*animation, 0);
            let outputs: Vec<_> = [low]
                .into_iter()
                .chain(track.keys().iter().map(|it| it.0.clamp(low, high)))
                .chain([high])
                .map(|it| track.sample(it))
                .collect();
            turned = turned.max(outputs.windows(2).map(|it| (it[1] - it[0]).abs()).sum());
        }
    }
    marks.retain(|it| (low..=high).contains(it));
    marks.sort_by(f64::total_cmp);
    marks.dedup();
    // Half go by width and half to each gap alike, so that close keys are looked between too.
    let count = (turned / STRIDE).clamp(16.0, MOST_SAMPLES / 2.0);
    let between = marks.windows(2).flat_map(|gap| {
        let steps =
            (count * ((gap[1] - gap[0]) / (high - low) + 1.0 / marks.len() as f64)).ceil().max(2.0);
        (0..steps as u32).map(move |step| gap[0] + (gap[1] - gap[0]) * f64::from(step) / steps)
    });
    between.chain([high]).collect()
}
