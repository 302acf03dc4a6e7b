//! Which plugins of an aircraft run scripts, and where those are.

use std::sync::{Arc, Mutex};

use super::records::{Kind, Module, Runtime};
use crate::script::files::Files;
use crate::script::host::Host;

impl Runtime {
    /// The runtime in `plugins/NAME`, if that is one.
    pub(in crate::script) fn find(host: &Arc<Host>, files: &Files, name: &str) -> Option<Self> {
        let xlua = || Some((Kind::XLua, xlua_modules(files, name)?));
        let (kind, modules) =
            sasl_project(files, name).map(|project| (Kind::Sasl, vec![project])).or_else(xlua)?;
        Some(Self {
            kind,
            host: Arc::clone(host),
            name: name.into(),
            modules,
            records: Mutex::default(),
        })
    }
}

/// SASL 3 may have any name, and keeps its project in its own folder. SASL 2 has it beside the `.acf`.
fn sasl_project(files: &Files, plugin: &str) -> Option<Module> {
    let modules = format!("plugins/{plugin}/data/modules");
    let (folder, script) = if files.has(&format!("{modules}/main.lua")) {
        (modules, "main")
    } else if plugin.eq_ignore_ascii_case("sasl") && files.has("avionics.lua") {
        (String::new(), "avionics")
    } else {
        return None;
    };
    Some(Module {
        name: script.into(),
        folder,
        script: format!("{script}.lua"),
        is_second_stage: false,
    })
}

/// XTLua has a stage that creates names, in `init/scripts`, before the one in `scripts`.
fn xlua_modules(files: &Files, plugin: &str) -> Option<Vec<Module>> {
    let stages = [format!("plugins/{plugin}/init/scripts"), format!("plugins/{plugin}/scripts")];
    let is_named_so = ["xlua", "xtlua"].contains(&&*plugin.to_lowercase());
    let is_laid_out_so = files.has(&format!("plugins/{plugin}/init.lua")) && files.has(&stages[1]);
    if !is_named_so && !is_laid_out_so {
        return None;
    }
    let mut modules = Vec::new();
    for (stage, folder) in stages.iter().enumerate() {
        // As in XLua, a file that strays among the modules' folders stops nothing.
        let is_folder = |name: &String| {
            !name.starts_with('.') && !files.shown.join(folder).join(name).is_file()
        };
        for name in files.list(folder).into_iter().filter(is_folder) {
            let is_second_stage = stage == 1 && files.has(&stages[0]);
            modules.push(Module {
                folder: format!("{folder}/{name}"),
                script: format!("{name}.lua"),
                name,
                is_second_stage,
            });
        }
    }
    Some(modules)
}
