//! New content that waits beside its file, so that the file changes whole or not at all.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::SystemTime;

use crate::base::lock;
use crate::base::{file, text};
use crate::{Error, ErrorKind};

/// The temporary files and folders that exist now. Whoever holds the lock cannot be interrupted by
/// [`remove_temporary_files`].
static TEMPORARY_FILES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

pub(super) fn temporary_files() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    lock(&TEMPORARY_FILES)
}

/// Deletes every unfinished file, for a process that is about to exit. It waits for a
/// [`commit`] that is under way, and no file can be staged or committed afterwards.
pub(crate) fn remove_temporary_files() {
    let files = temporary_files();
    for path in files.iter() {
        let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
    }
    std::mem::forget(files);
}

/// What a file held at one moment.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Fingerprint {
    length: u64,
    checksum: u32,
}

impl Fingerprint {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self { length: bytes.len() as u64, checksum: crc32fast::hash(bytes) }
    }

    pub(crate) fn is_in(self, path: &Path) -> bool {
        file::read_up_to(path, self.length).is_ok_and(|bytes| Self::of(&bytes) == self)
    }
}

impl std::fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {:08x}", self.length, self.checksum)
    }
}

/// What must be at the destination when the new content takes its place.
#[derive(Debug, Clone, Copy)]
pub(super) enum ExpectedFile {
    Nothing,
    Content(Fingerprint),
    Anything,
}

/// A temporary file beside its destination. It is deleted if it is dropped uncommitted.
#[derive(Debug)]
pub(crate) struct Staged {
    temporary: PathBuf,
    destination: PathBuf,
    expected: ExpectedFile,
    /// A renamed file would lose the old one's hard links, owner or attributes, so the content is
    /// copied into the old file instead.
    is_copied: bool,
}

/// Refuses a path at which no file can be written.
pub(super) fn check_destination(path: &Path) -> Result<(), Error> {
    let cause = match path.metadata() {
        Ok(old) if !old.is_file() => "this is not a file that can be replaced",
        Ok(old) if old.permissions().readonly() => "the file is read-only",
        Err(_) if path.is_symlink() => "this is a link that leads nowhere",
        Err(_) if !path.with_file_name(".").is_dir() => "its folder does not exist",
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::Io, cause).in_file(path))
}

impl Staged {
    pub(super) fn new(path: &Path, bytes: &[u8], expected: ExpectedFile) -> Result<Self, Error> {
        check_destination(path)?;
        Self::create(path, bytes, expected).map_err(|error| Error::from(error).in_file(path))
    }

    fn create(path: &Path, bytes: &[u8], expected: ExpectedFile) -> io::Result<Self> {
        // A link stays a link, and what it leads to is replaced.
        let destination = if path.is_symlink() { path.canonicalize()? } else { path.into() };
        let mut files = temporary_files();
        let folder = destination.with_file_name(".");
        let created = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
        // The library's own message would name the temporary file.
        let (mut file, temporary) = created
            .and_then(|file| Ok(file.keep()?))
            .map_err(|error| io::Error::from(error.kind()))?;
        files.insert(temporary.clone());
        drop(files);

        let mut staged = Self { temporary, destination, expected, is_copied: false };
        if let Ok(old) = staged.destination.metadata() {
            staged.is_copied = take_identity(&staged.destination, &file).is_err();
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(staged)
    }

    fn is_as_expected(&self) -> bool {
        match self.expected {
            ExpectedFile::Nothing => !self.destination.exists(),
            ExpectedFile::Content(fingerprint) => fingerprint.is_in(&self.destination),
            ExpectedFile::Anything => true,
        }
    }

    fn modified(&self) -> Option<SystemTime> {
        let is_watched = !matches!(self.expected, ExpectedFile::Anything);
        is_watched.then(|| self.destination.metadata().ok()?.modified().ok())?
    }

    fn changed(&self) -> Error {
        Error::new(ErrorKind::Io, "it has changed since it was read").in_file(&self.destination)
    }

    fn put_in_place(&self, pending: &mut BTreeSet<PathBuf>) -> io::Result<()> {
        if !self.is_copied {
            std::fs::rename(&self.temporary, &self.destination)?;
            pending.remove(&self.temporary);
            return Ok(());
        }
        let mut file = File::options().write(true).open(&self.destination)?;
        let mut copy = || {
            let length = io::copy(&mut File::open(&self.temporary)?, &mut file)?;
            file.set_len(length)?;
            file.sync_all()
        };
        copy().map_err(|error| {
            // The file may be half old and half new, so the only whole copy must stay.
            pending.remove(&self.temporary);
            io::Error::other(format!("{error}; the new content is in {}", self.temporary.display()))
        })
    }
}

/// Gives `new` the owner and the extended attributes of `old`. It fails if `old` has hard links.
#[cfg(unix)]
fn take_identity(old: &Path, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    use xattr::FileExt;

    let metadata = old.metadata()?;
    if metadata.nlink() > 1 {
        return Err(io::ErrorKind::TooManyLinks.into());
    }
    fchown(new, Some(metadata.uid()), Some(metadata.gid()))?;
    for name in xattr::list(old).into_iter().flatten() {
        new.set_xattr(&name, &xattr::get(old, &name)?.unwrap_or_default())?;
    }
    Ok(())
}

#[cfg(not(unix))]
fn take_identity(_: &Path, _: &File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Puts each file in place. None is, unless every destination is still as it was expected.
pub(crate) fn commit(files: &[Staged]) -> Result<(), Error> {
    // Comparing many files takes a while, and the time of a save shows one that is made meanwhile.
    let times = Vec::from_iter(files.iter().map(Staged::modified));
    if let Some(changed) = files.iter().find(|file| !file.is_as_expected()) {
        return Err(changed.changed());
    }
    let mut pending = temporary_files();
    for (done, (file, time)) in files.iter().zip(times).enumerate() {
        let result = if file.modified() == time {
            file.put_in_place(&mut pending).map_err(Error::from)
        } else {
            Err(file.changed())
        };
        if let Err(mut error) = result {
            if done > 0 {
                let before = text::plural(done, "file");
                error = error.followed_by(&format!("; {before} changed before it"));
            }
            return Err(error.in_file(&file.destination));
        }
    }
    Ok(())
}

impl Drop for Staged {
    fn drop(&mut self) {
        let mut pending = temporary_files();
        if pending.remove(&self.temporary) {
            let _ = std::fs::remove_file(&self.temporary);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_between_staging_and_committing_stops_every_file() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a", "b"].map(|name| folder.path().join(name));
        let staged = paths.each_ref().map(|path| {
            std::fs::write(path, "old").unwrap();
            Staged::new(path, b"new", ExpectedFile::Content(Fingerprint::of(b"old"))).unwrap()
        });
        std::fs::write(&paths[1], "own").unwrap();
        assert_eq!(commit(&staged).unwrap_err().message(), "it has changed since it was read");
        drop(staged);
        assert_eq!(paths.map(|path| std::fs::read_to_string(path).unwrap()), ["old", "own"]);
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }

    #[test]
    fn a_file_that_appears_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        let staged = Staged::new(&path, b"new", ExpectedFile::Nothing).unwrap();
        std::fs::write(&path, "own").unwrap();
        assert!(commit(&[staged]).is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"own");
    }

    #[cfg(unix)]
    #[test]
    fn hard_links_and_extended_attributes_outlast_a_replacement() {
        let folder = tempfile::tempdir().unwrap();
        let [linked, link, tagged] = ["a", "b", "c"].map(|name| folder.path().join(name));
        std::fs::write(&linked, "old and long").unwrap();
        std::fs::hard_link(&linked, &link).unwrap();
        std::fs::write(&tagged, "old").unwrap();
        // Some file systems have no attributes to keep.
        let tag = xattr::set(&tagged, "user.tag", b"red").ok().map(|()| b"red".to_vec());
        let stage = |path| Staged::new(path, b"new", ExpectedFile::Anything).unwrap();
        commit(&[stage(&linked), stage(&tagged)]).unwrap();
        assert_eq!(std::fs::read(&link).unwrap(), b"new");
        assert_eq!(xattr::get(&tagged, "user.tag").ok().flatten(), tag);
    }
}
