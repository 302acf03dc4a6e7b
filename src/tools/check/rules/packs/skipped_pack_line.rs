use super::*;

rule! {
    /// X-Plane skips or misreads a line of a `library.txt`, of a piece of scenery or of `GroundTraffic.txt`.
    ///
    /// It gives no message, so the only sign is something that is missing in the scenery. The causes are a
    /// broken header, a mistyped keyword, a no-break space, a missing path or number, a mistyped season,
    /// region, surface or layer group, and a path that leads out of the library. One mistake in
    /// `GroundTraffic.txt` keeps all its vehicles away.
    "skipped-pack-line", Warning,
    bad: "
        TRIS 0 3
        --- library.txt
        A
        800
        LIBRARY
        EXPORT_SEASON summer acme/shed.obj example.obj",
    good: "
        --- library.txt
        A
        800
        LIBRARY
        EXPORT_SEASON sum acme/shed.obj example.obj",
    Links(check),
}

fn check(cx: &LinkContext<'_>, findings: &mut Findings<'_>) {
    for (place, mistake) in &cx.reading.mistakes {
        findings.add(*place, mistake);
    }
}
