use super::*;

rule! {
    /// A pack uses files from another library.
    ///
    /// Its users must install that library too, so name it in the pack's description. X-Plane's own
    /// library, `lib/`, is not reported.
    "needed-library", Note,
    bad: "
        TRIS 0 3
        --- apron.agp
        A
        1000
        AG_POINT
        TILE 0 0 8 8
        OBJECT cranes/tower.obj",
    good: "
        --- apron.agp
        A
        1000
        AG_POINT
        TILE 0 0 8 8
        OBJECT example.obj",
    Links(check),
}

fn check(cx: &LinkContext<'_>, findings: &mut Findings<'_>) {
    for (link, target) in &cx.links {
        let Resolved::Library { has_placeholder } = target else { continue };
        if is_default_library(&link.written) {
            continue;
        }
        let library = library_of(&link.written);
        let help = match cx.installed().map(|installed| installed.has_library_of(&link.written)) {
            Some(true) => "it is installed in your X-Plane",
            Some(false) => "it is not installed in your X-Plane",
            None => "with --xplane, `check` says whether it is installed",
        };
        let placeholders = if *has_placeholder { ", for which it has placeholders" } else { "" };
        findings
            .add_at_link(
                link,
                format!("the pack needs the library {}{placeholders}", quote(&library)),
            )
            .help(help)
            .caused_by(library.to_lowercase() + placeholders);
    }
}
