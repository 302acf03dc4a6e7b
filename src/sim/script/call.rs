//! Calls into a module within its limits, and lends it the world meanwhile.
//!
//! A script may fire a command whose handler is another script, so calls nest. Each function that
//! a script calls borrows the world, and lends it on to any script that it calls in turn.

use std::path::PathBuf;
use std::time::Duration;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, LuaString, Result, Table};
use scoped_tls_hkt::scoped_thread_local;

use super::mirror::Mirror;
use super::random::Tausworthe;
use super::{Scripts, report};
use crate::sim::World;

/// The CPU time that a module may use in one frame, or for one command or write from outside.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// The longest that a whole SASL project may take to load, since it compiles hundreds of files.
const LOADING_LIMIT: Duration = Duration::from_secs(8);
/// How many parts of one module may run away before all of it is stopped.
const MOST_RUNAWAYS: u8 = 3;
/// The memory of one module, and of all together, in bytes.
const MODULE_MEMORY: usize = 256 << 20;
const TOTAL_MEMORY: usize = 1 << 30;
/// How deeply handlers may fire commands and write datarefs that have handlers.
const DEEPEST_NESTING: usize = 32;

scoped_thread_local!(static mut LENT: World);

/// That of one module, with its own globals and limits.
#[derive(Clone)]
pub(super) struct Interpreter {
    pub(super) file: PathBuf,
    /// Both are `None` once it is stopped.
    pub(super) lua: Option<Lua>,
    pub(super) mirror: Option<Mirror>,
    /// Something in it was cut short by a limit of the sandbox, so what that would define is absent.
    pub(super) is_cut_short: bool,
    pub(super) random: Tausworthe,
    /// Of the present frame. Once it is 0 it stays so, so that `pcall` cannot outlast it.
    pub(super) time_left: Duration,
    names: Vec<(&'static str, LuaString)>,
    runaways: u8,
    memory: usize,
}

/// A function of a module.
#[derive(Clone)]
pub(super) struct Callback {
    pub(super) module: usize,
    pub(super) function: Function,
}

/// A table of the functions that the scripts of a module can call.
#[derive(Clone, Copy)]
pub(super) struct Natives<'a> {
    pub(super) lua: &'a Lua,
    pub(super) table: &'a Table,
}

impl Natives<'_> {
    pub(super) fn define<A: FromLuaMulti, R: IntoLuaMulti>(
        self,
        name: &str,
        function: impl Fn(&Lua, &mut World, A) -> Result<R> + Send + 'static,
    ) -> Result<()> {
        let native = move |lua: &Lua, arguments| LENT.with(|world| function(lua, world, arguments));
        self.table.set(name, self.lua.create_function(native)?)
    }
}

/// Every call into an interpreter goes through this.
pub(super) fn lend<R>(world: &mut World, call: impl FnOnce() -> R) -> R {
    // Lua bounds its own use of the stack, but calls among modules add up.
    stacker::maybe_grow(1 << 20, 8 << 20, || LENT.set(world, call))
}

/// It gives `None` while the host itself has the world.
pub(super) fn with_world<R>(work: impl FnOnce(&mut World) -> R) -> Option<R> {
    LENT.is_set().then(|| LENT.with(work))
}

impl Interpreter {
    fn renew_time(&mut self) {
        if !self.time_left.is_zero() {
            self.time_left = TIME_LIMIT;
        }
    }

    /// Making a Lua string takes longer than most callbacks do, so each is made once.
    pub(super) fn intern(&mut self, name: &'static str) -> Option<LuaString> {
        if let Some((_, known)) = self.names.iter().find(|(text, _)| *text == name) {
            return Some(known.clone());
        }
        let interned = self.lua.as_ref()?.create_string(name).ok()?;
        self.names.push((name, interned.clone()));
        Some(interned)
    }

    pub(super) fn stop(&mut self) {
        (self.mirror, self.lua, self.memory) = (None, None, 0);
        self.names.clear();
    }

    /// Gives its next call the time that loading a whole project needs.
    pub(super) fn allow_long_call(&mut self) {
        self.time_left = LOADING_LIMIT;
    }
}

impl Scripts {
    pub(super) fn add_interpreter(&mut self, file: PathBuf, lua: &Lua) -> Result<()> {
        self.interpreters.push(Interpreter {
            file,
            lua: Some(lua.clone()),
            mirror: Some(Mirror::new(lua)?),
            is_cut_short: false,
            random: Tausworthe::new(0.0),
            time_left: TIME_LIMIT,
            names: Vec::new(),
            runaways: 0,
            memory: 0,
        });
        self.watchdog.watch(lua)
    }

    /// Draws one random number in each module, so that all later ones differ.
    pub(in crate::sim) fn skip_random_number(&mut self) {
        for interpreter in &mut self.interpreters {
            interpreter.random.next();
        }
    }

    /// It is the same in two runs if they have drawn the same random numbers.
    pub(in crate::sim) fn random_state(&self) -> u64 {
        self.interpreters
            .iter()
            .fold(0, |all, interpreter| all.rotate_left(1) ^ interpreter.random.0[0])
    }

    /// Gives every module its whole time again.
    pub(in crate::sim) fn renew_time(&mut self) {
        self.watchdog.last_look = None;
        for interpreter in &mut self.interpreters {
            interpreter.renew_time();
        }
    }

    pub(in crate::sim) fn clear_mirrors(&mut self) {
        for mirror in self.interpreters.iter_mut().flat_map(|interpreter| &mut interpreter.mirror) {
            _ = mirror.clear();
        }
    }
}

/// Other code than the module's own may have changed datarefs.
pub(super) fn refresh_mirror(world: &mut World, module: usize) {
    if let Some(mirror) = &mut world.scripts.interpreters[module].mirror
        && mirror.refresh(&world.scene.registry).is_err()
    {
        _ = mirror.clear();
    }
}

/// Gives `None` if the module is stopped, or if the call fails, which is then logged. A module that
/// runs out of time or memory is stopped.
pub(super) fn call<R: FromLuaMulti>(
    world: &mut World,
    callback: &Callback,
    arguments: impl IntoLuaMulti,
) -> Option<R> {
    let module = callback.module;
    let lua = enter(world, module)?;
    refresh_mirror(world, module);
    world.resume_profile(module);
    let result = lend(world, || callback.function.call(arguments));
    world.scripts.stack.pop();
    if let Some(&caller) = world.scripts.stack.last() {
        refresh_mirror(world, caller);
    }

    let interpreter = &mut world.scripts.interpreters[module];
    // A call that was nested in this one may have stopped the module.
    interpreter.lua.as_ref()?;
    interpreter.memory = lua.used_memory();
    let reason = match &result {
        _ if interpreter.time_left.is_zero() => {
            format!("ran for more than {} seconds in one frame", TIME_LIMIT.as_secs())
        }
        Err(error) if report::is_out_of_memory(error) => "used more memory than its limit".into(),
        Err(error) => {
            report::report(world, error, module, None);
            return None;
        }
        Ok(_) => return result.ok(),
    };
    let error = result.err().unwrap_or(mlua::Error::runtime(""));
    report::report(world, &error, module, Some(&format!("the script {reason}, so it was stopped")));
    world.scripts.interpreters[module].stop();
    None
}

fn enter(world: &mut World, module: usize) -> Option<Lua> {
    let Scripts { interpreters, stack, .. } = &mut world.scripts;
    let interpreter = &interpreters[module];
    let lua = interpreter.lua.clone()?;
    if let Some(&caller) = stack.get(DEEPEST_NESTING - 1) {
        let message = format!("handlers have set each other off {DEEPEST_NESTING} times in a row");
        let error = report::here(interpreters[caller].lua.as_ref()?, &message);
        report::report(world, &error, caller, None);
        return None;
    }
    if !stack.contains(&module) {
        let others =
            interpreters.iter().map(|other| other.memory).sum::<usize>() - interpreter.memory;
        // A limit of 0 would be none.
        lua.set_memory_limit(TOTAL_MEMORY.saturating_sub(others).clamp(1, MODULE_MEMORY)).ok()?;
    }
    stack.push(module);
    Some(lua)
}

/// Runs one part of a module from inside a call into it, and logs its error. Gives whether it
/// succeeded, and whether it ran away and so must not be run again. The other parts go on.
pub(super) fn guard(world: &mut World, module: usize, part: &Function) -> Result<(bool, bool)> {
    let Err(error) = lend(world, || part.call::<()>(())) else { return Ok((true, false)) };
    let interpreter = &mut world.scripts.interpreters[module];
    let reason = if interpreter.time_left.is_zero() {
        Some("the component ran for too long, so it was stopped")
    } else {
        report::is_out_of_memory(&error)
            .then_some("the component ran out of memory, so it was stopped")
    };
    if reason.is_some() {
        if interpreter.runaways == MOST_RUNAWAYS {
            return Err(error);
        }
        interpreter.runaways += 1;
        interpreter.time_left = TIME_LIMIT;
    }
    report::report(world, &error, module, reason);
    Ok((false, reason.is_some()))
}
