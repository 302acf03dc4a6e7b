//! Flight loops. They keep the clock of the wall, so they go on in a pause.

use indexmap::IndexMap;

use super::{Invocation, SdkAnswer, SdkCall, SdkCallback, SdkValue, invoke, poll, require_room};
use crate::sim::World;

#[derive(Clone, Default)]
pub(super) struct FlightLoops {
    by_handle: IndexMap<u64, FlightLoop>,
    last_handle: u64,
    /// The time and the length of the frame, in seconds, and its number.
    time: f64,
    elapsed: f64,
    cycle: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::sim) enum LoopPhase {
    BeforePhysics,
    AfterPhysics,
}

#[derive(Clone)]
struct FlightLoop {
    callback: SdkCallback,
    phase: LoopPhase,
    due: LoopTime,
    /// The time and the cycle of its last call, or else of its making.
    last: (f64, usize),
}

#[derive(Clone, Copy)]
enum LoopTime {
    Never,
    Seconds(f64),
    Cycle(usize),
}

impl FlightLoops {
    fn add(&mut self, callback: SdkCallback, phase: LoopPhase) -> Result<u64, String> {
        require_room(self.by_handle.len(), "flight loops")?;
        if callback.function == 0 {
            return Err("a flight loop needs a callback".into());
        }
        self.last_handle += 1;
        let last = (self.time, self.cycle);
        self.by_handle
            .insert(self.last_handle, FlightLoop { callback, phase, due: LoopTime::Never, last });
        Ok(self.last_handle)
    }

    /// A positive interval is in seconds, a negative one is in frames, and 0 stops the loop.
    fn schedule(&mut self, handle: u64, interval: f64, is_from_now: bool) {
        let Some(flight_loop) = self.by_handle.get_mut(&handle) else { return };
        let (time, cycle) = if is_from_now { (self.time, self.cycle) } else { flight_loop.last };
        flight_loop.due = match interval {
            ..0.0 => LoopTime::Cycle(cycle.saturating_add((-interval).ceil() as usize)),
            _ if interval > 0.0 => LoopTime::Seconds(time + interval),
            _ => LoopTime::Never,
        };
    }

    fn handle_of(&self, callback: SdkCallback) -> u64 {
        self.by_handle
            .iter()
            .find(|(_, known)| known.callback == callback)
            .map_or(0, |(&handle, _)| handle)
    }
}

pub(super) fn answer(call: &SdkCall<'_>, world: &mut World) -> SdkAnswer {
    let loops = &mut world.sdk.flight_loops;
    match (call.signature.name, &call.arguments[..]) {
        ("XPLMGetElapsedTime", _) => return Ok(vec![loops.time.into()]),
        ("XPLMGetCycleNumber", _) => return Ok(vec![loops.cycle.into()]),
        ("XPLMRegisterFlightLoopCallback", [function, interval, refcon]) => {
            let handle = loops.add(call.callback(function, refcon), LoopPhase::BeforePhysics)?;
            loops.schedule(handle, interval.number(), true);
        }
        ("XPLMUnregisterFlightLoopCallback", [function, refcon]) => {
            loops.by_handle.shift_remove(&loops.handle_of(call.callback(function, refcon)));
        }
        ("XPLMSetFlightLoopCallbackInterval", [function, interval, is_from_now, refcon]) => {
            let handle = loops.handle_of(call.callback(function, refcon));
            loops.schedule(handle, interval.number(), is_from_now.is_true());
        }
        ("XPLMCreateFlightLoop", [fields]) => {
            let [_, phase, function, refcon] = fields.list() else { return Ok(Vec::new()) };
            let phase =
                if phase.is_true() { LoopPhase::AfterPhysics } else { LoopPhase::BeforePhysics };
            return Ok(vec![SdkValue::Word(loops.add(call.callback(function, refcon), phase)?)]);
        }
        ("XPLMDestroyFlightLoop", [handle]) => _ = loops.by_handle.shift_remove(&handle.word()),
        ("XPLMScheduleFlightLoop", [handle, interval, is_from_now]) => {
            loops.schedule(handle.word(), interval.number(), is_from_now.is_true());
        }
        _ => {}
    }
    Ok(Vec::new())
}

/// Runs those of one phase that are due in the frame at `time`, and then asks the getters. No loop runs unless time has passed.
pub(in crate::sim) fn run_flight_loops(world: &mut World, phase: LoopPhase, time: f64) {
    if !world.sdk.has_guests() {
        return;
    }
    super::accessors::pass_held_values_on(world);
    let loops = &mut world.sdk.flight_loops;
    if phase == LoopPhase::BeforePhysics {
        loops.elapsed = time - std::mem::replace(&mut loops.time, time);
        loops.cycle += usize::from(loops.elapsed > 0.0);
    }
    let elapsed = loops.elapsed;
    let cycle = loops.cycle;
    for handle in Vec::from_iter(loops.by_handle.keys().copied().filter(|_| elapsed > 0.0)) {
        let Some(flight_loop) = world.sdk.flight_loops.by_handle.get_mut(&handle) else { continue };
        let is_due = match flight_loop.due {
            LoopTime::Never => false,
            // An interval is a 32-bit float, whose rounding must not make it a frame late.
            LoopTime::Seconds(due) => due <= time + 1e-6,
            LoopTime::Cycle(due) => due <= cycle,
        };
        if !is_due || flight_loop.phase != phase {
            continue;
        }
        let (last_time, _) = std::mem::replace(&mut flight_loop.last, (time, cycle));
        let SdkCallback { plugin, function, refcon } = flight_loop.callback;
        let arguments =
            vec![(time - last_time).into(), elapsed.into(), cycle.into(), SdkValue::Word(refcon)];
        let answer =
            invoke(world, plugin, Invocation::new(function, "XPLMFlightLoop_f", arguments));
        world.sdk.flight_loops.schedule(
            handle,
            answer.map_or(0.0, |answer| answer[0].number()),
            true,
        );
    }
    // A getter may well compute its value from the simulator's.
    world.sdk.is_stale |= phase == LoopPhase::AfterPhysics;
    poll(world);
}
