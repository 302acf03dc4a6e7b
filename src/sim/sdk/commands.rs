//! Commands, and the guests' places in their chains.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Invocation, SdkAnswer, SdkCall, SdkCallback, SdkValue, invoke, poll, require_room};
use crate::dataref::{Ownership, Slot};
use crate::sim::plugin::Phase;
use crate::sim::{NameUsage, World};

/// For each command, its handlers before the simulator's action and after it, once it has had any.
pub(super) type SdkCommands = IndexMap<Slot, [Option<Vec<SdkCallback>>; 2]>;

pub(super) fn answer(call: &SdkCall<'_>, world: &mut World) -> SdkAnswer {
    if let [SdkValue::Text(name)] = &call.arguments[..] {
        return Ok(vec![SdkValue::handle(find(call, world, name)?)]);
    }
    let place = call.arguments[0].place();
    let Some((&command, _)) = world.sdk.commands.get_index(place) else { return Ok(Vec::new()) };
    let key = world.scene.registry.name(command);
    if let [_, function, is_before, refcon] = &call.arguments[..] {
        let callback = call.callback(function, refcon);
        let is_before = is_before.is_true();
        let handlers = world.sdk.commands[place][usize::from(is_before)].get_or_insert_with(|| {
            let handler = move |world: &mut World, phase| handle(world, place, is_before, phase);
            world.bus.add_handler(command, is_before, Arc::new(handler));
            Vec::new()
        });
        if call.signature.name == "XPLMUnregisterCommandHandler" {
            handlers.retain(|handler| *handler != callback);
        } else if callback.function != 0 {
            require_room(handlers.len(), "handlers of a command")?;
            handlers.push(callback);
            call.trace(world, &key, NameUsage::Handle, None);
        }
        return Ok(Vec::new());
    }
    call.trace(world, &key, NameUsage::Write, None);
    if call.signature.name != "XPLMCommandEnd" {
        world.fire(command, Phase::Begin);
    }
    if call.signature.name != "XPLMCommandBegin" {
        world.fire(command, Phase::End);
    }
    Ok(Vec::new())
}

/// Creating a command that exists only finds it.
fn find(call: &SdkCall<'_>, world: &mut World, name: &str) -> Result<Option<usize>, String> {
    require_room(world.sdk.commands.len(), "commands")?;
    let key = format!("CMND={name}");
    let ownership = world.ownership(&key);
    if call.signature.name == "XPLMCreateCommand"
        && !matches!(ownership, Some(Ownership::Plugin | Ownership::Simulator))
    {
        let publisher = world.sdk.plugins[call.plugin].publisher;
        world.scene.registry.publish_command(publisher, name).map_err(|error| error.to_string())?;
        call.trace(world, &key, NameUsage::Create, None);
    } else if ownership.is_none() && world.unrun_supplier(name).is_none() {
        return Ok(None);
    }
    call.trace(world, &key, NameUsage::Find, None);
    let entry = world.sdk.commands.entry(world.scene.registry.slot(&key));
    let place = entry.index();
    entry.or_default();
    Ok(Some(place))
}

/// The latest handler runs first. One that fails, or whose plugin is off, passes the command on.
fn handle(world: &mut World, place: usize, is_before: bool, phase: Phase) -> bool {
    let Some((&command, handlers)) = world.sdk.commands.get_index(place) else { return true };
    let name = Arc::from(world.scene.registry.name(command).trim_start_matches("CMND="));
    let mut goes_on = true;
    for SdkCallback { plugin, function, refcon } in
        handlers[usize::from(is_before)].clone().into_iter().flatten().rev()
    {
        let arguments =
            vec![SdkValue::handle(Some(place)), (phase as usize).into(), SdkValue::Word(refcon)];
        let answer = invoke(
            world,
            plugin,
            Invocation::new(function, "XPLMCommandCallback_f", arguments).about(&name),
        );
        if answer.is_some_and(|answer| !answer[0].is_true()) {
            goes_on = false;
            break;
        }
    }
    poll(world);
    goes_on
}
