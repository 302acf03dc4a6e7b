//! The edits that mend a finding, and making them.

use std::path::PathBuf;

use serde::{Serialize, Serializer};

use super::Finding;
use super::walk::QueuedFile;
use crate::Error;
use crate::base::file;
use crate::obj8::mend::{self, Respelling};
use crate::obj8::{Edit, SourceText};

/// One fix may uncover the next, as a mended `vt` changes a count. No real file needs this many rounds.
const MOST_ROUNDS: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Fix {
    /// The file can have meant nothing else.
    #[serde(rename = "safe")]
    pub(crate) is_safe: bool,
    /// All are in the finding's own file.
    pub(crate) edits: Vec<WordEdit>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct WordEdit {
    pub(crate) line: u32,
    pub(crate) word: Respelling,
}

/// What a check does about the findings that have a fix.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Fixing {
    /// Whether to make guesses too, such as the nearest dataref.
    pub includes_unsafe: bool,
    /// Whether to leave the files as they are, and only record the changes.
    pub is_dry_run: bool,
}

/// A file that was changed, or would be.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Mended {
    pub(crate) path: PathBuf,
    pub(crate) findings: usize,
    /// Unless it was written: its old bytes and its new ones.
    pub(crate) versions: Option<[Vec<u8>; 2]>,
}

impl WordEdit {
    pub(crate) fn end_column(&self) -> u32 {
        self.word.column + self.word.old.chars().count() as u32
    }
}

impl Serialize for WordEdit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { line, word } = self;
        let edit = serde_json::json!({
            "line": line, "column": word.column, "end_column": self.end_column(), "replacement": word.new,
        });
        edit.serialize(serializer)
    }
}

impl Fix {
    /// There is none without an edit.
    pub(super) fn new(edits: impl IntoIterator<Item = (u32, Respelling)>) -> Option<Self> {
        let edits: Vec<_> = edits.into_iter().map(|(line, word)| WordEdit { line, word }).collect();
        let is_safe = edits.iter().all(|edit| edit.word.is_certain);
        (!edits.is_empty()).then_some(Self { is_safe, edits })
    }

    pub(super) fn on_line(line: u32, words: impl IntoIterator<Item = Respelling>) -> Option<Self> {
        Self::new(words.into_iter().map(|word| (line, word)))
    }
}

impl Fixing {
    fn takes(self, fix: &Fix) -> bool {
        fix.is_safe || self.includes_unsafe
    }

    /// Mends a file, and leaves in `findings` what is still wrong with it. `check` gives the findings
    /// of other bytes, if the file's format can be checked without being on disk.
    pub(super) fn mend(
        self,
        job: &QueuedFile,
        findings: &mut Vec<Finding>,
        check: impl Fn(&[u8]) -> Option<Vec<Finding>>,
    ) -> Result<Option<Mended>, Error> {
        if !findings.iter().any(|finding| finding.fix.as_ref().is_some_and(|fix| self.takes(fix))) {
            return Ok(None);
        }
        let old = file::read_up_to(&job.real, crate::obj8::LARGEST_FILE)?;
        let mut new = old.clone();
        let mut left = findings.clone();
        let mut count = 0;
        for _ in 0..MOST_ROUNDS {
            let source = SourceText::new(&new);
            let (edits, fixed) = self.take_edits(&source, &mut left);
            if edits.is_empty() {
                break;
            }
            (new, count) = (source.apply(&edits)?, count + fixed);
            let Some(found) = check(&new) else { break };
            left = found;
        }
        if count == 0 {
            return Ok(None);
        }
        if !self.is_dry_run {
            job.fence.edit(&job.real, &old, &new)?;
        }
        *findings = left;
        let versions = self.is_dry_run.then_some([old, new]);
        Ok(Some(Mended { path: job.shown.clone(), findings: count, versions }))
    }

    /// Removes the findings that it fixes. Returns their edits in order, and how many they were.
    fn take_edits(
        self,
        source: &SourceText<'_>,
        findings: &mut Vec<Finding>,
    ) -> (Vec<Edit>, usize) {
        let mut wanted = Vec::new();
        let mut count = 0;
        for finding in findings
            .extract_if(.., |finding| finding.fix.as_ref().is_some_and(|fix| self.takes(fix)))
        {
            count += 1;
            if finding.unlisted > 0 && ["bad-number", "exponent"].contains(&finding.rule) {
                // A large file saved with decimal commas has more faults than are listed.
                for (number, line) in source.all_lines().skip(finding.line as usize) {
                    let fix = Fix::on_line(number, mend::numbers(&line.text()))
                        .filter(|fix| self.takes(fix));
                    count += usize::from(fix.is_some());
                    wanted.extend(fix.into_iter().flat_map(|fix| fix.edits));
                }
            }
            wanted.extend(finding.fix.into_iter().flat_map(|fix| fix.edits));
        }
        wanted.sort_by_key(|edit| (edit.line, edit.word.column));
        let mut lines = source.lines();
        let mut edits = Vec::<Edit>::new();
        for WordEdit { line, word } in wanted {
            let Some(range) = lines.get(line).range_of(word.column, &word.old) else { continue };
            // Of two edits to one word, the second waits for the next round.
            if edits.last().is_none_or(|last| last.range.end <= range.start) {
                edits.push(Edit { range, replacement: word.new });
            }
        }
        (edits, count)
    }
}
