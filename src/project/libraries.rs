//! The names that scenery libraries export: those of one pack, and those installed in X-Plane.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::file;
use crate::base::finder::{Finder, normalized};
use crate::formats::link::LibraryExport;
use crate::formats::word_file;

/// A library's name for a file, as names are compared.
pub(super) fn key(name: &str) -> String {
    normalized(name).to_lowercase()
}

/// What people call the library that a name is from: its first part, or its first two after `objects/`,
/// which several libraries share.
pub(crate) fn library_of(name: &str) -> String {
    let name = normalized(name);
    let parts: Vec<_> = name.split('/').collect();
    let is_shared = parts.len() > 2 && parts[0].eq_ignore_ascii_case("objects");
    parts[..1 + usize::from(is_shared)].join("/")
}

/// The exports of the `library.txt` in a folder, by their keys.
pub(super) fn exports_in(folder: &Path, finder: &Finder) -> HashMap<String, Vec<LibraryExport>> {
    let exports = finder
        .find(folder, "library.txt")
        .and_then(|found| LibraryExport::read_all(&found.path).ok());
    let mut by_key = HashMap::<_, Vec<_>>::new();
    for export in exports.unwrap_or_default() {
        by_key.entry(key(&export.name)).or_default().push(export);
    }
    by_key
}

#[derive(Debug, Default)]
pub(crate) struct InstalledLibraries {
    /// By key: the folder of the first library that exports it, and the path from there.
    files: HashMap<String, (Arc<Path>, String)>,
    /// In lower case.
    libraries: HashSet<String>,
    /// Whether X-Plane's own libraries were found.
    has_default_scenery: bool,
}

impl InstalledLibraries {
    /// Those of every pack that `scenery_packs.ini` does not turn off. Placeholders do not count.
    pub(crate) fn open(xplane: &Path) -> Self {
        let mut installed = Self::default();
        let finder = Finder::default();
        let disabled = disabled_packs(xplane);
        for (place, is_default) in [
            ("Custom Scenery", false),
            ("Global Scenery", false),
            ("Resources/default scenery", true),
        ] {
            let packs = xplane.join(place).read_dir().into_iter().flatten().flatten();
            for pack in BTreeSet::from_iter(packs.map(|pack| pack.file_name())) {
                let inside = Path::new(place).join(pack);
                if disabled.contains(&inside) {
                    continue;
                }
                let folder = Arc::<Path>::from(xplane.join(inside));
                for (name, exports) in exports_in(&folder, &finder) {
                    if let Some(export) =
                        best(&exports).filter(|export| is_default || !export.is_backup)
                    {
                        installed.libraries.insert(library_of(&name));
                        installed
                            .files
                            .entry(name)
                            .or_insert((Arc::clone(&folder), export.file.written.clone()));
                        installed.has_default_scenery |= is_default;
                    }
                }
            }
        }
        installed
    }

    /// Those that a pack lies inside, as the demo airport that comes with a library does.
    pub(crate) fn around(pack: &Path) -> Self {
        const DEEPEST: usize = 3;
        let mut around = Self { has_default_scenery: true, ..Self::default() };
        let finder = Finder::default();
        for folder in pack.ancestors().skip(1).take(DEEPEST).map(Arc::<Path>::from) {
            for (name, exports) in exports_in(&folder, &finder) {
                around
                    .files
                    .entry(name)
                    .or_insert((Arc::clone(&folder), exports[0].file.written.clone()));
            }
        }
        around
    }

    pub(crate) fn exports(&self, name: &str) -> bool {
        self.files.contains_key(&key(name)) || !self.has_default_scenery && is_default_library(name)
    }

    pub(super) fn file(&self, name: &str, finder: &Finder) -> Option<PathBuf> {
        let (folder, written) = self.files.get(&key(name))?;
        Some(finder.find(folder, written)?.path)
    }

    pub(crate) fn has_library_of(&self, name: &str) -> bool {
        self.libraries.contains(&library_of(name).to_lowercase())
    }
}

/// X-Plane picks among the exports of one name at random. Here the first for summer serves.
pub(super) fn best(exports: &[LibraryExport]) -> Option<&LibraryExport> {
    exports.iter().min_by_key(|export| (export.is_backup, !export.is_in_summer))
}

/// Whether a name is under X-Plane's own prefix.
pub(crate) fn is_default_library(name: &str) -> bool {
    key(name).starts_with("lib/")
}

fn disabled_packs(xplane: &Path) -> HashSet<PathBuf> {
    let list =
        file::read_text(&xplane.join("Custom Scenery/scenery_packs.ini")).unwrap_or_default();
    let disabled = word_file::lines(&list).filter(|line| line[0].text == "SCENERY_PACK_DISABLED");
    disabled
        .filter_map(|line| Some(normalized(&word_file::rest(&list, &line[1..])?.text).into()))
        .collect()
}
