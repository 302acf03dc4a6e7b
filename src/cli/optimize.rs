//! `objanim optimize`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::output::{self, Output, OutputFormat};
use super::table::{row, table};
use super::{Abort, Status};
use crate::base::text::{byte_size, plural};
use crate::tools::optimize::{self, Figures, Options, Saving};
use crate::{ErrorKind, Severity};

/// Make objects cheaper without changing what they show or do
#[derive(clap::Args)]
#[command(after_help = "\
It welds equal vertices, folds transforms that never move, and merges neighbouring draws.

Examples:
  objanim optimize objs
  objanim optimize 'Custom Scenery/My Airport' --write")]
pub(super) struct OptimizeArgs {
    /// Objects, .acf files and folders
    #[arg(required = true)]
    paths: Vec<PathBuf>,

    /// Change the files, rather than only saying what would be won
    #[arg(long)]
    write: bool,

    /// Also give static objects levels of detail, with fewer triangles from afar
    #[arg(long)]
    lods: bool,

    /// Leave out the files and folders that match
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// The X-Plane folder, whose list of lights tells which of them prevent instancing
    #[arg(long, value_name = "DIR", env = "XPLANE_DIR")]
    xplane: Option<PathBuf>,

    /// List every object that changes, rather than the first 30
    #[arg(long)]
    all: bool,

    /// Text for people, or JSON
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

#[derive(Serialize, Default)]
struct JsonOptimize<'a> {
    written: bool,
    /// Those that were read, whether or not they change.
    objects: Vec<JsonOptimized<'a>>,
    left_alone: Vec<LeftAlone<'a>>,
}

#[derive(Serialize)]
struct JsonOptimized<'a> {
    #[serde(serialize_with = "crate::base::file::serialize_path")]
    path: &'a Path,
    changed: bool,
    #[serde(flatten)]
    saving: &'a Saving,
}

#[derive(Serialize)]
struct LeftAlone<'a> {
    #[serde(serialize_with = "crate::base::file::serialize_path")]
    path: &'a Path,
    line: Option<u32>,
    reason: String,
}

impl OptimizeArgs {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        let options = Options {
            write: self.write,
            lods: self.lods,
            exclude: self.exclude.clone(),
            xplane: self.xplane.clone(),
        };
        let bar = output::progress("Optimising");
        let outcome = optimize::run_with_progress(&self.paths, &options, &|total| {
            bar.set_length(total as u64);
            bar.inc(1);
        });
        bar.finish_and_clear();
        let optimize::Report { objects, left_alone, mut warnings } = outcome?;

        let mut report = JsonOptimize { written: self.write, ..JsonOptimize::default() };
        let mut errors = Vec::new();
        for (path, saving) in &objects {
            let changed = saving.before != saving.after;
            report.objects.push(JsonOptimized { path, changed, saving });
        }
        for (path, error) in &left_alone {
            let reason = error.message().into();
            report.left_alone.push(LeftAlone { path, line: error.line(), reason });
            let told = if error.kind() == ErrorKind::Io { &mut errors } else { &mut warnings };
            told.push(format!("{error}; the file is left alone"));
        }
        let unfolded = objects.iter().filter_map(|(path, saving)| {
            let path = path.display();
            let why = saving.unfolded?;
            Some(format!("{path} keeps transforms that never move, since {why}"))
        });
        output::tell_some(Severity::Note, &Vec::from_iter(unfolded));
        let without_lods = objects.iter().filter_map(|(path, saving)| {
            Some(format!("{} gets no LODs, since {}", path.display(), saving.without_lods?))
        });
        if self.all {
            for note in without_lods {
                output::tell(Severity::Note, &note);
            }
        } else {
            output::tell_some(Severity::Note, &Vec::from_iter(without_lods));
        }
        output::tell_some(Severity::Warning, &warnings);
        output::tell_some(Severity::Error, &errors);
        match self.format {
            OutputFormat::Text => self.print(&report, out)?,
            OutputFormat::Json => out.json(&report)?,
        }
        Ok(if errors.is_empty() { Status::Fine } else { Status::Unusable })
    }

    fn print(&self, report: &JsonOptimize<'_>, out: &mut Output) -> io::Result<()> {
        let mut changed: Vec<_> = report.objects.iter().filter(|entry| entry.changed).collect();
        changed.sort_by_key(|JsonOptimized { saving, .. }| {
            saving.after.file_bytes as i64 - saving.before.file_bytes as i64
        });
        let rows = changed.iter().map(|JsonOptimized { path, saving, .. }| {
            let change =
                |old, new| if old == new { String::new() } else { format!("{old} -> {new}") };
            let Saving { before, after, .. } = saving;
            let vertices = change(before.vertices, after.vertices);
            let transforms = change(before.transforms, after.transforms);
            let gain =
                if after.instanced && !before.instanced { "can be instanced now" } else { "" };
            row![vertices, change(before.draws, after.draws), transforms, path.display(), gain]
        });
        table(">vertices|>draws|>transforms|object|", rows).print_start(self.all, out)?;
        let lods = changed.iter().flat_map(|JsonOptimized { path, saving, .. }| {
            saving
                .lods
                .iter()
                .map(|lod| row![lod.near, lod.far, lod.triangles, lod.error_mm, path.display()])
        });
        table(">from (m)|>to (m)|>triangles|>error (mm)|LOD of", lods)
            .print_start(self.all, out)?;

        let count = changed.len();
        let all = plural(report.objects.len() + report.left_alone.len(), "object");
        if count == 0 {
            let read = plural(report.objects.len(), "object");
            return match report.left_alone.len() {
                0 => writeln!(out, "There is nothing to win in {read}."),
                left => {
                    writeln!(out, "There is nothing to win in {read}, with {left} more left alone.")
                }
            };
        }
        let totals = |figure: fn(&Figures) -> u64| {
            let savings = report.objects.iter().map(|entry| &entry.saving);
            savings.fold([0; 2], |[old, new], saving| {
                [old + figure(&saving.before), new + figure(&saving.after)]
            })
        };
        let row = |name: &str, [old, new]: [u64; 2], show: fn(u64) -> String| {
            let percent =
                (old > 0).then(|| format!("{:+.0}%", 100.0 * (new as f64 / old as f64 - 1.0)));
            row![name, show(old), show(new), percent.unwrap_or_default()]
        };
        let plain = |count: u64| count.to_string();
        let rows = [
            row("vertices", totals(|figures| figures.vertices as u64), plain),
            row("draws", totals(|figures| figures.draws as u64), plain),
            row("transforms", totals(|figures| figures.transforms as u64), plain),
            row("not instanced", totals(|figures| (!figures.instanced).into()), plain),
            row("file size", totals(|figures| figures.file_bytes), byte_size),
        ];
        table("in all|>before|>after|>change", rows).print(out)?;
        match self.write {
            true => writeln!(out, "\nChanged {count} of {all}."),
            false => writeln!(out, "\nThis would change {count} of {all}; add --write to do it."),
        }
    }
}
