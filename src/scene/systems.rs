//! What makes an aircraft work: the stand-in simulator, with the aircraft's scripts on top.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::Scene;
use crate::dataref::{PublishError, Slot};
use crate::plugin::simulator::{Simulator, State};
use crate::plugin::{Phase, Writable};
use crate::project::{Specification, XPlane};
#[cfg(feature = "scripts")]
use crate::script::{FileCache, Running, Scripts};
use crate::script::{ScriptLog, Trace, Tracing};
use crate::{Error, Registry};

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
    /// Nobody asked for the state, so a broken X-Plane folder must not stand in its way.
    pub(crate) is_implied: bool,
    pub(crate) tracing: Tracing,
    /// For one who starts the same aircraft many times, while its files stay as they are.
    pub(crate) cache: Option<Arc<StartupCache>>,
}

/// What need not be read or compiled again at each start.
#[derive(Debug, Default)]
pub(crate) struct StartupCache {
    simulator: OnceLock<(Arc<XPlane>, Specification)>,
    #[cfg(feature = "scripts")]
    files: Arc<FileCache>,
}

/// What a dataref holds.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A scalar, or one element of an array.
    Number(f64),
    /// A string.
    Text(String),
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

#[derive(Default)]
pub(super) struct Systems {
    pub(super) simulator: Simulator,
    #[cfg(feature = "scripts")]
    scripts: Option<Scripts>,
    /// The time of the latest frame, and its length.
    time: f64,
    elapsed: f64,
}

impl Systems {
    pub(super) fn start(scene: &mut Scene, startup: &Startup) -> Result<Self, Error> {
        let cache = startup.cache.clone().unwrap_or_default();
        let (xplane, aircraft) = match cache.simulator.get() {
            Some(known) => known,
            None => {
                let opened = Self::open_simulator(scene, startup)?;
                cache.simulator.get_or_init(|| opened)
            }
        };
        let simulator = Simulator::new(Arc::clone(xplane), aircraft);
        let mut systems = Self { simulator, ..Self::default() };
        if startup.scripts {
            systems.find_scripts(scene, &startup.log, &cache)?;
            systems.set_tracing(startup.tracing);
        }
        let registry = &mut scene.registry;
        systems.simulator.enter(startup.state, aircraft, registry);
        systems.simulator.follow(registry, f64::INFINITY);
        // What follows a given value arrives at once, but not over another given value.
        for is_first in [true, false] {
            for (name, value) in &startup.values {
                systems.store(registry, name, value);
            }
            if is_first {
                systems.simulator.follow(registry, f64::INFINITY);
            }
        }
        #[cfg(feature = "scripts")]
        systems.running(registry).inspect(|scripts| scripts.start());
        systems.simulator.want_controls(registry);
        Ok(systems)
    }

    fn open_simulator(
        scene: &Scene,
        startup: &Startup,
    ) -> Result<(Arc<XPlane>, Specification), Error> {
        let aircraft = scene.aircraft.as_ref().map(|aircraft| Specification::open(&aircraft.path));
        let aircraft = aircraft.transpose()?.unwrap_or_default();
        let xplane = match scene.xplane(startup.xplane.as_deref()) {
            Err(_) if startup.is_implied => Default::default(),
            opened => opened?,
        };
        Ok((Arc::new(xplane), aircraft))
    }

    #[cfg(feature = "scripts")]
    fn find_scripts(
        &mut self,
        scene: &Scene,
        log: &ScriptLog,
        cache: &StartupCache,
    ) -> Result<(), Error> {
        let aircraft = scene.aircraft.as_ref();
        let aircraft = aircraft.ok_or_else(|| {
            Error::usage("only an aircraft has scripts; name its .acf").in_file(scene.path())
        })?;
        self.scripts =
            Some(Scripts::new(aircraft, log, Arc::clone(&cache.files), &mut self.simulator)?);
        Ok(())
    }

    #[cfg(not(feature = "scripts"))]
    fn find_scripts(&mut self, _: &Scene, _: &ScriptLog, _: &StartupCache) -> Result<(), Error> {
        Err(Error::new(
            crate::ErrorKind::Unsupported,
            "this build of objanim lacks the feature `scripts`",
        ))
    }

    #[cfg(feature = "scripts")]
    fn running<'a>(&'a mut self, registry: &'a mut Registry) -> Option<Running<'a>> {
        Some(self.scripts.as_mut()?.run(registry, &mut self.simulator))
    }

    #[cfg_attr(not(feature = "scripts"), expect(unused_variables))]
    pub(super) fn set_tracing(&self, tracing: Tracing) {
        #[cfg(feature = "scripts")]
        self.scripts.as_ref().inspect(|scripts| scripts.set_tracing(tracing));
    }

    pub(super) fn take_trace(&self) -> Trace {
        #[cfg(feature = "scripts")]
        if let Some(scripts) = &self.scripts {
            return scripts.take_trace();
        }
        Trace::default()
    }

    pub(super) fn skip_random_number(&self) {
        #[cfg(feature = "scripts")]
        self.scripts.as_ref().inspect(|scripts| scripts.skip_random_number());
    }

    /// Returns the length of the frame.
    pub(super) fn frame(&mut self, registry: &mut Registry, time: f64) -> f64 {
        let elapsed = (time - self.time).max(0.0);
        (self.time, self.elapsed) = (time, elapsed);
        #[cfg(feature = "scripts")]
        if let Some(scripts) = self.running(registry) {
            scripts.frame(time, elapsed);
            return elapsed;
        }
        for (command, phase) in self.simulator.due_phases(registry) {
            self.simulator.act(registry, command, phase, elapsed);
        }
        self.simulator.follow(registry, elapsed);
        elapsed
    }

    /// Begins or ends a command. The scripts' handlers and the simulator's action run at once.
    pub(super) fn fire(&mut self, registry: &mut Registry, command: Slot, phase: Phase) {
        #[cfg(feature = "scripts")]
        if let Some(scripts) = self.running(registry) {
            return scripts.fire(command, phase);
        }
        if self.simulator.fire(registry, command, phase) {
            self.simulator.act(registry, command, phase, self.elapsed);
        }
    }

    /// Writes as a manipulator would. A script that owns the dataref hears of it at once.
    pub(super) fn write(
        &mut self,
        registry: &mut Registry,
        name: &str,
        value: &Value,
    ) -> Result<(), PublishError> {
        match value {
            Value::Text(text) => self.simulator.write_text(registry, name, text.as_bytes())?,
            Value::Number(number) => {
                for slot in self.simulator.named_slots(registry, name) {
                    self.simulator.write(registry, slot, *number)?;
                }
            }
        }
        self.deliver_writes(registry);
        Ok(())
    }

    /// Changes a dataref as the simulator would, read-only or not.
    pub(super) fn store(&mut self, registry: &mut Registry, name: &str, value: &Value) {
        match value {
            Value::Text(text) => self.simulator.store_text(name, text.as_bytes()),
            Value::Number(number) => {
                for slot in self.simulator.named_slots(registry, name) {
                    self.simulator.store(registry, slot, *number);
                }
            }
        }
    }

    #[cfg_attr(not(feature = "scripts"), expect(unused_variables))]
    pub(super) fn deliver_writes(&mut self, registry: &mut Registry) {
        #[cfg(feature = "scripts")]
        self.running(registry).inspect(|scripts| scripts.deliver_writes());
    }

    #[cfg_attr(not(feature = "scripts"), expect(unused_variables))]
    pub(super) fn unload(&mut self, registry: &mut Registry) {
        #[cfg(feature = "scripts")]
        {
            self.running(registry).inspect(|scripts| scripts.unload());
            self.scripts = None;
        }
    }
}
