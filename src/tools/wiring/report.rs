//! What was seen of each control. The fields are those of the command's JSON, which `docs/output.md`
//! describes.

#![allow(missing_docs, reason = "the manual describes each field")]

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use super::bad_value::BadValue;
use super::explore::{Discovery, Symptom};
use super::trial::{Circumstances, Tried};
use super::{DatarefReport, ValueFault, Verdict};
use crate::base::file::has_extension;
use crate::base::file::slashed;
use crate::base::text::{SourceLine, quote};
use crate::obj8::Role;
use crate::project::State;
use crate::scene::Control;
use crate::scene::panel::PANEL;
use crate::sim::step::Step;
use crate::sim::{Cause, Connections, LineCounts, NameUsage, Observation, ScriptFault, Value};

/// A line of a file, which is spelt from the aircraft's folder.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Place {
    pub path: String,
    pub line: u32,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if has_extension(self.path.as_ref(), "xpl") {
            return f.write_str(&self.path);
        }
        write!(f, "{}:{}", self.path, self.line)
    }
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ControlReport {
    pub object: String,
    pub line: u32,
    #[serde(rename = "type")]
    pub kind: String,
    pub tooltip: String,
    pub names: Vec<String>,
    /// Each of its names leads to the simulator or to a script.
    pub handled: bool,
    pub changes: Vec<String>,
    pub moves: bool,
    pub verdict: Verdict,
    /// The state in which its changes and its parts were seen.
    pub state: State,
    /// What had to be done first, such as `click Guard`.
    pub after: Vec<String>,
    /// Why it has that verdict, unless it works.
    pub reason: Option<String>,
    /// The handlers of its commands. For a dataref, its write handler, or else the lines that read it.
    pub handlers: Vec<Place>,
    pub values: Vec<ValueChange>,
    pub parts: Vec<PartChange>,
    pub displays: Vec<DisplayChange>,
    pub fires_commands: bool,
    #[serde(skip)]
    pub(crate) blames_line: bool,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ValueChange {
    pub name: String,
    pub from: Option<f64>,
    pub to: Value,
    pub by: Option<Place>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct PartChange {
    #[serde(flatten)]
    pub at: Place,
    pub role: Role,
    pub amount: f64,
    pub description: String,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct DisplayChange {
    /// `panel`, or the name of a window.
    pub name: String,
    /// The first few that it would not show otherwise.
    pub texts: Vec<String>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ScriptError {
    pub path: String,
    pub line: Option<u32>,
    pub message: String,
    /// It may come only from what the sandbox lacks.
    pub is_sandbox_limit: bool,
    /// There is one if only exploring found it.
    pub flight: Option<FailingFlight>,
}

/// A value that went wrong while exploring.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ValueReport {
    pub fault: ValueFault,
    pub name: String,
    pub message: String,
    /// The line of a script that wrote it.
    pub by: Option<Place>,
    /// The line of the part that it drives too far.
    pub part: Option<Place>,
    pub flight: FailingFlight,
}

/// How to bring a fault about.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct FailingFlight {
    pub state: State,
    pub fps: f64,
    /// As a test file has them.
    pub steps: Vec<String>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub controls: Vec<ControlReport>,
    /// Each name that objects use and the simulator lacks.
    pub datarefs: Vec<DatarefReport>,
    pub script_errors: Vec<ScriptError>,
    pub bad_values: Vec<ValueReport>,
    /// How many lines of the scripts ran while exploring, and how many there are.
    pub lines_run: usize,
    pub lines: usize,
    /// How long a control was watched for a first effect.
    pub quiet_seconds: f64,
    /// How many tests were saved.
    #[serde(skip)]
    pub tests_written: usize,
    #[serde(skip)]
    pub(crate) connections: Connections,
}

impl Report {
    pub(crate) fn new(connections: Connections, quiet_seconds: f64) -> Self {
        let (controls, datarefs, script_errors, bad_values) = Default::default();
        Self {
            controls,
            datarefs,
            script_errors,
            bad_values,
            lines_run: 0,
            lines: 0,
            quiet_seconds,
            tests_written: 0,
            connections,
        }
    }

    pub(super) fn add(&mut self, controls: &[Control], tries: &[Tried]) {
        let judged = controls.iter().zip(tries).map(|(control, tried)| {
            self.control(control, &tried.seen, tried.state, &tried.circumstances)
        });
        self.controls = judged.collect();
        self.datarefs = self.custom_datarefs();
        let mut told = HashSet::new();
        let faults =
            self.connections.faults.iter().chain(tries.iter().flat_map(|tried| &tried.seen.errors));
        let errors = faults.filter(|fault| fault.is_error() && told.insert(fault.error.identity()));
        self.script_errors = errors.map(|fault| self.script_error(fault)).collect();
    }

    pub(super) fn add_exploration(&mut self, found: &[Discovery], lines: &LineCounts) {
        for Discovery { symptom, flight } in found {
            let steps = flight.steps().iter().map(ToString::to_string).collect();
            let flight = FailingFlight { state: flight.state, fps: flight.fps, steps };
            match symptom.clone() {
                Symptom::Error(fault) => {
                    self.script_errors
                        .push(ScriptError { flight: Some(flight), ..self.script_error(&fault) });
                }
                Symptom::Value(BadValue { fault, name, message, by, part, .. }) => {
                    let [by, part] = [by, part].map(|line| Some(self.place(&line?)));
                    self.bad_values.push(ValueReport { fault, name, message, by, part, flight });
                }
            }
        }
        [self.lines_run, self.lines] = lines.totals();
    }

    /// Whether no control is dead or unreliable, and no script has an error of its own.
    pub fn passes(&self) -> bool {
        self.count(Verdict::Dead) + self.count(Verdict::Unreliable) == 0
            && self.script_errors.iter().all(|error| error.is_sandbox_limit)
    }

    /// What the reader must know of the run as a whole.
    pub fn notes(&self) -> Vec<String> {
        let Connections { lists, unrun_plugins, trace, faults, .. } = &self.connections;
        let mut notes = Vec::new();
        if lists.xplane.datarefs.is_none() {
            notes.push("without --xplane, every name under `sim/` but `sim/custom/` is taken to exist, and to be one writable number".into());
        }
        if trace.scripts.is_empty()
            && trace.opaque.is_empty()
            && faults.iter().all(|fault| fault.cause == Cause::Remark)
        {
            notes.push("this aircraft has no XLua or SASL scripts".into());
        }
        for plugin in unrun_plugins {
            notes.push(format!(
                "the compiled plugin {} did not run; --native runs one that you trust",
                quote(&plugin.name)
            ));
        }
        let unrun = faults.iter().filter(|fault| fault.cause == Cause::NoRuntime);
        notes.extend(unrun.map(|fault| fault.error.to_string()).take(1));
        notes
    }

    pub(crate) fn count(&self, verdict: Verdict) -> usize {
        self.controls.iter().filter(|control| control.verdict == verdict).count()
    }

    fn path(&self, path: &Path) -> String {
        slashed(self.connections.relative(path))
    }

    pub(super) fn place(&self, at: &SourceLine) -> Place {
        Place { path: self.path(&at.path), line: at.line }
    }

    pub(super) fn places(&self, name: &str, usage: NameUsage) -> Vec<Place> {
        self.connections.trace.lines(name, usage).into_iter().map(|at| self.place(at)).collect()
    }

    pub(super) fn script_error(
        &self,
        ScriptFault { error, cause, .. }: &ScriptFault,
    ) -> ScriptError {
        ScriptError {
            path: self.path(error.path().unwrap_or(Path::new(""))),
            line: error.line(),
            message: error.message().into(),
            is_sandbox_limit: *cause == Cause::Sandbox,
            flight: None,
        }
    }

    pub(crate) fn control(
        &self,
        control: &Control,
        seen: &Observation,
        state: State,
        circumstances: &Circumstances,
    ) -> ControlReport {
        let mut handlers = Vec::new();
        for key in control.keys() {
            let mut lines = self.places(&key, NameUsage::Handle);
            if lines.is_empty() {
                // The first line of each script is enough to find the rest.
                let mut scripts = HashSet::new();
                lines = self.places(&key, NameUsage::Read);
                lines.retain(|line| scripts.insert(line.path.clone()));
            }
            lines.retain(|line| !handlers.contains(line));
            handlers.extend(lines);
        }
        let fault = self.fault(control);
        let handled = fault.is_none();
        let judgement =
            fault.unwrap_or_else(|| self.judge(control, seen, &handlers, circumstances));
        let values = seen.effects.values().map(|change| ValueChange {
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
            changes: seen.effects.values().map(|change| change.name.clone()).collect(),
            moves: !seen.parts.is_empty(),
            verdict: judgement.verdict,
            state,
            after: circumstances.after.iter().filter_map(Step::in_words).collect(),
            reason: judgement.reason,
            handlers,
            values: values.collect(),
            parts: parts.collect(),
            displays: seen
                .displays
                .clone()
                .into_iter()
                .map(|(name, texts)| DisplayChange { name, texts })
                .collect(),
            fires_commands: control.fires_commands(),
            blames_line: judgement.blames_line,
        }
    }
}

impl ControlReport {
    /// Its tooltip, or else its first name.
    pub(crate) fn title(&self) -> &str {
        let tooltip = Some(self.tooltip.trim()).filter(|tooltip| !matches!(*tooltip, "" | "none"));
        tooltip.or(self.names.first().map(String::as_str)).unwrap_or("(no tooltip)")
    }
}

impl std::fmt::Display for PartChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.at, self.description)
    }
}

impl std::fmt::Display for DisplayChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &*self.name {
            PANEL => write!(f, "the panel")?,
            window => write!(f, "the window {}", quote(window))?,
        }
        if !self.texts.is_empty() {
            write!(
                f,
                ", which shows {}",
                Vec::from_iter(self.texts.iter().map(|text| quote(text))).join(", ")
            )?;
        }
        Ok(())
    }
}
