//! Findings for people: with their source lines, or one to a line.

use std::collections::HashMap;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::FindingPrinter;
use crate::Severity;
use crate::base::text::{MOST_LISTED, plural, printable};
use crate::cli::output::{BOLD, Output, style};
use crate::cli::table::{row, table};
use crate::tools::check::{Finding, Summary};

/// More findings of one rule in a file, or places of one cause, are not all listed.
const FOLDED_OVER: usize = 5;

/// Which findings people are shown.
pub(super) struct ShownFindings {
    pub(super) notes: bool,
    /// Rules whose notes are listed in any case.
    pub(super) selected: Vec<String>,
    pub(super) is_folded: bool,
}

impl ShownFindings {
    /// The findings of one file to show. One may come with words for others that are not shown.
    pub(super) fn fold<'a>(&self, findings: &'a [Finding]) -> Vec<(&'a Finding, Option<String>)> {
        const KEPT: usize = 3;
        let is_listed = |finding: &&Finding| {
            self.notes
                || finding.severity > Severity::Note
                || self.selected.iter().any(|name| name == finding.rule)
        };
        let mut by_rule = HashMap::<&str, Vec<&Finding>>::new();
        for finding in findings.iter().filter(is_listed) {
            by_rule.entry(finding.rule).or_default().push(finding);
        }

        let mut counts = HashMap::<&str, usize>::new();
        let mut shown = Vec::new();
        for finding in findings.iter().filter(is_listed) {
            let same_rule = &by_rule[finding.rule];
            let count = counts.entry(finding.rule).or_default();
            *count += 1;
            // A file without lines, such as a DSF, gives the reader no way to find the others.
            let is_flood = same_rule.len() > FOLDED_OVER && same_rule[FOLDED_OVER].line > 1;
            if !self.is_folded || !is_flood || *count < KEPT {
                shown.push((finding, self.rest_of(finding)));
            } else if *count == KEPT {
                let folded = &same_rule[KEPT..];
                let unlisted: usize = folded.iter().map(|finding| finding.unlisted).sum();
                let end = if unlisted > 0 {
                    "on".into()
                } else {
                    format!("to {}", folded[folded.len() - 1].line)
                };
                let more = format!(
                    "and {} more in this file, from line {} {end}",
                    folded.len() + unlisted,
                    folded[0].line
                );
                shown.push((finding, Some(more)));
            }
        }
        shown
    }

    /// What one finding stands for besides what its message says.
    fn rest_of(&self, finding: &Finding) -> Option<String> {
        if finding.unlisted > 0 {
            return Some(format!(
                "and {} more in this file, which are only counted",
                finding.unlisted
            ));
        }
        if !finding.others.is_empty() {
            return Some(self.other_places(finding));
        }
        let others = finding
            .names
            .get(MOST_LISTED..)
            .filter(|others| !others.is_empty() && !self.is_folded)?;
        Some(format!("the other names are {}", others.join(", ")))
    }

    fn other_places(&self, finding: &Finding) -> String {
        let place = |other: &Finding| match (other.line, other.source.as_str()) {
            (1, "") => other.path.display().to_string(),
            // A DSF has no lines, so its entry is named.
            (1, entry) if other.path == finding.path => entry.into(),
            (1, entry) => format!("{entry} in {}", other.path.display()),
            (line, _) if other.path == finding.path => format!("line {line}"),
            (line, _) => format!("{}:{line}", other.path.display()),
        };
        let shown = if self.is_folded { FOLDED_OVER } else { usize::MAX };
        let places: Vec<_> = finding.others.iter().take(shown).map(place).collect();
        match finding.others.len() - places.len() {
            0 => format!("also {}", places.join(", ")),
            more => format!("also {} and {more} more", places.join(", ")),
        }
    }
}

pub(super) struct Text {
    pub(super) listing: ShownFindings,
    pub(super) is_concise: bool,
}

impl FindingPrinter for Text {
    fn file(&mut self, findings: &[Finding], out: &mut Output) -> io::Result<()> {
        for (finding, more) in self.listing.fold(findings) {
            if self.is_concise {
                let Finding { path, line, column, severity, rule, message, help, .. } = finding;
                let asides: String =
                    help.iter().chain(&more).map(|aside| format!(" ({aside})")).collect();
                let place = out.paint(BOLD, format_args!("{}:{line}:{column}", path.display()));
                let label = out.paint(style(*severity), format_args!("{severity}[{rule}]"));
                writeln!(out, "{place}: {label}: {}", printable(&format!("{message}{asides}")))?;
            } else {
                let renderer = if out.is_colored { Renderer::styled() } else { Renderer::plain() };
                writeln!(out, "{}\n", render(finding, more, self.listing.is_folded, &renderer))?;
            }
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Output) -> io::Result<()> {
        if !self.is_concise && !summary.counts.is_empty() {
            let mut counts: Vec<_> = summary.counts.iter().collect();
            counts.sort_by_key(|((severity, _), count)| std::cmp::Reverse((*severity, **count)));
            let rows = counts.iter().map(|((severity, rule), count)| row![count, severity, rule]);
            table(">count|severity|rule", rows).print_close(out)?;
            writeln!(out)?;
        }
        totals(summary, self.listing.notes, out)
    }
}

fn render(finding: &Finding, more: Option<String>, is_folded: bool, renderer: &Renderer) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let safe = |text: &str| printable(text).into_owned();
    let path = safe(&finding.path.to_string_lossy());
    // Making the line safe to show may lengthen it, so a column is found by doing the same to its start.
    let source = safe(&finding.source);
    let offset = |column: u32| {
        let start: String = finding.source.chars().take(column as usize - 1).collect();
        (0..=safe(&start).len().min(source.len()))
            .rfind(|&offset| source.is_char_boundary(offset))
            .unwrap_or(0)
    };
    let group = Group::with_title(level.primary_title(safe(&finding.message)).id(finding.rule));
    let group = if source.is_empty() {
        group.element(Origin::path(&path).line(finding.line as usize))
    } else {
        let mark = AnnotationKind::Primary.span(offset(finding.column)..offset(finding.end_column));
        group.element(
            Snippet::source(&source).line_start(finding.line as usize).path(&path).annotation(mark),
        )
    };
    let help = finding.help.as_deref().map(|help| Level::HELP.message(safe(help)));
    let is_whole = (1..=FOLDED_OVER).contains(&finding.others.len());
    let hint = if is_folded && !is_whole { "; --all lists them" } else { "" };
    let more = more.map(|more| Level::NOTE.message(safe(&(more + hint))));
    renderer.render(&[group.elements(help).elements(more)])
}

pub(super) fn totals(summary: &Summary, lists_notes: bool, out: &mut Output) -> io::Result<()> {
    let kinds = [
        (
            summary.files > 0 || summary.aircraft + summary.characters + summary.scripts == 0,
            plural(summary.files, "object"),
        ),
        (summary.aircraft > 0, format!("{} aircraft", summary.aircraft)),
        (summary.scripts > 0, plural(summary.scripts, "script")),
        (summary.characters > 0, plural(summary.characters, "character file")),
        (summary.pack_files > 0, plural(summary.pack_files, "other file")),
    ];
    let mut checked =
        Vec::from_iter(kinds.into_iter().filter(|kind| kind.0).map(|kind| kind.1)).join(", ");
    if let Some(comma) = checked.rfind(',') {
        checked.replace_range(comma..=comma, " and");
    }
    let counts = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| (severity, summary.count(severity)));
    let found = counts
        .iter()
        .filter(|counted| counted.1 > 0)
        .map(|&(severity, count)| out.paint(style(severity), plural(count, &severity.to_string())));
    let found = Some(found.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty());
    let hint = if counts[2].1 > 0 && !lists_notes { " (--notes lists them)" } else { "" };
    writeln!(out, "Checked {checked}: {}{hint}.", found.unwrap_or("nothing found".into()))?;
    for (count, noun, what) in [
        (summary.skipped, "file", "skipped as not X-Plane's"),
        (summary.unloaded, "file", "passed over as not loaded"),
        (summary.fixed(), "finding", &format!("fixed in {}", plural(summary.mended.len(), "file"))),
        (summary.fixable[0], "finding", "can be fixed with --fix"),
        (summary.fixable[1], "finding", "can be fixed by a guess, with --fix --unsafe-fixes"),
        (summary.silenced, "finding", "silenced by comments"),
        (summary.accepted, "finding", "accepted by the baseline"),
    ] {
        if count > 0 {
            writeln!(out, "{} {what}.", plural(count, noun))?;
        }
    }
    if !summary.rules_off.is_empty() {
        let rules = plural(summary.rules_off.len(), "rule");
        writeln!(
            out,
            "{rules} off for want of X-Plane's lists of datarefs, commands and lights; name its folder with --xplane."
        )?;
    }
    Ok(())
}
