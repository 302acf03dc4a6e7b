//! What was seen after a control was operated.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::signal::Signal;
use crate::Error;
use crate::scene::{Gesture, MovedPart, Playback, State, Value};
use crate::script::{SourceLine, Trace};

#[derive(Debug, Clone)]
pub(super) struct Change {
    pub(super) name: String,
    /// In the baseline. A string has none.
    pub(super) from: Option<f64>,
    /// Where it was farthest from the baseline.
    pub(super) to: Value,
    pub(super) by: Option<SourceLine>,
    distance: f64,
}

/// One gesture, with the values that a test could expect of it.
#[derive(Debug)]
pub(super) struct Attempt {
    pub(super) gesture: Gesture,
    pub(super) frames_held: usize,
    pub(super) while_held: Vec<(String, Value)>,
    pub(super) frames_after: usize,
    pub(super) after: Vec<(String, Value)>,
}

#[derive(Debug, Default)]
pub(super) struct Observation {
    pub(super) state: State,
    /// The frame after which the control was first touched.
    pub(super) first_frame: usize,
    pub(super) attempts: Vec<Attempt>,
    /// In the order in which they began.
    pub(super) changes: IndexMap<Signal, Change>,
    pub(super) parts: IndexMap<usize, MovedPart>,
    /// The errors in scripts that the baseline does not have.
    pub(super) errors: Vec<Error>,
    /// The line that undid the control's write before a frame could show it.
    pub(super) overwritten_by: Option<SourceLine>,
    pub(super) trace: Trace,
    /// Each signal that differed from the baseline in the latest frame, with its value.
    pub(super) differing: HashMap<Signal, f64>,
}

impl Observation {
    /// Of two observations of one control, the greater tells more.
    pub(super) fn worth(&self) -> (bool, bool, usize) {
        (!self.errors.is_empty(), !self.parts.is_empty(), self.changes.len().min(2))
    }

    pub(super) fn add_trace(&mut self, mut trace: Trace) {
        self.trace.changed_by.extend(trace.changed_by.drain());
        self.trace.merge(trace);
    }

    /// Notes that a signal is now `value`, where it would otherwise be `from`.
    pub(super) fn add_change(
        &mut self,
        signal: Signal,
        [from, value]: [f64; 2],
        playback: &Playback,
        texts: &[String],
    ) {
        let change = self.changes.entry(signal).or_insert_with(|| {
            let by = match signal {
                Signal::Number(slot) => self.trace.changed_by.get(&slot).cloned(),
                Signal::Text(_) => None,
            };
            let name = signal.name(playback.scene().registry(), texts);
            Change { name, from: None, to: 0.0.into(), by, distance: 0.0 }
        });
        if matches!(signal, Signal::Text(_)) {
            change.to = playback.read(&change.name);
        } else if (value - from).abs() > change.distance {
            (change.from, change.to, change.distance) =
                (Some(from), value.into(), (value - from).abs());
        }
    }

    pub(super) fn add_parts(&mut self, moved: Vec<MovedPart>) {
        for part in moved {
            let known = self.parts.entry(part.id).or_insert_with(|| part.clone());
            known.amount = known.amount.max(part.amount);
        }
    }
}
