//! Findings as annotations for GitHub Actions.

use std::io::{self, Write};

use super::FindingPrinter;
use super::text::{ShownFindings, totals};
use crate::Severity;
use crate::base::file::slashed;
use crate::base::text::printable;
use crate::cli::output::Output;
use crate::tools::check::{Finding, Summary};

pub(super) struct Github(pub(super) ShownFindings);

/// Text that cannot end its command or start another.
fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

impl FindingPrinter for Github {
    fn file(&mut self, findings: &[Finding], out: &mut Output) -> io::Result<()> {
        for (Finding { path, line, column, rule, severity, message, help, .. }, more) in
            self.0.fold(findings)
        {
            let command =
                if *severity == Severity::Note { "notice".into() } else { severity.to_string() };
            let file = data(&slashed(path)).replace(':', "%3A").replace(',', "%2C");
            let lines: Vec<_> =
                [message].into_iter().chain(help).chain(&more).map(|line| data(line)).collect();
            writeln!(
                out,
                "::{command} file={file},line={line},col={column},title={rule}::{}",
                lines.join("%0A")
            )?;
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Output) -> io::Result<()> {
        totals(summary, self.0.notes, out)
    }
}
