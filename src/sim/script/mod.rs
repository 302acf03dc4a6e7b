//! An aircraft's Lua scripts, run in a sandbox.
//!
//! `sandbox` makes an interpreter that can reach nothing, and `call` lends it the world while it runs.
//! `dialect` makes it speak LuaJIT's language, and `runtime` puts XLua's and SASL's interfaces on top of those.

mod call;
mod canvas;
mod chunks;
mod dialect;
mod files;
mod heap;
mod mirror;
mod profile;
mod random;
mod report;
mod runtime;
mod sandbox;
mod tracer;
mod watchdog;

use std::path::Path;
use std::sync::Arc;

use self::call::Interpreter;
use self::canvas::Canvas;
use self::chunks::Chunks;
pub(crate) use self::files::FileCache;
use self::files::SandboxFiles;
pub(super) use self::heap::SavedHeaps;
use self::profile::Profiler;
use self::runtime::Runtime;
pub(super) use self::runtime::{call_back, draw_displays, run_timers, use_mouse};
use self::watchdog::Watchdog;
use super::{Cause, LineCounts, Startup, World, lock};
use crate::Error;
use crate::base::text::SourceLine;

/// What scripts may make the host hold for them, in bytes: names, timers, strings and written files.
const MOST_HELD: isize = 256 << 20;

/// What a name, a timer or a handler is taken to cost, in bytes.
const RECORD_SIZE: isize = 1024;

/// All that the scripts of one aircraft share. Without scripts it is empty. A clone shares its interpreters.
#[derive(Clone, Default)]
pub(super) struct Scripts {
    files: SandboxFiles,
    runtimes: Vec<Runtime>,
    /// By the number of their module.
    interpreters: Vec<Interpreter>,
    /// The modules that are running, outermost first.
    stack: Vec<usize>,
    watchdog: Watchdog,
    chunks: Chunks,
    canvas: Canvas,
    mouse_answer: super::panel::MouseAnswer,
    profiler: Option<Profiler>,
    /// The last line that failed to read a file of the aircraft, with that file.
    missing_file: Option<(SourceLine, String)>,
    /// Each line that has met a limit of the sandbox, with the file that it could not read, if that is why.
    limits: indexmap::IndexMap<SourceLine, Option<String>>,
    /// Every module's top level has run, so a name that none created will have no owner.
    is_loaded: bool,
    held: isize,
}

impl Scripts {
    pub(super) fn line_counts(&self) -> LineCounts {
        self.chunks.line_counts()
    }

    /// Counts memory that is about to be held outside the interpreters, or was freed. Growth past
    /// the limit is refused, and stops the script.
    fn charge(&mut self, bytes: isize) -> mlua::Result<()> {
        if self.held + bytes > MOST_HELD {
            return Err(mlua::Error::MemoryError(String::new()));
        }
        self.held += bytes;
        Ok(())
    }
}

/// Finds the scripts, and returns the names of the plugins that would run them.
pub(super) fn find(world: &mut World, startup: &Startup) -> Result<Vec<String>, Error> {
    let path = world.scene.path();
    let no_aircraft = || Error::usage("only an aircraft has scripts; name its .acf").in_file(path);
    let aircraft = world.scene.aircraft().ok_or_else(no_aircraft)?.clone();
    let cache = startup.cache.as_ref().map(|(_, files)| Arc::clone(files)).unwrap_or_default();
    let files = SandboxFiles::new(aircraft.folder(), cache)?;
    let acf = format!("{}/{}", files.home, aircraft.path.file_name().unwrap_or_default().display());
    for (name, text) in [("acf_relative_path", &*acf), ("acf_livery_path", "")] {
        let name = format!("sim/aircraft/view/{name}");
        if startup.values.iter().all(|(given, _)| *given != name) {
            world.simulate(&name, &text.into());
        }
    }

    let log = world.log.clone();
    let note = |cause, path: &Path, message: &str| {
        log.report(cause, Error::invalid(message).in_file(path))
    };
    let mut runtimes = Vec::new();
    for name in files.list("plugins") {
        runtimes.extend(Runtime::find(&files, &name, &runtimes));
    }
    if !files.has("plugins") && files.shown.join("plugins").exists() {
        let message =
            "`plugins` is a link that leads out of the aircraft's folder, so no script is run";
        note(Cause::NoRuntime, &aircraft.path, message);
    } else if let Some(runtime) = Runtime::without_plugin(&files, &runtimes) {
        let message =
            "the aircraft lacks `plugins/sasl`, without which X-Plane does not run this script";
        note(Cause::NoRuntime, &files.shown("avionics.lua"), message);
        runtimes.push(runtime);
    } else if runtimes.is_empty() && !startup.native {
        note(Cause::Remark, &aircraft.path, "this aircraft has no XLua or SASL scripts");
    }
    world.scripts = Scripts { files, runtimes, ..Scripts::default() };
    world.scripts.chunks.counts_lines = startup.counts_lines;
    world.scripts.chunks.trees = Arc::clone(&startup.trees);
    Ok(world.scripts.runtimes.iter().map(|runtime| runtime.name.clone()).collect())
}

/// Runs the top level of every module.
pub(super) fn load(world: &mut World) {
    runtime::load(world);
    world.scripts.is_loaded = true;
    world.scripts.renew_time();
}
