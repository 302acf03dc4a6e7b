//! One thing that a rule found.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Rule;
use super::fix::Fix;
use super::inspect::quote_sources;
use crate::Severity;
use crate::base::file;
use crate::formats::link::FileLink;
use crate::obj8::mend::Respelling;
use crate::obj8::{Animation, Argument, Key, Lod, Reference, SourceText, Statement};

/// One thing that a rule found, at one place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The file, spelt from the path that was given to check.
    #[serde(serialize_with = "crate::base::file::serialize_path")]
    pub path: PathBuf,
    /// Counted from 1. It is 1 for a finding about the whole file.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// The name of its [`Rule`].
    pub rule: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The text of the line. It is empty for a finding about the whole file.
    pub source: String,
    /// The column just after the word that it points at.
    pub(crate) end_column: u32,
    /// Every name that it covers, if it stands for a whole package.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) names: Vec<String>,
    /// How many later findings of its rule in its file are only counted, being over the limit.
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) unlisted: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fix: Option<Fix>,
    /// The later findings in its package that have the same cause.
    #[serde(rename = "places", skip_serializing_if = "Vec::is_empty")]
    pub(crate) others: Vec<Finding>,
    /// The findings of one rule in one package that have the same text here are reported as one.
    #[serde(skip)]
    pub(super) cause: Option<String>,
    /// Set if it stands for all findings on one topic in its package.
    #[serde(skip)]
    pub(super) topic: Option<Topic>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Topic {
    pub(super) key: String,
    /// The names that it covers.
    pub(super) names: indexmap::IndexSet<String>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Finding {
    /// Column 0 is the first word of the line.
    pub(crate) fn new(
        path: PathBuf,
        (line, column): (u32, u32),
        rule: &'static str,
        severity: Severity,
        message: String,
    ) -> Self {
        Self {
            path,
            line,
            column,
            rule,
            severity,
            message,
            help: None,
            source: String::new(),
            end_column: column,
            names: Vec::new(),
            unlisted: 0,
            fix: None,
            others: Vec::new(),
            cause: None,
            topic: None,
        }
    }

    /// Puts findings in order, and reads their files to give each the text of its line.
    pub(crate) fn quote_from_files(findings: &mut [Self]) {
        findings.sort_by(|a, b| a.path.cmp(&b.path));
        for in_file in findings.chunk_by_mut(|a, b| a.path == b.path) {
            let bytes = file::read(&in_file[0].path).unwrap_or_default();
            quote_sources(&SourceText::new(&bytes), in_file);
        }
    }

    pub(super) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Moves it to another file than the one that is being checked.
    pub(super) fn in_file(&mut self, path: &Path) -> &mut Self {
        self.path = path.into();
        self
    }

    /// Makes it a note if something that was not run may explain it.
    pub(super) fn unless_excused(&mut self, excuse: Option<String>) -> &mut Self {
        self.harmless_if(excuse.is_some());
        self.help = excuse.or(self.help.take());
        self
    }

    /// Offers the name that was probably meant, if there is one.
    pub(super) fn suggest(&mut self, name: Option<impl std::fmt::Display>) -> &mut Self {
        self.help = name.map(|name| format!("did you mean `{name}`?")).or(self.help.take());
        self
    }

    /// Offers what was probably meant by the text `old` at its place, as help and as an unsafe fix.
    pub(super) fn guess(&mut self, old: &str, meant: Option<impl std::fmt::Display>) -> &mut Self {
        let Some(meant) = meant.map(|meant| meant.to_string()) else { return self };
        self.suggest(Some(&meant)).replace(old, meant, false)
    }

    /// Adds a fix that replaces the text `old` at its place.
    pub(super) fn replace(&mut self, old: &str, new: String, is_certain: bool) -> &mut Self {
        let respelling = Respelling { column: self.column, old: old.into(), new, is_certain };
        self.fix = Fix::new(
            [(self.line, respelling)].into_iter().filter(|(_, edit)| edit.old != edit.new),
        );
        self
    }

    /// Lets it be reported together with the others of this cause.
    pub(super) fn caused_by(&mut self, cause: impl Into<String>) -> &mut Self {
        self.cause = Some(cause.into());
        self
    }

    /// Itself, and the others that it stands for.
    pub(crate) fn members(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.others)
    }

    /// Makes it a note if this case does no harm.
    pub(super) fn harmless_if(&mut self, is_harmless: bool) -> &mut Self {
        self.severity = if is_harmless { Severity::Note } else { self.severity };
        self
    }

    /// Lets it stand for every finding of its rule on `key` in the package. It adds one name.
    pub(super) fn once_for(&mut self, key: &str, name: &str) {
        self.topic = Some(Topic { key: key.into(), names: [name.into()].into() });
    }
}

/// A line and a column. Column 0 is the first word of the line.
pub(super) struct LineColumn(pub(super) u32, pub(super) u32);

impl From<(u32, u32)> for LineColumn {
    fn from((line, column): (u32, u32)) -> Self {
        Self(line, column)
    }
}

impl From<Statement<'_>> for LineColumn {
    fn from(statement: Statement<'_>) -> Self {
        statement.position().into()
    }
}

impl From<(Statement<'_>, Argument<'_>)> for LineColumn {
    fn from((statement, argument): (Statement<'_>, Argument<'_>)) -> Self {
        Self(statement.line(), argument.column)
    }
}

impl From<(Statement<'_>, &str)> for LineColumn {
    /// The argument of that name, or else the keyword.
    fn from((statement, name): (Statement<'_>, &str)) -> Self {
        statement.argument(name).map_or(statement.into(), |argument| (statement, argument).into())
    }
}

impl From<Animation<'_>> for LineColumn {
    fn from(animation: Animation<'_>) -> Self {
        animation.statement().into()
    }
}

impl From<&Reference<'_>> for LineColumn {
    fn from(reference: &Reference<'_>) -> Self {
        Self(reference.statement.line(), reference.column)
    }
}

impl From<&Key> for LineColumn {
    fn from(key: &Key) -> Self {
        Self(key.line, 0)
    }
}

impl From<&Lod> for LineColumn {
    fn from(lod: &Lod) -> Self {
        Self(lod.line, 0)
    }
}

/// Where one rule puts what it finds in one file.
pub(super) struct Findings<'a> {
    pub(super) rule: &'static Rule,
    /// The rule's, unless the configuration gives another.
    pub(super) severity: Severity,
    pub(super) path: &'a Path,
    pub(super) list: &'a mut Vec<Finding>,
}

impl Findings<'_> {
    pub(super) fn add_at_link(
        &mut self,
        link: &FileLink,
        message: impl Into<String>,
    ) -> &mut Finding {
        let finding = self.add(link.position, message);
        finding.source.clone_from(&link.written);
        finding
    }

    pub(super) fn add(
        &mut self,
        place: impl Into<LineColumn>,
        message: impl Into<String>,
    ) -> &mut Finding {
        let LineColumn(line, column) = place.into();
        let at = self.list.len();
        self.list.push(Finding::new(
            self.path.into(),
            (line, column),
            self.rule.name(),
            self.severity,
            message.into(),
        ));
        &mut self.list[at]
    }
}
