//! The low-level calls that only SASL needs, and the loading of its interface.

use std::sync::{Arc, LazyLock};

use glam::Vec2;
use mlua::serde::SerializeOptions;
use mlua::{BString, Function, IntoLuaMulti, LuaSerdeExt, Result, Value};

use super::commands::traced_command;
use super::{Caller, enter, graphics};
use crate::Error;
use crate::dataref::Ownership;
use crate::formats::lua::runtime::is_in_section;
use crate::scene::panel::{Displays, PANEL};
use crate::sim::panel::MouseAnswer;
use crate::sim::plugin::Phase;
use crate::sim::script::RECORD_SIZE;
use crate::sim::script::call::{self, Natives, lend};
use crate::sim::script::sandbox::{self, LuaName};
use crate::sim::{Cause, World};

/// Returns the function that runs the root script, and the one through which the project is called.
pub(super) fn install(
    natives: Natives<'_>,
    caller: Caller,
    world: &mut World,
    folder: &str,
) -> Result<(Function, Function)> {
    static PARTS: LazyLock<[Vec<u8>; 8]> = LazyLock::new(|| {
        [
            include_str!("../sasl/harmless.lua"),
            include_str!("../sasl/properties.lua"),
            include_str!("../sasl/services.lua"),
            include_str!("../sasl/graphics.lua"),
            include_str!("../sasl/standard.lua"),
            include_str!("../sasl/panel.lua"),
            include_str!("../sasl/mouse.lua"),
            include_str!("../sasl/components.lua"),
        ]
        .map(sandbox::bytecode)
    });
    define(natives, caller)?;
    graphics::define(natives)?;
    let Natives { lua, table } = natives;
    table.set("aircraft_folder", &*world.scripts.files.home)?;
    table.set("project_folder", folder.trim_end_matches('/'))?;
    // Each part adds to the table of what scripts can name.
    let interface = lua.create_table()?;
    let [first_parts @ .., components] = &*PARTS;
    let fixed = sandbox::fixed_globals(lua)?;
    lend(world, || {
        for part in first_parts {
            let part = lua.load(part).set_environment(fixed.clone());
            part.set_name("=sasl").call::<()>((table, &interface))?;
        }
        lua.load(components).set_name("=sasl").call((table, interface))
    })
}

/// Calls a function of our own in each SASL project.
fn call_projects(world: &mut World, name: &str, arguments: impl IntoLuaMulti + Copy) {
    let projects = world.scripts.runtimes.iter().filter(|runtime| runtime.is_sasl);
    for entry in Vec::from_iter(projects.flat_map(|runtime| runtime.entries.values()).cloned()) {
        enter(world, &entry, name, arguments);
    }
}

pub(in crate::sim) fn draw_displays(world: &mut World) -> Displays {
    let mut displays = Displays::new();
    for name in [PANEL.to_owned()].into_iter().chain(world.scripts.canvas.windows.clone()) {
        world.scripts.canvas.begin_display();
        call_projects(world, "draw_display", name.as_str());
        displays.insert(name, world.scripts.canvas.end_display());
    }
    displays
}

/// `event` is one of those in `mouse.lua`.
pub(in crate::sim) fn use_mouse(
    world: &mut World,
    event: &str,
    display: &str,
    pixel: Vec2,
    notches: i16,
) -> MouseAnswer {
    call_projects(world, "point_at_display", (event, display, pixel.x, pixel.y, notches));
    std::mem::take(&mut world.scripts.mouse_answer)
}

fn define(natives: Natives<'_>, caller: Caller) -> Result<()> {
    natives.define("Guard", move |_, world, part: Function| {
        call::guard(world, caller.module, &part)
    })?;
    natives.define("AnswerMouse", |_, world, is_consumed: bool| {
        let answer = if is_consumed { MouseAnswer::Consumed } else { MouseAnswer::Heard };
        world.scripts.mouse_answer = answer.max(world.scripts.mouse_answer);
        Ok(())
    })?;
    natives.define("IsOwned", |_, world, LuaName(name)| {
        Ok(matches!(world.ownership(&name), Some(Ownership::Plugin | Ownership::Simulator)))
    })?;
    natives.define("IsInSection", |_, _, (LuaName(section), LuaName(name))| {
        Ok(is_in_section(&section, &name))
    })?;
    natives.define("Remark", move |_, world, LuaName(remark)| {
        let file = &world.scripts.interpreters[caller.module].file;
        world.log.report(Cause::Remark, Error::invalid(remark).in_file(file));
        Ok(())
    })?;
    natives.define("IsFile", |_, world, LuaName(path)| Ok(world.scripts.files.is_file(&path)))?;
    natives.define("ListFolder", |_, world, LuaName(path)| {
        let files = &world.scripts.files;
        let inside = files.inside(&format!("{path}/x"));
        Ok(inside
            .map(|inside| files.list(inside.strip_suffix('x').unwrap_or(&inside)))
            .unwrap_or_default())
    })?;
    natives.define("ParseJson", |lua, _, text: BString| {
        let Ok(json) = serde_json::from_slice::<serde_json::Value>(&text) else {
            return Ok(Value::Nil);
        };
        lua.to_value_with(&json, SerializeOptions::new().serialize_unit_to_null(false))
    })?;
    // `guard` calls the script's `own` function.
    type Arguments = (usize, bool, Function, Option<Function>);
    natives.define("AddHandler", move |lua, world, (handle, is_before, guard, own): Arguments| {
        let command =
            traced_command(lua, world, caller, handle, &[own.as_ref().unwrap_or(&guard)])?;
        world.scripts.charge(RECORD_SIZE)?;
        let callback = caller.callback(guard);
        let handler = move |world: &mut World, phase: Phase| {
            call::call(world, &callback, phase as u8).unwrap_or(true)
        };
        world.bus.add_handler(command, is_before, Arc::new(handler));
        Ok(())
    })
}
