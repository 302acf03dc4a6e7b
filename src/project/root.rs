//! The aircraft or scenery pack that an object belongs to.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::acf::Aircraft;
use super::declarations::Declarations;
use super::excludes::Excludes;
use super::finder::Finder;
use super::sam;
use super::walk::Walk;
use super::xplane::XPlane;
use crate::Error;
use crate::file::has_extension;

/// Finds the root folder of each package, and remembers what it has seen.
#[derive(Debug, Default)]
pub(crate) struct Roots(HashMap<OsString, bool>);

impl Roots {
    /// The nearest folder at or above `folder` that holds what only a package's root does. Failing that,
    /// it is the one that holds an `objects` folder above. `folder` is canonical.
    pub(crate) fn of(&mut self, folder: &Path) -> Option<PathBuf> {
        const DEEPEST: usize = 8;
        for above in folder.ancestors().take(DEEPEST) {
            if *self.0.entry(above.into()).or_insert_with(|| is_root(above)) {
                return Some(above.into());
            }
        }
        let is_objects = |above: &&Path| {
            above.file_name().is_some_and(|name| name.eq_ignore_ascii_case("objects"))
        };
        folder.ancestors().take(DEEPEST).find(is_objects)?.parent().map(PathBuf::from)
    }
}

fn is_mark(name: &OsStr) -> bool {
    const MARKS: [&str; 4] = ["Earth nav data", "library.txt", "sam.xml", "xsb_aircraft.txt"];
    has_extension(name.as_ref(), "acf") || MARKS.iter().any(|it| name.eq_ignore_ascii_case(it))
}

fn is_root(folder: &Path) -> bool {
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|it| is_mark(&it.file_name())) && !XPlane::is_at(folder)
}

#[derive(Debug, Default)]
pub(crate) struct Package {
    pub(crate) finder: Finder,
    pub(crate) declarations: Declarations,
    /// The `.acf` files in its root.
    pub(crate) aircraft: Vec<(PathBuf, Result<Aircraft, Error>)>,
    /// The objects that those attach, and whether any has it as its cockpit.
    pub(crate) attached: HashMap<PathBuf, bool>,
    /// It is an aircraft or a set of traffic models.
    pub(crate) flies: bool,
    /// Scripts that could not be read.
    pub(crate) errors: Vec<Error>,
}

impl Package {
    /// Reads the aircraft in `root`, and the scripts down to `depth` folders below it.
    pub(crate) fn open(root: &Path, depth: usize, excludes: &Excludes) -> Self {
        let walk = Walk {
            max_depth: Some(depth.saturating_add(1)),
            skips_folder: Some(is_root),
            ..Walk::default()
        };
        // An excluded aircraft still says which object is the cockpit.
        let is_wanted = |path: &Path| {
            let is_script = has_extension(path, "lua") || sam::is_sam(path);
            let is_hidden =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            (has_extension(path, "acf") || is_script && !excludes.contains(path))
                && !is_hidden
                && path.is_file()
        };
        let paths = walk.folder(root, is_wanted).distinct_paths();
        let mut package = Self::default();
        for path in paths {
            if has_extension(&path, "acf") {
                package.add_aircraft(path);
            } else if let Err(error) = package.declarations.add_script(&path) {
                package.errors.push(error);
            }
        }
        package.flies = !package.aircraft.is_empty() || root.join("xsb_aircraft.txt").exists();
        package
    }

    fn add_aircraft(&mut self, path: PathBuf) {
        let aircraft = Aircraft::open(&path);
        if let Ok(aircraft) = &aircraft {
            for attachment in &aircraft.attachments {
                if let Some(found) = aircraft.locate(attachment, &self.finder) {
                    *self.attached.entry(found.path).or_default() |= attachment.is_cockpit;
                }
            }
        }
        // Older aircraft mark their cockpit by its name alone.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        for ending in ["cockpit", "cockpit_INN", "cockpit_OUT"] {
            let found =
                path.parent().and_then(|it| self.finder.find(it, &format!("{stem}_{ending}.obj")));
            self.attached.extend(found.map(|found| (found.path, true)));
        }
        self.aircraft.push((path, aircraft));
    }
}
