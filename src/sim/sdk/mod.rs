//! X-Plane's plugin SDK, carried out on the [`World`].
//!
//! A *guest* is an XLua 2.0 script or a compiled plugin. It turns its own language into [`SdkValue`]s, as the table in
//! `formats/sdk` says, and makes an [`SdkCall`]. Each section of that table has its module here.

mod accessors;
mod commands;
mod datarefs;
mod flight_loops;
pub(super) mod native;
mod plugins;
mod polling;
mod scenery;
mod shared;
mod value;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

pub(super) use self::flight_loops::{LoopPhase, run_flight_loops};
#[cfg(feature = "scripts")]
pub(super) use self::plugins::enable;
pub(super) use self::plugins::{
    GuestPaths, SimulatorMessage, add, broadcast, enable_all, start, stop_all,
};
use self::plugins::{GuestRecord, PluginState};
pub(super) use self::polling::{poll, poll_placements};
pub(super) use self::scenery::place_aircraft;
pub(super) use self::value::{LONGEST_ARRAY, SdkValue};
use super::{Cause, NameUsage, Tracing, World};
use crate::Error;
use crate::base::text::{SourceLine, quote};
use crate::dataref::{Slot, split_index};
use crate::formats::sdk::{CType, Signature};

/// Of each kind: datarefs, commands, a command's handlers, flight loops and instances.
const MOST_RECORDS: usize = 50_000;
/// How deeply callbacks may set each other off.
const DEEPEST_NESTING: usize = 32;

/// The result of a function and then its outputs, as far as it gives them, or else why the guest must be stopped.
type SdkAnswer = Result<Vec<SdkValue>, String>;

pub(super) trait Guest: Send + Sync {
    /// Gives each call's result and then its outputs, or `None` if it failed or there is no such function. After a
    /// failure that ends the guest, there may be fewer.
    fn invoke(
        &self,
        world: &mut World,
        plugin: usize,
        calls: &[Invocation],
    ) -> Vec<Option<Vec<SdkValue>>>;

    fn has_ended(&self, world: &World) -> bool;

    /// The file that it means by a path, if it may read that.
    fn locate(&self, world: &World, path: &str) -> Option<PathBuf>;

    /// The path of what a library exports under a name.
    fn look_up(&self, _world: &World, _name: &str) -> Option<String> {
        None
    }
}

/// A call into a guest.
pub(super) struct Invocation {
    /// With 0, it is the one that has the name of its signature.
    pub(super) function: u64,
    pub(super) signature: &'static Signature,
    /// An array that is an output is given as one of the right length, or else as NULL.
    pub(super) arguments: Vec<SdkValue>,
    /// The name of the dataref or the command, if it is about one.
    about: Option<Arc<str>>,
}

/// A function of a guest, with the refcon that it is to be given.
#[derive(Debug, Clone, Copy, PartialEq)]
struct SdkCallback {
    plugin: usize,
    function: u64,
    refcon: u64,
}

/// A call of the SDK by a guest.
pub(super) struct SdkCall<'a> {
    pub(super) signature: &'static Signature,
    /// An output is NULL if it is not wanted.
    pub(super) arguments: Vec<SdkValue>,
    pub(super) plugin: usize,
    /// Finds the line that makes it, which takes a while.
    pub(super) line: &'a dyn Fn(&World) -> Option<SourceLine>,
}

/// All that the guests have registered. A clone shares the guests themselves.
#[derive(Clone, Default)]
pub(super) struct Sdk {
    plugins: Vec<GuestRecord>,
    datarefs: datarefs::SdkDatarefs,
    commands: commands::SdkCommands,
    flight_loops: flight_loops::FlightLoops,
    scenery: scenery::SdkScenery,
    /// The notes that have been logged.
    notes: HashSet<String>,
    depth: usize,
    /// A guest has run since its getters were last asked.
    is_stale: bool,
    /// A process cannot be taken back to a checkpoint.
    pub(super) has_processes: bool,
}

impl Invocation {
    fn new(function: u64, signature: &str, arguments: Vec<SdkValue>) -> Self {
        let signature = Signature::named(signature).expect("tests make every kind of callback");
        Self { function, signature, arguments, about: None }
    }

    fn about(self, name: &Arc<str>) -> Self {
        Self { about: Some(Arc::clone(name)), ..self }
    }

    fn in_words(&self) -> String {
        let name = self.signature.name;
        match &self.about {
            Some(about) if name.starts_with("XPLMGet") => format!("the getter of {}", quote(about)),
            Some(about) if name.starts_with("XPLMSet") => format!("the setter of {}", quote(about)),
            Some(about) => format!("its callback for {}", quote(about)),
            None if self.function != 0 => "a flight loop".into(),
            None => quote(name),
        }
    }
}

impl Sdk {
    pub(super) fn has_guests(&self) -> bool {
        !self.plugins.is_empty()
    }

    /// The length of an array, by the argument that the table names for it: a number, or an instance.
    fn length_in(&self, argument: &SdkValue) -> usize {
        match argument {
            SdkValue::Word(_) => self.scenery.values_of(argument),
            _ => argument.count().min(LONGEST_ARRAY),
        }
    }
}

/// Makes several calls into one guest. It gives as many results, which are `None` if the guest is off.
fn invoke_all(
    world: &mut World,
    plugin: usize,
    calls: &[Invocation],
) -> Vec<Option<Vec<SdkValue>>> {
    let GuestRecord { guest, state, file, .. } = &world.sdk.plugins[plugin];
    let mut results = Vec::new();
    if world.sdk.depth == DEEPEST_NESTING {
        let cause = format!("callbacks have set each other off {DEEPEST_NESTING} times in a row");
        world.log.report(Cause::Script, Error::invalid(cause).in_file(file));
    } else if *state != PluginState::Off && !calls.is_empty() && !guest.has_ended(world) {
        let guest = Arc::clone(guest);
        (world.sdk.depth, world.sdk.is_stale) = (world.sdk.depth + 1, true);
        results = guest.invoke(world, plugin, calls);
        world.sdk.depth -= 1;
    }
    results.resize(calls.len(), None);
    results
}

fn invoke(world: &mut World, plugin: usize, call: Invocation) -> Option<Vec<SdkValue>> {
    invoke_all(world, plugin, &[call]).swap_remove(0)
}

fn require_room(count: usize, what: &str) -> Result<(), String> {
    if count < MOST_RECORDS {
        Ok(())
    } else {
        Err(format!("there may be at most {MOST_RECORDS} {what}"))
    }
}

impl SdkCall<'_> {
    /// Gives the result, if the function has one, and then every output.
    pub(super) fn answer(&self, world: &mut World) -> SdkAnswer {
        let mut values = match self.signature.section {
            "datarefs" => datarefs::answer(self, world)?,
            "commands" => commands::answer(self, world)?,
            "flight loops" => flight_loops::answer(self, world)?,
            "plugins" => plugins::answer(self, world),
            "scenery" => scenery::answer(self, world)?,
            "constant" => Vec::new(),
            _ => {
                let note =
                    format!("{} is only pretended, and does nothing", quote(self.signature.name));
                self.note(world, Cause::Remark, note);
                Vec::new()
            }
        };
        for parameter in
            self.signature.result.iter().chain(self.signature.outputs()).skip(values.len())
        {
            let length = match parameter.ty {
                CType::Array(_, place) => world.sdk.length_in(&self.arguments[place]),
                _ => 0,
            };
            values.push(SdkValue::usual(parameter, length));
        }
        Ok(values)
    }

    fn callback(&self, function: &SdkValue, refcon: &SdkValue) -> SdkCallback {
        SdkCallback { plugin: self.plugin, function: function.word(), refcon: refcon.word() }
    }

    /// Logs it once, however often and from wherever it comes.
    fn note(&self, world: &mut World, cause: Cause, message: String) {
        if world.sdk.notes.len() == MOST_RECORDS || !world.sdk.notes.insert(message.clone()) {
            return;
        }
        let error = match (self.line)(world).filter(|at| at.line > 1) {
            Some(SourceLine { path, line }) => Error::invalid(message).at_line(line).in_file(&path),
            None => Error::invalid(message).in_file(&world.sdk.plugins[self.plugin].file),
        };
        world.log.report(cause, error);
    }

    /// A use of one element, if `slot` is known.
    fn trace(&self, world: &mut World, name: &str, usage: NameUsage, slot: Option<Slot>) {
        let least = if usage == NameUsage::Handle { Tracing::Changes } else { Tracing::Everything };
        if world.tracing >= least
            && let Some(line) = (self.line)(world)
        {
            let element = slot.map(|slot| world.scene.registry.parts(slot).1);
            world.trace.opaque.insert(Arc::clone(&line.path));
            world.trace.add(split_index(name).0, usage, line, element);
        }
    }
}
