//! `objanim check`

mod baseline;
mod diff;
mod github;
mod json;
mod sarif;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(super) use self::baseline::write_baseline;
use super::output::{self, Output};
use super::{Abort, Status};
use crate::base::text::plural;
use crate::project::Project;
use crate::project::gate::Gate;
use crate::tools::check::{Checker, Config, Finding, Fixing, Progress, Summary};
use crate::{Error, Severity};

/// Find the mistakes in objects, aircraft and scenery packs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim check 'Aircraft/My Plane'
  objanim check objects --xplane ~/X-Plane --strict --format github
  objanim check Plane.acf --scripts
  objanim check 'Custom Scenery/My Airport' --only-loaded --fix
  objanim check . --write-baseline baseline.json")]
pub(super) struct CheckArgs {
    /// Objects, .acf files, scripts and folders
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,

    /// The X-Plane folder, for its lists of datarefs, commands and lights
    #[arg(long, value_name = "DIR", env = "XPLANE_DIR")]
    xplane: Option<PathBuf>,

    /// A list of the datarefs and commands that a plugin publishes, one to a line
    #[arg(long, value_name = "FILE")]
    datarefs: Vec<PathBuf>,

    /// A text plugin. The datarefs and commands that it publishes count as known
    #[arg(long, value_name = "FILE.toml")]
    plugin: Vec<PathBuf>,

    /// Run each aircraft's scripts in a sandbox, and check what they create, handle and get wrong
    #[arg(long)]
    scripts: bool,

    /// Do not run scripts, even if objanim.toml says to
    #[arg(long, conflicts_with = "scripts")]
    no_scripts: bool,

    /// Also run each aircraft's compiled plugins. They have no sandbox, and can do all that you can
    #[arg(long, conflicts_with = "no_scripts")]
    native: bool,

    /// Park an aircraft at a stand, or without a stand at each one that has a SAM jetway, and report the jetways that cannot reach it
    #[arg(long, value_name = "[STAND=]FILE.acf")]
    park: Vec<crate::project::Parking>,

    /// Read the settings from this file rather than from the nearest objanim.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Run only these rules or groups
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    select: Vec<String>,

    /// Leave out these rules or groups
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<String>,

    /// Make a rule or group an error, a warning or a note
    #[arg(long, value_name = "RULE=LEVEL", value_delimiter = ',', value_parser = severity)]
    severity: Vec<(String, Severity)>,

    /// Leave out the files and folders that match
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// Accept the findings in this file, and report only new ones
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Save the present errors and warnings as a baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,

    /// Let --write-baseline replace a .json file that is not an unchanged baseline
    #[arg(long, requires = "write_baseline")]
    force: bool,

    /// Pass over the files that no .acf, .dsf, library or list of traffic models loads
    #[arg(long)]
    only_loaded: bool,

    /// Mend what has only one reading, such as a decimal comma, and report what is left
    #[arg(long, conflicts_with = "write_baseline")]
    fix: bool,

    /// With --fix or --diff, also make guesses, such as the nearest dataref
    #[arg(long)]
    unsafe_fixes: bool,

    /// Show the edits that --fix would make, without making them
    #[arg(long, conflicts_with_all = ["write_baseline", "format"])]
    diff: bool,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// List notes, which are otherwise only counted
    #[arg(long)]
    notes: bool,

    /// List every finding of a rule that fires many times in one file
    #[arg(long)]
    all: bool,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: FindingFormat,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum FindingFormat {
    /// With the source line and help
    #[default]
    Text,
    /// One line each
    Concise,
    /// For programs, with every finding
    Json,
    /// SARIF 2.1, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

fn severity(text: &str) -> Result<(String, Severity), String> {
    let (rule, level) = text.split_once('=').ok_or("write RULE=LEVEL")?;
    let levels = [Severity::Error, Severity::Warning, Severity::Note];
    let level = levels.into_iter().find(|known| known.to_string() == level);
    Ok((rule.into(), level.ok_or("the level is error, warning or note")?))
}

/// One way of printing findings as they come.
trait FindingPrinter {
    fn start(&mut self, _out: &mut Output) -> io::Result<()> {
        Ok(())
    }

    /// The findings of one file.
    fn file(&mut self, findings: &[Finding], out: &mut Output) -> io::Result<()>;

    fn finish(&mut self, summary: &Summary, out: &mut Output) -> io::Result<()>;
}

impl FindingFormat {
    fn printer(self, listing: text::ShownFindings) -> Box<dyn FindingPrinter> {
        match self {
            Self::Text => Box::new(text::Text { listing, is_concise: false }),
            Self::Concise => Box::new(text::Text { listing, is_concise: true }),
            Self::Json => Box::new(json::JsonPrinter::default()),
            Self::Sarif => Box::new(sarif::Sarif::default()),
            Self::Github => Box::new(github::Github(listing)),
        }
    }

    /// Prints findings that are all at hand, and in the order of their files.
    pub(super) fn print(
        self,
        findings: &[Finding],
        summary: &Summary,
        out: &mut Output,
    ) -> io::Result<()> {
        let mut printer = self.printer(text::ShownFindings {
            notes: false,
            selected: Vec::new(),
            is_folded: false,
        });
        printer.start(out)?;
        for in_file in findings.chunk_by(|a, b| a.path == b.path) {
            printer.file(in_file, out)?;
        }
        printer.finish(summary, out)
    }
}

impl CheckArgs {
    /// One for each `objanim.toml` that the paths lie under, with its paths.
    fn checkers(&self) -> Result<Vec<(Checker, Vec<&Path>)>, Error> {
        let projects = match &self.config {
            Some(file) => {
                vec![(Config::open(file)?, self.paths.iter().map(PathBuf::as_path).collect())]
            }
            None => Config::discover_each(&self.paths)?,
        };
        let checker =
            |(config, paths): (_, Vec<_>)| Ok((Checker::new(self.config(config, &paths)?)?, paths));
        projects.into_iter().map(checker).collect()
    }

    fn config(&self, mut config: Config, paths: &[&Path]) -> Result<Config, Error> {
        let above = || paths.iter().find_map(|path| crate::project::XPlane::around(path));
        config.xplane = self.xplane.clone().or(config.xplane.take()).or_else(above);
        config.datarefs.extend_from_slice(&self.datarefs);
        config.plugins.extend_from_slice(&self.plugin);
        if let Some(path) = paths.iter().find(|path| !self.park.is_empty() && !path.is_dir()) {
            return Err(Error::usage("--park needs the folder of a pack").in_file(path));
        }
        config.park.extend_from_slice(&self.park);
        config.select_only(&self.select);
        config.ignore.extend_from_slice(&self.ignore);
        config.severity.extend_from_slice(&self.severity);
        config.baseline = self
            .baseline
            .clone()
            .or(config.baseline.take())
            .filter(|_| self.write_baseline.is_none());
        config.strict |= self.strict;
        config.only_loaded |= self.only_loaded;
        if self.unsafe_fixes && !self.fix && !self.diff {
            return Err(Error::usage("--unsafe-fixes goes with --fix or --diff"));
        }
        let fixing = Fixing { includes_unsafe: self.unsafe_fixes, is_dry_run: self.diff };
        config.fixing = (self.fix || self.diff).then_some(fixing);
        config.native = self.native;
        config.scripts = self.scripts || self.native || config.scripts && !self.no_scripts;
        self.exclude.iter().try_for_each(|pattern| config.exclude(".", pattern))?;
        Ok(config)
    }

    fn printer(&self) -> Box<dyn FindingPrinter> {
        // Asking for a rule by name is asking to see its notes.
        let selected = self.select.clone();
        let listing = text::ShownFindings { notes: self.notes, selected, is_folded: !self.all };
        if self.diff { Box::new(diff::PatchPrinter) } else { self.format.printer(listing) }
    }

    fn write_baseline(
        &self,
        path: &Path,
        checkers: &[(Checker, Vec<&Path>)],
        out: &mut Output,
    ) -> Result<Status, Abort> {
        let inputs =
            self.paths.iter().chain(&self.datarefs).chain(&self.plugin).chain(&self.config);
        let gate = Gate::new(self.force).reading(inputs.map(PathBuf::as_path));
        write_baseline(path, &gate, out, |baseline, old| {
            for (checker, paths) in checkers {
                old.forget_checked(paths, |rule| checker.runs(rule));
            }
            let summary = run_all(checkers, &output::progress("Checking"), |findings| {
                for finding in &findings {
                    baseline.add(finding);
                }
            });
            if summary.unreadable_paths > 0 {
                return Err(Abort::usage("a path cannot be read, so no baseline was written"));
            }
            Ok(())
        })
    }

    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        // The process ends with this command, and freeing the catalogues would only delay that.
        let checkers = std::mem::ManuallyDrop::new(self.checkers().map_err(Error::into_usage)?);
        if let Some(path) = &self.write_baseline {
            return self.write_baseline(path, &checkers, out);
        }
        let bar = output::progress("Checking");
        let mut printer = self.printer();
        let mut printed = printer.start(out);
        let summary = run_all(&checkers, &bar, |found| {
            let mut print = || printer.file(&found, out).and_then(|()| out.flush());
            printed =
                std::mem::replace(&mut printed, Ok(())).and_then(|()| bar.suspend(&mut print));
        });
        printed.and_then(|()| printer.finish(&summary, out))?;
        output::tell_some(Severity::Error, &summary.unwritten);
        if self.config.is_none()
            && let Some(inner) = self.paths.iter().find_map(|path| Project::below(path))
        {
            let note = format!(
                "the `objanim.toml` in {} was not used; name that folder to use it",
                inner.display()
            );
            output::tell(Severity::Note, &note);
        }
        if summary.unreadable_paths > 0 {
            output::tell(
                Severity::Error,
                &format!("{} could not be read", plural(summary.unreadable_paths, "path")),
            );
            return Ok(Status::Unusable);
        }
        if summary.files + summary.aircraft + summary.characters + summary.pack_files == 0
            && summary.scripts == 0
            && !summary.has_failed
        {
            output::tell(
                Severity::Warning,
                "no object, aircraft, script, model or rig was found to check",
            );
        }
        if !summary.unwritten.is_empty() {
            return Ok(Status::Unusable);
        }
        let has_failed = if self.diff { !summary.mended.is_empty() } else { summary.has_failed };
        Ok(if has_failed { Status::Faulty } else { Status::Fine })
    }
}

fn run_all(
    checkers: &[(Checker, Vec<&Path>)],
    bar: &indicatif::ProgressBar,
    mut report: impl FnMut(Vec<Finding>),
) -> Summary {
    let progress = |progress: Progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
    };
    let mut summary = Summary::default();
    for (checker, paths) in checkers {
        summary.merge(checker.run(paths, progress, &mut report));
    }
    bar.finish_and_clear();
    summary
}
