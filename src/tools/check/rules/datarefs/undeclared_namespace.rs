use super::*;

rule! {
    /// Names in a namespace are declared by no script or list that was read.
    ///
    /// A compiled plugin may well publish them, so this is told once for each namespace in a
    /// package. With a list from `--datarefs`, the names are checked for slips.
    "undeclared-namespace", Note,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 acme/door_ratio
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 acme/door_ratio
        TRIS 0 3
        ANIM_end
        --- doors.lua
        door = create_dataref(\"acme/door_ratio\", \"number\")",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    // Once scripts have run, other rules say exactly what is missing.
    if !cx.runs.is_empty() {
        return;
    }
    for used in cx.first_uses().filter(|used| matches!(used.standing, Standing::Undeclared)) {
        let name = used.at.name;
        let first =
            name.trim_start_matches('/').split_once('/').map(|(first, _)| format!("{first}/"));
        let namespace = if name.starts_with("sim/") { Some("sim/custom/".into()) } else { first };
        let these = namespace.as_deref().map_or("without a namespace".into(), |namespace| {
            format!("under {}", quote(namespace))
        });
        findings
            .add(&used.at, format!("no script or list declares some names {these}"))
            .help("if a compiled plugin publishes them, list them in a file and give it to `--datarefs`")
            .once_for(&namespace.unwrap_or_default(), split_index(name).0);
    }
}
