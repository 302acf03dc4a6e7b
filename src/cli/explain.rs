//! `objanim explain`

use std::io::{self, Write};

use super::output::{BOLD, Output};
use super::table::{row, table};
use super::{Abort, Status};
use crate::tools::check::Rule;

/// Explain a rule of `check`, or list them all
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim explain
  objanim explain mistyped-key")]
pub(super) struct ExplainArgs {
    /// A rule, or a group of rules
    rule: Option<String>,

    /// Print every rule as one Markdown page
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

impl ExplainArgs {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        if self.all {
            manual(out)?;
        } else if let Some(name) = &self.rule {
            for rule in Rule::named(name).map_err(crate::Error::into_usage)? {
                writeln!(out, "{}\n", out.paint(BOLD, rule.name()))?;
                // A terminal gets indented examples rather than Markdown's fences.
                for (index, part) in rule.explanation().split("```\n").enumerate() {
                    let indent = if index % 2 == 1 { "    " } else { "" };
                    part.lines().try_for_each(|line| writeln!(out, "{indent}{line}"))?;
                }
                writeln!(out)?;
            }
        } else {
            writeln!(out, "`objanim explain RULE` tells more, with examples.")?;
            let rows = Rule::all()
                .map(|rule| row![rule.name(), rule.group(), rule.severity(), rule.summary()]);
            table("rule|group|severity|finds", rows).print(out)?;
        }
        Ok(Status::Fine)
    }
}

fn manual(out: &mut Output) -> io::Result<()> {
    writeln!(
        out,
        "# Rules\n\nAn example shows an object's commands\n\
         without its header and tables. A line `--- name` starts a file beside it, where an `.acf` is\n\
         without its header too. A good example shows only the files that change.\n\n\
         | Rule | Group | Severity | Finds |\n|---|---|---|---|"
    )?;
    for rule in Rule::all() {
        let name = rule.name();
        let group = rule.group();
        let severity = rule.severity();
        writeln!(out, "| [{name}](#{name}) | {group} | {severity} | {} |", rule.summary())?;
    }
    Rule::all().try_for_each(|rule| write!(out, "\n## {}\n\n{}", rule.name(), rule.explanation()))
}
