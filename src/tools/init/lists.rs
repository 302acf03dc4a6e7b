//! The part of X-Plane's lists that a project needs.
//!
//! That is each name that its files spell, each that starts as a word in them does, since a script may add the
//! rest, and each that its aircraft use once they run. For a word that is no name, it is also what `check` would
//! suggest. Laminar's descriptions are left out, except where one says what replaces a dataref.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use crate::Error;
use crate::base::file::{self, has_extension};
use crate::dataref::{Access, Catalogue, CatalogueEntry, is_stock, is_usual_in_name, split_index};
use crate::formats::link::PackFormat;
use crate::obj8::LARGEST_FILE;
use crate::project::libraries::InstalledLibraries;
use crate::project::xplane::{ABSENT, COMMANDS, DATAREFS, LIGHTS};
use crate::project::{Package, Resolved, Walk, XPlane, is_root};
use crate::scene::Scene;
use crate::sim::{Playback, Startup, Tracing, USUAL_FPS};
use crate::tools::rename::may_name_datarefs;
use crate::tools::wiring::STATES;

const LIBRARY: &str = "Resources/default scenery/saved/library.txt";
const HEADING: &str = "# What this project needs of X-Plane. `objanim init --lists` renews it.\n";

type Names = BTreeSet<String>;
/// Each path in the copy, with its text.
type Files = Vec<(&'static str, String)>;

/// The files of the copy, and how many of X-Plane's names they hold.
pub(super) fn excerpt(folder: &Path, xplane: &Path) -> Result<(Files, usize), Error> {
    let lists = XPlane::open(xplane)?;
    let walked = Walk::default().folder(folder, may_name_datarefs);
    let mut words = Names::new();
    let mut lights = Names::new();
    for path in walked.distinct_paths() {
        // `check` tells of a file that cannot be read.
        let bytes = file::read_up_to(&path, LARGEST_FILE).unwrap_or_default();
        let text = crate::base::text::decode(&bytes);
        words.extend(words_with_slash(&text).map(String::from));
        lights.extend(light_names(&text).map(String::from));
    }
    let commands = lists.commands.as_ref().map(|list| needed(list, &words)).unwrap_or_default();
    for path in walked.distinct_paths().iter().filter(|path| has_extension(path, "acf")) {
        words.extend(names_in_flight(path, xplane, &commands).unwrap_or_default());
    }

    let mut files = Vec::new();
    let mut count = 0;
    let mut absent = Names::from_iter(words.iter().filter(|word| is_stock(word)).cloned());
    for (path, list) in [(DATAREFS, &lists.datarefs), (COMMANDS, &lists.commands)] {
        let Some(list) = list else { continue };
        let names = needed(list, &words);
        absent.retain(|word| list.resolve(word).is_none());
        let rows = list.iter().filter(|(name, _)| names.contains(*name));
        files.push((path, rows.map(|(name, entry)| row(name, entry)).collect::<String>()));
        count += names.len();
    }
    if let Some(list) = &lists.lights {
        absent.extend(lights.iter().filter(|name| list.get(name).is_none()).cloned());
        let known = lights
            .iter()
            .filter_map(|name| list.get(name).map(|_| &**name).or(list.speller.suggest(name)));
        let known = BTreeSet::from_iter(known);
        count += known.len();
        files.push((LIGHTS, known.into_iter().filter_map(|name| list.lines_of(name)).collect()));
    }
    let mut exports = String::new();
    let installed = std::cell::LazyCell::new(|| InstalledLibraries::open(xplane));
    let roots = walked
        .folders
        .iter()
        .map(|folder| &**folder)
        .chain([folder])
        .filter(|folder| is_root(folder));
    for name in roots
        .filter_map(Package::around)
        .flat_map(|package| library_names(&package))
        .collect::<Names>()
    {
        if installed.exports(&name) {
            _ = writeln!(exports, "EXPORT {name} elsewhere");
            count += 1;
        } else {
            absent.insert(name);
        }
    }
    files.push((ABSENT, absent.into_iter().map(|name| name + "\n").collect()));
    for (_, text) in &mut files {
        text.insert_str(0, HEADING);
    }
    files.push((LIBRARY, format!("A\n800\nLIBRARY\n\n{HEADING}{exports}")));
    Ok((files, count))
}

/// Each ends before its index.
fn words_with_slash(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |byte: &&u8| is_usual_in_name(**byte);
    let bytes = text.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let slash = end + memchr::memchr(b'/', &bytes[end..])?;
        let start = slash - bytes[..slash].iter().rev().take_while(is_in_word).count();
        end = slash + bytes[slash..].iter().take_while(is_in_word).count();
        Some(&text[start..end])
    })
}

fn light_names(text: &str) -> impl Iterator<Item = &str> {
    let lines = memchr::memmem::find_iter(text.as_bytes(), "LIGHT_")
        .map(|start| text[start..].split_whitespace());
    lines.filter_map(|mut words| {
        matches!(words.next()?, "LIGHT_NAMED" | "LIGHT_PARAM").then(|| words.next())?
    })
}

fn needed(list: &Catalogue, words: &Names) -> Names {
    let sorted = BTreeSet::from_iter(list.iter().map(|(name, _)| name));
    let mut names = Names::new();
    for word in words {
        // `check` knows a slip in `sim/` itself by the rest of the name.
        let mended =
            word.trim_start_matches('/').split_once('/').map(|(_, rest)| format!("sim/{rest}"));
        let mended = mended.filter(|name| list.get(name).is_some());
        if mended.is_none() && !is_stock(word) {
            continue;
        }
        // The bare namespace stands in messages and tests of names, and would bring the whole list.
        let longer =
            sorted.range(&**word..).take_while(|name| name.starts_with(word) && word != "sim/");
        names.extend(longer.map(|&name| name.into()).chain(mended));
        match list.resolve(word) {
            Some((entry, _)) => {
                names.extend(entry.status().and_then(|_| list.successor(word, entry)))
            }
            None => names.extend(
                list.with_leaf_of(word).chain(list.speller().suggest(word)).map(String::from),
            ),
        }
    }
    names
}

fn row(name: &str, entry: &CatalogueEntry) -> String {
    let Some(ty) = entry.ty else { return format!("{name}\n") };
    let flag = if entry.access == Some(Access::ReadOnly) { "n" } else { "y" };
    let details = if entry.status().is_some() { &entry.details } else { entry.units() };
    format!("{name}\t{ty}\t{flag}\t{details}\n")
}

/// What the stand-in and the scripts have used, once each of some commands of the simulator has been pressed.
fn names_in_flight(aircraft: &Path, xplane: &Path, commands: &Names) -> Result<Names, Error> {
    let scene = Scene::open(aircraft, &Default::default())?;
    let mut names = Names::new();
    for state in STATES {
        let scripts = cfg!(feature = "scripts");
        let startup = Startup { state, scripts, xplane: Some(xplane.into()), ..Startup::default() };
        let mut playback = Playback::fresh(&scene, &startup, USUAL_FPS, Tracing::Off)?;
        playback.play_to(1.0)?;
        for command in commands {
            playback.begin_command(command);
            playback.end_command(command);
        }
        playback.next_frame()?;
        let used = playback.scene().registry().names();
        names.extend(used.map(|name| split_index(name.trim_start_matches("CMND=")).0.into()));
    }
    Ok(names)
}

/// The names that a pack takes from the libraries of others.
fn library_names(package: &Package) -> Names {
    let mut names = Names::new();
    for path in &package.files {
        let reading = PackFormat::of(path).and_then(|format| format.read(path).ok());
        for link in reading.unwrap_or_default().links {
            if matches!(package.resolve(path, &link), Resolved::Library { .. }) {
                names.insert(link.written);
            }
        }
    }
    names
}
