//! XLua's timers, on the simulated clock.

use mlua::Result;

use super::{Caller, bad_handle};
use crate::sim::World;
use crate::sim::script::RECORD_SIZE;
use crate::sim::script::call::{Callback, Natives};

/// As a delay it stops a timer, and as an interval it means that the timer fires once.
const NEVER: f64 = -1.0;

#[derive(Clone)]
pub(super) struct Timer {
    owner: Caller,
    callback: Callback,
    /// The time at which it fires next.
    due: Option<f64>,
    interval: Option<f64>,
}

fn timer(world: &mut World, caller: Caller, handle: usize) -> Result<&mut Timer> {
    caller.runtime(world).timers.get_mut(handle).ok_or_else(|| bad_handle("timer"))
}

pub(super) fn define(natives: Natives<'_>, caller: Caller) -> Result<()> {
    natives.define("CreateTimer", move |_, world, function| {
        world.scripts.charge(RECORD_SIZE)?;
        let timers = &mut caller.runtime(world).timers;
        timers.push(Timer {
            owner: caller,
            callback: caller.callback(function),
            due: None,
            interval: None,
        });
        Ok(timers.len() - 1)
    })?;
    natives.define("RunTimer", move |_, world, (handle, delay, interval): (usize, f64, f64)| {
        let due = (delay != NEVER).then_some(world.time + delay);
        let timer = timer(world, caller, handle)?;
        (timer.due, timer.interval) = (due, (interval != NEVER).then_some(interval));
        Ok(())
    })?;
    natives.define("IsTimerScheduled", move |_, world, handle| {
        Ok(timer(world, caller, handle)?.due.is_some())
    })?;
    natives.define("GetTimerRemaining", move |_, world, handle| {
        Ok(timer(world, caller, handle)?.due.map_or(NEVER, |due| due - world.time))
    })
}

/// Each timer fires at most once a frame, the newest first. Its next time is worked out after the
/// call, so a timer that fires once cannot schedule itself to fire once more.
pub(in crate::sim) fn run_timers(world: &mut World) {
    for runtime in 0..world.scripts.runtimes.len() {
        for handle in (0..world.scripts.runtimes[runtime].timers.len()).rev() {
            let Timer { owner, callback, due, .. } =
                &world.scripts.runtimes[runtime].timers[handle];
            // The margin keeps rounding from making it a frame late.
            if due.is_some_and(|due| due <= world.time + 1e-9) {
                let owner = *owner;
                let callback = callback.clone();
                owner.call(world, &callback, ());
                let timer = &mut world.scripts.runtimes[runtime].timers[handle];
                timer.due = timer.due.zip(timer.interval).map(|(due, interval)| due + interval);
            }
        }
    }
}
