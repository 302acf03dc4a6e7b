use super::*;

rule! {
    /// An instrument names a picture that the aircraft does not have.
    ///
    /// The instrument is then invisible. `IMAGE dial` means `dial.png` and its layers `dial-1.png` to
    /// `dial-4.png`, in `cockpit_3d/generic` or `cockpit/generic`. An LED or a text needs the fourth. A name that starts with `gen_` is taken
    /// to be one of X-Plane's own.
    "missing-instrument-picture", Warning,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_v10_att_file_stl ../example.obj
        PANEL_3D_BEGIN
        gen_needle Timer
          IMAGE flaps
        PANEL_3D_END",
    good: "
        --- plane.acf
        P _obja/0/_v10_att_file_stl ../example.obj
        PANEL_3D_BEGIN
        gen_needle Timer
          IMAGE gen_needle
        PANEL_3D_END",
    Aircraft(check),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let panel = cx.panel();
    let mut told = HashSet::new();
    for item in panel.sections.items().into_iter().filter(|item| item.generic().is_some()) {
        let Some(image) = item.key("IMAGE").filter(|_| !item.has_stock_picture()) else {
            continue;
        };
        if panel.lacks_pictures(item) && told.insert(&image.text) {
            findings
                .add(
                    image.position,
                    format!(
                        "cannot find the picture {} that this instrument is drawn with",
                        quote(&image.text)
                    ),
                )
                .help("paths start from `cockpit_3d/generic` or `cockpit/generic`");
        }
    }
}
