//! Text as users save it: encodings and line endings.

mod encoding;
#[cfg(feature = "scenes")]
mod lines;
mod show;

pub(crate) use self::encoding::{decode, encode_like, encoding_of, is_utf8, is_utf16};
#[cfg(feature = "scenes")]
pub(crate) use self::lines::{LineCursor, line_at, lines};
pub(crate) use self::show::*;

/// Splits off the first line, and drops its LF, CRLF or CR.
#[inline]
pub(crate) fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) else { return (bytes, &[]) };
    let (line, rest) = bytes.split_at(end);
    (line, rest.strip_prefix(b"\r\n").unwrap_or(&rest[1..]))
}

/// The finite numbers of a text such as `0, 1.5`, if all its parts are such.
pub(crate) fn numbers(text: &str) -> Option<Vec<f64>> {
    text.split(',')
        .map(|part| part.trim().parse().ok().filter(|number: &f64| number.abs() < 1e30))
        .collect()
}
