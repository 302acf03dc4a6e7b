//! Operating an aircraft between frames.

use indexmap::IndexMap;

use super::grip::{Grip, GripEffect};
use super::plugin::Phase;
use super::{Half, Playback, Trace, Tracing, Value};
use crate::Error;
use crate::base::spelling::Speller;
use crate::base::text::{SourceLine, quote};
use crate::dataref::{Description, NameParts, Ownership, PublishError, Slot};
use crate::scene::Control;

/// Each of these acts at once. Parts move at the next [`step`](Self::step) or
/// [`update`](crate::scene::Scene::update).
///
/// ```
/// # #[cfg(feature = "scripts")] {
/// use objanim::scene::{Half, Playback, Scene, Startup};
///
/// let mut playback = Playback::new(Scene::open("objs/trainer/Trainer.acf", &Default::default())?);
/// let mut startup = Startup::default();
/// startup.scripts = true;
/// playback.start(&startup)?;
///
/// let switch = playback.scene().control("Beacon", None)?;
/// playback.press(&switch, Half::Positive);
/// playback.release();
/// playback.step(0.5)?;
/// assert_eq!(playback.read("trainer/switches/beacon"), 1.0.into());
/// assert!(startup.log.reports().is_empty());
/// # }
/// # Ok::<(), objanim::Error>(())
/// ```
impl Playback {
    /// The present value of a dataref. A name that nobody supplies reads 0.
    pub fn read(&self, name: &str) -> Value {
        self.world.read(name)
    }

    /// Who owns a dataref, an element, a whole `name[*]` or a `CMND=` command.
    pub(crate) fn describe<'a>(&'a self, name: &'a str) -> Option<Description<'a>> {
        self.world.describe(name.trim_end_matches("[*]"))
    }

    fn is_in_use(&self, name: &str) -> bool {
        let registry = self.scene().registry();
        registry
            .slots_of(name)
            .into_iter()
            .any(|slot| registry.is_wanted(slot) || registry.is_supplied(slot))
    }

    /// Fails, and suggests the name that was meant, unless something publishes, reads or operates
    /// this dataref or `CMND=` command. A mistyped name would read 0 and take no write.
    pub fn require_name(&self, name: &str) -> Result<(), Error> {
        let plain =
            |name: &str| name.trim_start_matches("CMND=").trim_end_matches("[*]").to_owned();
        if self.is_in_use(name)
            || self.describe(name).is_some()
            || self.scene().has_control_of(&plain(name))
            || self.scene().panel().reads(name)
        {
            return Ok(());
        }
        if let Some(doubt) = self.doubt(&plain(name)) {
            return Err(Error::usage(doubt));
        }
        let registry = self.scene().registry();
        let published = registry.published().map(|description| description.name.into());
        let names: Speller = published.chain(registry.names()).collect();
        let nearest = names.suggest(name.trim_end_matches("[*]"));
        let help = nearest.map(|nearest| format!("; did you mean {}?", quote(&plain(nearest))));
        let cause = format!("nothing publishes or reads {}", quote(&plain(name)));
        Err(Error::usage(cause + &help.unwrap_or_default()))
    }

    fn doubt(&self, name: &str) -> Option<String> {
        self.world.lists.xplane.doubt(name).filter(|_| crate::dataref::is_stock(name))
    }

    /// What to say if scripts or objects use a name of the simulator's that a saved copy of its lists cannot judge.
    pub(crate) fn doubt_of_lists(&self) -> Option<String> {
        if !self.world.lists.xplane.is_a_saved_copy() {
            return None;
        }
        let registry = self.scene().registry();
        let has_no_owner = |name: &str| {
            matches!(self.world.ownership(name), None | Some(crate::dataref::Ownership::Nobody))
        };
        let made_up = registry
            .names()
            .filter(|name| registry.publication(name).is_some() && has_no_owner(name));
        let used = self
            .scene()
            .files()
            .flat_map(|file| file.object().references())
            .filter(|used| !used.is_command && has_no_owner(used.name));
        made_up
            .chain(used.map(|used| used.name.into()))
            .find_map(|name| self.doubt(name.trim_start_matches("CMND=")))
    }

    /// Fails if a string is meant for a number, or a number for a string.
    pub fn require_type(&self, name: &str, value: &Value) -> Result<(), Error> {
        let has_known_type = self.describe(name).is_some_and(|description| {
            matches!(description.ownership, Ownership::Simulator | Ownership::Plugin)
        });
        let mismatch = match (self.read(name), value) {
            (Value::Text(_), Value::Number(_)) => "a string, not a number",
            (Value::Number(_), Value::Text(text))
                if has_known_type || self.is_in_use(name) || text.parse::<f64>().is_ok() =>
            {
                "a number, not a string"
            }
            _ => return Ok(()),
        };
        Err(Error::usage(format!("{} holds {mismatch}", quote(name))))
    }

    /// Writes a dataref, or each element of `name[*]`, as a manipulator would: the last writer wins,
    /// the value takes the dataref's type, and the owner hears of it.
    pub fn write(&mut self, name: &str, value: impl Into<Value>) -> Result<(), PublishError> {
        self.operated().write(name, &value.into())
    }

    /// Changes one of the simulator's datarefs as the simulator would, even if it is read-only.
    pub fn simulate(&mut self, name: &str, value: impl Into<Value>) {
        self.operated().simulate(name, &value.into());
    }

    /// Presses a command, and holds it until [`end_command`](Self::end_command).
    pub fn begin_command(&mut self, name: &str) {
        self.fire(name, Phase::Begin);
    }

    /// Lets go of a command.
    pub fn end_command(&mut self, name: &str) {
        self.fire(name, Phase::End);
    }

    fn fire(&mut self, name: &str, phase: Phase) {
        if NameParts::parse(name) != NameParts::Absent {
            let world = self.operated();
            let command = world.scene.registry.supplied_slot(&NameParts::Command(name).to_string());
            world.fire(command, phase);
        }
    }

    /// Presses a control, and holds it until [`release`](Self::release). A control that is still
    /// held is released first.
    pub fn press(&mut self, control: &Control, half: Half) {
        self.release();
        if !control.takes_clicks() {
            return;
        }
        let (grip, effects) = Grip::press(control, half, self.scene().registry());
        self.grip = Some(grip);
        self.apply(effects);
    }

    /// Drags the pressed control to where the pointer is now, measured from the press in parts of
    /// the whole travel: 1 goes from the line's first value to its second. The second number is the
    /// vertical part of a `drag_xy`, or the lift of a lever with detents.
    pub fn drag(&mut self, parts: [f64; 2]) {
        let effects = self.grip.as_mut().map(|grip| grip.drag(parts));
        self.apply(effects.unwrap_or_default());
    }

    /// Lets go of the pressed control, if there is one.
    pub fn release(&mut self) {
        self.release_panel();
        let effects = self.grip.take().map(Grip::release);
        self.apply(effects.unwrap_or_default());
    }

    /// Turns the wheel over a control, forwards if `notches` is positive.
    pub fn wheel(&mut self, control: &Control, notches: i16) {
        if !control.takes_clicks() {
            return;
        }
        let half = if notches > 0 { Half::Positive } else { Half::Negative };
        for _ in 0..notches.unsigned_abs() {
            self.apply(Grip::wheel(control, half, self.scene().registry()));
        }
    }

    /// As in X-Plane, a write to a dataref that is read-only or has no owner is dropped.
    fn apply(&mut self, effects: impl IntoIterator<Item = GripEffect>) {
        for effect in effects {
            match effect {
                GripEffect::Write(name, value) => _ = self.write(&name, value),
                GripEffect::Begin(command) => self.begin_command(&command),
                GripEffect::End(command) => self.end_command(&command),
            }
        }
    }

    /// The pressed control acts for the length of this frame.
    pub(super) fn hold_control(&mut self) {
        let Some(grip) = &self.grip else { return };
        self.apply(grip.hold(self.world.elapsed, self.scene().registry()));
    }

    pub(crate) fn set_tracing(&mut self, tracing: Tracing) {
        self.world.set_tracing(tracing);
    }

    pub(crate) fn not_finite(&self) -> &IndexMap<Slot, (f64, Option<SourceLine>)> {
        &self.world.not_finite
    }

    pub(crate) fn trace(&self) -> &Trace {
        &self.world.trace
    }

    /// What has been traced since the last call.
    pub(crate) fn take_trace(&mut self) -> Trace {
        std::mem::take(&mut self.world.trace)
    }

    /// Makes every later random number of the scripts another one.
    pub(crate) fn skip_random_number(&mut self) {
        self.world.scripts.skip_random_number();
    }
}
