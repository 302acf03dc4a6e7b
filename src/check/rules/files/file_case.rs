use super::*;

rule! {
    /// A file's name differs in letter case from the one on disk.
    ///
    /// It is common, and works on Windows and macOS. Whether it does on Linux is not documented.
    "file-case", Note,
    bad: "
        TEXTURE Wall.dds
        TRIS 0 3
        --- wall.dds
        DDS",
    good: "
        TEXTURE wall.dds
        TRIS 0 3
        --- wall.dds
        DDS",
    Object(check), Aircraft(check_aircraft),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for (line, argument, written) in named_files(cx.object) {
        report((line, argument).into(), written, locate(cx, argument, written), findings);
    }
}

fn check_aircraft(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    for it in &cx.aircraft.attachments {
        report(it.position.into(), &it.file, cx.aircraft.locate(it, &cx.package.finder), findings);
    }
}

fn report(place: Place, written: &str, found: Option<Found>, findings: &mut Findings<'_>) {
    if let Some(on_disk) = found.and_then(|found| found.miscased) {
        findings
            .add(
                place,
                format!(
                    "{} differs in letter case from {} on disk",
                    quote(written),
                    quote(&on_disk)
                ),
            )
            .help("spell both alike, for users on Linux");
    }
}
