use super::*;

rule! {
    /// A light is given another number of parameters than `lights.txt` defines.
    ///
    /// Missing ones read 0, which is often the size. Surplus ones are dropped, which is only a
    /// note.
    "light-parameters", Warning, needs: Lights,
    bad: "LIGHT_PARAM flood 0 2 0 1 1 1",
    good: "LIGHT_PARAM flood 0 2 0 1 1 1 500cd",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let Some(lights) = &cx.names.xplane.lights else { return };
    let mut told = HashSet::new();
    for line in named_lights(cx) {
        let name = line.text(0);
        let given = line.arguments().len() - 4;
        let Some(wanted) = lights.get(name).map(|light| &light.parameters) else { continue };
        if given != wanted.len() && told.insert((name, given)) {
            let keyword = if wanted.is_empty() { "LIGHT_NAMED" } else { "LIGHT_PARAM" };
            let message = format!(
                "{} takes {}, but has {given}",
                quote(name),
                plural(wanted.len(), "parameter")
            );
            findings
                .add((line, "name"), message)
                .help(format!(
                    "the form is `{}`",
                    format!("{keyword} {name} x y z {}", wanted.join(" ")).trim_end()
                ))
                .harmless_if(given > wanted.len());
        }
    }
}
