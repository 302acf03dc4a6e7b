//! `objanim test`

use std::io::{self, Write};
use std::path::PathBuf;

use rayon::prelude::*;

use super::output::{BOLD, Output, style};
use super::systems::ListArgs;
use super::table::{row, table};
use super::{Abort, Status};
use crate::Severity;
use crate::base::text::{escape_markup, plural, printable};
use crate::tools::pose_test::{self, Failure, Outcome, ScriptCoverage};

/// Run the tests in NAME.test.toml files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim test objs
  objanim test objs/trainer --coverage lcov.info
  objanim test objs/landing_gear.test.toml --format junit")]
pub(super) struct TestArgs {
    /// Test files, or folders to look for them in
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    lists: ListArgs,

    /// Show what the scripts print
    #[arg(long)]
    print: bool,

    /// Save which lines of the scripts ran, in LCOV's format, and sum that up for each script
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,

    /// Let --coverage replace a file that is no earlier such report
    #[arg(long, requires = "coverage")]
    force: bool,

    /// Text for people, JSON, or JUnit XML for CI
    #[arg(long, value_enum, default_value_t)]
    format: TestFormat,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum TestFormat {
    #[default]
    Text,
    Json,
    Junit,
}

impl TestArgs {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        let files = pose_test::find(&self.paths)?;
        let options = pose_test::Options {
            xplane: self.lists.xplane.clone(),
            datarefs: self.lists.datarefs.clone(),
            native: self.lists.native,
            coverage: self.coverage.is_some(),
        };
        let outcomes: Vec<_> = files.par_iter().flat_map_iter(|path| options.run(path)).collect();
        if self.print {
            for Outcome { name, printed, .. } in &outcomes {
                for line in printed {
                    anstream::eprintln!("{}", printable(&format!("{name}: {line}")));
                }
            }
        }
        let scripts = pose_test::coverage(&outcomes);
        if let Some(path) = &self.coverage {
            pose_test::write_lcov(&scripts, path, self.force)?;
        }
        let failed = count_failed(&outcomes);
        match self.format {
            TestFormat::Text => print(&outcomes, out).and_then(|()| print_coverage(&scripts, out))?,
            TestFormat::Json => out.json(serde_json::json!({ "passed": outcomes.len() - failed, "failed": failed, "tests": outcomes }))?,
            TestFormat::Junit => write_junit(&outcomes, out)?,
        }
        Ok(if failed == 0 { Status::Fine } else { Status::Faulty })
    }
}

fn count_failed(outcomes: &[Outcome]) -> usize {
    outcomes.iter().filter(|outcome| !outcome.failures.is_empty()).count()
}

fn describe(Outcome { path, failures, .. }: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    for failure in failures {
        lines.push(format!("{path}:{}: {}", failure.line, failure.source));
        lines.push(format!("  expected  {}", failure.expected));
        lines.push(format!("  actual    {}", failure.actual));
        lines.extend(failure.see.iter().map(|place| format!("  see       {place}")));
    }
    lines
}

fn print(outcomes: &[Outcome], out: &mut Output) -> io::Result<()> {
    let label = out.paint(style(Severity::Error), "failed");
    for outcome in outcomes.iter().filter(|outcome| !outcome.failures.is_empty()) {
        writeln!(out, "{label}: {}", out.paint(BOLD, &outcome.name))?;
        for line in describe(outcome) {
            out.line(format_args!("  {line}"))?;
        }
        writeln!(out)?;
    }
    let all = outcomes.len();
    let failed = count_failed(outcomes);
    writeln!(out, "Ran {}: {} passed, {failed} failed.", plural(all, "test"), all - failed)
}

fn print_coverage(scripts: &[ScriptCoverage], out: &mut Output) -> io::Result<()> {
    let share = |run: usize, all: usize, name: &str| {
        row![run, all, format!("{}%", 100 * run / all.max(1)), name]
    };
    let mut rows = Vec::new();
    let mut run = 0;
    let mut all = 0;
    for script in scripts {
        rows.push(share(script.lines_run(), script.lines.len(), &script.path.to_string_lossy()));
        (run, all) = (run + script.lines_run(), all + script.lines.len());
    }
    if scripts.len() > 1 {
        rows.push(share(run, all, "in all"));
    }
    table(">lines run|>of|>share|script", rows).print(out)
}

fn write_junit(outcomes: &[Outcome], out: &mut Output) -> io::Result<()> {
    let counts = |outcomes: &[Outcome]| {
        format!(r#"tests="{}" failures="{}""#, outcomes.len(), count_failed(outcomes))
    };
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>", counts(outcomes))?;
    for suite in outcomes.chunk_by(|a, b| a.path == b.path) {
        let path = escape_markup(&suite[0].path);
        writeln!(out, r#"  <testsuite name="{path}" {}>"#, counts(suite))?;
        for outcome in suite {
            let name = escape_markup(&outcome.name);
            let line = outcome.line;
            let place = format!(r#"classname="{path}" file="{path}" line="{line}""#);
            write!(out, r#"    <testcase name="{name}" {place}>"#)?;
            if let Some(Failure { expected, actual, .. }) = outcome.failures.first() {
                let message = escape_markup(&format!("expected: {expected}; actual: {actual}"));
                let lines =
                    Vec::from_iter(describe(outcome).iter().map(|line| escape_markup(line)));
                write!(out, r#"<failure message="{message}">{}</failure>"#, lines.join("\n"))?;
            }
            writeln!(out, "</testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}
