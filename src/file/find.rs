//! The files in a folder.

use std::path::{Path, PathBuf};

use crate::Error;

/// The files in a folder and below that are wanted, in order. Links are followed, but a file
/// comes once. A path that is no folder is its own result.
pub(crate) fn find(path: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Error> {
    if !path.metadata().map_err(|error| Error::from(error).in_file(path))?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let (mut found, mut seen) = (Vec::new(), std::collections::HashSet::new());
    let entries = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    // Names that start with `._` are macOS's metadata.
    let is_own = |it: &walkdir::DirEntry| {
        it.file_name() != ".git" && !it.file_name().as_encoded_bytes().starts_with(b"._")
    };
    for entry in entries.filter_entry(|it| {
        is_own(it) && it.path().canonicalize().map_or(true, |real| seen.insert(real))
    }) {
        match entry {
            Ok(entry) => {
                found.extend(Some(entry.into_path()).filter(|it| is_wanted(it) && !it.is_dir()))
            }
            Err(error) => {
                let at = error.path().unwrap_or(path).to_owned();
                let error = error.into_io_error().filter(|_| is_wanted(&at) || at.is_dir());
                error.map_or(Ok(()), |error| Err(Error::from(error).in_file(&at)))?;
            }
        }
    }
    Ok(found)
}
