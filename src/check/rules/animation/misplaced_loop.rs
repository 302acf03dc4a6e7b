use super::*;

rule! {
    /// A loop lands on a static transform, after a moving one that has no loop.
    ///
    /// A loop belongs to the latest transform, which here is only the way back from a pivot.
    "misplaced-loop", Warning,
    bad: "
        ANIM_begin
        ANIM_trans 0 2 0 0 2 0
        ANIM_rotate 0 0 1 0 90 0 4 sim/time/total_running_time_sec
        ANIM_trans 0 -2 0 0 -2 0
        ANIM_keyframe_loop 4
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_trans 0 2 0 0 2 0
        ANIM_rotate 0 0 1 0 90 0 4 sim/time/total_running_time_sec
        ANIM_keyframe_loop 4
        ANIM_trans 0 -2 0 0 -2 0
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let is_moving =
        |it: &Animation<'_>| it.dataref().is_some() && moves(&it.keys().collect::<Vec<_>>());
    for (track, _) in
        cx.tracks.iter().filter(|(track, _)| track.period().is_some() && !is_moving(track))
    {
        let earlier =
            std::iter::successors(track.outer(), |it| it.outer()).take(16).find(is_moving);
        if let (Some(earlier), Some(line)) =
            (earlier.filter(|it| it.period().is_none()), track.looped_by())
        {
            let [still, moving] = [*track, earlier].map(|it| it.statement().line());
            findings
                .add(
                    line,
                    format!(
                        "this loop lands on the static transform on line {still}, and loops nothing"
                    ),
                )
                .help(format!("move it to just after the moving transform on line {moving}"));
        }
    }
}
