//! The one way to list the files in a folder and below it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::excludes::Excludes;
use crate::Error;

/// How to walk. Every walk goes in the order of names, follows links, enters each folder once, and
/// stays out of folders whose names start with a dot. It ignores `.gitignore`, since projects often
/// keep their exported objects out of Git.
#[derive(Debug, Clone, Default)]
pub(crate) struct Walk {
    pub(crate) excludes: Excludes,
    /// With 1, only the files directly in the folder are listed.
    pub(crate) max_depth: Option<usize>,
    /// Picks more folders to stay out of.
    pub(crate) skips_folder: Option<fn(&Path) -> bool>,
    /// Whether to leave alone the links that lead out of the folder that is walked.
    pub(crate) stays_inside: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Walked {
    pub(crate) files: Vec<WalkedFile>,
    /// Those below the root that were entered.
    pub(crate) folders: Vec<PathBuf>,
    /// For the folders and the wanted files that could not be reached. Each names its path.
    pub(crate) errors: Vec<Error>,
    /// The links that were left alone under [`Walk::stays_inside`].
    pub(crate) outward_links: Vec<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct WalkedFile {
    /// Spelt from the folder that was given.
    pub(crate) path: PathBuf,
    /// Its name in its canonical folder.
    pub(crate) real: PathBuf,
    is_link: bool,
}

/// Decides on each entry as the walk meets it.
struct EntryFilter {
    walk: Walk,
    real_root: PathBuf,
    /// The canonical path of each folder that was entered, by the path that led to it.
    real_folders: HashMap<PathBuf, PathBuf>,
    entered: HashSet<PathBuf>,
    walked: Walked,
}

impl EntryFilter {
    /// Takes note of a file, and returns whether to enter a folder.
    fn admit(&mut self, entry: &DirEntry) -> bool {
        let path = entry.path();
        let real_parent = path.parent().and_then(|parent| self.real_folders.get(parent));
        let real = real_parent.unwrap_or(&self.real_root).join(entry.file_name());
        let is_folder = entry.file_type().is_dir();
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if is_folder && is_hidden || self.walk.excludes.contains(&real) {
            return false;
        }
        let is_link = entry.path_is_symlink();
        let target = is_link.then(|| real.canonicalize().ok()).flatten();
        if self.walk.stays_inside
            && target.as_ref().is_some_and(|to| !to.starts_with(&self.real_root))
        {
            self.walked.outward_links.push(path.into());
            return false;
        }
        if !is_folder {
            self.walked.files.push(WalkedFile { path: path.into(), real, is_link });
            return false;
        }
        let real = target.unwrap_or(real);
        if self.walk.skips_folder.is_some_and(|skips| skips(path))
            || !self.entered.insert(real.clone())
        {
            return false;
        }
        self.real_folders.insert(path.into(), real);
        self.walked.folders.push(path.into());
        true
    }
}

impl Walk {
    /// The wanted files in a folder and below it.
    pub(crate) fn folder(self, root: &Path, is_wanted: impl Fn(&Path) -> bool) -> Walked {
        let real_root = root.canonicalize().unwrap_or(root.into());
        let entries = WalkDir::new(root)
            .follow_links(true)
            .min_depth(1)
            .max_depth(self.max_depth.unwrap_or(usize::MAX))
            // They have one parent, so this is the order of their names.
            .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
        let mut filter = EntryFilter {
            walk: self,
            entered: HashSet::from([real_root.clone()]),
            real_root,
            real_folders: HashMap::new(),
            walked: Walked::default(),
        };
        let mut errors = Vec::new();
        for entry in entries.into_iter().filter_entry(|entry| filter.admit(entry)) {
            let Err(error) = entry else { continue };
            let path = error.path().unwrap_or(root);
            // A link that leads round in a circle is no error: its folder is listed already.
            if let Some(cause) = error.io_error()
                && (is_wanted(path) || path.is_dir())
            {
                errors.push(Error::from(std::io::Error::from(cause.kind())).in_file(path));
            }
        }
        let mut walked = Walked { errors, ..filter.walked };
        walked.files.retain(|file| is_wanted(&file.real));
        walked.outward_links.retain(|link| is_wanted(link) || link.is_dir());
        walked
    }

    /// The wanted files that a path names, each once. A path that is no folder names itself. It
    /// fails if anything cannot be reached.
    pub(crate) fn files(
        self,
        path: &Path,
        is_wanted: impl Fn(&Path) -> bool,
    ) -> Result<Vec<PathBuf>, Error> {
        if !path.metadata().map_err(|error| Error::from(error).in_file(path))?.is_dir() {
            return Ok(vec![path.into()]);
        }
        let walked = self.folder(path, is_wanted);
        match walked.errors.first() {
            Some(error) => Err(error.clone()),
            None => Ok(walked.distinct_paths()),
        }
    }
}

impl Walked {
    /// The files without macOS's `._` metadata, and once each however many links lead to them.
    pub(crate) fn distinct_paths(&self) -> Vec<PathBuf> {
        let mut seen = HashSet::new();
        let mut paths = Vec::new();
        for WalkedFile { path, real, is_link } in &self.files {
            let target = is_link.then(|| real.canonicalize().ok()).flatten();
            if !crate::base::file::is_macos_metadata(path)
                && seen.insert(target.unwrap_or(real.clone()))
            {
                paths.push(path.clone());
            }
        }
        paths
    }
}
