use super::*;

rule! {
    /// An array dataref has no index.
    ///
    /// It is taken to mean the first element, which is right for one engine or one gear only.
    "missing-dataref-index", Note,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 sim/flightmodel2/gear/deploy_ratio
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 sim/flightmodel2/gear/deploy_ratio[0]
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for used in cx.first_uses().filter(|used| used.at.role != Role::Light) {
        if let Some((CatalogueEntry { ty: Some(ty), .. }, None)) = used.entry()
            && ty.is_array()
        {
            findings
                .add(&used.at, format!("{} is `{ty}`, but has no index", used.quoted()))
                .help("add `[0]` if the first element is meant");
        }
    }
}
