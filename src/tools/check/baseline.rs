//! Findings that were accepted once, so that only new ones are reported.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::base::file;
use crate::project::gate::{Fence, Gate, OutputKind, mark};
use crate::{Error, ErrorKind, Severity};

/// Accepted findings. Each is known by its file, its rule and the words on its line, but not by
/// its line number, so it stays accepted when lines move.
#[derive(Debug, Clone)]
pub struct Baseline {
    path: PathBuf,
    /// The real folder that its paths start from.
    folder: PathBuf,
    counts: BTreeMap<FindingKey, usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct FindingKey {
    path: String,
    rule: String,
    text: String,
}

#[derive(Serialize, Deserialize)]
struct BaselineRow {
    #[serde(flatten)]
    key: FindingKey,
    count: usize,
}

#[derive(Serialize, Deserialize)]
struct BaselineFile {
    version: u32,
    #[serde(default)]
    generator: String,
    findings: Vec<BaselineRow>,
}

impl Baseline {
    /// An empty baseline, to be saved at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self {
            folder: file::in_real_folder(&path).parent().map(PathBuf::from).unwrap_or_default(),
            path,
            counts: BTreeMap::new(),
        }
    }

    /// Reads one that was saved.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !path.exists() {
            return Err(Error::new(
                ErrorKind::Io,
                "there is no such baseline; `--write-baseline` makes one",
            )
            .in_file(path));
        }
        let BaselineFile { version, findings, .. } =
            file::parse_json(path, &file::read_text(path)?, "a baseline")?;
        if version != 1 {
            return Err(Error::invalid(format!(
                "this baseline is version {version}; update objanim"
            ))
            .in_file(path));
        }
        let counts = findings.into_iter().map(|row| (row.key, row.count)).collect();
        Ok(Self { counts, ..Self::new(path) })
    }

    /// Drops what a run of some rules on `paths` will find again if it is still there, and what is about files that
    /// are gone. The findings of other files and of other rules stay accepted.
    pub(crate) fn forget_checked(&mut self, paths: &[&Path], is_run: impl Fn(&str) -> bool) {
        let checked = Fence::around(paths);
        self.counts.retain(|key, _| {
            let path = self.folder.join(&key.path);
            path.exists() && !(is_run(&key.rule) && checked.contains(&path))
        });
    }

    /// Also accepts what `other` does, which is saved at the same path.
    pub(crate) fn merge(&mut self, other: Self) {
        for (key, count) in other.counts {
            let own = self.counts.entry(key).or_default();
            *own = count.max(*own);
        }
    }

    /// Accepts a finding from now on. Notes fail no check, so they are left out.
    pub fn add(&mut self, finding: &Finding) {
        for member in finding.members().filter(|member| member.severity > Severity::Note) {
            *self.counts.entry(self.key(member)).or_default() += 1;
        }
    }

    /// Writes it, whole or not at all. Paths in it are relative to the file. It replaces no file but
    /// a baseline that nobody has changed since it was saved.
    pub fn save(&self) -> Result<(), Error> {
        self.save_through(&Gate::default())
    }

    /// As [`save`](Self::save), but it also replaces any other `.json` file.
    pub fn force_save(&self) -> Result<(), Error> {
        self.save_through(&Gate::new(true))
    }

    pub(crate) fn save_through(&self, gate: &Gate) -> Result<(), Error> {
        let findings = self
            .counts
            .iter()
            .map(|(key, &count)| BaselineRow { key: key.clone(), count })
            .collect();
        let file = BaselineFile { version: 1, generator: mark::BLANK.into(), findings };
        let json = serde_json::to_string_pretty(&file).map_err(std::io::Error::from)?;
        gate.write(&self.path, OutputKind::Baseline, (json + "\n").into())
    }

    pub(crate) fn len(&self) -> usize {
        self.counts.values().fold(0, |all, count| count.saturating_add(all))
    }

    /// Uses up one acceptance, if the finding has one left.
    pub(crate) fn take(&mut self, finding: &Finding) -> bool {
        let key = self.key(finding);
        self.counts.get_mut(&key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    fn key(&self, finding: &Finding) -> FindingKey {
        let rule = finding.rule.into();
        // A finding that stands for a whole package may move from file to file.
        if let Some(topic) = &finding.topic {
            return FindingKey { path: String::new(), rule, text: topic.key.clone() };
        }
        let path = file::in_real_folder(&finding.path);
        let shared =
            self.folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        let up = self.folder.components().skip(shared).map(|_| Component::ParentDir);
        let parts: Vec<_> = up
            .chain(path.components().skip(shared))
            .map(|component| component.as_os_str().to_string_lossy())
            .collect();
        // Exporters number their comments, so those are left out.
        let words: Vec<_> =
            finding.source.split('#').next().unwrap_or_default().split_whitespace().collect();
        FindingKey { path: parts.join("/"), rule, text: words.join(" ") }
    }
}
