//! Mends the words that the parser could not read.

use super::directive::Grammar;
use super::fault::Faults;
use super::line::{LineParser, first_word, skip_blanks, split_word};
use super::statement::Statements;
use super::{ArgumentKind, Directive, Section};

/// Replaces the text that starts at a column of a line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Respelling {
    pub(crate) column: u32,
    pub(crate) old: String,
    pub(crate) new: String,
    /// Nothing else can have been meant.
    pub(crate) is_certain: bool,
}

fn parses(line: &str) -> bool {
    let mut statements = Statements::default();
    let mut faults = Faults::default();
    LineParser::new(1, line.as_bytes(), &mut statements, &mut faults).parse();
    faults.listed.is_empty()
}

/// The keyword of a line that starts with an unknown word.
pub(crate) fn keyword(line: &str) -> Option<Respelling> {
    let (word, column) = first_word(line.as_bytes());
    let word = str::from_utf8(word).ok()?;
    let same_letters =
        Directive::all().map(Directive::keyword).find(|keyword| keyword.eq_ignore_ascii_case(word));
    let glued = super::line::glued_keyword(word)
        .map(|keyword| format!("{keyword} {}", &word[keyword.len()..]));
    let spaced =
        word.contains('\u{A0}').then(|| word.replace('\u{A0}', " ").trim_start().to_owned());
    let evident = same_letters.map(String::from).or(glued).or(spaced);
    let new = evident.clone().or(Directive::suggest(word).map(String::from))?;
    let mended = line.replacen(word, &new, 1);
    // A remark without a `#` may start with "if", "debug" or "weather".
    let directive = Grammar::get().directive(first_word(mended.as_bytes()).0)?;
    let is_no_english = directive.keyword().contains('_')
        || matches!(directive.section(), Section::Table | Section::Draw)
        || directive == Directive::Texture && mended.contains('.');
    let is_certain = evident.is_some() && is_no_english;
    let has_only_slips = parses(&mended) || !numbers(&mended).is_empty();
    has_only_slips.then_some(Respelling { column, old: word.into(), new, is_certain })
}

/// Each number of a line that has a decimal comma, a comma after it, a typographic dash or an
/// exponent. There are none unless that makes the line sound.
pub(crate) fn numbers(line: &str) -> Vec<Respelling> {
    let (keyword, mut rest) = split_word(skip_blanks(line.as_bytes()));
    let Some(directive) = Grammar::get().directive(keyword) else { return Vec::new() };
    let parameters = directive.parameters();
    let repeated = parameters.last().filter(|last| last.repeats).into_iter().cycle();
    let mut found = Vec::new();
    let mut mended = String::new();
    let mut copied = 0;
    for parameter in parameters.iter().chain(repeated) {
        let word;
        (word, rest) = split_word(skip_blanks(rest));
        if word.is_empty() || parameter.kind == ArgumentKind::Tooltip {
            break;
        }
        let end = line.len() - rest.len();
        let start = end - word.len();
        let old = &line[end - word.len()..end];
        let is_numeric = matches!(
            parameter.kind,
            ArgumentKind::Number | ArgumentKind::Size | ArgumentKind::Integer | ArgumentKind::Count
        );
        let Some(new) = plain_number(old).filter(|new| is_numeric && new != old) else { continue };
        // An index has no decimals, and nobody gives a LOD's distance to the millimetre.
        let is_whole = matches!(parameter.kind, ArgumentKind::Integer | ArgumentKind::Count);
        let is_doubtful = may_be_thousands(old);
        let is_thousands = is_doubtful && (is_whole || directive == Directive::Lod);
        let new = if is_thousands { old.replace(',', "") } else { new };
        let is_certain = !is_doubtful || directive.section() == Section::Table && !is_whole;
        mended.extend([&line[copied..start], &new]);
        copied = end;
        found.push(Respelling {
            column: line[..start].chars().count() as u32 + 1,
            old: old.into(),
            new,
            is_certain,
        });
    }
    if parses(&(mended + &line[copied..])) { found } else { Vec::new() }
}

fn plain_number(word: &str) -> Option<String> {
    let mended = word.strip_suffix(',').unwrap_or(word).replacen(',', ".", 1).replacen(
        ['\u{2212}', '\u{2013}'],
        "-",
        1,
    );
    let value: f64 = mended
        .strip_suffix("cd")
        .unwrap_or(&mended)
        .parse()
        .ok()
        .filter(|value: &f64| value.abs() < 1e30)?;
    let has_exponent = mended.contains(['e', 'E']) && !mended.ends_with("cd");
    Some(if has_exponent {
        format!("{}", if value.abs() < 1e-30 { 0.0 } else { value })
    } else {
        mended
    })
}

/// As `1,500` may be in English.
fn may_be_thousands(word: &str) -> bool {
    let Some((whole, part)) = word.trim_start_matches('-').split_once(',') else { return false };
    (1..=3).contains(&whole.len())
        && !whole.starts_with('0')
        && part.trim_end_matches("cd").len() == 3
}
