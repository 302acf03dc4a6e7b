//! All the scripts of one aircraft, through their life.

use std::sync::Arc;

use super::ScriptLog;
use super::files::{FileCache, Files};
use super::host::Host;
use super::runtime::Runtime;
use super::trace::{Trace, Tracing};
use super::world::World;
use crate::dataref::Slot;
use crate::plugin::Phase;
use crate::plugin::simulator::Simulator;
use crate::project::Aircraft;
use crate::{Error, Registry, Severity, text};

pub(crate) struct Scripts {
    host: Arc<Host>,
    plugins: Vec<Arc<Runtime>>,
    /// How many of the names that the simulator made up are in the log.
    names_told: usize,
}

/// The scripts, while they hold the registry and the simulator. Dropping it gives both back.
pub(crate) struct Running<'a> {
    scripts: &'a mut Scripts,
    registry: &'a mut Registry,
    simulator: &'a mut Simulator,
}

impl Scripts {
    /// Finds the aircraft's plugins, and tells the simulator where the aircraft is. Nothing runs yet.
    pub(crate) fn new(
        aircraft: &Aircraft,
        log: &ScriptLog,
        cache: Arc<FileCache>,
        simulator: &mut Simulator,
    ) -> Result<Self, Error> {
        let files = Files::new(aircraft.folder(), cache)?;
        let acf =
            format!("{}/{}", files.home, aircraft.path.file_name().unwrap_or_default().display());
        simulator.store_text("sim/aircraft/view/acf_relative_path", acf.as_bytes());
        simulator.store_text("sim/aircraft/view/acf_livery_path", b"");

        let host = Arc::new(Host::default());
        let note = |message: String| {
            log.report(Severity::Note, Error::invalid(message).in_file(&aircraft.path))
        };
        let mut plugins = Vec::new();
        for name in files.list("plugins") {
            if let Some(plugin) = Runtime::find(&host, &files, &name) {
                plugins.push(Arc::new(plugin));
            } else if is_compiled(&files, &name) {
                simulator.compiled_plugin.get_or_insert(name.clone());
                note(format!("the plugin {} is compiled, so it cannot be run", text::quote(&name)));
            }
        }
        if plugins.is_empty() {
            note("this aircraft has no XLua or SASL scripts".into());
        }
        let mut world = host.world();
        (world.files, world.log) = (files, log.clone());
        drop(world);
        Ok(Self { host, plugins, names_told: 0 })
    }

    pub(crate) fn set_tracing(&self, tracing: Tracing) {
        self.host.world().set_tracing(tracing);
    }

    /// What has been traced since the last call.
    pub(crate) fn take_trace(&self) -> Trace {
        std::mem::take(&mut self.host.world().trace)
    }

    pub(crate) fn skip_random_number(&self) {
        self.host.skip_random_number();
    }

    pub(crate) fn run<'a>(
        &'a mut self,
        registry: &'a mut Registry,
        simulator: &'a mut Simulator,
    ) -> Running<'a> {
        self.host.renew_time();
        let mut running = Running { scripts: self, registry, simulator };
        running.swap();
        running
    }
}

/// Whether an entry of `plugins` is an `.xpl` file, or has one in it or in a folder for a platform.
fn is_compiled(files: &Files, name: &str) -> bool {
    let folder = format!("plugins/{name}");
    let mut names = vec![name.to_owned()];
    for entry in files.list(&folder) {
        names.extend(files.list(&format!("{folder}/{entry}")));
        names.push(entry);
    }
    names.iter().any(|name| crate::file::has_extension(name.as_ref(), "xpl"))
}

impl Drop for Scripts {
    fn drop(&mut self) {
        self.host.close();
    }
}

impl Running<'_> {
    fn swap(&mut self) {
        let mut world = self.scripts.host.world();
        std::mem::swap(&mut world.registry, self.registry);
        std::mem::swap(&mut world.simulator, self.simulator);
    }

    fn call_back(&self, name: &str) {
        for plugin in &self.scripts.plugins {
            plugin.call_back(name);
        }
    }

    /// Runs the top level of every module, loads the aircraft and starts a flight.
    pub(crate) fn start(&self) {
        let mut world = self.scripts.host.world();
        world.in_replay = world.registry.supplied_slot("sim/time/is_in_replay");
        drop(world);
        for plugin in &self.scripts.plugins {
            plugin.load();
        }
        self.scripts.host.world().is_loaded = true;
        self.scripts.host.renew_time();
        self.call_back("aircraft_load");
        self.call_back("flight_start");
    }

    /// One frame: held commands, timers, `before_physics`, the simulator and `after_physics`.
    pub(crate) fn frame(&self, time: f64, elapsed: f64) {
        let host = &self.scripts.host;
        let (due, is_in_replay) = {
            let world = &mut *host.world();
            (world.time, world.elapsed) = (time, elapsed);
            (world.simulator.due_phases(&world.registry), world.is_in_replay())
        };
        for (command, phase) in due {
            host.dispatch(command, phase);
        }
        for plugin in &self.scripts.plugins {
            plugin.run_timers(time);
        }
        if is_in_replay {
            self.call_back("after_replay");
        } else if elapsed > 0.0 {
            self.call_back("before_physics");
            {
                let World { registry, simulator, .. } = &mut *host.world();
                simulator.follow(registry, elapsed);
            }
            self.call_back("after_physics");
        }
    }

    pub(crate) fn fire(&self, command: Slot, phase: Phase) {
        self.scripts.host.fire(command, phase);
    }

    /// Tells scripts of the writes to their datarefs.
    pub(crate) fn deliver_writes(&self) {
        self.scripts.host.deliver_writes();
    }

    pub(crate) fn unload(&self) {
        self.call_back("aircraft_unload");
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.swap();
        let log = &self.scripts.host.world().log;
        let made_up = self.simulator.made_up.iter().skip(self.scripts.names_told);
        // A script may have created it since.
        for name in made_up.filter(|name| self.registry.publication(name).is_none()) {
            let message =
                format!("nobody is known to own {}, so it was created at 0", text::quote(name));
            log.report(Severity::Note, Error::invalid(message));
        }
        self.scripts.names_told = self.simulator.made_up.len();
    }
}
