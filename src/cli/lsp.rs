//! `objanim lsp`

use std::path::PathBuf;

use super::{Abort, Status};
use crate::tools::lsp;

/// Serve an editor with findings, fixes, completion and renaming, by the Language Server Protocol
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim lsp
  objanim lsp --xplane ~/X-Plane")]
pub(super) struct LspArgs {
    /// The X-Plane folder [default: the one around the project, or the one that was installed]
    #[arg(long, value_name = "DIR", env = "XPLANE_DIR")]
    xplane: Option<PathBuf>,

    /// Talk on the standard input and output, as it does anyway. Some editors add this flag
    #[arg(long)]
    stdio: bool,
}

impl LspArgs {
    pub(super) fn run(&self) -> Result<Status, Abort> {
        Ok(lsp::serve(self.xplane.clone()).map(|()| Status::Fine)?)
    }
}
