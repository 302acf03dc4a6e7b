//! Values that go wrong in a flight without any error in a script.

use std::collections::HashSet;

use serde::Serialize;

use crate::base::text::{SourceLine, quote, rounded};
use crate::dataref::Slot;
use crate::formats::toml_file::Spanned;
use crate::scene::KeyedPart;
use crate::sim::Playback;
use crate::sim::step::{Expected, NamedValues, Step};

/// Nothing in an aircraft is this large, not even the time in milliseconds.
const HUGE: f64 = 1e14;
/// A swing is judged by so many frames.
pub(super) const SWING_FRAMES: usize = 8;

/// What is wrong with a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ValueFault {
    /// It is NaN or infinite.
    NotANumber,
    /// It is huge, and still grows.
    Unbounded,
    /// It turns round in each frame at 20 frames a second, but not at 60.
    Swings,
    /// It drives a part far past its keys.
    PastKeys,
}

#[derive(Debug, Clone)]
pub(super) struct BadValue {
    pub(super) fault: ValueFault,
    pub(super) name: String,
    pub(super) message: String,
    /// The line of a script that wrote it, if that was traced.
    pub(super) by: Option<SourceLine>,
    /// The line of the part that it drives too far.
    pub(super) part: Option<SourceLine>,
    /// It would be right between these.
    bounds: [f64; 2],
}

impl BadValue {
    /// It fails for as long as the value is bad.
    pub(super) fn expectation(&self) -> Step {
        let name = Spanned::new(0..0, self.name.clone());
        Step::Expect(NamedValues(vec![(name, Expected::Between(self.bounds[0], self.bounds[1]))]))
    }
}

/// Whether it turns round in every frame, and does not die away.
pub(super) fn swings(course: &[f64]) -> bool {
    let Some(last) = course.last_chunk::<SWING_FRAMES>() else { return false };
    let step = |frame: usize| last[frame] - last[frame - 1];
    let turns_round = |frame| {
        step(frame - 1) * step(frame) < 0.0 && step(frame).abs() > 0.98 * step(frame - 1).abs()
    };
    step(1).abs() > 0.01 * last[0].abs().max(1.0) && (2..SWING_FRAMES).all(turns_round)
}

/// Looks at the values of one flight after each of its actions.
pub(super) struct ValueWatch<'a> {
    parts: &'a [KeyedPart],
    /// What depends on random numbers may seem to swing.
    random: &'a HashSet<Slot>,
    /// Every value in each of the latest frames, the oldest first.
    frames: Vec<Vec<f64>>,
    /// What has been bad before.
    spoilt: HashSet<(ValueFault, Slot)>,
}

impl<'a> ValueWatch<'a> {
    pub(super) fn new(parts: &'a [KeyedPart], random: &'a HashSet<Slot>) -> Self {
        Self { parts, random, frames: Vec::new(), spoilt: HashSet::new() }
    }

    /// Notes a frame in which nothing is touched.
    pub(super) fn note_frame(&mut self, playback: &Playback) {
        self.frames.push(playback.scene().registry().values().into());
    }

    /// What has gone bad since the last look. Of values that go bad together, one stands for all.
    pub(super) fn look(&mut self, playback: &Playback) -> Vec<BadValue> {
        let registry = playback.scene().registry();
        let trace = playback.trace();
        let frames = std::mem::take(&mut self.frames);
        let mut found = Vec::new();
        let mut add = |fault, slot: Slot, words: String, bounds, part: Option<&SourceLine>| {
            if self.spoilt.insert((fault, slot)) {
                let name = registry.name(slot);
                let by = playback.not_finite().get(&slot).and_then(|(_, line)| line.clone());
                let by = by.or_else(|| Some(trace.changed_by.get(&slot)?.0.clone()));
                found.push(BadValue {
                    fault,
                    message: format!("{} {words}", quote(&name)),
                    name,
                    by,
                    part: part.cloned(),
                    bounds,
                });
            }
        };
        for (&slot, (value, _)) in playback.not_finite() {
            add(ValueFault::NotANumber, slot, format!("becomes {value}"), [-HUGE, HUGE], None);
        }
        for slot in registry.slots_after(0) {
            let value = registry.get(slot);
            if !registry.is_plugins(slot) || self.random.contains(&slot) {
                continue;
            }
            let course = Vec::from_iter(
                frames.iter().filter_map(|values| values.get(slot.index()).copied()),
            );
            let [.., before, _] = course[..] else { continue };
            if value.abs() > HUGE && value.abs() > before.abs() {
                add(
                    ValueFault::Unbounded,
                    slot,
                    format!("grows without bound, to {value:.1e}"),
                    [-HUGE, HUGE],
                    None,
                );
            } else if swings(&course) {
                let [low, high] = [value.min(before), value.max(before)];
                let words = format!(
                    "swings between {} and {} at 20 frames a second, but not at 60",
                    rounded(low, 3),
                    rounded(high, 3)
                );
                let margin = (high - low) / 4.0;
                add(ValueFault::Swings, slot, words, [low + margin, high - margin], None);
            }
        }
        for KeyedPart { slot, at, keys: [first, last], bounds: [low, high] } in self.parts {
            let value = registry.get(*slot);
            // How far a control may turn its own dataref is a matter for `check`.
            let is_scripts = || {
                registry.is_plugins(*slot)
                    && !playback.scene().has_control_of(&registry.name(*slot))
            };
            if (value < *low || value > *high) && is_scripts() {
                let [value, first, last] = [value, *first, *last].map(|number| rounded(number, 3));
                let words = format!(
                    "reaches {value}, but the keys of its part go only from {first} to {last}"
                );
                add(ValueFault::PastKeys, *slot, words, [*low, *high], Some(at));
            }
        }
        let mut faults = HashSet::new();
        found.retain(|value| value.fault == ValueFault::PastKeys || faults.insert(value.fault));
        found
    }
}
