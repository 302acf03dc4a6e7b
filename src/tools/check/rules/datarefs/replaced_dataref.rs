use super::*;

rule! {
    /// A dataref is marked replaced or deprecated.
    ///
    /// It still exists, but may no longer follow the simulator's systems.
    "replaced-dataref", Note, needs: Datarefs,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 40 0 1 sim/cockpit2/controls/flap_ratio
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 40 0 1 sim/cockpit2/controls/flap_handle_request_ratio
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let Some(stock) = cx.names.stock(false) else { return };
    for used in cx.first_uses() {
        let Standing::Stock(entry, _) = used.standing else { continue };
        let Some(status) = entry.status() else { continue };
        let help = stock
            .successor(used.at.name, entry)
            .map_or(format!("DataRefs.txt says: {}", entry.description()), |name| {
                format!("use `{name}`")
            });
        findings.add(&used.at, format!("{} is {status}", used.quoted())).help(help);
    }
}
