//! Runs the rules over one Lua script.

use std::cell::OnceCell;

use super::Checker;
use super::finding::LineColumn;
use super::names::PublishedNames;
use super::rule::Logic;
use super::rules::lua::lua_syntax;
use super::scripted::ScriptedPackage;
use super::summary::FileOutcome;
use super::walk::QueuedFile;
use crate::base::file;
use crate::formats::lua::runtime::LuaRuntime;
use crate::formats::lua::syntax::{Expression, Script};
use crate::formats::lua::types::{LuaType, LuaTypes, common};
use crate::obj8::SourceText;
use crate::project::Package;
use crate::project::globals::Globals;
use crate::project::scripts::LuaProgram;
use crate::{Error, ErrorKind};

/// One script, and the program that it is part of.
pub(super) struct ScriptContext<'a> {
    pub(super) script: &'a Script,
    pub(super) package: &'a Package,
    pub(super) program: &'a LuaProgram,
    /// Its place in that program.
    pub(super) file: usize,
    pub(super) globals: &'a Globals,
    pub(super) types: LuaTypes<'a>,
    pub(super) names: PublishedNames<'a>,
    /// Whether the scripts were run, which tells more of their names than their text does.
    has_run: bool,
    line_starts: OnceCell<Vec<usize>>,
}

impl<'a> ScriptContext<'a> {
    fn new(
        ScriptedPackage { package, runs, .. }: &'a ScriptedPackage,
        program: &'a LuaProgram,
        file: usize,
        names: PublishedNames<'a>,
    ) -> Self {
        let script = program.files[file].script();
        let globals = program.globals();
        let type_of_global = move |name: &str| {
            let values = || globals.seen(file, name);
            // In XLua, a global that is given a handle is the dataref from then on.
            if program.runtime? == LuaRuntime::Xlua
                && values().any(|value| value.ty == Some(LuaType::Handle))
            {
                return Some(LuaType::Reading);
            }
            let first = values().find(|value| value.is_at_top)?.ty?;
            values().try_fold(first, |all, value| common(all, value.ty?))
        };
        let types = LuaTypes::new(script, type_of_global);
        Self {
            script,
            package,
            program,
            file,
            globals,
            types,
            names,
            has_run: !runs.is_empty(),
            line_starts: OnceCell::new(),
        }
    }

    pub(super) fn place_of(&self, offset: u32) -> LineColumn {
        let source = SourceText::new(&self.script.source);
        let starts = || source.all_lines().map(|(_, line)| line.range().start).collect();
        let starts = self.line_starts.get_or_init(starts);
        let line = starts.partition_point(|&start| start <= offset as usize).max(1);
        let before =
            &self.script.source[starts.get(line - 1).copied().unwrap_or(0)..offset as usize];
        LineColumn(line as u32, String::from_utf8_lossy(before).chars().count() as u32 + 1)
    }

    pub(super) fn place(&self, node: Expression<'_>) -> LineColumn {
        self.place_of(node.span.start)
    }

    /// Each name that it spells out to look it up, whether that is a command, and its offset. It gives none if the
    /// scripts were run.
    pub(super) fn looked_up_names(&self) -> impl Iterator<Item = (&'a str, bool, u32)> {
        self.script.calls().take_while(|_| !self.has_run).filter_map(|call| {
            let is_command = match call.call()?.0 {
                "find_command" | "wrap_command" | "replace_command" | "filter_command"
                | "findCommand" | "XPLMFindCommand" => true,
                "find_dataref" | "XPLMFindDataRef" => false,
                function if function.starts_with("globalProperty") => false,
                _ => return None,
            };
            let argument = call.argument(0)?;
            Some((argument.string()?, is_command, argument.span.start + 1))
        })
    }

    /// Its runtime, if every global that the script can see is known.
    pub(super) fn known_runtime(&self) -> Option<LuaRuntime> {
        if self.globals.sees_any_name(self.file) { None } else { self.program.runtime }
    }
}

impl Checker {
    pub(super) fn script(
        &self,
        job: &QueuedFile,
        surroundings: &ScriptedPackage,
        names: PublishedNames<'_>,
        outcome: &mut FileOutcome,
    ) -> Result<(), Error> {
        let foreign = || Error::new(ErrorKind::Foreign, "");
        let (program, file) = surroundings.package.programs.find(&job.real).ok_or_else(foreign)?;
        let cx = ScriptContext::new(surroundings, program, file, names);
        let list = &mut outcome.findings;
        let is_loaded = cx.globals.is_loaded(file);
        if self.config.only_loaded && !is_loaded {
            outcome.summary.unloaded = 1;
            return Ok(());
        }
        self.raise(&lua_syntax::RULE, &job.shown, list, |findings| {
            lua_syntax::report(&cx, findings)
        });
        if is_loaded && cx.script.error.is_none() {
            self.each_logic(&job.shown, list, |logic, findings| {
                if let Logic::Script(check) = logic {
                    check(&cx, findings);
                }
            });
        }
        // The package has told of a script that cannot be read.
        let bytes = file::read(&job.real).unwrap_or_default();
        outcome.summary.scripts = 1;
        self.conclude(&SourceText::new(&bytes), &job.shown, outcome);
        Ok(())
    }
}
