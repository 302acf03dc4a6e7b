//! Writing a file whole or not at all.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind};

/// A file that takes its name only once it is complete, so that nobody reads half of it.
pub(crate) struct AtomicFile {
    path: PathBuf,
    file: std::io::BufWriter<tempfile::NamedTempFile>,
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.file.flush()
    }
}

impl AtomicFile {
    pub(crate) fn new(path: &Path) -> Result<Self, Error> {
        let refuse = |cause| Err(Error::new(ErrorKind::Io, cause).in_file(path));
        match path.metadata() {
            Ok(it) if !it.is_file() => return refuse("this is not a file that can be replaced"),
            Ok(it) if it.permissions().readonly() => return refuse("the file is read-only"),
            _ => {}
        }
        // A link stays a link, and what it leads to is replaced.
        let real = path.canonicalize().ok().filter(|_| path.is_symlink());
        let path = real.as_deref().unwrap_or(path);
        let folder =
            path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if !folder.is_dir() {
            return refuse("its folder does not exist");
        }
        let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
        let file =
            file.map_err(|error| Error::from(std::io::Error::from(error.kind())).in_file(path))?;
        Ok(Self { path: path.into(), file: std::io::BufWriter::new(file) })
    }

    /// Puts it on the disk with the permissions of the file that it will replace, and closes it.
    pub(crate) fn seal(mut self) -> Result<Sealed, Error> {
        let mut seal = || {
            self.file.flush()?;
            let file = self.file.get_ref().as_file();
            std::fs::metadata(&self.path)
                .map_or(Ok(()), |it| file.set_permissions(it.permissions()))?;
            file.sync_all()
        };
        seal().map_err(|error| Error::from(error).in_file(&self.path))?;
        Ok(Sealed { path: self.path, file: self.file.into_parts().0.into_temp_path() })
    }

    pub(crate) fn finish(self) -> Result<(), Error> {
        self.seal()?.finish()
    }
}

/// A [`AtomicFile`] that only needs its name.
pub(crate) struct Sealed {
    path: PathBuf,
    file: tempfile::TempPath,
}

impl Sealed {
    pub(crate) fn finish(self) -> Result<(), Error> {
        self.file.persist(&self.path).map_err(|error| Error::from(error.error).in_file(&self.path))
    }
}
