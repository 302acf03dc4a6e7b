use super::*;

rule! {
    /// A dataref's type does not suit its use.
    ///
    /// Animation and manipulators need a number, not text. A custom light needs a `float[9]`.
    "wrong-dataref-type", Warning,
    bad: "
        ANIM_begin
        ANIM_hide 0 0 sim/aircraft/view/acf_tailnum
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_hide 0 0 sim/cockpit2/switches/beacon_on
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let mut told = HashSet::new();
    for used in cx.uses.iter().filter(|used| !used.at.is_command) {
        let Some((CatalogueEntry { ty: Some(ty), .. }, _)) = used.entry() else { continue };
        let help = match (used.at.role, ty) {
            (Role::Light, Type::FloatArray(9..)) => continue,
            (Role::Light, _) => {
                "a light hands its nine parameters to a `float[9]`; to switch it, use `ANIM_hide`"
            }
            (_, Type::Bytes) => "this line needs a number",
            _ => continue,
        };
        if told.insert(used.at.name) {
            findings
                .add(
                    &used.at,
                    format!("{} has the type `{ty}`, which does not work here", used.quoted()),
                )
                .help(help);
        }
    }
}
