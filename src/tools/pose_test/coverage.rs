//! Which lines of an aircraft's scripts the tests have run.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Outcome;
use crate::Error;
use crate::project::gate::{Gate, OutputKind};
use crate::sim::LineCounts;

/// What the tests ran of one script.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ScriptCoverage {
    /// From the current folder, if it lies there.
    #[serde(serialize_with = "crate::base::file::serialize_path")]
    pub path: PathBuf,
    /// Each line on which a statement starts, with how often it ran.
    pub lines: Vec<(u32, u64)>,
}

impl ScriptCoverage {
    /// How many of its lines ran.
    pub fn lines_run(&self) -> usize {
        self.lines.iter().filter(|(_, count)| *count > 0).count()
    }
}

/// Adds up tests that were run with [`Options::coverage`](super::Options::coverage).
pub fn coverage(outcomes: &[Outcome]) -> Vec<ScriptCoverage> {
    let mut all = LineCounts::default();
    for outcome in outcomes {
        all.merge(outcome.line_counts.clone());
    }
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let scripts = all.0.into_iter().map(|(path, lines)| ScriptCoverage {
        path: path.strip_prefix(&here).unwrap_or(&path).into(),
        lines: lines.into_iter().collect(),
    });
    scripts.collect()
}

/// Saves it in LCOV's format. `force` lets it replace a file that is no earlier such report.
pub fn write_lcov(scripts: &[ScriptCoverage], path: &Path, force: bool) -> Result<(), Error> {
    let mut text = String::new();
    for script in scripts {
        _ = writeln!(text, "SF:{}", crate::base::text::printable(&script.path.to_string_lossy()));
        for (line, count) in &script.lines {
            _ = writeln!(text, "DA:{line},{count}");
        }
        _ = writeln!(text, "LF:{}\nLH:{}\nend_of_record", script.lines.len(), script.lines_run());
    }
    Gate::new(force).write(path, OutputKind::Coverage, text.into())
}
