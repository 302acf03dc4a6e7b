use super::*;

rule! {
    /// A manipulator is replaced before any triangle uses it.
    ///
    /// Nothing can be clicked. `ATTR_cockpit`, `ATTR_cockpit_region` and `ATTR_no_cockpit` replace
    /// the manipulator too, so they must come before it.
    "unused-manipulator", Warning,
    bad: "
        ATTR_manip_toggle hand 1 0 sim/cockpit2/switches/beacon_on Beacon
        ATTR_cockpit
        TRIS 0 3",
    good: "
        ATTR_cockpit
        ATTR_manip_toggle hand 1 0 sim/cockpit2/switches/beacon_on Beacon
        TRIS 0 3",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let triangles = cx.draws.iter().filter(|draw| draw.kind() == DrawKind::Tris);
    let used: HashSet<u32> =
        triangles.filter_map(|it| Some(it.attributes().get(Group::Manipulator)?.line())).collect();
    let replaces = |it: &Statement<'_>| is_manipulator(*it) || ends_manipulator(it.directive());
    let mut lines = cx.object.states().filter(replaces).peekable();
    while let Some(line) = lines.next() {
        if is_manipulator(line) && !used.contains(&line.line()) {
            let next = lines.peek();
            let cause = next.map(|it| {
                format!("`{}` on line {} replaces it", it.directive().keyword(), it.line())
            });
            findings
                .add(
                    line,
                    format!(
                        "no triangle uses this manipulator: {}",
                        cause.unwrap_or("none follows it".into())
                    ),
                )
                .help("put it directly before its `TRIS`")
                .harmless_if(
                    line.directive() == Directive::ManipNoop
                        || next.is_some_and(|it| it.to_string() == line.to_string()),
                );
        }
    }
}
