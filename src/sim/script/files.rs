//! The files that scripts see: their aircraft's folder to read, and memory to write to.
//!
//! A script's relative path starts at the X-Plane folder, in which the aircraft seems to lie
//! wherever it really is. No path is ever opened for writing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::dialect::Chunk;
use super::lock;
use crate::Error;
use crate::base::file;
use crate::base::finder::{Finder, is_absolute, normalized};
use crate::project::XPlane;

/// The largest file that a script can read.
const LARGEST_FILE: u64 = 16 << 20;

/// What has been learnt of an aircraft's folder. Several runs of its scripts may share one.
#[derive(Debug, Default)]
pub(crate) struct FileCache {
    finder: Finder,
    /// By the path from the aircraft's folder: the real path, and whether it is a file.
    found: Mutex<HashMap<String, Option<(PathBuf, bool)>>>,
    /// Each script on disk, by its real path and whether it counts its lines.
    pub(super) chunks: Mutex<HashMap<(PathBuf, bool), Arc<Chunk>>>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct SandboxFiles {
    /// The aircraft's folder as the user named it, for messages.
    pub(super) shown: PathBuf,
    /// The same with links resolved. Nothing outside it is read.
    folder: PathBuf,
    /// The same as scripts see it, from the X-Plane folder and with no closing slash.
    pub(super) home: String,
    pub(super) cache: Arc<FileCache>,
    /// By lower-case path. `None` is a file that was removed.
    written: HashMap<String, Option<Vec<u8>>>,
}

impl SandboxFiles {
    pub(super) fn new(shown: &Path, cache: Arc<FileCache>) -> Result<Self, Error> {
        let folder =
            shown.join(".").canonicalize().map_err(|error| Error::from(error).in_file(shown))?;
        let installed = XPlane::above(&folder)
            .and_then(|root| Some(folder.strip_prefix(root).ok()?.to_owned()));
        let home = installed
            .unwrap_or_else(|| Path::new("Aircraft").join(folder.file_name().unwrap_or_default()));
        Ok(Self {
            shown: shown.into(),
            home: normalized(&home.to_string_lossy()),
            folder,
            cache,
            ..Self::default()
        })
    }

    /// The file or folder that a path from the aircraft's folder names, unless it lies outside, and
    /// whether it is a file.
    fn find(&self, relative: &str) -> Option<(PathBuf, bool)> {
        const MOST_REMEMBERED: usize = 20_000;
        if let Some(known) = lock(&self.cache.found).get(relative) {
            return known.clone();
        }
        let found = self.cache.finder.find(&self.folder, relative);
        let real = found.and_then(|found| found.path.canonicalize().ok());
        let found = real.filter(|real| real.starts_with(&self.folder)).map(|real| {
            let is_file = real.is_file();
            (real, is_file)
        });
        let mut known = lock(&self.cache.found);
        if known.len() < MOST_REMEMBERED {
            known.insert(relative.into(), found.clone());
        }
        found
    }

    /// The file on disk that a script's path names, unless the script has written over it.
    pub(super) fn on_disk(&self, path: &str) -> Option<PathBuf> {
        if self.written.contains_key(&self.key(path)) {
            return None;
        }
        self.find(&self.inside(path)?).and_then(|(real, is_file)| is_file.then_some(real))
    }

    /// A path from the aircraft's folder as it is spelt on disk, for messages.
    pub(super) fn shown(&self, relative: &str) -> PathBuf {
        let found = self.cache.finder.find(&self.folder, relative);
        let on_disk = found.as_ref().and_then(|found| found.path.strip_prefix(&self.folder).ok());
        self.shown.join(on_disk.unwrap_or(relative.as_ref()))
    }

    pub(super) fn has(&self, relative: &str) -> bool {
        self.find(relative).is_some()
    }

    /// Whether a script's path names a file that it can read.
    pub(super) fn is_file(&self, path: &str) -> bool {
        self.written
            .get(&self.key(path))
            .map_or_else(|| self.on_disk(path).is_some(), Option::is_some)
    }

    /// The names in a folder of the aircraft, sorted.
    pub(super) fn list(&self, relative: &str) -> Vec<String> {
        let entries = self.find(relative).and_then(|(folder, _)| folder.read_dir().ok());
        let names = entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned());
        let mut names: Vec<_> = names.collect();
        names.sort();
        names
    }

    /// A script's path as one from the aircraft's folder, if it leads there.
    pub(super) fn inside(&self, path: &str) -> Option<String> {
        let home = if is_absolute(path) {
            &normalized(&self.folder.to_string_lossy())
        } else {
            &self.home
        };
        let path = normalized(path);
        let (start, rest) = path.split_at_checked(home.len())?;
        (start.to_lowercase() == home.to_lowercase()).then_some(rest.strip_prefix('/')?.into())
    }

    fn key(&self, path: &str) -> String {
        let inside = self.inside(path).map(|inside| format!("{}/{inside}", self.home));
        inside.unwrap_or_else(|| normalized(path)).to_lowercase()
    }

    pub(super) fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        const ABSENT: &str = "there is no such file in the aircraft's folder";
        if let Some(written) = self.written.get(&self.key(path)) {
            return Ok(written.clone().ok_or(ABSENT)?);
        }
        let (found, _) = self.inside(path).and_then(|inside| self.find(&inside)).ok_or(ABSENT)?;
        file::read_up_to(&found, LARGEST_FILE).map_err(|error| error.message().into())
    }

    /// Replaces or removes a file, in memory. Returns how many more bytes are then in use.
    pub(super) fn replace(&mut self, path: &str, content: Option<Vec<u8>>) -> isize {
        let key = self.key(path);
        let size = |content: &Option<Vec<u8>>| {
            (key.len() + 64 + content.as_ref().map_or(0, Vec::len)) as isize
        };
        size(&content) - self.written.insert(key.clone(), content).as_ref().map_or(0, size)
    }

    /// Writes into a file that [`replace`](Self::replace) has made, at most at its end. Returns how
    /// many bytes it grew by.
    pub(super) fn write(&mut self, path: &str, offset: usize, bytes: &[u8]) -> isize {
        let key = self.key(path);
        let Some(Some(content)) = self.written.get_mut(&key) else { return 0 };
        let old_len = content.len();
        let start = offset.min(content.len());
        content.splice(start..old_len.min(start + bytes.len()), bytes.iter().copied());
        (content.len() - old_len) as isize
    }
}
