//! A `library.txt`: what it exports, and the lines that X-Plane would skip or misread.

use std::collections::HashSet;
use std::path::Path;

use super::{FileLink, LinkKind, Reading, is_asset};
use crate::Error;
use crate::base::file;
use crate::base::finder::normalized;
use crate::base::text::quote;
use crate::formats::word_file::{self, Word};

/// Each with the number of its arguments before the name that it exports.
const EXPORTS: [(&str, usize); 10] = [
    ("EXPORT", 0),
    ("EXPORT_EXTEND", 0),
    ("EXPORT_EXCLUDE", 0),
    ("EXPORT_BACKUP", 0),
    ("EXPORT_EXCLUDE_BACKUP", 0),
    ("EXPORT_RATIO", 1),
    ("EXPORT_SEASON", 1),
    ("EXPORT_EXTEND_SEASON", 1),
    ("EXPORT_EXCLUDE_SEASON", 1),
    ("EXPORT_RATIO_SEASON", 2),
];
const REGIONS: [&str; 6] =
    ["REGION", "REGION_DEFINE", "REGION_ALL", "REGION_RECT", "REGION_BITMAP", "REGION_DREF"];
const SEASONS: [&str; 4] = ["spr", "sum", "fal", "win"];
const COMPARISONS: [&str; 6] = ["<", "<=", "==", "!=", ">", ">="];

#[derive(Debug, Clone)]
pub(crate) struct LibraryExport {
    /// The name by which scenery asks for it.
    pub(crate) name: String,
    pub(crate) file: FileLink,
    /// It is used only if no other library exports that name.
    pub(crate) is_backup: bool,
    /// It is used in summer, as it is if it names no season.
    pub(crate) is_in_summer: bool,
}

impl LibraryExport {
    pub(crate) fn read_all(path: &Path) -> Result<Vec<Self>, Error> {
        Ok(read(&file::read_text(path)?).0)
    }
}

/// Whether a file without a header is meant for X-Plane all the same.
pub(super) fn has_keyword(line: &[Word]) -> bool {
    line.len() > 2 && EXPORTS.iter().any(|(keyword, _)| line[0].text == *keyword)
}

pub(super) fn read(file: &str) -> (Vec<LibraryExport>, Reading) {
    let mut exports = Vec::new();
    let mut reading = Reading::default();
    let mut regions = HashSet::new();
    for line in word_file::lines(file) {
        let keyword = line[0].text.as_str();
        let result = match EXPORTS.iter().find(|(known, _)| *known == keyword) {
            _ if line.iter().take(2).any(|word| word.text.contains('\u{A0}')) && is_meant(&line) => {
                Err("a no-break space stands between its words, and X-Plane takes that for a letter".into())
            }
            Some(&(_, before)) => export(file, &line, before).map(|export| {
                if normalized(&export.file.written).starts_with("../") {
                    let cause = "this path leads out of the library, and WorldEditor reads no further";
                    reading.mistakes.push((export.file.position, cause.into()));
                }
                reading.links.push(export.file.clone());
                exports.push(export);
            }),
            None if REGIONS.contains(&keyword) => region(file, &line, &mut regions, &mut reading),
            None if is_meant(&line) => Err(unknown(keyword)),
            // X-Plane skips a line that it does not know, so authors write remarks without a `#`.
            None => Ok(()),
        };
        if let Err(cause) = result {
            reading.skip(&line[0], &cause);
            let paths = line.iter().filter(|word| is_asset(word.text.trim().as_ref()));
            reading.mentions.extend(paths.map(|word| word.text.clone()));
        }
    }
    (exports, reading)
}

/// Whether a line is meant as a directive rather than as a remark.
fn is_meant(line: &[Word]) -> bool {
    let keyword = line[0].text.trim();
    let upper = keyword.to_uppercase();
    let names_file = line.iter().any(|word| is_asset(word.text.trim().as_ref()));
    upper.starts_with("EXPORT") && (names_file || keyword.contains('_'))
        || upper.starts_with("REGION_")
        || keyword.starts_with("REGION\u{A0}")
}

fn unknown(keyword: &str) -> String {
    let mut known = EXPORTS.iter().map(|(keyword, _)| *keyword).chain(REGIONS);
    match known.find(|known| known.eq_ignore_ascii_case(keyword)) {
        Some(known) => format!("keywords are case-sensitive, so write `{known}`"),
        None => format!("{} is not a keyword of a library", quote(keyword)),
    }
}

fn export(file: &str, line: &[Word], before: usize) -> Result<LibraryExport, String> {
    let keyword = line[0].text.as_str();
    let path = line.get(before + 2..).and_then(|words| word_file::rest(file, words));
    let path = path.ok_or("it needs both a name to export and the path of a file")?;
    // The ratio and the seasons of `EXPORT_RATIO_SEASON` are found in either order.
    let (ratios, seasons): (Vec<_>, Vec<_>) =
        line[1..=before].iter().partition(|word| word.text.parse::<f64>().is_ok());
    if ratios.len() != usize::from(keyword.contains("RATIO")) {
        let wanted = if ratios.is_empty() { "a number for its ratio" } else { "its seasons" };
        return Err(format!("it needs {wanted} before the name"));
    }
    let seasons = Vec::from_iter(seasons.iter().flat_map(|word| word.text.split(',')));
    if let Some(season) = seasons.iter().find(|season| !SEASONS.contains(season)) {
        return Err(format!(
            "{} is none of the seasons `spr`, `sum`, `fal` and `win`",
            quote(season)
        ));
    }
    Ok(LibraryExport {
        name: line[before + 1].text.clone(),
        file: FileLink::new(&path, LinkKind::File),
        is_backup: keyword.ends_with("_BACKUP"),
        is_in_summer: seasons.is_empty() || seasons.contains(&"sum"),
    })
}

/// `defined` are the names of the regions so far.
fn region(
    file: &str,
    line: &[Word],
    defined: &mut HashSet<String>,
    reading: &mut Reading,
) -> Result<(), String> {
    let words = Vec::from_iter(line.iter().map(|word| word.text.as_str()));
    let is_number = |word: &&str| word.parse::<f64>().is_ok();
    match words[..] {
        ["REGION_DEFINE", name, ..] => _ = defined.insert(name.into()),
        ["REGION", name, ..] if !defined.contains(name) => {
            return Err(format!("no `REGION_DEFINE` above it has the name {}", quote(name)));
        }
        ["REGION", _, ..] | ["REGION_ALL", ..] => {}
        ["REGION_RECT", west, south, east, north, ..]
            if [west, south, east, north].iter().all(is_number) => {}
        ["REGION_RECT", ..] => return Err("its form is `REGION_RECT west south east north`".into()),
        ["REGION_BITMAP", _, ..] => {
            let path = word_file::rest(file, &line[1..]);
            reading.links.extend(path.map(|path| FileLink::new(&path, LinkKind::File)));
        }
        ["REGION_DREF", name, comparison, value, ..]
            if COMPARISONS.contains(&comparison) && is_number(&value) =>
        {
            reading.datarefs.push((name.into(), line[1].position));
        }
        ["REGION_DREF", ..] => {
            let comparisons = COMPARISONS.join(" ");
            return Err(format!(
                "it needs a dataref, one of `{comparisons}`, and a number, with blanks between them"
            ));
        }
        _ => return Err("it lacks its argument".into()),
    }
    Ok(())
}
