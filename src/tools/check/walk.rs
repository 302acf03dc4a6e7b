//! From the paths that were given to the files to check, in a stable order.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::config::Config;
use crate::base::file::{self, has_extension};
use crate::base::finder::Finder;
use crate::formats::acf::Aircraft;
use crate::formats::link::PackFormat;
use crate::formats::toml_file::is_test_file;
use crate::formats::{gltf, sam};
use crate::obj8::LARGEST_FILE;
use crate::project::gate::Fence;
use crate::project::scripts::is_authors_script;
use crate::project::{Roots, Walk, is_root};
use crate::{Error, rig};

/// One file to check.
#[derive(Debug)]
pub(super) struct QueuedFile {
    /// The root of its package, and how far below that to look for scripts.
    pub(super) package: (PathBuf, usize),
    /// As the user would spell it.
    pub(super) shown: PathBuf,
    /// With a canonical folder.
    pub(super) real: PathBuf,
    /// Under `--fix`, where files may be changed.
    pub(super) fence: Arc<Fence>,
    /// It is an object on the standard input, or on another pipe that the shell has made.
    pub(super) is_piped: bool,
    /// Why it could not even be reached.
    pub(super) error: Option<Error>,
}

impl QueuedFile {
    /// One that is never changed, and belongs to no package of a walk.
    pub(super) fn lone(path: &Path) -> Self {
        let (package, fence) = Default::default();
        Self { package, shown: path.into(), real: path.into(), fence, is_piped: false, error: None }
    }

    /// Of an object.
    pub(super) fn read(&self, buffer: &mut Vec<u8>) -> Result<(), Error> {
        if !self.is_piped {
            return file::read_into(&self.real, LARGEST_FILE, buffer);
        }
        buffer.clear();
        std::fs::File::open(&self.real)?.take(LARGEST_FILE + 1).read_to_end(buffer)?;
        Ok(())
    }
}

pub(super) struct Walker<'a> {
    config: &'a Config,
    fence: Arc<Fence>,
    roots: Roots,
    /// The paths that were given may overlap.
    seen: HashSet<OsString>,
    pub(super) jobs: Vec<QueuedFile>,
    /// The folders that were given: each as it was spelt, and as it really is.
    pub(super) folders: Vec<[PathBuf; 2]>,
    pub(super) unreadable_paths: usize,
}

impl<'a> Walker<'a> {
    pub(super) fn walk(config: &'a Config, paths: &[&Path]) -> Self {
        let mut walker = Self {
            config,
            fence: Arc::new(Fence::around(paths)),
            roots: Roots::default(),
            seen: HashSet::new(),
            jobs: Vec::new(),
            folders: Vec::new(),
            unreadable_paths: 0,
        };
        for path in paths {
            if *path == Path::new("/dev/stdin") || path.starts_with("/dev/fd") {
                walker.jobs.push(QueuedFile { is_piped: true, ..QueuedFile::lone(path) });
                continue;
            }
            let is_readable = |real: PathBuf| match real.is_dir() {
                true => std::fs::read_dir(&real).map(|_| real),
                false if real.is_file() => std::fs::File::open(&real).map(|_| real),
                false => Err(std::io::Error::other("this is a pipe or a device, not a file")),
            };
            match path.canonicalize().and_then(is_readable) {
                Ok(real) if real.is_dir() => walker.folder(path, &real),
                Ok(_) => walker.file(path),
                Err(error) => {
                    walker.unreadable_paths += 1;
                    walker.fail(path, error.into());
                }
            }
        }
        walker.jobs.sort_by(|a, b| (&a.package, &a.shown).cmp(&(&b.package, &b.shown)));
        walker
    }

    fn folder(&mut self, shown: &Path, real: &Path) {
        let walk = Walk { excludes: self.config.excludes.clone(), ..Walk::default() };
        let walked = walk.folder(shown, is_checked);
        for error in walked.errors {
            self.fail(error.path().unwrap_or(shown), error.clone());
        }
        for file in walked.files {
            let path = file.path.strip_prefix(".").unwrap_or(&file.path);
            self.add(path, file.real, (real, usize::MAX));
        }
        self.folders.push([shown.into(), real.into()]);
    }

    /// A file that was named by itself. An aircraft brings its scripts, and the objects that it attaches.
    fn file(&mut self, shown: &Path) {
        let mut paths = vec![shown.to_owned()];
        if let Some(aircraft) =
            has_extension(shown, "acf").then(|| Aircraft::open(shown).ok()).flatten()
        {
            let finder = Finder::default();
            let objects =
                aircraft.attachments.iter().filter_map(|slot| aircraft.locate(slot, &finder));
            paths.extend(objects.map(|found| found.path));
            let walk = Walk { skips_folder: Some(is_root), ..Walk::default() };
            let scripts =
                walk.folder(&shown.with_file_name("."), is_authors_script).distinct_paths();
            paths.extend(scripts.iter().map(|path| {
                path.components().skip_while(|part| *part == Component::CurDir).collect()
            }));
        }
        for path in paths {
            let Ok(folder) = path.with_file_name(".").canonicalize() else { continue };
            let real = folder.join(path.file_name().unwrap_or_default());
            if !self.config.excludes.contains(&real) {
                self.add(&path, real, (&folder, 0));
            }
        }
    }

    fn add(&mut self, shown: &Path, real: PathBuf, (folder, depth): (&Path, usize)) {
        if self.seen.insert(real.clone().into()) {
            let root = real.parent().and_then(|folder| self.roots.of(folder));
            let package = root.map_or((folder.into(), depth), |root| (root, usize::MAX));
            let fence = Arc::clone(&self.fence);
            self.jobs.push(QueuedFile {
                package,
                shown: shown.into(),
                real,
                fence,
                is_piped: false,
                error: None,
            });
        }
    }

    fn fail(&mut self, path: &Path, error: Error) {
        self.jobs.push(QueuedFile { error: Some(error), ..QueuedFile::lone(path) });
    }
}

pub(super) fn is_checked(path: &Path) -> bool {
    has_extension(path, "obj")
        || has_extension(path, "acf")
        || gltf::is_model(path)
        || is_test_file(path)
        || rig::is_rig(path)
        || PackFormat::of(path).is_some()
        || sam::is_sam(path)
        || is_authors_script(path)
}
