use super::*;
use crate::project::libraries::InstalledLibraries;

rule! {
    /// A pack uses a name that no installed library exports, or a package of traffic models that is not there.
    ///
    /// X-Plane reports that the pack has a problem, and leaves those things out. Libraries are looked for
    /// only if the X-Plane folder is known, and a package of traffic models in the folders around the one that
    /// needs it.
    "missing-library", Warning,
    bad: "
        TRIS 0 3
        --- xsb_aircraft.txt
        EXPORT_NAME jets
        OBJ8 SOLID YES props/example.obj",
    good: "
        --- xsb_aircraft.txt
        EXPORT_NAME jets
        OBJ8 SOLID YES jets/example.obj",
    Links(check),
}

fn check(cx: &LinkContext<'_>, findings: &mut Findings<'_>) {
    let around = std::cell::LazyCell::new(|| InstalledLibraries::around(&cx.package.root));
    for (link, target) in &cx.links {
        let name = link.written.as_str();
        let (message, help) = match target {
            Resolved::Package(package) if package.is_empty() => (
                format!("{} does not start with the name of a package", quote(name)),
                "put the `EXPORT_NAME` and a `/` before it",
            ),
            Resolved::Package(package) => (
                format!(
                    "neither this package nor one around it has the `EXPORT_NAME` {}",
                    quote(package)
                ),
                "install that package, or correct the name",
            ),
            Resolved::Library { has_placeholder: false } => match cx.installed() {
                Some(installed) if installed.exports(name) || around.exports(name) => continue,
                Some(_) if cx.names.xplane.doubt(name).is_some() => (
                    cx.names.xplane.lacks("library name", name),
                    "the copy has only the names that the pack used when it was saved",
                ),
                Some(installed) if installed.has_library_of(name) => (
                    format!(
                        "the installed library {} does not export {}",
                        quote(&library_of(name)),
                        quote(name)
                    ),
                    "the name is misspelt, or is from another version of the library",
                ),
                Some(_) => (
                    format!("the library {} is not installed", quote(&library_of(name))),
                    "install it; if that is a folder of the pack's own, it is missing",
                ),
                None => continue,
            },
            _ => continue,
        };
        findings.add_at_link(link, &message).help(help).caused_by(message.to_lowercase());
    }
}
