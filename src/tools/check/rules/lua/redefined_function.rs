use super::*;

rule! {
    /// A script defines a global function twice, and the two differ.
    ///
    /// The later one replaces the earlier one, which never runs. It is not reported if the script uses the name in between.
    "redefined-function", Warning,
    bad: "
        TRIS 0 3
        --- plugins/xlua/scripts/m/m.lua
        function after_physics() print(\"doors\") end
        function after_physics() print(\"lights\") end",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        function after_physics() print(\"doors\") print(\"lights\") end",
    Script(check),
}

fn check(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    let bodies = FxHashMap::<_, _>::from_iter(
        global_functions(cx.script).into_iter().map(|(target, body)| (target.id, body)),
    );
    let mut unused = FxHashMap::default();
    for node in cx.script.globals().filter(|node| node.function == 0) {
        let name = node.text();
        let Some(&body) = bodies.get(&node.id) else {
            unused.remove(name);
            continue;
        };
        if let Some(earlier) = unused.insert(name, body)
            && !earlier.text().split_whitespace().eq(body.text().split_whitespace())
        {
            let message = format!("this replaces the {} of line {}", quote(name), earlier.line);
            findings.add(cx.place(node), message);
        }
    }
}
