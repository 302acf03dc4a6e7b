//! A project's `objanim.toml`, with the defaults for all that it and the user leave open.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Declarations;
use super::excludes::Excludes;
use super::xplane::XPlane;
use crate::formats::toml_file::{Spanned, Toml};
use crate::{Error, Severity};

/// What an `objanim.toml` says, with its paths resolved against its own folder.
#[derive(Debug, Default)]
pub(crate) struct Project {
    /// The file, unless these are the defaults.
    pub(crate) path: Option<PathBuf>,
    pub(crate) xplane: Option<PathBuf>,
    /// Whether the commands that pose an aircraft run its scripts.
    pub(crate) scripts: bool,
    /// The aircraft to park in an airport.
    pub(crate) park: Vec<Parking>,
    pub(crate) excludes: Excludes,
    pub(crate) check: CheckTable,
    /// Each name of a rule or a group in `check`, with its line.
    pub(crate) rule_names: Vec<(String, u32)>,
    /// What the text plugins in `check` declare. Whoever can read those fills it in.
    pub(crate) declared: Declarations,
    lists: OnceLock<Result<Arc<Lists>, Error>>,
}

/// The names that exist although no file of the project creates them.
#[derive(Debug, Default)]
pub(crate) struct Lists {
    pub(crate) xplane: XPlane,
    /// What the user has listed for plugins that are not there.
    pub(crate) plugins: Declarations,
}

/// How the stand-in simulator starts an aircraft.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum State {
    /// Every dataref starts at 0, and nothing follows a control by itself.
    Zero,
    /// On the ground with fuel, and with every switch off.
    Cold,
    /// The same, with the batteries, the generators and the avionics switched on.
    #[default]
    Parked,
    /// In a steady cruise, with the gear up and the engines running.
    Flying,
}

impl State {
    /// As files spell it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Zero => "zero",
            Self::Cold => "cold",
            Self::Parked => "parked",
            Self::Flying => "flying",
        }
    }
}

/// An aircraft to park in an airport. It is made from `STAND=FILE.acf`, or from `FILE.acf`. With a stand, the file may
/// also be a character.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
#[serde(from = "String")]
pub struct Parking {
    /// Without one, the aircraft is parked at each stand that has a jetway.
    pub(crate) stand: Option<String>,
    pub(crate) aircraft: PathBuf,
}

impl From<String> for Parking {
    fn from(text: String) -> Self {
        match text.split_once('=') {
            Some((stand, file)) => {
                Self { stand: Some(stand.trim().into()), aircraft: file.trim().into() }
            }
            None => Self { stand: None, aircraft: text.into() },
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct SettingsFile {
    /// The X-Plane folder.
    xplane: Option<PathBuf>,
    /// Whether `check`, and the commands that pose an aircraft, run its scripts.
    #[serde(default)]
    scripts: bool,
    /// The aircraft to park in an airport, each as `STAND=FILE.acf` or `FILE.acf`.
    #[serde(default)]
    park: Vec<Parking>,
    #[serde(default)]
    check: CheckTable,
}

/// `[check]`
#[derive(Debug, Deserialize, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(crate) struct CheckTable {
    /// Lists of the names that absent or compiled plugins publish.
    pub(crate) datarefs: Vec<PathBuf>,
    /// Text plugins, whose names count as published.
    pub(crate) plugins: Vec<PathBuf>,
    /// The rules or groups to run. The default is all.
    pub(crate) select: Vec<Spanned<String>>,
    /// The rules or groups to leave out.
    pub(crate) ignore: Vec<Spanned<String>>,
    /// Other severities for rules or groups.
    pub(crate) severity: IndexMap<Spanned<String>, Severity>,
    /// Patterns of the files and folders to leave out.
    exclude: Vec<Spanned<String>>,
    /// The file of findings that are accepted.
    pub(crate) baseline: Option<PathBuf>,
    /// Whether warnings fail the check too.
    pub(crate) strict: bool,
    /// Whether to pass over the files that X-Plane does not load.
    pub(crate) only_loaded: bool,
}

impl Project {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let toml = Toml::read(path)?;
        let SettingsFile { mut xplane, scripts, mut park, mut check } = toml.parse()?;
        let paths = check.datarefs.iter_mut().chain(&mut check.plugins).chain(&mut check.baseline);
        for path in
            paths.chain(&mut xplane).chain(park.iter_mut().map(|parking| &mut parking.aircraft))
        {
            *path = toml.beside(&path);
        }
        // The folder that one machine has is no use on another.
        xplane.take_if(|folder| !folder.exists() && XPlane::saved_for(path).is_some());
        let mut excludes = Excludes::default();
        for pattern in &check.exclude {
            let added = excludes.add(&toml.beside("."), pattern.get_ref());
            added.map_err(|error| toml.blame(pattern, error))?;
        }
        let names = check.select.iter().chain(&check.ignore).chain(check.severity.keys());
        let rule_names =
            names.map(|name| (name.to_string(), toml.line(name.span().start))).collect();
        let path = Some(path.into());
        Ok(Self { path, xplane, scripts, park, excludes, check, rule_names, ..Self::default() })
    }

    /// The nearest `objanim.toml` at or above `path`, or else the defaults. The X-Plane folder is the
    /// one that is given, or else the one that the file names, or else the one that `path` lies in, or else the
    /// project's saved copy.
    pub(crate) fn of(path: &Path, xplane: Option<&Path>) -> Result<Self, Error> {
        let mut project = match Self::nearest(path) {
            Some(file) => Self::open(&file).map_err(Error::into_usage)?,
            None => Self::default(),
        };
        project.xplane =
            xplane.map(PathBuf::from).or(project.xplane).or_else(|| XPlane::around(path));
        Ok(project)
    }

    /// For one who has settled already which lists to use.
    pub(crate) fn with_lists(xplane: Option<PathBuf>, datarefs: Vec<PathBuf>) -> Self {
        Self { xplane, check: CheckTable { datarefs, ..CheckTable::default() }, ..Self::default() }
    }

    /// They are read on first need.
    pub(crate) fn lists(&self) -> Result<Arc<Lists>, Error> {
        let open = || {
            let xplane = self.xplane.as_deref().map(XPlane::open).transpose()?.unwrap_or_default();
            let mut plugins = self.declared.clone();
            for list in &self.check.datarefs {
                plugins.add_list(list)?;
            }
            Ok(Arc::new(Lists { xplane, plugins }))
        };
        self.lists.get_or_init(|| open().map_err(Error::into_usage)).clone()
    }

    /// Whether scripts run, and in which state, given what the user has asked for.
    pub(crate) fn start(
        &self,
        is_aircraft: bool,
        scripts: Option<bool>,
        state: Option<State>,
    ) -> (bool, Option<State>) {
        let scripts = scripts.unwrap_or(is_aircraft && self.scripts);
        (scripts, state.or(scripts.then_some(State::Parked)))
    }

    pub(crate) fn nearest(path: &Path) -> Option<PathBuf> {
        Self::places(path).into_iter().find(|file| file.is_file())
    }

    /// A project that lies just inside a folder which belongs to none, as an aircraft often does in its repository.
    #[cfg(feature = "cli")]
    pub(crate) fn below(folder: &Path) -> Option<PathBuf> {
        if Self::nearest(folder).is_some() {
            return None;
        }
        let inner = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
        inner.filter(|inner| inner.join("objanim.toml").is_file()).min()
    }

    /// Where an `objanim.toml` for `path` could be, the nearest first.
    pub(crate) fn places(path: &Path) -> Vec<PathBuf> {
        let Ok(path) = path.canonicalize() else { return Vec::new() };
        path.ancestors().map(|folder| folder.join("objanim.toml")).collect()
    }
}

#[test]
fn the_schema_is_current() {
    crate::formats::schema::assert_current::<SettingsFile>("settings");
}
