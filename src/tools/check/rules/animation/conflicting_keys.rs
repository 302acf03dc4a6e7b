use super::*;

rule! {
    /// Two keys give one input different outputs.
    ///
    /// The later key replaces the earlier, so they do not make a step, and one of them is lost.
    "conflicting-keys", Warning,
    bad: "
        ANIM_begin
        ANIM_rotate_begin 0 1 0 sim/flightmodel2/gear/deploy_ratio[0]
        ANIM_rotate_key 0 0
        ANIM_rotate_key 0.5 20
        ANIM_rotate_key 0.5 90
        ANIM_rotate_end
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_rotate_begin 0 1 0 sim/flightmodel2/gear/deploy_ratio[0]
        ANIM_rotate_key 0 0
        ANIM_rotate_key 0.5 20
        ANIM_rotate_key 1 90
        ANIM_rotate_end
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for (track, keys) in
        cx.tracks.iter().filter(|(track, _)| movement(*track) != Movement::EqualOutputs)
    {
        let mut keys: Vec<&Key> = keys.iter().collect();
        keys.sort_by(|a, b| (a.input + 0.0).total_cmp(&(b.input + 0.0)));
        for pair in keys
            .windows(2)
            .filter(|pair| pair[0].input == pair[1].input && differ(pair[0], pair[1]))
        {
            let input = pair[1].input;
            let earlier = pair[0].line;
            let table = track.statement().line();
            let message = match earlier == pair[1].line {
                true => format!("both keys are at {input}, so the part stays at the second"),
                false => format!(
                    "the table on line {table} has two outputs at {input}, and loses that of line {earlier}"
                ),
            };
            findings
                .add(pair[1], message)
                .help("give each key an input of its own; a step needs two that are close");
        }
    }
}
