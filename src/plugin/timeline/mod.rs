//! Recorded values, replayed over time.

mod read;
mod record;

use std::path::Path;

use crate::dataref::{Slot, Source, Type};
use crate::{Error, Registry, file};

pub(crate) use record::Recorder;

/// Values over time, from a CSV file with a `time` column and a column for each dataref.
#[derive(Debug, Clone, PartialEq)]
pub struct Timeline {
    columns: Vec<Column>,
    end: f64,
    /// The headings of the columns that are no dataref's, and were left out.
    pub(crate) remarks: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
struct Column {
    name: String,
    /// What its heading asks for, if anything.
    is_stepped: Option<bool>,
    /// Times never fall. Of two samples at one time, the line leads to the first and leaves from
    /// the second.
    samples: Vec<(f64, f64)>,
}

impl Timeline {
    /// Reads a CSV file, as any spreadsheet saves it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        read::parse(&file::read_text(path)?).map_err(|error| error.in_file(path))
    }

    /// The time of its last row, in seconds.
    pub fn end(&self) -> f64 {
        self.end
    }

    /// The dataref of each column.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| &*column.name)
    }

    /// Steps the columns that `is_chosen` picks by name, unless their headings say `linear`.
    pub fn step(&mut self, mut is_chosen: impl FnMut(&str) -> bool) {
        for column in self.columns.iter_mut().filter(|column| is_chosen(&column.name)) {
            column.is_stepped.get_or_insert(true);
        }
    }
}

impl Column {
    /// How many samples have come by `time`. A frame at `i / fps` meets a row that was typed as
    /// the same time, however either was rounded.
    fn passed(&self, time: f64) -> usize {
        self.samples.partition_point(|sample| sample.0 <= time + 1e-9)
    }

    fn value(&self, time: f64) -> f64 {
        let passed = self.passed(time);
        let (t0, v0) = self.samples[passed.max(1) - 1];
        match self.samples.get(passed) {
            Some(&(t1, v1)) if time > t0 && self.is_stepped != Some(true) => {
                v0 + (v1 - v0) * ((time - t0) / (t1 - t0))
            }
            _ => v0,
        }
    }
}

/// A timeline that is bound to a registry.
#[derive(Debug)]
pub(crate) struct Replay {
    columns: Vec<(Column, Slot, Option<Presses>)>,
}

/// Plays a command's column so that no press is lost between two frames.
#[derive(Debug, Default)]
struct Presses {
    played: usize,
    is_held: bool,
}

impl Presses {
    /// Takes at most one change a frame, and leaves the rest for the next.
    fn next(&mut self, column: &Column, time: f64) -> f64 {
        let due = column.samples.get(self.played..column.passed(time)).unwrap_or_default();
        let change = due.iter().position(|sample| (sample.1 != 0.0) != self.is_held);
        self.played += change.map_or(due.len(), |at| at + 1);
        self.is_held ^= change.is_some();
        f64::from(self.is_held)
    }
}

impl Replay {
    /// Datarefs that are published as integers by now are stepped.
    pub(crate) fn new(mut timeline: Timeline, registry: &mut Registry) -> Self {
        timeline.step(|name| {
            let published = registry.find(name).and_then(|slot| registry.describe(slot));
            published.is_some_and(|it| matches!(it.ty, Type::Int | Type::IntArray(_)))
        });
        let columns = timeline.columns.into_iter().filter(|it| !it.samples.is_empty());
        let columns = columns.map(|column| {
            let slot = registry.supplied_slot(&column.name);
            let presses = column.name.starts_with("CMND=").then(Presses::default);
            (column, slot, presses)
        });
        Self { columns: columns.collect() }
    }

    pub(crate) fn update(&mut self, registry: &mut Registry, time: f64) {
        for (column, slot, presses) in &mut self.columns {
            let value =
                presses.as_mut().map_or_else(|| column.value(time), |it| it.next(column, time));
            registry.supply(Source::Timeline, *slot, value);
        }
    }
}
