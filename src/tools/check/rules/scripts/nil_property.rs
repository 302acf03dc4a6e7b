use super::*;

rule! {
    /// A SASL script gives nil to `get` or `set` in place of a property.
    ///
    /// Then nothing is read or written. It needs `--scripts`. Where the cause is a global that nothing defines,
    /// `undefined-global` reports that instead.
    "nil-property", Warning,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_obj_flags 2048
        P _obja/0/_v10_att_file_stl ../example.obj
        --- plugins/sasl/data/modules/main.lua
        local lamps = { green = createGlobalPropertyi(\"acme/green\", 0) }
        function update() set(lamps.gren, 1) end",
    good: "
        --- plugins/sasl/data/modules/main.lua
        local lamps = { green = createGlobalPropertyi(\"acme/green\", 0) }
        function update() set(lamps.green, 1) end",
    Aircraft(check),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    for (at, function) in suspected(cx, Suspicion::NilProperty) {
        let Some((program, file)) = cx.package.programs.find(&at.path) else { continue };
        let script = program.files[file].script();
        let globals = program.globals();
        let calls = script.expressions().filter(|node| {
            node.line == at.line && node.call().is_some_and(|call| call.0 == function)
        });
        let mut names = calls.filter_map(|call| call.argument(0)?.global());
        let is_undefined = |name| globals.seen(file, name).next().is_none();
        if !globals.is_loaded(file) || globals.sees_any_name(file) || !names.any(is_undefined) {
            findings.add_in_script(at, format!("`{function}` is given nil in place of a property"));
        }
    }
}
