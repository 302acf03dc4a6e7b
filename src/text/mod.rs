//! Text as users save it: encodings and line endings.

#[cfg(feature = "tools")]
mod lines;
mod show;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

#[cfg(feature = "tools")]
pub(crate) use self::lines::{LineCursor, line_at, lines};
pub(crate) use self::show::*;

/// The encoding of a file that starts with `head`, and the length of its byte order mark. Here
/// UTF-8 stands for every encoding in which ASCII takes one byte a character.
pub(crate) fn encoding_of(head: &[u8]) -> (&'static Encoding, usize) {
    match head {
        [9..=126, 0, 9..=126, 0, ..] => (UTF_16LE, 0),
        [0, 9..=126, 0, 9..=126, ..] => (UTF_16BE, 0),
        _ => Encoding::for_bom(head).unwrap_or((UTF_8, 0)),
    }
}

/// The file without its byte order mark, and as UTF-8 if it was UTF-16.
pub(crate) fn to_utf8(file: &[u8]) -> Cow<'_, [u8]> {
    match encoding_of(file) {
        (encoding, mark) if encoding == UTF_8 => file[mark..].into(),
        (encoding, _) => encoding.decode(file).0.into_owned().into_bytes().into(),
    }
}

/// The reverse of [`to_utf8`]: `bytes` with the encoding and the byte order mark of `file`.
#[cfg(feature = "tools")]
pub(crate) fn encode_like(file: &[u8], bytes: &[u8]) -> Vec<u8> {
    let (encoding, mark) = encoding_of(file);
    let mut encoded = file[..mark].to_vec();
    if encoding == UTF_8 {
        encoded.extend(bytes);
    } else {
        let unit = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        encoded.extend(string(bytes).encode_utf16().flat_map(unit));
    }
    encoded
}

/// The bytes as UTF-8 if they are that, and otherwise as Latin-1.
pub(crate) fn string(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| encoding_rs::mem::decode_latin1(bytes), Cow::Borrowed)
}

/// A whole file as text, however it was saved.
#[cfg(feature = "tools")]
pub(crate) fn decode(file: &[u8]) -> String {
    string(&to_utf8(file)).into_owned()
}

/// Splits off the first line, and drops its LF, CRLF or CR.
#[inline]
pub(crate) fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) else { return (bytes, &[]) };
    let (line, rest) = bytes.split_at(end);
    (line, rest.strip_prefix(b"\r\n").unwrap_or(&rest[1..]))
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
    fn bytes_that_are_not_utf8_read_as_latin1() {
        assert_eq!(string(b"caf\xE9"), "café");
        assert_eq!(string("café".as_bytes()), "café");
    }
}
