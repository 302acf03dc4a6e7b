//! What to check for, from `objanim.toml` or from a program.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::Rule;
use crate::toml_file::Toml;
use crate::{Error, Severity, text};

/// What a [`Checker`](super::Checker) looks for. The default is every rule, with no context.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Config {
    /// The X-Plane folder whose catalogues to use. Without one, the rules that need them are off.
    pub xplane: Option<PathBuf>,
    /// Lists of the datarefs and commands that plugins publish.
    pub datarefs: Vec<PathBuf>,
    /// Text plugins, whose names count as published.
    pub plugins: Vec<PathBuf>,
    /// The rules or groups to run. Empty means all.
    pub select: Vec<String>,
    /// The rules or groups to leave out. A rule that is selected by its own name outranks its group.
    pub ignore: Vec<String>,
    /// Other severities for rules or groups. Later ones outrank earlier ones.
    pub severity: Vec<(String, Severity)>,
    /// A [`Baseline`](super::Baseline) of findings to accept.
    pub baseline: Option<PathBuf>,
    /// Whether warnings fail the check too.
    pub strict: bool,
    /// Patterns, each with the folder that it starts from and whether it holds outside that too.
    excludes: Vec<(PathBuf, GlobSet, bool)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    xplane: Option<PathBuf>,
    #[serde(default)]
    check: Section,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
struct Section {
    datarefs: Vec<PathBuf>,
    plugins: Vec<PathBuf>,
    select: Vec<Spanned<String>>,
    ignore: Vec<Spanned<String>>,
    severity: IndexMap<Spanned<String>, Severity>,
    exclude: Vec<Spanned<String>>,
    baseline: Option<PathBuf>,
    strict: bool,
}

impl Config {
    /// Reads an `objanim.toml`. Its paths are relative to itself.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let toml = Toml::read(path.as_ref())?;
        let File { xplane, check } = toml.parse()?;

        for name in check.select.iter().chain(&check.ignore).chain(check.severity.keys()) {
            Rule::named(name.get_ref()).map_err(|error| toml.blame(name, error))?;
        }
        let mut config = Self {
            xplane: xplane.map(|path| toml.beside(path)),
            datarefs: check.datarefs.iter().map(|path| toml.beside(path)).collect(),
            plugins: check.plugins.iter().map(|path| toml.beside(path)).collect(),
            select: check.select.into_iter().map(Spanned::into_inner).collect(),
            ignore: check.ignore.into_iter().map(Spanned::into_inner).collect(),
            severity: check
                .severity
                .into_iter()
                .map(|(name, level)| (name.into_inner(), level))
                .collect(),
            baseline: check.baseline.map(|path| toml.beside(path)),
            strict: check.strict,
            excludes: Vec::new(),
        };
        for pattern in &check.exclude {
            config
                .exclude(toml.beside("."), pattern.get_ref())
                .map_err(|error| toml.blame(pattern, error))?;
        }
        Ok(config)
    }

    /// The nearest `objanim.toml` at or above `path`, or else the default. Unless it names an
    /// X-Plane folder, the one that `path` lies in is used.
    pub fn discover(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut config = Self::nearest(path).map_or(Ok(Self::default()), Self::open)?;
        config.xplane = config.xplane.or_else(|| crate::project::XPlane::above(path));
        Ok(config)
    }

    pub(crate) fn nearest(path: &Path) -> Option<PathBuf> {
        path.canonicalize()
            .ok()?
            .ancestors()
            .map(|folder| folder.join("objanim.toml"))
            .find(|file| file.is_file())
    }

    /// Leaves out what matches a glob. One with a `/` inside starts from `folder`; one without
    /// matches a file or folder of that name anywhere.
    pub fn exclude(&mut self, folder: impl AsRef<Path>, pattern: &str) -> Result<(), Error> {
        let glob = pattern.replace('\\', "/");
        let glob = glob.trim_end_matches('/');
        let is_anywhere = !glob.contains('/');
        let (folder, glob) = match is_anywhere {
            false => {
                // The fixed start is resolved as a path, so that `../a/*` and whole paths work.
                let fixed = glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())]
                    .rfind('/')
                    .map_or(0, |at| at + 1);
                let folder = folder.as_ref().join(&glob[..fixed]);
                (folder.canonicalize().unwrap_or(folder), glob[fixed..].to_owned())
            }
            true => (folder.as_ref().canonicalize().unwrap_or_default(), format!("**/{glob}")),
        };
        let build = |glob: &str| {
            GlobBuilder::new(glob).literal_separator(true).case_insensitive(true).build()
        };
        let set = build(&glob).and_then(|glob| GlobSet::builder().add(glob).build());
        let set = set.map_err(|error| {
            Error::invalid(format!("{} is no pattern: {}", text::quote(pattern), error.kind()))
        })?;
        self.excludes.push((folder, set, is_anywhere));
        Ok(())
    }

    /// `path` is canonical.
    pub(super) fn excludes(&self, path: &Path) -> bool {
        self.excludes.iter().any(|(folder, set, is_anywhere)| match path.strip_prefix(folder) {
            Ok(rest) => rest.ancestors().any(|it| !it.as_os_str().is_empty() && set.is_match(it)),
            Err(_) => *is_anywhere && set.is_match(path),
        })
    }

    /// The rules that are on, each with its severity.
    pub(super) fn rules(&self) -> Result<Vec<(&'static Rule, Severity)>, Error> {
        for name in
            self.select.iter().chain(&self.ignore).chain(self.severity.iter().map(|it| &it.0))
        {
            Rule::named(name)?;
        }
        let has = |list: &[String], name| list.iter().any(|it| it == name);
        let rules = Rule::all().filter(|rule| {
            let by_group = (self.select.is_empty() || has(&self.select, rule.group()))
                && !has(&self.ignore, rule.group());
            (by_group || has(&self.select, rule.name())) && !has(&self.ignore, rule.name())
        });
        let severity = |rule: &Rule| {
            let set =
                self.severity.iter().rfind(|(name, _)| name == rule.name() || name == rule.group());
            set.map_or(rule.severity(), |set| set.1)
        };
        Ok(rules.map(|rule| (rule, severity(rule))).collect())
    }
}
