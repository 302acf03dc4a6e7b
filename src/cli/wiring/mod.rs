//! `objanim wiring`

mod spreadsheet;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::check::{FindingFormat, write_baseline};
use super::output::{self, BOLD, Output};
use super::source::{self, Without};
use super::systems::ListArgs;
use super::{Abort, Status};
use crate::base::file;
use crate::base::text::{plural, printable};
use crate::project::gate::Gate;
use crate::project::{State, Walk};
use crate::tools::check::{Baseline, Config, Finding, Summary};
use crate::tools::wiring::{self, Options, RULE_PREFIX, Report};
use crate::{Error, Severity};

/// Run an aircraft's scripts, operate each control, and tell what it does
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim wiring Plane.acf
  objanim wiring Plane.acf --control beacon --state flying
  objanim wiring Plane.acf --dataref acme/lights/beacon
  objanim wiring Plane.acf --write-tests Plane.test.toml
  objanim wiring Plane.acf --after checklist.test.toml start
  objanim wiring . --baseline baseline.json --format github")]
pub(super) struct WiringArgs {
    /// The aircraft's .acf, or a folder of aircraft
    path: PathBuf,

    /// Operate only the controls whose tooltip, command or dataref holds this text
    #[arg(long, value_name = "TEXT")]
    control: Vec<String>,

    /// Tell who publishes, writes and reads this dataref, rather than what each control does
    #[arg(long, value_name = "NAME")]
    dataref: Vec<String>,

    /// Save what was seen as step tests, in a file whose name ends in .test.toml
    #[arg(long, value_name = "FILE", group = "written")]
    write_tests: Option<PathBuf>,

    /// Accept the faults in this file, and fail only on new ones
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Save the present faults as a baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "control", "dataref"], group = "written")]
    write_baseline: Option<PathBuf>,

    /// Let --write-tests or --write-baseline replace a file that they would otherwise leave alone
    #[arg(long, requires = "written")]
    force: bool,

    /// Fail on warnings too, such as a value that becomes NaN
    #[arg(long)]
    strict: bool,

    /// Explore ten times as long
    #[arg(long)]
    thorough: bool,

    /// Explore with other random flights
    #[arg(long, value_name = "NUMBER", default_value_t)]
    seed: u64,

    /// List every handler, dataref and part of a control, rather than the first few
    #[arg(long)]
    all: bool,

    /// How the aircraft starts [default: parked, and then flying and cold for the controls that did nothing]
    #[arg(long, value_enum)]
    state: Option<State>,

    /// Do this sequence of a test file first, such as an engine start
    #[arg(long, num_args = 2, value_names = ["FILE", "SEQUENCE"], action = clap::ArgAction::Set)]
    after: Option<Vec<String>>,

    #[command(flatten)]
    lists: ListArgs,

    #[command(flatten)]
    without: Without,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: WiringFormat,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum WiringFormat {
    /// Every control, for people
    #[default]
    Text,
    /// Every control, for programs
    Json,
    /// Every control, for a spreadsheet
    Csv,
    /// One line for each fault
    Concise,
    /// The faults as SARIF 2.1, for code scanning
    Sarif,
    /// The faults as annotations for GitHub Actions
    Github,
}

impl WiringArgs {
    fn aircraft(&self) -> Result<Vec<PathBuf>, Abort> {
        let is_aircraft = |path: &Path| file::has_extension(path, "acf");
        let mut files = Walk::default().files(&self.path, is_aircraft)?;
        files.retain(|path| is_aircraft(path));
        if files.is_empty() {
            return Err(Abort::usage(
                "wiring needs a whole aircraft; name its .acf, or a folder that holds one",
            ));
        }
        if files.len() > 1 && (self.write_tests.is_some() || self.after.is_some()) {
            return Err(Abort::usage("a file of tests is about one aircraft; name its .acf"));
        }
        Ok(files)
    }

    /// The status is that of its objects.
    fn operate(&self, aircraft: &Path) -> Result<(Report, Status), Abort> {
        let (scene, status) = source::open(aircraft, &[], &self.without, &Default::default())?;
        let options = Options {
            xplane: self.lists.xplane.clone(),
            datarefs: self.lists.datarefs.clone(),
            native: self.lists.native,
            state: self.state,
            after: self.after.as_ref().map(|words| (words[0].clone().into(), words[1].clone())),
            controls: self.control.clone(),
            thorough: self.thorough,
            seed: self.seed,
            write_tests: self.write_tests.clone(),
            force: self.force,
        };
        let mut report =
            output::with_stages(|progress| wiring::run_with_progress(&scene, &options, progress))?;
        for note in report.notes() {
            output::tell(Severity::Note, &note);
        }
        if let Some(path) = &self.write_tests {
            let tests = plural(report.tests_written, "test");
            output::tell(Severity::Note, &format!("saved {tests} in {}", path.display()));
        }
        if !self.dataref.is_empty() {
            report.datarefs =
                self.dataref.iter().map(|name| report.dataref(name)).collect::<Result<_, _>>()?;
        }
        Ok((report, status))
    }

    fn save_baseline(&self, path: &Path, out: &mut Output) -> Result<Status, Abort> {
        let gate = Gate::new(self.force).reading(self.lists.datarefs.iter().map(PathBuf::as_path));
        write_baseline(path, &gate, out, |baseline, old| {
            for aircraft in self.aircraft()? {
                old.forget_checked(&[&aircraft.with_file_name(".")], |rule| {
                    rule.starts_with(RULE_PREFIX)
                });
                for finding in self.operate(&aircraft)?.0.findings(&aircraft) {
                    baseline.add(&finding);
                }
            }
            Ok(())
        })
    }

    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        if let Some(path) = &self.write_baseline {
            return self.save_baseline(path, out);
        }
        let aircraft = self.aircraft()?;
        let baseline = self.baseline.clone().or(Config::discover(&self.path)?.baseline);
        let mut baseline = baseline.map(Baseline::open).transpose().map_err(Error::into_usage)?;
        let mut reports = Vec::new();
        let mut findings = Vec::new();
        let mut status = Status::Fine;
        let mut summary = Summary { aircraft: aircraft.len(), ..Summary::default() };
        for path in aircraft {
            let (report, of_objects) = self.operate(&path)?;
            // Under a baseline, it is for `check` to say whether a fault in an object is new.
            if baseline.is_none() || report.controls.is_empty() {
                status = status.max(of_objects);
            }
            for finding in report.findings(&path) {
                if baseline.as_mut().is_some_and(|baseline| baseline.take(&finding)) {
                    summary.accepted += 1;
                } else {
                    summary.add(&finding, self.strict);
                    findings.push(finding);
                }
            }
            reports.push((path, report));
        }

        match self.format {
            WiringFormat::Text => self.print_text(&reports, out)?,
            WiringFormat::Json if self.path.is_dir() => {
                let aircraft = reports.iter().map(
                    |(path, report)| json!({ "path": path.to_string_lossy(), "report": report }),
                );
                out.json(json!({ "aircraft": Vec::from_iter(aircraft), "diagnostics": findings }))?;
            }
            WiringFormat::Json => {
                out.json(&WithFindings { report: &reports[0].1, diagnostics: &findings })?
            }
            WiringFormat::Csv if self.dataref.is_empty() => {
                spreadsheet::write_controls(&reports, out).map_err(io::Error::from)?
            }
            WiringFormat::Csv => spreadsheet::write_datarefs(&reports, out)?,
            WiringFormat::Concise => FindingFormat::Concise.print(&findings, &summary, out)?,
            WiringFormat::Sarif => FindingFormat::Sarif.print(&findings, &summary, out)?,
            WiringFormat::Github => FindingFormat::Github.print(&findings, &summary, out)?,
        }
        if self.format == WiringFormat::Text && summary.accepted > 0 {
            // The report has every control, so it does not show which faults are new.
            writeln!(out)?;
            FindingFormat::Concise.print(&findings, &summary, out)?;
        }
        Ok(if summary.has_failed { Status::Faulty } else { status })
    }

    fn print_text(&self, reports: &[(PathBuf, Report)], out: &mut Output) -> io::Result<()> {
        for (number, (path, report)) in reports.iter().enumerate() {
            if reports.len() > 1 {
                let title = out.paint(BOLD, printable(&path.to_string_lossy()));
                writeln!(out, "{}{title}\n", if number > 0 { "\n" } else { "" })?;
            }
            let mut printer = text::WiringPrinter { report, is_whole: self.all, out };
            if self.dataref.is_empty() {
                printer.all(&report.datarefs)?;
            } else {
                report.datarefs.iter().try_for_each(|dataref| printer.dataref(dataref))?;
            }
        }
        Ok(())
    }
}

#[derive(serde::Serialize)]
struct WithFindings<'a> {
    #[serde(flatten)]
    report: &'a Report,
    diagnostics: &'a [Finding],
}
