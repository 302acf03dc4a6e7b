use super::*;
use crate::anim::analysis::overshoot::{End, open_end};

rule! {
    /// A key table on a ratio ends before 1, and its last two keys differ.
    ///
    /// Nothing clamps, so the part goes on moving as the ratio rises to 1. This is how a gear door
    /// overshoots once its hold key is lost. Any dataref whose name ends in `_ratio` counts.
    "missing-hold-key", Note,
    bad: "
        ANIM_begin
        ANIM_rotate_begin 0 1 0 sim/flightmodel2/gear/deploy_ratio[0]
        ANIM_rotate_key 0 0
        ANIM_rotate_key 0.2 90
        ANIM_rotate_end
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_rotate_begin 0 1 0 sim/flightmodel2/gear/deploy_ratio[0]
        ANIM_rotate_key 0 0
        ANIM_rotate_key 0.2 90
        ANIM_rotate_key 1 90
        ANIM_rotate_end
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for (track, _) in cx.tracks.iter().filter(|entry| entry.0.period().is_none()) {
        let Some(name) = track.dataref().filter(|name| split_index(name).0.ends_with("_ratio"))
        else {
            continue;
        };
        let last = open_end(*track, End::Last).filter(|key| key.input > 0.0 && key.input <= 0.9);
        if let Some(key) = last {
            findings
                .add(
                    *track,
                    format!(
                        "the keys end at {}, and the part moves on as {} rises to 1",
                        key.input,
                        quote(name)
                    ),
                )
                .help("to hold it there, repeat the last key at 1");
        }
    }
}
