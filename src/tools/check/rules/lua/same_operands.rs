use super::*;

rule! {
    /// Both sides of an `and`, an `or` or a comparison are the same, or a branch repeats an earlier condition.
    ///
    /// One was probably copied from the other and not changed. `x ~= x` and `x == x` test for NaN, and are not reported.
    "same-operands", Warning,
    bad: "
        TRIS 0 3
        --- plugins/xlua/scripts/m/m.lua
        function is_lit(mode) return mode == 1 or mode == 1 end",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        function is_lit(mode) return mode == 1 or mode == 2 end",
    Script(check),
}

fn check(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    for node in cx.script.expressions() {
        let NodeKind::Binary(operator, left, right) = node.kind else { continue };
        let right = node.at(right);
        let earlier = match operator {
            "and" | "or" => node.at(left).operands(operator),
            "<" | "<=" | ">" | ">=" => vec![node.at(left)],
            "==" | "~=" if !is_variable(right) => {
                vec![node.at(left)]
            }
            _ => continue,
        };
        // `x and x or 0` gives a default.
        let is_default = operator == "and"
            && node
                .parent()
                .is_some_and(|parent| matches!(parent.kind, NodeKind::Binary("or", ..)))
            && right.plain_type().is_none();
        if !is_default && right.number().is_none() && repeats(right, &earlier).is_some() {
            findings.add(
                cx.place(right),
                format!("{} stands on both sides of `{operator}`", quote(right.text())),
            );
        }
    }
    for statement in cx.script.statements() {
        let StatementKind::If(branches) = &statement.kind else { continue };
        let conditions =
            Vec::from_iter(branches.iter().filter_map(|branch| Some(cx.script.at(branch.0?))));
        for (place, &condition) in conditions.iter().enumerate() {
            if let Some(first) = repeats(condition, &conditions[place.saturating_sub(200)..place]) {
                let message = format!(
                    "this branch is never taken, since line {} has the same condition",
                    first.line
                );
                findings.add(cx.place(condition), message);
            }
        }
    }
}

/// Or a field, either of which may hold NaN.
fn is_variable(value: Expression<'_>) -> bool {
    matches!(value.kind, NodeKind::Local(_) | NodeKind::Global | NodeKind::Index(..))
}

fn repeats<'a>(value: Expression<'_>, earlier: &[Expression<'a>]) -> Option<Expression<'a>> {
    earlier.iter().copied().find(|other| other.is_like(value) && !is_impure(value))
}
