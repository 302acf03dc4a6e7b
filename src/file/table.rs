//! Tables as spreadsheets and editors save them, read row by row through the `csv` crate.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, text};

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
        self.record.iter().map(|cell| text::string(cell.trim_ascii()))
    }

    pub(crate) fn cell(&self, index: usize) -> std::borrow::Cow<'_, str> {
        text::string(self.record.get(index).unwrap_or_default().trim_ascii())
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

/// A table that is being read. Its memory does not grow with the file.
pub(crate) struct Table {
    reader: csv::Reader<LineFeeds>,
    has_quotes: bool,
}

/// How a file's cells are written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Dialect {
    pub(crate) delimiter: u8,
    /// Whether a quote at the start of a cell opens a quoted cell, or is a plain character.
    pub(crate) has_quotes: bool,
    /// Whether each line that starts with `#` is a comment.
    pub(crate) has_comments: bool,
}

impl Dialect {
    pub(crate) const DELIMITERS: [u8; 3] = *b"\t;,";

    /// For a list of names, with `#` comments. The delimiter is the first tab, semicolon or comma
    /// outside quotes on the first line that has both a `/` and one of those. Failing that, the
    /// first such line without a `/` decides.
    pub(crate) fn of_names(path: &Path) -> Result<Self, Error> {
        let mut head = Vec::new();
        let read = LineFeeds::open(path)?.take(16 << 10).read_to_end(&mut head);
        read.map_err(|error| Error::from(error).in_file(path))?;
        let mut delimiter = None;
        for line in head.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"#")) {
            let mut unquoted = line.split(|&byte| byte == b'"').step_by(2).flatten().copied();
            let found = unquoted.find(|byte| Self::DELIMITERS.contains(byte));
            if found.is_some() && line.contains(&b'/') {
                delimiter = found;
                break;
            }
            delimiter = delimiter.or(found);
        }
        Ok(Self { delimiter: delimiter.unwrap_or(b'\t'), has_quotes: true, has_comments: true })
    }
}

impl Table {
    pub(crate) fn open(path: &Path, dialect: Dialect) -> Result<Self, Error> {
        let reader = csv::ReaderBuilder::new()
            .delimiter(dialect.delimiter)
            .quoting(dialect.has_quotes)
            .comment(dialect.has_comments.then_some(b'#'))
            .has_headers(false)
            .flexible(true)
            .from_reader(LineFeeds::open(path)?);
        Ok(Self { reader, has_quotes: dialect.has_quotes })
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
    fn open(path: &Path) -> Result<Self, Error> {
        super::size(path)?;
        let open = || {
            let mut file = File::open(path)?;
            let mut head = Vec::new();
            file.by_ref().take(4).read_to_end(&mut head)?;
            io::Result::Ok((text::encoding_of(&head), io::Cursor::new(head), file))
        };
        let ((encoding, mark), mut head, rest) =
            open().map_err(|error| Error::from(error).in_file(path))?;
        head.set_position(mark as u64);
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding((encoding != encoding_rs::UTF_8).then_some(encoding))
            .build(head.chain(rest));
        let decoded = Box::new(decoded);
        Ok(Self { decoded, follows_cr: false, kept: Vec::new(), kept_from: 0, row_start: 0 })
    }

    fn text(&self, start: u64, end: u64) -> &[u8] {
        &self.kept[(start - self.kept_from) as usize..(end - self.kept_from) as usize]
    }

    /// Turns each CR and CRLF into LF, and returns how many bytes are left.
    fn unify_line_ends(&mut self, bytes: &mut [u8]) -> usize {
        let (mut length, mut start) = (0, 0);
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
