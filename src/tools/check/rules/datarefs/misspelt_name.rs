use super::*;
use crate::tools::check::inspect_script::ScriptContext;
use crate::tools::check::names::misspelt;

rule! {
    /// A name that nobody declares is very like one that a plugin does.
    ///
    /// Names are compared letter for letter, and an unknown one reads 0. Names that differ only in
    /// a number or a side letter are taken for siblings, and not reported.
    "misspelt-name", Warning,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 acme/door_raito
        TRIS 0 3
        ANIM_end
        --- doors.lua
        door = create_dataref(\"acme/door_ratio\", \"number\")",
    good: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 acme/door_ratio
        TRIS 0 3
        ANIM_end",
    Object(check), Aircraft(check_aircraft), Script(check_script),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for used in cx.first_uses() {
        if let Standing::Misspelt(meant) = used.standing {
            let meant = format!("{meant}{}", split_index(used.at.name).1);
            findings.add(&used.at, misspelt(used.at.name)).suggest(Some(&meant)).fix =
                cx.renaming(used, Some(meant.clone()));
        }
    }
}

fn check_aircraft(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    for used in cx.first_uses() {
        if let Standing::Misspelt(meant) = used.standing {
            findings.add(used.position, misspelt(used.name)).suggest(Some(meant));
        }
    }
}

fn check_script(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    for (name, is_command, offset) in cx.looked_up_names() {
        if matches!(cx.names.look_up(name, is_command), Standing::Misspelt(_)) {
            cx.names.report_slip(name, is_command, cx.place_of(offset), findings);
        }
    }
}
