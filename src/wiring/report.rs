//! What was seen of each control, with a verdict.

use std::collections::HashSet;
use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;

use super::observation::{Attempt, Observation};
use crate::dataref::split_index;
use crate::obj8::Role;
use crate::plugin::simulator::Simulator;
use crate::scene::{Connections, Control, Link, State, Value};
use crate::script::{SourceLine, Usage};
use crate::text::quote;
use crate::{Error, ErrorKind};

/// From the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&'static str")]
pub(crate) enum Verdict {
    /// Its command or dataref leads nowhere.
    Dead,
    /// Operating it makes a script fail.
    Fails,
    /// It leads nowhere here, but something that was not run may supply it.
    Unverified,
    NoEffectSeen,
    /// It fires a command of the simulator's that the stand-in does not imitate, or plays a sound.
    LeftToSimulator,
    Works,
    /// It is only meant to take clicks, or to pass them to a device.
    Passive,
}

impl From<Verdict> for &'static str {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Dead => "dead",
            Verdict::Fails => "fails",
            Verdict::Unverified => "unverified",
            Verdict::NoEffectSeen => "no_effect_seen",
            Verdict::LeftToSimulator => "left_to_simulator",
            Verdict::Works => "works",
            Verdict::Passive => "passive",
        }
    }
}

/// A line of a file, which is spelt from the aircraft's folder.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Place {
    pub(crate) path: String,
    pub(crate) line: u32,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct ControlReport {
    pub(crate) object: String,
    pub(crate) line: u32,
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) tooltip: String,
    pub(crate) names: Vec<String>,
    /// Each of its names leads to the simulator or to a script.
    pub(crate) handled: bool,
    pub(crate) changes: Vec<String>,
    pub(crate) moves: bool,
    pub(crate) verdict: Verdict,
    /// The state in which its changes and its parts were seen.
    pub(crate) state: State,
    /// Why it has that verdict, unless it works.
    pub(crate) reason: Option<String>,
    /// The handlers of its commands. For a dataref, its write handler, or else the lines that read it.
    pub(crate) handlers: Vec<Place>,
    pub(crate) values: Vec<ValueChange>,
    pub(crate) parts: Vec<PartChange>,
    #[serde(skip)]
    pub(crate) fires_commands: bool,
    #[serde(skip)]
    pub(super) control: Control,
    #[serde(skip)]
    pub(super) attempts: Vec<Attempt>,
    #[serde(skip)]
    pub(super) first_frame: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct ValueChange {
    pub(crate) name: String,
    pub(crate) from: Option<f64>,
    pub(crate) to: Value,
    pub(crate) by: Option<Place>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PartChange {
    #[serde(flatten)]
    pub(crate) at: Place,
    pub(crate) role: Role,
    pub(crate) amount: f64,
    pub(crate) description: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct ScriptError {
    pub(crate) path: String,
    pub(crate) line: Option<u32>,
    pub(crate) message: String,
    /// It may come only from what the sandbox lacks.
    pub(crate) is_sandbox_limit: bool,
}

#[derive(Debug)]
pub(crate) struct Report {
    pub(crate) controls: Vec<ControlReport>,
    pub(crate) script_errors: Vec<ScriptError>,
    /// How long each control was watched after its last effect.
    pub(crate) quiet_seconds: f64,
    pub(super) connections: Connections,
}

impl Report {
    pub(super) fn new(
        connections: Connections,
        observed: impl Iterator<Item = (Control, Observation)>,
        quiet_seconds: f64,
    ) -> Self {
        let mut errors: IndexMap<_, _> =
            connections.errors.iter().map(|error| (error.identity(), error.clone())).collect();
        let mut report =
            Self { controls: Vec::new(), script_errors: Vec::new(), quiet_seconds, connections };
        for (control, seen) in observed {
            for error in &seen.errors {
                errors.entry(error.identity()).or_insert_with(|| error.clone());
            }
            let judged = report.control(control, &seen);
            report.controls.push(ControlReport { attempts: seen.attempts, ..judged });
        }
        report.script_errors = errors.values().map(|error| report.script_error(error)).collect();
        report
    }

    /// What the reader must know of the run as a whole.
    pub(crate) fn notes(&self) -> Vec<String> {
        let Connections { xplane, compiled_plugin, trace, errors, .. } = &self.connections;
        let mut notes = Vec::new();
        if xplane.datarefs.is_none() {
            notes.push("without --xplane, every name under `sim/` is taken to exist, and to be one writable number".into());
        }
        if trace.scripts.is_empty() && errors.is_empty() {
            notes.push("this aircraft has no XLua or SASL scripts".into());
        }
        notes.extend(
            compiled_plugin
                .iter()
                .map(|name| format!("the plugin {} is compiled, so it cannot be run", quote(name))),
        );
        notes
    }

    pub(crate) fn count(&self, verdict: Verdict) -> usize {
        self.controls.iter().filter(|control| control.verdict == verdict).count()
    }

    fn path(&self, path: &Path) -> String {
        self.connections.relative(path).to_string_lossy().replace('\\', "/")
    }

    pub(super) fn place(&self, at: &SourceLine) -> Place {
        Place { path: self.path(&at.path), line: at.line }
    }

    pub(super) fn places(&self, name: &str, usage: Usage) -> Vec<Place> {
        self.connections.trace.lines(name, usage).into_iter().map(|at| self.place(at)).collect()
    }

    fn script_error(&self, error: &Error) -> ScriptError {
        let path = self.path(error.path().unwrap_or(Path::new("")));
        ScriptError {
            path,
            line: error.line(),
            message: error.message().into(),
            is_sandbox_limit: error.kind() == ErrorKind::Unsupported,
        }
    }

    pub(super) fn control(&self, control: Control, seen: &Observation) -> ControlReport {
        let mut handlers = Vec::new();
        for name in control.names() {
            let key = if control.fires_commands() { &format!("CMND={name}") } else { name };
            let mut lines = self.places(key, Usage::Handle);
            if lines.is_empty() {
                // The first line of each script is enough to find the rest.
                let mut scripts = HashSet::new();
                lines = self.places(key, Usage::Read);
                lines.retain(|line| scripts.insert(line.path.clone()));
            }
            lines.retain(|line| !handlers.contains(line));
            handlers.extend(lines);
        }
        let fault = self.fault(&control);
        let handled = fault.is_none();
        let (verdict, reason) = fault.unwrap_or_else(|| self.judge(&control, seen, &handlers));
        let values = seen.changes.values().map(|change| ValueChange {
            name: change.name.clone(),
            from: change.from,
            to: change.to.clone(),
            by: change.by.as_ref().map(|at| self.place(at)),
        });
        let parts = seen.parts.values().map(|part| PartChange {
            at: self.place(&part.at),
            role: part.role,
            amount: part.amount,
            description: part.describe(),
        });
        ControlReport {
            object: self.path(control.path()),
            line: control.line(),
            kind: control.kind().into(),
            tooltip: control.tooltip().into(),
            names: control.names().into(),
            handled,
            changes: seen.changes.values().map(|change| change.name.clone()).collect(),
            moves: !seen.parts.is_empty(),
            verdict,
            state: seen.state,
            reason,
            handlers,
            values: values.collect(),
            parts: parts.collect(),
            fires_commands: control.fires_commands(),
            control,
            attempts: Vec::new(),
            first_frame: seen.first_frame,
        }
    }

    /// What is wrong with the control's names, whatever was seen.
    fn fault(&self, control: &Control) -> Option<(Verdict, Option<String>)> {
        let (connections, is_command) = (&self.connections, control.fires_commands());
        let mut faults = Vec::new();
        for name in control.names() {
            if !is_command && connections.is_read_only(name) {
                faults.push((Verdict::Dead, format!("{} is read-only", quote(name))));
            }
            let Some(mut fault) = connections.fault(name, is_command) else { continue };
            if let Some(created) = self.places(&format!("CMND={name}"), Usage::Create).first() {
                fault += &format!(", which {created} creates");
            }
            faults.push(match connections.excuse(name) {
                Some(excuse) => (Verdict::Unverified, format!("{fault}; {excuse}")),
                None => (Verdict::Dead, fault),
            });
        }
        faults.dedup();
        let worst = faults.iter().map(|(verdict, _)| *verdict).min()?;
        Some((worst, Some(Vec::from_iter(faults.into_iter().map(|(_, fault)| fault)).join("; "))))
    }

    /// For a control whose names all lead somewhere.
    fn judge(
        &self,
        control: &Control,
        seen: &Observation,
        handlers: &[Place],
    ) -> (Verdict, Option<String>) {
        let (names, is_command) = (control.names(), control.fires_commands());
        let links: Vec<_> =
            names.iter().map(|name| self.connections.link(name, is_command)).collect();
        let is_own =
            |changed: &str| names.iter().any(|name| split_index(name).0 == split_index(changed).0);
        let changes_others = seen.changes.values().any(|change| !is_own(&change.name));
        let sets_simulator = !seen.changes.is_empty() && links.contains(&Link::Simulator);
        if let Some(error) = seen.errors.first() {
            let ScriptError { path, line, message, is_sandbox_limit } = self.script_error(error);
            return (
                if is_sandbox_limit { Verdict::Unverified } else { Verdict::Fails },
                Some(format!("{path}:{}: {message}", line.unwrap_or(1))),
            );
        }
        if names.is_empty() {
            return (Verdict::Passive, None);
        }
        if changes_others || sets_simulator || !seen.parts.is_empty() {
            return (Verdict::Works, None);
        }
        if links.contains(&Link::Sound) {
            return (
                Verdict::LeftToSimulator,
                Some("no script handles it, but it plays a sound".into()),
            );
        }
        if is_command && handlers.is_empty() && !names.iter().any(|name| Simulator::imitates(name))
        {
            return (Verdict::LeftToSimulator, None);
        }
        let reason = match &seen.overwritten_by {
            Some(line) => format!("{} writes its dataref back at once", self.place(line)),
            None if seen.changes.is_empty() => "nothing changed".into(),
            None if !handlers.is_empty() => "only its own dataref changed".into(),
            None => match self.places(&names[0], Usage::Find) {
                finders if finders.is_empty() => {
                    "only its own dataref changed, and no script asks for that".into()
                }
                finders => format!(
                    "only its own dataref changed, which {} names but was not seen to read",
                    finders[0]
                ),
            },
        };
        (Verdict::NoEffectSeen, Some(reason))
    }
}
