//! The file that a pack's scenery means by a name: one of its own, or a library's.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Walk;
use super::libraries::{self, InstalledLibraries};
use crate::base::file;
use crate::base::finder::Finder;
use crate::formats::link::LibraryExport;

pub(crate) struct PackAssets {
    pub(crate) root: PathBuf,
    pub(crate) finder: Finder,
    xplane: Option<PathBuf>,
    exports: HashMap<String, Vec<LibraryExport>>,
    /// Those around the pack and those in X-Plane, which are read on first need.
    libraries: OnceCell<[InstalledLibraries; 2]>,
}

impl PackAssets {
    pub(crate) fn new(root: &Path, xplane: Option<PathBuf>) -> Self {
        let finder = Finder::default();
        let exports = libraries::exports_in(root, &finder);
        Self { root: root.into(), finder, xplane, exports, libraries: OnceCell::new() }
    }

    /// One of the files that X-Plane and its plugins look for in a pack.
    pub(crate) fn own(&self, written: &str) -> Option<PathBuf> {
        self.in_folder(&self.root, written)
    }

    fn in_folder(&self, folder: &Path, written: &str) -> Option<PathBuf> {
        self.finder.find(folder, written).map(|found| found.path).filter(|path| path.is_file())
    }

    /// A path from `folder` comes first, and the pack's placeholder for a library's name last.
    pub(crate) fn locate(&self, folder: &Path, written: &str) -> Option<PathBuf> {
        let own = self.exports.get(&libraries::key(written)).and_then(|all| libraries::best(all));
        let exported =
            |is_backup| self.own(&own.filter(|own| own.is_backup == is_backup)?.file.written);
        let in_library = || {
            let libraries = self.libraries.get_or_init(|| {
                let around =
                    InstalledLibraries::around(&self.root.canonicalize().unwrap_or_default());
                [around, self.xplane.as_deref().map(InstalledLibraries::open).unwrap_or_default()]
            });
            libraries.iter().find_map(|library| library.file(written, &self.finder))
        };
        self.in_folder(folder, written)
            .or_else(|| exported(false))
            .or_else(in_library)
            .or_else(|| exported(true))
    }
}

/// The tiles of a pack, if the folder is one.
pub(crate) fn tiles_in(pack: &Path) -> Vec<PathBuf> {
    let Some(found) = Finder::default().find(pack, "Earth nav data") else { return Vec::new() };
    let is_tile = |path: &Path| file::has_extension(path, "dsf") && !file::is_macos_metadata(path);
    let mut tiles = Walk::default().folder(&found.path, is_tile).distinct_paths();
    tiles.sort();
    tiles
}

/// The folder of the pack that a tile belongs to, spelt as the tile is if that can be done.
pub(crate) fn pack_of(tile: &Path) -> PathBuf {
    let above = |path: &Path| {
        let is_data = |folder: &&Path| {
            folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("Earth nav data"))
        };
        path.ancestors().take(3).find(is_data)?.parent().map(PathBuf::from)
    };
    let real = || above(&tile.canonicalize().ok()?);
    above(tile).or_else(real).unwrap_or_else(|| tile.with_file_name(""))
}
