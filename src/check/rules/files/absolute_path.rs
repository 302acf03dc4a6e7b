use super::*;

rule! {
    /// A file is named by a path that starts at a drive or a root.
    ///
    /// It exists only on the author's machine.
    "absolute-path", Warning,
    bad: "
        TEXTURE C:\\art\\wall.dds
        TRIS 0 3",
    good: "
        TEXTURE wall.dds
        TRIS 0 3
        --- wall.dds
        DDS",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for (line, argument, written) in
        named_files(cx.object).filter(|(_, _, written)| is_absolute(written))
    {
        findings
            .add((line, argument), format!("{} is an absolute path", quote(written)))
            .help("ship the file with the object, and name it from the object's folder");
    }
}
