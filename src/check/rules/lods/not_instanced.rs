use super::*;

rule! {
    /// A scenery object has something that keeps X-Plane from instancing it.
    ///
    /// Each copy is then drawn on its own, which matters for an object that is placed hundreds of
    /// times. The causes are any animation, a change of shininess, custom lights with datarefs, and
    /// lights that the processor must work on. Objects of aircraft are not reported.
    "not-instanced", Note,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 45 45
        TRIS 0 3
        ANIM_end",
    good: "TRIS 0 3",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let is_of_aircraft = |it: Statement<'_>| {
        matches!(it.directive(), Directive::GlobalCockpitLit | Directive::BlendGlass)
            || matches!(it.directive().section(), Section::Sets(Group::Panel | Group::Manipulator))
    };
    if cx.package.flies || cx.object.states().any(is_of_aircraft) {
        return;
    }
    let first_draw = cx.draws.first().map_or(u32::MAX, |draw| draw.statement().line());
    let is_software = |name| {
        cx.names.xplane.lights.as_ref().and_then(|it| it.get(name)).is_some_and(|it| it.is_software)
    };
    let causes = cx.object.statements().filter_map(|line| {
        let cause = match line.directive() {
            Directive::Begin => "animation",
            Directive::ShinyRat if line.line() > first_draw => "a change of shininess",
            Directive::LightCustom => "`LIGHT_CUSTOM`",
            Directive::LightSpillCustom if Name::parse(line.text(12)) != Name::Absent => {
                "a spill light with a dataref"
            }
            Directive::LightNamed | Directive::LightParam if is_software(line.text(0)) => {
                "a light that the processor works on"
            }
            _ => return None,
        };
        Some((cause, line))
    });
    let mut firsts = IndexMap::new();
    for (cause, line) in causes {
        firsts.entry(cause).or_insert(line);
    }
    if let Some((_, &first)) = firsts.first() {
        let causes: Vec<_> =
            firsts.iter().map(|(cause, line)| format!("{cause} (line {})", line.line())).collect();
        findings
            .add(
                first,
                format!(
                    "as scenery this object cannot be instanced, because of {}",
                    causes.join(", ")
                ),
            )
            .help("if it is placed many times, move those parts to an object of their own");
    }
}
