//! X-Plane's text files that have a keyword and its arguments on each line.

use std::ops::Range;

use crate::base::text;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Word {
    pub(crate) text: String,
    /// Its line and its column, in characters.
    pub(crate) position: (u32, u32),
    /// In the bytes of the file's text.
    pub(crate) range: Range<usize>,
}

/// A line and a column, and what is wrong there.
pub(crate) type Mistake = ((u32, u32), String);

impl Word {
    pub(crate) fn starts_comment(&self) -> bool {
        self.text.starts_with('#') || self.text.starts_with("//")
    }

    /// The rest of it, if it starts with `prefix`, which is ASCII.
    pub(crate) fn after(&self, prefix: &str) -> Option<Self> {
        Some(Self {
            text: self.text.strip_prefix(prefix)?.into(),
            position: (self.position.0, self.position.1 + prefix.len() as u32),
            range: self.range.start + prefix.len()..self.range.end,
        })
    }
}

/// The words of each line that has any. A word that starts with `#` or `//` begins a comment.
pub(crate) fn lines(file: &str) -> impl Iterator<Item = Vec<Word>> {
    let without_comment = |mut words: Vec<Word>| {
        words.truncate(words.iter().position(Word::starts_comment).unwrap_or(words.len()));
        words
    };
    lines_with_comments(file).map(without_comment).filter(|words| !words.is_empty())
}

/// The words of each line that has any.
pub(crate) fn lines_with_comments(file: &str) -> impl Iterator<Item = Vec<Word>> {
    let lines = text::lines(file).zip(1..).map(|(line, number)| {
        let mut start = line.as_ptr().addr() - file.as_ptr().addr();
        let mut column = 1;
        let mut words = Vec::new();
        for word in line.split([' ', '\t']) {
            let range = start..start + word.len();
            start = range.end + 1;
            if !word.is_empty() {
                words.push(Word { text: word.into(), position: (number, column), range });
            }
            column += word.chars().count() as u32 + 1;
        }
        words
    });
    lines.filter(|words| !words.is_empty())
}

/// Some words of one line as one, with the blanks between them, for a path that runs to the line's end.
pub(crate) fn rest(file: &str, words: &[Word]) -> Option<Word> {
    let range = words.first()?.range.start..words.last()?.range.end;
    Some(Word { text: file[range.clone()].into(), position: words[0].position, range })
}
