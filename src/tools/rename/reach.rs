//! The files that a rename changes, and those that it must look at lest it cut them off.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Map, Options};
use crate::Error;
use crate::base::file::{self, has_any_extension, has_extension};
use crate::formats::sam;
use crate::formats::toml_file::is_test_file;
use crate::project::gate::Fence;
use crate::project::{Package, Walk, files_to_change};

/// Files that may name a dataref.
const SEARCHED: [&str; 13] =
    ["acf", "cfg", "csv", "json", "lua", "obj", "pss", "py", "snd", "toml", "txt", "xml", "xpl"];

#[derive(Debug)]
pub(super) struct Reached {
    pub(super) path: PathBuf,
    pub(super) is_edited: bool,
    /// An old name that stays in it breaks the aircraft or the pack.
    pub(super) is_loaded: bool,
}

/// Those that `paths` name come first.
pub(super) fn files(
    map: &Map,
    paths: &[impl AsRef<Path>],
    options: &Options,
    warnings: &mut Vec<String>,
) -> Result<Vec<Reached>, Error> {
    let mut seen =
        HashSet::<PathBuf>::from_iter(map.path.iter().flat_map(|path| path.canonicalize()));
    let mut is_new = |path: &Path| seen.insert(path.canonicalize().unwrap_or(path.into()));
    let mut files = Vec::new();
    let mut packages: Vec<Package> = Vec::new();
    for named in paths {
        let named = Fence::extent(named.as_ref());
        for path in files_to_change(named, &[], may_name_datarefs, warnings)? {
            if is_new(&path) {
                let is_edited = options.everywhere || has_extension(&path, "obj");
                files.push(Reached { is_edited, is_loaded: is_code(&path), path });
            }
        }
        let real = file::in_real_folder(named);
        if !packages.iter().any(|package| real.starts_with(&package.root)) {
            packages.extend(Package::around(named));
        }
    }
    for package in &packages {
        let mut others = Walk::default().folder(&package.root, may_name_datarefs).distinct_paths();
        let mut attached = Vec::from_iter(package.attached.keys().cloned());
        attached.sort();
        others.extend(attached);
        // Unless the scripts change, the objects that were not named still work as they did.
        others.retain(
            |path| if has_extension(path, "obj") { options.everywhere } else { is_code(path) },
        );
        for path in others {
            if package.loads(&path) && is_new(&path) {
                files.push(Reached { path, is_edited: false, is_loaded: true });
            }
        }
    }
    Ok(files)
}

pub(crate) fn may_name_datarefs(path: &Path) -> bool {
    has_any_extension(path, &SEARCHED)
}

/// Whether it publishes, writes or follows datarefs in the simulator, as a test or a list does not.
fn is_code(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let endings = [".acf", ".lua", ".pss", ".py", ".snd", ".toml", ".xpl", "_vrconfig.txt"];
    sam::is_sam(path)
        || is_plugins_setting(path)
        || endings.iter().any(|ending| name.ends_with(ending)) && !is_test_file(path)
}

/// A compiled plugin may take the names that it uses from a file beside its folders of code.
fn is_plugins_setting(path: &Path) -> bool {
    ["64", "lin_x64", "mac_x64", "win_x64"].iter().any(|code| path.with_file_name(code).is_dir())
}
