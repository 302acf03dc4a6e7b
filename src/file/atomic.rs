//! Writing a file whole or not at all.

use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, ErrorKind};

/// The temporary files that exist now. Whoever holds the lock cannot be interrupted by
/// [`remove_temporary_files`].
static TEMPORARY_FILES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn temporary_files() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    TEMPORARY_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every unfinished file, for a process that is about to exit. It waits for a
/// [`commit_all`] that is under way, and no file can be begun or committed afterwards.
pub(crate) fn remove_temporary_files() {
    let files = temporary_files();
    for path in files.iter() {
        let _ = std::fs::remove_file(path);
    }
    std::mem::forget(files);
}

/// A file that takes its name only once it is complete, so that nobody reads half of it.
pub(crate) struct AtomicFile {
    writer: BufWriter<File>,
    staged: StagedFile,
}

/// A temporary file beside its destination. It is deleted if it is dropped uncommitted.
pub(crate) struct StagedFile {
    temporary: PathBuf,
    destination: PathBuf,
    /// Whether it has the owner and the group of the file that it will replace.
    keeps_owner: bool,
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl AtomicFile {
    pub(crate) fn new(path: &Path) -> Result<Self, Error> {
        let refuse = |cause| Err(Error::new(ErrorKind::Io, cause).in_file(path));
        match path.metadata() {
            Ok(old) if !old.is_file() => return refuse("this is not a file that can be replaced"),
            Ok(old) if old.permissions().readonly() => return refuse("the file is read-only"),
            _ => {}
        }
        // A link stays a link, and what it leads to is replaced.
        let target = path.canonicalize().ok().filter(|_| path.is_symlink());
        let destination = target.unwrap_or(path.into());
        let folder = destination.with_file_name(".");
        if !folder.is_dir() {
            return refuse("its folder does not exist");
        }

        let mut files = temporary_files();
        let created = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
        // The library's own message would name the temporary file.
        let (file, temporary) = created
            .and_then(|file| Ok(file.keep()?))
            .map_err(|error| Error::from(io::Error::from(error.kind())).in_file(path))?;
        files.insert(temporary.clone());
        let staged = StagedFile { temporary, destination, keeps_owner: true };
        Ok(Self { writer: BufWriter::new(file), staged })
    }

    /// Makes or replaces a file.
    pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
        let mut file = Self::new(path)?;
        file.write_all(bytes).map_err(|error| Error::from(error).in_file(path))?;
        file.commit()
    }

    /// Puts it on the disk, with the owner and the permissions of the file that it will replace.
    pub(crate) fn stage(mut self) -> Result<StagedFile, Error> {
        let mut complete = || {
            self.writer.flush()?;
            let file = self.writer.get_ref();
            if let Ok(old) = self.staged.destination.metadata() {
                self.staged.keeps_owner = copy_owner(&old, file).is_ok();
                file.set_permissions(old.permissions())?;
            }
            file.sync_all()
        };
        complete().map_err(|error| Error::from(error).in_file(&self.staged.destination))?;
        Ok(self.staged)
    }

    pub(crate) fn commit(self) -> Result<(), Error> {
        commit_all(&[self.stage()?]).map_err(|(_, error)| error)
    }
}

impl StagedFile {
    /// New content for one of the user's own files, which must keep its owner.
    pub(crate) fn in_place_of(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let mut output = AtomicFile::new(path)?;
        output.write_all(bytes).map_err(|error| Error::from(error).in_file(path))?;
        let staged = output.stage()?;
        if !staged.keeps_owner {
            let cause = "it belongs to another user or group, which a new file cannot be given";
            return Err(Error::new(ErrorKind::Io, cause).in_file(path));
        }
        Ok(staged)
    }
}

/// Replaces one of the user's own files, unless it no longer holds the `old` bytes.
pub(crate) fn replace(path: &Path, old: &[u8], new: &[u8]) -> Result<(), Error> {
    let staged = StagedFile::in_place_of(path, new)?;
    if super::read_up_to(path, old.len() as u64).ok().as_deref() != Some(old) {
        return Err(Error::new(ErrorKind::Io, "it has changed since it was read").in_file(path));
    }
    commit_all(&[staged]).map_err(|(_, error)| error)
}

#[cfg(unix)]
fn copy_owner(old: &Metadata, file: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let new = file.metadata()?;
    if (new.uid(), new.gid()) == (old.uid(), old.gid()) {
        return Ok(());
    }
    fchown(file, Some(old.uid()), Some(old.gid()))
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) -> io::Result<()> {
    Ok(())
}

/// Moves each file into place. An error comes with the number of files that were moved before it.
pub(crate) fn commit_all(files: &[StagedFile]) -> Result<(), (usize, Error)> {
    let mut pending = temporary_files();
    for (done, StagedFile { temporary, destination, .. }) in files.iter().enumerate() {
        std::fs::rename(temporary, destination)
            .map_err(|error| (done, Error::from(error).in_file(destination)))?;
        pending.remove(temporary);
    }
    Ok(())
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        let mut pending = temporary_files();
        if pending.remove(&self.temporary) {
            let _ = std::fs::remove_file(&self.temporary);
        }
    }
}
