//! The string literals of a Lua script, and whether each is a whole value or a piece of one.

use std::borrow::Cow;
use std::ops::Range;

use super::lua_lexer::{Lexeme, lex};
use crate::text;

#[derive(Debug)]
pub(crate) struct Literal<'a> {
    pub(crate) text: Cow<'a, str>,
    /// Without its quotes.
    pub(crate) range: Range<usize>,
    /// `..` joins something to its start, and to its end.
    pub(crate) is_joined: [bool; 2],
}

pub(crate) fn literals(source: &[u8]) -> Vec<Literal<'_>> {
    let lexemes = lex(source);
    let is_dot = |index: usize| {
        lexemes
            .get(index)
            .is_some_and(|(kind, range)| *kind == Lexeme::Mark && source[range.start] == b'.')
    };
    let mut literals = Vec::new();
    for (index, (kind, range)) in lexemes.iter().enumerate() {
        if *kind == Lexeme::Text {
            let is_joined = [index.wrapping_sub(1), index + 1].map(is_dot);
            literals.push(Literal {
                text: text::string(&source[range.clone()]),
                range: range.clone(),
                is_joined,
            });
        }
    }
    literals
}

impl Literal<'_> {
    /// What stands before its first `%`, where `string.format` would put a value.
    pub(crate) fn fixed_start(&self) -> &str {
        self.text.split('%').next().unwrap_or_default()
    }

    /// Whether a script could build `name` by adding to this, which is then a part of a path.
    pub(crate) fn may_build(&self, name: &str) -> bool {
        let piece = self.fixed_start();
        let is_open =
            self.is_joined[1] || piece.len() < self.text.len() || piece.ends_with(['/', '_']);
        let is_start = name.strip_prefix(piece).is_some_and(|rest| {
            !rest.is_empty() && (is_open && piece.contains('/') || rest.starts_with('/'))
        });
        let is_end =
            self.is_joined[0] && piece.len() > 3 && piece.contains('/') && name.ends_with(piece);
        piece.len() > 1 && (is_start || is_end)
    }
}
