//! Stops a script that works for too long, at no cost to one that does not.
//!
//! A thread interrupts the interpreters at every tick. Whichever is running then is charged with the
//! CPU time that its own thread has used since the last look. So neither a busy machine nor a pause of
//! the process counts against a script.

use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use cpu_time::ThreadTime;
use mlua::{InterruptHandle, Lua, Result, VmState};

use super::{call, lock, report};

/// How often a script that is running is made to look at the clock.
const TICK: Duration = Duration::from_millis(25);

/// Its thread starts with the first interpreter of an aircraft, and ends when this is dropped.
#[derive(Clone, Default)]
pub(super) struct Watchdog {
    /// By the number of their module.
    interrupts: Arc<Mutex<Vec<InterruptHandle>>>,
    /// The CPU time at the last look in this frame.
    pub(super) last_look: Option<(ThreadId, Duration)>,
}

impl Watchdog {
    /// Luau heeds an interrupt at every call, return, turn of a loop and step of a string pattern.
    pub(super) fn watch(&self, lua: &Lua) -> Result<()> {
        let mut interrupts = lock(&self.interrupts);
        let module = interrupts.len();
        interrupts.push(lua.set_interrupt_oneshot(move |lua| {
            let is_out_of_time = call::with_world(|world| {
                let used = world.scripts.watchdog.look();
                let time_left = &mut world.scripts.interpreters[module].time_left;
                *time_left = time_left.saturating_sub(used);
                let is_out_of_time = time_left.is_zero();
                // A script that catches the error meets it again at its next step.
                if world.profile_step(lua) || is_out_of_time {
                    world.scripts.watchdog.interrupt(module);
                }
                is_out_of_time
            });
            match is_out_of_time {
                Some(true) => Err(report::here(lua, "out of time")),
                _ => Ok(VmState::Continue),
            }
        }));
        if module == 0 {
            let shared = Arc::downgrade(&self.interrupts);
            thread::Builder::new().stack_size(64 << 10).spawn(move || {
                while let Some(interrupts) = shared.upgrade() {
                    for interrupt in lock(&interrupts).iter() {
                        interrupt.arm();
                    }
                    drop(interrupts);
                    thread::sleep(TICK);
                }
            })?;
        }
        Ok(())
    }

    pub(super) fn interrupt(&self, module: usize) {
        lock(&self.interrupts)[module].arm();
    }

    /// The CPU time since the last look.
    fn look(&mut self) -> Duration {
        let thread = thread::current().id();
        let now = ThreadTime::now().as_duration();
        match self.last_look.replace((thread, now)) {
            Some((same, last)) if same == thread => now.saturating_sub(last),
            _ => Duration::ZERO,
        }
    }
}
