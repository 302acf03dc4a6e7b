//! Findings that were accepted once, so that only new ones are reported.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::{Error, ErrorKind, Severity, file};

/// Accepted findings. Each is known by its file, its rule and the words on its line, but not by
/// its line number, so it stays accepted when lines move.
#[derive(Debug, Clone)]
pub struct Baseline {
    path: PathBuf,
    /// The real folder that its paths start from.
    folder: PathBuf,
    counts: BTreeMap<Key, usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    path: String,
    rule: String,
    text: String,
}

#[derive(Serialize, Deserialize)]
struct Row {
    #[serde(flatten)]
    key: Key,
    count: usize,
}

#[derive(Serialize, Deserialize)]
struct File {
    version: u32,
    findings: Vec<Row>,
}

/// A path with its folder made canonical, whether or not the file exists.
fn real(path: &Path) -> PathBuf {
    let folder = path.parent().unwrap_or(path).join(".");
    folder.canonicalize().unwrap_or(folder).join(path.file_name().unwrap_or_default())
}

impl Baseline {
    /// An empty baseline, to be saved at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self {
            folder: real(&path).parent().map(PathBuf::from).unwrap_or_default(),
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
        let File { version, findings } =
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

    /// Accepts a finding from now on. Notes fail no check, so they are left out.
    pub fn add(&mut self, finding: &Finding) {
        for member in finding.members().filter(|member| member.severity > Severity::Note) {
            *self.counts.entry(self.key(member)).or_default() += 1;
        }
    }

    /// Writes it, whole or not at all. Paths in it are relative to the file. It replaces
    /// no file but another baseline.
    pub fn save(&self) -> Result<(), Error> {
        if file::size(&self.path).is_ok_and(|it| it > 0) && Self::open(&self.path).is_err() {
            return Err(Error::new(
                ErrorKind::Io,
                "this file is not a baseline, so it is not replaced",
            )
            .in_file(&self.path));
        }
        let findings =
            self.counts.iter().map(|(key, &count)| Row { key: key.clone(), count }).collect();
        let mut output = file::AtomicFile::new(&self.path)?;
        let written = serde_json::to_writer_pretty(&mut output, &File { version: 1, findings });
        let written = written.map_err(std::io::Error::from).and_then(|()| writeln!(output));
        written.map_err(|error| Error::from(error).in_file(&self.path))?;
        output.commit()
    }

    pub(crate) fn len(&self) -> usize {
        self.counts.values().fold(0, |all, it| it.saturating_add(all))
    }

    /// Uses up one acceptance, if the finding has one left.
    pub(super) fn take(&mut self, finding: &Finding) -> bool {
        let key = self.key(finding);
        self.counts.get_mut(&key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    fn key(&self, finding: &Finding) -> Key {
        let rule = finding.rule.into();
        // A finding that stands for a whole package may move from file to file.
        if let Some(topic) = &finding.topic {
            return Key { path: String::new(), rule, text: topic.key.clone() };
        }
        let path = real(&finding.path);
        let shared =
            self.folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        let up = self.folder.components().skip(shared).map(|_| Component::ParentDir);
        let parts: Vec<_> = up
            .chain(path.components().skip(shared))
            .map(|it| it.as_os_str().to_string_lossy())
            .collect();
        // Exporters number their comments, so those are left out.
        let words: Vec<_> =
            finding.source.split('#').next().unwrap_or_default().split_whitespace().collect();
        Key { path: parts.join("/"), rule, text: words.join(" ") }
    }
}
