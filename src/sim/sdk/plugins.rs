//! The life of a plugin, its identity, its messages and its paths.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Guest, Invocation, SdkCall, SdkValue, invoke, poll};
use crate::Error;
use crate::base::file::has_extension;
use crate::base::text::{self, quote};
use crate::dataref::{Publisher, Scope};
use crate::sim::{Cause, World};

const NO_PLUGIN: f64 = -1.0;
/// A message's parameter that is larger than this is taken for a pointer.
const LARGEST_NUMBER: u64 = 0xFFFF;

/// Its ID is its place among the plugins plus one, since X-Plane has 0.
#[derive(Clone)]
pub(super) struct GuestRecord {
    pub(super) guest: Arc<dyn Guest>,
    pub(super) state: PluginState,
    pub(super) publisher: Publisher,
    /// For messages.
    pub(super) file: PathBuf,
    label: String,
    /// Its name, its signature and its description, as it gave them.
    identity: [String; 3],
    paths: GuestPaths,
    /// What it has logged since the last end of a line.
    unfinished_line: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum PluginState {
    Started,
    Enabled,
    /// It is disabled, or has refused to start. None of its callbacks is made.
    Off,
}

/// As the guest sees them.
#[derive(Clone)]
pub(in crate::sim) struct GuestPaths {
    /// It ends in a slash, unless it is empty.
    pub(in crate::sim) xplane: String,
    pub(in crate::sim) plugin: String,
    pub(in crate::sim) aircraft: String,
}

#[derive(Clone, Copy)]
pub(in crate::sim) enum SimulatorMessage {
    PlaneLoaded = 102,
    AirportLoaded = 103,
    SceneryLoaded = 104,
    PlaneUnloaded = 106,
}

/// Adds a guest, which gets the place that it is given here.
pub(in crate::sim) fn add(
    world: &mut World,
    label: &str,
    file: &Path,
    paths: GuestPaths,
    guest: Arc<dyn Guest>,
) -> usize {
    let registry = &mut world.scene.registry;
    let publisher = registry.claim(label, "plugin").expect("that namespace is free to claim");
    registry.widen(publisher, Scope::Any);
    let state = PluginState::Started;
    let identity = [label.into(), String::new(), String::new()];
    let file = file.into();
    let label = label.into();
    let unfinished_line = String::new();
    world.sdk.plugins.push(GuestRecord {
        guest,
        state,
        publisher,
        file,
        label,
        identity,
        paths,
        unfinished_line,
    });
    world.sdk.plugins.len() - 1
}

pub(in crate::sim) fn start(world: &mut World, plugin: usize) {
    let answer = ask(world, plugin, "XPluginStart", vec![SdkValue::NULL; 3]);
    for (known, given) in world.sdk.plugins[plugin].identity.iter_mut().zip(answer.iter().skip(1)) {
        *known = given.text().into();
    }
}

/// Calls a function by which a plugin may refuse to run, and turns the plugin off if it does.
fn ask(
    world: &mut World,
    plugin: usize,
    function: &str,
    arguments: Vec<SdkValue>,
) -> Vec<SdkValue> {
    let answer = invoke(world, plugin, Invocation::new(0, function, arguments));
    if answer.as_ref().is_some_and(|answer| answer[0].is_true()) {
        return answer.unwrap_or_default();
    }
    let GuestRecord { guest, file, label, .. } = &world.sdk.plugins[plugin];
    if !guest.has_ended(world) {
        let how = match (answer.is_some(), has_extension(file, "lua")) {
            (true, true) => "does not return `true`",
            (true, false) => "returns 0",
            (false, true) => "has failed",
            (false, false) => "is not exported, as `PLUGIN_API` would do",
        };
        let cause = format!("`{function}` of {} {how}, so X-Plane does not run it", quote(label));
        world.log.report(Cause::Script, Error::invalid(cause).in_file(file));
    }
    world.sdk.plugins[plugin].state = PluginState::Off;
    Vec::new()
}

/// Returns whether it is enabled then.
pub(in crate::sim) fn enable(world: &mut World, plugin: usize) -> bool {
    if world.sdk.plugins[plugin].state == PluginState::Started {
        world.sdk.plugins[plugin].state = PluginState::Enabled;
        ask(world, plugin, "XPluginEnable", Vec::new());
    }
    world.sdk.plugins[plugin].state == PluginState::Enabled
}

pub(in crate::sim) fn enable_all(world: &mut World) {
    for plugin in 0..world.sdk.plugins.len() {
        enable(world, plugin);
    }
    poll(world);
}

fn disable(world: &mut World, plugin: usize) {
    invoke(world, plugin, Invocation::new(0, "XPluginDisable", Vec::new()));
    world.sdk.plugins[plugin].state = PluginState::Off;
}

/// Their datarefs keep their last values and their owners, for whoever sums up the run.
pub(in crate::sim) fn stop_all(world: &mut World) {
    broadcast(world, SimulatorMessage::PlaneUnloaded);
    world.sdk.datarefs.is_closing = true;
    for function in ["XPluginDisable", "XPluginStop"] {
        for plugin in (0..world.sdk.plugins.len()).rev() {
            invoke(world, plugin, Invocation::new(0, function, Vec::new()));
        }
    }
    world.sdk = Default::default();
}

pub(in crate::sim) fn broadcast(world: &mut World, message: SimulatorMessage) {
    for plugin in 0..world.sdk.plugins.len() {
        let arguments = vec![0.0.into(), (message as usize).into(), SdkValue::NULL];
        invoke(world, plugin, Invocation::new(0, "XPluginReceiveMessage", arguments));
    }
    poll(world);
}

pub(super) fn answer(call: &SdkCall<'_>, world: &mut World) -> Vec<SdkValue> {
    let plugins = &mut world.sdk.plugins;
    let id =
        |place: Option<usize>| vec![place.map_or(NO_PLUGIN, |place| place as f64 + 1.0).into()];
    let named = call.arguments.first().map(SdkValue::place).filter(|&place| place < plugins.len());
    let paths = &plugins[call.plugin].paths;
    match (call.signature.name, &call.arguments[..], named) {
        ("XPLMGetMyID", ..) => return id(Some(call.plugin)),
        ("XPLMCountPlugins", ..) => return vec![plugins.len().into()],
        ("XPLMGetNthPlugin", [number], _) => {
            return id(Some(number.count()).filter(|&place| place < plugins.len()));
        }
        ("XPLMFindPluginByPath", [path], _) => {
            return id(plugins.iter().position(|other| other.paths.plugin == path.text()));
        }
        ("XPLMFindPluginBySignature", [signature], _) => {
            return id(plugins.iter().position(|other| other.identity[1] == signature.text()));
        }
        ("XPLMGetPluginInfo", _, Some(other)) => {
            let GuestRecord { identity: [name, signature, description], paths, .. } =
                &plugins[other];
            return Vec::from(
                [name, &paths.plugin, signature, description].map(|text| text.as_str().into()),
            );
        }
        ("XPLMIsPluginEnabled", _, Some(other)) => {
            return vec![(plugins[other].state == PluginState::Enabled).into()];
        }
        ("XPLMEnablePlugin", _, Some(other)) => {
            if plugins[other].state == PluginState::Off {
                plugins[other].state = PluginState::Started;
            }
            return vec![enable(world, other).into()];
        }
        ("XPLMDisablePlugin", _, Some(other)) => disable(world, other),
        ("XPLMSendMessageToPlugin", [to, message, parameter], _) => {
            let all = (0..plugins.len())
                .filter(|&other| other != call.plugin && to.number() == NO_PLUGIN);
            for other in all.chain(named) {
                send(call, world, other, [message, parameter]);
            }
        }
        ("XPLMGetSystemPath", ..) => return vec![paths.xplane.as_str().into()],
        ("XPLMGetPrefsPath", ..) => {
            return vec![SdkValue::Text(format!("{}Output/preferences/X-Plane.prf", paths.xplane))];
        }
        ("XPLMGetNthAircraftModel", [number, ..], _) if number.int() == 0 => {
            return vec![
                paths.aircraft.rsplit('/').next().unwrap_or_default().into(),
                paths.aircraft.as_str().into(),
            ];
        }
        ("XPLMDebugString", [text], _) => log(call, world, text.text()),
        _ => {}
    }
    Vec::new()
}

fn send(call: &SdkCall<'_>, world: &mut World, to: usize, [message, parameter]: [&SdkValue; 2]) {
    if to != call.plugin && parameter.word() > LARGEST_NUMBER {
        let note = format!(
            "message {} is not delivered, since it carries a pointer to another plugin's memory",
            message.int()
        );
        return call.note(world, Cause::Remark, note);
    }
    let arguments = vec![(call.plugin + 1).into(), message.clone(), parameter.clone()];
    invoke(world, to, Invocation::new(0, "XPluginReceiveMessage", arguments));
}

/// A plugin may write one line in several pieces.
fn log(call: &SdkCall<'_>, world: &mut World, piece: &str) {
    const LONGEST_LINE: usize = 1000;
    let record = &mut world.sdk.plugins[call.plugin];
    record.unfinished_line.extend(piece.chars().take(100 * LONGEST_LINE));
    if piece.ends_with('\n') || record.unfinished_line.len() > LONGEST_LINE {
        for line in text::lines(&std::mem::take(&mut record.unfinished_line)) {
            let line = String::from_iter(line.chars().take(LONGEST_LINE));
            world.log.print(format!("{}: {line}", record.label), None);
        }
    }
}
