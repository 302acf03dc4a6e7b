//! How two versions of an object, an aircraft or a folder differ.
//!
//! ```
//! use objanim::diff::{self, Options};
//!
//! let files = diff::compare("objs/windsock.obj", "objs/windmill.obj", &Options::default())?;
//! let differences = files[0].differences.clone()?;
//! assert!(differences.iter().any(|difference| difference.kind == diff::Kind::Added));
//! # Ok::<(), objanim::Error>(())
//! ```

// `matching` finds which triangle is which, and `pair` gathers the matches by draw. `motion` looks
// for the values at which a pair is farthest apart, and `describe` and `appearance` compare all else
// about a pair. `unmatched` tells of the triangles that are left, and `whole` of what belongs to
// no draw. `behaviour` runs the scripts of two aircraft.

mod aircraft;
mod appearance;
mod behaviour;
mod controls;
mod describe;
mod difference;
#[cfg(test)]
mod every_directive;
mod instruments;
mod lines;
mod matching;
mod motion;
mod object;
mod options;
mod other_files;
mod pair;
#[cfg(feature = "cli")]
pub(crate) mod pictures;
mod properties;
mod scripts;
mod side;
mod tile;
mod unmatched;
mod values;
#[cfg(feature = "cli")]
pub(crate) mod versions;
mod whole;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use self::difference::{Difference, Kind};
pub use self::options::Options;
use crate::base::file::{self, has_any_extension, has_extension};
use crate::base::finder::Finder;
use crate::formats::acf::Aircraft;
use crate::project::{Package, Walk, load_object};
use crate::tools::wiring::TrialProgress;
use crate::{Error, ErrorKind, Object};

/// Two versions of one file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Comparison {
    /// The old path and the new. A file that was added or removed has only one.
    pub paths: [Option<PathBuf>; 2],
    /// It is an error if either version cannot be read.
    pub differences: Result<Vec<Difference>, Error>,
    /// It has no difference that was asked for, but would have with [`Options::appearance`].
    pub differs_in_appearance: bool,
}

impl Comparison {
    /// Whether it is a script whose code has changed, and whose changed lines have all run.
    #[cfg(feature = "cli")]
    pub(crate) fn is_script_that_ran(&self, options: &Options) -> bool {
        (options.scripts || options.native)
            && self.differences.as_ref().is_ok_and(Vec::is_empty)
            && self.paths.iter().flatten().all(|path| has_extension(path, "lua"))
    }
}

/// Compares two objects, two aircraft, two tiles or two folders, file by file. A file of any other kind is
/// in the result only if it differs.
pub fn compare(
    old: impl AsRef<Path>,
    new: impl AsRef<Path>,
    options: &Options,
) -> Result<Vec<Comparison>, Error> {
    compare_with_progress([old.as_ref(), new.as_ref()], options, &|_| false, &|_, _| {})
}

pub(crate) fn compare_with_progress(
    paths: [&Path; 2],
    options: &Options,
    is_ignored: &dyn Fn(&Comparison) -> bool,
    progress: TrialProgress<'_>,
) -> Result<Vec<Comparison>, Error> {
    if !(1e-6..=1e3).contains(&options.tolerance) {
        return Err(Error::usage("the tolerance must be from 0.001 mm to 1000 m"));
    }
    let is_folder = paths[0].is_dir();
    if paths.iter().all(|path| path.exists()) && is_folder != paths[1].is_dir() {
        return Err(Error::usage("compare two files, or two folders"));
    }
    let is_project = is_folder || has_extension(paths[0], "acf");
    let mut comparisons: Vec<_> = pair_files(paths)?
        .into_par_iter()
        .with_max_len(1)
        .map(|paths| compare_pair(paths, options, is_project))
        .collect();
    // In a folder, what only shares an extension with X-Plane's files is a file like any other.
    let is_foreign =
        |path: &PathBuf| Object::open(path).is_err_and(|error| error.kind() == ErrorKind::Foreign);
    let foreign = comparisons.extract_if(.., |Comparison { paths, differences, .. }| {
        is_folder && differences.is_err() && paths.iter().flatten().all(is_foreign)
    });
    let foreign =
        Vec::from_iter(foreign.filter_map(|file| other_files::differ(file.paths, options)));
    comparisons.extend(foreign);
    if is_project {
        comparisons.extend(other_files::compare(paths, &comparisons, options)?);
    }
    comparisons.retain(|file| !is_ignored(file));
    if options.scripts || options.native {
        behaviour::add(&mut comparisons, options, progress);
    }
    Ok(comparisons)
}

/// Git gives such a name for a file that is not there.
fn is_null(path: &Path) -> bool {
    ["/dev/null", "nul"].iter().any(|null| path.as_os_str().eq_ignore_ascii_case(null))
}

fn compare_pair(paths: [Option<PathBuf>; 2], options: &Options, is_project: bool) -> Comparison {
    let differences = compare_files(&paths, options, is_project);
    let differs_in_appearance =
        !options.appearance && differences.as_ref().is_ok_and(Vec::is_empty) && {
            let options = Options { appearance: true, ..options.clone() };
            compare_files(&paths, &options, is_project).is_ok_and(|found| !found.is_empty())
        };
    Comparison { paths, differences, differs_in_appearance }
}

/// Of two objects that are in memory. Their unknown lines, and the files that they name, are not compared.
pub(crate) fn compare_objects([old, new]: [Object; 2], options: &Options) -> Vec<Difference> {
    let mut differences = Vec::from_iter(whole::new_error([&old, &new]));
    differences.extend(object::compare([old, new], options));
    differences
}

/// Whether what differs in such a file is worked out.
fn is_compared(path: &Path) -> bool {
    has_any_extension(path, &["obj", "acf", "dsf"])
}

/// The old and the new path of each file, by its name in the folder or in the aircraft.
fn pair_files(paths: [&Path; 2]) -> Result<Vec<[Option<PathBuf>; 2]>, Error> {
    let mut files = BTreeMap::<(PathBuf, bool), [Option<PathBuf>; 2]>::new();
    for (side, path) in paths.into_iter().enumerate() {
        if is_null(path) {
            continue;
        }
        if has_extension(path, "acf") && !path.is_dir() {
            let aircraft = Aircraft::open(path)?;
            let finder = Finder::default();
            for attachment in &aircraft.attachments {
                let found = aircraft.locate(attachment, &finder).map(|found| found.path);
                files.entry((aircraft::file_key(attachment).into(), true)).or_default()[side] =
                    found;
            }
        }
        for found in Walk::default().files(path, is_compared)? {
            if found != path {
                file::size(&found)?;
            }
            let name = found.strip_prefix(path).unwrap_or(&found).to_owned();
            files.entry((name, false)).or_default()[side] = Some(found);
        }
    }
    Ok(files.into_values().filter(|paths| paths != &[None, None]).collect())
}

/// `is_project` says that each version comes with its own textures.
fn compare_files(
    paths: &[Option<PathBuf>; 2],
    options: &Options,
    is_project: bool,
) -> Result<Vec<Difference>, Error> {
    let whole_file =
        |kind, message: &str| Ok(vec![Difference::new(kind, Default::default(), message.into())]);
    let (old_path, new_path) = match paths {
        [Some(old), Some(new)] => (old.as_path(), new.as_path()),
        [Some(_), None] => return whole_file(Kind::Removed, "the file was removed"),
        [None, _] => return whole_file(Kind::Added, "the file was added"),
    };
    if has_extension(old_path, "acf") || has_extension(new_path, "acf") {
        return aircraft::compare([Aircraft::open(old_path)?, Aircraft::open(new_path)?], options);
    }

    if has_extension(old_path, "dsf") || has_extension(new_path, "dsf") {
        return tile::compare([old_path, new_path], options);
    }

    let load = |path| load_object(path, &Default::default());
    let (mut old, new) = match rayon::join(|| load(old_path), || load(new_path)) {
        (Ok(old), Ok(new)) => (old, new),
        // A file that cannot be read, such as OBJ7, is at least unchanged.
        (Err(_), Err(_)) if file::have_same_bytes(old_path, new_path) => return Ok(Vec::new()),
        (Err(error), _) | (_, Err(error)) => return Err(error),
    };
    if let Some(map) = &options.map {
        old = old.with_names(|name| map.apply(name)).map_err(|error| error.in_file(old_path))?;
    }
    let mut differences = Vec::from_iter(whole::new_error([&old, &new]));
    let files = [(&old, old_path), (&new, new_path)];
    if options.appearance {
        differences.extend(whole::unknown_lines(files));
    }
    if is_project || options.appearance {
        let has_own_files =
            is_project || [old_path, new_path].map(Package::around).iter().all(Option::is_some);
        differences.extend(whole::named_files(files, has_own_files, options));
    }
    if old != new {
        differences.extend(object::compare([old, new], options));
    }
    Ok(differences)
}
