//! Where words and comments stand in a file's bytes, and edits that change only those bytes.

use std::borrow::Cow;
use std::ops::Range;

use super::line::{skip_blanks, split_word, words};
use crate::Error;
use crate::base::text::{self, LineCursor};

/// A file with its decoded text. All byte ranges count in that text.
pub(crate) struct SourceText<'a> {
    file: &'a [u8],
    text: Cow<'a, str>,
}

/// Finds lines by their numbers, which must not fall from one call to the next.
pub(crate) struct Lines<'a>(LineCursor<'a>);

/// One line, without its line end.
pub(crate) struct Line<'a> {
    start: usize,
    bytes: &'a [u8],
}

/// A comment that starts with a marker, as `# objanim: ignore` does.
pub(crate) struct Comment<'a> {
    pub(crate) line: u32,
    /// The line that it is about. That is its own, or the next line that is not blank or a comment
    /// if it stands alone.
    pub(crate) subject: u32,
    /// What follows the marker.
    pub(crate) text: Cow<'a, str>,
}

/// Replaces one range of a [`SourceText`].
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Edit {
    pub(crate) range: Range<usize>,
    pub(crate) replacement: String,
}

impl<'a> SourceText<'a> {
    pub(crate) fn new(file: &'a [u8]) -> Self {
        Self { file, text: text::decode(file) }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }

    pub(crate) fn is_utf16(&self) -> bool {
        text::is_utf16(self.file)
    }

    pub(crate) fn lines(&self) -> Lines<'_> {
        Lines(LineCursor::new(self.bytes()))
    }

    /// Every line with its number.
    pub(crate) fn all_lines(&self) -> impl Iterator<Item = (u32, Line<'_>)> {
        let file = self.bytes();
        let mut rest = self.bytes();
        let lines = std::iter::from_fn(move || {
            let (start, bytes);
            start = file.len() - rest.len();
            (bytes, rest) = (!rest.is_empty()).then(|| text::split_line(rest))?;
            Some(Line { start, bytes })
        });
        (1..).zip(lines)
    }

    /// The comments in which `marker` follows a `#` or Lua's `--`, at most one on each line.
    pub(crate) fn comments(&self, marker: &str) -> Vec<Comment<'_>> {
        /// How far below a comment its subject may be, in lines.
        const REACH: u32 = 100;
        let file = self.bytes();
        let mut cursor = LineCursor::new(file);
        let mut comments = Vec::new();
        let mut line_end = 0;
        let is_idle =
            |line: &[u8]| words(line).next().is_none() || line.trim_ascii().starts_with(b"--");
        for at in memchr::memmem::find_iter(file, marker) {
            if at < line_end
                || !matches!(file[..at].trim_ascii_end(), [.., b'#'] | [.., b'-', b'-'])
            {
                continue;
            }
            let line_start = memchr::memrchr2(b'\n', b'\r', &file[..at]).map_or(0, |end| end + 1);
            let (comment, mut rest) = text::split_line(&file[at + marker.len()..]);
            line_end = file.len() - rest.len();

            let line = cursor.line_at(at);
            let mut subject = line;
            let mut subject_text = &file[line_start..at];
            while is_idle(subject_text) && !rest.is_empty() && subject < line + REACH {
                (subject_text, rest) = text::split_line(rest);
                subject += 1;
            }
            comments.push(Comment { line, subject, text: String::from_utf8_lossy(comment) });
        }
        comments
    }

    /// The file with the edits made, in its own encoding. The edits are in order and do not overlap.
    pub(crate) fn apply(&self, edits: &[Edit]) -> Result<Vec<u8>, Error> {
        let mut edited = String::with_capacity(self.text.len());
        let mut copied = 0;
        for Edit { range, replacement } in edits {
            edited += &self.text[copied..range.start];
            edited += replacement;
            copied = range.end;
        }
        self.encode(&(edited + &self.text[copied..]))
    }

    /// Other text in the file's own encoding.
    pub(crate) fn encode(&self, text: &str) -> Result<Vec<u8>, Error> {
        if text::encode_like(self.file, &self.text).as_deref() != Some(self.file) {
            return Err(Error::invalid("its encoding is broken, so it cannot be changed safely"));
        }
        text::encode_like(self.file, text).ok_or_else(|| {
            Error::invalid("its encoding lacks a letter of the new text; save it as UTF-8")
        })
    }
}

impl<'a> Lines<'a> {
    /// A line past the end of the file is empty.
    pub(crate) fn get(&mut self, number: u32) -> Line<'a> {
        let bytes = self.0.text_of(number);
        Line { start: self.0.offset(), bytes }
    }
}

impl<'a> Line<'a> {
    pub(crate) fn text(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes)
    }

    /// The columns of the word that starts at `column`, in characters and counted from 1.
    /// Column 0 stands for the first character that is not blank.
    pub(crate) fn columns_of_word(&self, column: u32) -> Range<u32> {
        let text = self.text();
        let indent = text.len() - skip_blanks(text.as_bytes()).len();
        let start = if column == 0 { indent as u32 + 1 } else { column };
        let offset = text.char_indices().nth(start as usize - 1).map_or(text.len(), |(at, _)| at);
        let (word, _) = split_word(&text.as_bytes()[offset..]);
        // A name in a script or a test ends with its string.
        let quote = text[..offset].bytes().last().filter(|byte| b"'\"".contains(byte));
        let word = word.split(|&byte| Some(byte) == quote).next().unwrap_or(word);
        let is_comment = text[offset..].starts_with('#');
        start..start + String::from_utf8_lossy(word).chars().count() as u32 + u32::from(is_comment)
    }

    /// Its words, without its comment.
    pub(crate) fn words(&self) -> Vec<Cow<'a, str>> {
        words(self.bytes).map(|word| String::from_utf8_lossy(&self.bytes[word])).collect()
    }

    /// Its bytes in the file.
    pub(crate) fn range(&self) -> Range<usize> {
        self.start..self.start + self.bytes.len()
    }

    /// The bytes in the file of each of its words, up to its comment.
    pub(crate) fn word_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        words(self.bytes).map(|word| self.start + word.start..self.start + word.end)
    }

    /// The bytes in the file of `old`, if that is what stands at a column.
    pub(crate) fn range_of(&self, column: u32, old: &str) -> Option<Range<usize>> {
        let text = self.text();
        let before = column.checked_sub(1)? as usize;
        let (offset, _) = text
            .char_indices()
            .nth(before)
            .filter(|(offset, _)| text[*offset..].starts_with(old))?;
        Some(self.start + offset..self.start + offset + old.len())
    }

    /// The bytes of the statement's argument at `position`, which must not be a tooltip.
    pub(crate) fn argument_range(&self, position: usize) -> Option<Range<usize>> {
        // The keyword is the first word.
        let word = words(self.bytes).nth(position + 1)?;
        Some(self.start + word.start..self.start + word.end)
    }
}
