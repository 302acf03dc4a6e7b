//! The files of two folders or two aircraft that are no objects, `.acf` files or tiles.
//!
//! What a change to one of them does is not worked out, but it is never passed over.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Comparison, Difference, Kind, Options};
use crate::Error;
use crate::base::file::{self, has_any_extension};
use crate::base::finder::Finder;
use crate::base::text;
use crate::formats::link::{FileLink, PackFormat, is_picture};
use crate::project::gate::Fence;
use crate::project::{Package, Walk, object_header};
use crate::tools::rename;

const TEXT_FORMATS: [&str; 9] = ["cfg", "csv", "json", "lua", "md", "snd", "toml", "txt", "xml"];

/// Only those that differ. `compared` are the objects, each of which tells of its own textures.
pub(super) fn compare(
    named: [&Path; 2],
    compared: &[Comparison],
    options: &Options,
) -> Result<Vec<Comparison>, Error> {
    let mut files = BTreeMap::<PathBuf, [Option<PathBuf>; 2]>::new();
    for (side, path) in named.into_iter().enumerate().filter(|(_, path)| path.exists()) {
        let folder = Fence::extent(path);
        // Of an aircraft, only what it loads counts.
        let package = (folder != path).then(|| Package::around(path)).flatten();
        let is_loaded = |path: &Path| package.as_ref().is_none_or(|package| package.loads(path));
        for found in Walk::default()
            .folder(folder, |path| is_other(path) && is_loaded(path))
            .distinct_paths()
        {
            let name = found.strip_prefix(folder).unwrap_or(&found).to_owned();
            files.entry(name).or_default()[side] = Some(found);
        }
    }
    let mut differing: Vec<_> =
        files.into_par_iter().filter_map(|(_, paths)| differ(paths, options)).collect();
    if differing.iter().flat_map(|file| file.paths.iter().flatten()).any(|path| is_picture(path)) {
        let named = textures_of(compared);
        differing.retain(|file| {
            !file.paths.iter().flatten().any(|path| named.contains(&file::in_real_folder(path)))
        });
    }
    Ok(differing)
}

fn is_other(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let is_litter =
        name.as_encoded_bytes().starts_with(b".") || name.eq_ignore_ascii_case("Thumbs.db");
    !is_litter && !super::is_compared(path) && path.is_file()
}

fn textures_of(compared: &[Comparison]) -> HashSet<PathBuf> {
    let finder = Finder::default();
    let mut textures = HashSet::new();
    for path in compared.iter().flat_map(|file| file.paths.iter().flatten()) {
        let Ok(object) = object_header(path) else { continue };
        for link in FileLink::in_statements(object.statements()) {
            let found = finder.texture(&path.with_file_name("."), &link.written);
            textures.extend(found.map(|found| file::in_real_folder(&found.path)));
        }
    }
    textures
}

pub(super) fn differ(paths: [Option<PathBuf>; 2], options: &Options) -> Option<Comparison> {
    let change = match &paths {
        [Some(old), Some(new)]
            if file::have_same_bytes(old, new) || say_the_same(old, new, options) =>
        {
            return None;
        }
        [Some(_), Some(_)] => "has other contents",
        [Some(_), None] => "was removed",
        [None, _] => "was added",
    };
    let is_look = paths.iter().flatten().all(|path| is_picture(path));
    let (kind, rest) = if is_look {
        (Kind::Appearance, "")
    } else {
        (Kind::Uncompared, ", and what that does is not compared")
    };
    let difference = Difference::new(kind, Default::default(), format!("the file {change}{rest}"));
    let is_listed = options.appearance || !is_look;
    let differences = Ok(Vec::from_iter(is_listed.then_some(difference)));
    Some(Comparison { paths, differences, differs_in_appearance: !is_listed })
}

/// The text of an old file, as it would be after the rename that the options have.
pub(super) fn old_text(path: &Path, options: &Options) -> Result<String, Error> {
    let text = file::read_text(path)?;
    Ok(match &options.map {
        Some(map) => rename::renamed(map, path, text),
        None => text,
    })
}

/// Whether two text files differ only in encoding, in line ends, or in the letter case of paths.
fn say_the_same(old: &Path, new: &Path, options: &Options) -> bool {
    let format = PackFormat::of(new);
    if format.is_none() && !has_any_extension(new, &TEXT_FORMATS) {
        return are_texts_alike_but_for_line_ends(old, new);
    }
    let (Ok(old_text), Ok(new_text)) = (old_text(old, options), file::read_text(new)) else {
        return false;
    };
    let [old, new] = [&old_text, &new_text].map(|file| {
        let mut lines = Vec::from_iter(text::lines(file).map(String::from));
        let reading = format.and_then(|format| format.parse(new, file).ok()).unwrap_or_default();
        for FileLink { written, position, .. } in reading.links {
            let line = &mut lines[position.0 as usize - 1];
            *line = line.replace(&written, &written.to_lowercase());
        }
        lines
    });
    old == new
}

/// Git changes the line ends of any file that has no NUL.
fn are_texts_alike_but_for_line_ends(old: &Path, new: &Path) -> bool {
    const LARGEST: u64 = 16 << 20;
    let [Ok(old), Ok(new)] = [old, new].map(|path| file::read_up_to(path, LARGEST)) else {
        return false;
    };
    !old.contains(&0)
        && !new.contains(&0)
        && text::lines(&text::decode(&old)).eq(text::lines(&text::decode(&new)))
}
