//! `objanim diff`

mod markdown;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::output::{self, BOLD, Output};
use super::systems::ListArgs;
use super::{Abort, Status, within};
use crate::base::text::{listed, plural};
use crate::tools::diff::pictures::PictureFolder;
use crate::tools::diff::versions::Versions;
use crate::tools::diff::{self, Comparison, Difference, Kind, Options};
use crate::tools::rename::Map;
use crate::{Error, Severity};

/// Compare what two objects, aircraft, folders or revisions of Git show and do
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim diff old/gear.obj gear.obj
  objanim diff 'Plane 1.0' 'Plane 1.1' --tolerance 5
  objanim diff HEAD~1 HEAD objects
  objanim diff main...HEAD --scripts --format markdown")]
pub(super) struct DiffArgs {
    /// An old path and a new one. Or an old revision [default: HEAD], a new one [default: the working tree] and a path in them [default: .]
    #[arg(value_name = "OLD NEW", num_args = 0..=3)]
    versions: Vec<PathBuf>,

    /// Also run each aircraft's scripts, and compare its names, its values, its displays and what each control does
    #[arg(long)]
    scripts: bool,

    #[command(flatten)]
    lists: ListArgs,

    /// Vertices that are no farther apart than this count as being in the same place
    #[arg(long, value_name = "MM", default_value_t = 1.0, value_parser = within(0.01, 1e6))]
    tolerance: f64,

    /// Compare as if the old side were renamed by this map, which `objanim rename --map` takes
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,

    /// Also compare textures, normals, UVs, drawing order and attributes that change only the look
    #[arg(long)]
    appearance: bool,

    /// How to print the differences
    #[arg(long, value_enum, default_value_t)]
    format: DiffFormat,

    /// Where Markdown's pictures from before and after are saved
    #[arg(long, value_name = "DIR", default_value = ".objanim/diff")]
    pictures: PathBuf,

    /// Let those pictures replace files that are not unchanged pictures from an earlier run
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum DiffFormat {
    /// For people
    #[default]
    Text,
    /// For programs
    Json,
    /// A short summary with pictures, for a pull request
    Markdown,
}

#[derive(Serialize)]
struct JsonDiff<'a> {
    files: usize,
    /// How many of those differ only in what `--appearance` would list.
    appearance_only: usize,
    /// How many more could not be read.
    unreadable: usize,
    /// The scripts whose changed lines have all run. Those may still differ in a case that was not tried.
    changed_scripts: Vec<String>,
    /// How many differences there are of each kind.
    kinds: BTreeMap<Kind, usize>,
    differences: Vec<JsonDifference<'a>>,
}

#[derive(Serialize)]
struct JsonDifference<'a> {
    old_path: Option<String>,
    new_path: Option<String>,
    #[serde(flatten)]
    difference: &'a Difference,
    #[serde(skip)]
    file: &'a Comparison,
}

impl DiffArgs {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        // Status 1 means "different", so whatever cannot be read is 2.
        let map = self.map.as_deref().map(Map::open).transpose().map_err(Error::into_usage)?;
        let versions = Versions::open(&self.versions).map_err(Error::into_usage)?;
        let options = Options {
            tolerance: self.tolerance as f32 / 1000.0,
            appearance: self.appearance,
            map,
            scripts: self.scripts,
            xplane: self.lists.xplane.clone(),
            datarefs: self.lists.datarefs.clone(),
            native: self.lists.native,
        };
        let comparisons = output::with_stages(|progress| {
            let paths = versions.paths.each_ref().map(PathBuf::as_path);
            diff::compare_with_progress(paths, &options, &|file| versions.ignores(file), progress)
        });
        let mut comparisons = comparisons.map_err(|error| Abort::usage(versions.shown(error)))?;
        comparisons.extend(versions.submodules.iter().cloned());
        let errors =
            comparisons.iter().filter_map(|comparison| comparison.differences.as_ref().err());
        let errors = Vec::from_iter(errors.map(|error| versions.shown(error)));
        output::tell_some(Severity::Error, &errors);

        let mut json = JsonDiff {
            files: comparisons.len() - errors.len(),
            appearance_only: comparisons.iter().filter(|file| file.differs_in_appearance).count(),
            unreadable: errors.len(),
            changed_scripts: Vec::new(),
            kinds: BTreeMap::new(),
            differences: Vec::new(),
        };
        for file in &comparisons {
            let paths =
                file.paths.each_ref().map(|path| Some(versions.shown(path.as_ref()?.display())));
            if file.is_script_that_ran(&options) {
                json.changed_scripts.extend(paths.iter().flatten().last().cloned());
            }
            for difference in file.differences.iter().flatten() {
                let [old_path, new_path] = paths.clone();
                json.differences.push(JsonDifference { old_path, new_path, difference, file });
                *json.kinds.entry(difference.kind).or_default() += 1;
            }
        }
        match self.format {
            DiffFormat::Json => out.json(&json)?,
            DiffFormat::Markdown => markdown::print(
                &json,
                &errors,
                &PictureFolder {
                    path: &self.pictures,
                    force: self.force,
                    map: options.map.as_ref(),
                },
                out,
            )?,
            DiffFormat::Text if json.files > 0 || errors.is_empty() => print(&json, out)?,
            DiffFormat::Text => {}
        }

        if !errors.is_empty() {
            return Ok(Status::Unusable);
        }
        Ok(if json.differences.is_empty() { Status::Fine } else { Status::Faulty })
    }
}

fn kind_name(kind: Kind) -> String {
    <&str>::from(kind).replace('_', " ")
}

fn print(report: &JsonDiff<'_>, out: &mut Output) -> io::Result<()> {
    for found in &report.differences {
        print_difference(found, out)?;
    }
    if let Some(caveat) = caveat(report) {
        out.line(caveat)?;
    }
    writeln!(out, "{}", totals(report))
}

fn caveat(JsonDiff { changed_scripts, .. }: &JsonDiff<'_>) -> Option<String> {
    let paths = listed(changed_scripts.iter().map(|path| format!("`{path}`")));
    let caveat = "These scripts have changed, and may also differ in a case that was not tried";
    (!changed_scripts.is_empty()).then(|| format!("{caveat}: {paths}"))
}

fn totals(report: &JsonDiff<'_>) -> String {
    let mut outcomes = Vec::new();
    if !report.differences.is_empty() {
        let kinds =
            report.kinds.iter().map(|(&kind, count)| format!("{count} {}", kind_name(kind)));
        let count = plural(report.differences.len(), "difference");
        outcomes.push(format!("{count} ({})", Vec::from_iter(kinds).join(", ")));
    }
    if report.appearance_only > 0 {
        let files = plural(report.appearance_only, "file");
        outcomes.push(format!("{files} with other differences, which --appearance lists"));
    }
    if report.unreadable > 0 {
        outcomes.push(format!("{} more could not be read", report.unreadable));
    }
    if outcomes.is_empty() {
        let extent =
            if report.changed_scripts.is_empty() { "" } else { " in the cases that were tried" };
        outcomes.push(format!("no difference{extent}"));
    }
    format!("Compared {}: {}.", plural(report.files, "file"), outcomes.join("; "))
}

impl JsonDifference<'_> {
    fn path(&self) -> &str {
        self.new_path.as_deref().or(self.old_path.as_deref()).unwrap_or_default()
    }

    fn line(&self) -> Option<&u32> {
        self.difference.new_lines.first().or(self.difference.old_lines.first())
    }
}

fn print_difference(found: &JsonDifference<'_>, out: &mut Output) -> io::Result<()> {
    let Difference { kind, message, part, old_lines, new_lines, old_causes, new_causes, .. } =
        found.difference;
    let path = found.path();
    let line = found.line().map(|line| format!(":{line}")).unwrap_or_default();
    write!(out, "{}", out.paint(BOLD, format_args!("{path}{line}: {}", kind_name(*kind))))?;
    out.line(format_args!(": {message}"))?;

    let both_sides = |old: &[u32], new: &[u32]| {
        let sides = [("old", old), ("new", new)].into_iter().filter(|(_, lines)| !lines.is_empty());
        sides
            .map(|(side, lines)| format!("{side} {}", listed(lines.iter())))
            .collect::<Vec<_>>()
            .join("; ")
    };
    for (label, text) in [
        ("part of", part.clone().unwrap_or_default()),
        ("lines", both_sides(old_lines, new_lines)),
        ("changed", both_sides(old_causes, new_causes)),
    ] {
        if !text.is_empty() {
            out.line(format_args!("  {label:8} {text}"))?;
        }
    }
    writeln!(out)
}
