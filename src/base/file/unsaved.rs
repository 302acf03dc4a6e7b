//! The texts that an editor has open, which every reader takes in place of the files on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

/// By their paths, with canonical folders. Only the language server has any.
static TEXTS: RwLock<BTreeMap<PathBuf, Arc<String>>> = RwLock::new(BTreeMap::new());

pub(crate) fn set(path: &Path, text: Option<Arc<String>>) {
    let mut texts = TEXTS.write().unwrap_or_else(PoisonError::into_inner);
    match text {
        Some(text) => texts.insert(path.into(), text),
        None => texts.remove(path),
    };
}

pub(super) fn get(path: &Path) -> Option<Arc<String>> {
    let texts = TEXTS.read().unwrap_or_else(PoisonError::into_inner);
    let has_its_name = texts.keys().any(|open| open.file_name() == path.file_name());
    has_its_name.then(|| texts.get(&super::in_real_folder(path)).cloned())?
}
