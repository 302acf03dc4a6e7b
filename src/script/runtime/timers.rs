//! XLua's timers, on the simulated clock.

use mlua::Result;

use super::records::{Context, Natives, Runtime, Timer, bad_handle};
use crate::script::host::lock;
use crate::script::sandbox;
use crate::script::world::RECORD_SIZE;

/// As a delay it stops a timer, and as an interval it means that the timer fires once.
const NEVER: f64 = -1.0;

pub(super) fn define(natives: Natives<'_>) -> Result<()> {
    sandbox::define(natives, "CreateTimer", |_, context, function| {
        context.plugin.host.world().charge(RECORD_SIZE)?;
        let timers = &mut lock(&context.plugin.records).timers;
        timers.push(Timer { callback: context.callback(function), due: None, interval: None });
        Ok(timers.len() - 1)
    })?;
    sandbox::define(
        natives,
        "RunTimer",
        |_, context, (handle, delay, interval): (usize, f64, f64)| {
            context.with_timer(handle, |timer, now| {
                timer.due = (delay != NEVER).then_some(now + delay);
                timer.interval = (interval != NEVER).then_some(interval);
            })
        },
    )?;
    sandbox::define(natives, "IsTimerScheduled", |_, context, handle| {
        context.with_timer(handle, |timer, _| timer.due.is_some())
    })?;
    sandbox::define(natives, "GetTimerRemaining", |_, context, handle| {
        context.with_timer(handle, |timer, now| timer.due.map_or(NEVER, |due| due - now))
    })
}

impl Context {
    fn with_timer<R>(&self, handle: usize, act: impl FnOnce(&mut Timer, f64) -> R) -> Result<R> {
        let now = self.plugin.host.world().time;
        let timers = &mut lock(&self.plugin.records).timers;
        Ok(act(timers.get_mut(handle).ok_or_else(|| bad_handle("timer"))?, now))
    }
}

impl Runtime {
    /// Each timer fires at most once a frame, the newest first. Its next time is worked out after
    /// the call, so a timer that fires once cannot schedule itself to fire once more.
    pub(in crate::script) fn run_timers(&self, time: f64) {
        let count = lock(&self.records).timers.len();
        for handle in (0..count).rev() {
            let records = lock(&self.records);
            let timer = &records.timers[handle];
            // The margin keeps rounding from making it a frame late.
            if !timer.due.is_some_and(|due| due <= time + 1e-9) {
                continue;
            }
            let callback = timer.callback.clone();
            drop(records);
            self.call(&callback, ());
            let timer = &mut lock(&self.records).timers[handle];
            timer.due = timer.due.zip(timer.interval).map(|(due, interval)| due + interval);
        }
    }
}
