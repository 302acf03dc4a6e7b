//! The three lines that open an OBJ8 file, and the other files that are called `.obj`.

use super::FaultKind;
use super::directive::Grammar;
use super::line::first_word;
use super::scan::ScannedLines;
use crate::base::text;
use crate::{Error, ErrorKind};

const LINES: [(&[&str], &str); 3] =
    [(&["A", "I"], "`A` or `I`"), (&["800"], "`800`"), (&["OBJ"], "`OBJ`")];
const FORM: &str = "an object starts with exactly three lines: `I`, `800` and `OBJ`";

/// Reads the header from the first bytes of a file. Returns its faults and line count as a piece,
/// and its length in bytes.
pub(super) fn parse(head: &[u8]) -> Result<(ScannedLines, usize), Error> {
    identify(head)?;
    let mut piece = ScannedLines::default();
    let mut rest = head;
    let mut is_loose = false;
    for (allowed, expected) in LINES {
        let (line, word, column, after) = next_word(rest, piece.lines);
        let shown = String::from_utf8_lossy(word);
        let position = (line, column);
        if allowed.contains(&&*shown) {
            if position != (piece.lines + 1, 1) && !std::mem::replace(&mut is_loose, true) {
                let message = format!("{expected} should start line {}", piece.lines + 1);
                piece.faults.add(FaultKind::LooseHeader, position, || (message, Some(FORM.into())));
            }
        } else {
            let found = if word.is_empty() { "nothing".into() } else { text::quote(&shown) };
            let message = format!("the header needs {expected} here, but has {found}");
            piece.faults.add(FaultKind::BadHeader, position, || (message, Some(FORM.into())));
            if word.is_empty() || Grammar::get().directive(word).is_some() {
                break;
            }
            if is_header_word(word) {
                continue;
            }
        }
        (piece.lines, rest) = (line, after);
    }
    Ok((piece, head.len() - rest.len()))
}

fn is_header_word(word: &[u8]) -> bool {
    LINES.iter().any(|(allowed, _)| allowed.iter().any(|allowed| allowed.as_bytes() == word))
}

/// The next line that has a word, after `line` lines: its number, word, column and what follows.
fn next_word(mut rest: &[u8], mut line: u32) -> (u32, &[u8], u32, &[u8]) {
    loop {
        let (text, after) = text::split_line(rest);
        let (word, column) = first_word(text);
        (line, rest) = (line + 1, after);
        if !word.is_empty() || rest.is_empty() {
            return (line, word, column, rest);
        }
    }
}

/// Refuses what is not an OBJ8 file, by its right name.
fn identify(head: &[u8]) -> Result<(), Error> {
    const APPLE_DOUBLE: [u8; 4] = [0, 5, 0x16, 7];
    const WAVEFRONT: [&str; 9] = ["v", "vt", "vn", "f", "o", "g", "s", "mtllib", "usemtl"];
    let foreign = |what| Err(Error::new(ErrorKind::Foreign, format!("this is {what}, not OBJ8")));
    let mut rest = head;
    let words = std::iter::from_fn(|| {
        let word;
        (_, word, _, rest) = next_word(rest, 0);
        (!word.is_empty()).then(|| String::from_utf8_lossy(word))
    });
    let words: Vec<_> = words.take(8).collect();
    let words: Vec<&str> = words.iter().map(|word| &**word).collect();
    let known = |word: &&str| {
        is_header_word(word.as_bytes()) || Grammar::get().directive(word.as_bytes()).is_some()
    };
    match words[..] {
        _ if head.starts_with(&APPLE_DOUBLE) => foreign("a macOS `._` metadata file"),
        [] if head.trim_ascii().is_empty() => Err(Error::invalid("the file is empty")),
        [] => Err(Error::invalid(
            "there is no header: the file, or its first 16 KiB, is empty but for comments",
        )),
        ["A" | "I", version @ ("700" | "2"), ..] => {
            let name = if version == "2" { "OBJ2" } else { "OBJ7" };
            let message = format!("this is an {name} file; only OBJ8 is read, so export it again");
            Err(Error::new(ErrorKind::Unsupported, message).at_line(2))
        }
        [first, ..] if WAVEFRONT.contains(&first) => foreign("a Wavefront model"),
        _ if words.iter().filter(|word| known(word)).count() >= 2 => Ok(()),
        ["version", ..] if memchr::memmem::find(head, b"git-lfs").is_some() => {
            Err(Error::invalid("this is a Git LFS pointer; fetch the object with `git lfs pull`"))
        }
        _ if head.iter().all(|&byte| byte == 0) => {
            Err(Error::invalid("the file holds only zero bytes"))
        }
        _ if head.contains(&0) => foreign("a binary file"),
        _ => Err(Error::invalid(format!("this is not OBJ8: {FORM}")).at_line(1)),
    }
}
