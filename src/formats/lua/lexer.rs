//! LuaJIT's tokens. A script is bytes, and any byte beyond ASCII may be part of a name.

use super::syntax::{ByteSpan, SyntaxError};

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) enum TokenKind {
    Name,
    /// With its escapes resolved.
    String(Box<[u8]>),
    Number(f64),
    /// `1LL` or `1i`, which belong to the `ffi` library.
    ForeignNumber,
    /// A keyword or an operator.
    Symbol(&'static str),
    #[default]
    End,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Token {
    pub(super) kind: TokenKind,
    pub(super) span: ByteSpan,
    /// On which it ends.
    pub(super) line: u32,
}

/// `goto` is not among them, since LuaJIT also allows it as a name.
const KEYWORDS: [&str; 21] = [
    "end", "if", "then", "local", "and", "function", "else", "or", "return", "elseif", "not",
    "true", "false", "nil", "for", "do", "in", "while", "break", "repeat", "until",
];
/// Each before those with which it starts.
const OPERATORS: [&str; 27] = [
    "(", ")", ",", "==", "=", "...", "..", ".", "[", "]", "{", "}", "*", "-", "+", "/", ">=", ">",
    "<=", "<", "~=", "::", ":", ";", "#", "%", "^",
];

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    pub(super) source: &'a [u8],
    pub(super) at: usize,
    pub(super) line: u32,
    /// Of the token that is being read.
    start: usize,
}

fn is_in_name(byte: u8) -> bool {
    static IS_IN_NAME: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte: u8 = 0;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    IS_IN_NAME[usize::from(byte)]
}

/// Each line on which tokens end, with a blank after each of those. It gives nothing if one is malformed.
pub(crate) fn code_lines(source: &str) -> Option<Vec<(u32, String)>> {
    let mut lexer = Lexer::new(source.as_bytes());
    let mut lines = Vec::<(u32, String)>::new();
    loop {
        let Token { kind, span, line } = lexer.next().ok()?;
        if kind == TokenKind::End {
            return Some(lines);
        }
        if lines.last().is_none_or(|last| last.0 != line) {
            lines.push((line, String::new()));
        }
        lines.last_mut()?.1.extend([source.get(span.range())?, " "]);
    }
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: &'a [u8]) -> Self {
        let at = if source.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 };
        let mut lexer = Self { source, at, line: 1, start: at };
        if lexer.peek(0) == b'#' {
            lexer.skip_rest_of_line();
        }
        lexer
    }

    /// It is 0 past the end.
    fn peek(&self, ahead: usize) -> u8 {
        self.source.get(self.at + ahead).copied().unwrap_or(0)
    }

    fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.source[self.at..];
        let length = rest.iter().position(|&byte| !is_skipped(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip_rest_of_line(&mut self) {
        let rest = &self.source[self.at..];
        self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    }

    #[inline]
    fn skip_line_end(&mut self) -> bool {
        self.at += match [self.peek(0), self.peek(1)] {
            [b'\r', b'\n'] | [b'\n', b'\r'] => 2,
            [b'\r' | b'\n', _] => 1,
            _ => return false,
        };
        self.line += 1;
        true
    }

    #[inline]
    fn skip_blanks(&mut self) {
        loop {
            match self.peek(0) {
                b' ' | b'\t' | 0x0B | 0x0C => self.at += 1,
                b'\n' | b'\r' => _ = self.skip_line_end(),
                _ => return,
            }
        }
    }

    /// Goes to the start of the next line that starts with a name or a keyword.
    pub(super) fn skip_to_unindented_line(&mut self) {
        self.skip_rest_of_line();
        while self.skip_line_end() && !is_in_name(self.peek(0)) {
            self.skip_rest_of_line();
        }
    }

    fn error(&self, cause: &str) -> SyntaxError {
        let near = String::from_utf8_lossy(&self.source[self.start..self.at]);
        let near = if self.at == self.source.len() { "<eof>" } else { near.trim_end() };
        let near = String::from_iter(near.chars().take(60));
        SyntaxError::new(format!("{cause} near '{near}'"), self.line, self.at)
    }

    pub(super) fn next(&mut self) -> Result<Token, SyntaxError> {
        self.skip_blanks();
        while self.source[self.at..].starts_with(b"--") {
            self.at += 2;
            match self.long_bracket() {
                Some(level) => _ = self.long_string(level, "unfinished long comment")?,
                None => self.skip_rest_of_line(),
            }
            self.skip_blanks();
        }
        self.start = self.at;
        let kind = self.kind()?;
        let span = ByteSpan { start: self.start as u32, end: self.at as u32 };
        Ok(Token { kind, span, line: self.line })
    }

    fn kind(&mut self) -> Result<TokenKind, SyntaxError> {
        let rest = &self.source[self.at..];
        match rest {
            [] => Ok(TokenKind::End),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            [quote @ (b'"' | b'\''), ..] => self.string(*quote),
            [first, ..] if is_in_name(*first) => {
                let name = self.skip_while(is_in_name);
                let keyword = KEYWORDS
                    .iter()
                    .find(|keyword| keyword.as_bytes()[0] == *first && keyword.as_bytes() == name);
                Ok(keyword.map_or(TokenKind::Name, |keyword| TokenKind::Symbol(keyword)))
            }
            [b'[', b'[' | b'=', ..] => match self.long_bracket() {
                Some(level) => self.long_string(level, "unfinished long string"),
                None => {
                    self.at += 1;
                    self.skip_while(|byte| byte == b'=');
                    Err(self.error("invalid long string delimiter"))
                }
            },
            [first, ..] => {
                let starts = |text: &&&str| {
                    text.as_bytes()[0] == *first && rest.starts_with(text.as_bytes())
                };
                let operator = OPERATORS.iter().find(starts).unwrap_or(&"?");
                self.at += operator.len();
                Ok(TokenKind::Symbol(operator))
            }
        }
    }

    /// The number of `=` in the opening long bracket here.
    fn long_bracket(&self) -> Option<usize> {
        let rest = self.source[self.at..].strip_prefix(b"[")?;
        let level = rest.iter().position(|&byte| byte != b'=')?;
        (rest[level] == b'[').then_some(level)
    }

    fn long_string(&mut self, level: usize, unfinished: &str) -> Result<TokenKind, SyntaxError> {
        let closing = format!("]{}]", "=".repeat(level));
        self.at += closing.len();
        self.skip_line_end();
        let length = memchr::memmem::find(&self.source[self.at..], closing.as_bytes());
        let end = length.map_or(self.source.len(), |length| self.at + length);
        let mut text = Vec::with_capacity(end - self.at);
        while self.at < end {
            if self.skip_line_end() {
                text.push(b'\n');
            } else {
                text.push(self.peek(0));
                self.at += 1;
            }
        }
        length.ok_or_else(|| self.error(unfinished))?;
        self.at += closing.len();
        Ok(TokenKind::String(text.into()))
    }

    fn string(&mut self, quote: u8) -> Result<TokenKind, SyntaxError> {
        let mut text = Vec::new();
        self.at += 1;
        loop {
            let plain =
                self.skip_while(|byte| byte != quote && !matches!(byte, b'\\' | b'\r' | b'\n'));
            text.extend_from_slice(plain);
            if self.peek(0) == quote {
                self.at += 1;
                return Ok(TokenKind::String(text.into()));
            } else if self.peek(0) != b'\\' || self.at + 1 == self.source.len() {
                return Err(self.error("unfinished string"));
            }
            self.at += 1;
            self.escape(&mut text).ok_or_else(|| self.error("invalid escape sequence"))?;
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self, text: &mut Vec<u8>) -> Option<()> {
        let rest = &self.source[self.at..];
        let number = |digits, radix| u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
        if self.skip_line_end() {
            text.push(b'\n');
            return Some(());
        }
        self.at += 1;
        match rest {
            [b'z', ..] => self.skip_blanks(),
            [b'x', b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F', _, ..] => {
                text.push(number(&rest[1..3], 16)? as u8);
                self.at += 2;
            }
            [b'u', b'{', ..] => {
                self.at += 1;
                let letter = number(self.skip_while(|byte| byte.is_ascii_hexdigit()), 16)?;
                text.extend(char::from_u32(letter)?.encode_utf8(&mut [0; 4]).bytes());
                (self.peek(0) == b'}').then(|| self.at += 1)?;
            }
            [b'0'..=b'9', ..] => {
                let length = rest.iter().take(3).take_while(|byte| byte.is_ascii_digit()).count();
                text.push(number(&rest[..length], 10)?.try_into().ok()?);
                self.at += length - 1;
            }
            _ => {
                let place = b"abfnrtv\\\"'".iter().position(|letter| *letter == rest[0])?;
                text.push(b"\x07\x08\x0C\n\r\t\x0B\\\"'"[place]);
            }
        }
        Some(())
    }

    fn number(&mut self) -> Result<TokenKind, SyntaxError> {
        let is_hexadecimal = self.peek(0) == b'0' && self.peek(1) | 0x20 == b'x';
        let exponent = if is_hexadecimal { b'p' } else { b'e' };
        self.skip_while(|byte| is_in_name(byte) || byte == b'.');
        while self.source[self.at - 1] | 0x20 == exponent && matches!(self.peek(0), b'+' | b'-') {
            self.at += 1;
            self.skip_while(|byte| is_in_name(byte) || byte == b'.');
        }
        let text = str::from_utf8(&self.source[self.start..self.at]).unwrap_or_default();
        if let Ok(number) = text.parse() {
            return Ok(TokenKind::Number(number));
        }
        let text = text.to_ascii_lowercase();
        let long = text.strip_suffix("ull").or(text.strip_suffix("ll"));
        let is_whole = |text: &&str| !text.contains(['.', exponent.into()]);
        match long.filter(is_whole).or(text.strip_suffix('i')) {
            Some(digits) => number(digits).map(|_| TokenKind::ForeignNumber),
            None => number(&text).map(TokenKind::Number),
        }
        .ok_or_else(|| self.error("malformed number"))
    }
}

/// A decimal, binary or hexadecimal number in lower case, such as `0x1.8p4`.
fn number(text: &str) -> Option<f64> {
    if let Some(bits) = text.strip_prefix("0b") {
        return u64::from_str_radix(bits, 2).ok().map(|number| number as f64);
    }
    let Some(text) = text.strip_prefix("0x") else { return text.parse().ok() };
    let (digits, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut digits = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(16));
    let first = f64::from(digits.next()??);
    let value = digits.try_fold(first, |sum, digit| Some(sum * 16.0 + f64::from(digit?)))?;
    Some(value * (f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64).exp2())
}
