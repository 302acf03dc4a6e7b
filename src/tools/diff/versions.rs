//! What the words on the command line name: two paths, or a path in revisions of Git.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Comparison, Difference, Kind, is_null};
use crate::Error;
use crate::base::text::quote;
use crate::project::revision::{self, Checkout};
use crate::project::{gate, plain};

#[derive(Default)]
pub(crate) struct Versions {
    /// The old one and the new.
    pub(crate) paths: [PathBuf; 2],
    /// Those that differ. A revision lacks their files.
    pub(crate) submodules: Vec<Comparison>,
    /// Each with the name of its revision.
    checkouts: Vec<(String, Checkout)>,
    /// If the new one is the working tree: its files, and the way to them from the top of the repository.
    working_tree: Option<(HashSet<PathBuf>, PathBuf)>,
}

fn is_path(word: &Path) -> bool {
    word.exists() || is_null(word)
}

/// The old revision, the new one unless that is the working tree, and the path if there is one.
fn revisions(words: &[PathBuf]) -> Result<(String, Option<String>, &[PathBuf]), Error> {
    let text = |word: &PathBuf| word.to_string_lossy().into_owned();
    let Some((first, rest)) =
        words.split_first().filter(|(first, rest)| !is_path(first) || rest.len() == 2)
    else {
        return Ok(("HEAD".into(), None, words));
    };
    let first = text(first);
    let or_head = |name: &str| if name.is_empty() { "HEAD".into() } else { name.to_owned() };
    let is_range = |(old, _): &(&str, &str)| revision::tree_of(&or_head(old)).is_ok();
    if let Some((old, new)) = first.split_once("...").filter(is_range) {
        let new = or_head(new);
        let base = revision::merge_base([&or_head(old), &new])?;
        return Ok((base.chars().take(12).collect(), Some(new), rest));
    }
    if let Some((old, new)) = first.split_once("..").filter(is_range) {
        return Ok((or_head(old), Some(or_head(new)), rest));
    }
    revision::tree_of(&first)?;
    match rest {
        [second] if is_path(second) && revision::tree_of(&text(second)).is_ok() => {
            let name = text(second);
            Err(Error::usage(format!(
                "{} is both a path and a revision; write ./{name} or {first}..{name}",
                quote(&name)
            )))
        }
        [second, after @ ..] if !after.is_empty() || revision::tree_of(&text(second)).is_ok() => {
            Ok((first, Some(text(second)), after))
        }
        _ => Ok((first, None, rest)),
    }
}

impl Versions {
    pub(crate) fn open(words: &[PathBuf]) -> Result<Self, Error> {
        let way = || revision::way_to_top(".".as_ref());
        if let [old, new] = words
            && (is_path(old) || way().is_none())
        {
            return Ok(Self { paths: [old.clone(), new.clone()], ..Self::default() });
        }
        let no_repository =
            || Error::usage("name two files or two folders, since this is no repository of Git");
        let [up, down] = way().ok_or_else(no_repository)?;
        let (old, new, path) = revisions(words)?;
        let path = match path {
            [] => Path::new("."),
            [path] => path,
            _ => return Err(Error::usage("after the revisions, name one path at most")),
        };
        let top = Path::new(".").join(up);
        let real_top = top.canonicalize()?;
        let real = path.canonicalize().unwrap_or_else(|_| plain(&real_top.join(&down).join(path)));
        let outside = |_| Error::usage("this lies outside the repository").in_file(path);
        let inside = real.strip_prefix(&real_top).map_err(outside)?;

        let mut versions = Self { paths: [path.into(), path.into()], ..Self::default() };
        for submodule in revision::changed_submodules(&top, &old, new.as_deref())? {
            let message = "the submodule differs, and its files are not compared".into();
            let differences =
                Ok(vec![Difference::new(Kind::Uncompared, Default::default(), message)]);
            let paths = [None, Some(top.join(&submodule))];
            let file = Comparison { paths, differences, differs_in_appearance: false };
            versions.submodules.extend(submodule.starts_with(inside).then_some(file));
        }
        if new.is_none() {
            versions.working_tree = Some((revision::working_files(&top)?, real_top.clone()));
        }
        for (side, name) in [old].into_iter().chain(new).enumerate() {
            let checkout = Checkout::new(&top, &name)?;
            versions.paths[side] = checkout.top.join(inside).components().collect();
            versions.checkouts.push((name, checkout));
        }
        if !versions.paths.iter().any(|path| path.exists()) {
            return Err(Error::usage("this is no revision, and neither version has such a path")
                .in_file(path));
        }
        let is_folder = versions.paths.iter().any(|path| path.is_dir());
        for (side, path) in versions.paths.iter_mut().enumerate().filter(|(_, path)| !path.exists())
        {
            *path = "/dev/null".into();
            if is_folder {
                *path = versions.checkouts[0].1.top.with_file_name(format!(".empty{side}"));
                gate::make_folder(path)?;
            }
        }
        Ok(versions)
    }

    /// Whether a file is only in the working tree, where Git ignores it.
    pub(crate) fn ignores(&self, file: &Comparison) -> bool {
        let (Some((files, top)), [None, Some(new)]) = (&self.working_tree, &file.paths) else {
            return false;
        };
        let real = crate::base::file::in_real_folder(new);
        real.strip_prefix(top).is_ok_and(|inside| !files.contains(inside))
    }

    /// A path or a message, with `REVISION:` in place of the folder that holds a revision's files.
    pub(crate) fn shown(&self, text: impl std::fmt::Display) -> String {
        let mut text = text.to_string();
        for (name, checkout) in &self.checkouts {
            let real = checkout.top.canonicalize().unwrap_or(checkout.top.clone());
            for top in [&real, &checkout.top] {
                text = text.replace(&top.join("").display().to_string(), &format!("{name}:"));
            }
        }
        text
    }
}
