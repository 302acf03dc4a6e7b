//! Measures what each function of the scripts costs.
//!
//! The interpreter stops at every call, return and turn of a loop. The time since the last stop is
//! that of the innermost function of a script, with the runtime's functions that it has called.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use mlua::Lua;

use crate::sim::{FunctionCost, World};

#[derive(Clone)]
pub(super) struct Profiler {
    last_stop: Instant,
    /// By the interpreter's name for the chunk, and the function's line in its translation.
    times: HashMap<(String, usize), Duration>,
}

impl World {
    pub(in crate::sim) fn start_profile(&mut self) {
        self.scripts.profiler = Some(Profiler { last_stop: Instant::now(), times: HashMap::new() });
    }

    /// The host is about to call a module.
    pub(super) fn resume_profile(&mut self, module: usize) {
        if let Some(profiler) = &mut self.scripts.profiler {
            self.scripts.watchdog.interrupt(module);
            profiler.last_stop = Instant::now();
        }
    }

    /// Returns whether a profile is being taken.
    pub(super) fn profile_step(&mut self, lua: &Lua) -> bool {
        let Some(profiler) = &mut self.scripts.profiler else { return false };
        let time = profiler.last_stop.elapsed();
        let function = (0..super::tracer::DEEPEST).find_map(|level| {
            lua.inspect_stack(level, |frame| {
                let source = frame.source();
                let chunk =
                    source.source.filter(|chunk| self.scripts.chunks.get(chunk).is_some())?;
                Some((chunk.into_owned(), source.line_defined?))
            })?
        });
        if let Some(function) = function {
            *profiler.times.entry(function).or_default() += time;
        }
        profiler.last_stop = Instant::now();
        true
    }

    pub(in crate::sim) fn profile(&self) -> Vec<FunctionCost> {
        let chunks = &self.scripts.chunks;
        let times = self.scripts.profiler.iter().flat_map(|profiler| &profiler.times);
        let costs = times.filter_map(|((chunk, line), time)| {
            let name = chunks.get(chunk)?.code.as_ref()?.function_name(*line).into();
            Some(FunctionCost { at: chunks.source_line(chunk, *line)?, name, time: *time })
        });
        costs.collect()
    }
}
