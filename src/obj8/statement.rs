//! One line of an object with its arguments.

use std::fmt;
use std::ops::Range;

use super::directive::Parameter;
use super::{ArgumentKind, Directive};
use crate::dataref::NameParts;

/// Every line that is not a table row, packed into three arrays so that a line allocates nothing
/// and takes about as much memory as it did in the file.
#[derive(Debug, Clone, Default)]
pub(super) struct Statements {
    pub(super) heads: Vec<Head>,
    pub(super) cells: Vec<ArgumentCell>,
    pub(super) text: String,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Head {
    pub(super) directive: Directive,
    pub(super) column: u16,
    pub(super) line: u32,
    /// Its cells run from here to the next head's first.
    pub(super) first_cell: u32,
}

/// One argument. Numbers are kept as bytes, which makes a cell 12 bytes rather than 16.
#[derive(Debug, Clone, Copy)]
pub(super) enum ArgumentCell {
    Number { column: u16, bytes: [u8; 8] },
    Candela { column: u16, bytes: [u8; 8] },
    Text { column: u16, start: u32, end: u32 },
}

impl Statements {
    pub(super) fn get(&self, index: u32) -> Statement<'_> {
        Statement { all: self, index }
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Statement<'_>> + Clone {
        (0..self.heads.len() as u32).map(|index| self.get(index))
    }

    /// Replaces the text of one argument.
    pub(super) fn set_text(&mut self, statement: u32, position: usize, text: &str) {
        let cell = self.heads[statement as usize].first_cell as usize + position;
        if let ArgumentCell::Text { start, end, .. } = &mut self.cells[cell] {
            *start = self.text.len() as u32;
            self.text += text;
            *end = self.text.len() as u32;
        }
    }

    /// Adds the statements of a later part of the file, which starts after `lines` lines.
    pub(super) fn append(&mut self, other: Self, lines: u32) {
        let cells = self.cells.len() as u32;
        let text = self.text.len() as u32;
        self.heads.extend(other.heads.into_iter().map(|head| Head {
            line: head.line + lines,
            first_cell: head.first_cell + cells,
            ..head
        }));
        self.cells.extend(other.cells.into_iter().map(|cell| match cell {
            ArgumentCell::Text { column, start, end } => {
                ArgumentCell::Text { column, start: start + text, end: end + text }
            }
            number => number,
        }));
        self.text += &other.text;
    }
}

/// A line of an [`Object`](super::Object) other than a table row. It prints as OBJ8.
///
/// Its required arguments are all there: the parser fills a missing one with 0 or empty text.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub(super) all: &'a Statements,
    pub(super) index: u32,
}

/// One argument of a [`Statement`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Argument<'a> {
    /// Its name in the directive's signature, such as `v1` or `dataref`.
    pub name: &'static str,
    /// What was written.
    pub value: Value<'a>,
    /// In characters, counted from 1.
    pub column: u32,
    pub(crate) kind: ArgumentKind,
}

/// A dataref or a command in one argument of a [`Statement`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct NameUse<'a> {
    pub(crate) position: usize,
    /// `CMND=`, or nothing.
    pub(crate) prefix: &'a str,
    pub(crate) name: &'a str,
    pub(crate) is_command: bool,
}

impl<'a> NameUse<'a> {
    pub(super) fn of(position: usize, argument: &Argument<'a>) -> Option<Self> {
        if !matches!(
            argument.kind,
            ArgumentKind::Dataref | ArgumentKind::NumberOrDataref | ArgumentKind::Command
        ) {
            return None;
        }
        let word = argument.value.text()?;
        let (name, is_command) = match NameParts::parse(word) {
            NameParts::Absent => return None,
            NameParts::Command(name) if argument.kind != ArgumentKind::Command => (name, true),
            _ => (word, argument.kind == ArgumentKind::Command),
        };
        Some(Self { position, prefix: &word[..word.len() - name.len()], name, is_command })
    }
}

/// The value of an [`Argument`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// Finite, and within the range of an `f32`.
    Number(f64),
    /// A light's intensity, written `500cd`.
    Candela(f64),
    /// A word, a name, a path or a tooltip.
    Text(&'a str),
}

impl<'a> Value<'a> {
    /// The number, whatever its unit.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) | Self::Candela(number) => Some(number),
            Self::Text(_) => None,
        }
    }

    /// The text.
    pub fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl<'a> Statement<'a> {
    #[inline]
    fn head(self) -> &'a Head {
        &self.all.heads[self.index as usize]
    }

    #[inline]
    fn cells(self) -> Range<usize> {
        let next = self.all.heads.get(self.index as usize + 1);
        let end = next.map_or(self.all.cells.len(), |next| next.first_cell as usize);
        self.head().first_cell as usize..end
    }

    #[inline]
    fn decode(self, cell: ArgumentCell) -> (u16, Value<'a>) {
        match cell {
            ArgumentCell::Number { column, bytes } => {
                (column, Value::Number(f64::from_ne_bytes(bytes)))
            }
            ArgumentCell::Candela { column, bytes } => {
                (column, Value::Candela(f64::from_ne_bytes(bytes)))
            }
            ArgumentCell::Text { column, start, end } => {
                (column, Value::Text(&self.all.text[start as usize..end as usize]))
            }
        }
    }

    /// Its keyword.
    #[inline]
    pub fn directive(self) -> Directive {
        self.head().directive
    }

    /// Counted from 1.
    pub fn line(self) -> u32 {
        self.head().line
    }

    /// The keyword's column in characters, counted from 1.
    pub fn column(self) -> u32 {
        self.head().column.into()
    }

    /// The arguments in order, without surplus words.
    pub fn arguments(self) -> impl ExactSizeIterator<Item = Argument<'a>> + Clone {
        let parameters = self.directive().parameters();
        self.all.cells[self.cells()].iter().enumerate().map(move |(position, &cell)| {
            let Parameter { name, kind, .. } = parameters[position.min(parameters.len() - 1)];
            let (column, value) = self.decode(cell);
            Argument { name, kind, value, column: column.into() }
        })
    }

    /// The first argument with this name.
    pub fn argument(self, name: &str) -> Option<Argument<'a>> {
        let mut parameters = self.directive().parameters().iter();
        self.arguments().nth(parameters.position(|parameter| parameter.name == name)?)
    }

    /// The argument at `position` if it is a number, and otherwise 0.
    #[inline]
    pub fn number(self, position: usize) -> f64 {
        self.value(position).and_then(Value::number).unwrap_or(0.0)
    }

    /// The argument at `position` if it is text, and otherwise the empty string.
    #[inline]
    pub fn text(self, position: usize) -> &'a str {
        self.value(position).and_then(Value::text).unwrap_or_default()
    }

    #[inline]
    fn value(self, position: usize) -> Option<Value<'a>> {
        self.all.cells[self.cells()].get(position).map(|&cell| self.decode(cell).1)
    }

    pub(crate) fn numbers<const N: usize>(self, first: usize) -> [f64; N] {
        std::array::from_fn(|offset| self.number(first + offset))
    }

    /// Each dataref and command that it names.
    pub(crate) fn names(self) -> impl Iterator<Item = NameUse<'a>> {
        self.arguments()
            .enumerate()
            .filter_map(|(position, argument)| NameUse::of(position, &argument))
    }

    /// Line and column.
    pub(crate) fn position(self) -> (u32, u32) {
        (self.line(), self.column())
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Candela(number) => write!(f, "{number}cd"),
            Self::Text(text) => f.write_str(text),
        }
    }
}

impl fmt::Display for Statement<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.directive().keyword())?;
        // Empty text stands for an argument that was missing, and so were all after it.
        let mut written = self.arguments().take_while(|argument| argument.value != Value::Text(""));
        written.try_for_each(|argument| write!(f, " {}", argument.value))
    }
}

impl fmt::Debug for Statement<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.line())
    }
}
