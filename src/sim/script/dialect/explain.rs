//! Puts Luau's errors into LuaJIT's words, which name the value that was at fault.

use indexmap::IndexSet;

use super::Chunk;
use crate::base::text::quote;
use crate::formats::lua::syntax::*;

/// Luau's name for each operator.
const ARITHMETIC: [(&str, &str); 7] = [
    ("add", "+"),
    ("sub", "-"),
    ("mul", "*"),
    ("div", "/"),
    ("mod", "%"),
    ("pow", "^"),
    ("unm", "-"),
];

/// A line of a translation, on which something has failed.
struct FailedLine<'a> {
    script: &'a Script,
    /// The first and the last line of each node.
    node_lines: &'a [[u32; 2]],
    line: u32,
}

impl Chunk {
    /// A message that is not Luau's own stays as it is.
    pub(in crate::sim::script) fn explain(&self, line: usize, message: &str) -> String {
        if !["attempt to ", "invalid ", "missing "].iter().any(|start| message.starts_with(start)) {
            return message.into();
        }
        let Self { script, node_lines, .. } = self;
        let failed = FailedLine { script, node_lines, line: line as u32 };
        failed.explain(&Vec::from_iter(message.split(' '))).unwrap_or(message.into())
    }
}

impl<'a> FailedLine<'a> {
    fn explain(&self, words: &[&str]) -> Option<String> {
        Some(match *words {
            ["attempt", "to", "index", kind, "with", ..] => {
                let key = words[5..].join(" ");
                blame("index", kind, self.operands(|node| self.indexed(node, &key)))
            }
            ["attempt", "to", "call", "a", kind, "value"] => {
                blame("call", kind, self.operands(|node| Some(self.called(node)?.0)))
            }
            ["attempt", "to", "call", "missing", "method", name, ..] => {
                format!("attempt to call method {name} (a nil value)")
            }
            ["attempt", "to", "perform", "arithmetic", operation, "on", left, ..] => {
                let (_, operator) = ARITHMETIC.iter().find(|(name, _)| operation.contains(name))?;
                let right = words[words.len() - 1];
                let side = usize::from(left == "number" || left == "string" && right != "number");
                let operands = self.operands(|node| match node.kind {
                    NodeKind::Unary("-", only) if operation == "(unm)" => {
                        self.within(only, node.id)
                    }
                    _ => Some(self.binary(node, &[operator])?[side]),
                });
                blame("perform arithmetic on", [left, right][side], operands)
            }
            ["attempt", "to", "get", "length", "of", "a", kind, "value"] => {
                let operands = self.operands(|node| match node.kind {
                    NodeKind::Unary("#", only) => self.within(only, node.id),
                    _ => None,
                });
                blame("get length of", kind, operands)
            }
            // Our own helper refuses a nil, on the line on which its operand starts.
            ["attempt", "to", "concatenate", "a", kind, "value"] => {
                let operands = self.operands(|node| {
                    let is_joined = matches!(node.parent()?.kind, NodeKind::Binary("..", ..));
                    (is_joined && self.node_lines[node.id][0] == self.line).then_some(node.id)
                });
                blame("concatenate", kind, operands)
            }
            ["attempt", "to", "concatenate", left, "with", right] => {
                let kind = if matches!(left, "string" | "number") { right } else { left };
                format!("attempt to concatenate a {kind} value")
            }
            ["attempt", "to", "compare", left, _, right] => {
                let operands = self.operands(|node| match self.binary(node, &["<", "<="]) {
                    Some(sides) => Some(sides[usize::from(left == "number")]),
                    None => Some(self.binary(node, &[">", ">="])?[usize::from(left != "number")]),
                });
                match left == right {
                    true => format!("attempt to compare two {left} values"),
                    false => format!("attempt to compare {left} with {right}{}", hint(&operands)),
                }
            }
            ["invalid", "'for'", ..] => {
                format!("'for' {} must be a number", words[2..words.len() - 4].join(" "))
            }
            [lack @ ("invalid" | "missing"), "argument", number, ..] => {
                let place = number.strip_prefix('#')?.parse::<usize>().ok()?.checked_sub(1)?;
                let operands = self.operands(|node| self.called(node)?.1.get(place).copied());
                let rest = words[1..].join(" ");
                match lack {
                    "invalid" => format!("bad {rest}{}", hint(&operands)),
                    _ => format!("bad {}", rest.replace("expected)", "expected, got no value)")),
                }
            }
            _ => return None,
        })
    }

    /// What `operand` picks from each node, unless that is plainly a sound value.
    fn operands(&self, operand: impl Fn(Expression<'a>) -> Option<NodeId>) -> Vec<Expression<'a>> {
        let is_near = |node: &Expression<'_>| self.within(node.id, node.id).is_some();
        let picked = self.script.expressions().filter(is_near).filter_map(operand);
        let mut operands = Vec::from_iter(picked.map(|id| self.script.at(id).bare()));
        if operands.len() > 1 {
            operands.retain(|&operand| may_be_nil(operand));
        }
        operands
    }

    /// Gives `result` if the line is one of those of `node`.
    fn within<T>(&self, result: T, node: NodeId) -> Option<T> {
        let [first, last] = self.node_lines[node];
        (first..=last).contains(&self.line).then_some(result)
    }

    /// An operation has the line of the last instruction before it. That is its last operand's, unless
    /// this needs no instruction.
    fn ends_in(&self, node: Expression<'_>, last: NodeId) -> bool {
        let is_at_hand = match node.at(last).bare().kind {
            NodeKind::Local(_) | NodeKind::Number(_) | NodeKind::Unary("-", _) => true,
            _ => self.node_lines[last] == [0; 2],
        };
        is_at_hand || self.within((), last).is_some()
    }

    fn binary(&self, node: Expression<'_>, operators: &[&str]) -> Option<[NodeId; 2]> {
        let NodeKind::Binary(operator, left, right) = node.kind else { return None };
        (operators.contains(&operator) && self.ends_in(node, right)).then_some([left, right])
    }

    /// Luau gives the key in quotes if it is a string, and otherwise its type.
    fn indexed(&self, node: Expression<'_>, given: &str) -> Option<NodeId> {
        let (NodeKind::Index(object, key) | NodeKind::Method(object, key)) = node.kind else {
            return None;
        };
        let has_key = node.at(key).string().is_none_or(|key| given.trim_matches('\'') == key);
        (has_key && (node.is_target || self.ends_in(node, key))).then_some(object)
    }

    fn called(&self, node: Expression<'a>) -> Option<(NodeId, &'a [NodeId])> {
        let NodeKind::Call(callee, arguments) = node.kind() else { return None };
        (self.node_lines[*callee][1] == self.line).then_some((*callee, arguments))
    }
}

fn may_be_nil(value: Expression<'_>) -> bool {
    let is_made = |value: Expression<'_>| match value.bare().kind {
        NodeKind::Binary(operator, ..) => operator != "and" && operator != "or",
        NodeKind::Number(_) | NodeKind::String(_) | NodeKind::Unary(..) => true,
        ref kind => matches!(kind, NodeKind::Table(_) | NodeKind::Function(_)),
    };
    let NodeKind::Local(variable) = value.kind else { return !is_made(value) };
    let variable = &value.script.variables[variable];
    let is_sound = |given: &Option<NodeId>| given.is_some_and(|given| is_made(value.at(given)));
    !variable.is_declared || !variable.values.iter().all(is_sound)
}

fn blame(action: &str, kind: &str, operands: Vec<Expression<'_>>) -> String {
    let names = IndexSet::<_>::from_iter(operands.iter().map(|&operand| name_of(operand)));
    match names.first() {
        Some(Some(name)) if names.len() == 1 => {
            format!("attempt to {action} {name} (a {kind} value)")
        }
        _ => format!("attempt to {action} a {kind} value{}", hint(&operands)),
    }
}

/// As LuaJIT names a value.
fn name_of(value: Expression<'_>) -> Option<String> {
    let (role, name) = match value.kind {
        NodeKind::Global => ("global", value.text()),
        NodeKind::Local(variable)
            if value.script.variables[variable].function == value.function =>
        {
            ("local", value.text())
        }
        NodeKind::Local(_) => ("upvalue", value.text()),
        NodeKind::Index(_, key) => ("field", value.at(key).string()?),
        NodeKind::Method(_, key) => ("method", value.at(key).string()?),
        _ => return None,
    };
    Some(format!("{role} '{name}'"))
}

/// For where LuaJIT names nothing, or where several values may be at fault.
fn hint(operands: &[Expression<'_>]) -> String {
    let texts = IndexSet::<_>::from_iter(operands.iter().map(|operand| quote(operand.text())));
    match texts.len() {
        1..=4 => format!(", from {}", Vec::from_iter(texts).join(" or ")),
        _ => String::new(),
    }
}
