//! X-Plane's text files that have a keyword and its arguments on each line.

use std::ops::Range;

use crate::text;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Word {
    pub(crate) text: String,
    /// Its line and its column, in characters.
    pub(crate) position: (u32, u32),
    /// In the bytes that were given.
    pub(crate) range: Range<usize>,
}

impl Word {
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
/// `file` is from [`text::to_utf8`].
pub(crate) fn lines(file: &[u8]) -> impl Iterator<Item = Vec<Word>> {
    let (mut rest, mut number) = (file, 0);
    let lines = std::iter::from_fn(move || {
        let (mut start, mut column) = (file.len() - rest.len(), 1);
        let line;
        (line, rest) = (!rest.is_empty()).then(|| text::split_line(rest))?;
        number += 1;
        let mut words = Vec::new();
        for word in line.split(|byte| matches!(byte, b' ' | b'\t')) {
            if word.starts_with(b"#") || word.starts_with(b"//") {
                break;
            }
            let text = text::string(word).into_owned();
            let (position, range) = ((number, column), start..start + word.len());
            (start, column) = (range.end + 1, column + text.chars().count() as u32 + 1);
            if !word.is_empty() {
                words.push(Word { text, position, range });
            }
        }
        Some(words)
    });
    lines.filter(|words| !words.is_empty())
}

/// Some words of one line as one, with the blanks between them, for a path that runs to the line's end.
pub(crate) fn rest(file: &[u8], words: &[Word]) -> Option<Word> {
    let range = words.first()?.range.start..words.last()?.range.end;
    Some(Word {
        text: text::string(&file[range.clone()]).into(),
        position: words[0].position,
        range,
    })
}
