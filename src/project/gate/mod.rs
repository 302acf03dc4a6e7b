//! The one gate through which files are written.
//!
//! An output passes through a [`Gate`]. It replaces a file only if that is an unchanged output of the
//! same kind, which its [`mark`] shows, or if the user forces it. Even then it replaces no input, and
//! nothing of another kind that an aircraft or a pack loads.
//!
//! An edit of the user's own file passes through a [`Fence`]. The file must lie in a folder that the
//! user named, and must still be as it was read.

mod fence;
pub(crate) mod mark;
mod scratch;
mod staged;

use std::fs::File;
use std::path::{Path, PathBuf};

pub(crate) use self::fence::Fence;
use self::mark::Syntax;
pub(crate) use self::scratch::ScratchFolder;
use self::staged::ExpectedFile;
pub(crate) use self::staged::{Fingerprint, Staged, commit, remove_temporary_files};
use super::Package;
use crate::base::file::{self, has_any_extension, has_extension};
use crate::base::finder::{Finder, TEXTURE_FORMATS};
use crate::formats::link::is_picture;
use crate::formats::toml_file::is_test_file;
use crate::obj8::LARGEST_FILE;
use crate::{Error, ErrorKind};

/// What an output is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum OutputKind {
    Picture,
    Catalogue,
    Glb,
    Baseline,
    Coverage,
    /// A baked object, or its texture.
    Bake,
    /// An XLua module or a text plugin.
    Plugin,
    /// A new `sam.xml`. Each of its datarefs has a mark of its own.
    Sam,
    /// An object that comes back from glTF. It may replace the file that it was exported from.
    Rebuilt {
        origin: Option<Fingerprint>,
    },
    Recording,
    Test,
    /// A file of a project's saved copy of X-Plane's lists.
    Lists,
    /// Settings, a workflow or a sample, which the user is meant to edit.
    Template,
}

impl OutputKind {
    /// It keeps one kind of output from being taken for another. A kind without one has no mark.
    fn seed(self) -> Option<String> {
        let seed = match self {
            Self::Picture => "picture",
            Self::Catalogue => "catalogue",
            Self::Glb => "glb",
            Self::Baseline => "baseline",
            Self::Coverage => "coverage",
            Self::Bake => "bake",
            Self::Plugin => "plugin",
            Self::Lists => "lists",
            Self::Rebuilt { origin } => return Some(origin.unwrap_or_default().to_string()),
            Self::Sam | Self::Recording | Self::Test | Self::Template => return None,
        };
        Some(seed.into())
    }

    /// For the kinds whose files may have any name: what an existing file is not, if it is of another kind.
    fn mismatch(self, path: &Path, old: &[u8]) -> Option<&'static str> {
        let holds_tests = || memchr::memmem::find(old, b"[[test]]").is_some();
        let is_other_json = || {
            let json = serde_json::from_slice::<serde_json::Value>(old);
            json.is_ok_and(|json| json["version"] != 1)
        };
        match self {
            Self::Baseline if !has_extension(path, "json") || is_other_json() => Some("a baseline"),
            Self::Coverage if has_any_extension(path, &["toml", "lua", "obj", "acf"]) => {
                Some("a report of coverage")
            }
            Self::Recording if !has_extension(path, "csv") && !old.starts_with(b"time,") => {
                Some("a recording")
            }
            Self::Test if !is_test_file(path) && !holds_tests() => Some("a test"),
            _ => None,
        }
    }

    fn is_for_the_simulator(self) -> bool {
        matches!(self, Self::Bake | Self::Plugin | Self::Template | Self::Rebuilt { .. })
    }
}

/// Decides which files the outputs of one command may replace.
#[derive(Debug, Clone, Default)]
pub(crate) struct Gate {
    force: bool,
    inputs: Vec<PathBuf>,
}

impl Gate {
    pub(crate) fn new(force: bool) -> Self {
        Self { force, inputs: Vec::new() }
    }

    /// Adds files that the command reads.
    pub(crate) fn reading<'a>(mut self, inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        self.inputs.extend(inputs.into_iter().map(PathBuf::from));
        self
    }

    pub(crate) fn is_forced(&self) -> bool {
        self.force
    }

    /// Refuses early what [`stage`](Self::stage) would refuse once the work is done.
    pub(crate) fn admit(&self, path: &Path, kind: OutputKind) -> Result<(), Error> {
        self.judge(path, kind).map(drop)
    }

    /// Marks an output, and puts it beside its path until it is [committed](commit).
    pub(crate) fn stage(
        &self,
        path: &Path,
        kind: OutputKind,
        mut bytes: Vec<u8>,
    ) -> Result<Staged, Error> {
        let is_origin = kind == OutputKind::Rebuilt { origin: Some(Fingerprint::of(&bytes)) };
        if !is_origin
            && !crate::base::text::is_utf16(&bytes)
            && let Some(seed) = kind.seed()
        {
            mark::seal(&mut bytes, syntax(path), &seed);
        }
        Staged::new(path, &bytes, self.judge(path, kind)?)
    }

    pub(crate) fn write(&self, path: &Path, kind: OutputKind, bytes: Vec<u8>) -> Result<(), Error> {
        commit(&[self.stage(path, kind, bytes)?])
    }

    /// Writes the start of a recording, and opens the file for the rest.
    pub(crate) fn begin_recording(&self, path: &Path, start: Vec<u8>) -> Result<File, Error> {
        self.write(path, OutputKind::Recording, start)?;
        File::options().write(true).open(path).map_err(|error| Error::from(error).in_file(path))
    }

    /// Gives what the output may replace.
    fn judge(&self, path: &Path, kind: OutputKind) -> Result<ExpectedFile, Error> {
        staged::check_destination(path)?;
        if !path.exists() {
            return Ok(ExpectedFile::Nothing);
        }
        let refuse = |kind, cause: &str| Err(Error::new(kind, cause).in_file(path));
        if self.reads(path) {
            return refuse(ErrorKind::Usage, "this file is an input, so it is never replaced");
        }
        let old = file::read_up_to(path, LARGEST_FILE);
        if let Ok(old) = &old {
            let fingerprint = Fingerprint::of(old);
            let is_ours = |seed: String| mark::is_intact(old, &seed);
            let is_origin = kind == OutputKind::Rebuilt { origin: Some(fingerprint) };
            if old.is_empty() || is_origin || kind.seed().is_some_and(is_ours) {
                return Ok(ExpectedFile::Content(fingerprint));
            }
        }
        // Writing through a link replaces the file that it leads to.
        let real = path.canonicalize().unwrap_or(path.into());
        if let Some(what) = kind.mismatch(&real, &old.unwrap_or_default()) {
            let cause = format!("this file is not {what}, so it is never replaced by one");
            return refuse(ErrorKind::Usage, &cause);
        }
        if !kind.is_for_the_simulator() && (is_loaded(path) || is_loaded(&real)) {
            let cause = "an aircraft or a scenery pack loads this file, so it is never replaced";
            return refuse(ErrorKind::Usage, cause);
        }
        match kind {
            _ if self.force => Ok(ExpectedFile::Anything),
            OutputKind::Recording | OutputKind::Test | OutputKind::Template => {
                refuse(ErrorKind::Exists, "this file exists already")
            }
            OutputKind::Rebuilt { .. } => refuse(
                ErrorKind::Exists,
                "this file is not known to be the object that the GLB was exported from, as it was then",
            ),
            _ => refuse(
                ErrorKind::Exists,
                "this file is not an output of this command, or has been changed since",
            ),
        }
    }

    fn reads(&self, path: &Path) -> bool {
        let is_input = |form: &PathBuf| self.inputs.iter().any(|input| file::is_same(input, form));
        forms(path).iter().any(is_input)
    }
}

/// A texture is one input in all of its formats, since a PNG beside a DDS is what that was made from.
fn forms(path: &Path) -> Vec<PathBuf> {
    let mut forms = vec![path.to_owned()];
    if is_picture(path) {
        let finder = Finder::default();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        for format in TEXTURE_FORMATS {
            let found = finder.find(&path.with_file_name("."), &format!("{stem}.{format}"));
            forms.extend(found.map(|found| found.path));
        }
    }
    forms
}

fn is_loaded(path: &Path) -> bool {
    let Some(package) = Package::around(path) else { return false };
    forms(path).iter().any(|form| package.loads(&file::in_real_folder(form)))
}

fn syntax(path: &Path) -> Syntax {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        Some("png") => Syntax::Png,
        Some("gif") => Syntax::Gif,
        Some("lua") => Syntax::Comment("-- ", ""),
        Some("html") => mark::MARKUP,
        _ => Syntax::Comment("# ", ""),
    }
}

/// Makes the folder for some outputs, and those above it.
pub(crate) fn make_folder(path: &Path) -> Result<(), Error> {
    std::fs::create_dir_all(path).map_err(|error| Error::from(error).in_file(path))
}
