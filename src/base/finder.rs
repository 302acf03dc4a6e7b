//! Finds the files that objects and aircraft name, as loosely as the simulator does.

use crate::base::lock;
use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use unicode_normalization::UnicodeNormalization;

use super::spelling::Speller;

/// In the order in which the simulator tries them, whatever extension was written.
pub(crate) const TEXTURE_FORMATS: [&str; 3] = ["dds", "png", "bmp"];

const SEPARATORS: [char; 3] = ['/', '\\', ':'];

#[derive(Debug, Default)]
struct FolderListing {
    /// The names in one folder, by their lower case.
    names: HashMap<String, Vec<OsString>>,
    speller: OnceLock<Speller>,
}

/// It compares names itself, so that letter case is judged alike on every system.
#[derive(Debug, Default)]
pub(crate) struct Finder {
    listings: Mutex<HashMap<PathBuf, Arc<FolderListing>>>,
}

#[derive(Debug, Clone)]
pub(crate) struct FoundFile {
    pub(crate) path: PathBuf,
    /// The name on disk of the first part that was written in another letter case.
    pub(crate) miscased: Option<String>,
}

impl FoundFile {
    /// The path by which it was found, with each part in the letter case that it has on disk.
    pub(crate) fn respell(&self, written: &str) -> String {
        let mut on_disk = self.path.iter().rev().map(|name| name.to_string_lossy());
        let mut parts: Vec<String> =
            written.split_inclusive(SEPARATORS).map(String::from).collect();
        for part in parts.iter_mut().rev() {
            let name = part.trim_end_matches(SEPARATORS).to_owned();
            if matches!(name.as_str(), "" | ".") {
                continue;
            }
            let Some(real) = on_disk.next().filter(|_| name != "..") else { break };
            // A texture may be shipped in another format than the one that is written.
            let stem = |name: &str| name.rfind('.').unwrap_or(name.len());
            if composed(&real).to_lowercase() == composed(&name).to_lowercase() {
                part.replace_range(..name.len(), &composed(&real));
            } else {
                part.replace_range(..stem(&name), &composed(&real[..stem(&real)]));
            }
        }
        parts.concat()
    }
}

/// Whether a written path starts at a root or a drive.
pub(crate) fn is_absolute(written: &str) -> bool {
    matches!(
        written.as_bytes(),
        [b'/' | b'\\', ..] | [b'~', b'/', ..] | [_, b':', b'/' | b'\\', ..]
    )
}

impl Finder {
    fn listing(&self, folder: &Path) -> Arc<FolderListing> {
        let mut listings = lock(&self.listings);
        let listing = listings.entry(folder.into()).or_insert_with(|| {
            let mut listing = FolderListing::default();
            for entry in std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten() {
                let name = entry.file_name();
                listing
                    .names
                    .entry(composed(&name.to_string_lossy()).to_lowercase())
                    .or_default()
                    .push(name);
            }
            Arc::new(listing)
        });
        Arc::clone(listing)
    }

    /// Finds a path from `folder`, in any letter case and with `/`, `\` or `:` between its parts.
    pub(crate) fn find(&self, folder: &Path, written: &str) -> Option<FoundFile> {
        let mut found = FoundFile { path: folder.into(), miscased: None };
        let mut descended = 0;
        for part in written.split(SEPARATORS).filter(|part| !matches!(*part, "" | ".")) {
            if part == ".." {
                if descended > 0 {
                    found.path.pop();
                    descended -= 1;
                } else {
                    found.path.push("..");
                }
                continue;
            }
            let listing = self.listing(&found.path);
            let names = listing.names.get(&composed(part).to_lowercase())?;
            let name = names.iter().find(|name| *name == part).or(names.iter().min())?;
            if composed(&name.to_string_lossy()) != composed(part) {
                found.miscased.get_or_insert_with(|| name.to_string_lossy().into());
            }
            found.path.push(name);
            descended += 1;
        }
        Some(found)
    }

    /// Finds the file that an object's argument names, by the rules for that kind of argument.
    pub(crate) fn named_file(
        &self,
        folder: &Path,
        argument: &str,
        written: &str,
    ) -> Option<FoundFile> {
        if argument == "texture" {
            self.texture(folder, written)
        } else {
            self.find(folder, written)
        }
    }

    /// Finds a texture, in whichever format it was shipped.
    pub(crate) fn texture(&self, folder: &Path, written: &str) -> Option<FoundFile> {
        let name = name_start(written);
        let stem = &written[..written[name..].rfind('.').map_or(written.len(), |dot| name + dot)];
        TEXTURE_FORMATS.iter().find_map(|format| {
            let is_written = written[stem.len()..].eq_ignore_ascii_case(&format!(".{format}"));
            self.find(folder, &if is_written { written.into() } else { format!("{stem}.{format}") })
        })
    }

    /// For a path that was not found, the same with the name of a file that is one slip away.
    pub(crate) fn suggest(&self, folder: &Path, written: &str) -> Option<String> {
        let (parent, name) = written.split_at(name_start(written));
        let listing = self.listing(&self.find(folder, parent)?.path);
        let near = listing.speller.get_or_init(|| {
            let mut names: Vec<_> =
                listing.names.values().flatten().map(|name| name.to_string_lossy()).collect();
            names.sort();
            names.into_iter().collect()
        });
        // A file with another number is a sibling, not a slip.
        let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
        near.within(name, 1)
            .filter(|near| digits(near) == digits(name))
            .map(|near| format!("{parent}{near}"))
    }
}

/// macOS may store an accent apart from its letter.
fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfc().collect::<String>().into() }
}

fn name_start(written: &str) -> usize {
    written.rfind(SEPARATORS).map_or(0, |separator| separator + 1)
}

/// With single slashes between its parts, and no `.`. A `..` stays only where it leaves the start.
pub(crate) fn normalized(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(SEPARATORS) {
        match part {
            "" | "." | "?" => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
