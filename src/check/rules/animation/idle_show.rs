use super::*;

rule! {
    /// An `ANIM_show` has no hide to undo.
    ///
    /// Everything starts visible, and a show does nothing outside its range, so the part is always
    /// seen.
    "idle-show", Warning,
    bad: "
        ANIM_begin
        ANIM_show 1 1 sim/cockpit2/switches/beacon_on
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
    let is_hide = |it: &Animation<'_>| it.statement().directive() == Directive::Hide;
    // For each animation, whether a hide is in force there, and whether one follows in its scope.
    let mut after_hide: Vec<bool> = Vec::new();
    for it in cx.object.animations() {
        after_hide.push(is_hide(&it) || it.outer().is_some_and(|outer| after_hide[outer.index()]));
    }
    let mut before_hide = vec![false; after_hide.len()];
    for it in cx.object.animations().collect::<Vec<_>>().iter().rev() {
        if let Some(outer) = it.outer() {
            before_hide[outer.index()] |= is_hide(it) || before_hide[it.index()];
        }
    }
    for show in cx.object.animations().filter(|it| it.is_switch() && !after_hide[it.index()]) {
        findings
            .add(show, "this show has no hide before it to undo, so it does nothing")
            .help("to show a part only in a range, hide it first with `ANIM_hide 0 0 none`")
            .harmless_if(before_hide[show.index()]);
    }
}
