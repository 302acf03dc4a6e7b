//! Finding lines in a text, whichever way they end.

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::split_line;
use crate::base::vector;

/// The lines of a text, whichever way they end.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (whole, (line, rest)) = (text, split_line(text.as_bytes()));
        text = &whole[whole.len() - rest.len()..];
        (!whole.is_empty()).then(|| &whole[..line.len()])
    })
}

/// Walks forward through a file by line number or by offset, counting line ends in bulk.
#[derive(Clone)]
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

    /// The byte that the cursor is at. After [`text_of`](Self::text_of), that is the line's first.
    pub(crate) fn offset(&self) -> usize {
        self.at
    }

    /// How many lines end between the cursor and `end`.
    fn ends_before(&self, end: usize) -> u32 {
        let now = &self.file[self.at..end];
        let next = self.file.get(self.at + 1..).unwrap_or_default();
        let chunks = now.as_chunks().0;
        let next_chunks = next.as_chunks().0;
        let bulk: u32 = dispatch!(vector::level(), simd => {
            let mut count = 0;
            for (now, next) in chunks.iter().zip(next_chunks) {
                let now = u8x64::load_array_ref(simd, now);
                let next = u8x64::load_array_ref(simd, next);
                count += (now.simd_eq(b'\n') | now.simd_eq(b'\r') & next.simd_ne(b'\n')).to_bitmask().count_ones();
            }
            count
        });
        let rest = 64 * chunks.len().min(next_chunks.len())..now.len();
        let ends = |&at: &usize| {
            now[at] == b'\n' || now[at] == b'\r' && next.get(at).is_some_and(|&byte| byte != b'\n')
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

#[cfg(test)]
mod tests {
    use super::*;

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
}
