//! Carries out a test's steps on an aircraft.

use toml::Spanned;

use super::step::{Step, Values};
use super::trial::Failure;
use crate::dataref::{Name, PublishError, is_under};
use crate::scene::{Playback, Value};
use crate::spelling::Speller;
use crate::text::{quote, rounded};

/// The most frames of one test.
const MOST_FRAMES: f64 = 1e6;
/// Numbers match within this part of their size, or of 1.
const TOLERANCE: f64 = 1e-4;

pub(super) struct Flight {
    pub(super) playback: Playback,
    pub(super) fps: f64,
    pub(super) frames: f64,
    pub(super) failures: Vec<Failure>,
}

fn shown(value: &Value) -> String {
    match value {
        Value::Number(number) => rounded(*number, 6),
        Value::Text(text) => format!("{text:?}"),
    }
}

impl Flight {
    /// An error is a step that cannot be done, which stops the test.
    pub(super) fn take(&mut self, step: &Spanned<Step>) -> Result<(), Failure> {
        match step.get_ref() {
            Step::Operate { label, nth, gesture, hold, while_held } => {
                let control = self.playback.scene().control(label, *nth);
                let control =
                    control.map_err(|error| Failure::new(step, "one control", error.message()))?;
                self.playback.begin_gesture(&control, *gesture);
                self.pass(step, hold * self.fps)?;
                self.expect_all(while_held);
                self.playback.release();
            }
            Step::Command { name, begins, ends } => {
                self.require_known(step, &Name::Command(name).to_string())?;
                if *begins {
                    self.playback.begin_command(name);
                }
                if *ends {
                    self.playback.end_command(name);
                }
            }
            Step::Write(values) => {
                for (name, value) in values.entries() {
                    self.require_known(&name, name.get_ref())?;
                    let present = self.playback.read(name.get_ref());
                    let is_published =
                        self.playback.scene().registry().publication(name.get_ref()).is_some();
                    if is_published
                        && std::mem::discriminant(&present) != std::mem::discriminant(&value)
                    {
                        return Err(Failure::new(
                            &name,
                            format!("a value of the dataref's type, such as {}", shown(&present)),
                            shown(&value),
                        ));
                    }
                    if let Err(error @ PublishError::Unpublished { .. }) =
                        self.playback.write(name.get_ref(), value)
                    {
                        return Err(Failure::new(
                            &name,
                            "a dataref with an owner",
                            format!("{error}; `set` and `sim` need none"),
                        ));
                    }
                }
            }
            Step::Sim(values) => {
                self.require_simulated(values)?;
                for (name, value) in values.entries() {
                    self.playback.simulate(name.get_ref(), value);
                }
            }
            Step::Frames(frames) => self.pass(step, f64::from(*frames))?,
            Step::Seconds(seconds) => self.pass(step, seconds * self.fps)?,
            Step::Expect(values) => self.expect_all(values),
        }
        Ok(())
    }

    /// A part of a frame counts as a whole one.
    fn pass(&mut self, step: &Spanned<Step>, frames: f64) -> Result<(), Failure> {
        let end = self.frames + (frames - 1e-6).ceil();
        if end > MOST_FRAMES {
            return Err(Failure::new(
                step,
                format!("at most {MOST_FRAMES} frames in a test"),
                format!("{end}"),
            ));
        }
        while self.frames < end {
            self.frames += 1.0;
            let stepped = self.playback.step(self.frames / self.fps);
            stepped.map_err(|error| Failure::new(step, "a frame", error.to_string()))?;
        }
        Ok(())
    }

    fn expect_all(&mut self, values: &Values) {
        for (name, expected) in values.entries() {
            self.failures.extend(self.expect(&name, &expected).err());
        }
    }

    fn expect(&self, name: &Spanned<String>, expected: &Value) -> Result<(), Failure> {
        let wanted = format!("{} = {}", name.get_ref(), shown(expected));
        let unknown = |failure: Failure| Failure { expected: wanted.clone(), ..failure };
        self.require_known(name, name.get_ref()).map_err(unknown)?;
        if name.get_ref().ends_with("[*]") {
            return Err(Failure::new(
                name,
                wanted,
                "`[*]` only gives values; expect a list, as in [1, 1]",
            ));
        }
        let actual = self.playback.read(name.get_ref());
        let matches = match (expected, &actual) {
            (Value::Number(expected), Value::Number(actual)) => {
                (expected - actual).abs() <= TOLERANCE * expected.abs().max(1.0)
            }
            _ => *expected == actual,
        };
        if matches {
            return Ok(());
        }
        let registry = self.playback.scene().registry();
        let has_owner =
            registry.find(name.get_ref()).is_some_and(|slot| registry.is_supplied(slot))
                || registry.publication(name.get_ref()).is_some()
                || self.playback.is_simulated(name.get_ref());
        let hint = if has_owner {
            ""
        } else {
            ", since nobody publishes it; a script needs `scripts = true`"
        };
        Err(Failure::new(name, wanted, shown(&actual) + hint))
    }

    /// A mistyped name would read 0 and take no write, and so make a test pass for no reason.
    fn require_known<T>(&self, at: &Spanned<T>, name: &str) -> Result<(), Failure> {
        let checked = self.playback.require_name(name);
        checked.map_err(|error| Failure::new(at, "a name that is in use", error.message()))
    }

    /// A name outside `sim/` stands for one of a plugin that is not there.
    pub(super) fn require_simulated(&self, values: &Values) -> Result<(), Failure> {
        let published = std::cell::OnceCell::<Speller>::new();
        for (name, _) in values.entries() {
            let registry = self.playback.scene().registry();
            let described = registry.find(name.get_ref()).and_then(|slot| registry.describe(slot));
            if let Some(description) = described.or(registry.publication(name.get_ref())) {
                let actual = format!(
                    "{} belongs to {}; use `write`",
                    quote(name.get_ref()),
                    description.owner
                );
                return Err(Failure::new(&name, "a dataref of the simulator", actual));
            }
            let names = || registry.published().map(|description| description.name).collect();
            if !is_under(name.get_ref(), "sim")
                && let Some(nearest) = published.get_or_init(names).within(name.get_ref(), 2)
            {
                return Err(Failure::new(
                    &name,
                    "a dataref of the simulator",
                    format!("this looks like a slip for {}, which takes a `write`", quote(nearest)),
                ));
            }
            if is_under(name.get_ref(), "sim") && !self.playback.is_simulated(name.get_ref()) {
                return Err(Failure::new(
                    &name,
                    "a dataref of the simulator",
                    format!("X-Plane has no {}", quote(name.get_ref())),
                ));
            }
        }
        Ok(())
    }
}
