//! Takes the interpreters back to an earlier moment, which is much quicker than loading their scripts again.
//!
//! `heap.lua` does the work. It needs a function's upvalues, which only Luau's C interface gives.

use std::ffi::c_int;
use std::sync::LazyLock;

use mlua::{Function, Lua, Result, Table, ffi};

use super::{Scripts, sandbox};

/// In the interpreter's registry: the function of `heap.lua`, and the set of functions that the host holds.
const SAVE: &str = "save heap";
const CALLBACKS: &str = "callbacks";

/// For each interpreter, the function that puts it back.
pub(in crate::sim) struct SavedHeaps(Vec<Function>);

/// Gives an upvalue of a function, or with the index 0 its environment.
#[allow(unsafe_code, reason = "Luau's C interface")]
unsafe extern "C-unwind" fn get_capture(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau calls this with a live state that has room for the one value that is pushed. The arguments
    // are checked, and `lua_getupvalue` checks the index. No Rust value is there for an error to unwind.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TFUNCTION);
        match ffi::luaL_checkinteger(state, 2) as c_int {
            0 => ffi::lua_getfenv(state, 1),
            index if ffi::lua_getupvalue(state, 1, index).is_null() => return 0,
            _ => {}
        }
    }
    1
}

#[allow(unsafe_code, reason = "Luau's C interface")]
unsafe extern "C-unwind" fn set_capture(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: as above. A C function relies on the types of its upvalues, but only `heap.lua` can call this, and
    // it gives each function the values that it had before.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TFUNCTION);
        ffi::lua_settop(state, 3);
        match ffi::luaL_checkinteger(state, 2) as c_int {
            0 => _ = ffi::lua_setfenv(state, 1),
            index => _ = ffi::lua_setupvalue(state, 1, index),
        }
    }
    0
}

/// It must come before the standard library is changed, since `heap.lua` keeps what it finds there.
pub(super) fn install(lua: &Lua) -> Result<()> {
    static HEAP: LazyLock<Vec<u8>> = LazyLock::new(|| sandbox::bytecode(include_str!("heap.lua")));
    let natives = lua.create_table()?;
    for (name, function) in
        [("get_capture", get_capture as ffi::lua_CFunction), ("set_capture", set_capture)]
    {
        // SAFETY: both keep to the rules for a C function, as they say.
        #[allow(unsafe_code, reason = "Luau's C interface")]
        natives.set(name, unsafe { lua.create_c_function(function) }?)?;
    }
    natives.set("raw_metatable", lua.create_function(|_, table: Table| Ok(table.metatable()))?)?;
    let builtins = lua.create_table()?;
    lua.globals()
        .for_each(|name: mlua::LuaString, value: mlua::Value| builtins.raw_set(name, value))?;
    builtins.set_safeenv(true);
    let save: Function =
        lua.load(&*HEAP).set_name("=heap").set_environment(builtins).call(natives)?;
    lua.set_named_registry_value(SAVE, save)?;

    let callbacks = lua.create_table()?;
    callbacks.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
    lua.set_named_registry_value(CALLBACKS, callbacks)
}

/// The host holds this function, perhaps as the only way to its upvalues.
pub(super) fn add_callback(function: &Function) -> Result<()> {
    let Some(lua) = function.weak_lua().try_upgrade() else { return Ok(()) };
    lua.named_registry_value::<Table>(CALLBACKS)?.raw_set(function, true)
}

impl Scripts {
    /// It gives `None` if a script is in the middle of a coroutine, or lacks the memory.
    pub(in crate::sim) fn save_heaps(&self) -> Option<SavedHeaps> {
        let mut heaps = Vec::new();
        for interpreter in &self.interpreters {
            let (Some(lua), Some(mirror)) = (&interpreter.lua, &interpreter.mirror) else {
                continue;
            };
            let caches =
                [&mirror.values, &mirror.written, &mirror.globals, &mirror.names].map(Table::clone);
            let roots =
                [&caches[..], &[lua.globals(), lua.named_registry_value(CALLBACKS).ok()?]].concat();
            let save: Function = lua.named_registry_value(SAVE).ok()?;
            heaps.push(save.call::<Option<Function>>((roots, caches)).ok()??);
        }
        Some(SavedHeaps(heaps))
    }
}

impl SavedHeaps {
    /// After a failure the interpreters are in no state that they ever had.
    pub(in crate::sim) fn restore(&self) -> bool {
        self.0.iter().all(|restore| restore.call(()).unwrap_or(false))
    }
}
