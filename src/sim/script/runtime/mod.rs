//! The plugins that run scripts: XLua, its variant XTLua, and SASL.
//!
//! The low-level calls are written in Rust, and are those that XLua offers under names that start
//! with `XLua`. `xlua.lua` and `sasl/*.lua` build on them what scripts use. A script for XLua 2.0 has the SDK
//! in their place. The Lua files that these
//! plugins put into an aircraft are never read.

mod commands;
mod datarefs;
mod find;
mod graphics;
mod sasl;
mod timers;
mod xlua2;

use std::sync::LazyLock;

use indexmap::IndexMap;
use mlua::{Function, IntoLua, IntoLuaMulti, Result};

use self::commands::CommandRecord;
use self::datarefs::DatarefRecord;
pub(in crate::sim) use self::sasl::{draw_displays, use_mouse};
use self::timers::Timer;
pub(in crate::sim) use self::timers::run_timers;
use super::call::{self, Callback, Natives, lend};
use super::{heap, sandbox};
use crate::Error;
use crate::base::text;
use crate::dataref::{Publisher, Scope, Slot};
use crate::formats::lua::runtime::LuaRuntime;
use crate::sim::{Cause, World, sdk};

/// The most modules of one plugin.
const MOST_MODULES: usize = 256;

/// One plugin that runs scripts. Those hold a dataref, a command or a timer as its position here.
#[derive(Clone, Default)]
pub(super) struct Runtime {
    is_sasl: bool,
    /// Of its folder.
    pub(super) name: String,
    modules: Vec<Module>,
    /// For each module, the function of its interface through which it is called.
    entries: IndexMap<usize, Callback>,
    datarefs: IndexMap<String, DatarefRecord>,
    commands: IndexMap<Slot, CommandRecord>,
    timers: Vec<Timer>,
}

/// What one interpreter runs. A whole SASL project is one module.
#[derive(Clone)]
struct Module {
    name: String,
    /// From the aircraft's folder.
    folder: String,
    /// The script in that folder that is run first.
    script: String,
    /// XTLua's second stage cannot create datarefs, and ignores writes to names without an owner.
    is_second_stage: bool,
}

/// The module that makes a low-level call.
#[derive(Clone, Copy)]
struct Caller {
    runtime: usize,
    module: usize,
    publisher: Publisher,
    is_xtlua: bool,
    is_second_stage: bool,
}

impl Caller {
    fn runtime(self, world: &mut World) -> &mut Runtime {
        &mut world.scripts.runtimes[self.runtime]
    }

    fn callback(self, function: Function) -> Callback {
        // It fails only for want of memory, which stops the script at its next step.
        _ = heap::add_callback(&function);
        Callback { module: self.module, function }
    }

    /// Calls a function of any module of the same plugin.
    fn call(self, world: &mut World, callback: &Callback, arguments: impl IntoLuaMulti) {
        let entry = self.runtime(world).entries[&callback.module].clone();
        enter(world, &entry, &callback.function, arguments);
    }
}

impl super::Scripts {
    /// Whether a script has asked for this dataref, or for the array that it lies in.
    pub(in crate::sim) fn has_found(&self, name: &str) -> bool {
        let names = [name, name.split('[').next().unwrap_or_default()];
        let has = |runtime: &Runtime| names.iter().any(|&name| runtime.datarefs.contains_key(name));
        self.runtimes.iter().any(has)
    }
}

fn bad_handle(kind: &str) -> mlua::Error {
    mlua::Error::runtime(format!("this is not the handle of a {kind}"))
}

/// Calls a function, or the callback of an XLua name, and tells the module the frame's length.
fn enter(world: &mut World, entry: &Callback, target: impl IntoLua, arguments: impl IntoLuaMulti) {
    let in_replay = u8::from(world.simulator.is_in_replay(&world.scene.registry));
    call::call::<()>(world, entry, (world.elapsed as f32, in_replay, target, arguments));
}

/// Calls the function of this name in each module that has one.
pub(in crate::sim) fn call_back(world: &mut World, name: &'static str) {
    for runtime in 0..world.scripts.runtimes.len() {
        for place in 0..world.scripts.runtimes[runtime].entries.len() {
            let Runtime { is_sasl, entries, .. } = &world.scripts.runtimes[runtime];
            let interpreter = &mut world.scripts.interpreters[entries[place].module];
            let (Some(name), Some(mirror)) = (interpreter.intern(name), &interpreter.mirror) else {
                continue;
            };
            // Most modules have one callback of the two in a frame, and a look is much quicker than a call.
            if *is_sasl || mirror.has_global(&name) {
                enter(world, &entries[place].clone(), name, ());
            }
        }
    }
}

/// Runs the top level of each module. An error there stops that module.
pub(super) fn load(world: &mut World) {
    for runtime in 0..world.scripts.runtimes.len() {
        for (index, module) in world.scripts.runtimes[runtime].modules.clone().iter().enumerate() {
            let file = world.scripts.files.shown.join(&module.folder).join(&module.script);
            let loaded = if index < MOST_MODULES {
                load_module(world, runtime, module, &file)
            } else {
                Err(mlua::Error::runtime(format!("a plugin has at most {MOST_MODULES} modules")))
            };
            if let Err(error) = loaded {
                world.log.report(Cause::Script, Error::invalid(error.to_string()).in_file(&file));
            }
        }
    }
}

fn load_module(
    world: &mut World,
    runtime: usize,
    module: &Module,
    file: &std::path::Path,
) -> Result<()> {
    static XLUA: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
        [
            include_str!("../xlua_common.lua"),
            include_str!("../xlua.lua"),
            include_str!("../xlua2.lua"),
        ]
        .map(sandbox::bytecode)
    });
    let number = world.scripts.interpreters.len();
    let lua = sandbox::open(world, &module.name, file.into())?;
    let Runtime { is_sasl, ref name, ref modules, .. } = world.scripts.runtimes[runtime];
    let is_xtlua = modules.iter().any(|module| module.is_second_stage);
    let registry = &mut world.scene.registry;
    let publisher = registry
        .claim(&format!("{name}/{}", module.name), "xlua")
        .map_err(mlua::Error::external)?;
    registry.widen(publisher, Scope::Any);
    let folder = format!("{}/{}/", world.scripts.files.home, module.folder);

    let caller = Caller {
        runtime,
        module: number,
        publisher,
        is_xtlua,
        is_second_stage: module.is_second_stage,
    };
    let table = lua.create_table()?;
    let natives = Natives { lua: &lua, table: &table };
    let source =
        world.scripts.files.read(&format!("{folder}{}", module.script)).unwrap_or_default();
    let guest = if !is_sasl && LuaRuntime::of_module(&source) == LuaRuntime::Xlua2 {
        Some(xlua2::define(natives, caller, world, (&module.name, file))?)
    } else {
        if LuaRuntime::of_module(text::decode(&source).trim_start().as_bytes()) == LuaRuntime::Xlua2
        {
            let cause = "XLua runs this as a script of 1.x, since a blank or a byte order mark comes before its marker";
            world.log.report(Cause::Script, Error::invalid(cause).at_line(1).in_file(file));
        }
        datarefs::define(natives, caller, world)?;
        commands::define(natives, caller)?;
        None
    };
    let (run_file, entry): (Function, Function) = if is_sasl {
        world.scripts.interpreters[number].allow_long_call();
        table.set("is_version_2", module.script == "avionics.lua")?;
        sasl::install(natives, caller, world, &folder)?
    } else {
        timers::define(natives, caller)?;
        let [common, first, second] = &*XLUA;
        let part = |code: &'static [u8]| {
            Ok::<_, mlua::Error>(
                lua.load(code).set_environment(sandbox::fixed_globals(&lua)?).set_name("=xlua"),
            )
        };
        lend(world, || part(common)?.call::<()>(&table))?;
        lend(world, || part(if guest.is_some() { second } else { first })?.call((&table, folder)))?
    };
    caller.runtime(world).entries.insert(number, caller.callback(entry));

    // A SASL project goes on with the components that it has made, and says whether it made all.
    let outcome = call::call::<Option<bool>>(world, &caller.callback(run_file), &*module.script);
    let has_refused = outcome.is_some()
        && guest.is_some_and(|plugin| {
            sdk::start(world, plugin);
            !sdk::enable(world, plugin)
        });
    let outcome = outcome.filter(|_| !has_refused);
    if outcome.is_none() {
        world.scripts.interpreters[number].stop();
    }
    if matches!(outcome, None | Some(Some(false))) {
        world.trace.unfinished.push(file.into());
    }
    Ok(())
}
