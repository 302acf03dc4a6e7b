//! One thing that is done to an aircraft, or expected of it.
//!
//! A step is read from a test, recorded in the viewer or found by `wiring`. It prints as a test
//! file has it, and a [`Playback`] performs it.

mod expect;
mod perform;
mod read;

use std::fmt;

use serde::Deserialize;

pub use self::expect::Expected;
pub use self::perform::Failure;
use super::{Gesture, Half, PanelSpot, Playback, Value};
use crate::formats::toml_file::{Spanned, string};
use crate::project::State;
use crate::scene::Label;

/// The keys of a step whose value is a command.
pub(crate) const COMMAND_KEYS: [&str; 4] = ["press", "begin", "end", "fired"];

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "read::StepTable"))]
#[serde(try_from = "read::StepTable")]
pub(crate) enum Step {
    /// Presses a control, does the gesture, lets `hold` seconds pass and releases it.
    Operate {
        label: Label,
        gesture: Gesture,
        hold: f64,
        /// What is expected just before the release.
        while_held: Expectations,
    },
    /// Begins a command, lets `hold` seconds pass and ends it.
    Press {
        name: String,
        hold: f64,
        while_held: Expectations,
    },
    Begin(String),
    End(String),
    Write(NamedValues),
    Sim(NamedValues),
    Frames(u32),
    Seconds(f64),
    Expect(Expectations),
    /// Lets time pass until all hold, for `timeout` seconds at most.
    Until {
        values: Expectations,
        timeout: f64,
    },
    Fired(String),
    /// As `Operate`, at a spot of a display. A drag is in pixels.
    OperatePanel {
        spot: PanelSpot,
        gesture: Gesture,
        hold: f64,
        while_held: Expectations,
    },
    /// A text on the panel holds this.
    Shows(String),
    /// The simulator begins another flight, with the scripts still loaded.
    NewFlight(State),
    /// A test file puts the steps of this sequence in its place.
    Do(String),
}

/// Names, each with its place in a test file and a value.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct NamedValues<T = Value>(pub(crate) Vec<(Spanned<String>, T)>);

pub(crate) type Expectations = NamedValues<Expected>;

impl<T> Default for NamedValues<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl Step {
    pub(crate) fn operate(label: Label, gesture: Gesture, hold: f64) -> Self {
        Self::Operate { label, gesture, hold, while_held: NamedValues::default() }
    }

    fn expectations(&self) -> &[(Spanned<String>, Expected)] {
        match self {
            Self::Expect(values)
            | Self::Until { values, .. }
            | Self::Operate { while_held: values, .. }
            | Self::OperatePanel { while_held: values, .. }
            | Self::Press { while_held: values, .. } => &values.0,
            _ => &[],
        }
    }

    pub(crate) fn operate_panel(spot: PanelSpot, gesture: Gesture, hold: f64) -> Self {
        Self::OperatePanel { spot, gesture, hold, while_held: Expectations::default() }
    }

    /// A few words on what the hand does in it, if anything.
    pub(crate) fn in_words(&self) -> Option<String> {
        Some(match self {
            Self::Operate { label, gesture, .. } => format!("{} {}", gesture.verb(), label.text),
            Self::OperatePanel { spot, gesture, .. } => {
                format!(
                    "{} {} at {}, {}",
                    gesture.verb(),
                    spot.display(),
                    spot.pixel[0],
                    spot.pixel[1]
                )
            }
            Self::Begin(name) => format!("press {name}"),
            Self::Write(values) => format!("write {}", values.0[0].0),
            _ => return None,
        })
    }

    /// Whether it can find something wrong.
    pub(crate) fn expects(&self) -> bool {
        !self.expectations().is_empty() || matches!(self, Self::Fired(_) | Self::Shows(_))
    }

    /// How many frames pass in it at most.
    pub(crate) fn frames(&self, playback: &Playback) -> usize {
        match *self {
            Self::Frames(frames) => frames as usize,
            Self::Seconds(seconds)
            | Self::Operate { hold: seconds, .. }
            | Self::OperatePanel { hold: seconds, .. }
            | Self::Press { hold: seconds, .. }
            | Self::Until { timeout: seconds, .. } => playback.frames_in(seconds),
            _ => 0,
        }
    }
}

impl Gesture {
    /// As a step has it.
    pub(crate) fn verb(self) -> &'static str {
        match self {
            Self::Click(_) => "click",
            Self::Drag(_) => "drag",
            Self::Wheel(_) => "wheel",
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = Vec::new();
        match self {
            Self::Operate { label, gesture, .. } => {
                fields.push(format!("{} = {}", gesture.verb(), string(&label.text)));
                fields.extend(label.nth.map(|nth| format!("nth = {nth}")));
                fields.extend(match gesture {
                    Gesture::Click(Half::Positive) => None,
                    Gesture::Click(Half::Negative) => Some("by = -1".into()),
                    Gesture::Drag([along, 0.0]) => Some(format!("by = {along}")),
                    Gesture::Drag([along, across]) => Some(format!("by = [{along}, {across}]")),
                    Gesture::Wheel(notches) => Some(format!("by = {notches}")),
                });
            }
            Self::Press { name, .. } => fields.push(format!("press = {}", string(name))),
            Self::Begin(name) => fields.push(format!("begin = {}", string(name))),
            Self::End(name) => fields.push(format!("end = {}", string(name))),
            Self::Fired(name) => fields.push(format!("fired = {}", string(name))),
            Self::Shows(text) => fields.push(format!("shows = {}", string(text))),
            Self::OperatePanel { spot: PanelSpot { pixel: [x, y], window }, gesture, .. } => {
                fields.push(format!("{}_panel = [{x}, {y}]", gesture.verb()));
                fields.extend(window.as_ref().map(|name| format!("window = {}", string(name))));
                match gesture {
                    Gesture::Drag([across, up]) => fields.push(format!("by = [{across}, {up}]")),
                    Gesture::Wheel(notches) => fields.push(format!("by = {notches}")),
                    Gesture::Click(_) => {}
                }
            }
            Self::NewFlight(state) => fields.push(format!("new_flight = {}", string(state.name()))),
            Self::Do(name) => fields.push(format!("do = {}", string(name))),
            Self::Until { values, timeout } => {
                fields.push(format!("until = {values}, timeout = {timeout}"))
            }
            Self::Write(values) => fields.push(format!("write = {values}")),
            Self::Sim(values) => fields.push(format!("sim = {values}")),
            Self::Frames(frames) => fields.push(format!("frames = {frames}")),
            Self::Seconds(seconds) => fields.push(format!("seconds = {seconds}")),
            Self::Expect(values) => fields.push(format!("expect = {values}")),
        }
        if let Self::Operate { hold, while_held, .. }
        | Self::Press { hold, while_held, .. }
        | Self::OperatePanel { hold, while_held, .. } = self
        {
            fields.extend((*hold > 0.0).then(|| format!("hold = {hold}")));
            fields.extend((!while_held.0.is_empty()).then(|| format!("while_held = {while_held}")));
        }
        write!(f, "{{ {} }}", fields.join(", "))
    }
}

impl<'a, T: From<Value>> FromIterator<(&'a str, Value)> for NamedValues<T> {
    fn from_iter<I: IntoIterator<Item = (&'a str, Value)>>(values: I) -> Self {
        Self(
            values
                .into_iter()
                .map(|(name, value)| (Spanned::new(0..0, name.into()), value.into()))
                .collect(),
        )
    }
}

impl<T: Clone + Into<Expected>> fmt::Display for NamedValues<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = |(name, value): &(Spanned<String>, T)| {
            format!("{} = {}", string(name.get_ref()), value.clone().into())
        };
        write!(f, "{{ {} }}", Vec::from_iter(self.0.iter().map(entry)).join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_prints_as_it_is_read() {
        for text in [
            r#"{ click = "A \"B\"", nth = 2, by = -1, hold = 0.5, while_held = { "a/b" = 1 } }"#,
            r#"{ drag = "Lever", by = [0.25, 1] }"#,
            r#"{ wheel = "Knob", by = -3 }"#,
            r#"{ press = "a/horn" }"#,
            r#"{ press = "a/starter", hold = 6, while_held = { "a/rpm" = { min = 100 } } }"#,
            r#"{ until = { "a/b" = { max = 2 }, "a/c" = { min = 1, max = 2 } }, timeout = 5 }"#,
            r#"{ expect = { "a/rpm" = { near = 800, within = 50 } } }"#,
            r#"{ fired = "a/horn" }"#,
            r#"{ click_panel = [185, 100.5], hold = 1 }"#,
            r#"{ drag_panel = [1, 2], window = "MCDU", by = [30, -4] }"#,
            r#"{ wheel_panel = [1, 2], by = -2 }"#,
            r#"{ shows = "118.90" }"#,
            r#"{ new_flight = "cold" }"#,
            r#"{ do = "start" }"#,
            r#"{ end = "a/horn" }"#,
            r#"{ write = { "a/b[1]" = -2.5, "a/c" = "ON", "a/d" = 1e300 } }"#,
        ] {
            let read: indexmap::IndexMap<String, Step> =
                toml::from_str(&format!("step = {text}")).unwrap();
            assert_eq!(read["step"].to_string(), text);
        }
    }
}
