//! Why a name that leads nowhere here may yet work in X-Plane.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Connections, NameUsage};
use crate::base::file;
use crate::base::text::quote;
use crate::dataref::{Ownership, split_index};
use crate::formats::lua::syntax::Script;
use crate::project::Walk;
use crate::project::scripts::is_authors_script;

/// The namespaces of well-known plugins that cockpits offer controls for, but do not ship.
const SEPARATE_PLUGINS: [&str; 10] = [
    "AviTab",
    "BetterPushback",
    "bp",
    "FlyWithLua",
    "librain",
    "RXP",
    "scp",
    "SRS",
    "TDS",
    "xpilot",
];

impl Connections {
    /// `key` is a dataref, or a command after `CMND=`.
    pub(crate) fn excuse(&self, key: &str) -> Option<String> {
        if self.ownership(key) == Some(Ownership::AbsentPlugin) {
            return Some("it is taken to belong to a plugin that is not there".into());
        }
        let name = key.trim_start_matches("CMND=");
        let namespace = name.split('/').next().unwrap_or_default();
        if SEPARATE_PLUGINS.iter().any(|known| known.eq_ignore_ascii_case(namespace)) {
            return Some(format!(
                "{} belongs to a plugin that users install themselves",
                quote(&format!("{namespace}/"))
            ));
        }
        if let Some(plugin) = self.unrun_plugins.iter().find(|plugin| plugin.may_supply(name)) {
            return Some(format!("the compiled plugin {} may supply it", quote(&plugin.name)));
        }
        let base = split_index(name).0;
        let variable = self.command_variable(base);
        let may_name = |script: &Script| {
            let has = |text: &str| memchr::memmem::find(&script.source, text.as_bytes()).is_some();
            script.error.as_ref().is_some_and(|error| error.is_our_limit || has(base))
                || variable.as_deref().is_some_and(has)
                || script.literals().any(|literal| literal.text == base || literal.may_build(base))
        };
        let suspect =
            || self.suspects().iter().find(|(_, script)| may_name(script)).map(|(path, _)| path);
        let path = self.trace.unfinished.first().or_else(suspect)?;
        Some(format!("{} did not run to its end, and may supply it", self.relative(path).display()))
    }

    /// The global that is given a command where it is created. Another script may handle it by that name.
    fn command_variable(&self, command: &str) -> Option<String> {
        if !self.has_errors() {
            return None;
        }
        let created = *self.trace.lines(&format!("CMND={command}"), NameUsage::Create).first()?;
        let script = self.trees.open(&created.path);
        let (target, _) = script.assignments().into_iter().find(|(target, value)| {
            target.line == created.line && value.is_some_and(|value| value.call().is_some())
        })?;
        Some(target.text().into())
    }

    /// Each of the author's scripts, with its text.
    fn script_sources(&self) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
        let root = self.folder.join(".");
        let walk = Walk { stays_inside: true, ..Walk::default() };
        walk.folder(&root, is_authors_script).distinct_paths().into_iter().filter_map(move |path| {
            let source = file::read_text(&path).ok()?.into_bytes();
            Some((self.folder.join(path.strip_prefix(&root).ok()?), source))
        })
    }

    /// Those that had an error, and those that did not run but which a failed script names.
    fn suspects(&self) -> &[(PathBuf, Arc<Script>)] {
        self.suspects.get_or_init(|| {
            if !self.has_errors() {
                return Vec::new();
            }
            let has_failed = |path: &Path| self.trace.interrupted.contains(path);
            let (mut suspects, mut others): (Vec<_>, Vec<_>) =
                self.script_sources().partition(|(path, _)| has_failed(path));
            others.retain(|(path, _)| !self.trace.scripts.contains(path.as_path()));
            let mut next = 0;
            while let Some((_, source)) = suspects.get(next) {
                let is_named = |(path, _): &mut (PathBuf, Vec<u8>)| {
                    let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
                    memchr::memmem::find(source, stem).is_some()
                };
                let named: Vec<_> = others.extract_if(.., is_named).collect();
                suspects.extend(named);
                next += 1;
            }
            suspects.into_iter().map(|(path, _)| (path.clone(), self.trees.open(&path))).collect()
        })
    }
}
