//! Reading and writing whole files, with errors that name file and line.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::{Error, ErrorKind, text};

/// The limit for every text format but objects. The largest real `.acf` files are a few megabytes.
const LARGEST_TEXT: u64 = 256 << 20;

/// Reads a regular file of at most `limit` bytes into `bytes`. A pipe or a device, which might
/// never end, is refused unopened.
pub(crate) fn read_into(path: &Path, limit: u64, bytes: &mut Vec<u8>) -> Result<(), Error> {
    let mut read = || {
        let metadata = std::fs::metadata(path)?;
        if !metadata.is_file() {
            let what = if metadata.is_dir() { "a folder" } else { "a pipe or a device" };
            return Err(Error::new(ErrorKind::Io, format!("this is {what}, not a file")));
        }
        if metadata.len() > limit {
            return Err(Error::invalid(format!(
                "the file is over the limit of {} MB",
                limit / 1_000_000
            )));
        }
        bytes.clear();
        bytes.reserve(metadata.len() as usize + 1);
        File::open(path)?.take(limit).read_to_end(bytes)?;
        Ok(())
    };
    read().map_err(|error| error.in_file(path))
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    read_into(path, LARGEST_TEXT, &mut bytes).map(|()| bytes)
}

/// Reads a text file, however it was saved.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    Ok(text::decode(&read(path)?).into_owned())
}

/// `expected` completes "the file must hold".
pub(crate) fn parse_json<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    expected: &str,
) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let message = format!("{cause}; the file must hold {expected}");
        Error::invalid(message).at_line(error.line().max(1) as u32).in_file(path)
    })
}

/// A file that takes its name only once it is complete, so that nobody reads half of it.
pub(crate) struct Draft {
    path: PathBuf,
    file: std::io::BufWriter<tempfile::NamedTempFile>,
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.file.flush()
    }
}

impl Draft {
    pub(crate) fn new(path: &Path) -> Result<Self, Error> {
        if path.metadata().is_ok_and(|it| !it.is_file()) {
            return Err(
                Error::new(ErrorKind::Io, "this is not a file that can be replaced").in_file(path)
            );
        }
        // A link stays a link, and what it leads to is replaced.
        let real = path.canonicalize().ok().filter(|_| path.is_symlink());
        let path = real.as_deref().unwrap_or(path);
        let folder =
            path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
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

/// A [`Draft`] that only needs its name.
pub(crate) struct Sealed {
    path: PathBuf,
    file: tempfile::TempPath,
}

impl Sealed {
    pub(crate) fn finish(self) -> Result<(), Error> {
        self.file.persist(&self.path).map_err(|error| Error::from(error.error).in_file(&self.path))
    }
}

/// The files in a folder and below that are wanted, in order. Links are followed, but a file
/// comes once. A path that is no folder is its own result.
pub(crate) fn find(path: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Error> {
    if !path.metadata().map_err(|error| Error::from(error).in_file(path))?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let (mut found, mut seen) = (Vec::new(), std::collections::HashSet::new());
    let entries = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    // Names that start with `._` are macOS's metadata.
    let is_own = |it: &walkdir::DirEntry| {
        it.file_name() != ".git" && !it.file_name().as_encoded_bytes().starts_with(b"._")
    };
    for entry in entries.filter_entry(|it| {
        is_own(it) && it.path().canonicalize().map_or(true, |real| seen.insert(real))
    }) {
        match entry {
            Ok(entry) => {
                found.extend(Some(entry.into_path()).filter(|it| is_wanted(it) && !it.is_dir()))
            }
            Err(error) => {
                let at = error.path().unwrap_or(path).to_owned();
                let error = error.into_io_error().filter(|_| is_wanted(&at) || at.is_dir());
                error.map_or(Ok(()), |error| Err(Error::from(error).in_file(&at)))?;
            }
        }
    }
    Ok(found)
}

/// Whether a path ends in `.extension`, in any letter case.
pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Whether two paths lead to one existing file.
pub(crate) fn is_same(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// A CSV cell that a spreadsheet will not take for a formula.
pub(crate) fn inert(text: &str) -> String {
    let text = text::printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.into()
    }
}
