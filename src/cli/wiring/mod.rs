//! `objanim wiring`

mod text;

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::output::{self, Output, TableFormat};
use super::source::{SceneArgs, Without};
use super::systems::ListArgs;
use super::{Abort, Status};
use crate::Severity;
use crate::base::file;
use crate::base::text::{escape_csv_formula, plural};
use crate::project::State;
use crate::tools::wiring::{self, DatarefReport, Options, Report};

/// Run an aircraft's scripts, operate each control, and tell what it does
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim wiring Plane.acf
  objanim wiring Plane.acf --control beacon --state flying
  objanim wiring Plane.acf --dataref acme/lights/beacon
  objanim wiring Plane.acf --write-tests Plane.test.toml")]
pub(super) struct WiringArgs {
    /// The aircraft's .acf
    file: PathBuf,

    /// Operate only the controls whose tooltip, command or dataref holds this text
    #[arg(long, value_name = "TEXT")]
    control: Vec<String>,

    /// Tell who publishes, writes and reads this dataref, rather than what each control does
    #[arg(long, value_name = "NAME")]
    dataref: Vec<String>,

    /// Save what was seen as step tests, in a file whose name ends in .test.toml
    #[arg(long, value_name = "FILE")]
    write_tests: Option<PathBuf>,

    /// Let --write-tests replace a file of tests that exists
    #[arg(long, requires = "write_tests")]
    force: bool,

    /// Watch each control for at least 5 seconds, even where the scripts make that slow
    #[arg(long)]
    thorough: bool,

    /// List every handler, dataref and part of a control, rather than the first few
    #[arg(long)]
    all: bool,

    /// How the aircraft starts [default: parked, and then flying for the controls that moved nothing]
    #[arg(long, value_enum)]
    state: Option<State>,

    #[command(flatten)]
    lists: ListArgs,

    #[command(flatten)]
    without: Without,

    /// Text for people, JSON, or CSV for a spreadsheet
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
}

impl WiringArgs {
    pub(super) fn run(self, out: &mut Output) -> Result<Status, Abort> {
        if !file::has_extension(&self.file, "acf") {
            return Err(Abort::usage("wiring needs a whole aircraft; name its .acf"));
        }
        let (scene, status) = SceneArgs { file: self.file, without: self.without }.open()?;
        let options = Options {
            xplane: self.lists.xplane,
            datarefs: self.lists.datarefs,
            state: self.state,
            controls: self.control,
            thorough: self.thorough,
            write_tests: self.write_tests,
            force: self.force,
        };
        let (bar, latest) = (output::progress("Operating {msg}"), Mutex::new(None));
        let report = wiring::run_with_progress(&scene, &options, &|state, total| {
            let mut latest = latest.lock().unwrap_or_else(PoisonError::into_inner);
            if latest.replace(state) != Some(state) {
                bar.reset();
                bar.set_length(total as u64);
                bar.set_message(state.name());
            }
            bar.inc(1);
        });
        bar.finish_and_clear();
        let mut report = report?;
        for note in report.notes() {
            output::tell(Severity::Note, &note);
        }

        let is_asked = !self.dataref.is_empty();
        if is_asked {
            report.datarefs =
                self.dataref.iter().map(|name| report.dataref(name)).collect::<Result<_, _>>()?;
        }
        let mut printer = text::WiringPrinter { report: &report, is_whole: self.all, out };
        match self.format {
            TableFormat::Text if is_asked => {
                report.datarefs.iter().try_for_each(|dataref| printer.dataref(dataref))?
            }
            TableFormat::Text => printer.all(&report.datarefs)?,
            TableFormat::Json => out.json(&report)?,
            TableFormat::Csv if is_asked => write_datarefs(&report.datarefs, out)?,
            TableFormat::Csv => write_controls(&report, out).map_err(io::Error::from)?,
        }
        if let Some(path) = &options.write_tests {
            let tests = plural(report.tests_written, "test");
            output::tell(Severity::Note, &format!("saved {tests} in {}", path.display()));
        }
        Ok(if report.passes() { status } else { Status::Faulty })
    }
}

/// One cell, with a line of text for each item.
fn cell(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| escape_csv_formula(&item.to_string()))).join("\n")
}

fn write_controls(report: &Report, out: &mut Output) -> csv::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record([
        "object", "line", "type", "tooltip", "names", "verdict", "state", "reason", "handled",
        "handlers", "changes", "moves", "parts", "displays",
    ])?;
    for control in &report.controls {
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
        ))?;
    }
    Ok(csv.flush()?)
}

fn write_datarefs(datarefs: &[DatarefReport], out: &mut Output) -> io::Result<()> {
    let rows = datarefs.iter().map(|dataref| {
        let DatarefReport { name, owner, published_at, written_by, read_by, changed_by, .. } =
            dataref;
        let places = [written_by, read_by, changed_by].map(cell);
        [[cell([name]), cell(owner), cell(published_at)], places].concat()
    });
    out.csv("name,owner,published_at,written_by,read_by,changed_by", rows.collect())
}
