//! XLua, and its variant XTLua.
//!
//! The low-level calls, whose names start with `XLua`, are written in Rust. `interface.lua` builds
//! on them what scripts mostly use. An aircraft's own `init.lua` is never read.

mod commands;
mod datarefs;
mod plugin;
mod timers;

use std::sync::{Arc, LazyLock, Mutex};

use mlua::{Function, Result};

pub(super) use self::plugin::XLua;
use self::plugin::{Context, Module, Records};
use super::files::Files;
use super::host::{Callback, Host, lock};
use super::sandbox;
use crate::dataref::Scope;
use crate::{Error, Severity};

/// The most modules of one plugin.
const MOST_MODULES: usize = 256;

impl XLua {
    /// The XLua plugin in `plugins/NAME`, if that is one. XTLua has a stage that creates names, in
    /// `init/scripts`, before the one in `scripts`.
    pub(in crate::script) fn find(host: &Arc<Host>, files: &Files, name: &str) -> Option<Self> {
        let stages = [format!("plugins/{name}/init/scripts"), format!("plugins/{name}/scripts")];
        let has =
            |entry: &str| files.list(&format!("plugins/{name}")).iter().any(|name| name == entry);
        let is_xlua =
            ["xlua", "xtlua"].contains(&&*name.to_lowercase()) || has("init.lua") && has("scripts");
        if !is_xlua {
            return None;
        }
        let has_two_stages = !files.list(&stages[0]).is_empty();
        let mut modules = Vec::new();
        for (stage, folder) in stages.iter().enumerate() {
            // As in XLua, a file that strays among the modules' folders stops nothing.
            let is_folder = |name: &String| {
                !name.starts_with('.') && !files.shown.join(folder).join(name).is_file()
            };
            for module in files.list(folder).into_iter().filter(is_folder) {
                let is_second_stage = has_two_stages && stage == 1;
                modules.push(Module {
                    folder: format!("{folder}/{module}"),
                    name: module,
                    is_second_stage,
                });
            }
        }
        Some(Self {
            host: Arc::clone(host),
            name: name.into(),
            modules,
            records: Mutex::new(Records::default()),
        })
    }

    /// Runs the top level of each module. An error there stops that module.
    pub(in crate::script) fn load(self: &Arc<Self>) {
        for (index, module) in self.modules.iter().enumerate() {
            let file = format!("{}/{}.lua", module.folder, module.name);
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

    fn load_module(self: &Arc<Self>, module: &Module, file: &str) -> Result<()> {
        static INTERFACE: LazyLock<Vec<u8>> =
            LazyLock::new(|| sandbox::bytecode(include_str!("interface.lua")));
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
        timers::define((&lua, &natives, &context))?;
        let interface = lua.load(&*INTERFACE).set_name("=xlua");
        let (run_file, function): (Function, Function) = interface.call((natives, folder))?;
        lock(&self.records).entries.insert(number, Callback { module: number, function });

        let top_level = Callback { module: number, function: run_file };
        if self.host.call::<()>(&top_level, format!("{}.lua", module.name)).is_none() {
            self.host.stop_module(number);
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
