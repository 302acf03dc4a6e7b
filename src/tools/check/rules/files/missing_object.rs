use super::*;

rule! {
    /// An aircraft attaches an object that is not there.
    ///
    /// X-Plane stops with an error when it loads the aircraft. Paths start from its `objects`
    /// folder.
    "missing-object", Error,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_v10_att_file_stl ../exampel.obj",
    good: "
        --- plane.acf
        P _obja/0/_v10_att_file_stl ../example.obj",
    Aircraft(check),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let objects = cx.aircraft.path.with_file_name("objects");
    for attachment in cx
        .aircraft
        .attachments
        .iter()
        .filter(|attachment| cx.aircraft.locate(attachment, &cx.package.finder).is_none())
    {
        findings
            .add(
                attachment.position,
                format!("cannot find the attached object {}", quote(&attachment.file)),
            )
            .help("paths start from the aircraft's `objects` folder")
            .guess(&attachment.file, cx.package.finder.suggest(&objects, &attachment.file));
    }
}
