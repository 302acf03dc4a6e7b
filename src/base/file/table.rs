//! Tables as spreadsheets and editors save them, read row by row through the `csv` crate.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;
use crate::base::text;

/// A quote that is never closed would otherwise take in the rest of the file.
const LONGEST_ROW: usize = 16 << 20;

/// A row with at least one cell that is not empty.
#[derive(Debug, Clone, Default)]
pub(crate) struct Row {
    /// The line that it starts on.
    pub(crate) line: u32,
    record: csv::ByteRecord,
}

impl Row {
    /// Each cell, without the blanks around it.
    pub(crate) fn cells(&self) -> impl Iterator<Item = std::borrow::Cow<'_, str>> + Clone {
        self.record.iter().map(|cell| String::from_utf8_lossy(cell.trim_ascii()))
    }

    pub(crate) fn cell(&self, index: usize) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.record.get(index).unwrap_or_default().trim_ascii())
    }

    /// Puts the cells into `joined`, each with a tab after it.
    pub(crate) fn join_into(&self, joined: &mut Vec<u8>) {
        joined.clear();
        for cell in &self.record {
            joined.extend_from_slice(cell.trim_ascii());
            joined.push(b'\t');
        }
    }

    pub(crate) fn has_slash(&self) -> bool {
        self.record.as_slice().contains(&b'/')
    }
}

/// What may part the cells of a row. A comma comes last, since it is also a decimal mark.
pub(crate) const SEPARATORS: [char; 4] = ['\t', ';', '|', ','];

/// How much of a file's start decides its encoding and its separator.
const HEAD: u64 = 64 << 10;

/// A table that is being read. Its memory does not grow with the file.
pub(crate) struct Table {
    reader: csv::Reader<LineFeeds>,
    pub(crate) separator: char,
    has_quotes: bool,
}

/// What a file holds, which decides what its quotes and its `#` mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum TableContent {
    /// A `#` starts no comment, since a spreadsheet writes `#N/A`.
    Numbers,
    Names,
    /// Outside a CSV file, the quotes in a description are plain text.
    DescribedNames,
}

/// Each of our tables holds the names of datarefs or commands. So the separator is the one that first
/// cuts such a name out of a line, whatever titles come before. Failing that, it is the first to cut
/// a line at all.
fn separator_of(head: &str) -> char {
    let is_name = |cell: &str| {
        let first_word = cell.trim_matches([' ', '"']).split(' ').next().unwrap_or_default();
        let has_letter = first_word.contains(char::is_alphabetic);
        has_letter && first_word.contains('/') && !cell.contains(SEPARATORS)
    };
    let mut first_seen = None;
    for line in text::lines(head).filter(|line| !line.starts_with('#')) {
        for separator in SEPARATORS.into_iter().filter(|&separator| line.contains(separator)) {
            if line.split(separator).any(is_name) {
                return separator;
            }
            first_seen.get_or_insert(separator);
        }
    }
    first_seen.unwrap_or('\t')
}

impl Table {
    pub(crate) fn open(path: &Path, content: TableContent) -> Result<Self, Error> {
        let in_file = |error: io::Error| Error::from(error).in_file(path);
        super::size(path)?;
        let mut file = File::open(path).map_err(in_file)?;
        let mut head = Vec::new();
        file.by_ref().take(HEAD).read_to_end(&mut head).map_err(in_file)?;
        if head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xD0\xCF\x11") {
            return Err(Error::invalid("this is a spreadsheet's own format; save it as CSV"));
        }
        // The head may end in the middle of a letter.
        let whole_letters = &head[..head.iter().rposition(u8::is_ascii).map_or(0, |last| last + 1)];
        let separator = separator_of(&text::decode(whole_letters));
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(text::encoding_of(whole_letters)))
            .bom_override(true)
            .build(io::Cursor::new(head).chain(file));

        let is_csv = separator != '\t' && !super::has_extension(path, "txt");
        let has_quotes = content != TableContent::DescribedNames || is_csv;
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator as u8)
            .quoting(has_quotes)
            .comment((content != TableContent::Numbers).then_some(b'#'))
            .has_headers(false)
            .flexible(true)
            .from_reader(LineFeeds::new(Box::new(decoded)));
        Ok(Self { reader, separator, has_quotes })
    }

    /// Reads the next row into `row`, or returns false at the end. An error names the line only.
    pub(crate) fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        loop {
            let start = self.reader.position().clone();
            self.reader.get_mut().forget_before(start.byte());
            let has_row = self.reader.read_byte_record(&mut row.record).map_err(|error| {
                Error::invalid(io::Error::from(error).to_string()).at_line(start.line() as u32)
            })?;
            if !has_row {
                return Ok(false);
            }

            // The reader's position is before any blank lines and comments that it skipped.
            let mut written =
                self.reader.get_ref().text(start.byte(), self.reader.position().byte());
            row.line = start.line() as u32;
            while written.starts_with(b"\n")
                || written.starts_with(b"#") && !row.record.as_slice().starts_with(b"#")
            {
                written = text::split_line(written).1;
                row.line += 1;
            }
            if self.has_quotes && has_unclosed_quote(&row.record, written) {
                let cause =
                    "a quote that opens in this row is not closed, so it takes in later rows";
                return Err(Error::invalid(cause).at_line(row.line));
            }
            if !row.record.as_slice().trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }
}

/// The reader lets an open quote run on until any later quote. A cell of several lines is sound
/// only if the file has it just as a writer would quote it.
fn has_unclosed_quote(record: &csv::ByteRecord, written: &[u8]) -> bool {
    if !record.as_slice().contains(&b'\n') {
        return false;
    }
    // A quote that is left open on the last line takes in only that line's end, and loses nothing.
    record.iter().filter(|cell| cell.trim_ascii_end().contains(&b'\n')).any(|cell| {
        let escaped = cell.split(|&byte| byte == b'"').collect::<Vec<_>>().join(&b"\"\""[..]);
        memchr::memmem::find(written, &[b"\"", &escaped[..], b"\""].concat()).is_none()
    })
}

/// A file's text with every line end as LF, so that the reader's line numbers are an editor's. It
/// keeps the text of the row that is being read.
struct LineFeeds {
    decoded: Box<dyn Read + Send + Sync>,
    follows_cr: bool,
    kept: Vec<u8>,
    /// The positions of the first byte that is kept, and of the row that is being read.
    kept_from: u64,
    row_start: u64,
}

impl LineFeeds {
    fn new(decoded: Box<dyn Read + Send + Sync>) -> Self {
        Self { decoded, follows_cr: false, kept: Vec::new(), kept_from: 0, row_start: 0 }
    }

    fn text(&self, start: u64, end: u64) -> &[u8] {
        &self.kept[(start - self.kept_from) as usize..(end - self.kept_from) as usize]
    }

    /// Turns each CR and CRLF into LF, and returns how many bytes are left.
    fn unify_line_ends(&mut self, bytes: &mut [u8]) -> usize {
        let mut length = 0;
        let mut start = 0;
        while start < bytes.len() {
            start += usize::from(self.follows_cr && bytes[start] == b'\n');
            let cr = memchr::memchr(b'\r', &bytes[start..]);
            let end = cr.map_or(bytes.len(), |cr| start + cr + 1);
            bytes.copy_within(start..end, length);
            length += end - start;
            if cr.is_some() {
                bytes[length - 1] = b'\n';
            }
            (start, self.follows_cr) = (end, cr.is_some());
        }
        length
    }

    fn forget_before(&mut self, row_start: u64) {
        self.row_start = row_start;
    }
}

impl Read for LineFeeds {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.kept.drain(..(self.row_start - self.kept_from) as usize);
        self.kept_from = self.row_start;
        if self.kept.len() > LONGEST_ROW {
            return Err(io::Error::other("this row is over 16 MB; is a quote in it not closed?"));
        }
        loop {
            let count = self.decoded.read(buffer)?;
            let length = self.unify_line_ends(&mut buffer[..count]);
            // Giving no bytes would mean the end of the file.
            if length > 0 || count == 0 {
                self.kept.extend(&buffer[..length]);
                return Ok(length);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_separator_is_the_one_that_cuts_out_a_name() {
        for (head, separator) in [
            ("Flight of 12/03, in rain\ntime;a/x step;a/y\n0;0,5;1", ';'),
            ("Export; second try\n\"time\",\"a/x\"\n", ','),
            ("2 1200\nsim/a\tint\ty\tenum\t0=off, 1=on/auto", '\t'),
            ("# old, new/other\nOld|New\ndoor|hatch", '|'),
        ] {
            assert_eq!(separator_of(head), separator, "{head}");
        }
    }
}
