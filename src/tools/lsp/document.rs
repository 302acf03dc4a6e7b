//! A text that the editor has open, and places in it as the protocol counts them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::Error;
use crate::base::file::{self, has_extension};
use crate::base::text::LineCursor;
use crate::dataref::is_usual_in_name;
use crate::sim::step::COMMAND_KEYS;
use crate::tools::check::Finding;

pub(super) struct OpenFile {
    /// With a canonical folder.
    pub(super) path: PathBuf,
    pub(super) text: Arc<String>,
    /// It has none while they are out of date. The error is one in the project's settings.
    pub(super) findings: Option<Result<Vec<Finding>, Error>>,
    pub(super) is_published: bool,
}

/// Both count from 0, and the second in units of UTF-16.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub(super) line: u32,
    character: usize,
}

/// What may be a dataref or a command, without its index and without `CMND=`.
pub(super) struct NameAtCursor {
    pub(super) name: String,
    /// The part of it before the cursor.
    pub(super) typed: String,
    pub(super) range: Value,
    pub(super) is_command: bool,
    /// It is in a string, or is an argument in a format without strings.
    pub(super) is_in_place: bool,
}

impl Position {
    pub(super) fn of(position: &Value) -> Self {
        let number = |key: &str| position[key].as_u64().unwrap_or(0).min(1 << 31);
        Self { line: number("line") as u32, character: number("character") as usize }
    }
}

/// The range of some bytes of one line, which counts from 0.
pub(super) fn range_in_line(number: u32, line: &str, bytes: Range<usize>) -> Value {
    let position = |offset: usize| json!({ "line": number, "character": line[..offset].encode_utf16().count() });
    json!({ "start": position(bytes.start), "end": position(bytes.end) })
}

/// Where a line starts, which counts from 0, and its text.
pub(super) fn line_of<'a>(
    cursor: &mut LineCursor<'_>,
    text: &'a str,
    number: u32,
) -> (usize, &'a str) {
    let length = cursor.text_of(number + 1).len();
    (cursor.offset(), &text[cursor.offset()..][..length])
}

/// An editor that takes a lone CR for a line end sends LF in its place. So one that is sent lies inside a line.
pub(super) fn without_lone_returns(text: &str) -> String {
    let mut pieces = text.split('\r');
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        plain.extend([if piece.starts_with('\n') { "\r" } else { " " }, piece]);
    }
    plain
}

impl OpenFile {
    /// Only a file can be checked.
    pub(super) fn open(uri: &str, text: &str) -> Option<Self> {
        let path =
            percent_encoding::percent_decode_str(uri.strip_prefix("file://")?).decode_utf8_lossy();
        // On Windows the path starts with a slash before its drive, or else with the name of a computer.
        let path = match path.strip_prefix('/') {
            Some(from_drive) if cfg!(windows) => from_drive.into(),
            Some(_) => path.into_owned(),
            None => format!("//{path}"),
        };
        let path = file::in_real_folder(path.as_ref());
        let text = Arc::new(without_lone_returns(text));
        Some(Self { path, text, findings: None, is_published: false })
    }

    pub(super) fn forget_findings(&mut self) {
        (self.findings, self.is_published) = (None, false);
    }

    /// Where the line of a position starts, its text, and the bytes before the position in it.
    fn locate(&self, position: Position) -> (usize, &str, usize) {
        let (start, line) =
            line_of(&mut LineCursor::new(self.text.as_bytes()), &self.text, position.line);
        let mut units = 0;
        let after = line.char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units > position.character
        });
        (start, line, after.map_or(line.len(), |(offset, _)| offset))
    }

    /// Without a range, `new` is the whole text.
    pub(super) fn change(&mut self, range: &Value, new: &str) {
        let offset = |end: &str| {
            let (start, _, inside) = self.locate(Position::of(&range[end]));
            start + inside
        };
        let bytes = if range.is_null() {
            0..self.text.len()
        } else {
            offset("start")..offset("end").max(offset("start"))
        };
        // Nobody else then holds the text, so a large one is not copied.
        file::unsaved::set(&self.path, None);
        Arc::make_mut(&mut self.text).replace_range(bytes, &without_lone_returns(new));
    }

    pub(super) fn word_at(&self, position: Position) -> NameAtCursor {
        let (_, line, cursor) = self.locate(position);
        let is_in_name = |letter: char| u8::try_from(letter).is_ok_and(is_usual_in_name);
        let before = line[..cursor].trim_end_matches(is_in_name);
        let end = line.len() - line[cursor..].trim_start_matches(is_in_name).len();

        let has_strings = has_extension(&self.path, "lua") || has_extension(&self.path, "toml");
        let mut words = before
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .filter(|word| !word.is_empty());
        let taker = if has_strings { words.next_back() } else { words.next() }
            .unwrap_or_default()
            .to_lowercase();
        let is_command = before.ends_with("CMND=")
            || taker.contains("command")
            || taker.contains("cmnd")
            || COMMAND_KEYS.contains(&&*taker);
        NameAtCursor {
            name: line[before.len()..end].into(),
            typed: line[before.len()..cursor].into(),
            range: range_in_line(position.line, line, before.len()..end),
            is_command,
            is_in_place: match has_strings {
                true => before.trim_end_matches("CMND=").ends_with(['"', '\'']),
                false => !taker.is_empty(),
            },
        }
    }
}
