//! Which lines of the scripts ran, and what their functions cost.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Playback;
use crate::base::file;
use crate::base::text::SourceLine;
use crate::formats::lua::syntax::StatementKind;
use crate::project::Package;

/// For each script, how often each line ran. Of the statements on one line, the busiest counts.
#[derive(Debug, Clone, Default)]
pub(crate) struct LineCounts(pub(crate) BTreeMap<PathBuf, BTreeMap<u32, u64>>);

/// The time in one function, without that in the script's other functions which it calls.
#[derive(Debug)]
pub(crate) struct FunctionCost {
    pub(crate) at: SourceLine,
    /// It is empty for a function without a name.
    pub(crate) name: String,
    pub(crate) time: Duration,
}

impl LineCounts {
    /// Adds each line of the aircraft's scripts that could have run.
    pub(crate) fn add_idle_lines(&mut self, aircraft: &Path) {
        let programs = Package::around(aircraft).unwrap_or_default().programs;
        for file in programs.files() {
            let has_runtime =
                programs.find(&file.path).is_some_and(|(program, _)| program.runtime.is_some());
            if has_runtime && !programs.is_unloaded(&file.path) {
                let statements = file.script().statements();
                let code = statements.filter(|statement| {
                    !matches!(statement.kind, StatementKind::Label(_) | StatementKind::Do(_))
                });
                self.add(&file.path, code.map(|statement| (statement.line, 0)));
            }
        }
    }

    /// The lines that have run, and all that can.
    pub(crate) fn totals(&self) -> [usize; 2] {
        let counts = || self.0.values().flat_map(BTreeMap::values);
        [counts().filter(|&&count| count > 0).count(), counts().count()]
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (script, counts) in other.0 {
            self.add(&script, counts);
        }
    }

    pub(crate) fn add(&mut self, script: &Path, counts: impl IntoIterator<Item = (u32, u64)>) {
        let lines = self.0.entry(file::in_real_folder(script)).or_default();
        for (line, count) in counts {
            *lines.entry(line).or_default() += count;
        }
    }
}

impl Playback {
    /// It is empty unless the playback was started with `counts_lines`.
    pub(crate) fn line_counts(&self) -> LineCounts {
        self.world.scripts.line_counts()
    }

    pub(crate) fn start_profile(&mut self) {
        self.world.start_profile();
    }

    /// Each function that has run since the profile was started, the dearest first.
    pub(crate) fn profile(&self) -> Vec<FunctionCost> {
        let mut costs = self.world.profile();
        costs.sort_by_key(|cost| std::cmp::Reverse(cost.time));
        costs
    }
}
