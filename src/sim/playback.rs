//! A scene with everything that feeds it, and the stages of a frame.

use std::path::Path;
use std::sync::OnceLock;

use super::clock::{FrameClock, USUAL_FPS};
use super::grip::Grip;
use super::links::Sockets;
use super::panel::PanelGrip;
use super::plugin::{Plugin, PluginId, Plugins};
use super::recorder::Recorder;
use super::replay::Replay;
use super::sdk::{self, LoopPhase};
use super::shared_wind::WindPlugin;
use super::{Startup, World, script};
use crate::Error;
use crate::formats::lua::writes::WriteAnalysis;
use crate::formats::timeline::Timeline;
use crate::project::State;
use crate::project::gate::Gate;
use crate::rig::Rig;
use crate::scene::Scene;

/// Plays a [`Scene`] through time, fed by plugins, timelines, UDP and the stand-in simulator.
///
/// Add plugins first: timelines, connections and recordings go by the names in use by then.
///
/// ```
/// use objanim::plugin::{TextPlugin, Timeline};
/// use objanim::scene::{Playback, Scene};
///
/// let mut playback = Playback::new(Scene::open("objs/windmill.obj", &Default::default())?);
/// playback.load(TextPlugin::open("objs/acme.toml")?)?;
/// playback.replay(Timeline::open("objs/wind.csv")?);
/// for frame in 0..=60 {
///     playback.step(f64::from(frame) / 30.0)?;
///     println!("{:?}", playback.scene().bounds(None));
/// }
/// # Ok::<(), objanim::Error>(())
/// ```
pub struct Playback {
    pub(super) world: World,
    pub(super) clock: FrameClock,
    /// How it was started, or else how it will be once it is operated.
    pub(crate) startup: Startup,
    pub(crate) is_started: bool,
    /// When its last timeline ends, or else the clip that it loops.
    pub(crate) length: Option<f64>,
    /// The control that is pressed.
    pub(super) grip: Option<Grip>,
    pub(super) panel_grip: Option<PanelGrip>,
    pub(super) plugins: Plugins,
    replays: Vec<Replay>,
    pub(super) sockets: Sockets,
    recorder: Option<Recorder>,
    pub(super) news: Vec<String>,
    /// What the text of its scripts shows of their writes, once an expectation has asked.
    pub(super) script_writes: OnceLock<WriteAnalysis>,
}

impl Playback {
    /// With only the stand-in simulator to feed it, and the shared winds of a rig.
    pub fn new(scene: Scene) -> Self {
        let winds = scene.rig().map(Rig::shared_winds).unwrap_or_default().to_vec();
        let mut playback = Self {
            world: World::new(scene),
            clock: FrameClock { fps: USUAL_FPS, now: None, paused: 0.0 },
            startup: Startup { state: State::Zero, ..Startup::default() },
            is_started: false,
            length: None,
            grip: None,
            panel_grip: None,
            plugins: Plugins::new(),
            replays: Vec::new(),
            sockets: Sockets::default(),
            recorder: None,
            news: Vec::new(),
            script_writes: OnceLock::new(),
        };
        for wind in winds {
            if let Err(error) = playback.load(WindPlugin::new(wind)) {
                playback.news.push(error.to_string());
            }
        }
        playback
    }

    /// The scene, as the latest step left it.
    pub fn scene(&self) -> &Scene {
        &self.world.scene
    }

    /// The scene, to give values to.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.world.scene
    }

    /// Starts a plugin.
    pub fn load(&mut self, plugin: impl Plugin) -> Result<PluginId, Error> {
        let id = self.plugins.load(plugin, &mut self.world.scene.registry)?;
        if self.is_started {
            self.resolve_plugins_names()?;
        }
        Ok(id)
    }

    /// Replays a timeline. Where two have one dataref, the later wins.
    pub fn replay(&mut self, timeline: Timeline) {
        self.replays.push(Replay::new(timeline, &mut self.world.scene.registry));
    }

    /// Saves every value in use as a timeline, in a new file. Each step adds its row at once.
    pub fn record(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.record_through(path.as_ref(), Gate::default())
    }

    pub(crate) fn record_through(&mut self, path: &Path, gate: Gate) -> Result<(), Error> {
        let gate = gate.reading(self.scene().paths());
        self.recorder = Some(Recorder::new(path, gate, self.scene().registry())?);
        Ok(())
    }

    /// Runs the frame at `time` seconds. It fails only if a recording cannot be written, or a
    /// large timeline can no longer be read.
    pub fn step(&mut self, time: f64) -> Result<(), Error> {
        self.poll();
        self.world.scene.begin_frame();
        while let Some(step) = self.rig_step_before(time) {
            self.run_stages(step)?;
        }
        self.run_stages(time)?;
        let registry = &self.world.scene.registry;
        if let Some(server) = &mut self.sockets.server {
            server.reply(registry, time);
        }
        self.recorder.as_mut().map_or(Ok(()), |recorder| recorder.add(registry, time))
    }

    /// A rig may take fixed steps, each with the datarefs of its own moment.
    fn rig_step_before(&self, time: f64) -> Option<f64> {
        let rig = self.scene().rig()?;
        let step = rig.step_before(time - self.clock.paused)? + self.clock.paused;
        (!self.world.simulator.is_paused(self.scene().registry())).then_some(step)
    }

    /// All that happens in a frame, in order.
    fn run_stages(&mut self, time: f64) -> Result<(), Error> {
        let world = &mut self.world;
        let registry = &mut world.scene.registry;
        for replay in &mut self.replays {
            replay.update(registry, time)?;
        }
        if let Some(server) = &mut self.sockets.server {
            server.press(registry);
        }
        (world.time, world.elapsed) = self.clock.advance(time, world.simulator.is_paused(registry));
        world.simulator.show_time(registry, world.time, world.elapsed);

        if self.is_started {
            world.scripts.renew_time();
            world.run_commands();
            script::run_timers(world);
            sdk::run_flight_loops(world, LoopPhase::BeforePhysics, time);
            let is_in_replay = world.simulator.is_in_replay(&world.scene.registry);
            let has_physics = world.elapsed > 0.0 && !is_in_replay;
            if has_physics {
                script::call_back(world, "before_physics");
            }
            world.simulator.update(&mut world.scene.registry, world.elapsed, self.grip.is_some());
            if has_physics {
                script::call_back(world, "after_physics");
            } else if is_in_replay {
                script::call_back(world, "after_replay");
            }
            sdk::run_flight_loops(world, LoopPhase::AfterPhysics, time);
        }
        if let Some(airport) = &mut world.airport {
            airport.update(&mut world.scene, world.time);
        }
        self.plugins.run(&mut world.scene.registry, world.time, world.elapsed);
        world.deliver_writes();
        sdk::poll_placements(world);
        self.hold_control();
        self.world.scene.advance(self.world.time);
        Ok(())
    }

    /// Or compiled plugins.
    pub(crate) fn has_scripts(&self) -> bool {
        self.startup.scripts || self.startup.native
    }

    /// Goes on with the objects of a newer scene. A simulator that it follows is asked for new names.
    pub(crate) fn take_objects_of(&mut self, newer: &Scene) {
        self.world.scene.take_objects_of(newer);
        if let Some(client) = &mut self.sockets.client {
            client.rebind(&mut self.world.scene.registry);
        }
    }

    /// What the user should be told since the last call: that the simulator fell silent, say.
    pub fn news(&mut self) -> impl Iterator<Item = String> {
        self.news.drain(..)
    }

    /// Unloads scripts, unsubscribes, stops listening and completes the recording. Dropped packets become
    /// [news](Self::news).
    pub fn finish(&mut self) -> Result<(), Error> {
        self.world.scripts.renew_time();
        script::call_back(&mut self.world, "aircraft_unload");
        sdk::stop_all(&mut self.world);
        (self.world.bus, self.world.scripts) = Default::default();
        self.close_sockets();
        self.recorder.take().map_or(Ok(()), Recorder::finish)
    }
}

impl std::fmt::Debug for Playback {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Playback").field("scene", self.scene()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use crate::sim::fixture::{aircraft, with_scripts};
    use crate::sim::{Feeds, Playback, Value};

    #[test]
    fn the_clocks_and_waves_follow_the_time_unless_they_are_held() {
        let mut playback = Playback::new(aircraft("", &[]).1);
        playback.scene_mut().set("sim/time/zulu_time_sec", 1.0);
        playback.step(5.25).unwrap();
        let names = ["time/local_time_sec", "time/zulu_time_sec", "graphics/animation/ping_pong_2"];
        assert_eq!(
            names.map(|name| playback.read(&format!("sim/{name}"))),
            [5.25, 1.0, -0.5].map(Value::from)
        );
    }

    #[test]
    fn a_playback_that_is_operated_without_a_start_knows_its_aircraft() {
        let mut playback = Playback::new(aircraft("", &[]).1);
        playback.begin_command("sim/flight_controls/flaps_down");
        assert_eq!(playback.read("sim/cockpit2/controls/flap_handle_request_ratio"), 0.25.into());
    }

    #[test]
    #[cfg(feature = "scripts")]
    fn a_pause_stops_time_and_the_physics_callbacks() {
        let script = "n = create_dataref('a/n', 'number') function after_physics() n = n + 1 end";
        let (_folder, scene) = aircraft("", &[script]);
        let mut playback = with_scripts(scene);
        for is_paused in [0.0, 1.0, 0.0] {
            playback.simulate("sim/time/paused", is_paused);
            playback.pass(30).unwrap();
        }
        let Value::Number(time) = playback.read("sim/time/total_running_time_sec") else {
            panic!()
        };
        assert_eq!((playback.read("a/n"), time as f32), (60.0.into(), 1.0));
    }

    #[test]
    #[cfg(feature = "scripts")]
    fn the_gear_moves_in_a_replay_with_scripts_as_without() {
        let (_folder, scene) = aircraft("", &[""]);
        let parked = Feeds { state: Some(Default::default()), ..Feeds::default() };
        for mut playback in [Playback::open(scene.clone(), &parked).unwrap(), with_scripts(scene)] {
            playback.simulate("sim/time/is_in_replay", 1.0);
            playback.write("sim/cockpit2/controls/gear_handle_down", 0.0).unwrap();
            playback.pass(1200).unwrap();
            assert_eq!(playback.read("sim/flightmodel2/gear/deploy_ratio[0]"), 0.0.into());
        }
    }
}
