use super::*;
use crate::project::instancing::{STATIC_TRANSFORMS, obstacles};

rule! {
    /// A scenery object has something that keeps X-Plane from instancing it.
    ///
    /// Each copy is then drawn on its own, which matters for an object that is placed hundreds of
    /// times. The causes are any animation, even one that never moves, a change of shininess, custom lights with datarefs, and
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
    let is_of_aircraft = |statement: Statement<'_>| {
        matches!(statement.directive(), Directive::GlobalCockpitLit | Directive::BlendGlass)
            || matches!(
                statement.directive().section(),
                Section::Sets(Group::Panel | Group::Manipulator)
            )
    };
    if cx.package.flies || cx.object.states().any(is_of_aircraft) {
        return;
    }
    let obstacles = obstacles(cx.object, cx.names.xplane);
    let Some((_, &first)) = obstacles.first() else { return };
    let causes: Vec<_> =
        obstacles.iter().map(|(cause, line)| format!("{cause} (line {})", line.line())).collect();
    let help = match obstacles.contains_key(STATIC_TRANSFORMS) {
        true => "`objanim optimize` folds such transforms into the vertices, or says why it cannot",
        false => "if it is placed many times, move those parts to an object of their own",
    };
    findings
        .add(
            first,
            format!("as scenery this object cannot be instanced, because of {}", causes.join(", ")),
        )
        .help(help);
}
