//! The TOML form of a text plugin.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::signal::{Signal, SignalLimits};
use super::{DatarefSource, Definition};
use crate::base::text::LineCursor;
use crate::dataref::{Access, Type, is_stock};
use crate::formats::toml_file::{
    CommandName, DatarefName, Finite, KeyPairs, PlainOr, Positive, Spanned, Toml,
};
use crate::formats::trigger::Trigger;
use crate::sim::simulator::Wave;
use crate::{Error, Registry};

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct PluginFile<T> {
    namespace: Spanned<String>,
    #[serde(default = "IndexMap::new")]
    #[cfg_attr(test, schemars(!default, with = "Option<IndexMap<String, T>>"))]
    dataref: IndexMap<Spanned<String>, T>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table such as [dataref.\"acme/door\"]")]
struct DatarefTable {
    value: Option<PlainOr<Finite, Vec<Finite>>>,
    follow: Option<DatarefName>,
    integrate: Option<DatarefName>,
    lookup: Option<DatarefName>,
    wave: Option<Wave>,
    timer: Option<Trigger>,
    toggle: Option<CommandName>,
    up: Option<CommandName>,
    down: Option<CommandName>,

    #[serde(rename = "type", default)]
    number: NumberType,
    drives: Option<DatarefName>,
    rate: Option<Positive>,
    lag: Option<Positive>,
    start: Option<Finite>,
    scale: Option<Finite>,
    wrap: Option<Positive>,
    min: Option<Finite>,
    max: Option<Finite>,
    keys: Option<KeyPairs>,
    period: Option<Positive>,
    phase: Option<Finite>,
    duration: Option<Positive>,
    step: Option<Positive>,
}

#[derive(Deserialize, Default, Clone, Copy)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum NumberType {
    Int,
    Float,
    #[default]
    Double,
}

/// Each key that makes a kind of dataref, and the others that go with it.
const KINDS: [(&str, &[&str]); 9] = [
    ("value", &[]),
    ("follow", &["rate", "lag", "start"]),
    ("integrate", &["scale", "wrap", "min", "max", "start"]),
    ("lookup", &["keys", "wrap"]),
    ("wave", &["period", "phase", "min", "max"]),
    ("timer", &["duration"]),
    ("toggle", &["min", "max", "start"]),
    ("up", &["down", "step", "wrap", "min", "max", "start"]),
    ("down", &["step", "wrap", "min", "max", "start"]),
];

/// The namespace and the datarefs.
pub(super) fn read(toml: &Toml<'_>) -> Result<(String, Vec<Definition>), Error> {
    let PluginFile::<DatarefTable> { namespace, dataref: tables } = toml.parse()?;
    let PluginFile::<IndexMap<Spanned<String>, IgnoredAny>> { dataref: keys, .. } = toml.parse()?;
    // Publishing in a registry of its own finds bad names for those who only read the file.
    let mut trial = Registry::new();
    let publisher = trial.claim("this plugin", namespace.get_ref());
    let publisher =
        publisher.map_err(|error| toml.error(namespace.span().start, error.to_string()))?;
    let mut cursor = LineCursor::new(toml.text.as_bytes());
    let definitions = tables.into_iter().zip(keys.values()).map(|((name, mut table), keys)| {
        let offset = name.span().start;
        let name = name.into_inner();
        check_keys(toml, keys.keys())?;
        let drives = table.drives.take().map(|name| name.0);
        if drives.as_ref().is_some_and(|driven| !is_stock(driven) || table.value.is_some()) {
            return Err(toml.error(
                offset,
                "`drives` names a dataref of the simulator, and does not go with `value`",
            ));
        }
        let (ty, inputs, body) =
            table.build().map_err(|cause| toml.error(offset, format!("`{name}` {cause}")))?;
        let published = trial.publish(publisher, &name, ty, Access::ReadOnly);
        published.map_err(|error| toml.error(offset, error.to_string()))?;
        Ok(Definition { name, line: cursor.line_at(offset), ty, inputs, body, drives })
    });
    let definitions = definitions.collect::<Result<_, Error>>()?;
    Ok((namespace.get_ref().trim_end_matches('/').into(), definitions))
}

fn check_keys<'a>(
    toml: &Toml<'_>,
    mut keys: impl Iterator<Item = &'a Spanned<String>> + Clone,
) -> Result<(), Error> {
    let kind = KINDS.iter().find(|(kind, _)| keys.clone().any(|key| key.get_ref() == kind));
    let Some((kind, others)) = kind else { return Ok(()) };
    let allowed = [&[*kind, "type", "drives"], *others].concat();
    keys.find(|key| !allowed.contains(&key.get_ref().as_str())).map_or(Ok(()), |key| {
        let takes = allowed[1..].join("`, `");
        let message = format!("`{key}` does not go with `{kind}`, which takes `{takes}`");
        Err(toml.error(key.span().start, message))
    })
}

impl DatarefTable {
    /// The type, the names read and the body. An error completes a sentence about the dataref.
    fn build(self) -> Result<(Type, Vec<String>, DatarefSource), &'static str> {
        let scalar = [Type::Int, Type::Float, Type::Double][self.number as usize];
        match self.value {
            Some(PlainOr::Plain(value)) => {
                Ok((scalar, Vec::new(), DatarefSource::Constant(vec![value.0])))
            }
            Some(PlainOr::Other(values)) if values.is_empty() => Err("is an array of no numbers"),
            Some(PlainOr::Other(values)) => {
                let array = [Type::IntArray, Type::FloatArray, Type::DoubleArray];
                let ty = array[self.number as usize](values.len() as u32);
                Ok((
                    ty,
                    Vec::new(),
                    DatarefSource::Constant(values.iter().map(|value| value.0).collect()),
                ))
            }
            None => self
                .signal()
                .map(|(inputs, signal)| (scalar, inputs, DatarefSource::Signal(signal))),
        }
    }

    fn signal(self) -> Result<(Vec<String>, Signal), &'static str> {
        let or = |number: Option<Finite>, default| number.map_or(default, |number| number.0);
        let positive = |number: Option<Positive>| number.map(|number| number.0);
        let range = |min, max| match [or(self.min, min), or(self.max, max)] {
            [min, max] if min > max => Err("has a `min` above its `max`"),
            range => Ok(range),
        };
        let limits = || match (self.wrap, self.min.or(self.max)) {
            (Some(_), Some(_)) => Err("cannot both `wrap` and stop at a `min` or `max`"),
            (Some(period), None) => Ok(SignalLimits::Wrap(period.0)),
            (None, _) => range(f64::MIN, f64::MAX).map(SignalLimits::Clamp),
        };
        let command = |name: Option<CommandName>| {
            name.map_or("none".into(), |name| format!("CMND={}", name.0))
        };
        let value = or(self.start, 0.0);
        Ok(if let Some(input) = self.follow {
            let rate = positive(self.rate);
            let lag = positive(self.lag);
            let value = self.start.map(|start| start.0);
            (vec![input.0], Signal::Follow { rate, lag, value })
        } else if let Some(input) = self.integrate {
            let scale = or(self.scale, 1.0);
            (vec![input.0], Signal::Integrate { scale, limits: limits()?, value, last_input: None })
        } else if let Some(input) = self.lookup {
            let track = self.keys.ok_or("needs `keys` to look its input up in")?.0;
            (vec![input.0], Signal::Lookup(track.looped(positive(self.wrap).unwrap_or(0.0))))
        } else if let Some(wave) = self.wave {
            let period = positive(self.period).ok_or("needs a `period` in seconds")?;
            let phase = or(self.phase, 0.0);
            let range = range(0.0, 1.0)?;
            (Vec::new(), Signal::Wave { wave, period, phase, range })
        } else if let Some(trigger) = self.timer {
            let duration = positive(self.duration).unwrap_or(f64::INFINITY);
            (vec![trigger.name()], Signal::Timer { trigger, duration, started: None })
        } else if self.toggle.is_some() {
            let range = range(0.0, 1.0)?;
            let start = range.iter().position(|&end| end == or(self.start, range[0]));
            let is_on = start.ok_or("must `start` at its `min` or its `max`")? == 1;
            (vec![command(self.toggle)], Signal::Toggle { range, is_on })
        } else if self.up.is_some() || self.down.is_some() {
            let step = positive(self.step).unwrap_or(1.0);
            let signal = Signal::Step { step, limits: limits()?, value };
            (vec![command(self.up), command(self.down)], signal)
        } else {
            return Err("needs one of `value`, `follow`, `integrate`, `lookup`, `wave`, `timer`, \
                        `toggle`, `up` and `down`");
        })
    }
}

#[test]
fn the_schema_is_current() {
    crate::formats::schema::assert_current::<PluginFile<DatarefTable>>("plugin");
}
