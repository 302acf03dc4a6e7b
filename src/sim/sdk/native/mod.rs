//! Compiled plugins. Each runs in a process of its own, without a sandbox.
//!
//! `child` is the code of that process, which `build.rs` compiles. It only passes calls on, so all that they mean is
//! worked out here, and a plugin's crash cannot take objanim with it.

mod memory;
mod process;
#[path = "child/wire.rs"]
mod wire;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use self::memory::{PackedCall, PluginMemory, from_word};
use self::process::{PluginProcess, ProcessEnd};
use super::{Guest, GuestPaths, Invocation, SdkCall, SdkValue};
use crate::base::file;
use crate::base::file::slashed;
use crate::base::finder::Finder;
use crate::base::text::{SourceLine, quote};
use crate::formats::sdk::{CType, Signature};
use crate::project::XPlane;
use crate::project::assets::PackAssets;
use crate::project::compiled::CompiledPlugin;
use crate::sim::{Cause, World, lock};
use crate::{Error, ErrorKind};

/// How long a plugin may take over one callback, and over loading or one of its `XPlugin` functions.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const LOADING_LIMIT: Duration = Duration::from_secs(30);
/// On Linux, the SDK's library stands in for these if the system lacks them.
const OPTIONAL_LIBRARIES: [&str; 4] =
    ["libGL.so.1", "libOpenGL.so.0", "libGLU.so.1", "libopenal.so.1"];

struct NativeGuest {
    plugin: Arc<CompiledPlugin>,
    /// Its binary, for the trace.
    line: SourceLine,
    /// X-Plane's folder, or else that of the aircraft or the pack.
    working_folder: PathBuf,
    /// It has none once it has ended.
    memory: Mutex<Option<PluginMemory>>,
    /// The calls that are under way, the outermost first.
    calls: Mutex<Vec<String>>,
}

pub(in crate::sim) fn require_support() -> Result<(), Error> {
    let cause = "compiled plugins can be run only on Linux and on Windows";
    if process::is_built() { Ok(()) } else { Err(Error::new(ErrorKind::Unsupported, cause)) }
}

/// Without the prefix that Windows gives a canonical path, which plugins do not expect.
fn absolute(path: &Path) -> PathBuf {
    crate::project::plain(&std::path::absolute(path.join(".")).unwrap_or_default())
}

/// Loads and starts a plugin of the aircraft or the pack in `folder`. Its failure is logged.
pub(in crate::sim) fn start(
    world: &mut World,
    plugin: &Arc<CompiledPlugin>,
    folder: &Path,
    xplane: Option<&Path>,
) {
    let Some(binary) = plugin.binary_for_this_system() else {
        let [first, second, ..] = plugin.places().map(|place| quote(&place));
        let cause = format!(
            "the plugin {} has no binary for this system, which is {first} or {second}",
            quote(&plugin.name)
        );
        world.log.report(Cause::Script, Error::invalid(cause).in_file(&plugin.path));
        return world.unrun_plugins.push(Arc::clone(plugin));
    };
    let working_folder =
        absolute(&XPlane::above(folder).unwrap_or(xplane.unwrap_or(folder).into()));
    let guest = Arc::new(NativeGuest {
        plugin: Arc::clone(plugin),
        line: SourceLine { path: binary.into(), line: 1 },
        working_folder,
        memory: Mutex::new(None),
        calls: Mutex::default(),
    });
    if let Err(error) = guest.load(world) {
        return guest.fail(world, &error);
    }
    let paths = GuestPaths {
        xplane: slashed(&guest.working_folder.join("")),
        plugin: slashed(&absolute(binary)),
        aircraft: world
            .scene
            .users_aircraft()
            .map(|path| slashed(&absolute(path)))
            .unwrap_or_default(),
    };
    world.sdk.has_processes = true;
    let place = super::add(world, &plugin.name, binary, paths, guest);
    super::start(world, place);
}

impl NativeGuest {
    fn with_memory<T>(
        &self,
        work: impl FnOnce(&mut PluginMemory) -> io::Result<T>,
    ) -> io::Result<T> {
        work(lock(&self.memory).as_mut().ok_or(io::ErrorKind::BrokenPipe)?)
    }

    fn load(&self, world: &World) -> io::Result<()> {
        let mut process = PluginProcess::start(
            self.plugin.name.clone(),
            &self.working_folder,
            world.log.clone(),
        )?;
        process.time_left = LOADING_LIMIT;
        *lock(&self.memory) = Some(PluginMemory { process, kept: Default::default() });
        lock(&self.calls).push("its loading".into());
        let bytes = file::read(&self.line.path).unwrap_or_default();
        for library in OPTIONAL_LIBRARIES.into_iter().filter(|_| cfg!(unix)) {
            if memchr::memmem::find(&bytes, library.as_bytes()).is_some() {
                self.with_memory(|memory| match memory.ask(&[b"load", library.as_bytes()])?[..] {
                    [] => Ok(()),
                    _ => memory.process.stand_in_for(library),
                })?;
            }
        }
        // The constructors of its statics may call the SDK, which has no answer for them yet.
        let path = slashed(&absolute(&self.line.path));
        let mut message = self.with_memory(|memory| {
            memory.process.send(&[b"load", path.as_bytes()]).and_then(|()| memory.process.receive())
        })?;
        while message.first().is_some_and(|kind| kind == b"sdk") {
            message = self.with_memory(|memory| {
                memory.process.send(&[b"return", &[0; 8]]).and_then(|()| memory.process.receive())
            })?;
        }
        lock(&self.calls).clear();
        match message.get(1).map(|cause| String::from_utf8_lossy(cause)) {
            Some(cause) if !cause.is_empty() => {
                Err(io::Error::other(cause.replace(&format!("{path}: "), "")))
            }
            _ => Ok(()),
        }
    }

    /// Ends the process, and logs why.
    fn fail(&self, world: &mut World, error: &io::Error) {
        let memory = lock(&self.memory).take();
        let calls = std::mem::take(&mut *lock(&self.calls));
        if world.unrun_plugins.iter().any(|plugin| Arc::ptr_eq(plugin, &self.plugin)) {
            return;
        }
        let name = quote(&self.plugin.name);
        let place = Vec::from_iter(calls.into_iter().rev().take(2)).join(", called from ");
        let cause = match memory.filter(|_| !place.is_empty()) {
            None => format!("the plugin {name} cannot be loaded: {error}"),
            Some(_) if error.kind() == io::ErrorKind::Other => {
                format!("the plugin {name} was stopped in {place}: {error}")
            }
            Some(mut memory) => match memory.process.end() {
                ProcessEnd::Hung => format!("the plugin {name} hung in {place}, so it was stopped"),
                ProcessEnd::Exited(status, last_words) => {
                    let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
                    let words = if last_words.is_empty() {
                        last_words
                    } else {
                        format!("; it last printed: {last_words}")
                    };
                    format!("the plugin {name} crashed in {place}{status}{words}")
                }
            },
        };
        world.log.report(Cause::Script, Error::invalid(cause).in_file(&self.line.path));
        world.unrun_plugins.push(Arc::clone(&self.plugin));
    }

    /// Adds what each call gives to `results`. They are sent together, since each message costs a switch of processes.
    fn call_all(
        &self,
        world: &mut World,
        plugin: usize,
        calls: &[Invocation],
        results: &mut Vec<Option<Vec<SdkValue>>>,
    ) -> io::Result<()> {
        let packed = Vec::from_iter(
            calls
                .iter()
                .map(|call| PackedCall::new(call.function, call.signature, &call.arguments)),
        );
        let mut parts: Vec<&[u8]> = vec![b"call"];
        for (call, packed) in calls.iter().zip(&packed) {
            parts.extend([&packed.words[..], call.signature.name.as_bytes(), &packed.buffer]);
        }
        let is_outermost = lock(&self.calls).is_empty();
        self.with_memory(|memory| {
            if is_outermost {
                memory.process.time_left =
                    if calls[0].function == 0 { LOADING_LIMIT } else { TIME_LIMIT };
            }
            memory.process.send(&parts)
        })?;
        for (call, packed) in calls.iter().zip(&packed) {
            lock(&self.calls).push(call.in_words());
            results.push(loop {
                match &self.with_memory(|memory| memory.process.receive())?[..] {
                    [kind, name, words] if kind == b"sdk" => {
                        self.answer(world, plugin, name, &wire::to_words(words))?
                    }
                    [_, result, buffer] => {
                        break Some(packed.unpack(call.signature, result, buffer));
                    }
                    _ => break None,
                }
            });
            lock(&self.calls).pop();
        }
        Ok(())
    }

    /// Carries out a function of the SDK that the plugin has called.
    fn answer(
        &self,
        world: &mut World,
        plugin: usize,
        name: &[u8],
        words: &[u64],
    ) -> io::Result<()> {
        let signature = str::from_utf8(name).ok().and_then(Signature::named);
        let signature = signature.filter(|signature| signature.parameters.len() == words.len());
        let signature = signature.ok_or(io::ErrorKind::InvalidData)?;
        lock(&self.calls).push(quote(signature.name));
        let mut arguments = Vec::new();
        for (parameter, &word) in signature.parameters.iter().zip(words) {
            let length = match parameter.ty {
                CType::Array(_, place) => {
                    world.sdk.length_in(&from_word(&signature.parameters[place].ty, words[place]))
                }
                _ => 0,
            };
            arguments.push(self.with_memory(|memory| memory.argument(parameter, word, length))?);
        }
        let values = match signature.section {
            "memory" => vec![SdkValue::Word(self.with_memory(|memory| {
                memory.work_on(signature.name, &arguments, &self.working_folder)
            })?)],
            _ => {
                let call =
                    SdkCall { signature, arguments, plugin, line: &|_| Some(self.line.clone()) };
                call.answer(world).map_err(io::Error::other)?
            }
        };
        self.with_memory(|memory| {
            let mut values = values.iter();
            let result =
                signature.result.as_ref().and_then(|result| Some((&result.ty, values.next()?)));
            let result = result.map_or(Ok(0), |(ty, value)| memory.word_of(ty, value))?;
            let outputs =
                signature.parameters.iter().zip(words).filter(|(parameter, _)| parameter.is_output);
            for ((parameter, &address), value) in outputs.zip(values) {
                memory.write_output(parameter, address, value)?;
            }
            memory.process.send(&[b"return", &result.to_le_bytes()])
        })?;
        lock(&self.calls).pop();
        Ok(())
    }
}

impl PluginMemory {
    /// The functions that make sense only in C.
    fn work_on(
        &mut self,
        function: &str,
        arguments: &[SdkValue],
        working_folder: &Path,
    ) -> io::Result<u64> {
        match (function, arguments) {
            ("XPLMFindSymbol", [name]) if Signature::named(name.text()).is_some() => {
                self.ask_address(b"find", name.text().as_bytes())
            }
            ("XPLMExtractFileAndPath", [path]) => {
                let Some(slash) =
                    self.bytes_of_text(path.word())?.iter().rposition(|byte| b"/\\".contains(byte))
                else {
                    return Ok(path.word());
                };
                self.write(path.word() + slash as u64, &[0])?;
                Ok(path.word() + slash as u64 + 1)
            }
            (
                "XPLMGetDirectoryContents",
                [folder, first, buffer, room, pointers, most, total, returned],
            ) => {
                let entries =
                    working_folder.join(folder.text()).read_dir().into_iter().flatten().flatten();
                let mut names = Vec::from_iter(
                    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()),
                );
                names.sort();
                let most = if pointers.word() == 0 { usize::MAX } else { most.count() };
                let mut bytes = Vec::new();
                let mut addresses = Vec::new();
                for name in names.iter().skip(first.count()).take(most) {
                    if bytes.len() + name.len() >= room.count() {
                        break;
                    }
                    addresses.push(buffer.word().wrapping_add(bytes.len() as u64));
                    bytes.extend(name.bytes().chain([0]));
                }
                self.write(total.word(), &(names.len() as u32).to_le_bytes())?;
                self.write(returned.word(), &(addresses.len() as u32).to_le_bytes())?;
                let has_all = first.count() + addresses.len() >= names.len();
                bytes.extend((bytes.len() < room.count()).then_some(0));
                addresses.extend((addresses.len() < most).then_some(0));
                self.write(buffer.word(), &bytes)?;
                self.write(pointers.word(), &wire::to_bytes(&addresses))?;
                Ok(has_all.into())
            }
            _ => Ok(0),
        }
    }
}

impl Guest for NativeGuest {
    fn invoke(
        &self,
        world: &mut World,
        plugin: usize,
        calls: &[Invocation],
    ) -> Vec<Option<Vec<SdkValue>>> {
        let mut results = Vec::new();
        if let Err(error) = self.call_all(world, plugin, calls, &mut results) {
            self.fail(world, &error);
        }
        results
    }

    fn has_ended(&self, _: &World) -> bool {
        lock(&self.memory).is_none()
    }

    fn locate(&self, _: &World, path: &str) -> Option<PathBuf> {
        Finder::default()
            .find(&self.working_folder, path)
            .map(|found| found.path)
            .or(Some(path.into()))
            .filter(|path| path.is_file())
    }

    fn look_up(&self, world: &World, name: &str) -> Option<String> {
        let assets = PackAssets::new(&world.scene.folder()?, Some(self.working_folder.clone()));
        Some(slashed(&absolute(&assets.locate(&assets.root, name)?)))
    }
}
