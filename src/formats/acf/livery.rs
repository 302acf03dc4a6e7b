//! An aircraft's liveries: the folders in `liveries`, whose pictures replace its textures.

use std::path::{Path, PathBuf};

use super::Aircraft;
use crate::Error;
use crate::base::finder::{Finder, normalized};
use crate::base::spelling;

#[derive(Debug, Clone)]
pub(crate) struct Livery {
    pub(crate) name: String,
    aircraft_folder: PathBuf,
    folder: PathBuf,
}

impl Aircraft {
    /// In the order of their names.
    pub(crate) fn liveries(&self) -> Vec<Livery> {
        let found = Finder::default().find(self.folder(), "liveries");
        let entries = found.and_then(|found| found.path.read_dir().ok());
        let mut liveries = Vec::new();
        for entry in entries.into_iter().flatten().flatten() {
            let name = entry.file_name().display().to_string();
            let folder = entry.path();
            if folder.is_dir() && !name.starts_with('.') {
                liveries.push(Livery { name, aircraft_folder: self.folder().into(), folder });
            }
        }
        liveries.sort_by(|a, b| a.name.cmp(&b.name));
        liveries
    }

    pub(crate) fn livery(&self, name: &str) -> Result<Livery, Error> {
        let mut all = self.liveries();
        let found = spelling::find("livery", name, all.iter().map(|livery| livery.name.as_str()));
        Ok(all.swap_remove(found.map_err(Error::into_usage)?))
    }
}

impl Livery {
    /// Its picture at the same place as the aircraft's `texture`, in any format and letter case.
    pub(crate) fn replacement(&self, texture: &Path, finder: &Finder) -> Option<PathBuf> {
        let inside = texture.strip_prefix(&self.aircraft_folder).ok()?;
        Some(finder.texture(&self.folder, &normalized(&inside.to_string_lossy()))?.path)
    }
}
