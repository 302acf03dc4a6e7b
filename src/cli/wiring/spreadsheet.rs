//! The wiring report as CSV.

use std::io;
use std::path::PathBuf;

use crate::base::text::escape_csv_formula;
use crate::cli::output::Output;
use crate::tools::wiring::{DatarefReport, Report};

/// One cell, with a line of text for each item.
fn cell(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| escape_csv_formula(&item.to_string()))).join("\n")
}

pub(super) fn write_controls(reports: &[(PathBuf, Report)], out: &mut Output) -> csv::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record([
        "object", "line", "type", "tooltip", "names", "verdict", "state", "reason", "handled",
        "handlers", "changes", "moves", "parts", "displays", "after", "aircraft",
    ])?;
    for (path, control) in reports
        .iter()
        .flat_map(|(path, report)| report.controls.iter().map(move |control| (path, control)))
    {
        csv.serialize((
            cell([&control.object]),
            control.line,
            &control.kind,
            cell([&control.tooltip]),
            cell(&control.names),
            control.verdict,
            control.state,
            cell(&control.reason),
            control.handled,
            cell(&control.handlers),
            cell(&control.changes),
            control.moves,
            cell(&control.parts),
            cell(&control.displays),
            cell(&control.after),
            cell([path.display()]),
        ))?;
    }
    Ok(csv.flush()?)
}

pub(super) fn write_datarefs(reports: &[(PathBuf, Report)], out: &mut Output) -> io::Result<()> {
    let rows = reports.iter().flat_map(|(_, report)| &report.datarefs).map(|dataref| {
        let DatarefReport { name, owner, published_at, written_by, read_by, changed_by, .. } =
            dataref;
        let places = [written_by, read_by, changed_by].map(cell);
        [[cell([name]), cell(owner), cell(published_at)], places].concat()
    });
    out.csv("name,owner,published_at,written_by,read_by,changed_by", rows.collect())
}
