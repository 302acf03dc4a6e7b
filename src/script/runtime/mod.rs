//! The plugins that run scripts: XLua, its variant XTLua, and SASL.
//!
//! The low-level calls are written in Rust, and are those that XLua offers under names that start
//! with `XLua`. `xlua.lua` and `sasl/*.lua` build on them what scripts use. The Lua files that these
//! plugins put into an aircraft are never read.

mod commands;
mod datarefs;
mod find;
mod records;
mod sasl;
mod timers;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use mlua::{Function, Result};

pub(super) use self::records::Runtime;
use self::records::{Context, Kind, Module};
use super::host::{Callback, lock};
use super::sandbox;
use crate::dataref::Scope;
use crate::{Error, Severity};

/// The most modules of one plugin.
const MOST_MODULES: usize = 256;

impl Runtime {
    /// Runs the top level of each module. An error there stops that module.
    pub(in crate::script) fn load(self: &Arc<Self>) {
        for (index, module) in self.modules.iter().enumerate() {
            let file = Path::new(&module.folder).join(&module.script);
            let loaded = match index < MOST_MODULES {
                true => self.load_module(module, &file),
                false => Err(mlua::Error::runtime(format!(
                    "a plugin has at most {MOST_MODULES} modules"
                ))),
            };
            if let Err(error) = loaded {
                let world = self.host.world();
                world.log.report(
                    Severity::Error,
                    Error::invalid(error.to_string()).in_file(&world.files.shown.join(file)),
                );
            }
        }
    }

    fn load_module(self: &Arc<Self>, module: &Module, file: &Path) -> Result<()> {
        static INTERFACE: LazyLock<Vec<u8>> =
            LazyLock::new(|| sandbox::bytecode(include_str!("../xlua.lua")));
        let (lua, number) = sandbox::open(&self.host, &module.name, file)?;
        let mut world = self.host.world();
        let publisher = world
            .registry
            .claim(&format!("{}/{}", self.name, module.name), "xlua")
            .map_err(mlua::Error::external)?;
        world.registry.widen(publisher, Scope::Any);
        let folder = format!("{}/{}/", world.files.home, module.folder);
        drop(world);

        let is_second_stage = module.is_second_stage;
        let context = Arc::new(Context {
            plugin: Arc::clone(self),
            module: number,
            publisher,
            is_second_stage,
        });
        let natives = lua.create_table()?;
        datarefs::define((&lua, &natives, &context))?;
        commands::define((&lua, &natives, &context))?;
        let (run_file, function): (Function, Function) = match self.kind {
            Kind::XLua => {
                timers::define((&lua, &natives, &context))?;
                let interface =
                    lua.load(&*INTERFACE).set_environment(sandbox::fixed_globals(&lua)?);
                interface.set_name("=xlua").call((natives, folder))?
            }
            Kind::Sasl => sasl::install((&lua, &natives, &context), &folder)?,
        };
        lock(&self.records).entries.insert(number, Callback { module: number, function });

        let top_level = Callback { module: number, function: run_file };
        if self.kind == Kind::Sasl {
            self.host.allow_long_call(number);
        }
        // A SASL project goes on with the components that it has made, and says whether it made all.
        let outcome = self.host.call::<Option<bool>>(&top_level, &*module.script);
        if outcome.is_none() {
            self.host.stop_module(number);
        }
        if matches!(outcome, None | Some(Some(false))) {
            let world = &mut *self.host.world();
            world.trace.unfinished.push(world.files.shown.join(file));
        }
        Ok(())
    }

    /// Calls the function of this name in each module that has one.
    pub(in crate::script) fn call_back(&self, name: &str) {
        let entries: Vec<_> = lock(&self.records).entries.values().cloned().collect();
        for entry in entries {
            self.enter(&entry, name, ());
        }
    }
}
