use super::*;

rule! {
    /// A texture, decal or particle file is not there.
    ///
    /// The object is drawn grey. Paths start from the object's folder. Letter case is ignored, and
    /// a texture may be shipped as `.dds`, `.png` or `.bmp`, whichever was written.
    "missing-file", Warning,
    bad: "
        TEXTURE wall.png
        TRIS 0 3",
    good: "
        TEXTURE wall.png
        TRIS 0 3
        --- wall.dds
        DDS",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for (line, argument, written) in named_files(cx.object) {
        let is_told_elsewhere =
            is_absolute(written) || argument.name == "texture" && !has_texture_extension(written);
        if !is_told_elsewhere && locate(cx, argument, written).is_none() {
            findings
                .add(
                    (line, argument),
                    format!(
                        "cannot find the {} {}",
                        argument.name.replace("particles", "particle file"),
                        quote(written)
                    ),
                )
                .help("paths start from the folder of this object")
                .suggest(cx.package.finder.suggest(cx.folder(), written));
        }
    }
}
