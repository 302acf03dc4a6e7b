//! What to check for, from `objanim.toml` or from a program.

use std::path::{Path, PathBuf};

use super::Fixing;
use super::rule::Rule;
use crate::formats::toml_file::Spanned;
use crate::project::{Excludes, Parking, Project, XPlane};
use crate::{Error, Severity};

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
    /// Whether to run each aircraft's scripts, which turns on the rules about what they do. It needs the
    /// feature `scripts`.
    pub scripts: bool,
    /// Whether to run each aircraft's compiled plugins beside its scripts. They have no sandbox, so no file turns this on.
    pub native: bool,
    /// Whether to pass over the files that no `.acf`, `.dsf`, library or list of traffic models loads.
    pub only_loaded: bool,
    /// The aircraft to park in each airport, so that its jetways are tried on their doors.
    pub park: Vec<Parking>,
    /// Whether to mend what has a fix. The findings are then those that are left.
    pub fixing: Option<Fixing>,
    pub(super) excludes: Excludes,
}

impl Config {
    /// Reads an `objanim.toml`. Its paths are relative to itself.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::of(Project::open(path.as_ref())?)
    }

    /// The nearest `objanim.toml` at or above `path`, or else the default. Unless it names an
    /// X-Plane folder, the one that `path` lies in is used, or else the project's saved copy of its lists.
    pub fn discover(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::of(Project::of(path.as_ref(), None)?)
    }

    /// That of each project that some paths lie in, with those paths.
    pub fn discover_each<P: AsRef<Path>>(paths: &[P]) -> Result<Vec<(Self, Vec<&Path>)>, Error> {
        let mut projects = indexmap::IndexMap::<_, Vec<&Path>>::new();
        for path in paths.iter().map(P::as_ref) {
            projects.entry((Project::nearest(path), XPlane::around(path))).or_default().push(path);
        }
        projects.into_values().map(|paths| Ok((Self::discover(paths[0])?, paths))).collect()
    }

    /// Runs only these rules or groups, even if they were ignored. None leaves it as it is.
    pub fn select_only(&mut self, names: &[String]) {
        if !names.is_empty() {
            self.ignore.retain(|name| !names.contains(name));
            self.select = names.into();
        }
    }

    fn of(settings: Project) -> Result<Self, Error> {
        let Project { path, xplane, excludes, check, rule_names, scripts, park, .. } = settings;
        for (name, line) in rule_names {
            Rule::named(&name)
                .map_err(|error| error.at_line(line).in_file(&path.clone().unwrap_or_default()))?;
        }
        let severity = check.severity.into_iter().map(|(name, level)| (name.into_inner(), level));
        Ok(Self {
            xplane,
            datarefs: check.datarefs,
            plugins: check.plugins,
            select: check.select.into_iter().map(Spanned::into_inner).collect(),
            ignore: check.ignore.into_iter().map(Spanned::into_inner).collect(),
            severity: severity.collect(),
            baseline: check.baseline,
            strict: check.strict,
            scripts,
            native: false,
            only_loaded: check.only_loaded,
            park,
            fixing: None,
            excludes,
        })
    }

    /// Leaves out what matches a glob. One with a `/` inside starts from `folder`; one without
    /// matches a file or folder of that name anywhere.
    pub fn exclude(&mut self, folder: impl AsRef<Path>, pattern: &str) -> Result<(), Error> {
        self.excludes.add(folder.as_ref(), pattern)
    }

    /// The rules that are on, each with its severity.
    pub(super) fn rules(&self) -> Result<Vec<(&'static Rule, Severity)>, Error> {
        for name in
            self.select.iter().chain(&self.ignore).chain(self.severity.iter().map(|entry| &entry.0))
        {
            Rule::named(name)?;
        }
        let has = |list: &[String], name| list.iter().any(|listed| listed == name);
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
