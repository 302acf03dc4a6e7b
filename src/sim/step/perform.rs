//! Carries out a step, and says what was not as it expects.

use serde::Serialize;

use super::{NamedValues, Step};
use crate::base::spelling::Speller;
use crate::base::text::quote;
use crate::dataref::{NameParts, PublishError, is_stock, is_under};
use crate::formats::toml_file::Spanned;
use crate::obj8::Statement;
use crate::scene::Member;
use crate::scene::panel::PANEL;
use crate::sim::{Gesture, PanelSpot, Playback};

/// For a failure of a whole step, whose place only its test knows.
pub(super) fn no_place() -> Spanned<()> {
    Spanned::new(0..0, ())
}

/// An expectation that was not met.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// Where the expectation stands in the test file, in bytes.
    #[serde(skip)]
    pub(crate) offset: usize,
    /// The line of the test file that holds the expectation.
    pub line: u32,
    /// The text of that line.
    pub source: String,
    /// What should have been, in words.
    pub expected: String,
    /// What was.
    pub actual: String,
    /// The line of an object or a script that it is about, as `file:line: text`.
    pub see: Option<String>,
}

impl Failure {
    pub(crate) fn new<T>(
        at: &Spanned<T>,
        expected: impl Into<String>,
        actual: impl Into<String>,
    ) -> Self {
        let expected = expected.into();
        let actual = actual.into();
        Self {
            offset: at.span().start,
            line: 0,
            source: String::new(),
            expected,
            actual,
            see: None,
        }
    }

    pub(crate) fn see(self, member: &Member, statement: Statement<'_>) -> Self {
        let see = format!("{}:{}: {statement}", member.path().display(), statement.line());
        Self { see: Some(see), ..self }
    }
}

impl Playback {
    /// Returns the expectations that were not met. An error is a step that cannot be done.
    pub(crate) fn perform(&mut self, step: &Step) -> Result<Vec<Failure>, Failure> {
        self.begin(step)?;
        for _ in 0..step.frames(self) {
            if matches!(step, Step::Until { .. }) && self.unmet(step).is_empty() {
                break;
            }
            self.next_frame()
                .map_err(|error| Failure::new(&no_place(), "a frame", error.to_string()))?;
        }
        let mut failures = self.unmet(step);
        match step {
            Step::Shows(text) => failures.extend(self.expect_shown(text).err()),
            Step::Fired(command) => failures.extend(self.expect_fired(command).err()),
            Step::Until { timeout, .. } => {
                for failure in &mut failures {
                    failure.expected += &format!(" within {timeout} s");
                }
            }
            _ => {}
        }
        self.end(step);
        Ok(failures)
    }

    fn unmet(&self, step: &Step) -> Vec<Failure> {
        let failure = |(name, expected): &(Spanned<String>, _)| {
            Some(Failure {
                offset: name.span().start,
                ..self.expect(name.get_ref(), expected).err()?
            })
        };
        step.expectations().iter().filter_map(failure).collect()
    }

    /// Lets go of what a step holds.
    pub(in crate::sim) fn end(&mut self, step: &Step) {
        match step {
            Step::Press { name, .. } => self.end_command(name),
            _ => self.release(),
        }
    }

    /// Does what a step does before time passes.
    pub(in crate::sim) fn begin(&mut self, step: &Step) -> Result<(), Failure> {
        match step {
            Step::Operate { label, gesture, .. } => {
                let control = self.scene().control(&label.text, label.nth);
                let control = control
                    .map_err(|error| Failure::new(&no_place(), "one control", error.message()))?;
                self.begin_gesture(&control, *gesture);
            }
            Step::Press { name, .. } | Step::Begin(name) => {
                self.require_known(&no_place(), &NameParts::Command(name).to_string())?;
                self.begin_command(name);
            }
            Step::OperatePanel { spot, gesture, .. } => {
                let is_taken = match *gesture {
                    Gesture::Wheel(notches) => self.wheel_panel(spot, notches),
                    _ => self.press_panel(spot),
                };
                if !is_taken {
                    return Err(self.nothing_at(spot));
                }
                if let Gesture::Drag(by) = *gesture {
                    self.drag_panel([0, 1].map(|axis| spot.pixel[axis] + by[axis] as f32));
                }
            }
            Step::End(name) => {
                self.require_known(&no_place(), &NameParts::Command(name).to_string())?;
                self.end_command(name);
            }
            Step::Until { values, .. } => {
                for (name, _) in &values.0 {
                    self.require_known(name, name.get_ref())?;
                }
            }
            Step::Write(values) => {
                for (at, value) in &values.0 {
                    let name = at.get_ref();
                    self.require_known(at, name)?;
                    let typed = self.require_type(name, value);
                    typed.map_err(|error| {
                        Failure::new(at, "a value of the dataref's type", error.message())
                    })?;
                    if let Err(error @ PublishError::Unpublished { .. }) =
                        self.write(name, value.clone())
                    {
                        let actual = format!("{error}; `set` and `sim` need none");
                        return Err(Failure::new(at, "a dataref with an owner", actual));
                    }
                }
            }
            Step::Sim(values) => {
                self.require_simulated(values)?;
                for (name, value) in &values.0 {
                    self.simulate(name.get_ref(), value.clone());
                }
            }
            Step::NewFlight(state) => self.start_new_flight(*state),
            Step::Frames(_)
            | Step::Seconds(_)
            | Step::Expect(_)
            | Step::Fired(_)
            | Step::Shows(_)
            | Step::Do(_) => {}
        }
        Ok(())
    }

    /// Why nothing has taken the mouse at a spot.
    pub fn nothing_at(&mut self, spot: &PanelSpot) -> Failure {
        self.draw_panel();
        let displays = self.scene().displays();
        let windows =
            Vec::from_iter(displays.keys().filter(|name| *name != PANEL).map(|name| quote(name)));
        let actual = match (displays.get(spot.display()), &spot.window) {
            (Some(list), _) => {
                format!("none there, on a display of {} by {} pixels", list.size.x, list.size.y)
            }
            (None, None) => "no panel".into(),
            (None, Some(_)) if windows.is_empty() => "no windows".into(),
            (None, Some(_)) => format!("only the windows {}", windows.join(", ")),
        };
        Failure::new(&no_place(), "an instrument or a component that takes the mouse", actual)
    }

    /// A mistyped name would read 0 and take no write, and so make a test pass for no reason.
    fn require_known<T>(&self, at: &Spanned<T>, name: &str) -> Result<(), Failure> {
        self.require_name(name)
            .map_err(|error| Failure::new(at, "a name that is in use", error.message()))
    }

    /// A name outside the simulator's stands for one of a plugin that is not there.
    pub(crate) fn require_simulated(&self, values: &NamedValues) -> Result<(), Failure> {
        for (at, _) in &values.0 {
            let name = at.get_ref();
            let published =
                || Speller::from_iter(self.scene().registry().published().map(|owned| owned.name));
            let actual = match self.describe(name) {
                Some(owned) if owned.is_plugins() => {
                    format!("{} belongs to {}; use `write`", quote(name), owned.owner)
                }
                None if is_stock(name) => self.world.lists.xplane.lacks("dataref", name),
                _ if is_under(name, "sim") => continue,
                _ => match published().within(name, 2) {
                    Some(nearest) => format!(
                        "this looks like a slip for {}, which takes a `write`",
                        quote(nearest)
                    ),
                    None => continue,
                },
            };
            return Err(Failure::new(at, "a dataref of the simulator", actual));
        }
        Ok(())
    }
}
