//! The wiring report for people, with what is wrong first.

use std::fmt::Display;
use std::io::{self, Write};

use indexmap::IndexMap;

use crate::Severity;
use crate::base::text::{plural, printable, rounded};
use crate::cli::output::{BOLD, Output, style};
use crate::cli::table::{SCREENFUL, row, table};
use crate::project::State;
use crate::sim::Value;
use crate::tools::wiring::{
    ControlReport, DatarefReport, FailingFlight, Report, ValueChange, Verdict,
};

/// How many handlers, datarefs or parts are listed without `--all`.
const FEW: usize = 4;

/// Each verdict with its heading, and its words in the last line.
const SECTIONS: [(Verdict, &str, &str); 11] = [
    (Verdict::Dead, "Dead controls", "dead"),
    (Verdict::Fails, "Controls that make a script fail", "failing"),
    (Verdict::Unreliable, "Controls whose outcome depends on the frames", "unreliable"),
    (Verdict::SoundOnly, "Controls that only make a sound", "with only a sound"),
    (Verdict::Undone, "Controls that a script puts back", "undone"),
    (Verdict::Unverified, "Controls that depend on something that was not run", "unverified"),
    (Verdict::NoEffectSeen, "Connected, but no effect seen", "with no effect seen"),
    (Verdict::MovesOnlyItself, "Controls that move only themselves", "moving only themselves"),
    (
        Verdict::LeftToSimulator,
        "Left to X-Plane, whose action for these is not imitated",
        "left to X-Plane",
    ),
    (Verdict::Works, "Working controls", "working"),
    (Verdict::Passive, "Click spots without a command or a dataref", "passive"),
];

pub(super) struct WiringPrinter<'a> {
    pub(super) report: &'a Report,
    pub(super) is_whole: bool,
    pub(super) out: &'a mut Output,
}

impl WiringPrinter<'_> {
    pub(super) fn all(&mut self, datarefs: &[DatarefReport]) -> io::Result<()> {
        let report = self.report;
        for (verdict, heading, _) in SECTIONS {
            if verdict == Verdict::Unverified {
                self.script_errors(false)?;
                self.bad_values()?;
                self.unpublished(datarefs)?;
                self.script_errors(true)?;
            }
            let severity = (verdict <= Verdict::Unreliable).then_some(Severity::Error);
            self.heading(heading, report.count(verdict), severity)?;
            let controls = report.controls.iter().filter(|control| control.verdict == verdict);
            let is_brief = !self.is_whole
                && report.count(verdict) > SCREENFUL
                && (Verdict::NoEffectSeen..Verdict::Works).contains(&verdict);
            match is_brief {
                true => self.briefly(controls)?,
                false => controls.into_iter().try_for_each(|control| self.control(control))?,
            }
        }
        let counts = SECTIONS.map(|(verdict, _, words)| (report.count(verdict), words));
        let counts = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, words)| format!("{count} {words}"));
        if report.controls.is_empty() {
            writeln!(self.out, "This aircraft has no control to operate.")?;
        } else {
            let total = plural(report.controls.len(), "control");
            writeln!(self.out, "Operated {total}: {}.", Vec::from_iter(counts).join(", "))?;
        }
        match (100 * report.lines_run).checked_div(report.lines) {
            Some(share) => writeln!(
                self.out,
                "Exploring ran {share}% of the scripts' {}.",
                plural(report.lines, "line")
            ),
            None => Ok(()),
        }
    }

    fn heading(
        &mut self,
        heading: &str,
        count: usize,
        severity: Option<Severity>,
    ) -> io::Result<()> {
        if count == 0 {
            return Ok(());
        }
        let style = severity.map_or(BOLD, style);
        writeln!(self.out, "{}\n", self.out.paint(style, format_args!("{heading} ({count})")))
    }

    /// One line each, in groups that share a reason.
    fn briefly<'a>(&mut self, controls: impl Iterator<Item = &'a ControlReport>) -> io::Result<()> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for control in controls {
            let name = control.names.first().filter(|name| *name != control.title());
            let handler = control.handlers.first().map(ToString::to_string);
            let reason = control.reason.as_deref().unwrap_or_default();
            // A reason that names a line stands in its own row.
            let (group, remark) = if control.blames_line {
                ("Left unanswered by a script", reason.into())
            } else {
                (reason, handler.unwrap_or_default())
            };
            let place = format!("  {}:{}", control.object, control.line);
            let row = row![place, control.title(), name.map_or("", String::as_str), remark];
            groups.entry(group).or_default().push(row);
        }
        groups.sort_by(|_, a, _, b| a.len().cmp(&b.len()));
        for (group, rows) in groups {
            if !group.is_empty() {
                let initial = group[..1].to_uppercase();
                let rest = &group[1..];
                self.out.line(format_args!("  {initial}{rest} ({}):", rows.len()))?;
            }
            table("  line|control|name|script", rows).print_close(self.out)?;
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn script_errors(&mut self, is_sandbox_limit: bool) -> io::Result<()> {
        let mut errors = Vec::from_iter(&self.report.script_errors);
        errors.retain(|error| error.is_sandbox_limit == is_sandbox_limit);
        let (heading, severity) = match is_sandbox_limit {
            true => ("Scripts that could not run to their end outside X-Plane", None),
            false => ("Errors in scripts", Some(Severity::Error)),
        };
        self.heading(heading, errors.len(), severity)?;
        for error in errors {
            let line = error.line.map(|line| format!(":{line}")).unwrap_or_default();
            self.out.line(format_args!("  {}{line}: {}", error.path, error.message))?;
            error.flight.iter().try_for_each(|flight| self.flight(flight))?;
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn bad_values(&mut self) -> io::Result<()> {
        let values = &self.report.bad_values;
        self.heading("Values that go wrong", values.len(), Some(Severity::Warning))?;
        for value in values {
            self.out.line(format_args!("  {}", value.message))?;
            self.list("written by", &value.by)?;
            self.list("part", &value.part)?;
            self.flight(&value.flight)?;
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn flight(
        &mut self,
        FailingFlight { state, fps, steps, .. }: &FailingFlight,
    ) -> io::Result<()> {
        self.list("start", [format!("{}, at {fps} frames a second", state.name())])?;
        WiringPrinter { is_whole: true, out: self.out, ..*self }.list("steps", steps)
    }

    fn unpublished(&mut self, datarefs: &[DatarefReport]) -> io::Result<()> {
        let unpublished: Vec<_> =
            datarefs.iter().filter(|dataref| dataref.owner.is_none()).collect();
        let heading = "Datarefs that objects name and nobody publishes";
        self.heading(heading, unpublished.len(), Some(Severity::Warning))?;
        for dataref in unpublished {
            writeln!(self.out, "  {}", self.out.paint(BOLD, &dataref.name))?;
            self.list("written by", &dataref.written_by)?;
            self.list("read by", &dataref.read_by)?;
            self.list("but", &dataref.excuse)?;
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn control(&mut self, control: &ControlReport) -> io::Result<()> {
        let place = format!("{}:{}, {}", control.object, control.line, control.kind);
        writeln!(self.out, "  {}  {}", self.out.paint(BOLD, control.title()), printable(&place))?;
        let [acts, answered] =
            if control.fires_commands { ["fires", "handled by"] } else { ["writes", "read by"] };
        if control.names != [control.title()] {
            self.list(acts, &control.names)?;
        }
        self.list(answered, &control.handlers)?;
        let has_effect = control.verdict != Verdict::NoEffectSeen;
        self.list(
            if control.verdict >= Verdict::NoEffectSeen { "seen" } else { "but" },
            &control.reason,
        )?;
        self.list("state", (control.state != State::Parked).then_some(control.state.name()))?;
        self.list("after", &control.after)?;
        if has_effect {
            self.list("changes", control.values.iter().map(describe))?;
        }
        self.list("moves", &control.parts)?;
        self.list("redraws", &control.displays)?;
        writeln!(self.out)
    }

    pub(super) fn dataref(&mut self, dataref: &DatarefReport) -> io::Result<()> {
        self.is_whole = true;
        writeln!(self.out, "{}", self.out.paint(BOLD, &dataref.name))?;
        let access =
            dataref.writable.map(|is_writable| if is_writable { "writable" } else { "read-only" });
        let owner =
            [Some(dataref.owner.as_deref().unwrap_or("nobody")), dataref.ty.as_deref(), access];
        self.list("owner", [Vec::from_iter(owner.into_iter().flatten()).join(", ")])?;
        self.list("but", &dataref.excuse)?;
        self.list("created at", &dataref.published_at)?;
        self.list("written by", &dataref.written_by)?;
        self.list("read by", &dataref.read_by)?;
        let is_seen = |path: &str| {
            dataref.written_by.iter().chain(&dataref.read_by).any(|place| place.path == path)
        };
        self.list("named by", dataref.named_by.iter().filter(|place| !is_seen(&place.path)))?;
        let mut controls = Vec::new();
        for ControlReport { object, line, tooltip, .. } in &self.report.controls {
            if dataref.changed_by.iter().any(|place| place.line == *line && place.path == *object) {
                controls.push(format!("{object}:{line}  {tooltip}"));
            }
        }
        self.list("changed by", controls)?;
        writeln!(self.out)
    }

    /// One line for each item, of which the first has the label.
    fn list(
        &mut self,
        mut label: &str,
        items: impl IntoIterator<Item = impl Display>,
    ) -> io::Result<()> {
        let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
        if !self.is_whole && items.len() > FEW {
            let more = items.len() - (FEW - 1);
            items.splice(FEW - 1.., [format!("and {more} more")]);
        }
        for item in items {
            self.out.line(format!("    {label:11} {item}").trim_end())?;
            label = "";
        }
        Ok(())
    }
}

fn describe(change: &ValueChange) -> String {
    let values = match (change.from, &change.to) {
        (Some(from), Value::Number(to)) => {
            // As many decimals as it takes to tell them apart.
            let decimals = (2.0 - (to - from).abs().log10()).clamp(3.0, 12.0) as usize;
            format!("{} -> {}", rounded(from, decimals), rounded(*to, decimals))
        }
        (_, Value::Number(to)) => format!("-> {to}"),
        (_, Value::Text(text)) => format!("-> {text:?}"),
    };
    let by = change.by.as_ref().map(|by| format!("  ({by})")).unwrap_or_default();
    format!("{}  {values}{by}", change.name)
}
