use super::*;

rule! {
    /// An add-on has names of its own under `sim/`.
    ///
    /// That namespace is Laminar's, and a later X-Plane may take or refuse them. They work today,
    /// so this is told once for each package.
    "custom-sim-name", Warning,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 sim/custom/door_ratio
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 acme/door_ratio
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for used in cx.first_uses().filter(|used| used.at.name.starts_with("sim/")) {
        let is_declared = matches!(used.standing, Standing::Declared(..))
            && cx.names.stock(used.at.is_command).is_some();
        if is_declared || used.at.name.starts_with("sim/custom/") {
            findings
                .add(&used.at, "custom names are under `sim/`, which belongs to the simulator")
                .help("move them to a namespace of your own")
                .once_for("sim/", split_index(used.at.name).0);
        }
    }
}
