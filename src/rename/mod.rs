//! Renames datarefs, commands and namespaces in objects.

mod edit;
mod map;

use std::io::Write;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use serde::Serialize;

pub(crate) use map::Map;

use self::edit::Use;
use crate::dataref::split_index;
use crate::file::{self, AtomicFile, has_extension};
use crate::obj8::LARGEST_FILE;
use crate::spelling::Speller;
use crate::text::{self, quote};
use crate::{Error, ErrorKind};

/// Files that may name a dataref, and are only searched.
const OTHERS: [&str; 11] =
    ["acf", "cfg", "csv", "json", "lua", "pss", "py", "snd", "toml", "txt", "xml"];

/// A name in a file. It has no new one if it is left unchanged.
#[derive(Debug, Serialize)]
pub(crate) struct Change {
    pub(crate) path: String,
    pub(crate) line: u32,
    pub(crate) old: String,
    pub(crate) new: Option<String>,
}

/// An object that changes: all its uses as they were read, and those that get new names.
type Edited = (PathBuf, Vec<Use>, Vec<(Use, String)>);

/// All that a rename would do.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    files: Vec<Edited>,
    pub(crate) left: Vec<Change>,
    /// Words for each name that two or more would become.
    pub(crate) merges: Vec<String>,
    /// Words for each old name that no object uses.
    pub(crate) unused: Vec<String>,
}

impl Plan {
    pub(crate) fn new(
        map: &Map,
        paths: &[PathBuf],
        map_file: Option<&Path>,
    ) -> Result<Self, Error> {
        let is_wanted =
            |path: &Path| OTHERS.iter().chain(&["obj"]).any(|it| has_extension(path, it));
        let mut files = paths
            .iter()
            .map(|path| file::find(path, is_wanted))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        let mut seen: IndexSet<_> =
            map_file.and_then(|it| it.canonicalize().ok()).into_iter().collect();
        files.retain(|path| seen.insert(path.canonicalize().unwrap_or(path.clone())));
        let scan = |path: PathBuf| {
            let bytes = file::read_up_to(&path, LARGEST_FILE)?;
            match has_extension(&path, "obj").then(|| edit::uses(&bytes)) {
                Some(Ok(uses)) => Ok((path, uses, Vec::new())),
                _ => Ok((path.clone(), Vec::new(), mentions(map, &path, &bytes))),
            }
        };
        let scanned = files.into_par_iter().map(scan).collect::<Vec<Result<_, Error>>>();
        let (mut plan, mut names) = (Self::default(), IndexMap::new());
        for (path, uses, mentions) in scanned.into_iter().collect::<Result<Vec<_>, _>>()? {
            let mut changes = Vec::new();
            for it in &uses {
                let new = map
                    .apply(&it.name)
                    .map_err(|cause| Error::invalid(cause).at_line(it.line).in_file(&path))?;
                names.entry((it.is_command, it.name.clone())).or_insert_with(|| new.clone());
                changes.extend(new.map(|new| (it.clone(), new)));
            }
            plan.left.extend(mentions);
            plan.files.extend((!changes.is_empty()).then_some((path, uses, changes)));
        }
        (plan.merges, plan.unused) = (merges(map, &names), unused(map, &names));
        Ok(plan)
    }

    pub(crate) fn file_count(&self) -> usize {
        self.files.len()
    }

    pub(crate) fn changes(&self) -> impl Iterator<Item = Change> {
        self.files.iter().flat_map(|(path, _, changes)| {
            changes.iter().map(|(it, new)| Change {
                path: path.display().to_string(),
                line: it.line,
                old: it.name.clone(),
                new: Some(new.clone()),
            })
        })
    }

    /// Every new file is complete on the disk before the first takes the place of an old one.
    pub(crate) fn write(&self) -> Result<(), Error> {
        let drafts = self.files.iter().map(|(path, uses, changes)| {
            let file_out = || {
                let bytes = file::read_up_to(path, LARGEST_FILE)?;
                if edit::uses(&bytes)? != *uses {
                    return Err(Error::new(ErrorKind::Io, "it has changed since it was read"));
                }
                let mut file_out = AtomicFile::new(path)?;
                file_out.write_all(&edit::replaced(&bytes, changes)?)?;
                file_out.seal()
            };
            file_out().map_err(|error| {
                Error::new(error.kind(), format!("{}; nothing was changed", error.message()))
                    .in_file(path)
            })
        });
        for (done, file_out) in drafts.collect::<Result<Vec<_>, _>>()?.into_iter().enumerate() {
            file_out.finish().map_err(|error| {
                let before = text::plural(done, "file");
                Error::new(
                    error.kind(),
                    format!("{error}; {before} changed before it, in the order of their paths"),
                )
            })?;
        }
        Ok(())
    }
}

/// Where an old name stands whole in a file that is not changed.
fn mentions(map: &Map, path: &Path, bytes: &[u8]) -> Vec<Change> {
    let text = text::decode(bytes);
    let lines = text::lines(&text).zip(1..).flat_map(|(line, number)| {
        let words = line.split(|it: char| it.is_whitespace() || "\"',;=(){}<>`".contains(it));
        let names = words.map(|it| it.trim_start_matches('[')).filter(|it| map.rule(it).is_some());
        names.map(move |it| Change {
            path: path.display().to_string(),
            line: number,
            old: it.into(),
            new: None,
        })
    });
    lines.collect()
}

type Names = IndexMap<(bool, String), Option<String>>;

fn merges(map: &Map, names: &Names) -> Vec<String> {
    let mut sources = IndexMap::<_, IndexSet<String>>::new();
    for ((is_command, old), new) in names {
        let new = new.as_ref().unwrap_or(old);
        sources.entry((is_command, map::element(new))).or_default().insert(map::element(old));
        // Moving one element into an array is what its author asked for. Joining two arrays may not be.
        if !map.rule(old).is_some_and(|(_, old, new)| old.ends_with(']') || new.ends_with(']')) {
            sources
                .entry((is_command, split_index(new).0.into()))
                .or_default()
                .insert(split_index(old).0.into());
        }
    }
    let (mut merged, mut told): (Vec<_>, _) =
        (sources.iter().filter(|it| it.1.len() > 1).collect(), IndexSet::new());
    merged.sort_by_key(|it| it.0.1.len());
    merged.retain(|it| told.insert(split_index(&it.0.1).0));
    merged
        .iter()
        .map(|((_, new), olds)| {
            format!("{} would all be {}", text::listed(olds.iter().map(|it| quote(it))), quote(new))
        })
        .collect()
}

fn unused(map: &Map, names: &Names) -> Vec<String> {
    let used: IndexSet<_> = names.keys().filter_map(|it| Some(map.rule(&it.1)?.0)).collect();
    let speller: Speller = names.keys().map(|it| split_index(&it.1).0).collect();
    let unused = map.olds().enumerate().filter(|it| !used.contains(&it.0)).map(|(_, old)| {
        let help = match speller.suggest(old) {
            _ if names.keys().any(|it| crate::dataref::is_under(&it.1, old)) => {
                "; to rename the namespace, end both names with `/`".into()
            }
            nearest => nearest.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default(),
        };
        format!("no object uses {}{help}", quote(old))
    });
    unused.collect()
}
