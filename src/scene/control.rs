//! The manipulators of a scene, as things to operate.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

use super::Scene;
use super::panel::Panel;
use crate::base::text::{listed, quote};
use crate::base::{file, spelling};
use crate::obj8::Manipulator;
use crate::{Error, Object};

/// A manipulator of a [`Scene`], which a [`Playback`](crate::scene::Playback) can operate.
#[derive(Debug, Clone)]
pub struct Control {
    path: Arc<Path>,
    object: Arc<Object>,
    /// Those of its lines among the object's statements.
    places: Vec<u32>,
    line: u32,
    kind: &'static str,
    tooltip: String,
    names: Vec<String>,
    takes_clicks: bool,
}

/// How a step names a control: by its tooltip, or else by its dataref or command. Where several
/// have that text, `nth` picks one, counting from 1.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Label {
    pub(crate) text: String,
    pub(crate) nth: Option<usize>,
}

/// Each number is a position in `all`.
#[derive(Debug, Default)]
pub(super) struct Controls {
    all: Vec<Control>,
    /// By a member, and the line of a manipulator in it.
    by_line: HashMap<(usize, u32), usize>,
    /// By the line of an instrument in the `.acf`. These come after the manipulators.
    by_instrument: HashMap<u32, usize>,
    by_tooltip: HashMap<String, Vec<usize>>,
    by_name: HashMap<String, Vec<usize>>,
}

impl Control {
    fn new(
        path: &Path,
        object: &Arc<Object>,
        manipulator: &Manipulator<'_>,
        takes_clicks: bool,
    ) -> Self {
        Self {
            path: path.into(),
            object: Arc::clone(object),
            places: manipulator.places(),
            line: manipulator.statement.line(),
            kind: manipulator.type_name(),
            tooltip: manipulator.tooltip().into(),
            names: manipulator.names(),
            takes_clicks,
        }
    }

    /// It stands for a click on a display that no instrument takes, but a script may.
    pub(crate) fn on_display(path: &Path, description: String) -> Option<Self> {
        let object = Arc::new(Panel::object_with("noop none")?);
        let manipulators = object.manipulators();
        let control = Self::new(path, &object, manipulators.without_panels().next()?, true);
        Some(Self { line: 1, kind: "display", tooltip: description, names: Vec::new(), ..control })
    }

    pub(crate) fn is_instrument(&self) -> bool {
        file::has_extension(&self.path, "acf")
    }

    /// The object's file, or for an instrument the `.acf`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line of its `ATTR_manip_`.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// Its keyword without `ATTR_manip_`, such as `drag_axis`.
    pub fn kind(&self) -> &str {
        self.kind
    }

    /// Its tooltip, which may be empty.
    pub fn tooltip(&self) -> &str {
        &self.tooltip
    }

    /// The datarefs that it writes, or the commands that it fires.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Of an aircraft's objects, only the cockpit takes clicks. Operating another does nothing.
    pub fn takes_clicks(&self) -> bool {
        self.takes_clicks
    }

    pub(crate) fn fires_commands(&self) -> bool {
        self.kind.starts_with("command")
    }

    /// Its names as a registry has them, with `CMND=` before a command.
    pub(crate) fn keys(&self) -> impl Iterator<Item = String> {
        let prefix = if self.fires_commands() { "CMND=" } else { "" };
        self.names.iter().map(move |name| format!("{prefix}{name}"))
    }

    pub(crate) fn manipulator(&self) -> Manipulator<'_> {
        self.object.manipulator(&self.places)
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.line == other.line && self.path == other.path
    }
}

impl Controls {
    /// As in X-Plane, identical lines are one control. It is the cockpit's, if that has them.
    fn new(scene: &Scene) -> Self {
        let members = scene.members();
        let mut found = Vec::new();
        for (number, member) in
            members.iter().enumerate().filter(|(_, member)| !member.is_never_drawn)
        {
            for manipulator in member.object().manipulators().without_panels() {
                let lines = [&manipulator.statement].into_iter().chain(&manipulator.modifiers);
                found.push((
                    number,
                    manipulator.clone(),
                    Vec::from_iter(lines.map(ToString::to_string)),
                ));
            }
        }
        let clickable = found.iter().filter(|(number, ..)| members[*number].takes_clicks());
        let clickable = HashSet::<_>::from_iter(clickable.map(|(_, _, text)| text));

        let mut controls = Self::default();
        let mut seen = IndexSet::new();
        for (number, manipulator, text) in &found {
            let member = &members[*number];
            if !member.takes_clicks() && clickable.contains(text) {
                continue;
            }
            let (position, is_new) = seen.insert_full(text);
            controls.by_line.insert((*number, manipulator.statement.line()), position);
            if is_new {
                controls.add(Control::new(
                    member.path(),
                    &member.object,
                    manipulator,
                    member.takes_clicks(),
                ));
            }
        }
        if let Some(aircraft) = scene.aircraft() {
            for (line, object) in scene.instrument_objects() {
                let object = Arc::new(object);
                for manipulator in object.manipulators().without_panels() {
                    controls.by_instrument.insert(line, controls.all.len());
                    controls.add(Control {
                        line,
                        ..Control::new(&aircraft.path, &object, manipulator, true)
                    });
                }
            }
        }
        controls
    }

    fn add(&mut self, control: Control) {
        for name in IndexSet::<_>::from_iter(&control.names) {
            self.by_name.entry(name.clone()).or_default().push(self.all.len());
        }
        self.by_tooltip.entry(control.tooltip.trim().into()).or_default().push(self.all.len());
        self.all.push(control);
    }

    fn labelled(&self, label: &str) -> Vec<&Control> {
        let positions = self.by_tooltip.get(label.trim()).or(self.by_name.get(label));
        positions.into_iter().flatten().map(|&position| &self.all[position]).collect()
    }
}

impl Scene {
    fn control_index(&self) -> &Controls {
        self.controls.get_or_init(|| Controls::new(self))
    }

    /// Its manipulators in file order, and then the instruments that take clicks. As in X-Plane, identical lines are one control.
    pub fn controls(&self) -> Vec<Control> {
        self.control_index().all.clone()
    }

    /// The position among [`controls`](Self::controls) of a member's manipulator.
    pub(crate) fn control_at(&self, member: usize, line: u32) -> Option<usize> {
        self.control_index().by_line.get(&(member, line)).copied()
    }

    pub(super) fn instrument_control(&self, line: u32) -> Option<&Control> {
        let controls = self.control_index();
        Some(&controls.all[*controls.by_instrument.get(&line)?])
    }

    /// Whether a control writes this dataref, or fires this command.
    pub(crate) fn has_control_of(&self, name: &str) -> bool {
        self.control_index().by_name.contains_key(name)
    }

    pub(crate) fn label(&self, control: &Control) -> Label {
        let tooltip = Some(control.tooltip().trim()).filter(|tooltip| !tooltip.is_empty());
        let text = tooltip.or(control.names().first().map(String::as_str)).unwrap_or_default();
        let namesakes = self.control_index().labelled(text);
        let position = namesakes.iter().position(|other| other.is_same(control));
        let nth = if namesakes.len() > 1 { position.map(|at| at + 1) } else { None };
        Label { text: text.into(), nth }
    }

    /// The control with this tooltip, or else with this dataref or command. Where several have it,
    /// `nth` picks one, counting from 1. It is an error if the control takes no clicks.
    pub fn control(&self, label: &str, nth: Option<usize>) -> Result<Control, Error> {
        let controls = self.control_index();
        let found = controls.labelled(label);
        let place = |control: &Control| format!("{}:{}", control.path.display(), control.line);
        let control = match (&found[..], nth) {
            ([], _) => {
                let tooltips = controls.all.iter().map(Control::tooltip);
                let nearest =
                    spelling::find("control", label, tooltips.filter(|text| !text.is_empty()));
                return Err(nearest.err().unwrap_or_else(|| Error::invalid("no control")));
            }
            (&[only], None) => only,
            (&[first, second, ..], None) if second.is_instrument() && !first.is_instrument() => {
                first
            }
            (_, Some(nth)) if (1..=found.len()).contains(&nth) => found[nth - 1],
            _ => {
                return Err(Error::invalid(format!(
                    "{} names the controls at {}; pick one with `nth`, from 1 to {}",
                    quote(label),
                    listed(found.iter().copied().map(place)),
                    found.len()
                )));
            }
        };
        if !control.takes_clicks {
            let label = quote(label);
            let place = place(control);
            return Err(Error::invalid(format!(
                "{label} at {place} is not in the cockpit object, so it takes no clicks"
            )));
        }
        Ok(control.clone())
    }
}
