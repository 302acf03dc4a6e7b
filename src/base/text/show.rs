//! Words and numbers as they are shown, so that text from a file stays text.

use std::borrow::Cow;

/// A word of a file in backticks, cut short so that a message stays one line.
pub(crate) fn quote(word: &str) -> String {
    const LONGEST: usize = 120;
    match word.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("`{}...`", &word[..cut]),
        None => format!("`{word}`"),
    }
}

/// The end of a message that offers what was probably meant, if anything was.
pub(crate) fn did_you_mean(meant: Option<impl AsRef<str>>) -> String {
    meant.map(|meant| format!("; did you mean {}?", quote(meant.as_ref()))).unwrap_or_default()
}

/// Whether a terminal would obey a character rather than show it.
pub(crate) fn is_code(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// The text with control characters and direction overrides spelt out. What would be a command in
/// the log of a GitHub workflow, `::` at its start or `##[` anywhere, is parted too.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_command = text.trim_start().starts_with("::");
    if !is_command && !text.contains(is_code) && !text.contains("##[") {
        return Cow::Borrowed(text);
    }
    let spelt = text.chars().map(|c| match c {
        '\t' => " ".into(),
        c if is_code(c) => c.escape_default().to_string(),
        c => c.to_string(),
    });
    Cow::Owned(spelt.collect::<String>().replace("##[", "## [").replacen(
        "::",
        ": :",
        is_command.into(),
    ))
}

/// A CSV cell that a spreadsheet will not take for a formula, even if it splits at semicolons.
pub(crate) fn escape_csv_formula(text: &str) -> String {
    let guarded = |piece: &str| {
        let is_formula = piece.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        format!("{}{piece}", if is_formula { "'" } else { "" })
    };
    printable(text).split_inclusive(';').map(guarded).collect()
}

/// A number to at most `decimals` places, without idle zeros.
pub(crate) fn rounded(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    let text =
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".into() } else { text.into() }
}

/// `1 key`, `2 keys`.
pub(crate) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How many items [`listed`] spells out.
pub(crate) const MOST_LISTED: usize = 12;

/// The first few items with commas between, and how many more there are.
pub(crate) fn listed(items: impl ExactSizeIterator<Item = impl std::fmt::Display>) -> String {
    let more = items.len().saturating_sub(MOST_LISTED);
    let mut words: Vec<_> = items.take(MOST_LISTED).map(|item| item.to_string()).collect();
    if more > 0 {
        words.push(format!("and {more} more"));
    }
    words.join(", ")
}

/// Such as `340 kB` or `27.4 MB`.
pub(crate) fn byte_size(bytes: u64) -> String {
    match bytes {
        0..1_000 => format!("{bytes} B"),
        1_000..999_500 => format!("{:.0} kB", bytes as f64 / 1e3),
        999_500..999_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.2} GB", bytes as f64 / 1e9),
    }
}

/// As text in XML or HTML, also inside an attribute.
pub(crate) fn escape_markup(text: &str) -> String {
    let text = printable(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A line of a script or of an object.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SourceLine {
    pub(crate) path: std::sync::Arc<std::path::Path>,
    pub(crate) line: u32,
}
