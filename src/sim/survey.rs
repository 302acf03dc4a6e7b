//! A short flight in which nothing is touched, for `check` to learn from.

use super::{Connections, Playback, Startup, Suspicion, Tracing};
use crate::Error;
use crate::project::State;
use crate::scene::Scene;

/// Long enough for the scripts that wait a moment before they start.
const SECONDS: f64 = 2.0;
const FPS: f64 = 20.0;

impl Playback {
    /// Loads an aircraft, lets it run and unloads it.
    pub(crate) fn survey(scene: &Scene, startup: &Startup) -> Result<Connections, Error> {
        let mut playback = Self::fresh(scene, startup, FPS, Tracing::Everything)?;
        if startup.state == State::Flying {
            playback.suspect_changes(Suspicion::SetAtStart, |_| true);
        }
        playback.pass(playback.frames_in(SECONDS))?;
        playback.finish()?;
        playback.suspect_changes(Suspicion::LeftSet, |value| value != 0.0);
        Ok(Connections::new(&mut playback))
    }

    /// Notes the line that last changed each value of the simulator's, if `counts` holds for that value.
    fn suspect_changes(&mut self, suspicion: Suspicion, counts: impl Fn(f64) -> bool) {
        let registry = &self.world.scene.registry;
        let trace = &mut self.world.trace;
        let mut changes = Vec::from_iter(trace.changed_by.clone());
        changes.sort_by_key(|(slot, _)| *slot);
        for (slot, (line, _)) in changes {
            if !registry.is_plugins(slot) && counts(registry.get(slot)) {
                trace.suspect(suspicion, line, &registry.name(slot));
            }
        }
    }
}
