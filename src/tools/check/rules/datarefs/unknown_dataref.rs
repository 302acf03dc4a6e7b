use super::*;

rule! {
    /// A dataref under `sim/` is not in the simulator's list.
    ///
    /// It reads 0, so the part is frozen. Rigs, the instruments and hide datarefs of an `.acf` and the
    /// regions of a library are checked too.
    "unknown-dataref", Warning, needs: Datarefs,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 sim/flightmodel2/gear/deploy_raito[0]
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 sim/flightmodel2/gear/deploy_ratio[0]
        TRIS 0 3
        ANIM_end",
    Object(check), Aircraft(check_aircraft), Character(check_rig), Links(check_library),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for it in
        cx.first_uses().filter(|it| !it.at.is_command && matches!(it.standing, Standing::Unlisted))
    {
        report(cx.names, it.at.name, (&it.at).into(), findings).fix =
            cx.renaming(it, cx.names.nearest_listed(it.at.name, false));
    }
}

fn check_aircraft(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    for used in cx.first_uses() {
        if !used.is_command && matches!(used.standing, Standing::Unlisted) {
            report(cx.names, used.name, used.position.into(), findings);
        }
    }
}

fn check_rig(cx: &CharacterContext<'_>, findings: &mut Findings<'_>) {
    for (name, place) in cx.unlisted(false) {
        report(cx.names, &name, place.into(), findings);
    }
}

fn check_library(cx: &LinkContext<'_>, findings: &mut Findings<'_>) {
    for (name, position) in &cx.reading.datarefs {
        if matches!(cx.names.look_up(name, false), Standing::Unlisted) {
            report(cx.names, name, (*position).into(), findings);
        }
    }
}

fn report<'a>(
    names: PublishedNames<'_>,
    name: &str,
    place: LineColumn,
    findings: &'a mut Findings<'_>,
) -> &'a mut Finding {
    findings
        .add(place, format!("X-Plane has no dataref {}", quote(name)))
        .help(names.help_for_unlisted(name, false))
}
