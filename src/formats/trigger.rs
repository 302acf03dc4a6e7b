//! What starts something in a text plugin or a rig: a command, or a dataref within a range.

use serde::Deserialize;

use super::toml_file::{CommandName, DatarefName, Finite, PlainOr};
use crate::anim::in_range;

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(
    test,
    derive(schemars::JsonSchema),
    schemars(with = "PlainOr<CommandName, TriggerRange>")
)]
#[serde(try_from = "PlainOr<CommandName, TriggerRange>")]
pub(crate) enum Trigger {
    Command(String),
    /// Both bounds are included.
    Range(String, [f64; 2]),
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct TriggerRange {
    dataref: DatarefName,
    min: Option<Finite>,
    max: Option<Finite>,
}

impl TryFrom<PlainOr<CommandName, TriggerRange>> for Trigger {
    type Error = &'static str;

    fn try_from(written: PlainOr<CommandName, TriggerRange>) -> Result<Self, Self::Error> {
        match written {
            PlainOr::Plain(command) => Ok(Self::Command(command.0)),
            PlainOr::Other(TriggerRange { min: None, max: None, .. }) => {
                Err("a condition needs `min`, `max` or both")
            }
            PlainOr::Other(TriggerRange { dataref, min, max }) => {
                let min = min.map_or(f64::NEG_INFINITY, |min| min.0);
                let max = max.map_or(f64::INFINITY, |max| max.0);
                (min <= max)
                    .then_some(Self::Range(dataref.0, [min, max]))
                    .ok_or("`min` is above `max`")
            }
        }
    }
}

impl Trigger {
    /// The name of the slot that it watches.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Command(name) => format!("CMND={name}"),
            Self::Range(name, _) => name.clone(),
        }
    }

    pub(crate) fn holds(&self, value: f64) -> bool {
        match self {
            Self::Command(_) => value != 0.0,
            Self::Range(_, bounds) => in_range(value, None, *bounds),
        }
    }
}

/// As a clause.
impl std::fmt::Display for Trigger {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Command(name) => write!(f, "{name} is pressed"),
            Self::Range(name, [min, f64::INFINITY]) => write!(f, "{name} is {min} or more"),
            Self::Range(name, [f64::NEG_INFINITY, max]) => write!(f, "{name} is {max} or less"),
            Self::Range(name, [min, max]) if min == max => write!(f, "{name} is {min}"),
            Self::Range(name, [min, max]) => write!(f, "{name} is from {min} to {max}"),
        }
    }
}
