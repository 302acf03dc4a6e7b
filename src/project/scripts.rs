//! A package's Lua scripts, each parsed once, and the programs that they make up.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::globals::Globals;
use crate::base::file;
use crate::base::lock;
use crate::formats::lua::runtime::LuaRuntime;
use crate::formats::lua::syntax::Script;

#[derive(Debug)]
pub(crate) struct ScriptFile {
    pub(crate) path: PathBuf,
    tree: OnceLock<Arc<Script>>,
}

/// The scripts that share their globals: an XLua module, or a SASL project.
#[derive(Debug)]
pub(crate) struct LuaProgram {
    /// It has none if no runtime looks for these scripts.
    pub(crate) runtime: Option<LuaRuntime>,
    /// The first is the one that the runtime runs.
    pub(crate) files: Vec<ScriptFile>,
    /// How many files some thread has begun to parse.
    begun: AtomicUsize,
    globals: OnceLock<Globals>,
}

#[derive(Debug, Default)]
pub(crate) struct LuaPrograms {
    all: Vec<LuaProgram>,
    /// Each script's program, and its place there.
    places: HashMap<PathBuf, (usize, usize)>,
}

/// Scripts by their real paths, so that the rules, the interpreter and its reports share one tree.
#[derive(Debug, Default)]
pub(crate) struct ScriptTrees(Mutex<HashMap<PathBuf, Arc<Script>>>);

impl ScriptTrees {
    fn trees(&self) -> MutexGuard<'_, HashMap<PathBuf, Arc<Script>>> {
        lock(&self.0)
    }

    pub(crate) fn all(&self) -> Vec<Arc<Script>> {
        self.trees().values().cloned().collect()
    }

    /// The tree that was last made of a file, or else one of its present text.
    pub(crate) fn open(&self, path: &Path) -> Arc<Script> {
        let real = path.canonicalize().unwrap_or_default();
        let known = self.trees().get(&real).cloned();
        known.unwrap_or_else(|| self.parse(&real, file::read_text(path).unwrap_or_default().into()))
    }

    pub(crate) fn parse(&self, path: &Path, source: Vec<u8>) -> Arc<Script> {
        if let Some(known) = self.trees().get(path).filter(|known| known.source == source) {
            return Arc::clone(known);
        }
        let script = Arc::new(Script::parse(source));
        self.trees().insert(path.into(), Arc::clone(&script));
        script
    }
}

impl ScriptFile {
    /// A file that cannot be read is empty here. The package has the error.
    pub(crate) fn script(&self) -> &Arc<Script> {
        let source = || file::read_text(&self.path).unwrap_or_default();
        self.tree.get_or_init(|| Script::parse(source().into()).into())
    }
}

impl LuaProgram {
    /// The threads that call this share the work, rather than wait for one.
    fn parse(&self) {
        while let Some(file) = self.files.get(self.begun.fetch_add(1, Ordering::Relaxed)) {
            file.script();
        }
    }

    pub(crate) fn globals(&self) -> &Globals {
        self.parse();
        self.globals.get_or_init(|| Globals::new(self))
    }
}

impl LuaPrograms {
    pub(crate) fn new(paths: &[PathBuf]) -> Self {
        let by_lower_case = HashMap::from_iter(paths.iter().map(|path| (lower_case(path), path)));
        let mut grouped = indexmap::IndexMap::<_, Vec<&PathBuf>>::new();
        for path in paths {
            let (main, runtime) = main_script(path, &by_lower_case).unzip();
            let main = main.unwrap_or(path);
            let files = grouped.entry((main, runtime)).or_insert_with(|| vec![main]);
            files.extend((path != main).then_some(path));
        }
        let mut programs = Self::default();
        for ((_, runtime), paths) in grouped {
            let mut files = Vec::new();
            for path in paths {
                programs.places.insert(path.clone(), (programs.all.len(), files.len()));
                files.push(ScriptFile { path: path.clone(), tree: OnceLock::new() });
            }
            let (begun, globals) = Default::default();
            programs.all.push(LuaProgram { runtime, files, begun, globals });
        }
        programs
    }

    /// A script's program, and its place there.
    pub(crate) fn find(&self, path: &Path) -> Option<(&LuaProgram, usize)> {
        self.places.get(path).map(|&(program, place)| (&self.all[program], place))
    }

    /// On threads of their own, since those of the pool may all be waiting for this package.
    pub(super) fn parse(&self) {
        const FILES_A_THREAD: usize = 16;
        let parse = || self.all.iter().for_each(LuaProgram::parse);
        std::thread::scope(|scope| {
            for _ in 1..rayon::current_num_threads().min(self.places.len() / FILES_A_THREAD) {
                scope.spawn(parse);
            }
            parse();
        });
    }

    /// Has a script read again when it is next needed.
    pub(super) fn forget(&mut self, path: &Path) {
        if let Some(&(program, place)) = self.places.get(path) {
            let program = &mut self.all[program];
            program.files[place].tree.take();
            program.globals.take();
        }
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &ScriptFile> {
        self.all.iter().flat_map(|program| &program.files)
    }

    pub(crate) fn trees(&self) -> ScriptTrees {
        let trees = self.files().map(|file| (file.path.clone(), Arc::clone(file.script())));
        ScriptTrees(Mutex::new(trees.collect()))
    }

    /// Whether it is a script of a program that never gets to it.
    pub(crate) fn is_unloaded(&self, path: &Path) -> bool {
        self.find(path).is_some_and(|(program, place)| !program.globals().is_loaded(place))
    }
}

/// Whether it is a script, and neither the runtime's own nor a library of somebody else's.
pub(crate) fn is_authors_script(path: &Path) -> bool {
    if !file::has_extension(path, "lua") {
        return false;
    }
    let lower_case = lower_case(path);
    let parts = Vec::from_iter(lower_case.iter().filter_map(|part| part.to_str()));
    let is_framework = |parts: &[&str]| match parts {
        ["plugins", _, "data", folder, _, ..] => *folder != "modules",
        ["plugins", _, "init.lua"] | ["plugins", _, "init", "init.lua"] => true,
        _ => parts[0] == "3rd-modules",
    };
    !(0..parts.len()).any(|start| is_framework(&parts[start..]))
}

fn lower_case(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

/// The script from which a runtime would get to the one at `path`.
fn main_script<'a>(
    path: &Path,
    by_lower_case: &HashMap<PathBuf, &'a PathBuf>,
) -> Option<(&'a PathBuf, LuaRuntime)> {
    let path = lower_case(path);
    for folder in path.ancestors().skip(1).take_while(|folder| !folder.ends_with("plugins")) {
        let name = folder.file_name()?.display();
        let above = folder.parent()?;
        let (main, runtime) =
            if above.ends_with("scripts") && above.iter().any(|part| part == "plugins") {
                (format!("{name}.lua"), LuaRuntime::Xlua)
            } else if folder.ends_with("modules") {
                ("main.lua".into(), LuaRuntime::Sasl)
            } else {
                ("avionics.lua".into(), LuaRuntime::Sasl)
            };
        // A component may be called `avionics` too.
        let is_root = |main: &&&PathBuf| !main.ends_with("avionics.lua") || is_aircraft(main);
        if let Some(main) = by_lower_case.get(&folder.join(main)).filter(is_root) {
            let version =
                || LuaRuntime::of_module(file::read_text(main).unwrap_or_default().as_bytes());
            return Some((main, if runtime == LuaRuntime::Xlua { version() } else { runtime }));
        }
    }
    None
}

/// Whether the folder of an `avionics.lua` is an aircraft's.
fn is_aircraft(script: &Path) -> bool {
    ["plugins", "Custom Avionics", "objects"]
        .iter()
        .any(|name| script.with_file_name(name).is_dir())
}
