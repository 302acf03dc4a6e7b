//! Where a link in one of a package's files leads.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Package, libraries};
use crate::base::file;
use crate::base::finder::{Finder, FoundFile, is_absolute, normalized};
use crate::formats::link::{self, FileLink, LibraryExport, LinkKind};

#[derive(Debug)]
pub(crate) enum Resolved {
    File(FoundFile),
    /// The package's own library exports the name.
    Exported,
    /// The name must be another library's.
    Library {
        has_placeholder: bool,
    },
    /// It is in a package of traffic models that is not found around this one.
    Package(String),
    /// It should have been found from this folder.
    Missing(PathBuf),
    /// It is found from a model that is missing itself.
    Unknown,
}

impl Package {
    pub(super) fn exports(&self) -> &HashMap<String, Vec<LibraryExport>> {
        self.exports.get_or_init(|| libraries::exports_in(&self.root, &self.finder))
    }

    /// `from` is the file that has the link.
    pub(crate) fn resolve(&self, from: &Path, link: &FileLink) -> Resolved {
        let own_folder = from.parent().unwrap_or(from);
        let folder = match &link.kind {
            LinkKind::Texture | LinkKind::File | LinkKind::Asset => own_folder.to_owned(),
            LinkKind::Placed => self.root.clone(),
            LinkKind::Model { package } => match self.traffic_package(package) {
                Some(folder) => folder,
                None => return Resolved::Package(package.clone()),
            },
            LinkKind::Livery { model } => match self.resolve(from, model) {
                Resolved::File(FoundFile { path, .. }) => {
                    path.parent().unwrap_or(own_folder).to_owned()
                }
                _ => return Resolved::Unknown,
            },
        };
        let found = match link.is_texture() {
            true => self.finder.texture(&folder, &link.written),
            false => self.finder.find(&folder, &link.written),
        };
        match found.filter(|found| found.path.is_file()) {
            Some(found) => Resolved::File(found),
            None if matches!(link.kind, LinkKind::Asset | LinkKind::Placed) => {
                self.in_library(folder, &link.written)
            }
            None => Resolved::Missing(folder),
        }
    }

    /// Nothing marks a name as a library's. It is taken for a missing file if its folder is there.
    fn in_library(&self, folder: PathBuf, written: &str) -> Resolved {
        if let Some(exports) = self.exports().get(&libraries::key(written)) {
            let is_placeholder = exports.iter().all(|export| export.is_backup);
            return if is_placeholder {
                Resolved::Library { has_placeholder: true }
            } else {
                Resolved::Exported
            };
        }
        let path = normalized(written);
        let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
        let has_drive = is_absolute(written) && !written.starts_with('/');
        // A mesh keeps its own terrain there.
        let is_terrain = parent.eq_ignore_ascii_case("terrain");
        if has_drive
            || is_terrain
            || path.starts_with("../")
            || self.finder.find(&folder, parent).is_some()
        {
            return Resolved::Missing(folder);
        }
        Resolved::Library { has_placeholder: false }
    }

    /// Packages of traffic models may use each other's files.
    fn traffic_package(&self, name: &str) -> Option<PathBuf> {
        if self
            .traffic_names
            .get_or_init(|| traffic_names(&self.root))
            .iter()
            .any(|own| own == name)
        {
            return Some(self.root.clone());
        }
        self.traffic_neighbours.get_or_init(|| self.find_traffic_packages()).get(name).cloned()
    }

    /// XPMP2 looks five folders deep below one folder. That is the outermost of the package's parent,
    /// a folder named `CSL` above it, and the folder that the user named.
    fn find_traffic_packages(&self) -> HashMap<String, PathBuf> {
        const DEEPEST: usize = 5;
        let is_top = |folder: &&Path| {
            Some(*folder) == self.root.parent()
                || Some(*folder) == self.named_folder.as_deref()
                || folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("CSL"))
        };
        let top = self.root.ancestors().skip(1).take(DEEPEST).filter(is_top).last();
        let mut packages = HashMap::new();
        let mut level = Vec::from_iter(top.map(PathBuf::from));
        for _ in 0..DEEPEST {
            let entries = level.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
            level = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
            level.sort();
            // It does not look inside a package for others.
            level.retain(|folder| {
                let names = traffic_names(folder);
                for name in &names {
                    packages.entry(name.clone()).or_insert_with(|| folder.clone());
                }
                names.is_empty()
            });
        }
        packages
    }
}

fn traffic_names(folder: &Path) -> Vec<String> {
    let list = Finder::default()
        .find(folder, "xsb_aircraft.txt")
        .and_then(|found| file::read_text(&found.path).ok());
    link::package_names(&list.unwrap_or_default())
}
