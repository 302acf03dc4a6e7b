use super::*;

rule! {
    /// A manipulator writes a dataref that is read-only.
    ///
    /// The write is dropped in silence, so the control does not move.
    "read-only-dataref", Warning,
    bad: "
        ATTR_manip_toggle hand 1 0 sim/flightmodel2/gear/deploy_ratio[0] Gear
        TRIS 0 3",
    good: "
        ATTR_manip_toggle hand 1 0 sim/cockpit2/controls/gear_handle_down Gear
        TRIS 0 3",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let writes = |used: &&LookedUpName<'_>| {
        used.at.role == Role::Manipulator && used.at.statement.directive() != Directive::ManipNoop
    };
    for used in cx.uses.iter().filter(writes) {
        if used.entry().is_some_and(|(entry, _)| entry.access == Some(Access::ReadOnly)) {
            let help = match used.standing {
                Standing::Stock(..) => "use the writable control behind it, or a command",
                _ => "let its script accept writes; in XLua, give `create_dataref` a handler",
            };
            findings
                .add(
                    &used.at,
                    format!("{} is read-only, so this manipulator does nothing", used.quoted()),
                )
                .help(help);
        }
    }
}
