//! The aircraft or scenery pack that an object belongs to.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::sam;
use super::{Aircraft, Declarations, Finder, XPlane};
use crate::Error;
use crate::file::has_extension;

/// Finds the root folder of each package, and remembers what it has seen.
#[derive(Debug, Default)]
pub(crate) struct Roots(HashMap<OsString, bool>);

impl Roots {
    /// Takes note of one entry of a folder that is being listed whole, which saves listing it again.
    pub(crate) fn note(&mut self, folder: &Path, name: &OsStr) {
        if is_mark(name) {
            self.0.insert(folder.into(), !XPlane::is_at(folder));
        } else if !self.0.contains_key(folder.as_os_str()) {
            self.0.insert(folder.into(), false);
        }
    }

    /// The nearest folder above that holds what only a package's root does; failing that, the one
    /// that holds an `objects` folder above. `folder` is canonical.
    pub(crate) fn of(&mut self, folder: &Path) -> Option<PathBuf> {
        const DEEPEST: usize = 8;
        let above = || folder.ancestors().take(DEEPEST);
        let marked = above().find(|it| *self.0.entry(it.into()).or_insert_with(|| is_root(it)));
        let is_objects =
            |it: &&Path| it.file_name().is_some_and(|name| name.eq_ignore_ascii_case("objects"));
        marked.or_else(|| above().find(is_objects)?.parent()).map(PathBuf::from)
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
    pub(crate) fn open(root: &Path, depth: usize, is_left_out: impl Fn(&Path) -> bool) -> Self {
        let (mut package, mut links, mut seen) = (Self::default(), HashSet::new(), HashSet::new());
        let is_own = |it: &walkdir::DirEntry| {
            let is_hidden = it.file_name().as_encoded_bytes().starts_with(b".");
            let is_repeat = it.path_is_symlink() && !links.insert(it.path().canonicalize().ok());
            it.depth() == 0
                || !(is_hidden || is_repeat || it.file_type().is_dir() && is_root(it.path()))
        };
        let walk = WalkDir::new(root).max_depth(depth.saturating_add(1)).follow_links(true);
        let mut paths: Vec<_> = (walk.into_iter().filter_entry(is_own).flatten())
            .filter(|entry| entry.file_type().is_file())
            .map(walkdir::DirEntry::into_path)
            .filter(|path| {
                has_extension(path, "acf")
                    || (has_extension(path, "lua") || sam::is_sam(path)) && !is_left_out(path)
            })
            .collect();
        paths.sort();
        paths.retain(|it| seen.insert(it.canonicalize().ok()));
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
        for (aircraft, attachment) in
            aircraft.iter().flat_map(|it| it.attachments.iter().map(move |at| (it, at)))
        {
            if let Some(found) = aircraft.locate(attachment, &self.finder) {
                *self.attached.entry(found.path).or_default() |= attachment.is_cockpit;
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
