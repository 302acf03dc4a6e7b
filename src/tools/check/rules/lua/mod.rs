//! Rules about what the text of a Lua script shows.

mod assigned_handle;
mod constant_condition;
mod copied_name;
pub(in crate::tools::check) mod lua_syntax;
mod missing_script;
mod misspelt_callback;
mod misspelt_variable;
mod redefined_function;
mod same_operands;
mod too_many_arguments;
mod too_many_values;
mod undefined_global;
mod unset_global;
mod unused_value;
mod wrong_operand;
mod wrong_property_type;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::*;
use crate::formats::lua::runtime::LuaRuntime;
use crate::formats::lua::syntax::{Expression, LuaFunction, NodeKind, Script, StatementKind};
use crate::formats::lua::types::LuaType;
use crate::tools::check::inspect_script::ScriptContext;

pub(super) static RULES: &[&Rule] = &[
    &lua_syntax::RULE,
    &undefined_global::RULE,
    &unset_global::RULE,
    &misspelt_variable::RULE,
    &misspelt_callback::RULE,
    &redefined_function::RULE,
    &assigned_handle::RULE,
    &wrong_operand::RULE,
    &constant_condition::RULE,
    &same_operands::RULE,
    &copied_name::RULE,
    &unused_value::RULE,
    &too_many_arguments::RULE,
    &too_many_values::RULE,
    &missing_script::RULE,
    &wrong_property_type::RULE,
];

/// Whether the script plainly allows for a value being nil, as in `x == nil` or `x or 0`.
fn may_be_absent(value: Expression<'_>) -> bool {
    let Some(parent) = value.parent() else { return false };
    match parent.kind {
        NodeKind::Binary("==" | "~=", _, right) => parent.at(right).kind == NodeKind::Nil,
        NodeKind::Binary("or", left, right) => {
            left == value.id
                && parent.at(right).plain_type().is_some_and(|ty| ty != LuaType::Boolean)
        }
        _ => matches!(parent.call(), Some(("type", _))),
    }
}

/// The function that is called, with its script, if only one can be meant.
fn definition<'a>(
    cx: &ScriptContext<'a>,
    callee: Expression<'a>,
) -> Option<(&'a Script, &'a LuaFunction)> {
    let value = match callee.kind {
        NodeKind::Local(variable) => match cx.script.variables[variable].values[..] {
            [only] if cx.script.variables[variable].is_declared => callee.at(only?),
            _ => return None,
        },
        NodeKind::Global => {
            let mut values = cx.globals.seen(cx.file, callee.text());
            match [values.next(), values.next()] {
                [Some(only), None] if !cx.known_runtime()?.defines(callee.text()) => {
                    cx.program.files[only.file].script().at(only.value?)
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    let NodeKind::Function(function) = value.kind else { return None };
    Some((value.script, &value.script.functions[function]))
}

/// Each name and function that a statement at the top level defines, whatever happens.
fn global_functions(script: &Script) -> Vec<(Expression<'_>, Expression<'_>)> {
    let mut functions = Vec::new();
    for statement in &script.blocks[script.functions[0].body] {
        if let StatementKind::Assign(targets, values) = &statement.kind
            && let (name, value) = (script.at(targets[0]), script.at(values[0]))
            && let (NodeKind::Global, NodeKind::Function(_)) = (name.kind(), value.kind())
        {
            functions.push((name, value));
        }
    }
    functions
}

fn help_for_handle(cx: &ScriptContext<'_>) -> &'static str {
    match cx.program.runtime {
        Some(LuaRuntime::Xlua) => "only a global is bound to its dataref, so take away the `local`",
        _ => "read its value with `get`",
    }
}

/// A name without what tells it from its twins: its digits, and its words for left and right.
fn twins_name(name: &str) -> String {
    let name = name.to_lowercase().replace("left", "l").replace("right", "l");
    let words = name.split(['_', '/']).map(|word| if word == "r" { "l" } else { word });
    Vec::from_iter(words).join("_").replace(|letter: char| letter.is_ascii_digit(), "0")
}

/// Whether it may give another value each time, as a call of `math.random` does.
fn is_impure(value: Expression<'_>) -> bool {
    let calls_unknown = match value.kind {
        NodeKind::Call(callee, _) => {
            let callee = value.at(callee);
            callee.text() == "math.random" || callee.text() != "get" && !callee.is_maths()
        }
        _ => false,
    };
    calls_unknown || value.kind().children().any(|child| is_impure(value.at(child)))
}
