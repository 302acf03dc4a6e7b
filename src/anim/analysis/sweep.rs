//! The values at which to sample a dataref, so that nothing that it does is missed.

use crate::anim::fold::ShowHide;
use crate::anim::fold::{Mover, StepTransform};

/// The values in `[low, high]` at which an input reaches one of `marks` or its loop starts again,
/// and the two ends, in rising order. Between two neighbours a track is linear and a switch is
/// steady. It is `None` if a loop would give more than `limit` values.
pub(crate) fn breakpoints(
    marks: &[f64],
    period: Option<f64>,
    [low, high]: [f64; 2],
    limit: usize,
) -> Option<Vec<f64>> {
    let mut values = vec![low, high];
    match period {
        None => values.extend(marks),
        Some(period) if (high - low) / period * (marks.len() + 1) as f64 > limit as f64 => {
            return None;
        }
        Some(period) => {
            for lap in ((low / period) as i64..=(high / period) as i64).take(limit) {
                let start = lap as f64 * period;
                values.push(start);
                // The remainder keeps the sign of the input, so a lap meets only marks of its sign.
                let met = marks.iter().filter(|mark| mark.abs() < period && *mark * start >= 0.0);
                values.extend(met.map(|mark| start + mark));
            }
        }
    }
    values.retain(|value| (low..=high).contains(value));
    sort_and_dedup(&mut values);
    Some(values)
}

pub(crate) fn sort_and_dedup(values: &mut Vec<f64>) {
    values.sort_by(f64::total_cmp);
    values.dedup();
}

/// As [`breakpoints`], but a loop is followed for only three laps each way from the point of the
/// span that is nearest to 0.
fn first_breakpoints(marks: &[f64], period: Option<f64>, [low, high]: [f64; 2]) -> Vec<f64> {
    let middle = 0f64.max(low).min(high);
    let reach = period.map_or(f64::INFINITY, |period| 3.0 * period);
    let window = [low.max(middle - reach), high.min(middle + reach)];
    breakpoints(marks, period, window, usize::MAX).unwrap_or_default()
}

/// One value for each way in which these switches, which share a dataref, can act together: their
/// bounds, a value between each two, and one beyond each end. The plainest values come first.
pub(crate) fn switch_cases<'a>(switches: impl Iterator<Item = &'a ShowHide>) -> Vec<f64> {
    let mut marks = vec![0.0];
    for ShowHide { input, bounds, .. } in switches {
        match input.period {
            Some(_) => marks.extend(first_breakpoints(bounds, input.period, [f64::MIN, f64::MAX])),
            None => marks.extend(bounds),
        }
    }
    sort_and_dedup(&mut marks);
    let mut between: Vec<_> = marks.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
    between.extend([marks[marks.len() - 1] * 2.0 + 1.0, marks[0] * 2.0 - 1.0]);
    for values in [&mut marks, &mut between] {
        values.sort_by(|a, b| (*a < 0.0).cmp(&(*b < 0.0)).then(a.abs().total_cmp(&b.abs())));
    }
    marks.extend(between);
    marks
}

/// The values at which to look at the movers and switches of one dataref: the ends of the span,
/// every key and bound within it, and enough values between those to follow each rotation.
pub(crate) fn samples(movers: &[&Mover], switches: &[&ShowHide], span: [f64; 2]) -> Vec<f64> {
    /// Besides the keys.
    const MOST_SAMPLES: f64 = 4000.0;
    /// A part turns at most 3 degrees between two samples, unless that takes too many.
    const SAMPLES_PER_TURN: f64 = 120.0;

    let [low, high] = span;
    let mut marks = span.to_vec();
    let mut most_turns = 0.0f64;
    for mover in movers {
        let period = mover.input().period;
        let keys = mover.first_track().keys();
        let mut inputs: Vec<_> = keys.iter().map(|key| key.0).collect();
        // A loop jumps as it starts again, so the value just before that counts too.
        inputs.extend(period.map(|period| period * (1.0 - 1e-6)));
        marks.extend(first_breakpoints(&inputs, period, span));

        if let StepTransform::Rotation(rotation) = &mover.transform {
            let path = keys.iter().map(|key| key.0.clamp(low, high));
            let path = [low].into_iter().chain(path).chain([high]);
            let angles: Vec<_> = path.map(|input| rotation.track.sample(input)).collect();
            let turns = angles.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum();
            most_turns = most_turns.max(turns);
        }
    }
    for switch in switches {
        marks.extend(first_breakpoints(&switch.bounds, switch.input.period, span));
    }
    sort_and_dedup(&mut marks);

    // Half of the samples are shared out by width and half equally among the gaps, so that there
    // are samples between close keys too.
    let count = (most_turns * SAMPLES_PER_TURN).clamp(16.0, MOST_SAMPLES / 2.0);
    let mut samples = Vec::new();
    for gap in marks.windows(2) {
        let width = gap[1] - gap[0];
        let steps = (count * (width / (high - low) + 1.0 / marks.len() as f64)).ceil().max(2.0);
        samples.extend((0..steps as u32).map(|step| gap[0] + width * f64::from(step) / steps));
    }
    samples.push(high);
    samples
}
