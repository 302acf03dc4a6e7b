//! Runs an aircraft many times from one start, without loading its scripts each time.

use std::sync::{Mutex, MutexGuard};

use super::clock::FrameClock;
use super::script::SavedHeaps;
use super::{Playback, World};
use crate::Error;

/// A moment in one playback, which has no plugins or timelines, and holds no control.
struct Checkpoint {
    world: World,
    heaps: SavedHeaps,
    clock: FrameClock,
}

/// Playbacks that have all been started in one way. There are as many as threads have needed at once.
#[derive(Default)]
pub(crate) struct StartedPlaybacks(Mutex<Vec<(Playback, Checkpoint)>>);

impl Checkpoint {
    fn of(playback: &Playback) -> Option<Self> {
        if playback.world.sdk.has_processes {
            return None;
        }
        let heaps = playback.world.scripts.save_heaps()?;
        let world = World { log: playback.world.log.copy(), ..playback.world.clone() };
        Some(Self { world, heaps, clock: playback.clock.clone() })
    }

    fn restore(&self, playback: &mut Playback) -> bool {
        playback.world = World { log: self.world.log.copy(), ..self.world.clone() };
        playback.startup.log = playback.world.log.clone();
        (playback.clock, playback.grip, playback.panel_grip) = (self.clock.clone(), None, None);
        self.heaps.restore()
    }
}

impl StartedPlaybacks {
    fn idle(&self) -> MutexGuard<'_, Vec<(Playback, Checkpoint)>> {
        super::lock(&self.0)
    }

    /// Going back to a checkpoint leaves the counts of lines as they are, so these are of all the work so far.
    pub(crate) fn line_counts(&self) -> super::LineCounts {
        let mut counts = super::LineCounts::default();
        for (playback, _) in self.idle().iter() {
            counts.merge(playback.line_counts());
        }
        counts
    }

    /// Does `work` on a playback that is as `start` leaves it. That is called only if none can be taken back.
    pub(crate) fn with<R>(
        &self,
        start: impl FnOnce() -> Result<Playback, Error>,
        work: impl FnOnce(&mut Playback) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let idle = self.idle().pop();
        let restored = idle.and_then(|(mut playback, checkpoint)| {
            checkpoint.restore(&mut playback).then_some((playback, checkpoint))
        });
        let (mut playback, checkpoint) = match restored {
            Some((playback, checkpoint)) => (playback, Some(checkpoint)),
            None => {
                let playback = start()?;
                let checkpoint = Checkpoint::of(&playback);
                (playback, checkpoint)
            }
        };
        let result = work(&mut playback);
        self.idle().extend(checkpoint.map(|checkpoint| (playback, checkpoint)));
        result
    }
}

#[cfg(all(test, feature = "scripts"))]
mod tests {
    use super::*;
    use crate::sim::fixture::{aircraft, with_scripts};

    /// What `a/text` holds after each of three equal flights, and how many starts those took.
    fn fly_thrice(script: &str) -> ([String; 3], usize) {
        let (_folder, scene) =
            aircraft("", &[&format!("text = create_dataref('a/text', 'string') {script}")]);
        let playbacks = StartedPlaybacks::default();
        let mut starts = 0;
        let texts = [(); 3].map(|()| {
            let start = || {
                starts += 1;
                Ok(with_scripts(scene.clone()))
            };
            let flight = playbacks.with(start, |playback| {
                playback.begin_command("a/go");
                playback.pass(2)?;
                assert_eq!(playback.startup.log.reports(), []);
                Ok(serde_json::to_value(playback.read("a/text")).unwrap().as_str().unwrap().into())
            });
            flight.unwrap()
        });
        (texts, starts)
    }

    #[test]
    fn whatever_a_script_keeps_its_state_in_is_put_back() {
        for (start, change, expected) in [
            ("n = 0", "n = n + 1 text = n", "1"),
            ("local n = 0", "n = n + 1 text = n", "1"),
            ("", "n = (n or 0) + 1 text = n", "1"),
            ("local t = { list = { 1 } }", "table.insert(t.list, 2) text = #t.list", "2"),
            ("local t = { a = 1, b = 2 }", "text = t.a t.a = nil", "1"),
            (
                "local t = {}",
                "text = tostring(t.a) setmetatable(t, { __index = { a = 1 } })",
                "nil",
            ),
            (
                "local t = setmetatable({}, { __metatable = 1, __index = { l = {} } })",
                "t.l[#t.l + 1] = 1 text = #t.l",
                "1",
            ),
            ("local words = ('a b'):gmatch('%a')", "text = words()", "a"),
            ("local t = { 0 }", "text = 1 / t[1] t[1] = -t[1]", "inf"),
            ("local function f() return x end x = 1", "text = f() setfenv(f, { x = 2 })", "1"),
            ("", "text = tostring(('').mine) string.mine = 1", "nil"),
            ("", "text = tostring(io.open('f')) io.open('f', 'w'):close()", "nil"),
            ("local n = 0 run_after_time(function() n = n + 1 text = n end, 0)", "", "1"),
            ("time = find_dataref('sim/time/total_running_time_sec')", "text = time", "0"),
        ] {
            let script = format!(
                "{start} create_command('a/go', '', function(phase) if phase == 0 then {change} end end)"
            );
            assert_eq!(fly_thrice(&script), ([expected; 3].map(String::from), 1), "{script}");
        }
    }

    #[test]
    fn a_script_in_the_middle_of_a_coroutine_is_started_afresh() {
        let script = "local count = coroutine.wrap(function() for n = 0, 9 do coroutine.yield(n) end end) count()
            create_command('a/go', '', function(phase) if phase == 0 then text = count() end end)";
        assert_eq!(fly_thrice(script), (["1"; 3].map(String::from), 3));
    }
}
