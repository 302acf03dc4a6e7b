//! `--write-baseline`

use std::path::Path;

use crate::base::text::plural;
use crate::cli::output::Output;
use crate::cli::{Abort, Status};
use crate::project::gate::{Gate, OutputKind};
use crate::tools::check::Baseline;

/// `run` fills the new baseline, and takes out of the old one what it has looked at.
pub(in crate::cli) fn write_baseline(
    path: &Path,
    gate: &Gate,
    out: &mut Output,
    run: impl FnOnce(&mut Baseline, &mut Baseline) -> Result<(), Abort>,
) -> Result<Status, Abort> {
    gate.admit(path, OutputKind::Baseline)?;
    let mut baseline = Baseline::new(path);
    let mut old = Baseline::open(path).unwrap_or_else(|_| baseline.clone());
    let replaced =
        if path.exists() { format!(", in place of {}", old.len()) } else { String::new() };
    run(&mut baseline, &mut old)?;
    baseline.merge(old);
    baseline.save_through(gate)?;
    out.line(format_args!(
        "Saved {} in {}{replaced}",
        plural(baseline.len(), "finding"),
        path.display()
    ))?;
    Ok(Status::Fine)
}
