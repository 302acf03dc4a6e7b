use super::*;

rule! {
    /// A button moves on one command, but fires another.
    ///
    /// Either the wrong button moves when this one is pressed, or it does another button's job. A part
    /// that moves on `CMND=` and carries a control with its own animation is not reported.
    "mismatched-button", Warning,
    bad: "
        ANIM_begin
        ANIM_trans 0 0 0 0 0 -0.01 0 1 CMND=acme/com2_flip
        ATTR_manip_command button acme/com1_flip COM 2
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_trans 0 0 0 0 0 -0.01 0 1 CMND=acme/com2_flip
        ATTR_manip_command button acme/com2_flip COM 2
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    // For each manipulator: the first command that moves it, and whether any is its own.
    let mut buttons = IndexMap::new();
    for draw in &cx.draws {
        let Some(manipulator) =
            cx.manipulators.of(draw).filter(|manipulator| !manipulator.commands().is_empty())
        else {
            continue;
        };
        let moving = draw.animations().filter(|animation| movement(*animation) == Movement::Moves);
        let mut commands = moving
            .map_while(|animation| Some((animation.dataref()?.strip_prefix("CMND=")?, animation)))
            .peekable();
        let Some(&nearest) = commands.peek() else { continue };
        let (.., is_own) =
            buttons.entry(manipulator.statement.line()).or_insert((manipulator, nearest, false));
        *is_own |= commands.any(|(command, _)| manipulator.commands().contains(&command));
    }
    for (manipulator, (command, animation), _) in
        buttons.into_values().filter(|(.., is_own)| !is_own)
    {
        let fired = quote(manipulator.commands()[0]);
        let line = animation.statement().line();
        // A push button on a knob rides on the knob's command, and the other way round.
        let is_button = manipulator.statement.directive() == Directive::ManipCommand;
        findings
            .add(
                (manipulator.statement, "command"),
                format!("this fires {fired}, but line {line} moves it on {}", quote(command)),
            )
            .help("name the same command in both lines")
            .harmless_if(!is_button);
    }
}
