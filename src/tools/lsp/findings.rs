//! Findings as diagnostics, and their fixes as code actions.

use serde_json::{Value, json};

use super::document::{OpenFile, Position, line_of, range_in_line};
use crate::Severity;
use crate::base::text::{LineCursor, quote};
use crate::tools::check::Finding;

/// A file with a decimal comma in each of its lines would swamp the editor.
const MOST_DIAGNOSTICS: usize = 1000;

/// From a line and its columns as `check` counts them: from 1, and in characters. Lines must not fall from one call
/// with a cursor to the next.
fn range(cursor: &mut LineCursor<'_>, text: &str, line: u32, columns: [u32; 2]) -> Value {
    let number = line.saturating_sub(1);
    let (_, line) = line_of(cursor, text, number);
    let [start, end] = columns.map(|column| {
        line.char_indices()
            .nth(column.saturating_sub(1) as usize)
            .map_or(line.len(), |(offset, _)| offset)
    });
    range_in_line(number, line, start..end.max(start))
}

fn diagnostic(cursor: &mut LineCursor<'_>, text: &str, finding: &Finding) -> Value {
    let severity = match finding.severity {
        Severity::Error => 1,
        Severity::Warning => 2,
        Severity::Note => 4,
    };
    let help = finding.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
    let range = range(cursor, text, finding.line, [finding.column, finding.end_column]);
    json!({ "range": range, "severity": severity, "source": "objanim", "code": finding.rule, "message": finding.message.clone() + &help })
}

pub(super) fn diagnostics(OpenFile { text, findings, .. }: &OpenFile) -> Value {
    let mut cursor = LineCursor::new(text.as_bytes());
    match findings {
        Some(Ok(findings)) => {
            let mut sorted = Vec::from_iter(findings);
            sorted.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
            sorted.truncate(MOST_DIAGNOSTICS);
            sorted.sort_by_key(|finding| finding.line);
            sorted.into_iter().map(|finding| diagnostic(&mut cursor, text, finding)).collect()
        }
        Some(Err(error)) => {
            let message = format!("nothing is checked, since {error}");
            json!([{ "range": range(&mut cursor, text, 1, [1, u32::MAX]), "severity": 1, "source": "objanim", "message": message }])
        }
        None => json!([]),
    }
}

/// Those of the findings on the lines of a range.
pub(super) fn fixes(
    uri: &str,
    OpenFile { text, findings, .. }: &OpenFile,
    wanted: &Value,
) -> Value {
    let [first, last] = ["start", "end"].map(|end| Position::of(&wanted[end]).line + 1);
    let mut start = LineCursor::new(text.as_bytes());
    let wanted = findings
        .iter()
        .flatten()
        .flatten()
        .filter(|finding| (first..=last).contains(&finding.line));
    let mut actions = Vec::new();
    // They are in the order of their lines.
    for (finding, fix) in
        wanted.filter_map(|finding| Some((finding, finding.fix.as_ref()?))).take(MOST_DIAGNOSTICS)
    {
        let diagnostic = diagnostic(&mut start, text, finding);
        let mut sorted = Vec::from_iter(&fix.edits);
        sorted.sort_by_key(|edit| edit.line);
        let mut cursor = if sorted[0].line < finding.line {
            LineCursor::new(text.as_bytes())
        } else {
            start.clone()
        };
        let edits = sorted.iter().map(|edit| {
            let range = range(&mut cursor, text, edit.line, [edit.word.column, edit.end_column()]);
            json!({ "range": range, "newText": edit.word.new })
        });
        actions.push(json!({
            "title": format!("Change {} to {}", quote(&sorted[0].word.old), quote(&sorted[0].word.new)),
            "kind": "quickfix",
            "isPreferred": fix.is_safe,
            "diagnostics": [diagnostic],
            "edit": { "changes": { uri: Vec::from_iter(edits) } },
        }));
    }
    actions.into()
}
