//! The aircraft or scenery pack that an object belongs to.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::declarations::Declarations;
use super::declarations::DeclaredAt;
use super::excludes::Excludes;
use super::scripts::{LuaPrograms, is_authors_script};
use super::usage::{Usage, may_name_files, plain};
use super::walk::Walk;
use super::xplane::XPlane;
use crate::Error;
use crate::base::file::has_extension;
use crate::base::finder::Finder;
use crate::formats::acf::Aircraft;
use crate::formats::link::{LibraryExport, PackFormat, is_asset};
use crate::formats::sam;

/// Finds the root folder of each package, and remembers what it has seen.
#[derive(Debug, Default)]
pub(crate) struct Roots(HashMap<OsString, bool>);

impl Roots {
    /// The nearest folder at or above `folder` that holds what only a package's root does. Failing that,
    /// it is the one that holds an `objects` folder above. `folder` is canonical.
    pub(crate) fn of(&mut self, folder: &Path) -> Option<PathBuf> {
        const DEEPEST: usize = 8;
        for above in folder.ancestors().take(DEEPEST) {
            if *self.0.entry(above.into()).or_insert_with(|| is_root(above)) {
                return Some(above.into());
            }
        }
        let is_objects = |above: &&Path| {
            above.file_name().is_some_and(|name| name.eq_ignore_ascii_case("objects"))
        };
        folder.ancestors().take(DEEPEST).find(is_objects)?.parent().map(PathBuf::from)
    }
}

fn is_mark(name: &OsStr) -> bool {
    const MARKS: [&str; 4] = ["Earth nav data", "library.txt", "sam.xml", "xsb_aircraft.txt"];
    has_extension(name.as_ref(), "acf") || MARKS.iter().any(|mark| name.eq_ignore_ascii_case(mark))
}

pub(crate) fn is_root(folder: &Path) -> bool {
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| is_mark(&entry.file_name())) && !XPlane::is_at(folder)
}

#[derive(Debug, Default)]
pub(crate) struct Package {
    pub(crate) root: PathBuf,
    /// Its scripts, and each file that has a link or may be the target of one.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) finder: Finder,
    pub(crate) programs: LuaPrograms,
    pub(crate) declarations: Declarations,
    /// The `.acf` files in its root.
    pub(crate) aircraft: Vec<(PathBuf, Result<Aircraft, Error>)>,
    /// The objects that those attach, and whether any has it as its cockpit.
    pub(crate) attached: HashMap<PathBuf, bool>,
    /// It is an aircraft or a set of traffic models.
    pub(crate) flies: bool,
    /// Scripts that could not be read.
    pub(crate) errors: Vec<Error>,
    /// The folder that the user named, if the package lies in one.
    pub(crate) named_folder: Option<PathBuf>,

    pub(super) exports: OnceLock<HashMap<String, Vec<LibraryExport>>>,
    /// What its `xsb_aircraft.txt` calls it, and the folders of such names around it.
    pub(super) traffic_names: OnceLock<Vec<String>>,
    pub(super) traffic_neighbours: OnceLock<HashMap<String, PathBuf>>,
    pub(super) usage: OnceLock<Usage>,
    /// Each object that has been read whole, with each file that it names.
    pub(super) object_links: Mutex<Vec<[PathBuf; 2]>>,
}

impl Package {
    /// The one that a file or a folder belongs to.
    pub(crate) fn around(path: &Path) -> Option<Self> {
        let folder = if path.is_dir() { path.into() } else { path.with_file_name(".") };
        let root = Roots::default().of(&folder.canonicalize().ok()?)?;
        Some(Self::open(&root, usize::MAX, &Excludes::default()))
    }

    /// Reads the aircraft in `root`, and the scripts down to `depth` folders below it.
    pub(crate) fn open(root: &Path, depth: usize, excludes: &Excludes) -> Self {
        let walk = Walk {
            max_depth: Some(depth.saturating_add(1)),
            skips_folder: Some(is_root),
            ..Walk::default()
        };
        let is_wanted = |path: &Path| {
            let is_hidden =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            !is_hidden
                && (has_extension(path, "acf")
                    || has_extension(path, "lua")
                    || sam::is_sam(path)
                    || is_asset(path)
                    || may_name_files(path)
                    || PackFormat::of(path).is_some())
        };
        let mut package = Self { root: root.into(), ..Self::default() };
        for path in walk.folder(root, is_wanted).distinct_paths() {
            // An excluded aircraft still says which object is the cockpit.
            if has_extension(&path, "acf") && path.is_file() {
                package.add_aircraft(path);
                continue;
            }
            package.files.push(path);
        }
        let mut scripts = package.files.clone();
        scripts.retain(|path| is_authors_script(path) && path.is_file());
        package.programs = LuaPrograms::new(&scripts);
        package.programs.parse();
        package.declare(excludes);
        package.flies = !package.aircraft.is_empty() || root.join("xsb_aircraft.txt").exists();
        package
    }

    fn declare(&mut self, excludes: &Excludes) {
        (self.declarations, self.errors) = Default::default();
        for script in self.programs.files().filter(|script| !excludes.contains(&script.path)) {
            self.errors.extend(self.declarations.add_script(script).err());
        }
        for path in self.files.iter().filter(|path| !excludes.contains(path)) {
            if sam::is_sam(path) && path.is_file() {
                self.errors.extend(self.declarations.add_sam(path).err());
            } else if PackFormat::of(path) == Some(PackFormat::GroundTraffic) {
                self.errors.extend(self.declarations.add_traffic(path).err());
            }
        }
        let is_loaded = |at: &DeclaredAt| !self.programs.is_unloaded(&at.path);
        self.declarations
            .clashes
            .retain(|(_, first, second)| is_loaded(first) && is_loaded(second));
    }

    /// Takes in a change to one of its scripts, and parses no other again.
    pub(crate) fn reread_script(&mut self, path: &Path, excludes: &Excludes) {
        self.programs.forget(path);
        self.declare(excludes);
    }

    /// Whether any Lua file has this name before its extension, SASL's own components included.
    pub(crate) fn has_script_called(&self, stem: &str) -> bool {
        let mut scripts = self.files.iter().filter(|path| has_extension(path, "lua"));
        scripts.any(|path| path.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem)))
    }

    fn add_aircraft(&mut self, path: PathBuf) {
        let aircraft = Aircraft::open(&path);
        if let Ok(aircraft) = &aircraft {
            for attachment in &aircraft.attachments {
                if let Some(found) = aircraft.locate(attachment, &self.finder) {
                    *self.attached.entry(plain(&found.path)).or_default() |= attachment.is_cockpit;
                }
            }
            for ending in ["cockpit", "cockpit_INN", "cockpit_OUT"] {
                if let Some(found) = aircraft.object_by_name(ending, &self.finder) {
                    self.attached.entry(plain(&found.path)).or_default();
                }
            }
        }
        self.aircraft.push((path, aircraft));
    }
}
