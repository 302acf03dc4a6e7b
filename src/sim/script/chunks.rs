//! The scripts that have been loaded, and the way from a line of a translation back to theirs.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, Result};

use super::dialect::Chunk;
use super::sandbox::LuaName;
use super::{RECORD_SIZE, lock, report};
use crate::base::text::{self, SourceLine};
use crate::formats::lua::syntax::{Script, SyntaxError};
use crate::project::scripts::ScriptTrees;
use crate::sim::{LineCounts, World};

/// The interpreter knows a chunk as this and its number.
const MARK: char = '\u{1}';

#[derive(Clone, Default)]
pub(super) struct Chunks {
    all: Vec<NamedChunk>,
    /// The latest of each name.
    by_name: HashMap<String, usize>,
    /// Those that are no file on disk, by their source. A script may load the same one in each frame.
    strings: HashMap<Vec<u8>, Arc<Chunk>>,
    /// While lines are counted: each function that was loaded, with the number of its chunk.
    loaded: Vec<(usize, Function)>,
    pub(super) counts_lines: bool,
    pub(super) trees: Arc<ScriptTrees>,
}

#[derive(Clone)]
pub(super) struct NamedChunk {
    /// As messages name it.
    name: String,
    /// There is none for a string.
    pub(super) path: Option<Arc<Path>>,
    /// There is none if it does not compile.
    pub(super) code: Option<Arc<Chunk>>,
}

/// A translation's function, or else the cause.
type LoadedChunk = std::result::Result<Function, String>;

impl Chunks {
    /// By the interpreter's name for it.
    pub(super) fn get(&self, name: &str) -> Option<&NamedChunk> {
        self.all.get(name.trim_start_matches('=').strip_prefix(MARK)?.parse::<usize>().ok()?)
    }

    pub(super) fn source_line(&self, name: &str, translated: usize) -> Option<SourceLine> {
        let NamedChunk { path, code, .. } = self.get(name)?;
        Some(SourceLine { path: path.clone()?, line: code.as_ref()?.line(translated) })
    }

    /// The file that a message names.
    pub(super) fn path(&self, name: &str) -> Option<Arc<Path>> {
        self.all[*self.by_name.get(name)?].path.clone()
    }

    /// Gives a message or a traceback the scripts' own names and lines, and LuaJIT's words.
    pub(super) fn explain(&self, text: &str) -> String {
        let mut explained = String::new();
        let mut rest = text;
        while let Some(at) = rest.find(MARK) {
            explained += &rest[..at];
            let (line, _) = rest[at..].split_once('\n').unwrap_or((&rest[at..], ""));
            let (length, place) = self.explain_place(line).unwrap_or((1, String::new()));
            explained += &place;
            rest = &rest[at + length..];
        }
        explained + rest
    }

    /// Of a line that starts with a place. Gives how much of it is replaced, and by what.
    fn explain_place(&self, line: &str) -> Option<(usize, String)> {
        let (name, after) = line.split_once(':')?;
        let rest = after.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let translated = after[..after.len() - rest.len()].parse().ok()?;
        let chunk = self.get(name)?;
        let code = chunk.code.as_ref()?;
        let place = format!("{}:{}", chunk.name, code.line(translated));
        Some(match rest.strip_prefix(": ").filter(|message| !message.contains(MARK)) {
            Some(message) => {
                (line.len(), format!("{place}: {}", code.explain(translated, message)))
            }
            None => (line.len() - rest.len(), place),
        })
    }

    /// How often each statement of the scripts has run.
    pub(super) fn line_counts(&self) -> LineCounts {
        let mut counts = LineCounts::default();
        // A module that was stopped has taken its counts with it.
        let running =
            self.loaded.iter().filter(|(_, function)| function.weak_lua().try_upgrade().is_some());
        for (number, function) in running {
            let NamedChunk { path: Some(path), code: Some(code), .. } = &self.all[*number] else {
                continue;
            };
            let mut hits = HashMap::<u32, u64>::new();
            function.coverage(|function| {
                for &statement in &code.statements {
                    if let Some(&count @ 1..) = function.hits.get(statement as usize) {
                        let most = hits.entry(code.line(statement as usize)).or_default();
                        *most = (count as u64).max(*most);
                    }
                }
            });
            counts.add(path, hits);
        }
        counts
    }
}

fn load(
    lua: &Lua,
    world: &mut World,
    mut chunk: NamedChunk,
    compiled: std::result::Result<Arc<Chunk>, SyntaxError>,
) -> Result<LoadedChunk> {
    chunk.code = compiled.as_ref().ok().cloned();
    let name = chunk.name.clone();
    let path = chunk.path.clone();
    let chunks = &world.scripts.chunks;
    let address = |chunk: &NamedChunk| chunk.code.as_ref().map(Arc::as_ptr);
    let known =
        chunks.by_name.get(&name).filter(|&&at| address(&chunks.all[at]) == address(&chunk));
    let number = known.copied().unwrap_or(chunks.all.len());
    if known.is_none() {
        world.scripts.charge(RECORD_SIZE)?;
        world.scripts.chunks.by_name.insert(name.clone(), number);
        world.scripts.chunks.all.push(chunk);
    }
    let code = match compiled {
        Ok(code) => code,
        Err(SyntaxError { line, message, is_our_limit, .. }) => {
            match path {
                Some(path) if is_our_limit => {
                    world.scripts.limits.extend([(SourceLine { path, line }, None)])
                }
                None if is_our_limit => world.meet_limit(lua, None),
                _ => {}
            }
            return Ok(Err(format!("{name}:{line}: {message}")));
        }
    };
    let chunk = lua.load(&code.bytecode).set_name(format!("={MARK}{number}"));
    let function = chunk.set_mode(ChunkMode::Binary).into_function();
    if let (Ok(function), true) = (&function, world.scripts.chunks.counts_lines) {
        world.scripts.chunks.loaded.push((number, function.clone()));
    }
    Ok(function.map_err(|error| report::cause(&error)))
}

/// Compiles a source that is not a file on disk, and counts it among what scripts make the host hold.
fn compile_own(
    world: &mut World,
    source: Vec<u8>,
) -> Result<std::result::Result<Arc<Chunk>, SyntaxError>> {
    if let Some(known) = world.scripts.chunks.strings.get(&source) {
        return Ok(Ok(Arc::clone(known)));
    }
    let parse = |source| Script::parse(source).into();
    let compiled = Chunk::compile(source.clone(), parse, false).map(Arc::new);
    if let Ok(code) = &compiled {
        world.scripts.charge((code.size() + source.len()) as isize)?;
        world.scripts.chunks.strings.insert(source, Arc::clone(code));
    }
    Ok(compiled)
}

pub(super) fn load_string(
    lua: &Lua,
    world: &mut World,
    source: mlua::BString,
) -> Result<LoadedChunk> {
    let compiled = compile_own(world, source.into())?;
    load(lua, world, NamedChunk { name: "[string]".into(), path: None, code: None }, compiled)
}

pub(super) fn load_file(
    lua: &Lua,
    world: &mut World,
    LuaName(path): LuaName,
) -> Result<LoadedChunk> {
    let files = &world.scripts.files;
    let counts_lines = world.scripts.chunks.counts_lines;
    let inside = files.inside(&path).unwrap_or(path.clone());
    let shown: Arc<Path> = files.shown(&inside).into();
    let key = files.on_disk(&path).map(|real| (real, counts_lines));
    let known = key.as_ref().and_then(|key| lock(&files.cache.chunks).get(key).cloned());
    let compiled = match known {
        Some(code) => Ok(code),
        None => {
            let source = match files.read(&path) {
                // Lua's strings are bytes, so a script is decoded only if a byte order mark says how.
                Ok(source) if text::is_utf16(&source) => text::decode(&source).into_owned().into(),
                Ok(source) => source,
                Err(cause) => return Ok(Err(format!("cannot open `{path}`: {cause}"))),
            };
            match key {
                Some(key) => {
                    let parse = |source| world.scripts.chunks.trees.parse(&key.0, source);
                    Chunk::compile(source, parse, counts_lines).map(|code| {
                        Arc::clone(lock(&files.cache.chunks).entry(key).or_insert(code.into()))
                    })
                }
                None => compile_own(world, source)?,
            }
        }
    };
    world.trace.scripts.insert(Arc::clone(&shown));
    // A colon would end the name in a message.
    let name = inside.replace([':', MARK], "_");
    load(lua, world, NamedChunk { name, path: Some(shown), code: None }, compiled)
}
