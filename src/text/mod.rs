//! Text as users save it: encodings and line endings.

mod show;

use std::borrow::Cow;

use fearless_simd::{dispatch, prelude::*, u8x64};

pub(crate) use self::show::*;
use crate::vector;

/// How a file spells its characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// ASCII is one byte a character: UTF-8, Latin-1 and their kin.
    Bytes,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding of a file that starts with `head`, and the length of its byte order mark.
    pub(crate) fn sniff(head: &[u8]) -> (Self, usize) {
        match head {
            [0xEF, 0xBB, 0xBF, ..] => (Self::Bytes, 3),
            [0xFF, 0xFE, ..] => (Self::Utf16Le, 2),
            [0xFE, 0xFF, ..] => (Self::Utf16Be, 2),
            [9..=126, 0, 9..=126, 0, ..] => (Self::Utf16Le, 0),
            [0, 9..=126, 0, 9..=126, ..] => (Self::Utf16Be, 0),
            _ => (Self::Bytes, 0),
        }
    }
}

/// The file without its byte order mark, and as UTF-8 if it was UTF-16.
pub(crate) fn to_utf8(file: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, mark) = Encoding::sniff(file);
    let unit = match encoding {
        Encoding::Bytes => return Cow::Borrowed(&file[mark..]),
        Encoding::Utf16Le => u16::from_le_bytes,
        Encoding::Utf16Be => u16::from_be_bytes,
    };
    let units = file[mark..].as_chunks().0.iter().copied().map(unit);
    let text = char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER));
    Cow::Owned(text.collect::<String>().into_bytes())
}

/// The bytes as UTF-8 if they are that, and otherwise as Latin-1.
pub(crate) fn string(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => Cow::Owned(bytes.iter().copied().map(char::from).collect()),
    }
}

/// Splits off the first line, and drops its LF, CRLF or CR.
#[inline]
pub(crate) fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) else { return (bytes, &[]) };
    let (line, rest) = bytes.split_at(end);
    (line, rest.strip_prefix(b"\r\n").unwrap_or(&rest[1..]))
}

/// The lines of a text, whichever way they end.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (whole, (line, rest)) = (text, split_line(text.as_bytes()));
        text = &whole[whole.len() - rest.len()..];
        (!whole.is_empty()).then(|| &whole[..line.len()])
    })
}

/// Walks forward through a file by line number or by offset, counting line ends in bulk.
pub(crate) struct LineCursor<'a> {
    file: &'a [u8],
    at: usize,
    /// The line that `at` lies in.
    line: u32,
}

impl<'a> LineCursor<'a> {
    pub(crate) fn new(file: &'a [u8]) -> Self {
        Self { file, at: 0, line: 1 }
    }

    /// How many lines end between the cursor and `end`.
    fn ends_before(&self, end: usize) -> u32 {
        let (now, next) =
            (&self.file[self.at..end], self.file.get(self.at + 1..).unwrap_or_default());
        let (chunks, next_chunks) = (now.as_chunks().0, next.as_chunks().0);
        let bulk: u32 = dispatch!(vector::level(), simd => {
            let mut count = 0;
            for (now, next) in chunks.iter().zip(next_chunks) {
                let (now, next) = (u8x64::load_array_ref(simd, now), u8x64::load_array_ref(simd, next));
                count += (now.simd_eq(b'\n') | now.simd_eq(b'\r') & next.simd_ne(b'\n')).to_bitmask().count_ones();
            }
            count
        });
        let rest = 64 * chunks.len().min(next_chunks.len())..now.len();
        let ends = |&at: &usize| {
            now[at] == b'\n' || now[at] == b'\r' && next.get(at).is_some_and(|&it| it != b'\n')
        };
        bulk + rest.filter(ends).count() as u32
    }

    /// The line that holds a byte, which is not before the cursor.
    pub(crate) fn line_at(&mut self, offset: usize) -> u32 {
        self.line += self.ends_before(offset);
        self.at = offset;
        self.line
    }

    /// The text of a line, which is not before the one last asked for.
    pub(crate) fn text_of(&mut self, line: u32) -> &'a [u8] {
        const LEAP: usize = 4096;
        while self.line + 64 < line && self.at + LEAP < self.file.len() {
            match self.line + self.ends_before(self.at + LEAP) {
                reached if reached < line => (self.at, self.line) = (self.at + LEAP, reached),
                _ => break,
            }
        }
        while self.line < line && self.at < self.file.len() {
            self.at = self.file.len() - split_line(&self.file[self.at..]).1.len();
            self.line += 1;
        }
        split_line(&self.file[self.at..]).0
    }
}

/// The line that holds a byte of a text.
pub(crate) fn line_at(text: &str, offset: usize) -> u32 {
    LineCursor::new(text.as_bytes()).line_at(offset.min(text.len()))
}

/// A whole file as text, however it was saved.
pub(crate) fn decode(file: &[u8]) -> Cow<'_, str> {
    match to_utf8(file) {
        Cow::Borrowed(bytes) => string(bytes),
        Cow::Owned(bytes) => Cow::Owned(string(&bytes).into_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_narrows_with_or_without_a_mark() {
        for file in [&b"\xFF\xFEA\0\xE9\0"[..], b"\xFE\xFF\0A\0\xE9"] {
            assert_eq!(to_utf8(file), "Aé".as_bytes());
        }
        assert_eq!(to_utf8(b"A\0\n\0"), &b"A\n"[..]);
    }

    #[test]
    fn the_cursor_finds_lines_whichever_way_they_end() {
        let file: String =
            (1..5000).map(|line| format!("{line}{}", ["\n", "\r\n", "\r"][line % 3])).collect();
        let mut cursor = LineCursor::new(file.as_bytes());
        for line in [1, 1, 2, 900, 901, 4999] {
            assert_eq!(cursor.text_of(line), line.to_string().as_bytes());
            assert_eq!(line_at(&file, file.find(&line.to_string()).unwrap()), line);
        }
        assert_eq!(cursor.text_of(6000), b"");
    }

    #[test]
    fn bytes_that_are_not_utf8_read_as_latin1() {
        assert_eq!(string(b"caf\xE9"), "café");
        assert_eq!(string("café".as_bytes()), "café");
    }
}
