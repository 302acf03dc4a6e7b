//! A private folder, for programs that objanim carries inside itself or for a revision. It goes when it is dropped.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use super::staged::temporary_files;

pub(crate) struct ScratchFolder {
    /// It is locked for as long as this lives, which other processes can wait on. It must close before Windows lets the
    /// folder go.
    _lock: File,
    folder: tempfile::TempDir,
}

impl ScratchFolder {
    pub(crate) const LOCK: &str = "lock";

    pub(crate) fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("objanim-").tempdir()?;
        let lock = File::create(folder.path().join(Self::LOCK))?;
        lock.lock()?;
        temporary_files().insert(folder.path().into());
        Ok(Self { folder, _lock: lock })
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn add_program(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        fs::write(self.path(name), bytes)?;
        #[cfg(unix)]
        fs::set_permissions(self.path(name), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        Ok(())
    }

    /// Gives a file a second name, unless it has that already.
    pub(crate) fn add_name(&self, name: &str, other: &str) -> io::Result<()> {
        match fs::hard_link(self.path(name), self.path(other)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            result => result,
        }
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        temporary_files().remove(self.folder.path());
    }
}
