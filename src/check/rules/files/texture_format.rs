use super::*;

rule! {
    /// A texture is in a format that X-Plane does not read, or is not what its extension says.
    ///
    /// X-Plane reads PNG, DDS and BMP, and goes by the extension of the file on disk.
    "texture-format", Warning,
    bad: "
        TEXTURE wall,dds
        TRIS 0 3
        --- wall.dds
        DDS",
    good: "
        TEXTURE wall.dds
        TRIS 0 3
        --- wall.dds
        DDS",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for (line, argument, written) in
        named_files(cx.object).filter(|it| it.1.name == "texture" && !is_absolute(it.2))
    {
        let (name, place) = (quote(written), (line, argument));
        match locate(cx, argument, written) {
            Some(Found { path, .. }) => {
                let format = content(&path);
                if !format.is_some_and(|format| file::has_extension(&path, format)) {
                    let name = quote(&path.file_name().unwrap_or_default().to_string_lossy());
                    let holds = format.map_or("no image that X-Plane reads".into(), |it| {
                        format!("{} data", it.to_uppercase())
                    });
                    findings
                        .add(place, format!("{name} holds {holds}"))
                        .help("save it again in the format of its extension");
                }
            }
            None if has_texture_extension(written) => {}
            None => {
                let mended =
                    written.rsplit_once(',').map(|(stem, extension)| format!("{stem}.{extension}"));
                match mended.filter(|it| has_texture_extension(it)) {
                    Some(mended) => findings
                        .add(place, format!("{name} has a comma for the dot"))
                        .suggest(Some(mended)),
                    None => findings
                        .add(place, format!("{name} is not a PNG, DDS or BMP file"))
                        .help("save it as one of those"),
                };
            }
        }
    }
}

/// The format that a file's first bytes announce.
fn content(path: &Path) -> Option<&'static str> {
    use std::io::Read;
    let mut head = [0; 4];
    std::fs::File::open(path.is_file().then_some(path)?).ok()?.read_exact(&mut head).ok()?;
    match head {
        [0x89, b'P', b'N', b'G'] => Some("png"),
        [b'D', b'D', b'S', _] => Some("dds"),
        [b'B', b'M', ..] => Some("bmp"),
        [0xFF, 0xD8, ..] => Some("jpeg"),
        _ => None,
    }
}
