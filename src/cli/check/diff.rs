//! The edits that `--fix` would make, in the style of a unified diff.

use std::io;

use super::Printer;
use crate::Severity;
use crate::check::{Finding, Mended, Summary};
use crate::cli::output::{self, Output};
use crate::text::plural;

pub(super) struct Diff;

impl Printer for Diff {
    fn file(&mut self, _: &[Finding], _: &mut Output) -> io::Result<()> {
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Output) -> io::Result<()> {
        for Mended { path, lines, .. } in &summary.mended {
            out.line(format_args!("--- {}", path.display()))?;
            out.line(format_args!("+++ {}", path.display()))?;
            for (number, old, new) in lines {
                out.line(format_args!("@@ -{number} +{number} @@"))?;
                out.line(format_args!("-{old}"))?;
                out.line(format_args!("+{new}"))?;
            }
        }
        let (findings, files) =
            (plural(summary.fixed(), "finding"), plural(summary.mended.len(), "file"));
        let guesses = match summary.fixable[1] {
            0 => String::new(),
            more => format!(", and {more} more with --unsafe-fixes"),
        };
        output::tell(Severity::Note, &format!("--fix would mend {findings} in {files}{guesses}"));
        Ok(())
    }
}
