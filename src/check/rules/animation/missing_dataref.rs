use super::*;

rule! {
    /// A transform has keys that move, but no dataref to move them.
    ///
    /// Its input is always 0, so the part is frozen.
    "missing-dataref", Warning,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 none
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 sim/flightmodel2/gear/deploy_ratio[0]
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for (track, keys) in cx.tracks.iter().filter(|(track, _)| track.dataref().is_none()) {
        if moves(keys) && keys.iter().any(|key| key.input != keys[0].input) {
            findings
                .add((track.statement(), "dataref"), "these keys move, but no dataref drives them")
                .help("name a dataref, or make the outputs equal if the part is meant to stay");
        }
    }
}
