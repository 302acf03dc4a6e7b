//! Reads the TOML form of a step.

use indexmap::IndexMap;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Expectations, NamedValues, Step};
use crate::formats::toml_file::{Amount, CommandName, Finite, OneOrList, PlainOr, Spanned};
use crate::project::State;
use crate::scene::Label;
use crate::sim::{Gesture, Half, PanelSpot, Value};

/// In seconds.
const USUAL_TIMEOUT: f64 = 60.0;

struct ValueVisitor;

impl Visitor<'_> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a number or a string")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
        Ok((number as f64).into())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        Finite::try_from(number).map(|number| number.0.into()).map_err(E::custom)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        Ok((number as f64).into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(ValueVisitor)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for NamedValues<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut values = Vec::new();
        for (name, written) in IndexMap::<Spanned<String>, OneOrList<T>>::deserialize(from)? {
            match written {
                OneOrList::One(value) => values.push((name, value)),
                OneOrList::List(elements) => {
                    for (index, value) in elements.into_iter().enumerate() {
                        values.push((Spanned::new(name.span(), format!("{name}[{index}]")), value));
                    }
                }
            }
        }
        Ok(Self(values))
    }
}

#[cfg(test)]
crate::formats::schema::written_as!(Value, f64, String);
#[cfg(test)]
crate::formats::schema::written_as!(NamedValues<T>, IndexMap<String, OneOrList<T>>);

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a step such as { frames = 1 }")]
pub(super) struct StepTable {
    click: Option<String>,
    drag: Option<String>,
    wheel: Option<String>,
    press: Option<CommandName>,
    begin: Option<CommandName>,
    end: Option<CommandName>,
    write: Option<NamedValues>,
    sim: Option<NamedValues>,
    frames: Option<u32>,
    seconds: Option<Amount>,
    expect: Option<Expectations>,
    until: Option<Expectations>,
    click_panel: Option<[Finite; 2]>,
    drag_panel: Option<[Finite; 2]>,
    wheel_panel: Option<[Finite; 2]>,
    shows: Option<String>,
    fired: Option<CommandName>,
    new_flight: Option<State>,
    #[serde(rename = "do")]
    sequence: Option<String>,

    by: Option<PlainOr<Finite, [Finite; 2]>>,
    nth: Option<usize>,
    window: Option<String>,
    hold: Option<Amount>,
    while_held: Option<Expectations>,
    timeout: Option<Amount>,
}

impl TryFrom<StepTable> for Step {
    type Error = &'static str;

    fn try_from(table: StepTable) -> Result<Self, Self::Error> {
        let by = table.by.map(|by| match by {
            PlainOr::Plain(along) => [along.0, 0.0],
            PlainOr::Other(both) => both.map(|part| part.0),
        });
        let [first, second] = by.unwrap_or([1.0, 0.0]);
        if table.drag.is_none() && table.drag_panel.is_none() && second != 0.0 {
            return Err("only a `drag` takes two numbers for `by`");
        }
        if table.click.is_some() && first.abs() != 1.0 {
            return Err("`by` of a click is 1 for the positive half, or -1 for the negative half");
        }
        if (table.wheel.is_some() || table.wheel_panel.is_some())
            && (first.fract() != 0.0 || first.abs() > 1000.0)
        {
            return Err("`by` of a wheel is a whole number of notches, from -1000 to 1000");
        }
        if table.until.is_none() && table.timeout.is_some() {
            return Err("`timeout` goes with `until`");
        }
        let hold = Amount::or(table.hold, 0.0);
        let while_held = table.while_held.clone().unwrap_or_default();
        let operate = |label: Option<String>, gesture| {
            label.map(|text| Self::Operate {
                label: Label { text, nth: table.nth },
                gesture,
                hold,
                while_held: while_held.clone(),
            })
        };
        let on_panel = |pixel: Option<[Finite; 2]>, gesture| {
            pixel.map(|pixel| Self::OperatePanel {
                spot: PanelSpot {
                    pixel: pixel.map(|part| part.0 as f32),
                    window: table.window.clone(),
                },
                gesture,
                hold,
                while_held: while_held.clone(),
            })
        };
        let steps = [
            operate(
                table.click,
                Gesture::Click(if first > 0.0 { Half::Positive } else { Half::Negative }),
            ),
            operate(table.drag, Gesture::Drag([first, second])),
            operate(table.wheel, Gesture::Wheel(first as i16)),
            on_panel(table.click_panel, Gesture::Click(Half::Positive)),
            on_panel(table.drag_panel, Gesture::Drag([first, second])),
            on_panel(table.wheel_panel, Gesture::Wheel(first as i16)),
            table.shows.map(Self::Shows),
            table.press.map(|name| Self::Press { name: name.0, hold, while_held }),
            table.begin.map(|name| Self::Begin(name.0)),
            table.end.map(|name| Self::End(name.0)),
            table.write.map(Self::Write),
            table.sim.map(Self::Sim),
            table.frames.map(Self::Frames),
            table.seconds.map(|seconds| Self::Seconds(seconds.0)),
            table.expect.map(Self::Expect),
            table.until.map(|values| Self::Until {
                values,
                timeout: Amount::or(table.timeout, USUAL_TIMEOUT),
            }),
            table.fired.map(|name| Self::Fired(name.0)),
            table.new_flight.map(Self::NewFlight),
            table.sequence.map(Self::Do),
        ];
        let mut steps = steps.into_iter().flatten();
        let (Some(step), None) = (steps.next(), steps.next()) else {
            return Err(
                "a step has exactly one of `click`, `drag`, `wheel`, `click_panel`, `drag_panel`, `wheel_panel`, `press`, `begin`, `end`, `write`, `sim`, `frames`, `seconds`, `expect`, `until`, `fired`, `shows`, `new_flight` and `do`",
            );
        };
        let is_on_control = matches!(step, Self::Operate { .. });
        let is_on_panel = matches!(step, Self::OperatePanel { .. });
        let takes_by = is_on_control || is_on_panel && table.click_panel.is_none();
        if by.is_some() && !takes_by || table.nth.is_some() && !is_on_control {
            return Err(
                "`by` and `nth` go with `click`, `drag` and `wheel`, and `by` also with `drag_panel` and `wheel_panel`",
            );
        }
        if table.window.is_some() && !is_on_panel {
            return Err("`window` goes with `click_panel`, `drag_panel` and `wheel_panel`");
        }
        let holds = is_on_control || is_on_panel || matches!(step, Self::Press { .. });
        if !holds && (table.hold.is_some() || table.while_held.is_some()) {
            return Err(
                "`hold` and `while_held` go with `click`, `drag`, `wheel` and `press`, also on the panel",
            );
        }
        Ok(step)
    }
}
