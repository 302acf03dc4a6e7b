//! Saves the frames of a run as a timeline.

use std::io;
use std::path::{Path, PathBuf};

use crate::dataref::Slot;
use crate::file::AtomicFile;
use crate::{Error, Registry, text};

/// Writes every value that anything reads, stepped, and only where it changes.
pub(crate) struct Recorder {
    path: PathBuf,
    csv: csv::Writer<AtomicFile>,
    /// Each with the value last written.
    slots: Vec<(Slot, f64)>,
    /// The time of the latest frame, if it wrote no row.
    unwritten: Option<f64>,
}

impl Recorder {
    pub(crate) fn new(path: &Path, registry: &Registry) -> Result<Self, Error> {
        let mut csv = csv::Writer::from_writer(AtomicFile::new(path)?);
        let names =
            registry.wanted().map(|slot| text::escape_csv_formula(&registry.name(slot)) + " step");
        csv.write_record(["time".into()].into_iter().chain(names)).map_err(|it| blame(it, path))?;
        let slots = registry.wanted().map(|slot| (slot, f64::NAN)).collect();
        Ok(Self { path: path.into(), csv, slots, unwritten: None })
    }

    pub(crate) fn add(&mut self, registry: &Registry, time: f64) -> Result<(), Error> {
        let is_same = self.slots.iter().all(|&(slot, last)| registry.get(slot) == last);
        self.unwritten = is_same.then_some(time);
        if is_same {
            return Ok(());
        }
        let changes = self.slots.iter_mut().map(|(slot, last)| {
            let value = registry.get(*slot);
            (std::mem::replace(last, value) != value).then_some(value)
        });
        let row: Vec<_> = [Some(time)].into_iter().chain(changes).collect();
        self.csv.serialize(row).map_err(|error| blame(error, &self.path))
    }

    pub(crate) fn finish(mut self) -> Result<(), Error> {
        if let Some(time) = self.unwritten {
            let row = (time, vec![None::<f64>; self.slots.len()]);
            self.csv.serialize(row).map_err(|error| blame(error, &self.path))?;
        }
        self.csv.into_inner().map_err(|error| blame(error.into_error(), &self.path))?.finish()
    }
}

fn blame(error: impl Into<io::Error>, path: &Path) -> Error {
    Error::from(error.into()).in_file(path)
}
