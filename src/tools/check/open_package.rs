//! A package that is read once, and whose files are then checked one at a time as they are edited.

use std::path::{Path, PathBuf};

use super::names::{PublishedNames, Standing};
use super::scripted::ScriptedPackage;
use super::summary::FileOutcome;
use super::walk::{QueuedFile, is_checked};
use super::{Checker, Config, Finding};
use crate::base::file::has_extension;
use crate::dataref::{CatalogueEntry, split_index};
use crate::project::{DeclaredAt, Roots};
use crate::{Error, Severity};

pub(crate) struct OpenPackage {
    checker: Checker,
    surroundings: ScriptedPackage,
}

impl OpenPackage {
    /// The root of the package around a file, and how far below that to look for scripts. Each path here has a
    /// canonical folder.
    pub(crate) fn place_of(path: &Path) -> (PathBuf, usize) {
        let folder = path.parent().unwrap_or(path);
        Roots::default().of(folder).map_or((folder.into(), 0), |root| (root, usize::MAX))
    }

    /// It runs no script and changes no file, whatever `config` says.
    pub(crate) fn new(place: &(PathBuf, usize), config: Config) -> Result<Self, Error> {
        let checker = Checker::new(Config {
            scripts: false,
            native: false,
            fixing: None,
            only_loaded: false,
            ..config
        })?;
        Ok(Self { surroundings: ScriptedPackage::open(place, &checker.config), checker })
    }

    pub(crate) fn reread_script(&mut self, path: &Path) {
        self.surroundings.package.reread_script(path, &self.checker.config.excludes);
    }

    /// Each place has a finding of its own. One that the baseline accepts is a note.
    pub(crate) fn findings(&self, path: &Path) -> Vec<Finding> {
        let checker = &self.checker;
        let package = &self.surroundings.package;
        let mut outcome = FileOutcome::default();
        if checker.config.excludes.contains(path) {
            return Vec::new();
        } else if has_extension(path, "snd") {
            for (aircraft, _) in &package.aircraft {
                _ = checker.aircraft(
                    &QueuedFile::lone(aircraft),
                    &self.surroundings,
                    self.published(),
                    true,
                    &mut outcome,
                );
            }
        } else if is_checked(path) {
            outcome = checker.inspect(&QueuedFile::lone(path), &self.surroundings, &mut Vec::new());
        }
        outcome.findings.retain(|finding| finding.path == path);
        if let Some(mut baseline) = checker.baseline.clone() {
            for finding in
                outcome.findings.iter_mut().filter(|finding| finding.severity > Severity::Note)
            {
                let is_accepted = baseline.take(finding);
                finding.harmless_if(is_accepted);
            }
        }
        outcome.findings
    }

    fn published(&self) -> PublishedNames<'_> {
        self.checker.names(&self.surroundings)
    }

    /// The project's datarefs or commands, and then the simulator's.
    pub(crate) fn names(&self, is_command: bool) -> impl Iterator<Item = (&str, &CatalogueEntry)> {
        let names = self.published();
        let declared = names.declared.map(|declared| declared.catalogue(is_command));
        declared.into_iter().chain(names.stock(is_command)).flat_map(|catalogue| catalogue.iter())
    }

    pub(crate) fn entry(&self, name: &str, is_command: bool) -> Option<&CatalogueEntry> {
        match self.published().look_up(name, is_command) {
            Standing::Stock(entry, _) | Standing::Declared(entry, _) => Some(entry),
            _ => None,
        }
    }

    pub(crate) fn origin(&self, name: &str) -> Option<&DeclaredAt> {
        self.published()
            .declared
            .into_iter()
            .find_map(|declared| declared.origin(split_index(name).0))
    }
}
