//! What a rig reads from datarefs: numbers through keys, and triggers.

use serde::Deserialize;

use crate::Registry;
use crate::anim::Track;
use crate::dataref::Slot;
use crate::formats::toml_file::{DatarefName, Finite, KeyPairs, PlainOr};
use crate::formats::trigger::Trigger;

/// Resolves the datarefs that a rig reads, and keeps the values over which it responds to each.
pub(super) struct Inputs<'a> {
    pub(super) registry: &'a mut Registry,
    pub(super) spans: Vec<(Slot, [f64; 2])>,
}

impl Inputs<'_> {
    fn add(&mut self, name: &str, span: [f64; 2]) -> Slot {
        let slot = self.registry.slot(name);
        self.spans.push((slot, span));
        slot
    }
}

/// A number, or `{ dataref = "...", keys = [...] }`. Without keys it is the dataref's own value.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "PlainOr<Finite, KeyedDataref>"))]
#[serde(from = "PlainOr<Finite, KeyedDataref>")]
pub(super) struct DrivenNumber {
    pub(super) dataref: String,
    pub(super) track: Track,
    has_keys: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a number, or { dataref = \"...\", keys = [...] }")]
struct KeyedDataref {
    dataref: DatarefName,
    keys: Option<KeyPairs>,
}

impl From<PlainOr<Finite, KeyedDataref>> for DrivenNumber {
    fn from(written: PlainOr<Finite, KeyedDataref>) -> Self {
        match written {
            PlainOr::Plain(number) => Self::constant(number.0),
            PlainOr::Other(KeyedDataref { dataref, keys }) => {
                Self::of(dataref.0, keys.map(|keys| keys.0))
            }
        }
    }
}

impl DrivenNumber {
    pub(super) fn of(dataref: String, keys: Option<Track>) -> Self {
        let has_keys = keys.is_some();
        Self {
            dataref,
            track: keys.unwrap_or_else(|| Track::new([(0.0, 0.0), (1.0, 1.0)])),
            has_keys,
        }
    }

    pub(super) fn constant(number: f64) -> Self {
        Self { dataref: "none".into(), track: Track::new([(0.0, number)]), has_keys: true }
    }

    pub(super) fn resolve(self, inputs: &mut Inputs<'_>) -> KeyedValue {
        self.resolve_over([0.0, 1.0], inputs)
    }

    /// `usual` is the span of a dataref that has no keys.
    pub(super) fn resolve_over(self, usual: [f64; 2], inputs: &mut Inputs<'_>) -> KeyedValue {
        let keys = self.track.keys();
        let span = if self.has_keys { [keys[0].0, keys[keys.len() - 1].0] } else { usual };
        let slot = inputs.add(&self.dataref, span);
        KeyedValue { slot, track: self.track }
    }
}

#[derive(Debug, Clone)]
pub(super) struct KeyedValue {
    slot: Slot,
    track: Track,
}

impl KeyedValue {
    pub(super) fn or(written: Option<DrivenNumber>, default: f64, inputs: &mut Inputs<'_>) -> Self {
        written.unwrap_or_else(|| DrivenNumber::constant(default)).resolve(inputs)
    }

    pub(super) fn get(&self, registry: &Registry) -> f64 {
        self.track.sample(registry.get(self.slot))
    }
}

/// Follows a trigger in every frame, so that a short press is still known when it is asked for.
#[derive(Debug, Clone)]
pub(super) struct TriggerWatch {
    trigger: Trigger,
    slot: Slot,
    pub(super) holds: bool,
    has_fired: bool,
}

impl TriggerWatch {
    pub(super) fn new(trigger: Trigger, inputs: &mut Inputs<'_>) -> Self {
        let mut span = [0.0f64, 1.0];
        if let Trigger::Range(_, bounds) = trigger {
            for bound in bounds.into_iter().filter(|bound| bound.is_finite()) {
                span = [span[0].min(bound), span[1].max(bound)];
            }
        }
        let slot = inputs.add(&trigger.name(), span);
        Self { slot, trigger, holds: false, has_fired: false }
    }

    pub(super) fn look(&mut self, registry: &Registry) {
        let holds = self.trigger.holds(registry.get(self.slot));
        self.has_fired |= holds && !self.holds;
        self.holds = holds;
    }

    /// Whether it has come to hold since the last call.
    pub(super) fn take(&mut self) -> bool {
        std::mem::take(&mut self.has_fired)
    }
}
