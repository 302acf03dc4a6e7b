//! The values that operating a control can change.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::Registry;
use crate::dataref::{Slot, Type};

/// What can change: a number, or a published string by its place among the [`texts`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Signal {
    Number(Slot),
    Text(usize),
}

/// Every signal's value at one moment. A string stands as its hash.
#[derive(Debug, Clone, Default)]
pub(super) struct Values {
    numbers: Vec<f64>,
    texts: Vec<f64>,
}

impl Values {
    pub(super) fn get(&self, signal: Signal) -> f64 {
        let value = match signal {
            Signal::Number(slot) => self.numbers.get(slot.index()),
            Signal::Text(index) => self.texts.get(index),
        };
        value.copied().unwrap_or(0.0)
    }

    pub(super) fn apply(&mut self, changes: &[(Signal, f64)]) {
        for &(signal, value) in changes {
            let (values, index) = match signal {
                Signal::Number(slot) => (&mut self.numbers, slot.index()),
                Signal::Text(index) => (&mut self.texts, index),
            };
            values.resize(values.len().max(index + 1), 0.0);
            values[index] = value;
        }
    }

    /// The signals that have other values in `registry`, with those values.
    pub(super) fn differences(&self, registry: &Registry, texts: &[String]) -> Vec<(Signal, f64)> {
        let numbers =
            registry.slots_after(0).map(|slot| (Signal::Number(slot), registry.get(slot)));
        let texts = texts.iter().enumerate().map(|(index, name)| {
            let mut hasher = DefaultHasher::new();
            registry.bytes(name).hash(&mut hasher);
            (Signal::Text(index), (hasher.finish() >> 12) as f64)
        });
        numbers.chain(texts).filter(|&(signal, value)| self.get(signal) != value).collect()
    }
}

impl Signal {
    pub(super) fn name(self, registry: &Registry, texts: &[String]) -> String {
        match self {
            Self::Number(slot) => registry.name(slot),
            Self::Text(index) => texts[index].clone(),
        }
    }

    /// Whether it only tells that a command is held.
    pub(super) fn is_command(self, registry: &Registry) -> bool {
        matches!(self, Self::Number(slot) if registry.parts(slot).0.starts_with("CMND="))
    }
}

/// The names of the published strings.
pub(super) fn texts(registry: &Registry) -> Vec<String> {
    let strings = registry.published().filter(|description| description.ty == Type::Bytes);
    strings.map(|description| description.name.into()).collect()
}
