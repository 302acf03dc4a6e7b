use super::*;

rule! {
    /// A light's name is not in `lights.txt`.
    ///
    /// X-Plane logs an error, and the light is missing.
    "unknown-light", Warning, needs: Lights,
    bad: "LIGHT_NAMED lamb 0 2 0",
    good: "LIGHT_NAMED lamp 0 2 0",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let Some(lights) = &cx.names.xplane.lights else { return };
    let mut told = HashSet::new();
    for line in named_lights(cx)
        .filter(|line| lights.get(line.text(0)).is_none() && told.insert(line.text(0)))
    {
        findings
            .add((line, "name"), cx.names.xplane.lacks("light", line.text(0)))
            .help("`lights.txt` lists the names")
            .guess(line.text(0), lights.speller.suggest(line.text(0)));
    }
}
