//! The files that scripts see: their aircraft's folder to read, and memory to write to.
//!
//! A script's relative path starts at the X-Plane folder, in which the aircraft seems to lie
//! wherever it really is. No path is ever opened for writing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::project::{Finder, XPlane, is_absolute};
use crate::{Error, file};

/// The largest file that a script can read.
const LARGEST_FILE: u64 = 16 << 20;

#[derive(Debug, Default)]
pub(super) struct Files {
    /// The aircraft's folder as the user named it, for messages.
    pub(super) shown: PathBuf,
    /// The same with links resolved. Nothing outside it is read.
    folder: PathBuf,
    /// The same as scripts see it, from the X-Plane folder and with no closing slash.
    pub(super) home: String,
    finder: Finder,
    /// By lower-case path. `None` is a file that was removed.
    written: HashMap<String, Option<Vec<u8>>>,
}

impl Files {
    pub(super) fn new(shown: &Path) -> Result<Self, Error> {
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
            ..Self::default()
        })
    }

    /// The file or folder that a path from the aircraft's folder names, unless it lies outside.
    fn find(&self, relative: &str) -> Option<PathBuf> {
        let found = self.finder.find(&self.folder, relative)?.path.canonicalize().ok()?;
        found.starts_with(&self.folder).then_some(found)
    }

    pub(super) fn has(&self, relative: &str) -> bool {
        self.find(relative).is_some()
    }

    /// Whether a script's path names a file that it can read.
    pub(super) fn is_file(&self, path: &str) -> bool {
        let on_disk = || {
            self.inside(path)
                .and_then(|inside| self.find(&inside))
                .is_some_and(|found| found.is_file())
        };
        self.written.get(&self.key(path)).map_or_else(on_disk, Option::is_some)
    }

    /// The names in a folder of the aircraft, sorted.
    pub(super) fn list(&self, relative: &str) -> Vec<String> {
        let entries = self.find(relative).and_then(|folder| folder.read_dir().ok());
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
        Some(rest.strip_prefix('/').filter(|_| start.to_lowercase() == home.to_lowercase())?.into())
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
        let found = self.inside(path).and_then(|inside| self.find(&inside)).ok_or(ABSENT)?;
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
        let (old_len, start) = (content.len(), offset.min(content.len()));
        content.splice(start..old_len.min(start + bytes.len()), bytes.iter().copied());
        (content.len() - old_len) as isize
    }
}

/// With single slashes between its parts, and no `.`. A `..` stays only where it leaves the start.
fn normalized(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\', ':']) {
        match part {
            "" | "." | "?" => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
