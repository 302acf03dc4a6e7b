//! The compiled plugins of an aircraft or a pack, and the names that one which is not run may supply.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use memchr::memmem;

use super::Walk;
use crate::base::file::slashed;
use crate::base::file::{self, has_any_extension, has_extension};
use crate::base::finder::Finder;
use crate::dataref::is_usual_in_name;
use crate::dataref::split_index;

/// Each shows that a binary is packed, or has an interpreter, so that its names are not its own strings.
const CONCEALERS: [&str; 6] = ["UPX!", ".vmp0", ".themida", "lua_pcall", "LuaJIT", "$LuaVersion"];
/// The files beside a binary that it may take names from.
const SETTINGS: [&str; 9] = ["cfg", "conf", "csv", "ini", "json", "toml", "txt", "xml", "yaml"];

#[derive(Debug)]
pub(crate) struct CompiledPlugin {
    pub(crate) name: String,
    /// Its folder, or its only file.
    pub(crate) path: PathBuf,
    pub(crate) binaries: Vec<PathBuf>,
    /// One binary and its settings, once they are needed. There are none if they cannot tell its names.
    contents: OnceLock<Option<Vec<u8>>>,
}

impl CompiledPlugin {
    /// Those in the `plugins` of a folder: each an `.xpl`, or a folder that has one, perhaps in a folder for a system.
    pub(crate) fn all_in(folder: &Path) -> Vec<Self> {
        let Some(found) = Finder::default().find(folder, "plugins") else { return Vec::new() };
        let is_binary = |path: &Path| has_extension(path, "xpl") && !file::is_macos_metadata(path);
        let walk = Walk { max_depth: Some(3), ..Walk::default() };
        let mut binaries = walk.folder(&found.path, is_binary).distinct_paths();
        binaries.sort();
        let mut plugins = Vec::<Self>::new();
        for binary in binaries {
            let Some(path) = binary.ancestors().find(|path| path.parent() == Some(&found.path))
            else {
                continue;
            };
            if plugins.last().is_none_or(|last| last.path != path) {
                let name = path.file_name().unwrap_or_default().display().to_string();
                plugins.push(Self {
                    name,
                    path: path.into(),
                    binaries: Vec::new(),
                    contents: OnceLock::new(),
                });
            }
            if let Some(plugin) = plugins.last_mut() {
                plugin.binaries.push(binary.clone());
            }
        }
        plugins
    }

    /// Where in its folder X-Plane looks for this system's binary.
    pub(crate) fn places(&self) -> [String; 4] {
        let system = if cfg!(windows) { "win" } else { "lin" };
        [
            format!("{system}_x64/{}.xpl", self.name),
            format!("64/{system}.xpl"),
            format!("{system}.xpl"),
            String::new(),
        ]
    }

    pub(crate) fn binary_for_this_system(&self) -> Option<&Path> {
        self.places().iter().find_map(|place| {
            let is_there = |binary: &&PathBuf| {
                let inside = binary.strip_prefix(&self.path).unwrap_or(binary);
                slashed(inside).eq_ignore_ascii_case(place)
            };
            self.binaries.iter().find(is_there).map(PathBuf::as_path)
        })
    }

    fn contents(&self) -> Option<&[u8]> {
        let read = || {
            let mut binaries = self.binaries.iter().filter_map(|path| file::read(path).ok());
            let mut contents = binaries.find(|binary| {
                let has = |text: &str| memmem::find(binary, text.as_bytes()).is_some();
                has("XPluginStart") && has("XPLM") && !CONCEALERS.into_iter().any(has)
            })?;
            let is_settings = |path: &Path| has_any_extension(path, &SETTINGS);
            let walk = Walk { stays_inside: true, ..Walk::default() };
            for path in walk.folder(&self.path, is_settings).distinct_paths() {
                contents.push(0);
                contents.extend(file::read(&path).unwrap_or_default());
            }
            Some(contents)
        };
        self.contents.get_or_init(read).as_deref()
    }

    /// Whether it holds the name of a dataref or a command as a string, or could build it from those that it holds.
    pub(crate) fn may_supply(&self, name: &str) -> bool {
        self.contents().is_none_or(|contents| may_build(contents, split_index(name).0))
    }
}

/// A name can be built from a string that is its start, if each word of the rest is there too. Numbers come free.
fn may_build(contents: &[u8], name: &str) -> bool {
    let has = |text: &[u8]| memmem::find(contents, text).is_some();
    // Rust puts its strings end to end, with nothing between them.
    let has_ends = !has(b"/rustc/");
    let has_string = |text: &str| {
        let mut ends =
            memmem::find_iter(contents, text).map(|start| contents.get(start + text.len()));
        ends.any(|next| !has_ends || next.is_none_or(|&next| !is_usual_in_name(next)))
    };
    // A compiler may put a short string into instructions, eight bytes at a time.
    let is_in_code = |start: &[u8]| {
        let is_moved = |at: usize| matches!(contents[..at], [.., 0x48 | 0x49, 0xB8..=0xBF]);
        memmem::find_iter(contents, start).any(is_moved)
    };
    if has_string(name) || name.as_bytes().get(..8).is_some_and(is_in_code) {
        return true;
    }
    let namespace = name.find('/').unwrap_or(name.len());
    let is_joint = |letter: char| !letter.is_alphabetic();
    let joints = name.match_indices(is_joint).flat_map(|(at, joint)| [at, at + joint.len()]);
    joints.filter(|&at| at >= namespace).any(|at| {
        let (start, rest) = name.split_at(at);
        has_string(start) && rest.split(is_joint).all(|word| has(word.as_bytes()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_held_whole_or_built_from_its_start_and_its_words() {
        let contents = b"\0acme/door_left\0acme/seat%d/belt\0acme/lights/\0beacon\0H\xB8zeta/fan";
        for name in ["acme/door_left", "acme/seat12/belt", "acme/lights/beacon", "zeta/fan_on"] {
            assert!(may_build(contents, name), "{name}");
        }
        for name in
            ["acme/door", "acme/door_lefft", "acme/lights/strobe", "acme/beacon", "other/door_left"]
        {
            assert!(!may_build(contents, name), "{name}");
        }
    }
}
