//! A value that passes through the SDK, whatever the language on its other side.

use crate::formats::sdk::{CType, SdkParameter};

/// In elements.
pub(in crate::sim) const LONGEST_ARRAY: usize = 1 << 16;

/// One that is asked for what it is not gives 0, or nothing.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::sim) enum SdkValue {
    /// A handle, a callback or a refcon. 0 is NULL.
    Word(u64),
    Number(f64),
    Text(String),
    /// An array, or the fields of a struct.
    List(Vec<SdkValue>),
}

impl SdkValue {
    pub(in crate::sim) const NULL: Self = Self::Word(0);

    /// What the table gives for a parameter. `length` is that of an array.
    pub(super) fn usual(parameter: &SdkParameter, length: usize) -> Self {
        let number = Self::Number(parameter.usual.parse().unwrap_or(0.0));
        match &parameter.ty {
            CType::Text => Self::Text(parameter.usual.into()),
            CType::Array(..) if parameter.usual.is_empty() => Self::List(Vec::new()),
            CType::Array(..) => Self::List(vec![number; length]),
            CType::Struct(fields) => {
                Self::List(fields.iter().map(|field| Self::usual(field, 0)).collect())
            }
            _ => number,
        }
    }

    /// The handle of an entry of a list, or NULL.
    pub(super) fn handle(place: Option<usize>) -> Self {
        Self::Word(place.map_or(0, |place| place as u64 + 1))
    }

    /// The entry that a [handle](Self::handle) stands for. NULL gives one that no list has.
    pub(super) fn place(&self) -> usize {
        (self.word() as usize).wrapping_sub(1)
    }

    pub(in crate::sim) fn word(&self) -> u64 {
        match *self {
            Self::Word(word) => word,
            _ => self.number() as u64,
        }
    }

    pub(in crate::sim) fn number(&self) -> f64 {
        if let Self::Number(number) = *self { number } else { 0.0 }
    }

    pub(in crate::sim) fn int(&self) -> i32 {
        self.number() as i32
    }

    /// A negative one is 0.
    pub(in crate::sim) fn count(&self) -> usize {
        self.number() as usize
    }

    pub(in crate::sim) fn is_true(&self) -> bool {
        self.number() != 0.0
    }

    pub(in crate::sim) fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub(in crate::sim) fn list(&self) -> &[Self] {
        if let Self::List(values) = self { values } else { &[] }
    }

    pub(super) fn numbers(&self) -> Vec<f64> {
        self.list().iter().map(Self::number).collect()
    }
}

impl From<f64> for SdkValue {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for SdkValue {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<bool> for SdkValue {
    fn from(flag: bool) -> Self {
        Self::Number(flag.into())
    }
}

impl From<&str> for SdkValue {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl FromIterator<f64> for SdkValue {
    fn from_iter<I: IntoIterator<Item = f64>>(numbers: I) -> Self {
        Self::List(numbers.into_iter().map(Self::Number).collect())
    }
}
