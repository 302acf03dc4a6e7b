//! The user's X-Plane folder, and the catalogues in it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::file;
use crate::base::text::{self, quote};
use crate::dataref::{Catalogue, split_index};
use crate::formats::lights::Lights;
use crate::{Error, ErrorKind};

pub(crate) const DATAREFS: &str = "Resources/plugins/DataRefs.txt";
pub(crate) const COMMANDS: &str = "Resources/plugins/Commands.txt";
pub(crate) const LIGHTS: &str = "Resources/bitmaps/world/lites/lights.txt";
/// Where a project keeps what it needs of the lists, laid out as in X-Plane's own folder.
pub(crate) const SAVED_COPY: &str = ".objanim/xplane";
/// Only a saved copy has this. It lists the names that the project used, and that X-Plane did not have.
pub(crate) const ABSENT: &str = "absent.txt";

/// Each catalogue is absent if its file is.
#[derive(Debug, Clone, Default)]
pub(crate) struct XPlane {
    pub(crate) datarefs: Option<Catalogue>,
    pub(crate) commands: Option<Catalogue>,
    pub(crate) lights: Option<Lights>,
    /// Of a saved copy: the names that X-Plane is known to lack.
    absent: Option<HashSet<String>>,
}

/// The first folder at or above `path` for which `find` gives something.
fn find_above(path: &Path, find: impl Fn(&Path) -> Option<PathBuf>) -> Option<PathBuf> {
    let folders = [std::path::absolute(path).ok(), path.canonicalize().ok()];
    folders.iter().flatten().flat_map(|path| path.ancestors()).find_map(find)
}

impl XPlane {
    /// The X-Plane folder that a path lies in.
    pub(crate) fn above(path: &Path) -> Option<PathBuf> {
        find_above(path, |folder| Self::is_at(folder).then(|| folder.into()))
    }

    /// The copy of the lists that the project around a path has saved.
    pub(crate) fn saved_for(path: &Path) -> Option<PathBuf> {
        find_above(path, |folder| Some(folder.join(SAVED_COPY)).filter(|copy| Self::is_saved(copy)))
    }

    /// The lists for a path when none are named.
    pub(crate) fn around(path: &Path) -> Option<PathBuf> {
        Self::above(path).or_else(|| Self::saved_for(path))
    }

    /// The newest X-Plane of which its installer has left a record.
    pub(crate) fn installed() -> Option<PathBuf> {
        let records = match std::env::consts::OS {
            "windows" => std::env::var_os("LOCALAPPDATA")?.into(),
            "macos" => std::env::home_dir()?.join("Library/Preferences"),
            _ => std::env::home_dir()?.join(".x-plane"),
        };
        [12, 11].into_iter().find_map(|version| {
            let record = records.join(format!("x-plane_install_{version}.txt"));
            let record = file::read_text(&record).ok()?;
            text::lines(&record).map(|line| line.trim().into()).find(|at: &PathBuf| Self::is_at(at))
        })
    }

    /// The type of one of the simulator's datarefs, or of the array that it is an element of.
    pub(crate) fn type_of(&self, name: &str) -> Option<crate::dataref::Type> {
        self.datarefs.as_ref()?.resolve(name)?.0.ty
    }

    pub(crate) fn is_at(folder: &Path) -> bool {
        folder.join(DATAREFS).is_file()
    }

    pub(crate) fn is_saved(folder: &Path) -> bool {
        folder.join(ABSENT).is_file()
    }

    pub(crate) fn is_a_saved_copy(&self) -> bool {
        self.absent.is_some()
    }

    /// What to say if this is a saved copy, and cannot tell whether X-Plane has a name that it does not list.
    pub(crate) fn doubt(&self, name: &str) -> Option<String> {
        let base = split_index(name).0;
        let mut lists = self.datarefs.iter().chain(&self.commands);
        if self.absent.as_ref()?.contains(base) || lists.any(|list| list.resolve(base).is_some()) {
            return None;
        }
        Some(format!(
            "the saved copy of X-Plane's lists lacks {}; if that is spelt right, run `objanim init --lists` where X-Plane is installed",
            quote(name)
        ))
    }

    /// A sentence on a name that is not listed. `noun` says what it should be, such as `dataref`.
    pub(crate) fn lacks(&self, noun: &str, name: &str) -> String {
        self.doubt(name).unwrap_or_else(|| format!("X-Plane has no {noun} {}", quote(name)))
    }

    pub(crate) fn open(folder: &Path) -> Result<Self, Error> {
        fn load<T>(path: PathBuf, open: fn(&Path) -> Result<T, Error>) -> Result<Option<T>, Error> {
            path.exists().then(|| open(&path)).transpose()
        }
        if ![DATAREFS, COMMANDS, LIGHTS].iter().any(|file| folder.join(file).exists()) {
            let message = format!("this is not an X-Plane folder: it has no `{DATAREFS}`");
            return Err(Error::new(ErrorKind::Io, message).in_file(folder));
        }
        let (datarefs, (commands, lights)) = rayon::join(
            || load(folder.join(DATAREFS), Catalogue::open),
            || {
                (
                    load(folder.join(COMMANDS), Catalogue::open),
                    load(folder.join(LIGHTS), Lights::open),
                )
            },
        );
        let absent = load(folder.join(ABSENT), file::read_text)?;
        let absent = absent.map(|names| text::lines(&names).map(String::from).collect());
        Ok(Self { datarefs: datarefs?, commands: commands?, lights: lights?, absent })
    }
}
