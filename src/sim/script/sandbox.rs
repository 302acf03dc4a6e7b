//! An interpreter with LuaJIT's standard library, as far as that is harmless.
//!
//! Luau itself has no files, processes, native code or `string.dump`. The files in `library` make its
//! functions into LuaJIT's, and reach the outside only through the functions here.

use std::sync::LazyLock;

use mlua::chunk::Compiler;
use mlua::{BString, Lua, LuaOptions, LuaString, Result, StdLib, Table, Value};

use super::call::{Natives, lend};
use super::random::Tausworthe;
use super::{RECORD_SIZE, Scripts, chunks, heap, report};
use crate::base::text;
use crate::formats::lua::runtime::names_in;
use crate::sim::World;

/// The longest path or name that a script can give, in bytes.
const LONGEST_NAME: usize = 1024;

/// One of our own Lua files, compiled once for all modules.
pub(super) fn bytecode(source: &str) -> Vec<u8> {
    Compiler::new().compile(source).expect("tests run our own Lua files")
}

/// The interpreter's globals, as an environment for our own Lua files. Luau inlines calls such as
/// `type` only under an environment that is marked as never changing.
pub(super) fn fixed_globals(lua: &Lua) -> Result<Table> {
    let fixed = lua.create_table()?;
    let through = [("__index", lua.globals()), ("__newindex", lua.globals())];
    fixed.set_metatable(Some(lua.create_table_from(through)?))?;
    fixed.set_safeenv(true);
    Ok(fixed)
}

/// A path, or the name of a dataref or a command.
pub(super) struct LuaName(pub(super) String);

impl mlua::FromLua for LuaName {
    fn from_lua(value: mlua::Value, lua: &Lua) -> Result<Self> {
        let type_name = value.type_name();
        match lua.coerce_string(value)? {
            Some(name) if name.as_bytes().len() <= LONGEST_NAME => {
                Ok(Self(text::decode(&name.as_bytes()).into()))
            }
            Some(_) => {
                Err(mlua::Error::runtime(format!("a name has at most {LONGEST_NAME} bytes")))
            }
            None => Err(mlua::Error::runtime(format!("a name must be a string, not {type_name}"))),
        }
    }
}

/// Makes the interpreter of the next module, whose script is `file`.
pub(super) fn open(world: &mut World, name: &str, file: std::path::PathBuf) -> Result<Lua> {
    static LIBRARY: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
        let text = include_str!("library/text.lua");
        [text, include_str!("library/code.lua"), include_str!("library/system.lua")].map(bytecode)
    });
    let libraries = StdLib::COROUTINE
        | StdLib::TABLE
        | StdLib::OS
        | StdLib::STRING
        | StdLib::BIT
        | StdLib::MATH
        | StdLib::DEBUG;
    let lua = Lua::new_with(libraries, LuaOptions::new())?;
    heap::install(&lua)?;
    let table = lua.create_table()?;
    define(Natives { lua: &lua, table: &table }, name, world.scripts.interpreters.len())?;
    table.set(
        "names",
        lua.create_table_from(names_in("luajit").iter().map(|&name| (name, true)))?,
    )?;
    // Only the first is run so often that it matters, and it keeps what it replaces in locals.
    for (part, globals) in LIBRARY.iter().zip([fixed_globals(&lua)?, lua.globals(), lua.globals()])
    {
        let part = lua.load(part).set_name("=library").set_environment(globals);
        lend(world, || part.call::<()>(&table))?;
    }
    world.scripts.add_interpreter(file, &lua)?;
    Ok(lua)
}

/// Those that can fail give a value, or else nil and the cause.
fn define(natives: Natives<'_>, module_name: &str, module: usize) -> Result<()> {
    natives.define("time", |_, world, ()| Ok(world.time))?;
    natives.define("random", move |_, world, ()| {
        Ok(world.scripts.interpreters[module].random.next())
    })?;
    natives.define("seed", move |_, world, seed| {
        world.scripts.interpreters[module].random = Tausworthe::new(seed);
        Ok(())
    })?;
    natives.define("compile", chunks::load_string)?;
    natives.define("compile_file", chunks::load_file)?;
    natives.define("meet_limit", |lua, world, ()| {
        world.meet_limit(lua, None);
        Ok(())
    })?;
    natives.define("read_file", |lua, world, LuaName(path)| {
        let content = world.scripts.files.read(&path);
        if content.is_err() && world.scripts.files.inside(&path).is_none() {
            world.meet_limit(lua, Some(path));
        } else if content.is_err() {
            world.scripts.missing_file = world.running_line(lua).map(|line| (line, path));
        }
        Ok(content.map(BString::from))
    })?;
    natives.define("has_file", |_, world, LuaName(path)| Ok(world.scripts.files.is_file(&path)))?;
    natives.define(
        "replace_file",
        |_, world, (LuaName(path), content): (LuaName, Option<BString>)| {
            let content = content.map(Vec::from);
            let most = content.as_ref().map_or(0, Vec::len);
            world.scripts.change_file(most, |files| files.replace(&path, content))
        },
    )?;
    natives.define(
        "write_file",
        |_, world, (LuaName(path), offset, bytes): (LuaName, usize, BString)| {
            world.scripts.change_file(bytes.len(), |files| files.write(&path, offset, &bytes))
        },
    )?;
    natives.define("find", |_, _, (text, part): (LuaString, LuaString)| {
        Ok(memchr::memmem::find(&text.as_bytes(), &part.as_bytes()))
    })?;
    natives.define("explain", |lua, world, problem: Value| {
        let text = match &problem {
            Value::Error(error) => report::cause(error),
            Value::String(text) if report::has_place(&text.as_bytes()) => text.to_string_lossy(),
            _ => return Ok(problem),
        };
        let text = world.scripts.chunks.explain(report::without_our_place(&text));
        lua.create_string(text).map(Value::String)
    })?;
    let module_name = module_name.to_owned();
    natives.define("print", move |lua, world, printed: BString| {
        let place = world.running_line(lua);
        for line in text::lines(&text::decode(&printed)).take(1000) {
            world.log.print(format!("{module_name}: {}", report::shortened(line)), place.clone());
        }
        Ok(())
    })
}

impl Scripts {
    /// Makes sure of room for `most` more bytes, and then counts those that `change` says it took.
    fn change_file(
        &mut self,
        most: usize,
        change: impl FnOnce(&mut super::SandboxFiles) -> isize,
    ) -> Result<()> {
        let reserved = most as isize + 2 * RECORD_SIZE;
        self.charge(reserved)?;
        let taken = change(&mut self.files);
        self.charge(taken - reserved)
    }
}
