//! A project's `objanim.toml`.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::excludes::Excludes;
use super::xplane::XPlane;
use crate::toml_file::Toml;
use crate::{Error, Severity};

/// What an `objanim.toml` says, with its paths resolved against its own folder.
#[derive(Debug, Default)]
pub(crate) struct ProjectSettings {
    /// The file, unless these are the defaults.
    pub(crate) path: Option<PathBuf>,
    pub(crate) xplane: Option<PathBuf>,
    /// Whether the commands that pose an aircraft run its scripts.
    pub(crate) scripts: bool,
    pub(crate) excludes: Excludes,
    pub(crate) check: CheckTable,
    /// Each name of a rule or a group in `check`, with its line.
    pub(crate) rule_names: Vec<(String, u32)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    xplane: Option<PathBuf>,
    #[serde(default)]
    scripts: bool,
    #[serde(default)]
    check: CheckTable,
}

/// `[check]`
#[derive(Debug, Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct CheckTable {
    pub(crate) datarefs: Vec<PathBuf>,
    pub(crate) plugins: Vec<PathBuf>,
    pub(crate) select: Vec<Spanned<String>>,
    pub(crate) ignore: Vec<Spanned<String>>,
    pub(crate) severity: IndexMap<Spanned<String>, Severity>,
    exclude: Vec<Spanned<String>>,
    pub(crate) baseline: Option<PathBuf>,
    pub(crate) strict: bool,
    pub(crate) only_loaded: bool,
}

impl ProjectSettings {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let toml = Toml::read(path)?;
        let File { mut xplane, scripts, mut check } = toml.parse()?;
        let paths = check.datarefs.iter_mut().chain(&mut check.plugins).chain(&mut check.baseline);
        for path in paths.chain(&mut xplane) {
            *path = toml.beside(&path);
        }
        let mut excludes = Excludes::default();
        for pattern in &check.exclude {
            let added = excludes.add(&toml.beside("."), pattern.get_ref());
            added.map_err(|error| toml.blame(pattern, error))?;
        }
        let names = check.select.iter().chain(&check.ignore).chain(check.severity.keys());
        let rule_names =
            names.map(|name| (name.to_string(), toml.line(name.span().start))).collect();
        Ok(Self { path: Some(path.into()), xplane, scripts, excludes, check, rule_names })
    }

    /// The nearest `objanim.toml` at or above `path`, or else the defaults. Unless the file names an
    /// X-Plane folder, the one that `path` lies in is used.
    pub(crate) fn discover(path: &Path) -> Result<Self, Error> {
        let mut settings = match Self::nearest(path) {
            Some(file) => Self::open(&file)?,
            None => Self::default(),
        };
        settings.xplane = settings.xplane.or_else(|| XPlane::above(path));
        Ok(settings)
    }

    pub(crate) fn nearest(path: &Path) -> Option<PathBuf> {
        Self::places(path).into_iter().find(|file| file.is_file())
    }

    /// Where an `objanim.toml` for `path` could be, the nearest first.
    pub(crate) fn places(path: &Path) -> Vec<PathBuf> {
        let Ok(path) = path.canonicalize() else { return Vec::new() };
        path.ancestors().map(|folder| folder.join("objanim.toml")).collect()
    }
}
