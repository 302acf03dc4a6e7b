//! Starts an aircraft: the stand-in simulator, and then the scripts.

use std::path::PathBuf;
use std::sync::Arc;

use super::script::{self, FileCache};
use super::sdk::{self, SimulatorMessage};
use super::simulator::Simulator;
use super::{Cause, Playback, ScriptLog, Tracing, Value, World, simulator};
use crate::Error;
use crate::base::text::quote;
use crate::project::compiled::CompiledPlugin;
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
    /// Whether the compiled plugins of the aircraft or the pack run. They have no sandbox, and can do all that the
    /// user can.
    pub native: bool,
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

/// Starts the compiled plugins and the scripts, and tells them that a flight begins. The sandbox takes the place of a
/// plugin that only runs scripts.
fn load_plugins(world: &mut World, startup: &Startup) -> Result<(), Error> {
    let runtimes = if startup.scripts { script::find(world, startup)? } else { Vec::new() };
    let no_folder = || {
        Error::usage("only an aircraft or a pack has compiled plugins").in_file(world.scene.path())
    };
    let folder = world.scene.folder().ok_or_else(no_folder)?;
    let mut compiled = Vec::from_iter(CompiledPlugin::all_in(&folder).into_iter().map(Arc::new));
    compiled.retain(|plugin| !runtimes.contains(&plugin.name));
    let remark = |world: &World, message: &str| {
        world.log.report(Cause::Remark, Error::invalid(message).in_file(world.scene.path()))
    };
    if startup.native {
        sdk::native::require_support()?;
        sdk::place_aircraft(world, &startup.values);
        if compiled.is_empty() {
            remark(world, "`plugins` has no compiled plugin to run");
        }
    }
    for plugin in compiled {
        if startup.native {
            sdk::native::start(world, &plugin, &folder, startup.xplane.as_deref());
        } else {
            remark(
                world,
                &format!(
                    "the plugin {} is compiled, so it runs only with --native",
                    quote(&plugin.name)
                ),
            );
            world.unrun_plugins.push(plugin);
        }
    }
    script::load(world);
    sdk::enable_all(world);
    sdk::broadcast(world, SimulatorMessage::PlaneLoaded);
    sdk::broadcast(world, SimulatorMessage::SceneryLoaded);
    script::call_back(world, "aircraft_load");
    script::call_back(world, "flight_start");
    sdk::broadcast(world, SimulatorMessage::AirportLoaded);
    Ok(())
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
        if startup.scripts || startup.native {
            load_plugins(world, startup)?;
        }
        world.simulator.want_controls(&mut world.scene.registry);
        self.resolve_plugins_names()?;
        self.world.scene.update();
        if let Some(doubt) = self.doubt_of_lists() {
            self.world
                .log
                .report(Cause::Remark, Error::invalid(doubt).in_file(self.scene().path()));
        }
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
        sdk::broadcast(world, SimulatorMessage::AirportLoaded);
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
