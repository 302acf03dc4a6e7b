use super::*;

rule! {
    /// A block draws nothing.
    ///
    /// Its transforms, shows and hides end with it. If they were meant for the geometry that
    /// follows, the `ANIM_end` comes too early.
    "empty-block", Note,
    bad: "
        ANIM_begin
        ANIM_hide 0 0 sim/flightmodel2/gear/deploy_ratio[0]
        ANIM_end
        TRIS 0 3",
    good: "
        ANIM_begin
        ANIM_hide 0 0 sim/flightmodel2/gear/deploy_ratio[0]
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    // For each open block: its line, and the first animation in it.
    let mut open: Vec<(Statement<'_>, Option<Statement<'_>>)> = Vec::new();
    // The open blocks that hold a draw are always the outer ones.
    let mut drawing = 0;
    let mut empty = Vec::<Statement<'_>>::new();
    for step in cx.object.steps() {
        match *step {
            Instruction::Begin(index) => open.push((cx.object.statement(index), None)),
            Instruction::Draw(_) => drawing = open.len(),
            Instruction::Animate(index) => {
                if let Some((_, first @ None)) = open.last_mut() {
                    *first = Some(cx.object.animation(index).statement());
                }
            }
            Instruction::End => {
                if let Some((begin, first)) = open.pop().filter(|_| open.len() >= drawing) {
                    empty.truncate(empty.partition_point(|inner| inner.line() < begin.line()));
                    empty.push(first.unwrap_or(begin));
                }
                drawing = drawing.min(open.len());
            }
            _ => {}
        }
    }
    for line in empty {
        findings
            .add(line, "this block draws nothing")
            .help("remove it, or move its `ANIM_end` past the geometry");
    }
}
