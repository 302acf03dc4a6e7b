use super::*;
use crate::formats::lua::syntax::Variable;
use std::cell::OnceCell;

rule! {
    /// A script reads a global that nothing defines.
    ///
    /// It is always nil, so a test of it never holds, and a sum with it or a call of it is an error. An XLua module
    /// sees its own globals. A SASL component sees its own, those of the scripts that it includes, those of its
    /// parents, and the properties that it is given. A test such as `x == nil` or `x or 0` is not reported. It is
    /// only a note if the name is passed to a function that does not read that argument.
    "undefined-global", Warning,
    bad: "
        TRIS 0 3
        --- plugins/xlua/scripts/m/m.lua
        battery_on = find_dataref(\"sim/cockpit2/electrical/battery_on[0]\")
        function after_physics() if battery == 1 then print(\"on\") end end",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        battery_on = find_dataref(\"sim/cockpit2/electrical/battery_on[0]\")
        function after_physics() if battery_on == 1 then print(\"on\") end end",
    Script(check),
}

fn check(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    let Some(runtime) = cx.known_runtime() else { return };
    let mut reads = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    for global in cx.script.globals() {
        for node in [Some(global), library_field(global)].into_iter().flatten() {
            if !node.is_target && !may_be_absent(node) {
                reads.entry(node.text()).or_default().push(node);
            }
        }
    }
    let known = OnceCell::new();
    for (name, nodes) in reads {
        // A script may add to a library, and all others then have that.
        let is_defined = match name.split_once('.') {
            Some((library, _)) => {
                [name, library].iter().any(|name| !cx.globals.values(name).is_empty())
            }
            None => cx.globals.seen(cx.file, name).next().is_some(),
        };
        if is_defined
            || runtime.defines(name)
            || runtime == LuaRuntime::Sasl && cx.package.has_script_called(name)
        {
            continue;
        }
        let known = known.get_or_init(|| known_names(cx, runtime));
        let help = explanation(cx, name);
        let meant = meant(name, known);
        for node in nodes {
            let finding = findings
                .add(cx.place(node), format!("nothing defines {}, so it is nil", quote(name)));
            finding
                .caused_by(format!("{}:{name}", cx.file))
                .harmless_if(is_ignored_argument(cx, node));
            match &help {
                Some(help) => finding.help(help),
                None if meant.is_none() && runtime == LuaRuntime::Sasl && is_given_table(node) => {
                    finding.help(format!("if it is a component, `{name}.lua` is missing"))
                }
                None => finding.guess(name, meant),
            };
        }
    }
}

fn is_given_table(callee: Expression<'_>) -> bool {
    let argument = callee.parent().and_then(|call| call.argument(0));
    argument.is_some_and(|table| table.id > callee.id && matches!(table.kind, NodeKind::Table(_)))
}

fn is_ignored_argument<'a>(cx: &ScriptContext<'a>, value: Expression<'a>) -> bool {
    let Some(NodeKind::Call(callee, arguments)) = value.parent().map(Expression::kind) else {
        return false;
    };
    let Some((script, function)) = definition(cx, value.at(*callee)) else { return false };
    let mut given = arguments.iter().zip(&function.parameters);
    given
        .any(|(&argument, &parameter)| argument == value.id && !script.variables[parameter].is_read)
}

/// The `math.floor` around a `math`.
fn library_field(global: Expression<'_>) -> Option<Expression<'_>> {
    let field = global.parent()?;
    let NodeKind::Index(_, key) = field.kind else { return None };
    let is_in_library = LIBRARIES.contains(&global.text())
        && field.at(key).kind == NodeKind::Key
        && !field.text().contains(char::is_whitespace);
    is_in_library.then_some(field)
}

const LIBRARIES: [&str; 7] = ["math", "string", "table", "os", "io", "bit", "coroutine"];

fn known_names<'a>(cx: &ScriptContext<'a>, runtime: LuaRuntime) -> (Vec<&'a str>, Speller) {
    let mut names = Vec::from_iter(cx.globals.names_seen(cx.file));
    names.sort_unstable();
    names.extend(["true", "false", "nil"]);
    names.extend(cx.script.variables.iter().map(|variable| cx.script.text(variable.name)));
    let speller = names.iter().copied().chain(runtime.names()).collect();
    (names, speller)
}

/// A name that is a slip away, or else the only one that has a prefix or a suffix more.
fn meant<'a>(name: &str, (names, speller): &'a (Vec<&str>, Speller)) -> Option<&'a str> {
    let is_longer = |known: &&&str| {
        known.strip_suffix(name).is_some_and(|start| start.ends_with('_'))
            || known.strip_prefix(name).is_some_and(|end| end.starts_with('_'))
    };
    match Vec::from_iter(names.iter().filter(is_longer))[..] {
        _ if name.len() < 4 => speller.within(name, 0),
        [only] => speller.within(name, 1).or(Some(only)),
        _ => speller.suggest(name),
    }
}

/// An odd character in the name, or where it is defined, out of the reach of its use.
fn explanation(cx: &ScriptContext<'_>, name: &str) -> Option<String> {
    let is_odd = |letter: char| !letter.is_ascii() && !letter.is_alphanumeric();
    let odd = |name: &str| name.chars().find(|&letter| is_odd(letter)).map(u32::from);
    if let Some(odd) = odd(name) {
        return Some(format!("Lua takes the character U+{odd:04X} for part of a name"));
    }
    let mut variables = cx.script.variables.iter();
    let is_alike =
        |variable: &&Variable| cx.script.text(variable.name).trim_matches(is_odd) == name;
    if let Some(local) = variables.find(is_alike) {
        let LineColumn(line, _) = cx.place_of(local.name.start);
        if let Some(odd) = odd(cx.script.text(local.name)) {
            return Some(format!(
                "the character U+{odd:04X} has become part of this name on line {line}"
            ));
        }
        return Some(format!("line {line} has a local of this name, which is not in scope here"));
    }
    let other = cx.program.files[cx.globals.values(name).first()?.file].path.file_name()?;
    Some(format!("{} defines it, but this script does not see that one's globals", other.display()))
}
