//! What a dataref is expected to hold, and whether it does.

use std::fmt;

use indexmap::IndexSet;
use serde::Deserialize;

use super::Failure;
use super::perform::no_place;
use crate::base::text::{SourceLine, quote, rounded};
use crate::dataref::{Access, NameParts, Ownership, is_stock, split_index};
use crate::formats::lua::writes::WriteAnalysis;
use crate::formats::toml_file::{Amount, Finite, PlainOr, string};
use crate::project::State;
use crate::scene::panel::DisplayList;
use crate::sim::{Playback, Value, simulator};

/// Numbers match within this part of their size, or of 1.
const TOLERANCE: f64 = 1e-4;

/// What a test expects of one value. It is read from a number, a string, or a table with `min` and
/// `max` or with `near` and `within`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "PlainOr<Value, BoundsTable>"))]
#[serde(try_from = "PlainOr<Value, BoundsTable>")]
pub enum Expected {
    /// This value. A number may be off by 0.0001 of its size, or of 1, unless both are whole.
    Equal(Value),
    /// A number from the first to the second, either of which may be infinite.
    Between(f64, f64),
    /// A number that is off the first by the second at most.
    Near(f64, f64),
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct BoundsTable {
    min: Option<Finite>,
    max: Option<Finite>,
    near: Option<Finite>,
    within: Option<Amount>,
}

impl TryFrom<PlainOr<Value, BoundsTable>> for Expected {
    type Error = &'static str;

    fn try_from(written: PlainOr<Value, BoundsTable>) -> Result<Self, Self::Error> {
        let BoundsTable { min, max, near, within } = match written {
            PlainOr::Plain(value) => return Ok(Self::Equal(value)),
            PlainOr::Other(bounds) => bounds,
        };
        let low = min.map_or(f64::NEG_INFINITY, |min| min.0);
        let high = max.map_or(f64::INFINITY, |max| max.0);
        match (min.or(max), near, within) {
            (None, Some(near), Some(within)) => Ok(Self::Near(near.0, within.0)),
            (Some(_), None, None) if low > high => Err("`min` is above `max`"),
            (Some(_), None, None) => Ok(Self::Between(low, high)),
            _ => Err("give `min`, `max` or both, or else `near` together with `within`"),
        }
    }
}

impl From<Value> for Expected {
    fn from(value: Value) -> Self {
        Self::Equal(value)
    }
}

impl Expected {
    /// A dataref that is a float holds 0.1 only nearly, so a bound has the slack of that rounding.
    pub(crate) fn is_met_by(&self, actual: &Value) -> bool {
        let ([low, high], &number) = match (self, actual) {
            (Self::Equal(Value::Number(number)), Value::Number(actual)) => {
                let are_whole = is_whole(*number) && is_whole(*actual);
                let tolerance = if are_whole { 0.0 } else { TOLERANCE * number.abs().max(1.0) };
                return (number - actual).abs() <= tolerance;
            }
            (Self::Equal(value), _) => return value == actual,
            (_, Value::Text(_)) => return false,
            (&Self::Between(low, high), Value::Number(number)) => ([low, high], number),
            (&Self::Near(near, within), Value::Number(number)) => {
                ([near - within, near + within], number)
            }
        };
        let slack = number.abs() * f64::from(f32::EPSILON);
        low - slack <= number && number <= high + slack
    }

    /// The words that follow a dataref's name.
    fn in_words(&self) -> String {
        match *self {
            Self::Equal(ref value) => format!("= {}", shown(value)),
            Self::Between(low, f64::INFINITY) => format!("of at least {low}"),
            Self::Between(f64::NEG_INFINITY, high) => format!("of at most {high}"),
            Self::Between(low, high) => format!("from {low} to {high}"),
            Self::Near(near, within) => format!("= {near} ± {within}"),
        }
    }
}

/// As a test file has it.
impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            // TOML's integers have 64 bits.
            Self::Equal(Value::Number(number)) if number.abs() >= 1e15 => write!(f, "{number:e}"),
            Self::Equal(Value::Number(number)) => write!(f, "{}", number + 0.0),
            Self::Equal(Value::Text(ref text)) => write!(f, "{}", string(text)),
            Self::Between(low, f64::INFINITY) => write!(f, "{{ min = {low} }}"),
            Self::Between(f64::NEG_INFINITY, high) => write!(f, "{{ max = {high} }}"),
            Self::Between(low, high) => write!(f, "{{ min = {low}, max = {high} }}"),
            Self::Near(near, within) => write!(f, "{{ near = {near}, within = {within} }}"),
        }
    }
}

/// A float holds every whole number up to 2^24, and beyond that only whole ones.
fn is_whole(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < 16_777_216.0
}

fn shown(value: &Value) -> String {
    match value {
        Value::Number(number) => rounded(*number, 6),
        Value::Text(text) => format!("{text:?}"),
    }
}

impl Playback {
    /// Checks a dataref as the step `expect` of a test does. That also fails for a value of the
    /// simulator's which nothing computes, writes or could write, since it would prove nothing.
    pub fn expect(&self, name: &str, expected: &Expected) -> Result<(), Failure> {
        let fail = |actual: String| {
            Failure::new(&no_place(), format!("{name} {}", expected.in_words()), actual)
        };
        self.require_name(name).map_err(|error| fail(error.message().into()))?;
        if name.ends_with("[*]") {
            return Err(fail("`[*]` only gives values; expect a list, as in [1, 1]".into()));
        }
        let actual = self.read(name);
        let registry = self.scene().registry();
        if self.is_never_given(name) {
            let has_first =
                registry.find(split_index(name).0).is_some_and(|first| registry.is_supplied(first));
            let cause = match self.startup.state {
                _ if has_first => "the aircraft has fewer of these",
                State::Zero => "the stand-in simulator is off in the state `zero`",
                _ => "the stand-in simulator does not compute it",
            };
            return Err(fail(format!(
                "{}, which proves nothing: {cause}, and nothing else here could write it",
                shown(&actual)
            )));
        }
        let slot = registry.find(name);
        if slot.is_some_and(|slot| self.scene().is_out_of_focus(slot)) {
            return Err(fail("a value for each placement; name a `placement` that uses it".into()));
        }
        if let (Some((value, line)), Expected::Between(..) | Expected::Near(..)) =
            (slot.and_then(|slot| self.not_finite().get(&slot)), expected)
        {
            let see = line
                .as_ref()
                .map(|at| format!("{}:{}: the line that writes it", at.path.display(), at.line));
            return Err(Failure { see, ..fail(value.to_string()) });
        }
        if expected.is_met_by(&actual) {
            return Ok(());
        }
        let has_owner =
            self.describe(name).is_some_and(|owned| owned.ownership != Ownership::Nobody)
                || slot.is_some_and(|slot| registry.is_supplied(slot));
        let hint = match (has_owner, self.has_scripts()) {
            (true, _) => "",
            (false, _) if self.world.unrun_supplier(name).is_some() => {
                ", since nobody publishes it; a compiled plugin needs --native"
            }
            (false, true) => ", since nobody publishes it",
            (false, false) => ", since nobody publishes it; a script needs `scripts = true`",
        };
        let names = slot.map(|slot| self.world.simulator.names_of(slot)).unwrap_or_default();
        let changes = names.iter().filter_map(|slot| self.world.trace.changed_by.get(slot));
        let see =
            changes.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(SourceLine { path, line }, time)| {
                if crate::base::file::has_extension(path, "xpl") {
                    return format!(
                        "{}: it last changed it at {} s",
                        path.display(),
                        rounded(*time, 3)
                    );
                }
                format!(
                    "{}:{line}: the last line to change it, at {} s",
                    path.display(),
                    rounded(*time, 3)
                )
            });
        Err(Failure { see, ..fail(shown(&actual) + hint) })
    }

    /// Checks that a command has been pressed since the start, or since this was last asked of it.
    pub fn expect_fired(&mut self, command: &str) -> Result<(), Failure> {
        let fail = |actual: &str| {
            Failure::new(&no_place(), format!("a press of {}", quote(command)), actual)
        };
        let key = NameParts::Command(command).to_string();
        self.require_name(&key).map_err(|error| fail(error.message()))?;
        let slot = self.scene().registry().find(&key);
        if slot.is_some_and(|slot| self.world.bus.fired.remove(&slot)) {
            Ok(())
        } else {
            Err(fail("none"))
        }
    }

    /// Checks that one of the texts on the panel, or in an open window, holds `text` now.
    pub fn expect_shown(&mut self, text: &str) -> Result<(), Failure> {
        const MOST_LISTED: usize = 12;
        self.wake_displays();
        self.draw_panel();
        let displays = self.scene().displays();
        let mut shown = IndexSet::<_>::from_iter(displays.values().flat_map(DisplayList::texts));
        if shown.iter().any(|shown| shown.contains(text)) {
            return Ok(());
        }
        shown.sort_by_cached_key(|shown| strsim::osa_distance(shown.trim(), text));
        let nearest =
            Vec::from_iter(shown.iter().take(MOST_LISTED).map(|shown| format!("{shown:?}")));
        let actual = match shown.len() {
            0 => "no text at all".into(),
            count if count > MOST_LISTED => {
                format!("{}, and {} more", nearest.join(", "), count - MOST_LISTED)
            }
            _ => nearest.join(", "),
        };
        Err(Failure::new(&no_place(), format!("a text with {text:?} on the panel"), actual))
    }

    /// Whether a name is the simulator's, and would read 0 whatever happened in this run.
    fn is_never_given(&self, name: &str) -> bool {
        let registry = self.scene().registry();
        let slot = registry.find(name);
        if !is_stock(name)
            || slot.is_some_and(|slot| registry.is_supplied(slot))
            || registry.bytes(name).is_some()
        {
            return false;
        }
        let others = slot.map(|slot| self.world.simulator.names_of(slot)).unwrap_or_default();
        !self.could_be_written(name)
            && others.into_iter().all(|other| !self.could_be_written(&registry.name(other)))
    }

    /// By a command of the simulator's, a control or a script.
    fn could_be_written(&self, name: &str) -> bool {
        let (base, index) = split_index(name);
        let spellings = if matches!(index, "" | "[0]") {
            vec![base.into(), format!("{base}[0]")]
        } else {
            vec![name.into()]
        };
        let may_be_written_by_script = || {
            let analysis = self.script_writes.get_or_init(|| {
                WriteAnalysis::new(self.startup.trees.all().iter().map(AsRef::as_ref))
            });
            !analysis.is_never_written(base)
        };
        let is_writable = self.describe(name).is_none_or(|owned| owned.access == Access::Writable);
        simulator::operates(name)
            || is_writable
                && spellings.iter().any(|name: &String| {
                    self.scene().has_control_of(name)
                        || self.world.sdk.has_found(name)
                        || self.world.scripts.has_found(name) && may_be_written_by_script()
                })
    }
}
