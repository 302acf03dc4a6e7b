//! What a word means where a dataref is expected.

use std::fmt;

/// A dataref argument taken apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum NameParts<'a> {
    /// `none`, `no_ref`, `NULL` or nothing.
    Absent,
    /// `CMND=name`.
    Command(&'a str),
    /// `base` or `base[index]`. Brackets that do not hold a plain number stay in `base`.
    Dataref { base: &'a str, index: Option<u32> },
}

impl<'a> NameParts<'a> {
    pub(crate) fn parse(word: &'a str) -> Self {
        if matches!(word, "" | "none" | "no_ref" | "NULL") {
            return Self::Absent;
        }
        if let Some(command) = word.strip_prefix("CMND=") {
            return Self::Command(command);
        }
        let indexed = word.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
        match indexed.filter(|(_, digits)| digits.bytes().all(|byte| byte.is_ascii_digit())) {
            Some((base, digits)) if !digits.is_empty() => {
                Self::Dataref { base, index: Some(digits.parse().unwrap_or(u32::MAX)) }
            }
            _ => Self::Dataref { base: word, index: None },
        }
    }

    /// Without an index of 0, which is the same as none.
    pub(crate) fn plain(self) -> Self {
        match self {
            Self::Dataref { base, index: Some(0) } => Self::Dataref { base, index: None },
            name => name,
        }
    }

    /// Why `word` could not be written as a name in an object, if it could not.
    pub(crate) fn flaw(word: &str) -> Option<&'static str> {
        match NameParts::parse(word) {
            NameParts::Absent => Some("it means \"no dataref\""),
            NameParts::Command(_) => Some("`CMND=` is how an object refers to a command"),
            _ if word.contains(|c: char| c.is_whitespace() || c.is_control()) => {
                Some("a blank or control character would end it")
            }
            _ if word.contains('#') => Some("`#` would start a comment"),
            NameParts::Dataref { base, .. } if base.contains(['[', ']']) => {
                Some("brackets may only hold an index, at its end")
            }
            NameParts::Dataref { .. } => None,
        }
    }
}

/// For finding names in other text. A name in an object may hold anything but blanks.
pub(crate) fn is_usual_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"/_.-+".contains(&byte)
}

/// A name without the `CMND=` that it may have.
pub(crate) fn without_cmnd(key: &str) -> &str {
    key.strip_prefix("CMND=").unwrap_or(key)
}

/// A name as an object reads it, which for a command is after `CMND=`.
pub(crate) fn key_of(name: &str, is_command: bool) -> String {
    if is_command { format!("CMND={name}") } else { name.into() }
}

/// A name without its index, and the index as written, with its brackets.
pub(crate) fn split_index(name: &str) -> (&str, &str) {
    match NameParts::parse(name) {
        NameParts::Dataref { base, .. } => name.split_at(base.len()),
        _ => (name, ""),
    }
}

impl fmt::Display for NameParts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => f.write_str("none"),
            Self::Command(name) => write!(f, "CMND={name}"),
            Self::Dataref { base, index: None } => f.write_str(base),
            Self::Dataref { base, index: Some(index) } => write!(f, "{base}[{index}]"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_number_is_an_index() {
        assert_eq!(
            NameParts::parse("a/b[12]"),
            NameParts::Dataref { base: "a/b", index: Some(12) }
        );
        for word in ["a/b[2", "a/b[]", "a/b[-1]", "a/b[+1]", "a/b[x]"] {
            assert_eq!(NameParts::parse(word), NameParts::Dataref { base: word, index: None });
        }
    }
}
