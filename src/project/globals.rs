//! Which globals each script of a program can see.
//!
//! A script that is included shares its globals with the one that includes it. A SASL component sees
//! those of its parents, and the properties that they give it. Scripts are known here by their file
//! names alone, and every doubt makes more names visible.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scripts::LuaProgram;
use crate::formats::lua::runtime::LuaRuntime;
use crate::formats::lua::syntax::{Expression, NodeId, NodeKind};
use crate::formats::lua::types::LuaType;

/// One place where a global is given a value. Files are places in their program.
#[derive(Debug, Clone, Copy)]
pub(crate) struct GlobalValue {
    pub(crate) file: usize,
    pub(crate) value: Option<NodeId>,
    pub(crate) ty: Option<LuaType>,
    /// It is given while the script loads, outside any function.
    pub(crate) is_at_top: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Globals {
    /// A field of a global table is here too, as in `math.clamp`.
    values: FxHashMap<String, Vec<GlobalValue>>,
    read: FxHashSet<String>,
    /// Files by their names, in lower case and without `.lua`.
    by_stem: FxHashMap<String, Vec<usize>>,
    files: Vec<FileScope>,
}

#[derive(Debug, Default, Clone)]
struct FileScope {
    includes: Vec<usize>,
    components: Vec<usize>,
    /// It includes a script whose name it builds.
    includes_any: bool,
    /// It may define any name.
    is_open: bool,
    /// It defines Lua's own globals, as a module that is required does.
    is_seen_by_all: bool,
    is_loaded: bool,
    /// For each file, whether this one sees its globals.
    sees: Vec<bool>,
}

/// If it is a call that runs a script: the function's name, and the script's unless that is built.
pub(crate) fn included(call: Expression<'_>) -> Option<(&str, Option<String>)> {
    const LOADERS: [&str; 7] =
        ["include", "dofile", "require", "request", "loadfile", "openFile", "XLuaGetCode"];
    let (function, _) = call.call().filter(|(function, _)| LOADERS.contains(function))?;
    let pieces = call.argument(0)?.operands("..");
    let stem = pieces[pieces.len() - 1].string().and_then(|path| {
        let path = path.to_lowercase();
        let separators: &[_] = if function == "require" { &['/', '\\', '.'] } else { &['/', '\\'] };
        let stem = path.trim_end_matches(".lua").rsplit(separators).next()?;
        (pieces.len() == 1 || path.contains(['/', '\\'])).then(|| stem.into())
    });
    Some((function, stem))
}

impl Globals {
    pub(super) fn new(program: &LuaProgram) -> Self {
        let count = program.files.len();
        let mut globals = Self { files: vec![FileScope::default(); count], ..Self::default() };
        for (place, file) in program.files.iter().enumerate() {
            let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
            globals.by_stem.entry(stem.to_lowercase()).or_default().push(place);
        }
        for (place, file) in program.files.iter().enumerate() {
            let script = file.script();
            globals.files[place].is_open = script.error.is_some();
            globals.files[place].includes_any =
                script.error.as_ref().is_some_and(|error| error.is_our_limit);
            for (target, value) in script.assignments() {
                globals.add_assignment(place, target, value);
            }
            for global in script.globals().filter(|global| !global.is_target) {
                if !globals.is_read(global.text()) {
                    globals.read.insert(global.text().into());
                }
            }
            for call in script.calls() {
                globals.add_call(place, call, program.runtime);
            }
        }
        globals.link();
        globals
    }

    fn define(
        &mut self,
        file: usize,
        name: &str,
        at: Expression<'_>,
        value: Option<Expression<'_>>,
    ) {
        let ty = value.and_then(Expression::plain_type);
        let value = GlobalValue {
            file,
            value: value.map(|value| value.id),
            ty,
            is_at_top: at.function == 0,
        };
        self.values.entry(name.into()).or_default().push(value);
    }

    fn add_assignment(
        &mut self,
        file: usize,
        target: Expression<'_>,
        value: Option<Expression<'_>>,
    ) {
        match *target.kind() {
            NodeKind::Global => self.define(file, target.text(), target, value),
            NodeKind::Index(table, key) => {
                match (target.at(table).global(), target.at(key).string()) {
                    (Some("_G"), name) => {
                        self.files[file].is_seen_by_all = true;
                        self.files[file].is_open |= name.is_none();
                        self.define(file, name.unwrap_or_default(), target, value);
                    }
                    (Some(table), Some(key)) => {
                        self.define(file, &format!("{table}.{key}"), target, value)
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn add_call(&mut self, file: usize, node: Expression<'_>, runtime: Option<LuaRuntime>) {
        let Some((function, _)) = node.call() else { return };
        match (function, included(node)) {
            (_, Some((_, None))) => self.files[file].includes_any = true,
            (_, Some((_, Some(stem)))) => {
                for other in self.files_called(&stem).to_vec() {
                    self.files[file].includes.push(other);
                    self.files[other].is_seen_by_all |= function == "require";
                }
            }
            ("defineProperty" | "make_prop" | "real_table", _) => {
                match node.argument(0).and_then(Expression::string) {
                    Some(name) => {
                        self.define(file, name, node, node.argument(1).filter(is_binding))
                    }
                    None => self.files[file].is_open = true,
                }
            }
            ("setfenv" | "getfenv" | "module", _) => self.files[file].is_open = true,
            _ if runtime == Some(LuaRuntime::Sasl) => self.add_component(file, function, node),
            _ => {}
        }
    }

    fn add_component(&mut self, parent: usize, name: &str, call: Expression<'_>) {
        let given = match call.argument(0).map(Expression::kind) {
            Some(NodeKind::Table(fields)) => &fields[..],
            None => &[],
            Some(_) => return,
        };
        for file in self.files_called(name).to_vec() {
            self.files[parent].components.push(file);
            for name in given.iter().filter_map(|(key, _)| call.at((*key)?).string()) {
                let value = GlobalValue { file, value: None, ty: None, is_at_top: true };
                self.values.entry(name.into()).or_default().push(value);
            }
        }
    }

    /// Works out which files are loaded, and what each sees.
    fn link(&mut self) {
        let count = self.files.len();
        let all = self.files.iter().flat_map(|file| file.includes.iter().chain(&file.components));
        let named = FxHashSet::<_>::from_iter(all.copied());
        for file in self.files.iter_mut().filter(|file| file.includes_any) {
            file.includes.extend((1..count).filter(|other| !named.contains(other)));
        }
        let mut loaders = vec![Vec::new(); count];
        let loaded = reach(count, [0], |file| {
            [&self.files[file].includes[..], &self.files[file].components].concat()
        });
        for (place, file) in self.files.iter().enumerate().filter(|(place, _)| loaded[*place]) {
            for &other in file.includes.iter().chain(&file.components) {
                loaders[other].push(place);
            }
        }
        for place in (0..count).filter(|&place| loaded[place]) {
            let above = reach(count, [place], |file| loaders[file].clone());
            let starts = (0..count).filter(|&file| above[file] || self.files[file].is_seen_by_all);
            self.files[place].sees = reach(count, starts, |file| self.files[file].includes.clone());
            self.files[place].is_loaded = true;
        }
    }

    pub(crate) fn files_called(&self, stem: &str) -> &[usize] {
        self.by_stem.get(&stem.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn is_loaded(&self, file: usize) -> bool {
        self.files[file].is_loaded
    }

    /// Whether any script of the program reads a global of this name.
    pub(crate) fn is_read(&self, name: &str) -> bool {
        self.read.contains(name)
    }

    /// Whether a loaded file may see names that its program's text does not show.
    pub(crate) fn sees_any_name(&self, file: usize) -> bool {
        self.files.iter().zip(&self.files[file].sees).any(|(other, &sees)| sees && other.is_open)
    }

    /// Wherever they are in the program.
    pub(crate) fn values(&self, name: &str) -> &[GlobalValue] {
        self.values.get(name).map_or(&[], Vec::as_slice)
    }

    /// Those that a loaded file can see.
    pub(crate) fn seen(&self, file: usize, name: &str) -> impl Iterator<Item = &GlobalValue> {
        self.values(name).iter().filter(move |value| self.files[file].sees[value.file])
    }

    pub(crate) fn names_seen(&self, file: usize) -> impl Iterator<Item = &str> {
        let names = self.values.keys().map(String::as_str);
        names.filter(move |name| self.seen(file, name).next().is_some())
    }
}

fn is_binding(value: &Expression<'_>) -> bool {
    value.binds_dataref().is_some()
}

/// For each of so many files, whether it is among `starts`, or `next` leads from those to it.
fn reach(
    count: usize,
    starts: impl IntoIterator<Item = usize>,
    next: impl Fn(usize) -> Vec<usize>,
) -> Vec<bool> {
    let mut is_reached = vec![false; count];
    let mut pending = Vec::from_iter(starts);
    while let Some(file) = pending.pop() {
        if !std::mem::replace(&mut is_reached[file], true) {
            pending.extend(next(file));
        }
    }
    is_reached
}
