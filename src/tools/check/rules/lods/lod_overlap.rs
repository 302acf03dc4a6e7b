use super::*;

rule! {
    /// LODs overlap, or are out of order.
    ///
    /// Either each LOD starts where the last one ends, or all start at 0 and reach ever further.
    /// X-Plane picks its way of drawing from the numbers, and the two cannot be mixed.
    "lod-overlap", Warning,
    bad: "
        ATTR_LOD 0 500
        TRIS 0 3
        ATTR_LOD 400 2000
        TRIS 0 3",
    good: "
        ATTR_LOD 0 500
        TRIS 0 3
        ATTR_LOD 0 2000
        TRIS 0 3",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let lods = cx.object.lods();
    let is_additive = lods.iter().all(|lod| lod.near == 0.0);
    for (last, lod) in lods.iter().zip(lods.iter().skip(1)) {
        let line = last.line;
        let far = last.far;
        if is_additive && lod.far <= far {
            findings
                .add(lod, format!("this LOD reaches no further than the one on line {line}"))
                .help("when all LODs start at 0, put them in rising order");
        } else if !is_additive && lod.near < far {
            findings
                .add(
                    lod,
                    format!("this LOD overlaps the one on line {line}, which reaches {far} m"),
                )
                .help(format!("start it at {far}, or start every LOD at 0"));
        }
    }
}
