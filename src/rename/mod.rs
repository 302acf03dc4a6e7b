//! Renames datarefs, commands and namespaces in objects, and in the other files that name them.
//!
//! ```
//! use objanim::rename::{Map, Options, Plan};
//!
//! let mut map = Map::default();
//! map.add("acme/wind/speed", "acme/wind/knots")?;
//! let plan = Plan::new(&map, &["objs/windsock.obj"], &Options::default())?;
//! assert_eq!(plan.changes()[0].new.as_deref(), Some("acme/wind/knots"));
//! // `plan.write()` would change the file.
//! # Ok::<(), objanim::Error>(())
//! ```

mod conflicts;
mod elsewhere;
mod map;
mod uses;

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use self::map::Map;
pub use self::uses::Change;
use self::uses::Use;
use crate::file::{self, StagedFile, has_extension};
use crate::obj8::{Edit, LARGEST_FILE, SourceText};
use crate::project::files_to_change;
use crate::{Error, ErrorKind, text};

/// Files that may name a dataref, and are only searched.
const SEARCHED: [&str; 11] =
    ["acf", "cfg", "csv", "json", "lua", "pss", "py", "snd", "toml", "txt", "xml"];

/// A file that changes.
#[derive(Debug)]
struct EditedFile {
    path: PathBuf,
    /// Of its bytes as they were read, to notice a change before it is written.
    hash: u64,
    uses: Vec<Use>,
    /// Each with the place among `uses` of the name that it replaces.
    edits: Vec<(usize, Edit)>,
}

/// How far a rename goes.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether to rename in scripts' strings, `.acf` and `.snd` files, and objanim's own files too.
    pub everywhere: bool,
    /// Whether several names may become one.
    pub merge: bool,
}

/// All that a rename would do. No file changes until it is [written](Self::write).
#[derive(Debug, Default)]
pub struct Plan {
    files: Vec<EditedFile>,
    /// The old names in files that are not changed, which must be changed by hand.
    pub unchanged: Vec<Change>,
    /// The strings from which scripts build names that may be affected.
    pub built: Vec<Change>,
    /// A sentence for each name that two or more would become, unless that is allowed.
    pub(crate) merges: Vec<String>,
    /// The parts of the map that match nothing, and the files that are passed over.
    pub warnings: Vec<String>,
}

/// The new files, complete on the disk. None has replaced an old file yet.
pub(crate) struct Staged(Vec<StagedFile>);

impl Plan {
    /// Reads the objects and folders at `paths`.
    pub fn new(map: &Map, paths: &[impl AsRef<Path>], options: &Options) -> Result<Self, Error> {
        let (mut plan, is_everywhere) = (Self::default(), options.everywhere);
        let mut files = Vec::new();
        for path in paths {
            files.extend(plan.find_files(path.as_ref())?);
        }
        let mut seen: HashSet<_> =
            map.path.iter().filter_map(|path| path.canonicalize().ok()).collect();
        files.retain(|path| seen.insert(path.canonicalize().unwrap_or(path.clone())));

        let scanned: Vec<_> = files.par_iter().map(|path| scan(map, path, is_everywhere)).collect();
        let mut names = conflicts::Names::new();
        for (path, scanned) in files.into_iter().zip(scanned) {
            let Scanned { hash, uses, mentions, built } = scanned?;
            let mut edits = Vec::new();
            for (index, used) in uses.iter().enumerate() {
                let Use { line, name, is_command, range, is_piece } = used;
                let new = used
                    .new_name(map)
                    .map_err(|cause| Error::invalid(cause).at_line(*line).in_file(&path))?;
                if *is_piece {
                    let path = path.display().to_string();
                    plan.built.push(Change {
                        path,
                        line: *line,
                        old: name.clone(),
                        new: new.clone(),
                    });
                }
                names.entry((*is_command, name.clone())).or_insert_with(|| new.clone());
                edits.extend(
                    new.map(|replacement| (index, Edit { range: range.clone(), replacement })),
                );
            }
            plan.unchanged.extend(mentions);
            plan.built.extend(built);
            if !edits.is_empty() {
                plan.files.push(EditedFile { path, hash, uses, edits });
            }
        }
        if !options.merge {
            plan.merges = conflicts::merges(map, &names);
        }
        plan.warnings.extend(conflicts::unused_rules(
            map,
            &names,
            if is_everywhere { "file" } else { "object" },
        ));
        Ok(plan)
    }

    fn find_files(&mut self, path: &Path) -> Result<Vec<PathBuf>, Error> {
        let is_wanted = |path: &Path| {
            SEARCHED.iter().chain(&["obj"]).any(|extension| has_extension(path, extension))
        };
        files_to_change(path, &[], is_wanted, &mut self.warnings)
    }

    pub(crate) fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Each name that changes, file by file.
    pub fn changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        for EditedFile { path, uses, edits, .. } in &self.files {
            for (index, edit) in edits {
                let Use { line, name, .. } = &uses[*index];
                let path = path.display().to_string();
                changes.push(Change {
                    path,
                    line: *line,
                    old: name.clone(),
                    new: Some(edit.replacement.clone()),
                });
            }
        }
        changes
    }

    /// Changes the files. None is replaced until all the new ones are complete on the disk. It
    /// refuses to let several names become one, unless [`Options::merge`] allows that.
    pub fn write(self) -> Result<(), Error> {
        if let Some(merge) = self.merges.first() {
            return Err(Error::invalid(format!("{merge}; nothing was changed")));
        }
        self.stage()?.commit()
    }

    /// Writes every new file beside its old one.
    pub(crate) fn stage(&self) -> Result<Staged, Error> {
        let mut staged = Vec::new();
        for file in &self.files {
            staged.push(file.stage().map_err(|error| {
                let message = format!("{}; nothing was changed", error.message());
                Error::new(error.kind(), message).in_file(&file.path)
            })?);
        }
        Ok(Staged(staged))
    }
}

#[derive(Default)]
struct Scanned {
    hash: u64,
    uses: Vec<Use>,
    /// The old names in a file that is not changed.
    mentions: Vec<Change>,
    built: Vec<Change>,
}

fn hash(bytes: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes)
}

fn scan(map: &Map, path: &Path, is_everywhere: bool) -> Result<Scanned, Error> {
    let bytes = file::read_up_to(path, LARGEST_FILE)?;
    let source = SourceText::new(&bytes);
    let blank = Scanned { hash: hash(&bytes), ..Scanned::default() };
    if has_extension(path, "obj")
        && let Ok(uses) = uses::in_object(&source)
    {
        return Ok(Scanned { uses, ..blank });
    }
    Ok(match is_everywhere.then(|| elsewhere::find(map, path, source.bytes())).flatten() {
        Some(elsewhere::Found { uses, built }) => Scanned { uses, built, ..blank },
        None => Scanned { mentions: uses::mentions(map, path, &source), ..blank },
    })
}

impl EditedFile {
    fn stage(&self) -> Result<StagedFile, Error> {
        let bytes = file::read_up_to(&self.path, LARGEST_FILE)?;
        let source = SourceText::new(&bytes);
        if hash(&bytes) != self.hash {
            return Err(Error::new(ErrorKind::Io, "it has changed since it was read"));
        }
        let edits: Vec<_> = self.edits.iter().map(|(_, edit)| edit.clone()).collect();
        StagedFile::in_place_of(&self.path, &source.apply(&edits)?)
    }
}

impl Staged {
    pub(crate) fn commit(self) -> Result<(), Error> {
        file::commit_all(&self.0).map_err(|(done, error)| {
            let before = text::plural(done, "file");
            Error::new(
                error.kind(),
                format!("{error}; {before} changed before it, in the order of their paths"),
            )
        })
    }
}
