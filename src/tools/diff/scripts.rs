//! Which changes to scripts the runs of an aircraft have put to the test.
//!
//! A change to comments or blanks is none. A change to code counts as compared if each line of it has run. The lines
//! that never ran are reported, since they may do anything.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use similar::{Algorithm, DiffTag};

use super::other_files::old_text;
use super::{Comparison, Difference, Kind, Options};
use crate::base::file::{self, has_extension};
use crate::base::text::plural;
use crate::dataref::is_stock;
use crate::formats::lua::code_lines;
use crate::formats::lua::runtime::LuaRuntime;
use crate::formats::lua::syntax::Script;
use crate::sim::LineCounts;

/// The old text and the new, if it is a script. A file that is not there is empty.
fn texts(file: &Comparison, options: &Options) -> Option<[String; 2]> {
    let [old, new] = &file.paths;
    if !has_extension(old.as_ref().or(new.as_ref())?, "lua") {
        return None;
    }
    let old = old.as_deref().map(|path| old_text(path, options)).transpose().ok()?;
    let new = new.as_deref().map(file::read_text).transpose().ok()?;
    Some([old, new].map(Option::unwrap_or_default))
}

pub(super) fn drop_reworded(files: &mut Vec<Comparison>, options: &Options) {
    // The first comment chooses the version of XLua.
    let meaning = |text: String| {
        let code = Vec::from_iter(code_lines(&text)?.into_iter().map(|(_, code)| code)).concat();
        Some((LuaRuntime::of_module(text.as_bytes()), code))
    };
    files.retain(|file| {
        let Some([old, new]) = texts(file, options).map(|texts| texts.map(meaning)) else {
            return true;
        };
        file.paths.contains(&None) || old.is_none() || old != new
    });
}

/// The simulator's names that the scripts among these files spell out, in either version.
pub(super) fn stock_names<'a>(files: impl Iterator<Item = &'a Comparison>) -> IndexSet<String> {
    let mut names = IndexSet::new();
    let paths = files.flat_map(|file| file.paths.iter().flatten());
    for path in paths.filter(|path| has_extension(path, "lua")) {
        let script = Script::parse(file::read(path).unwrap_or_default());
        let texts = script.literals().map(|literal| literal.text);
        names.extend(texts.filter(|text| is_stock(text)).map(String::from));
    }
    names
}

/// `counts` are of both versions, which lie in folders of their own.
pub(super) fn keep_unrun(files: &mut [Comparison], counts: &LineCounts, options: &Options) {
    for file in files {
        let Some([Some(old), Some(new)]) =
            texts(file, options).map(|texts| texts.map(|text| code_lines(&text)))
        else {
            continue;
        };
        let [old_changes, new_changes] = changed_lines([&old, &new]);
        let unrun = |path: &Option<PathBuf>, lines| match path {
            Some(path) => unrun_lines(path, lines, counts),
            None => Some(Vec::new()),
        };
        let [Some(old), Some(new)] =
            [unrun(&file.paths[0], old_changes), unrun(&file.paths[1], new_changes)]
        else {
            continue;
        };
        let count = old.len().max(new.len());
        let message = format!(
            "{} of the change never ran, so what that does is not compared",
            plural(count, "line")
        );
        let difference =
            (count > 0).then(|| Difference::new(Kind::Uncompared, [old, new], message));
        file.differences = Ok(Vec::from_iter(difference));
    }
}

/// Of each version. If finding the fewest takes too long, there are more.
fn changed_lines(versions: [&[(u32, String)]; 2]) -> [Vec<u32>; 2] {
    let [old, new] = versions.map(|lines| Vec::from_iter(lines.iter().map(|(_, code)| code)));
    let deadline = Instant::now() + Duration::from_secs(5);
    let mut changed = [Vec::new(), Vec::new()];
    for operation in
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline))
    {
        if operation.tag() != DiffTag::Equal {
            changed[0].extend(versions[0][operation.old_range()].iter().map(|(line, _)| line));
            changed[1].extend(versions[1][operation.new_range()].iter().map(|(line, _)| line));
        }
    }
    changed
}

/// A line belongs to the last statement that starts on it or before it. It gives nothing for a script that nothing loads.
fn unrun_lines(script: &Path, mut lines: Vec<u32>, counts: &LineCounts) -> Option<Vec<u32>> {
    let counts = counts.0.get(&file::in_real_folder(script))?;
    lines.retain(|line| counts.range(..=line).next_back().is_some_and(|(_, &count)| count == 0));
    Some(lines)
}
