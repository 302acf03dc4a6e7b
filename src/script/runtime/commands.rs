//! The low-level calls on commands, and the order in which XLua's handlers run.

use std::sync::Arc;

use mlua::{Function, Lua, Result};

use super::records::{CommandRecord, Context, Natives, Runtime, bad_handle};
use crate::dataref::Slot;
use crate::plugin::Phase;
use crate::script::host::{Callback, lock};
use crate::script::sandbox::{self, Name};
use crate::script::trace::{Tracing, Usage};
use crate::script::world::RECORD_SIZE;

pub(super) fn define(natives: Natives<'_>) -> Result<()> {
    sandbox::define(natives, "FindCommand", |lua, context, Name(name)| {
        context.plugin.host.world().trace_use(lua, &format!("CMND={name}"), Usage::Find);
        context.find_command(&name)
    })?;
    sandbox::define(natives, "CreateCommand", |lua, context, Name(name)| {
        let mut world = context.plugin.host.world();
        if !world.simulator.has_command(&name)
            && world.registry.publication(&format!("CMND={name}")).is_none()
        {
            world.charge(RECORD_SIZE + name.len() as isize)?;
            world
                .registry
                .publish_command(context.publisher, &name)
                .map_err(mlua::Error::runtime)?;
            world.trace_use(lua, &format!("CMND={name}"), Usage::Create);
        }
        drop(world);
        context.find_command(&name)
    })?;
    sandbox::define(
        natives,
        "ReplaceCommand",
        |lua, context, (handle, main): (usize, Function)| {
            context.trace_handler(lua, handle, &main)?;
            context.handle(handle, |record| _ = record.main.get_or_insert(context.callback(main)))
        },
    )?;
    sandbox::define(
        natives,
        "WrapCommand",
        |lua, context, (handle, before, after): (usize, Function, Function)| {
            context.trace_handler(lua, handle, &before)?;
            context.trace_handler(lua, handle, &after)?;
            context.handle(handle, |record| {
                if record.wrap.is_none() {
                    record.wrap = Some([before, after].map(|function| context.callback(function)));
                    record.wraps_filter = record.filter.is_some();
                }
            })
        },
    )?;
    sandbox::define(
        natives,
        "FilterCommand",
        |lua, context, (handle, filter): (usize, Function)| {
            context.trace_handler(lua, handle, &filter)?;
            context
                .handle(handle, |record| _ = record.filter.get_or_insert(context.callback(filter)))
        },
    )?;
    let firings: [(_, &[Phase]); 3] = [
        ("CommandStart", &[Phase::Begin]),
        ("CommandStop", &[Phase::End]),
        ("CommandOnce", &[Phase::Begin, Phase::End]),
    ];
    for (name, phases) in firings {
        sandbox::define(natives, name, move |lua, context, handle: usize| {
            let (host, command) = (&context.plugin.host, context.command_slot(handle)?);
            let mut world = host.world();
            if world.tracing == Tracing::Everything {
                let name = world.registry.name(command);
                world.trace_use(lua, &name, Usage::Write);
            }
            drop(world);
            for &phase in phases {
                host.fire(command, phase);
            }
            host.world().refresh_mirror(context.module);
            Ok(())
        })?;
    }
    Ok(())
}

impl Context {
    pub(super) fn command_slot(&self, handle: usize) -> Result<Slot> {
        let records = lock(&self.plugin.records);
        Ok(*records.commands.get_index(handle).ok_or_else(|| bad_handle("command"))?.0)
    }

    pub(super) fn trace_handler(&self, lua: &Lua, handle: usize, handler: &Function) -> Result<()> {
        let command = self.command_slot(handle)?;
        let mut world = self.plugin.host.world();
        let name = world.registry.name(command);
        world.trace_handler(lua, &name, handler);
        Ok(())
    }

    fn find_command(&self, name: &str) -> Result<Option<usize>> {
        let (mut records, mut world) = (lock(&self.plugin.records), self.plugin.host.world());
        let key = format!("CMND={name}");
        if world.registry.publication(&key).is_none() && !world.simulator.answers_to(name) {
            return Ok(None);
        }
        let known =
            world.registry.find(&key).and_then(|command| records.commands.get_index_of(&command));
        if known.is_some() {
            return Ok(known);
        }
        world.charge(4 * RECORD_SIZE)?;
        Ok(Some(
            records.commands.insert_full(world.registry.slot(&key), CommandRecord::default()).0,
        ))
    }

    /// Changes a command's handlers. The plugin joins the command's chain with its first one.
    fn handle(&self, handle: usize, change: impl FnOnce(&mut CommandRecord)) -> Result<()> {
        let mut records = lock(&self.plugin.records);
        let (&command, record) =
            records.commands.get_index_mut(handle).ok_or_else(|| bad_handle("command"))?;
        change(record);
        if !std::mem::replace(&mut record.is_in_chain, true) {
            let [before, after] = [(); 2].map(|()| Arc::clone(&self.plugin));
            self.plugin.host.add_handler(
                command,
                true,
                Arc::new(move |_, phase| before.before(handle, phase)),
            );
            self.plugin.host.add_handler(
                command,
                false,
                Arc::new(move |_, phase| after.after(handle, phase)),
            );
        }
        Ok(())
    }
}

impl Runtime {
    fn command(&self, handle: usize) -> CommandRecord {
        lock(&self.records).commands[handle].clone()
    }

    /// Handlers get the number of the phase, and the seconds since the command began.
    fn call_handler(&self, handle: usize, handler: Option<&Callback>, phase: Phase) {
        let Some(handler) = handler else { return };
        let time = self.host.world().time;
        let began_at = {
            let record = &mut lock(&self.records).commands[handle];
            if phase == Phase::Begin {
                record.began_at = time;
            }
            record.began_at
        };
        self.call(handler, (phase as u8, time - began_at));
    }

    /// Runs the filter, the first half of the wrap, and the main handler, which ends the chain.
    fn before(&self, handle: usize, phase: Phase) -> bool {
        let record = self.command(handle);
        let first_half = record.wrap.as_ref().map(|[before, _]| before);
        self.call_handler(handle, first_half.filter(|_| record.wraps_filter), phase);
        if !self.passes_filter(handle, &record, phase) {
            return false;
        }
        self.call_handler(handle, first_half.filter(|_| !record.wraps_filter), phase);
        self.call_handler(handle, record.main.as_ref(), phase);
        record.main.is_none()
    }

    fn after(&self, handle: usize, phase: Phase) -> bool {
        self.call_handler(
            handle,
            self.command(handle).wrap.as_ref().map(|[_, after]| after),
            phase,
        );
        true
    }

    /// If the answer changes during a press, the main handler gets a made-up begin or end.
    fn passes_filter(&self, handle: usize, record: &CommandRecord, phase: Phase) -> bool {
        let Some(filter) = &record.filter else { return true };
        let answer = phase != Phase::End && self.host.call(filter, ()).unwrap_or(true);
        lock(&self.records).commands[handle].is_let_through = answer;
        if phase == Phase::Continue && answer != record.is_let_through {
            self.call_handler(
                handle,
                record.main.as_ref(),
                if answer { Phase::Begin } else { Phase::End },
            );
        }
        if phase == Phase::End { record.is_let_through } else { answer }
    }
}
