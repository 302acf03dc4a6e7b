use super::*;

rule! {
    /// `ATTR_cockpit_region` names a region that no `COCKPIT_REGION` declares.
    ///
    /// Regions count from 0 in the order of their lines, and there are at most four.
    "undeclared-region", Warning,
    bad: "
        COCKPIT_REGION 0 0 512 512
        ATTR_cockpit_region 1
        TRIS 0 3",
    good: "
        COCKPIT_REGION 0 0 512 512
        ATTR_cockpit_region 0
        TRIS 0 3",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let lines = |directive| cx.object.states().filter(move |state| state.directive() == directive);
    let declared = lines(Directive::CockpitRegion).count().min(4);
    for line in
        lines(Directive::UseCockpitRegion).filter(|line| line.number(0) as usize >= declared)
    {
        findings
            .add(
                (line, "region"),
                format!(
                    "there is no region {}: the object has {}",
                    line.number(0),
                    plural(declared, "region")
                ),
            )
            .help("regions count from 0");
    }
}
