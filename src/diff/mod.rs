//! How two versions of an object, an aircraft or a folder differ in what they do.

mod aircraft;
mod describe;
mod matching;
mod motion;
mod object;
pub(crate) mod samples;
mod side;
mod state;

use std::path::{Path, PathBuf};

use glam::Vec3;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use self::aircraft::{attachments, file_key};
use crate::dataref::Slot;
use crate::file::{self, has_extension};
use crate::project::{Aircraft, Finder};
use crate::{Error, ErrorKind, Object};

/// Datarefs that are not 0.
type Values = Vec<(Slot, f64)>;

/// An old draw and a new one that have triangles in common.
struct Pair {
    draws: [usize; 2],
    /// Each corner as the one and as the other writes it.
    points: Vec<[Vec3; 2]>,
    /// The outermost of those.
    extremes: Vec<[Vec3; 2]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Removed,
    Added,
    Datarefs,
    Motion,
    Visibility,
    Manipulator,
    LightLevel,
    Lods,
    Attachment,
    Syntax,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Difference {
    pub(crate) kind: Kind,
    pub(crate) message: String,
    /// The nearest dataref that acts on the first draw.
    pub(crate) part: Option<String>,
    /// Of the draws that differ.
    pub(crate) old_lines: Vec<u32>,
    pub(crate) new_lines: Vec<u32>,
    /// Of what acts on them, and is not in the other version.
    pub(crate) old_causes: Vec<u32>,
    pub(crate) new_causes: Vec<u32>,
    pub(crate) distance_mm: Option<f64>,
    /// The datarefs that are not 0 where it shows.
    pub(crate) at: Option<IndexMap<String, f64>>,
}

impl Difference {
    fn new(kind: Kind, [old_lines, new_lines]: [Vec<u32>; 2], message: String) -> Self {
        Self {
            kind,
            message,
            part: None,
            old_lines,
            new_lines,
            old_causes: Vec::new(),
            new_causes: Vec::new(),
            distance_mm: None,
            at: None,
        }
    }
}

/// Two versions of one file. One that is not there is `None`.
#[derive(Debug)]
pub(crate) struct Comparison {
    pub(crate) paths: [Option<PathBuf>; 2],
    pub(crate) differences: Result<Vec<Difference>, Error>,
}

/// `tolerance` is in metres.
pub(crate) fn compare(paths: [&Path; 2], tolerance: f32) -> Result<Vec<Comparison>, Error> {
    let mut files = IndexMap::<(PathBuf, bool), [Option<PathBuf>; 2]>::new();
    for (side, path) in paths.into_iter().enumerate() {
        // Git names a file that is not there so.
        if ["/dev/null", "nul"].iter().any(|it| path.as_os_str().eq_ignore_ascii_case(it)) {
            continue;
        }
        for found in file::find(path, |it| has_extension(it, "obj") || has_extension(it, "acf"))? {
            let name = found.strip_prefix(path).unwrap_or(&found).to_owned();
            if found == path && has_extension(path, "acf") {
                let (aircraft, finder) = (Aircraft::open(path)?, Finder::default());
                for it in &aircraft.attachments {
                    files.entry((file_key(it).into(), true)).or_default()[side] =
                        aircraft.locate(it, &finder).map(|it| it.path);
                }
            }
            if found != path {
                file::size(&found)?;
            }
            files.entry((name, false)).or_default()[side] = Some(found);
        }
    }
    files.sort_keys();
    let files: Vec<_> = files.into_values().filter(|it| it != &[None, None]).collect();
    let comparisons = files
        .into_par_iter()
        .with_max_len(1)
        .map(|paths| Comparison { differences: differences(&paths, tolerance), paths });
    // In a folder, what only shares an extension with X-Plane's files is passed over.
    let is_foreign =
        |path: &PathBuf| Object::open(path).is_err_and(|it| it.kind() == ErrorKind::Foreign);
    let is_foreign = |it: &Comparison| {
        paths[0].is_dir() && it.differences.is_err() && it.paths.iter().flatten().all(is_foreign)
    };
    Ok(comparisons.filter(|it| !is_foreign(it)).collect())
}

fn differences(paths: &[Option<PathBuf>; 2], tolerance: f32) -> Result<Vec<Difference>, Error> {
    let [Some(old), Some(new)] = paths else {
        let (kind, message) = if paths[0].is_some() {
            (Kind::Removed, "the file was removed")
        } else {
            (Kind::Added, "the file was added")
        };
        return Ok(vec![Difference::new(kind, Default::default(), message.into())]);
    };
    if has_extension(old, "acf") || has_extension(new, "acf") {
        return Ok(attachments([&Aircraft::open(old)?, &Aircraft::open(new)?], tolerance));
    }
    let load = |path| Object::load(path, &Default::default());
    match rayon::join(|| load(old), || load(new)) {
        (Ok(old), Ok(new)) if old == new => Ok(Vec::new()),
        (Ok(old), Ok(new)) => Ok(object::compare([old, new], tolerance)),
        // A file that cannot be read, such as OBJ7, is at least unchanged.
        (Err(_), Err(_)) if file::read(old).is_ok_and(|it| file::read(new) == Ok(it)) => {
            Ok(Vec::new())
        }
        (Err(error), _) | (_, Err(error)) => Err(error),
    }
}
