use super::*;

rule! {
    /// A wheel, keyframe or detent line has no manipulator of a kind that it can modify.
    ///
    /// `ATTR_manip_keyframe` needs `drag_rotate`, and `ATTR_axis_detented` needs `drag_axis`. A
    /// detent range needs one of those two. The wheel needs a manipulator that writes a dataref.
    "stray-modifier", Warning,
    bad: "
        ATTR_manip_wheel 1
        ATTR_manip_toggle hand 1 0 sim/cockpit2/switches/beacon_on Beacon
        TRIS 0 3",
    good: "
        ATTR_manip_toggle hand 1 0 sim/cockpit2/switches/beacon_on Beacon
        ATTR_manip_wheel 1
        TRIS 0 3",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    use Directive::*;
    for (manipulator, modifiers) in modified(cx) {
        let kind = manipulator.map(|it| it.directive());
        let is_detented = kind == Some(ManipDragAxis)
            && modifiers.iter().any(|it| it.directive() == AxisDetented);
        for modifier in &modifiers {
            let (fits, needs) = match modifier.directive() {
                ManipKeyframe => (kind == Some(ManipDragRotate), "`ATTR_manip_drag_rotate`"),
                AxisDetented => (kind == Some(ManipDragAxis), "`ATTR_manip_drag_axis`"),
                AxisDetentRange => (
                    is_detented || kind == Some(ManipDragRotate),
                    "`ATTR_manip_drag_rotate` or `ATTR_axis_detented`",
                ),
                _ => (
                    kind.is_some_and(|it| {
                        it.parameters().iter().any(|it| it.kind == Kind::Dataref)
                    }),
                    "a manipulator that writes a dataref",
                ),
            };
            if !fits {
                // Knobs and switches that run commands follow the wheel by themselves.
                let has_own_wheel = |it: Directive| {
                    ["knob", "switch"].iter().any(|word| it.keyword().contains(word))
                };
                let is_idle_wheel =
                    modifier.directive() == ManipWheel && kind.is_some_and(has_own_wheel);
                let message = format!("`{}` has nothing to modify", modifier.directive().keyword());
                findings
                    .add(*modifier, message)
                    .help(format!("it must follow {needs}"))
                    .harmless_if(is_idle_wheel);
            }
        }
    }
}
