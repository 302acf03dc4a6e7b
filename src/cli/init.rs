//! `objanim init`

use std::path::PathBuf;

use super::output::Output;
use super::{Abort, Status};
use crate::ErrorKind;
use crate::tools::init::{News, ProjectSetup, SetupOptions};

/// Set a project up for checks on every commit, or make the sample projects
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim init 'Aircraft/My Plane'
  objanim init --lists
  objanim init objs --sample")]
pub(super) struct InitArgs {
    /// The folder of the aircraft or the scenery
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// Write the sample aircraft, airfield, objects and characters into the folder
    #[arg(long)]
    sample: bool,

    /// Only renew the saved copy of X-Plane's lists
    #[arg(long, conflicts_with = "sample")]
    lists: bool,

    /// The X-Plane folder [default: the one around the project, or the one that was installed]
    #[arg(long, value_name = "DIR", env = "XPLANE_DIR")]
    xplane: Option<PathBuf>,

    /// Where on GitHub the workflow finds objanim
    #[arg(long, value_name = "OWNER/REPOSITORY@TAG")]
    action: Option<String>,

    /// Replace the settings, the baseline, the workflow or the samples that are there
    #[arg(long)]
    force: bool,
}

impl InitArgs {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        let options = SetupOptions {
            xplane: self.xplane.clone(),
            action: self.action.clone(),
            force: self.force,
        };
        let shown = |path: &PathBuf| path.strip_prefix(".").unwrap_or(path).to_owned();
        let mut printed = Ok(());
        let mut tell = |news| {
            let line = match news {
                News::Written(path, what) => format!("Wrote {}: {what}", shown(&path).display()),
                News::Kept(path) => format!("Kept {}, which was there", shown(&path).display()),
                News::Advice(advice) => advice,
            };
            if let Err(error) = out.line(line).and_then(|()| std::io::Write::flush(out)) {
                printed = Err(error);
            }
        };
        let mut setup = ProjectSetup::new(&self.folder, &options, &mut tell);
        let done = match (self.sample, self.lists) {
            (true, _) => setup.samples(),
            (_, true) => setup.lists_only(),
            _ => setup.project(),
        };
        // `--force` would replace the settings and the baseline as well.
        done.map_err(|error| match error.kind() {
            ErrorKind::Exists => {
                error.followed_by("; delete it, and it is written anew").into_usage()
            }
            _ => error,
        })?;
        Ok(printed.map(|()| Status::Fine)?)
    }
}
