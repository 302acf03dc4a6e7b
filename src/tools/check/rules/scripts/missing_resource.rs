use super::*;
use crate::sim::ScriptFault;

rule! {
    /// A SASL script loads a picture, a font or a sound that is not there.
    ///
    /// SASL gives the script nothing, so a part of a display stays blank or a sound is not heard. It
    /// needs `--scripts`. In objanim's pictures, a built-in font stands in for a missing one. Nothing is
    /// reported of a project that also searches X-Plane's own `Resources`.
    "missing-resource", Warning,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_obj_flags 2048
        P _obja/0/_v10_att_file_stl ../example.obj
        --- plugins/sasl/data/modules/main.lua
        local horn = sasl.al.loadSample(\"hron.wav\")
        --- plugins/sasl/data/modules/horn.wav
        RIFF",
    good: "
        --- plugins/sasl/data/modules/main.lua
        local horn = sasl.al.loadSample(\"horn.wav\")",
    Aircraft(check),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let faults = cx.run.into_iter().flat_map(|run| &run.connections.faults);
    for ScriptFault { error, .. } in faults.filter(|fault| fault.cause == Cause::MissingResource) {
        findings
            .add((error.line().unwrap_or(1), 0), error.message())
            .in_file(error.path().unwrap_or(&cx.aircraft.path))
            .help("SASL looks in the project's folder, and in those of `addSearchPath` and `addSearchResourcesPath`");
    }
}
