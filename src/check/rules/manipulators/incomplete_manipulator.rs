use super::*;

rule! {
    /// A manipulator lacks its dataref or command.
    ///
    /// Exporters write an empty field as nothing, so the line is short or the tooltip's first word
    /// slides into the gap. The control does nothing.
    "incomplete-manipulator", Warning,
    bad: "
        ATTR_manip_toggle hand 1 0 Beacon on and off
        TRIS 0 3",
    good: "
        ATTR_manip_toggle hand 1 0 sim/cockpit2/switches/beacon_on Beacon on and off
        TRIS 0 3",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let acts = |it: &Statement<'_>| is_manipulator(*it) && it.directive() != Directive::ManipNoop;
    for line in
        cx.object.states().filter(|it| acts(it) || it.directive() == Directive::AxisDetented)
    {
        let parameters = line.directive().parameters().iter().enumerate();
        let mut names =
            parameters.filter(|(_, it)| matches!(it.kind, Kind::Dataref | Kind::Command));
        let is_absent = |at: usize| Name::parse(line.text(at)) == Name::Absent;
        let is_idle = names.clone().all(|(at, _)| is_absent(at));
        // A second name may be `none`, and a lever that does not lift may leave it out.
        let is_lacking = |&(at, _): &(usize, _)| match line.text(at) {
            _ if is_absent(at) && is_idle => true,
            "" => line.directive() != Directive::ManipDragRotate,
            word => !is_absent(at) && !word.contains('/') && cx.names.is_unheard_of(word),
        };
        if let Some((at, parameter)) = names.find(is_lacking) {
            let what = if parameter.kind == Kind::Command { "command" } else { "dataref" };
            let message = match is_absent(at) {
                true => format!("this manipulator is missing a {what}"),
                false => format!(
                    "{} stands where a {what} should, and may be the start of the tooltip",
                    quote(line.text(at))
                ),
            };
            findings
                .add((line, parameter.name), message)
                .help(format!("the form is `{}`", line.directive().usage()))
                // No tooltip starts with such a word, so it is only a name without a namespace.
                .harmless_if(line.text(at).contains('_') && !is_absent(at));
        }
    }
}
