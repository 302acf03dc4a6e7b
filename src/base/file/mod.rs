//! Whole files, with errors that name file and line.

pub(crate) mod table;
pub(crate) mod unsaved;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;

use super::text;
use crate::{Error, ErrorKind};

/// The limit for every text format but objects and timelines. The largest real `.acf` files are a few megabytes.
const LARGEST_TEXT: u64 = 256 << 20;

/// The size of a regular file. A pipe or a device, which might never end, is refused unopened.
pub(crate) fn size(path: &Path) -> Result<u64, Error> {
    let metadata = path.metadata().map_err(|error| Error::from(error).in_file(path))?;
    let what = if metadata.is_dir() { "a folder" } else { "a pipe or a device" };
    let refusal = || Error::new(ErrorKind::Io, format!("this is {what}, not a file")).in_file(path);
    metadata.is_file().then_some(metadata.len()).ok_or_else(refusal)
}

pub(crate) fn size_up_to(path: &Path, limit: u64) -> Result<u64, Error> {
    let size = size(path)?;
    if size > limit {
        let message = format!("the file is over the limit of {} MB", limit / 1_000_000);
        return Err(Error::invalid(message).in_file(path));
    }
    Ok(size)
}

/// The size of a text file, if that is within the limit.
pub(crate) fn text_size(path: &Path) -> Result<u64, Error> {
    size_up_to(path, LARGEST_TEXT)
}

/// Reads a regular file of at most `limit` bytes into `bytes`.
pub(crate) fn read_into(path: &Path, limit: u64, bytes: &mut Vec<u8>) -> Result<(), Error> {
    bytes.clear();
    if let Some(text) = unsaved::get(path) {
        bytes.extend(text.as_bytes());
        return Ok(());
    }
    let size = size_up_to(path, limit)?;
    bytes.reserve(size as usize + 1);
    let read = File::open(path).and_then(|file| file.take(limit).read_to_end(bytes));
    read.map(drop).map_err(|error| Error::from(error).in_file(path))
}

pub(crate) fn read_up_to(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    read_into(path, limit, &mut bytes).map(|()| bytes)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    read_up_to(path, LARGEST_TEXT)
}

/// Reads a text file, however it was saved.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    Ok(text::decode(&read(path)?).into_owned())
}

/// `expected` completes "the file must hold".
pub(crate) fn parse_json<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    expected: &str,
) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = cause.replace("f64", "a number").replace(
            "expected value",
            "this is not JSON, which has no comments, NaN or bare words",
        );
        let message = format!("{cause}; the file must hold {expected}");
        Error::invalid(message).at_line(error.line().max(1) as u32).in_file(path)
    })
}

/// Where a file that cannot be found is watched for. Whatever was written, it names no root and no other computer.
#[cfg(feature = "scenes")]
pub(crate) fn below(folder: &Path, written: &str) -> PathBuf {
    folder.join(written.replace(['\\', ':'], "/").trim_start_matches('/'))
}

/// Whether a path ends in `.extension`, in any letter case.
pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    has_any_extension(path, &[extension])
}

#[inline]
pub(crate) fn has_any_extension(path: &Path, extensions: &[&str]) -> bool {
    // A walk asks this a dozen times of each file, and taking a path apart is slow.
    let bytes = path.as_os_str().as_encoded_bytes();
    let ending = bytes.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    extensions.iter().any(|extension| ending.eq_ignore_ascii_case(extension.as_bytes()))
        && path.extension().is_some_and(|found| found.len() == ending.len())
}

/// A path with `/` between its parts, on any system.
pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether two paths lead to one existing file, by a link of any kind.
pub(crate) fn is_same(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// A path with its folder made canonical, whether or not the file exists.
pub(crate) fn in_real_folder(path: &Path) -> PathBuf {
    let folder = path.with_file_name(".");
    folder.canonicalize().unwrap_or(folder).join(path.file_name().unwrap_or_default())
}

/// Whether it is one of the `._` files in which macOS keeps metadata on other systems' disks.
pub(crate) fn is_macos_metadata(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
}

/// Whether two files can be read and are equal byte for byte.
pub(crate) fn have_same_bytes(a: &Path, b: &Path) -> bool {
    const LARGEST: u64 = 2 << 30;
    size(a).is_ok_and(|length| size(b) == Ok(length))
        && (is_same(a, b)
            || read_up_to(a, LARGEST).is_ok_and(|bytes| read_up_to(b, LARGEST) == Ok(bytes)))
}

/// For `serialize_with`. A path that is not Unicode is written as nearly as it can be.
pub(crate) fn serialize_path<S: serde::Serializer>(
    path: &Path,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// A path as the path of a URL. An absolute one becomes a `file:` URL.
pub(crate) fn url(path: &Path) -> String {
    const RELATIVE: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    const ABSOLUTE: &AsciiSet = &RELATIVE.remove(b':');
    // A canonical path on Windows starts with `\\?\`.
    let text = slashed(path).replace("//?/", "");
    if path.is_absolute() {
        return format!("file:///{}", utf8_percent_encode(text.trim_start_matches('/'), ABSOLUTE));
    }
    utf8_percent_encode(&text, RELATIVE).to_string()
}
