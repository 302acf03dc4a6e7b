//! The low-level calls that only SASL needs, and the loading of its interface.

use std::sync::{Arc, LazyLock};

use mlua::serde::SerializeOptions;
use mlua::{BString, Function, LuaSerdeExt, Result, Value};

use super::records::Natives;
use crate::script::host::Host;

use crate::script::sandbox::{self, Name};
use crate::script::world::RECORD_SIZE;

/// Returns the function that runs the root script, and the one through which the project is called.
pub(super) fn install(natives: Natives<'_>, folder: &str) -> Result<(Function, Function)> {
    static PARTS: LazyLock<[Vec<u8>; 4]> = LazyLock::new(|| {
        [
            include_str!("../sasl/harmless.lua"),
            include_str!("../sasl/properties.lua"),
            include_str!("../sasl/services.lua"),
            include_str!("../sasl/components.lua"),
        ]
        .map(sandbox::bytecode)
    });
    define(natives)?;
    let (lua, natives, context) = natives;
    natives.set("aircraft_folder", context.plugin.host.world().files.home.clone())?;
    natives.set("project_folder", folder.trim_end_matches('/'))?;
    // Each part adds to the table of what scripts can name.
    let interface = lua.create_table()?;
    let [first_parts @ .., components] = &*PARTS;
    let fixed = sandbox::fixed_globals(lua)?;
    for part in first_parts {
        lua.load(part)
            .set_environment(fixed.clone())
            .set_name("=sasl")
            .call::<()>((natives, &interface))?;
    }
    lua.load(components).set_name("=sasl").call((natives, interface))
}

fn define(natives: Natives<'_>) -> Result<()> {
    sandbox::define(natives, "Guard", |_, context, part: Function| {
        context.plugin.host.guard(context.module, &part)
    })?;
    sandbox::define(natives, "IsOwned", |_, context, Name(name)| {
        let world = context.plugin.host.world();
        Ok(world.registry.publication(&name).is_some() || world.simulator.owns(&name))
    })?;
    sandbox::define(natives, "IsFile", |_, context, Name(path)| {
        Ok(context.plugin.host.world().files.is_file(&path))
    })?;
    sandbox::define(natives, "ListFolder", |_, context, Name(path)| {
        let files = &context.plugin.host.world().files;
        Ok(files
            .inside(&format!("{path}/x"))
            .map(|inside| files.list(inside.strip_suffix('x').unwrap_or(&inside)))
            .unwrap_or_default())
    })?;
    sandbox::define(natives, "ParseJson", |lua, _, text: BString| {
        let Ok(json) = serde_json::from_slice::<serde_json::Value>(&text) else {
            return Ok(Value::Nil);
        };
        lua.to_value_with(&json, SerializeOptions::new().serialize_unit_to_null(false))
    })?;
    sandbox::define(
        natives,
        "AddHandler",
        |lua,
         context,
         (handle, is_before, function, own): (usize, bool, Function, Option<Function>)| {
            let command = context.command_slot(handle)?;
            // `function` guards the script's `own`.
            context.trace_handler(lua, handle, own.as_ref().unwrap_or(&function))?;
            context.plugin.host.world().charge(RECORD_SIZE)?;
            let callback = context.callback(function);
            let handler = move |host: &Host, phase: crate::plugin::Phase| {
                host.call(&callback, phase as u8).unwrap_or(true)
            };
            context.plugin.host.add_handler(command, is_before, Arc::new(handler));
            Ok(())
        },
    )
}
