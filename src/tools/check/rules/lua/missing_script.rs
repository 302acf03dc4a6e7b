use super::*;
use crate::project::globals::included;

rule! {
    /// A script includes one that the aircraft does not have.
    ///
    /// Whatever that script would define is nil.
    "missing-script", Warning,
    bad: "
        TRIS 0 3
        --- plugins/sasl/data/modules/main.lua
        include(\"units.lua\")",
    good: "
        --- plugins/sasl/data/modules/units.lua
        KNOT = 0.514",
    Script(check),
}

fn check(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    for call in cx.script.calls() {
        if let Some(("include" | "dofile", Some(stem))) = included(call)
            && let Some(name) = call.argument(0).and_then(Expression::string)
            && cx.program.runtime.is_some()
            && !cx.package.has_script_called(&stem)
        {
            findings.add(cx.place(call), format!("there is no script {}", quote(name)));
        }
    }
}
