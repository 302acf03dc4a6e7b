use super::*;
use crate::formats::lua::runtime::names_in;

rule! {
    /// A function that nothing calls has a name that is a slip away from a callback's.
    ///
    /// XLua and SASL call a function only if its name is exactly right, so this one never runs. It is not reported
    /// if the script has that callback too.
    "misspelt-callback", Warning,
    bad: "
        TRIS 0 3
        --- plugins/xlua/scripts/m/m.lua
        function after_phisics() print(SIM_PERIOD) end",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        function after_physics() print(SIM_PERIOD) end",
    Script(check),
}

fn check(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    let callbacks = match cx.known_runtime() {
        Some(LuaRuntime::Xlua) => names_in("xlua-callbacks"),
        Some(LuaRuntime::Xlua2) => names_in("xlua2-callbacks"),
        Some(LuaRuntime::Sasl) => names_in("sasl-callbacks"),
        None => return,
    };
    let speller = Speller::from_iter(callbacks.iter().copied());
    for (target, _) in global_functions(cx.script) {
        let name = target.text();
        if !cx.globals.is_read(name)
            && let Some(meant) = speller.within(name, if name.len() > 9 { 2 } else { 1 })
            && cx.globals.values(meant).iter().all(|value| value.file != cx.file)
            // A digit or a `_` is added to switch a callback off.
            && name.trim_matches(|letter: char| !letter.is_alphabetic()) != meant
        {
            let message = format!("{} is no callback, and nothing calls it", quote(name));
            findings.add(cx.place(target), message).guess(name, Some(meant));
        }
    }
}
