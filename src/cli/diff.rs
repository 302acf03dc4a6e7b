//! `objanim diff`

use std::io;
use std::path::PathBuf;

use serde::Serialize;

use super::output::{self, BOLD, Format, Output};
use super::{Failure, Status, within};
use crate::Severity;
use crate::diff::{self, Comparison, Difference};
use crate::text::{listed, plural};

/// Say how two objects, aircraft or folders differ in what they do
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim diff old/gear.obj gear.obj
  objanim diff 'Plane 1.0' 'Plane 1.1' --tolerance 5
  git difftool -y -x 'objanim diff' -- '*.obj'")]
pub(super) struct Diff {
    /// The earlier object, .acf or folder
    old: PathBuf,

    /// The later one
    new: PathBuf,

    /// Motion that differs by no more than this is alike
    #[arg(long, value_name = "MM", default_value_t = 1.0, value_parser = within(0.01, 1e6))]
    tolerance: f64,

    /// Text for people, or JSON
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Json<'a> {
    files: usize,
    differences: Vec<JsonDifference<'a>>,
}

#[derive(Serialize)]
struct JsonDifference<'a> {
    old_path: Option<String>,
    new_path: Option<String>,
    #[serde(flatten)]
    difference: &'a Difference,
}

impl Diff {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Failure> {
        if self.old.exists() && self.new.exists() && self.old.is_dir() != self.new.is_dir() {
            return Err(Failure::Usage("compare two files, or two folders".into()));
        }
        // Status 1 means "different", so whatever cannot be read is 2.
        let comparisons = diff::compare([&self.old, &self.new], self.tolerance as f32 / 1000.0)
            .map_err(Failure::usage)?;
        let errors: Vec<_> =
            comparisons.iter().filter_map(|it| it.differences.as_ref().err()).collect();
        output::tell_some(Severity::Error, &errors);
        let differences = comparisons.iter().flat_map(|it| {
            let [old, new] =
                it.paths.each_ref().map(|path| path.as_ref().map(|it| it.display().to_string()));
            it.differences.iter().flatten().map(move |difference| JsonDifference {
                old_path: old.clone(),
                new_path: new.clone(),
                difference,
            })
        });
        let json =
            Json { files: comparisons.len() - errors.len(), differences: differences.collect() };
        if self.format == Format::Json {
            out.json(&json)?;
        } else if json.files > 0 || errors.is_empty() {
            comparisons.iter().try_for_each(|it| print(it, out))?;
            let found = if json.differences.is_empty() {
                "no difference".into()
            } else {
                plural(json.differences.len(), "difference")
            };
            out.line(format_args!("Compared {}: {found}.", plural(json.files, "file")))?;
        }
        Ok(match (errors.is_empty(), json.differences.is_empty()) {
            (false, _) => Status::Unusable,
            (true, false) => Status::Faulty,
            (true, true) => Status::Fine,
        })
    }
}

fn print(comparison: &Comparison, out: &mut Output) -> io::Result<()> {
    let lines = |[old, new]: [&Vec<u32>; 2]| {
        let sides = [("old", old), ("new", new)].into_iter().filter(|it| !it.1.is_empty());
        sides
            .map(|(side, lines)| format!("{side} {}", listed(lines.iter())))
            .collect::<Vec<_>>()
            .join("; ")
    };
    let path = comparison
        .paths
        .iter()
        .flatten()
        .last()
        .map(|it| it.display().to_string())
        .unwrap_or_default();
    for it in comparison.differences.iter().flatten() {
        let line = it
            .new_lines
            .first()
            .or(it.old_lines.first())
            .map(|it| format!(":{it}"))
            .unwrap_or_default();
        let kind = serde_json::json!(it.kind).as_str().unwrap_or_default().replace('_', " ");
        io::Write::write_all(
            out,
            out.paint(BOLD, format_args!("{path}{line}: {kind}")).as_bytes(),
        )?;
        out.line(format_args!(": {}", it.message))?;
        let details = [
            ("part of", it.part.clone().unwrap_or_default()),
            ("lines", lines([&it.old_lines, &it.new_lines])),
            ("changed", lines([&it.old_causes, &it.new_causes])),
        ];
        details
            .iter()
            .filter(|it| !it.1.is_empty())
            .try_for_each(|(label, text)| out.line(format_args!("  {label:8} {text}")))?;
        out.line("")?;
    }
    Ok(())
}
