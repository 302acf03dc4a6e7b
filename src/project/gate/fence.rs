//! Edits of the user's own files, which stay inside what the user named.

use std::path::{Path, PathBuf};

use super::staged::{ExpectedFile, Fingerprint, Staged, commit};
use crate::base::file::has_extension;
use crate::{Error, ErrorKind};

/// The canonical files and folders in which a command may edit.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fence(Vec<PathBuf>);

impl Fence {
    /// An `.acf` stands for its folder.
    pub(crate) fn around(named: &[impl AsRef<Path>]) -> Self {
        let real = named.iter().filter_map(|path| Self::extent(path.as_ref()).canonicalize().ok());
        Self(real.collect())
    }

    /// The file or the folder that a named path stands for.
    pub(crate) fn extent(named: &Path) -> &Path {
        match named.parent() {
            Some(folder) if has_extension(named, "acf") && named.is_file() => {
                if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
            }
            _ => named,
        }
    }

    /// Whether it lies inside, once every link is followed.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.0.iter().any(|named| real.starts_with(named)))
    }

    /// Puts the `new` content beside a file. It can be [committed](commit) while the file holds `old`.
    pub(crate) fn stage(&self, path: &Path, old: Fingerprint, new: &[u8]) -> Result<Staged, Error> {
        if !self.contains(path) {
            let cause = "it lies outside the folder that was named";
            return Err(Error::new(ErrorKind::Io, cause).in_file(path));
        }
        Staged::new(path, new, ExpectedFile::Content(old))
    }

    pub(crate) fn edit(&self, path: &Path, old: &[u8], new: &[u8]) -> Result<(), Error> {
        commit(&[self.stage(path, Fingerprint::of(old), new)?])
    }
}
