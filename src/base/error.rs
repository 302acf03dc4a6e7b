//! The error that every reader returns, and the severity of lesser trouble.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// An input that cannot be used at all. It prints as `file:line: cause`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    line: Option<u32>,
    message: String,
}

/// Why an input cannot be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system refused: no such file, no permission, a full disk.
    Io,
    /// The file is another program's, and only shares the extension: a Wavefront model, say.
    Foreign,
    /// The file is X-Plane's, in a version that is not read: OBJ7, or a binary `.acf`.
    Unsupported,
    /// The content is wrong.
    Invalid,
    /// A plugin publishes a name that has an owner already.
    Clash,
    /// Plugins read each other in a circle, so that none can go first.
    Circle,
    /// The request does not suit its input: a clip is asked of an object, say.
    Usage,
    /// An output would replace a file that may hold somebody's work. The option `force` allows that.
    Exists,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, path: None, line: None, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// The same error, as a fault of the request rather than of its input.
    pub(crate) fn into_usage(self) -> Self {
        Self { kind: ErrorKind::Usage, ..self }
    }

    /// Names the file, unless a more exact one is named already.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.path.get_or_insert_with(|| path.to_owned());
        self
    }

    /// Names the line, unless one is named already or the error lies in another file.
    pub(crate) fn at_line(mut self, line: u32) -> Self {
        if self.path.is_none() {
            self.line.get_or_insert(line);
        }
        self
    }

    pub(crate) fn followed_by(mut self, text: &str) -> Self {
        self.message.push_str(text);
        self
    }

    /// What kind of trouble this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file at fault, if the input came from one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// The cause, without file and line.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}:{line}: ", path.display())?,
            (Some(path), None) => write!(f, "{}: ", path.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string())
    }
}

/// How much a fault or a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// Very likely a mistake.
    Warning,
    /// Certainly broken.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

impl Error {
    /// The same for errors that differ only in a number in their message.
    pub(crate) fn identity(&self) -> String {
        match self.line() {
            Some(line) => {
                format!("{:?}:{line}:{}", self.path(), self.message().replace(char::is_numeric, ""))
            }
            None => self.to_string(),
        }
    }
}
