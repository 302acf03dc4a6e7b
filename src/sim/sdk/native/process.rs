//! A plugin's process: its start, its pipes, its limit on time, and its end.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::wire::{self, WireMessage};
use crate::Error;
use crate::base::text;
use crate::project::gate::ScratchFolder;
use crate::sim::{Cause, ScriptLog, lock};

const LAUNCHER: (&str, &[u8]) = (
    if cfg!(windows) { "objanim-plugin.exe" } else { "objanim-plugin" },
    include_bytes!(concat!(env!("OUT_DIR"), "/launcher")),
);
const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library"));
/// The names under which plugins link to the SDK.
const LIBRARY_NAMES: &[&str] = match cfg!(windows) {
    true => &["XPLM_64.dll", "XPWidgets_64.dll", "OpenAL32.dll"],
    false => &["XPLM_64.so", "XPWidgets_64.so"],
};
const LONGEST_PRINTED_LINE: u64 = 1000;

pub(super) struct PluginProcess {
    input: BufWriter<ChildStdin>,
    output: BufReader<ChildStdout>,
    watched: Arc<Mutex<WatchedChild>>,
    /// How much longer the present call may keep us waiting.
    pub(super) time_left: Duration,
    /// Gives the last that it printed, once it has ended.
    last_words: Receiver<String>,
    folder: Arc<ScratchFolder>,
}

struct WatchedChild {
    child: Child,
    deadline: Option<Instant>,
    has_hung: bool,
}

/// How a process has ended.
pub(super) enum ProcessEnd {
    Hung,
    Exited(Option<ExitStatus>, String),
}

pub(super) fn is_built() -> bool {
    !LIBRARY.is_empty()
}

/// All the plugins that run at one time share it.
fn programs() -> io::Result<Arc<ScratchFolder>> {
    static SHARED: Mutex<Weak<ScratchFolder>> = Mutex::new(Weak::new());
    let mut shared = lock(&SHARED);
    if let Some(folder) = shared.upgrade() {
        return Ok(folder);
    }
    let folder = Arc::new(ScratchFolder::new()?);
    folder.add_program(LAUNCHER.0, LAUNCHER.1)?;
    folder.add_program(LIBRARY_NAMES[0], LIBRARY)?;
    for name in &LIBRARY_NAMES[1..] {
        folder.add_name(LIBRARY_NAMES[0], name)?;
    }
    *shared = Arc::downgrade(&folder);
    Ok(folder)
}

impl PluginProcess {
    /// What it prints goes to the log, after `name`.
    pub(super) fn start(name: String, working_folder: &Path, log: ScriptLog) -> io::Result<Self> {
        let folder = programs()?;
        let variable = if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" };
        let inherited = std::env::var_os(variable).unwrap_or_default();
        let inherited = std::env::split_paths(&inherited).filter(|path| path.is_absolute());
        let search = std::env::join_paths([folder.path("")].into_iter().chain(inherited));
        let mut command = Command::new(folder.path(LAUNCHER.0));
        command.args([folder.path(LIBRARY_NAMES[0]), folder.path(ScratchFolder::LOCK)]);
        command.env(variable, search.map_err(io::Error::other)?).current_dir(working_folder);
        // Ctrl-C is for objanim, which then stops its plugins in good order.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(input), Some(output), Some(printed)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (sender, last_words) = mpsc::channel();
        thread::spawn(move || sender.send(copy_to_log(printed, &name, &log)));
        let watched = Arc::new(Mutex::new(WatchedChild { child, deadline: None, has_hung: false }));
        let weak = Arc::downgrade(&watched);
        thread::spawn(move || watch(&weak));
        let input = BufWriter::new(input);
        let output = BufReader::new(output);
        Ok(Self { input, output, watched, time_left: Duration::ZERO, last_words, folder })
    }

    /// Lets the SDK's library stand in for one that the system lacks.
    pub(super) fn stand_in_for(&self, library: &str) -> io::Result<()> {
        self.folder.add_name(LIBRARY_NAMES[0], library)
    }

    /// It may wait in a buffer until the next [`receive`](Self::receive).
    pub(super) fn send(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        self.in_time(|process| wire::send(&mut process.input, parts))
    }

    pub(super) fn receive(&mut self) -> io::Result<WireMessage> {
        self.in_time(|process| {
            process.input.flush().and_then(|()| wire::receive(&mut process.output))
        })
    }

    fn in_time<T>(&mut self, work: impl FnOnce(&mut Self) -> io::Result<T>) -> io::Result<T> {
        let start = Instant::now();
        if self.time_left.is_zero() {
            lock(&self.watched).has_hung = true;
            return Err(io::ErrorKind::TimedOut.into());
        }
        lock(&self.watched).deadline = Some(start + self.time_left);
        let result = work(self);
        lock(&self.watched).deadline = None;
        self.time_left = self.time_left.saturating_sub(start.elapsed());
        result
    }

    /// Ends it, if it has not ended.
    pub(super) fn end(&mut self) -> ProcessEnd {
        let mut watched = lock(&self.watched);
        if watched.has_hung {
            _ = watched.child.kill();
        }
        // Its pipes close as it dies, so this also waits for the status that it dies with.
        let last_words = self.last_words.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        _ = watched.child.kill();
        let status = watched.child.wait().ok();
        if watched.has_hung { ProcessEnd::Hung } else { ProcessEnd::Exited(status, last_words) }
    }
}

impl Drop for PluginProcess {
    fn drop(&mut self) {
        _ = lock(&self.watched).child.kill();
        self.end();
    }
}

fn watch(watched: &Weak<Mutex<WatchedChild>>) {
    loop {
        thread::sleep(Duration::from_millis(200));
        let Some(watched) = watched.upgrade() else { return };
        let mut watched = lock(&watched);
        if watched.deadline.is_some_and(|deadline| deadline < Instant::now()) {
            watched.has_hung = true;
            _ = watched.child.kill();
        }
    }
}

/// Returns what a panic or a C++ exception said, which takes two lines, or else the last line.
fn copy_to_log(printed: impl Read, name: &str, log: &ScriptLog) -> String {
    let mut printed = BufReader::new(printed);
    let mut last = String::new();
    let mut cause = None;
    loop {
        let mut line = Vec::new();
        if !matches!(
            printed.by_ref().take(LONGEST_PRINTED_LINE).read_until(b'\n', &mut line),
            Ok(1..)
        ) {
            return cause.unwrap_or(last);
        }
        let before = std::mem::replace(&mut last, text::decode(&line).trim_end().into());
        if before.starts_with("terminate called")
            || before.contains(" panicked at ") && !before.contains("library/core/src/panicking")
        {
            cause = Some(format!("{before} {}", last.trim_start()));
        }
        if last.starts_with(wire::OTHER_THREAD) {
            let warning = format!(
                "in the plugin {}, {last}, which X-Plane does not allow",
                text::quote(name)
            );
            log.report(Cause::Ineffective, Error::invalid(warning));
        }
        log.print(format!("{name}: {last}"), None);
    }
}
