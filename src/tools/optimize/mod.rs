//! Makes objects cheaper without changing what they show or do.
//!
//! ```
//! let report = objanim::optimize::run(&["objs"], &Default::default())?;
//! for (path, saving) in &report.objects {
//!     println!("{}: {} draws fewer", path.display(), saving.before.draws - saving.after.draws);
//! }
//! # Ok::<(), objanim::Error>(())
//! ```

// `fold` finds the transforms that never move, `mesh` applies them and welds the vertices, `merge`
// joins neighbouring draws, and `rewrite` turns the result into edits of the file. `rounds` repeats
// those, and `diff` then has to find the new file alike, or the old one stays.

mod fold;
pub(super) mod lods;
mod merge;
mod mesh;
mod rewrite;
mod rounds;
mod stream;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

pub use self::lods::AddedLod;
use crate::base::file::{self, has_extension};
use crate::base::finder::Finder;
use crate::formats::acf::Aircraft;
use crate::obj8::LARGEST_FILE;
use crate::project::gate::Fence;
use crate::project::instancing::{STATIC_TRANSFORMS, obstacles};
use crate::project::{Project, XPlane, files_to_change, limit_work};
use crate::tools::check::{Checker, Config, Finding};
pub use crate::tools::cost::Figures;
use crate::{Error, ErrorKind, Object};

/// How [`run`] goes about it. By default it only finds what would be won.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether to change the files.
    pub write: bool,
    /// Whether static objects also get levels of detail, which changes how they look from afar.
    pub lods: bool,
    /// Globs of the files and folders to leave out.
    pub exclude: Vec<String>,
    /// The X-Plane folder, whose list of lights tells which of them prevent instancing.
    pub xplane: Option<PathBuf>,
}

/// What became of each object.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Report {
    /// Those that were read, whether or not they change.
    pub objects: Vec<(PathBuf, Saving)>,
    /// Those that could not be read, written or proved alike, each with the reason.
    pub left_alone: Vec<(PathBuf, Error)>,
    /// The files that were passed over.
    pub warnings: Vec<String>,
}

/// What one object costs before and after.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Saving {
    /// As it was.
    pub before: Figures,
    /// The same as before if nothing can be won.
    pub after: Figures,
    /// Why transforms that never move are still there, if they alone keep it from being instanced.
    pub unfolded: Option<&'static str>,
    /// The levels of detail that it has been given, the nearest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lods: Vec<AddedLod>,
    /// Why it has been given none, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without_lods: Option<&'static str>,
}

/// Optimises objects, the objects of aircraft, and those in folders.
pub fn run(paths: &[impl AsRef<Path>], options: &Options) -> Result<Report, Error> {
    run_with_progress(
        &Vec::from_iter(paths.iter().map(|path| path.as_ref().into())),
        options,
        &|_| {},
    )
}

/// `progress` is called after each object, with the number of objects in all.
pub(crate) fn run_with_progress(
    named: &[PathBuf],
    options: &Options,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Report, Error> {
    let mut report = Report::default();
    if options.lods && !cfg!(feature = "lods") {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "this objanim was built without the feature `lods`",
        ));
    }
    let Some(first) = named.first() else { return Ok(report) };
    let fence = Fence::around(named);
    let paths = find_objects(named, &fence, &options.exclude, &mut report.warnings)?;
    // The project may have turned a rule off, but what that finds is still not to be erased.
    let mut config = Config::default();
    config.xplane = Project::of(first, options.xplane.as_deref())?.xplane;
    let checker = Checker::new(config)?;
    let findings = lines_with_findings(&paths, &checker);
    let results = paths.par_iter().with_max_len(1).map(|path| {
        let findings = findings.get(path).map_or(&[][..], Vec::as_slice);
        let result = optimize(
            path,
            findings,
            checker.xplane(),
            options.lods,
            options.write.then_some(&fence),
        );
        progress(paths.len());
        result
    });
    let results: Vec<_> = results.collect();
    for (path, result) in paths.into_iter().zip(results) {
        match result {
            Ok(saving) => report.objects.push((path, saving)),
            Err(error) if error.kind() == ErrorKind::Foreign && !named.contains(&path) => {}
            Err(error) => report.left_alone.push((path, error)),
        }
    }
    Ok(report)
}

/// The objects that these paths name: in a folder, or attached to an aircraft.
fn find_objects(
    paths: &[PathBuf],
    fence: &Fence,
    excludes: &[String],
    warnings: &mut Vec<String>,
) -> Result<Vec<PathBuf>, Error> {
    let mut objects = indexmap::IndexMap::new();
    for path in paths {
        let mut named = vec![path.clone()];
        if has_extension(path, "acf") && !path.is_dir() {
            let aircraft = Aircraft::open(path)?;
            let finder = Finder::default();
            let attached = aircraft
                .attachments
                .iter()
                .filter_map(|attachment| aircraft.locate(attachment, &finder));
            named = attached.map(|found| found.path).collect();
        }
        for path in named {
            if path.exists() && !fence.contains(&path) {
                let path = path.display();
                warnings.push(format!(
                    "{path} is left alone, since it lies outside the aircraft's folder"
                ));
                continue;
            }
            for found in
                files_to_change(&path, excludes, |path| has_extension(path, "obj"), warnings)?
            {
                objects.entry(found.canonicalize().unwrap_or(found.clone())).or_insert(found);
            }
        }
    }
    Ok(objects.into_values().collect())
}

/// By object, the lines on which `check` has a finding. One that only `optimize` mends does not count,
/// nor one that stands for a whole package.
fn lines_with_findings(paths: &[PathBuf], checker: &Checker) -> HashMap<PathBuf, Vec<u32>> {
    let mut lines = HashMap::<_, Vec<_>>::new();
    checker.run(
        paths,
        |_| {},
        |findings| {
            for finding in findings.iter().flat_map(Finding::members) {
                if finding.rule != "not-instanced" && finding.names.is_empty() {
                    lines.entry(finding.path.clone()).or_default().push(finding.line);
                }
            }
        },
    );
    for lines in lines.values_mut() {
        lines.sort_unstable();
    }
    lines
}

/// An error leaves the file as it was. It is written only if there is a `fence` to write within.
fn optimize(
    path: &Path,
    findings: &[u32],
    xplane: &XPlane,
    adds_lods: bool,
    fence: Option<&Fence>,
) -> Result<Saving, Error> {
    let old_bytes = file::read_up_to(path, LARGEST_FILE)?;
    let in_file = |error: Error| error.in_file(path);
    let old = Object::parse(&old_bytes).map_err(in_file)?;
    limit_work(&old).map_err(in_file)?;
    let mut new = rounds::proven(&old_bytes, &old, findings).map_err(in_file)?;
    let (mut lods, mut without_lods) =
        (Vec::new(), lods::obstacle(&new.object).filter(|_| adds_lods));
    if adds_lods && without_lods.is_none() {
        let (bytes, levels) = lods::add(&new.bytes, &new.object).map_err(in_file)?;
        let object = Object::parse(&bytes).map_err(in_file)?;
        if levels.len() == 1 {
            without_lods = Some("too few of its triangles can go");
        } else if obstacles(&new.object, xplane).is_empty()
            && !obstacles(&object, xplane).is_empty()
        {
            without_lods = Some("repeating its attributes would keep it from being instanced");
        } else {
            (new.object, new.bytes, lods) = (object, bytes, levels);
        }
    }
    if let Some(fence) = fence.filter(|_| new.bytes != old_bytes) {
        fence.edit(path, &old_bytes, &new.bytes)?;
    }
    let is_unfolded = obstacles(&new.object, xplane).contains_key(STATIC_TRANSFORMS);
    Ok(Saving {
        before: Figures::of(&old, old_bytes.len() as u64, xplane),
        after: Figures::of(&new.object, new.bytes.len() as u64, xplane),
        unfolded: is_unfolded.then_some(new.why_unfolded),
        lods,
        without_lods,
    })
}
