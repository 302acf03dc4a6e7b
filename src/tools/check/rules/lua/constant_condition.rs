use super::*;
use crate::formats::threshold::Threshold;

rule! {
    /// A condition always has the same result.
    ///
    /// In Lua every number is true, 0 included, and so is a dataref's handle. A value of one type never equals one of
    /// another, as in `not x == 1`. The rule also finds comparisons that exclude each other, and a variable that is
    /// overwritten with `true` or `false` just before it is tested. A test that only guards a value against nil is not reported.
    "constant-condition", Warning,
    bad: "
        TRIS 0 3
        --- plugins/sasl/data/modules/main.lua
        local beacon = globalPropertyi(\"sim/cockpit2/switches/beacon_on\")
        function update() if get(beacon) then print(\"on\") end end",
    good: "
        --- plugins/sasl/data/modules/main.lua
        local beacon = globalPropertyi(\"sim/cockpit2/switches/beacon_on\")
        function update() if get(beacon) == 1 then print(\"on\") end end",
    Script(check),
}

fn check(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    // Each value that is taken for true or false, with the nodes that its test governs.
    let mut tests = Vec::new();
    for statement in cx.script.statements() {
        let conditions = match &statement.kind {
            StatementKind::If(branches) => branches.iter().filter_map(|branch| branch.0).collect(),
            // `while 1 do` is a way to write an endless loop.
            StatementKind::While(test, _) | StatementKind::Repeat(_, test)
                if cx.script.at(*test).number().is_none() =>
            {
                vec![*test]
            }
            _ => Vec::new(),
        };
        tests.extend(conditions.into_iter().map(|test| (cx.script.at(test), statement.nodes.end)));
    }
    for node in cx.script.expressions() {
        match node.kind {
            // `check_comparison` tells of `not x == 1`.
            NodeKind::Unary("not", _) if node.parent().is_some_and(is_equality) => {}
            NodeKind::Unary("not", operand) => tests.push((node.at(operand), node.id)),
            NodeKind::Binary("and", left, _) => tests.push((node.at(left), outermost(node).id)),
            NodeKind::Binary("or", left, right)
                if cx.types.of(node.at(left)) == Some(LuaType::Boolean)
                    && node.at(right).number().is_none() =>
            {
                tests.push((node.at(right), node.id));
            }
            NodeKind::Binary(_, left, right) => check_comparison(cx, node, [left, right], findings),
            _ => {}
        }
        if let NodeKind::Binary(operator @ ("and" | "or"), ..) = node.kind
            && !node.parent().is_some_and(
                |parent| matches!(parent.kind, NodeKind::Binary(outer, ..) if outer == operator),
            )
        {
            check_chain(cx, node, operator, findings);
        }
    }
    // A statement governs more than an `and` in its condition does, so it is taken first.
    tests.reverse();
    let mut seen = FxHashSet::default();
    while let Some((test, end)) = tests.pop() {
        match test.bare().kind {
            _ if !seen.insert(test.id) => {}
            NodeKind::Binary("and" | "or", left, right) => {
                tests.extend([(test.at(left), end), (test.at(right), end)]);
            }
            _ => check_test(cx, test.bare(), end, findings),
        }
    }
}

fn is_equality(node: Expression<'_>) -> bool {
    matches!(node.kind, NodeKind::Binary("==" | "~=", ..))
}

fn outermost(node: Expression<'_>) -> Expression<'_> {
    std::iter::successors(Some(node), |node| node.parent()).last().unwrap_or(node)
}

/// `end` is the last node that the test governs.
fn check_test<'a>(
    cx: &ScriptContext<'a>,
    test: Expression<'a>,
    end: usize,
    findings: &mut Findings<'_>,
) {
    let text = || quote(test.text());
    if let Some(last) = cx.types.last_assigned(test)
        && let (NodeKind::Boolean(value), NodeKind::Local(variable)) = (last.kind(), test.kind())
        && let [.., Some(earlier), _] = cx.script.variables[*variable]
            .values
            .split_inclusive(|&given| given == Some(last.id))
            .next()
            .unwrap_or_default()
        && test.at(*earlier).function == test.function
        && !matches!(test.at(*earlier).kind, NodeKind::Boolean(_))
    {
        findings.add(
            cx.place(test),
            format!("{} is always {value} here, since line {} sets it so", text(), last.line),
        );
        return;
    }
    let (what, help) = match cx.types.of(test) {
        Some(LuaType::Number) if test.number().is_some() => (
            "a number",
            "each side of `and` and `or` needs its own comparison, as in `x == 1 or x == 2`",
        ),
        Some(LuaType::Number | LuaType::Reading) => {
            ("a number", "0 is true in Lua; compare the number, as in `~= 0`")
        }
        Some(LuaType::Handle) => ("the handle of a dataref", help_for_handle(cx)),
        Some(LuaType::Text) if test.string().is_some() => ("a string", "compare it with something"),
        _ => return,
    };
    let is_used_next = || {
        (test.id + 1..end).take(200).any(|later| {
            test.at(later).is_like(test) && !test.at(later).is_target && is_operand(test.at(later))
        })
    };
    if test.call().is_some() || test.number().is_some() || !is_used_next() {
        findings
            .add(cx.place(test), format!("{} is {what}, which is always true", text()))
            .help(help);
    }
}

/// Whether it would fail, or do nothing, if it were nil.
fn is_operand(value: Expression<'_>) -> bool {
    value.parent().is_some_and(|parent| {
        !matches!(parent.kind, NodeKind::Binary("and" | "or", ..) | NodeKind::Unary("not", _))
    })
}

fn check_comparison<'a>(
    cx: &ScriptContext<'a>,
    node: Expression<'a>,
    sides: [usize; 2],
    findings: &mut Findings<'_>,
) {
    let NodeKind::Binary(operator @ ("==" | "~="), ..) = node.kind else { return };
    let [Some(left), Some(right)] = sides.map(|side| cx.types.of(node.at(side))) else { return };
    let noun = |ty| match ty {
        LuaType::Boolean => "true or false",
        LuaType::Number => "a number",
        LuaType::Text => "a string",
        LuaType::Reading => "a dataref's value",
        LuaType::Handle => "the handle of a dataref",
        LuaType::Other => "a table or a function",
    };
    let may_be = |a, b| a == LuaType::Reading && matches!(b, LuaType::Number | LuaType::Text);
    if left != right && !may_be(left, right) && !may_be(right, left) {
        let message = format!(
            "this is always {}, since it compares {} with {}",
            operator == "~=",
            noun(left),
            noun(right)
        );
        let finding = findings.add(cx.place(node), message);
        if let NodeKind::Unary("not", _) = node.at(sides[0]).kind {
            finding.help("`not` applies before the comparison; put that in parentheses");
        } else if [left, right].contains(&LuaType::Handle) {
            finding.help(help_for_handle(cx));
        }
    }
}

/// Finds `x == 1 and x == 2`, and `x > 0 or x < 5`.
fn check_chain(
    cx: &ScriptContext<'_>,
    chain: Expression<'_>,
    operator: &str,
    findings: &mut Findings<'_>,
) {
    let bound = |term: Expression<'_>| match term.bare().kind {
        NodeKind::Binary(comparison, left, right) => {
            Some((left, Threshold::new(comparison, term.at(right).number()?)?))
        }
        _ => None,
    };
    let terms = Vec::from_iter(chain.operands(operator).into_iter().filter_map(bound).take(50));
    for (place, (subject, _)) in terms.iter().enumerate() {
        let same =
            terms[place..].iter().filter(|(other, _)| chain.at(*other).is_like(chain.at(*subject)));
        let wanted = Vec::from_iter(same.map(|&(_, bound)| (bound, operator == "and")));
        if wanted.len() > 1
            && Threshold::find_value(&wanted).is_none()
            && !is_impure(chain.at(*subject))
        {
            let subject = quote(chain.at(*subject).text());
            let result = operator == "or";
            findings.add(cx.place(chain), format!("this is {result} for every value of {subject}"));
            return;
        }
    }
}
