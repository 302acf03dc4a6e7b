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
    Object(|cx, findings| in_object(cx, false, findings)),
    Aircraft(|cx, findings| in_aircraft(cx, false, findings)),
    Character(|cx, findings| in_rig(cx, false, findings)),
    Links(in_library),
}

pub(super) fn in_object(cx: &Context<'_>, is_command: bool, findings: &mut Findings<'_>) {
    for used in cx.first_uses().filter(|used| used.at.is_command == is_command) {
        if matches!(used.standing, Standing::Unlisted) {
            let fix = cx.renaming(used, cx.names.nearest_listed(used.at.name, is_command));
            cx.names.report_unlisted(used.at.name, is_command, (&used.at).into(), findings).fix =
                fix;
        }
    }
}

pub(super) fn in_aircraft(cx: &AircraftContext<'_>, is_command: bool, findings: &mut Findings<'_>) {
    for used in cx.first_uses() {
        if used.is_command == is_command && matches!(used.standing, Standing::Unlisted) {
            cx.names.report_unlisted(used.name, is_command, used.position.into(), findings);
        }
    }
}

pub(super) fn in_rig(cx: &CharacterContext<'_>, is_command: bool, findings: &mut Findings<'_>) {
    for (name, place) in cx.unlisted(is_command) {
        cx.names.report_unlisted(&name, is_command, place.into(), findings);
    }
}

fn in_library(cx: &LinkContext<'_>, findings: &mut Findings<'_>) {
    for (name, position) in &cx.reading.datarefs {
        if matches!(cx.names.look_up(name, false), Standing::Unlisted) {
            cx.names.report_unlisted(name, false, (*position).into(), findings);
        }
    }
}
