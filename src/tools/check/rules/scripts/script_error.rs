use super::*;

rule! {
    /// A script fails while it loads, in the first two seconds, or while it is unloaded.
    ///
    /// The rest of that script or callback does not run, so whatever it drives stands still. It needs
    /// `--scripts`, which starts the aircraft both parked and with its engines running.
    /// `objanim wiring` also finds the errors that come only when a control is operated.
    /// It is only a note if the cause may be objanim's sandbox, which has no native code, no navigation data
    /// and no way to read encrypted scripts. It is a warning if the plugin that should run a script is
    /// missing, or if a call of the plugin SDK does nothing.
    "script-error", Error,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_obj_flags 2048
        P _obja/0/_v10_att_file_stl ../example.obj
        --- plugins/xlua/scripts/m/m.lua
        function after_physics() door = dor + 1 end",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        door = 0
        function after_physics() door = door + 1 end",
    Aircraft(check),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let faults = cx.run.iter().flat_map(|run| &run.connections.faults);
    for fault in
        faults.filter(|fault| !matches!(fault.cause, Cause::Remark | Cause::MissingResource))
    {
        let error = &fault.error;
        let path = error.path().filter(|path| !path.is_dir()).unwrap_or(&cx.aircraft.path);
        // `lua-syntax` has told of it.
        let script =
            cx.package.programs.find(path).map(|(program, file)| program.files[file].script());
        if script.is_some_and(|script| script.error.is_some()) {
            continue;
        }
        let finding = findings.add((error.line().unwrap_or(1), 0), error.message()).in_file(path);
        finding.help = fault.stack();
        if matches!(fault.cause, Cause::NoRuntime | Cause::Ineffective) {
            finding.severity = finding.severity.min(crate::Severity::Warning);
        }
        finding.harmless_if(fault.cause == Cause::Sandbox);
    }
}
