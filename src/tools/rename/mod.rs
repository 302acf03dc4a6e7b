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
mod reach;
mod uses;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::elsewhere::Mentions;
pub use self::map::Map;
use self::reach::Reached;
pub(crate) use self::reach::may_name_datarefs;
pub use self::uses::Change;
use self::uses::Use;
use crate::base::file::{self, has_extension};
use crate::dataref::split_index;
use crate::obj8::{Edit, LARGEST_FILE, SourceText};
use crate::project::gate::{self, Fence, Fingerprint, Staged};
use crate::{Error, ErrorKind};

/// A file that changes.
#[derive(Debug)]
struct EditedFile {
    path: PathBuf,
    as_read: Fingerprint,
    edits: Vec<Edit>,
}

/// How far a rename goes.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether to rename in scripts' strings, `.acf` and `.snd` files, and objanim's own files too.
    pub everywhere: bool,
    /// Whether to rename in objects even if scripts or other files that are loaded keep the old name.
    pub objects_only: bool,
    /// Whether several names may become one.
    pub merge: bool,
}

/// All that a rename would do. No file changes until it is [written](Self::write).
#[derive(Debug, Default)]
pub struct Plan {
    fence: Fence,
    files: Vec<EditedFile>,
    changes: Vec<Change>,
    /// The old names in those of the named files that are not changed.
    pub unchanged: Vec<Change>,
    /// The strings from which scripts build names that may be affected.
    pub built: Vec<Change>,
    /// The old names that would stay in files that are loaded, and so be cut off from the new ones.
    /// While there are any, the plan cannot be written.
    pub cut_off: Vec<Change>,
    /// A sentence for each name that two or more would become, unless that is allowed.
    pub(crate) merges: Vec<String>,
    /// The parts of the map that match nothing, and the files that are passed over.
    pub warnings: Vec<String>,
}

impl Plan {
    /// Reads the objects, aircraft and folders at `paths`, and the rest of their aircraft or packs.
    pub fn new(map: &Map, paths: &[impl AsRef<Path>], options: &Options) -> Result<Self, Error> {
        if options.everywhere && options.objects_only {
            return Err(Error::usage("a rename cannot be both everywhere and in objects only"));
        }
        let mut plan = Self { fence: Fence::around(paths), ..Self::default() };
        let files = reach::files(map, paths, options, &mut plan.warnings)?;
        let scanned: Vec<_> = files.par_iter().map(|file| scan(map, &file.path)).collect();
        let mut names = conflicts::NamesInUse::new();
        let mut strings = HashSet::new();
        let mut pieces = Vec::new();
        for (file, scanned) in files.iter().zip(scanned) {
            let (as_read, mut found) = scanned?;
            if has_extension(&file.path, "lua") && file.is_loaded {
                strings.extend(found.uses.iter().map(|used| split_index(&used.name).0.to_owned()));
                strings.extend(std::mem::take(&mut found.strings));
                pieces.extend(found.built.iter().cloned());
            }
            plan.add(map, file, as_read, found, &mut names)?;
        }
        pieces.retain(|piece| {
            let mut olds = plan.changes.iter().map(|change| split_index(&change.old).0);
            olds.any(|old| elsewhere::builds(&piece.old, old, &strings))
        });
        plan.cut_off.extend(pieces);
        if options.objects_only || plan.changes.is_empty() {
            plan.cut_off.clear();
        }
        if !options.merge {
            plan.merges = conflicts::merges(map, &names);
        }
        let searched = if options.everywhere { "file" } else { "object" };
        plan.warnings.extend(conflicts::unused_rules(map, &names, searched));
        Ok(plan)
    }

    fn add(
        &mut self,
        map: &Map,
        file: &Reached,
        as_read: Fingerprint,
        Mentions { uses, built, mentions, .. }: Mentions,
        names: &mut conflicts::NamesInUse,
    ) -> Result<(), Error> {
        let mut edits = Vec::new();
        let mut left = mentions;
        for used in uses {
            let new = used
                .new_name(map)
                .map_err(|cause| Error::invalid(cause).at_line(used.line).in_file(&file.path))?;
            let Use { line, name, is_command, range, is_piece } = used;
            let path = file.path.display().to_string();
            let change = Change { path, line, old: name.clone(), new: new.clone() };
            if !file.is_edited {
                left.extend(new.map(|_| Change { new: None, ..change }));
                continue;
            }
            names.entry((is_command, name)).or_insert_with(|| new.clone());
            if is_piece {
                self.built.push(change.clone());
            }
            if let Some(replacement) = new {
                edits.push(Edit { range, replacement });
                self.changes.push(change);
            }
        }
        if file.is_loaded {
            self.cut_off.extend(left.iter().cloned());
        }
        if self.fence.contains(&file.path) {
            self.unchanged.extend(left);
            self.built.extend(built);
        }
        if !edits.is_empty() {
            self.files.push(EditedFile { path: file.path.clone(), as_read, edits });
        }
        Ok(())
    }

    pub(crate) fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Each name that changes, file by file.
    pub fn changes(&self) -> Vec<Change> {
        self.changes.clone()
    }

    /// Changes the files. None is replaced until all the new ones are complete on the disk. It
    /// refuses to leave a name [cut off](Self::cut_off), and to let several names become one unless
    /// [`Options::merge`] allows that.
    pub fn write(self) -> Result<(), Error> {
        self.require_harmless()?;
        gate::commit(&self.stage()?)
    }

    /// Each file that changes, with the edits of its decoded text.
    pub(crate) fn edits(&self) -> impl Iterator<Item = (&Path, &[Edit])> {
        self.files.iter().map(|file| (&*file.path, &*file.edits))
    }

    pub(crate) fn require_harmless(&self) -> Result<(), Error> {
        if let Some(merge) = self.merges.first() {
            return Err(Error::invalid(format!("{merge}; nothing was changed")));
        }
        if let Some(Change { path, line, old, .. }) = self.cut_off.first() {
            let cause = format!(
                "`{old}` would stay here, cut off from its new name, so nothing was changed; see the options `everywhere` and `objects_only`"
            );
            return Err(Error::invalid(cause).at_line(*line).in_file(path.as_ref()));
        }
        Ok(())
    }

    /// Writes every new file beside its old one.
    pub(crate) fn stage(&self) -> Result<Vec<Staged>, Error> {
        let mut staged = Vec::new();
        for file in &self.files {
            let blame =
                |error: Error| error.followed_by("; nothing was changed").in_file(&file.path);
            staged.push(file.stage(&self.fence).map_err(blame)?);
        }
        Ok(staged)
    }
}

/// The text of a file that is no object, as a rename everywhere would leave it.
pub(crate) fn renamed(map: &Map, path: &Path, mut text: String) -> String {
    for used in elsewhere::find(map, path, &text).unwrap_or_default().uses.iter().rev() {
        if let Ok(Some(new)) = used.new_name(map) {
            text.replace_range(used.range.clone(), &new);
        }
    }
    text
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let may_be_large = has_extension(path, "obj") || has_extension(path, "csv");
    if may_be_large { file::read_up_to(path, LARGEST_FILE) } else { file::read(path) }
}

fn scan(map: &Map, path: &Path) -> Result<(Fingerprint, Mentions), Error> {
    let bytes = read(path)?;
    let source = SourceText::new(&bytes);
    let found = if has_extension(path, "obj") {
        uses::in_object(&source).ok().map(|uses| Mentions { uses, ..Mentions::default() })
    } else {
        elsewhere::find(map, path, source.text())
    };
    let searched =
        || Mentions { mentions: uses::mentions(map, path, &source), ..Mentions::default() };
    Ok((Fingerprint::of(&bytes), found.unwrap_or_else(searched)))
}

impl EditedFile {
    fn stage(&self, fence: &Fence) -> Result<Staged, Error> {
        let bytes = read(&self.path)?;
        if Fingerprint::of(&bytes) != self.as_read {
            return Err(Error::new(ErrorKind::Io, "it has changed since it was read"));
        }
        fence.stage(&self.path, self.as_read, &SourceText::new(&bytes).apply(&self.edits)?)
    }
}
