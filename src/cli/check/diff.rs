//! The edits that `--fix` would make, as a patch.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use similar::TextDiff;

use super::FindingPrinter;
use crate::Severity;
use crate::base::text::{self, plural, printable};
use crate::cli::output::{self, Output};
use crate::tools::check::{Finding, Mended, Summary};

pub(super) struct PatchPrinter;

impl FindingPrinter for PatchPrinter {
    fn file(&mut self, _: &[Finding], _: &mut Output) -> io::Result<()> {
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Output) -> io::Result<()> {
        for Mended { path, versions, .. } in &summary.mended {
            if let Some([old, new]) = versions {
                print_patch(path, old, new, out)?;
            }
        }
        let findings = plural(summary.fixed(), "finding");
        let files = plural(summary.mended.len(), "file");
        let guesses = match summary.fixable[1] {
            0 => String::new(),
            more => format!(", and {more} more with --unsafe-fixes"),
        };
        output::tell(Severity::Note, &format!("--fix would mend {findings} in {files}{guesses}"));
        Ok(())
    }
}

/// `patch` needs the file's own bytes. They are decoded for a terminal, and escaped if they hold
/// anything that a terminal or the log of a workflow would obey.
fn print_patch(path: &Path, old: &[u8], new: &[u8], out: &mut Output) -> io::Result<()> {
    let name = path.to_string_lossy();
    let name = printable(&name);
    // After a tab, `patch` takes blanks for a part of the name.
    let name = format!("{name}{}", if name.contains(' ') { "\t" } else { "" });
    let write = |old: &[u8], new: &[u8], out: &mut dyn Write| {
        let mut config = TextDiff::configure();
        let diff = config.timeout(Duration::from_secs(5)).diff_lines(old, new);
        diff.unified_diff().header(&name, &name).to_writer(out)
    };
    let [old_text, new_text] = [old, new].map(text::decode);
    let mut patch = Vec::new();
    write(old_text.as_bytes(), new_text.as_bytes(), &mut patch)?;
    let patch = String::from_utf8_lossy(&patch);
    let is_inert = patch.split(['\t', '\r', '\n']).all(|piece| printable(piece) == piece);
    if is_inert && !io::stdout().is_terminal() && !text::is_utf16(old) {
        return write(old, new, out);
    }
    for line in text::lines(&patch) {
        writeln!(out, "{}", Vec::from_iter(line.split('\t').map(printable)).join("\t"))?;
    }
    Ok(())
}
