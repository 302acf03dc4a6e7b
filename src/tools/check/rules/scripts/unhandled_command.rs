use super::*;

rule! {
    /// A manipulator or an instrument fires a custom command that no script handles.
    ///
    /// The control does nothing, although it may still move through `CMND=`. It needs `--scripts`. It
    /// is only a note if a compiled plugin, a well-known separate plugin or a script that failed could
    /// handle the command. A sound that the command plays is no handler.
    "unhandled-command", Warning,
    bad: "
        ATTR_manip_command hand acme/wipers Wipers
        TRIS 0 3
        --- plane.acf
        P _obja/0/_obj_flags 2048
        P _obja/0/_v10_att_file_stl ../example.obj
        --- plugins/xlua/scripts/m/m.lua
        create_command(\"acme/horn\", \"Horn\", function() end)",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        create_command(\"acme/wipers\", \"Wipers\", function() end)",
    Object(check), Aircraft(check_aircraft),
}

const HELP: &str = "give it a handler, or correct the name";

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for used in
        cx.uses.iter().filter(|used| used.at.is_command && used.at.role == Role::Manipulator)
    {
        report_if_unconnected(cx, used, HELP, findings);
    }
}

fn check_aircraft(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    for used in cx.first_uses().iter().filter(|used| used.is_command) {
        report_unconnected_in_acf(cx, used, HELP, findings);
    }
}
