use super::*;

rule! {
    /// A transform has a dataref, but all its keys have one output.
    ///
    /// Exporters write these for the axes of a part that do not move, which is harmless. If the
    /// part as a whole should move, its keys were lost.
    "frozen-track", Note,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 90 90 0 1 sim/flightmodel2/gear/deploy_ratio[0]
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
    let is_still = |(track, keys): &(Animation<'_>, Vec<Key>)| {
        keys.len() > 1 && movement(*track) == Movement::EqualOutputs
    };
    // A still track beside a moving one on the same dataref is only a pivot or an idle axis.
    for run in cx.tracks.chunk_by(|a, b| {
        a.0.dataref() == b.0.dataref()
            && b.0.outer().is_some_and(|outer| outer.index() == a.0.index())
    }) {
        if let Some(name) = run[0].0.dataref().filter(|_| run.iter().all(is_still)) {
            findings
                .add(
                    run[0].0,
                    format!("{} cannot move this part: every key has the same output", quote(name)),
                )
                .help("key the part in two different places, or drop the dataref");
        }
    }
}
