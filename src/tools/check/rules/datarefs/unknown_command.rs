use super::*;

rule! {
    /// A command under `sim/` is not in the simulator's list.
    ///
    /// A manipulator or an instrument that names it does nothing, and `CMND=` reads 0.
    "unknown-command", Warning, needs: Commands,
    bad: "
        ATTR_manip_command hand sim/lights/beacon_light_toggle Beacon
        TRIS 0 3",
    good: "
        ATTR_manip_command hand sim/lights/beacon_lights_toggle Beacon
        TRIS 0 3",
    Object(check), Aircraft(check_aircraft), Character(check_rig),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for it in
        cx.first_uses().filter(|it| it.at.is_command && matches!(it.standing, Standing::Unlisted))
    {
        report(cx.names, it.at.name, (&it.at).into(), findings).fix =
            cx.renaming(it, cx.names.nearest_listed(it.at.name, true));
    }
}

fn check_aircraft(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    for used in cx.first_uses() {
        if used.is_command && matches!(used.standing, Standing::Unlisted) {
            report(cx.names, used.name, used.position.into(), findings);
        }
    }
}

fn check_rig(cx: &CharacterContext<'_>, findings: &mut Findings<'_>) {
    for (name, place) in cx.unlisted(true) {
        report(cx.names, &name, place.into(), findings);
    }
}

fn report<'a>(
    names: PublishedNames<'_>,
    name: &str,
    place: LineColumn,
    findings: &'a mut Findings<'_>,
) -> &'a mut Finding {
    findings
        .add(place, format!("X-Plane has no command {}", quote(name)))
        .help(names.help_for_unlisted(name, true))
}
