use super::*;

rule! {
    /// An object or an instrument names a custom dataref that no script publishes when it runs.
    ///
    /// It reads 0 and takes no writes, so the part is frozen. It needs `--scripts`, and so knows the
    /// names that scripts build from pieces. It is only a note if a compiled plugin, a well-known
    /// separate plugin or a script that failed could publish the dataref.
    "unpublished-dataref", Warning,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 acme/door
        TRIS 0 3
        ANIM_end
        --- plane.acf
        P _obja/0/_obj_flags 2048
        P _obja/0/_v10_att_file_stl ../example.obj
        --- plugins/xlua/scripts/m/m.lua
        if false then door = create_dataref(\"acme/door\", \"number\") end",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        door = create_dataref(\"acme/\" .. \"door\", \"number\")
        door = 1",
    Object(check), Aircraft(check_aircraft),
}

const HELP: &str = "create it in a script, or correct the name";

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let mut told = HashSet::new();
    for used in cx.uses.iter().filter(|used| !used.at.is_command) {
        // The dataref of a `noop` is only a label.
        if used.at.statement.directive() != Directive::ManipNoop
            && told.insert(split_index(used.at.name).0)
        {
            report_if_unconnected(cx, used, HELP, findings);
        }
    }
}

fn check_aircraft(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let mut told = HashSet::new();
    for used in cx.first_uses() {
        if !used.is_command && told.insert(split_index(used.name).0) {
            report_unconnected_in_acf(cx, &used, HELP, findings);
        }
    }
}
