//! Reading and writing whole files, with errors that name file and line.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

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

/// A TOML file, kept so that mistakes found after parsing can name their line.
pub(crate) struct Toml<'a> {
    pub(crate) path: &'a Path,
    text: String,
}

impl<'a> Toml<'a> {
    pub(crate) fn read(path: &'a Path) -> Result<Self, Error> {
        let text = read_text(path)?;
        // TOML has no lone CR, but editors on a Mac once wrote nothing else.
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
        Ok(Self { path, text })
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line =
                text::lines(&self.text).nth(self.line(offset) as usize - 1).unwrap_or_default();
            self.error(offset, format!("{}{}", error.message().trim_end(), toml_hint(line)))
        })
    }

    pub(crate) fn line(&self, offset: usize) -> u32 {
        text::line_at(&self.text, offset)
    }

    pub(crate) fn error(&self, offset: usize, message: impl Into<String>) -> Error {
        Error::invalid(message).at_line(self.line(offset)).in_file(self.path)
    }

    /// A path that the file names, which is relative to the file.
    pub(crate) fn beside(&self, path: impl AsRef<Path>) -> std::path::PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path)
    }
}

/// Names the slips that people who do not program make, which the TOML parser words obscurely.
fn toml_hint(line: &str) -> &'static str {
    let line = line.split('#').next().unwrap_or_default().trim();
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    if line.contains(['\u{201C}', '\u{201D}', '\u{2018}', '\u{2019}']) {
        "; use straight quotes, not curly ones"
    } else if value.contains(',') && value.replacen(',', ".", 1).parse::<f64>().is_ok() {
        "; write the number with a point, not a comma"
    } else if line.contains('/') && !line.contains(['"', '\'']) {
        "; put the name in double quotes"
    } else if value.starts_with('"') && value.contains('\\') {
        "; write paths with `/`, or in single quotes"
    } else {
        ""
    }
}

/// A file that takes its name only once it is complete, so that nobody reads half of it.
pub(crate) struct Draft<'a> {
    path: &'a Path,
    pub(crate) file: std::io::BufWriter<tempfile::NamedTempFile>,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(path: &'a Path) -> Result<Self, Error> {
        let folder =
            path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
        let file =
            file.map_err(|error| Error::from(std::io::Error::from(error.kind())).in_file(path))?;
        Ok(Self { path, file: std::io::BufWriter::new(file) })
    }

    pub(crate) fn finish(mut self) -> Result<(), Error> {
        let path = self.path;
        let finish = || {
            self.file.flush()?;
            let (file, _) = self.file.into_parts();
            if let Ok(metadata) = std::fs::metadata(path) {
                file.as_file().set_permissions(metadata.permissions())?;
            }
            file.as_file().sync_all()?;
            file.persist(path).map(drop).map_err(|error| error.error)
        };
        finish().map_err(|error| Error::from(error).in_file(path))
    }
}

/// Whether a path ends in `.extension`, in any letter case.
pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
