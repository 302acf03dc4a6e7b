//! Starts an aircraft: the stand-in simulator, and then the scripts.

use std::path::PathBuf;
use std::sync::Arc;

use super::script::{self, FileCache};
use super::simulator::Simulator;
use super::{Playback, ScriptLog, Tracing, Value, World, simulator};
use crate::Error;
use crate::base::text::quote;
use crate::project::scripts::ScriptTrees;
use crate::project::{Lists, Project, State};
use crate::scene::Scene;

/// How a [`Playback`](super::Playback) starts an aircraft.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Startup {
    /// What the simulator's datarefs start at.
    pub state: State,
    /// Whether the aircraft's scripts run. They need the feature `scripts`.
    pub scripts: bool,
    /// The X-Plane folder, whose catalogue gives the types of the simulator's datarefs. By default
    /// it is the one in `objanim.toml`, or the one that the aircraft lies in.
    pub xplane: Option<PathBuf>,
    /// Values of the simulator's datarefs that replace the state's, before the scripts load.
    pub values: Vec<(String, Value)>,
    /// Receives the scripts' errors and what they print.
    pub log: ScriptLog,
    pub(crate) tracing: Tracing,
    /// Whether the scripts count how often each line runs.
    pub(crate) counts_lines: bool,
    pub(crate) trees: Arc<ScriptTrees>,
    /// For one who starts the same aircraft many times, while its files stay as they are.
    pub(crate) cache: Option<(Arc<Project>, Arc<FileCache>)>,
}

impl Playback {
    /// Puts the stand-in simulator into a state. With scripts, it also loads them and starts a flight.
    /// Call it once, before the first step. A playback that is operated without it starts at zero.
    pub fn start(&mut self, startup: &Startup) -> Result<(), Error> {
        if self.is_started {
            return Err(Error::usage("this playback has been started or operated already"));
        }
        self.startup = startup.clone();
        self.world.lists = self.lists()?;
        self.is_started = true;
        self.clock.now.get_or_insert(0.0);
        let world = &mut self.world;
        (world.log, world.tracing) = (startup.log.clone(), startup.tracing);
        simulator::enter(world, startup.state, &startup.values);
        if startup.scripts {
            script::start(world, startup)?;
        }
        world.simulator.want_controls(&mut world.scene.registry);
        self.resolve_plugins_names()?;
        self.world.scene.update();
        Ok(())
    }

    /// The simulator starts afresh, and the scripts hear of that but keep their variables.
    pub(super) fn start_new_flight(&mut self, state: State) {
        let world = self.operated();
        let registry = &mut world.scene.registry;
        for slot in Vec::from_iter(registry.slots_after(0)) {
            let name = registry.name(slot);
            let is_of_flight = ["sim/cockpit", "sim/flightmodel", "sim/operation/failures/"]
                .iter()
                .any(|start| name.starts_with(start));
            if is_of_flight && !registry.is_plugins(slot) && registry.get(slot) != 0.0 {
                registry.supply_rounded(slot, 0.0);
            }
        }
        world.simulator = Simulator::new(registry);
        simulator::enter(world, state, &[]);
        script::call_back(world, "flight_start");
    }

    /// Those of its project, whether or not it has been started.
    pub(crate) fn lists(&self) -> Result<Arc<Lists>, Error> {
        match &self.startup.cache {
            Some((project, _)) => project.lists(),
            None => Project::of(self.scene().path(), self.startup.xplane.as_deref())?.lists(),
        }
    }

    /// Another run of an aircraft, with a log of its own.
    pub(crate) fn fresh(
        scene: &Scene,
        startup: &Startup,
        fps: f64,
        tracing: Tracing,
    ) -> Result<Self, Error> {
        let mut playback = Self::new(scene.clone());
        playback.set_fps(fps);
        playback.start(&Startup { tracing, log: ScriptLog::default(), ..startup.clone() })?;
        Ok(playback)
    }

    /// A plugin may write any of its inputs.
    pub(super) fn resolve_plugins_names(&mut self) -> Result<(), Error> {
        for slot in self.plugins.inputs() {
            self.world.resolve(&self.world.scene.registry.name(slot));
        }
        for (slot, (path, line)) in self.plugins.driven() {
            let name = self.world.scene.registry.name(slot);
            if self.world.resolve(&name).is_none() {
                let cause = format!("`drives` names {}, which X-Plane does not have", quote(&name));
                return Err(Error::invalid(cause).at_line(*line).in_file(path));
            }
        }
        Ok(())
    }

    /// The world, ready for something from outside a frame.
    pub(super) fn operated(&mut self) -> &mut World {
        if !self.is_started
            && let Err(error) = self.start(&self.startup.clone())
        {
            self.news.push(error.to_string());
            self.is_started = true;
        }
        self.world.scripts.renew_time();
        &mut self.world
    }
}
