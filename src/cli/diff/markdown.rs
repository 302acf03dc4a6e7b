//! The differences as a summary for a pull request.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::Write;

use super::{JsonDiff, caveat, kind_name, totals};
use crate::base::file;
use crate::base::text::{self, plural, printable};
use crate::cli::Abort;
use crate::cli::output::Output;
use crate::tools::diff::pictures::PictureFolder;
use crate::tools::diff::{Difference, Kind};

/// These keep it short, and within the 65,536 characters of a comment on GitHub.
const MOST_OF_A_KIND: usize = 8;
const MOST_IN_ALL: usize = 50;
const LONGEST_MESSAGE: usize = 600;
const MOST_PICTURES: usize = 6;
/// The largest differences are the ones that are shown. One that is no distance ranks as if it were this.
const USUAL_MM: f64 = 50.0;

pub(super) fn print(
    report: &JsonDiff<'_>,
    errors: &[String],
    folder: &PictureFolder<'_>,
    out: &mut Output,
) -> Result<(), Abort> {
    writeln!(out, "### objanim\n\n{}", totals(report))?;
    for error in errors.iter().take(MOST_OF_A_KIND) {
        writeln!(out, "\n**Not read:** {}", inert(error))?;
    }
    let (other_files, found): (Vec<_>, Vec<_>) = report
        .differences
        .iter()
        .partition(|found| found.difference.kind == Kind::Uncompared && found.line().is_none());
    let mut ranked = Vec::from_iter(found.iter().enumerate());
    ranked
        .sort_by_key(|(_, found)| Reverse(found.difference.distance_mm.unwrap_or(USUAL_MM) as u64));
    let (mut counts, mut listed, mut pictured) = (HashMap::<_, usize>::new(), Vec::new(), 0);
    for (place, found) in ranked {
        let count = counts.entry(found.difference.kind).or_default();
        *count += 1;
        if *count > MOST_OF_A_KIND || listed.len() == MOST_IN_ALL {
            continue;
        }
        let save = || folder.save(found.file, found.difference, pictured + 1);
        let pictures = if pictured < MOST_PICTURES { save()? } else { None };
        pictured += usize::from(pictures.is_some());
        listed.push((place, found, pictures));
    }
    listed.sort_by_key(|(place, ..)| *place);
    for in_file in listed.chunk_by(|a, b| a.1.path() == b.1.path()) {
        writeln!(out, "\n#### {}\n", inert(&format!("`{}`", in_file[0].1.path())))?;
        for (_, found, pictures) in in_file {
            let Difference { kind, message, part, new_causes, .. } = found.difference;
            let line = new_causes
                .first()
                .or(found.line())
                .map(|line| format!(", line {line}"))
                .unwrap_or_default();
            let part = part
                .as_ref()
                .filter(|&part| !message.contains(part))
                .map(|part| format!(" (part of `{part}`)"));
            writeln!(
                out,
                "- **{}**{line}: {}",
                kind_name(*kind),
                inert(&(message.clone() + &part.unwrap_or_default()))
            )?;
            if let Some([before, after]) = pictures {
                let [before, after] = [before, after].map(|path| file::url(path));
                writeln!(
                    out,
                    "\n  | Before | After |\n  |---|---|\n  | ![before]({before}) | ![after]({after}) |\n"
                )?;
            }
        }
    }
    if !other_files.is_empty() {
        let paths = text::listed(other_files.iter().map(|found| format!("`{}`", found.path())));
        writeln!(out, "\n**Changed, but not compared:** {}", inert(&paths))?;
    }
    if let Some(caveat) = caveat(report) {
        writeln!(out, "\n{}", inert(&caveat))?;
    }
    let more = found.len() - listed.len();
    if more > 0 {
        writeln!(out, "\n`objanim diff` lists {} more.", plural(more, "difference"))?;
    }
    Ok(())
}

/// What a message quotes becomes code, and so does each other word that Markdown or GitHub would make something of.
fn inert(message: &str) -> String {
    let mut message = printable(message).into_owned();
    if let Some((cut, _)) = message.char_indices().nth(LONGEST_MESSAGE) {
        message.replace_range(cut.., "...");
    }
    let is_plain = |word: &str| {
        !word.to_lowercase().contains("www.")
            && word
                .chars()
                .all(|letter| letter.is_alphanumeric() || ",.;:()'=°→- ".contains(letter))
    };
    let mut text = String::new();
    for (place, piece) in message.split('`').enumerate() {
        let words = if place % 2 == 0 { piece.split_inclusive(' ').collect() } else { vec![piece] };
        for word in words {
            let code = word.trim_end();
            if code.is_empty() || place % 2 == 0 && is_plain(word) {
                text += word;
            } else {
                let gap = if text.ends_with('`') { " " } else { "" };
                text.extend([gap, "`", code, "`", &word[code.len()..]]);
            }
        }
    }
    text
}

#[test]
fn a_files_text_stays_text() {
    for (message, expected) in [
        ("`a/b_c` was 5, and is now -9", "`a/b_c` was 5, and is now -9"),
        (
            "it says <img src=x> to @you at www.a.b",
            "it says `<img` `src=x>` to `@you` at `www.a.b`",
        ),
        ("`a`![b](c)`` ok", "`a` `![b](c)` ok"),
        ("`open\n# heading", "`open\\n# heading`"),
    ] {
        assert_eq!(inert(message), expected);
    }
}
