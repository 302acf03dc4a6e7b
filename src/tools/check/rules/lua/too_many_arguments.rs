use super::*;

rule! {
    /// A call has more arguments than its function takes.
    ///
    /// Lua drops the rest without a word. A parenthesis is often in the wrong place, or the call is meant for another
    /// function. LuaJIT's `math.atan` takes one argument, and `math.atan2` two.
    "too-many-arguments", Warning,
    bad: "
        TRIS 0 3
        --- plugins/xlua/scripts/m/m.lua
        function heading(east, north) return math.atan(east, north) end",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        function heading(east, north) return math.atan2(east, north) end",
    Script(check),
}

/// The functions of `math` that take one argument.
const UNARY: &str =
    "abs acos asin atan ceil cos cosh deg exp floor log10 modf rad sin sinh sqrt tan tanh";

fn check(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    for call in cx.script.calls() {
        let NodeKind::Call(callee, arguments) = call.kind() else { continue };
        let Some(taken) = parameters(cx, call.at(*callee)) else { continue };
        if let Some(&surplus) = arguments.get(taken) {
            let name = call.at(*callee).text();
            let taken = plural(taken, "argument");
            let message =
                format!("{} takes {taken}, but is given {}", quote(name), arguments.len());
            findings
                .add(cx.place(call.at(surplus)), message)
                .caused_by(format!("{}:{name}", cx.file));
        }
    }
}

/// How many it has, if only one function can be meant.
fn parameters<'a>(cx: &ScriptContext<'a>, callee: Expression<'a>) -> Option<usize> {
    if let Some(function) = callee.text().strip_prefix("math.") {
        let is_luajits = cx.globals.values(callee.text()).is_empty();
        return (is_luajits && UNARY.split(' ').any(|name| name == function)).then_some(1);
    }
    let (_, function) = definition(cx, callee)?;
    (!function.has_varargs).then_some(function.parameters.len())
}
