//! What LuaJIT, XLua and SASL give a script.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::syntax::Expression;
use crate::formats::sdk::Signature;

/// A plugin that runs scripts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LuaRuntime {
    Xlua,
    Xlua2,
    Sasl,
}

/// Each section of `names.txt`, with its names in order.
static SECTIONS: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut sections = FxHashMap::default();
    for section in include_str!("names.txt").split("\n[").skip(1) {
        let (heading, lines) = section.split_once(']').unwrap_or_default();
        let lines = lines.lines().filter(|line| !line.starts_with('#'));
        let mut names = Vec::from_iter(lines.flat_map(str::split_whitespace));
        // Those that stand for many names come first.
        names.sort_unstable_by_key(|name| (!name.ends_with('*'), *name));
        sections.insert(heading, names);
    }
    sections
});

pub(crate) fn names_in(section: &str) -> &'static [&'static str] {
    SECTIONS.get(section).map_or(&[], Vec::as_slice)
}

pub(crate) fn is_in_section(section: &str, name: &str) -> bool {
    let names = names_in(section);
    let (starts, whole) =
        names.split_at(names.iter().take_while(|known| known.ends_with('*')).count());
    whole.binary_search(&name).is_ok()
        || starts.iter().any(|start| name.starts_with(&start[..start.len() - 1]))
}

impl LuaRuntime {
    /// The version of XLua for a module's main script. One for 2.0 starts with `--[[ XLua 2.0 ]]`.
    pub(crate) fn of_module(source: &[u8]) -> Self {
        let marker = source
            .strip_prefix(b"--[[")
            .and_then(|rest| rest.trim_ascii_start().strip_prefix(b"XLua"));
        let is_second = marker
            .is_some_and(|rest| matches!(rest.trim_ascii_start(), [b'2', b'.' | b' ' | b']', ..]));
        if is_second { Self::Xlua2 } else { Self::Xlua }
    }

    fn sections(self) -> &'static [&'static str] {
        match self {
            Self::Xlua => &["luajit", "xlua-common", "xlua"],
            Self::Xlua2 => &["luajit", "xlua-common", "xlua2"],
            Self::Sasl => {
                &["luajit", "sasl-functions", "sasl-fields", "sasl-components", "sasl-constants"]
            }
        }
    }

    /// `name` is a global, or a field of a library, as in `math.floor`.
    pub(crate) fn defines(self, name: &str) -> bool {
        self.sections().iter().any(|section| is_in_section(section, name))
            || self == Self::Xlua2 && Signature::named(name).is_some_and(Signature::is_for_scripts)
    }

    pub(crate) fn names<'a>(self) -> impl Iterator<Item = &'a str> {
        let names = self.sections().iter().flat_map(|section| names_in(section));
        let sdk = Signature::of_scripts().filter(move |_| self == Self::Xlua2);
        names
            .filter_map(|&name| (!name.ends_with('*')).then_some(name))
            .chain(sdk.map(|function| function.name))
    }
}

impl Expression<'_> {
    /// The runtime whose function it calls, if that gives the handle of a dataref.
    pub(crate) fn binds_dataref(self) -> Option<LuaRuntime> {
        let (function, _) = self.call()?;
        let starts = ["globalProperty", "createGlobalProperty"];
        match function {
            "find_dataref" | "create_dataref" | "deferred_dataref" => Some(LuaRuntime::Xlua),
            "createProp" => Some(LuaRuntime::Sasl),
            _ => starts.iter().any(|start| function.starts_with(start)).then_some(LuaRuntime::Sasl),
        }
    }
}
