use super::*;

rule! {
    /// A rotation's axis is far from unit length.
    ///
    /// Laminar's tools normalise it, but what the simulator does is not documented. It is often the
    /// sign of a scale that was not applied, or of numbers in the wrong places.
    "scaled-axis", Warning,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 1 0 90 0 1 sim/flightmodel2/gear/deploy_ratio[0]
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_rotate 0 0.7071 0.7071 0 90 0 1 sim/flightmodel2/gear/deploy_ratio[0]
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for (track, _) in &cx.tracks {
        let Motion::Rotate { axis } = track.motion() else { continue };
        if let Some(unit) = axis.try_normalize().filter(|_| (axis.length() - 1.0).abs() > 0.1) {
            findings
                .add(
                    (track.statement(), "ax"),
                    format!("the axis has length {}, not 1", rounded(axis.length(), 4)),
                )
                .help(format!(
                    "write `{}`",
                    unit.to_array().map(|component| rounded(component, 4)).join(" ")
                ));
        }
    }
}
