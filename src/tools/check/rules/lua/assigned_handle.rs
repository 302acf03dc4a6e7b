use super::*;

rule! {
    /// A script assigns a value to a variable that holds the handle of a dataref.
    ///
    /// That throws the handle away, and writes nothing. In XLua, only a global is bound to its dataref, and a `local`
    /// is not. In SASL, a dataref is written with `set`.
    "assigned-handle", Warning,
    bad: "
        TRIS 0 3
        --- plugins/xlua/scripts/m/m.lua
        local door = create_dataref(\"acme/door\", \"number\")
        function flight_start() door = 1 end",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        door = create_dataref(\"acme/door\", \"number\")
        function flight_start() door = 1 end",
    Script(check),
}

fn check(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    for (target, value) in cx.script.assignments() {
        let first = match target.kind {
            NodeKind::Local(variable) => {
                cx.script.variables[variable].values.first().copied().flatten()
            }
            NodeKind::Global if cx.program.runtime == Some(LuaRuntime::Sasl) => {
                let mut values = cx.globals.values(target.text()).iter();
                values
                    .find(|value| value.file == cx.file && value.ty == Some(LuaType::Handle))
                    .and_then(|value| value.value)
            }
            _ => None,
        };
        let Some(runtime) = first.and_then(|first| target.at(first).binds_dataref()) else {
            continue;
        };
        let Some(value) = value.filter(|value| value.binds_dataref().is_none()) else { continue };
        let name = target.text();
        let help = match (runtime, cx.types.of(value)) {
            (_, Some(LuaType::Handle | LuaType::Other)) | (LuaRuntime::Sasl, None) => continue,
            _ if value.kind == NodeKind::Nil || first > Some(target.id) => continue,
            (LuaRuntime::Xlua | LuaRuntime::Xlua2, _) => {
                format!("take away the `local` where {} is found", quote(name))
            }
            (LuaRuntime::Sasl, _) => format!("write `set({name}, ...)`"),
        };
        let message =
            format!("this replaces the handle in {}, and does not write the dataref", quote(name));
        findings.add(cx.place(target), message).help(help).caused_by(format!("{}:{name}", cx.file));
    }
}
