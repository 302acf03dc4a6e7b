//! The grammar of one line: a keyword, then the arguments that the table of directives lists.

use std::ops::Range;

use super::directive::{Grammar, Parameter};
use super::fault::{Faults, Wording};
use super::statement::{ArgumentCell, Head, Statements};
use super::{ArgumentKind, Directive, FaultKind, Section, number};
use crate::base::text;
use crate::dataref::NameParts;

/// Blanks, and Ctrl-Z, with which DOS editors end a file.
#[inline]
fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte < b' ' && matches!(byte, b'\t' | 0x0B | 0x0C | 0x1A)
}

#[inline]
fn ends_word(byte: u8) -> bool {
    byte <= b'#' && (is_blank(byte) || byte == b'#')
}

#[inline]
pub(super) fn skip_blanks(input: &[u8]) -> &[u8] {
    let mut rest = input;
    while let [first, tail @ ..] = rest
        && is_blank(*first)
    {
        rest = tail;
    }
    rest
}

/// The word at the start of `input`, and what follows. It is empty at a comment or the line's end.
#[inline(always)]
fn word(input: &[u8]) -> (&[u8], &[u8]) {
    const ONES: u64 = u64::MAX / 0xFF;
    // Names are long, so this skips eight bytes at a time to the first that is `#` or below.
    let mut end = 0;
    while let Some(&eight) = input[end..].first_chunk() {
        let eight = u64::from_le_bytes(eight);
        let low_bytes = eight.wrapping_sub(ONES * u64::from(b'$')) & !eight & ONES << 7;
        if low_bytes != 0 {
            end += low_bytes.trailing_zeros() as usize / 8;
            break;
        }
        end += 8;
    }
    while input.get(end).is_some_and(|&byte| !ends_word(byte)) {
        end += 1;
    }
    input.split_at(end)
}

/// As [`word`], but `1.#INF` and its kin are one word, as they are where a number is expected.
pub(super) fn split_word(input: &[u8]) -> (&[u8], &[u8]) {
    let (found, rest) = word(input);
    if is_c_runtime_nan(rest) && found.ends_with(b"1.") {
        return input.split_at(found.len() + 1 + word(&rest[1..]).0.len());
    }
    (found, rest)
}

/// The ranges of a line's words, up to its comment.
pub(super) fn words(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let (word, after) = split_word(skip_blanks(rest));
        rest = after;
        let end = line.len() - after.len();
        (!word.is_empty()).then_some(end - word.len()..end)
    })
}

/// The first word of a line and its column.
pub(super) fn first_word(line: &[u8]) -> (&[u8], u32) {
    let rest = skip_blanks(line);
    (word(rest).0, (line.len() - rest.len()) as u32 + 1)
}

/// Reads one line onto the end of `statements`, and reports what is wrong with it.
pub(super) struct LineParser<'a> {
    grammar: &'static Grammar,
    number: u32,
    line: &'a [u8],
    rest: &'a [u8],
    /// Bytes so far beyond one a character, so that columns count characters.
    wide: usize,
    /// One fault explains a line; more would be its echoes.
    faulted: bool,
    statements: &'a mut Statements,
    faults: &'a mut Faults,
}

impl<'a> LineParser<'a> {
    #[inline]
    pub(super) fn new(
        number: u32,
        line: &'a [u8],
        statements: &'a mut Statements,
        faults: &'a mut Faults,
    ) -> Self {
        let grammar = Grammar::get();
        Self { grammar, number, line, rest: line, wide: 0, faulted: false, statements, faults }
    }

    /// The line's directive, unless it is blank, a comment or unknown.
    #[inline]
    pub(super) fn parse(mut self) -> Option<Directive> {
        self.rest = skip_blanks(self.rest);
        let column = self.column();
        let (keyword, rest) = word(self.rest);
        if keyword.is_empty() {
            return None;
        }
        let Some(directive) = self.grammar.directive(keyword) else {
            self.fault(FaultKind::UnknownKeyword, column, || {
                unknown(&String::from_utf8_lossy(keyword))
            });
            return None;
        };
        self.rest = rest;
        let first_cell = self.statements.cells.len() as u32;
        self.statements.heads.push(Head { directive, column, line: self.number, first_cell });
        for parameter in self.grammar.parameters(directive) {
            let mut is_given = false;
            while self.argument(directive, parameter) {
                is_given = true;
                if !parameter.repeats {
                    break;
                }
            }
            if !is_given {
                if parameter.optional {
                    break;
                }
                self.missing(directive, parameter);
            }
        }
        self.rest = skip_blanks(self.rest);
        if self.rest.first().is_some_and(|&next| next != b'#') {
            self.surplus(directive);
        }
        Some(directive)
    }

    #[inline]
    fn column(&self) -> u16 {
        (self.line.len() - self.rest.len() - self.wide + 1).try_into().unwrap_or(u16::MAX)
    }

    /// Reads the next argument, or returns false if the line has no more.
    #[inline(always)]
    fn argument(&mut self, directive: Directive, parameter: &Parameter) -> bool {
        self.rest = skip_blanks(self.rest);
        let column = self.column();
        match (self.rest.first(), parameter.kind) {
            (None, _) => return false,
            (_, ArgumentKind::Tooltip) => {
                let tooltip = std::mem::take(&mut self.rest).trim_ascii_end();
                self.push_text(column, tooltip);
            }
            (Some(b'#'), _) => return false,
            (_, ArgumentKind::Word)
                if directive == Directive::Magnet && parameter.name == "name" =>
            {
                self.magnet_name(column)
            }
            (
                _,
                ArgumentKind::Word
                | ArgumentKind::Dataref
                | ArgumentKind::Command
                | ArgumentKind::Path,
            ) => self.word(column),
            (_, kind) => match number::plain(self.rest) {
                Some((rest, value)) if suits(kind, value) && is_settled(value, rest) => {
                    self.rest = rest;
                    self.push_number(column, value);
                }
                _ if parameter.repeats && self.is_at_trailing_word(kind) => return false,
                _ => self.unusual_number(column, directive, parameter),
            },
        }
        true
    }

    #[inline]
    fn word(&mut self, column: u16) {
        let (word, rest) = word(self.rest);
        self.rest = rest;
        self.push_text(column, word);
    }

    /// Laminar's exporter writes a magnet's name with its blanks, so the name runs up to the type and
    /// the six numbers that end the line.
    #[cold]
    fn magnet_name(&mut self, column: u16) {
        let words: Vec<_> = words(self.rest).collect();
        let is_number = |word: &Range<usize>| number::general(&self.rest[word.clone()]).is_ok();
        match &words[..] {
            [.., last, kind, x, _, _, _, _, _] if !is_number(kind) && is_number(x) => {
                let (name, rest) = self.rest.split_at(last.end);
                self.rest = rest;
                self.push_text(column, name);
            }
            _ => self.word(column),
        }
    }

    /// Whether a light's parameters are followed by one last word that is plainly no number.
    /// Shipped files end the line with a dataref or `none`, which X-Plane drops.
    #[cold]
    fn is_at_trailing_word(&self, kind: ArgumentKind) -> bool {
        let (found, rest) = word(self.rest);
        let is_name = found.contains(&b'/')
            || NameParts::parse(&String::from_utf8_lossy(found)) == NameParts::Absent;
        kind == ArgumentKind::Size && is_name && word(skip_blanks(rest)).0.is_empty()
    }

    #[cold]
    fn unusual_number(&mut self, column: u16, directive: Directive, parameter: &Parameter) {
        let Parameter { name, kind, .. } = *parameter;
        let (found, rest) = split_word(self.rest);
        let (unit, digits) = number::general(found).unwrap_or((found, ""));
        let is_candela = kind == ArgumentKind::Size && unit == b"cd";
        let value = match directive.section() {
            // Rounding twice could differ from rounding once, and vertices are `f32`.
            Section::Table if kind == ArgumentKind::Number => digits.parse::<f32>().map(f64::from),
            _ => digits.parse::<f64>(),
        };
        let value = value.ok().filter(|value| value.abs() <= f64::from(f32::MAX));
        let is_number = value.is_some() && (unit.is_empty() || is_candela);
        if kind == ArgumentKind::NumberOrDataref && !is_number {
            return self.word(column);
        }
        let shown = String::from_utf8_lossy(found);
        let value = value.unwrap_or(0.0);
        self.rest = rest;
        self.wide += found.len() - shown.chars().count();
        if kind == ArgumentKind::Integer
            && ["true", "false"].contains(&&*shown.to_ascii_lowercase())
        {
            self.fault(FaultKind::WordForFlag, column, || {
                let message =
                    format!("{} is not a number, so `{name}` reads 0", text::quote(&shown));
                (message, Some("write 1 for on, or 0 for off".into()))
            });
        } else if !is_number {
            self.fault(FaultKind::BadNumber, column, || number::diagnose(&shown, name));
        } else if !suits(kind, value) {
            let sign = if kind == ArgumentKind::Count { ", 0 or more" } else { "" };
            let quoted = text::quote(&shown);
            let message = || (format!("`{name}` must be a whole number{sign}, not {quoted}"), None);
            self.fault(FaultKind::BadNumber, column, message);
        } else if digits.contains(['e', 'E']) {
            self.faults.add(FaultKind::Exponent, (self.number, column.into()), || {
                let help = format!("Laminar's tools stop at the `e`: write `{value}`");
                (format!("{} has an exponent", text::quote(&shown)), Some(help))
            });
        }
        let bytes = if suits(kind, value) { value } else { 0.0 }.to_ne_bytes();
        self.statements.cells.push(match is_candela {
            true => ArgumentCell::Candela { column, bytes },
            false => ArgumentCell::Number { column, bytes },
        });
    }

    #[cold]
    fn missing(&mut self, directive: Directive, parameter: &Parameter) {
        let column = self.column();
        self.fault(FaultKind::MissingArgument, column, || {
            let message = format!("`{}` ends before its `{}`", directive.keyword(), parameter.name);
            (message, Some(format!("the form is `{}`", directive.usage())))
        });
        match parameter.kind {
            ArgumentKind::Word
            | ArgumentKind::Dataref
            | ArgumentKind::Command
            | ArgumentKind::Path => self.push_text(column, b""),
            _ => self.push_number(column, 0.0),
        }
    }

    #[cold]
    fn surplus(&mut self, directive: Directive) {
        let words = self.rest.split(|&byte| byte == b'#').next().unwrap_or_default();
        let words = words.trim_ascii_end();
        // Files from before `#` was the rule end their lines with `//` comments.
        if words.starts_with(b"//") {
            return;
        }
        if directive == Directive::LightParam
            && NameParts::parse(&String::from_utf8_lossy(words)) == NameParts::Absent
        {
            return;
        }
        let last = self.statements.get(self.statements.heads.len() as u32 - 1).arguments().last();
        let last = last.map(|last| (last.kind, last.value.text().map(str::parse::<f64>)));
        self.fault(FaultKind::SurplusArgument, self.column(), || {
            let keyword = directive.keyword();
            let words = String::from_utf8_lossy(words);
            let usage = Some(format!("the form is `{}`", directive.usage()));
            let dropped = text::quote(&words.split_whitespace().collect::<Vec<_>>().join(" "));
            match last {
Some((ArgumentKind::Path, Some(Ok(ratio)))) => (
    format!("`{keyword}` takes no ratio in an object, so `{ratio}` is taken for the file name"),
    Some(format!("remove the ratio: write {}", text::quote(&format!("{keyword} {words}")))),
),
Some((ArgumentKind::Path, _)) => (
                    format!("the file name ends at its first blank, so {dropped} is dropped"),
                    Some("rename the file so that its name has no blanks".into()),
                ),
                Some((ArgumentKind::Dataref, Some(Ok(_)))) => {
                    let numbers = words.split_whitespace().take_while(|w| w.parse::<f64>().is_ok());
                    let extra = text::plural(1 + numbers.count(), "number");
                    let effect = "so a number is taken for the dataref";
                    (format!("`{keyword}` has {extra} too many, {effect}"), usage)
                }
                _ => (format!("`{keyword}` has too many arguments: {dropped} is dropped"), usage),
            }
        });
    }

    #[inline]
    fn push_number(&mut self, column: u16, value: f64) {
        self.statements.cells.push(ArgumentCell::Number { column, bytes: value.to_ne_bytes() });
    }

    #[inline]
    fn push_text(&mut self, column: u16, bytes: &[u8]) {
        // The lossy conversion takes several times as long, even where nothing is lost.
        let text =
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
        let arena = &mut self.statements.text;
        if !bytes.is_ascii() {
            self.wide += bytes.len() - text.chars().count();
        }
        let start = arena.len() as u32;
        arena.push_str(&text);
        self.statements.cells.push(ArgumentCell::Text { column, start, end: arena.len() as u32 });
    }

    fn fault(&mut self, kind: FaultKind, column: u16, wording: impl FnOnce() -> Wording) {
        if !std::mem::replace(&mut self.faulted, true) {
            self.faults.add(kind, (self.number, column.into()), wording);
        }
    }
}

#[inline]
fn suits(kind: ArgumentKind, value: f64) -> bool {
    match kind {
        ArgumentKind::Integer => f64::from(value as i32) == value,
        ArgumentKind::Count => f64::from(value as u32) == value,
        _ => true,
    }
}

/// Whether a plain number is a whole word, and needs no second look.
#[inline]
fn is_settled(value: f64, rest: &[u8]) -> bool {
    let is_whole_word = match rest.first() {
        Some(b'#') => !is_c_runtime_nan(rest),
        Some(&next) => is_blank(next),
        None => true,
    };
    is_whole_word && !number::is_halfway(value)
}

/// Whether `rest` is the end of `1.#INF` or the like, which would otherwise pass for a comment.
#[inline]
fn is_c_runtime_nan(rest: &[u8]) -> bool {
    matches!(rest, [b'#', name @ ..] if ["IN", "QNAN", "SNAN", "IO", "QO", "QN"]
        .iter()
        .any(|start| name.starts_with(start.as_bytes())))
}

/// The keyword of a word such as `TRIS0`, in which a number follows it without a blank.
pub(super) fn glued_keyword(word: &str) -> Option<&'static str> {
    Directive::prefix_of(word)
        .filter(|keyword| number::general(&word.as_bytes()[keyword.len()..]).is_ok())
}

fn unknown(word: &str) -> Wording {
    const OF_LIGHTS_TXT: [&str; 3] = ["LIGHT_PARAM_DEF", "SPILL_", "BILLBOARD_"];
    let quoted = text::quote(word);
    let glued = glued_keyword(word);
    if OF_LIGHTS_TXT.iter().any(|start| word.starts_with(start)) {
        let help = "an object uses a light with `LIGHT_NAMED` or `LIGHT_PARAM`, and defines none";
        (format!("{quoted} is `lights.txt` syntax, so the line is skipped"), Some(help.into()))
    } else if let Some(keyword) = glued {
        let fixed = text::quote(&format!("{keyword} {}", &word[keyword.len()..]));
        (
            format!("no space after `{keyword}`, so the line is skipped"),
            Some(format!("write {fixed}")),
        )
    } else if word.contains('\u{A0}') {
        let help = "replace it with an ordinary space";
        (format!("{quoted} holds a no-break space, so the line is skipped"), Some(help.into()))
    } else {
        let help =
            Directive::suggest(word).map(|keyword| match keyword.eq_ignore_ascii_case(word) {
                true => format!("keywords are case-sensitive: write `{keyword}`"),
                false => format!("did you mean `{keyword}`?"),
            });
        (format!("unknown keyword {quoted}, so the line is skipped"), help)
    }
}
