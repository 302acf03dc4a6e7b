use super::*;

rule! {
    /// A command under `sim/` is not in the simulator's list.
    ///
    /// A manipulator that names it does nothing, and `CMND=` reads 0.
    "unknown-command", Warning, needs: Commands,
    bad: "
        ATTR_manip_command hand sim/lights/beacon_light_toggle Beacon
        TRIS 0 3",
    good: "
        ATTR_manip_command hand sim/lights/beacon_lights_toggle Beacon
        TRIS 0 3",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for it in
        cx.first_uses().filter(|it| it.at.is_command && matches!(it.standing, Standing::Unlisted))
    {
        findings
            .add(&it.at, format!("X-Plane has no command {}", it.quoted()))
            .help(cx.names.help_for_unlisted(it.at.name, true));
    }
}
