//! Rules about what an aircraft's scripts do. They need `--scripts`.

mod covering_window;
mod early_lookup;
mod missing_resource;
mod nil_property;
mod not_a_number;
mod override_left_on;
mod script_error;
mod throttle_moved_at_start;
mod unhandled_command;
mod unknown_name_in_script;
mod unpublished_dataref;
mod unwritten_dataref;
mod wrapped_table;

use super::*;
use crate::base::text::SourceLine;
use crate::dataref::key_of;
use crate::sim::{Cause, Endpoint, NameUsage, Suspicion};
use crate::tools::check::context::AircraftName;
use crate::tools::check::scripted::ScriptRun;

pub(super) static RULES: &[&Rule] = &[
    &script_error::RULE,
    &unhandled_command::RULE,
    &unpublished_dataref::RULE,
    &unwritten_dataref::RULE,
    &unknown_name_in_script::RULE,
    &not_a_number::RULE,
    &nil_property::RULE,
    &early_lookup::RULE,
    &wrapped_table::RULE,
    &override_left_on::RULE,
    &throttle_moved_at_start::RULE,
    &covering_window::RULE,
    &missing_resource::RULE,
];

/// Reports a use of a name that leads nowhere in one of the aircraft that attach the object.
fn report_if_unconnected(
    cx: &Context<'_>,
    used: &LookedUpName<'_>,
    help: &str,
    findings: &mut Findings<'_>,
) {
    let Reference { name, is_command, .. } = used.at;
    let fault = |run: &&ScriptRun| unconnected(run, cx.names, name, is_command, &used.standing);
    if let Some((fault, excuse)) = cx.runs.iter().find_map(fault) {
        findings.add(&used.at, fault).help(help).unless_excused(excuse);
    }
}

fn report_unconnected_in_acf(
    cx: &AircraftContext<'_>,
    used: &AircraftName<'_>,
    help: &str,
    findings: &mut Findings<'_>,
) {
    let fault = cx
        .run
        .and_then(|run| unconnected(run, cx.names, used.name, used.is_command, &used.standing));
    if let Some((fault, excuse)) = fault {
        findings.add(used.position, fault).help(help).unless_excused(excuse);
    }
}

/// Why a name leads nowhere, and why it may lead somewhere in X-Plane, unless another rule tells of it.
fn unconnected(
    run: &ScriptRun,
    names: PublishedNames<'_>,
    name: &str,
    is_command: bool,
    standing: &Standing<'_>,
) -> Option<(String, Option<String>)> {
    let is_wrong =
        matches!(standing, Standing::Unlisted | Standing::Misspelt(_) | Standing::Malformed);
    // `bad-dataref-index` tells of an element that an array lacks.
    let is_published =
        !is_command && run.connections.endpoint(split_index(name).0) != Endpoint::Missing;
    if is_wrong || is_published || names.is_vouched_for(name) {
        return None;
    }
    let key = &key_of(name, is_command);
    Some((run.connections.fault(key)?, run.connections.excuse(key)))
}

/// Each line that was seen to do this, with what it was about.
fn suspected<'a>(
    cx: &AircraftContext<'a>,
    wanted: Suspicion,
) -> impl Iterator<Item = (&'a SourceLine, &'a str)> {
    let all = cx.run.into_iter().flat_map(|run| &run.connections.trace.suspicions);
    all.filter(move |(suspicion, ..)| *suspicion == wanted)
        .map(|(_, at, about)| (at, about.as_str()))
}

impl Findings<'_> {
    fn add_in_script(&mut self, at: &SourceLine, message: impl Into<String>) -> &mut Finding {
        self.add((at.line, 0), message).in_file(&at.path)
    }
}
