use super::*;
use crate::project::globals::GlobalValue;

rule! {
    /// A SASL component reads a global before anything has set it.
    ///
    /// Only functions assign to it, and the first thing that the script does with it is to read it. So it starts
    /// as nil, which is usually a forgotten `local` line. SASL then also searches for a component of that name.
    "unset-global", Note,
    bad: "
        TRIS 0 3
        --- plugins/sasl/data/modules/main.lua
        function update()
          if not was_on then print(\"first\") end
          was_on = true
        end",
    good: "
        --- plugins/sasl/data/modules/main.lua
        local was_on = false
        function update()
          if not was_on then print(\"first\") end
          was_on = true
        end",
    Script(check),
}

fn check(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    if cx.known_runtime() != Some(LuaRuntime::Sasl) {
        return;
    }
    let mut mentioned = FxHashSet::default();
    for node in cx.script.globals() {
        let name = node.text();
        if !mentioned.insert(name) || node.is_target || may_be_absent(node) {
            continue;
        }
        let mut values = cx.globals.seen(cx.file, name).peekable();
        let is_later_here = |value: &GlobalValue| {
            let is_in_same_function = |id| node.at(id).function == node.function;
            value.file == cx.file
                && !value.is_at_top
                && value.value.is_some_and(is_in_same_function)
        };
        let is_set_after = values.peek().is_some_and(|first| is_later_here(first));
        if is_set_after && values.all(|value| value.file == cx.file && !value.is_at_top) {
            findings
                .add(cx.place(node), format!("{} is read before anything has set it", quote(name)))
                .help("declare it at the top of the script, with its first value");
        }
    }
}
