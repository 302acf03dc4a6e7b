//! The files of a Git revision, in a folder of their own. The repository is only read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::gate::{self, ScratchFolder};
use crate::base::text::quote;
use crate::{Error, ErrorKind};

pub(crate) struct Checkout {
    /// The top of the repository, as it was.
    pub(crate) top: PathBuf,
    _scratch: ScratchFolder,
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder);
    command
}

/// What it prints, without the last line end.
fn run(git: &mut Command) -> Result<String, Error> {
    let failed = |cause| Error::new(ErrorKind::Io, format!("git failed: {cause}"));
    let output = git.output().map_err(|error| failed(error.to_string()))?;
    if !output.status.success() {
        return Err(failed(
            String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().into(),
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
}

/// The path from a folder up to the top of its repository, and the one back down. It has none outside a repository.
pub(crate) fn way_to_top(folder: &Path) -> Option<[String; 2]> {
    let ask = |flag| run(git(folder).args(["rev-parse", flag])).ok();
    Some([ask("--show-cdup")?, ask("--show-prefix")?])
}

/// The tree that a name such as `HEAD~1` stands for in the repository around the current folder.
pub(crate) fn tree_of(revision: &str) -> Result<String, Error> {
    let tree = format!("{revision}^{{tree}}");
    let found = run(git(".".as_ref()).args(["rev-parse", "--verify", "--end-of-options", &tree]));
    let cause = format!(
        "{} is neither a file, a folder nor a revision that this clone has",
        quote(revision)
    );
    found.map_err(|_| Error::usage(cause))
}

/// The commit at which two revisions parted.
pub(crate) fn merge_base([first, second]: [&str; 2]) -> Result<String, Error> {
    let found = run(git(".".as_ref()).args(["merge-base", "--end-of-options", first, second]));
    let cause = format!(
        "{} and {} have no commit in common here; is the clone shallow?",
        quote(first),
        quote(second)
    );
    found.map_err(|_| Error::usage(cause))
}

/// The files of the working tree that Git does not ignore, from `top`.
pub(crate) fn working_files(top: &Path) -> Result<HashSet<PathBuf>, Error> {
    let files =
        run(git(top).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]))?;
    Ok(files.split('\0').map(PathBuf::from).collect())
}

/// The submodules that differ between a revision and another, or else the working tree. Their paths are from `top`.
pub(crate) fn changed_submodules(
    top: &Path,
    old: &str,
    new: Option<&str>,
) -> Result<Vec<PathBuf>, Error> {
    const SUBMODULE: &str = "160000";
    let mut git = git(top);
    git.args([
        "--no-optional-locks",
        if new.is_some() { "diff-tree" } else { "diff-index" },
        "-r",
        "-z",
    ]);
    let changes = run(git.arg(tree_of(old)?).args(new.map(tree_of).transpose()?))?;
    let fields = Vec::from_iter(changes.split('\0'));
    let is_submodule = |modes: &str| modes.split([':', ' ']).any(|mode| mode == SUBMODULE);
    Ok(fields
        .as_chunks()
        .0
        .iter()
        .filter(|[modes, _]| is_submodule(modes))
        .map(|[_, path]| path.into())
        .collect())
}

impl Checkout {
    /// It takes the whole tree, since an aircraft or its settings may name any file. An index of its own leaves the
    /// user's alone.
    pub(crate) fn new(top: &Path, revision: &str) -> Result<Self, Error> {
        let tree = tree_of(revision)?;
        let scratch = ScratchFolder::new()?;
        // Scripts can see the name of their aircraft's folder.
        let folder =
            scratch.path("tree").join(top.canonicalize()?.file_name().unwrap_or("top".as_ref()));
        gate::make_folder(&folder)?;
        let in_scratch = |arguments: &[&str]| {
            let mut git = git(top);
            git.args(["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"]);
            run(git.env("GIT_INDEX_FILE", scratch.path("index")).args(arguments))
        };
        in_scratch(&["read-tree", &tree])?;
        in_scratch(&["checkout-index", "--all", &format!("--prefix={}/", folder.display())])?;
        Ok(Self { top: folder, _scratch: scratch })
    }
}
