//! Finds the names that XLua, SASL and FlyWithLua scripts declare, without running them.

use super::syntax::{Expression, NodeKind, Script};
use crate::dataref::{Access, CatalogueEntry, Type};

/// One call that declares a name.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Call<'a> {
    pub(crate) name: &'a str,
    pub(crate) line: u32,
    pub(crate) declares: Declares,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Declares {
    Dataref(CatalogueEntry, Claim),
    Command,
    /// Names that are built at run time, and start like this.
    Prefix,
}

/// Who else may declare the same dataref.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Claim {
    /// Nobody: each XLua or FlyWithLua script stands alone.
    Script,
    /// Other modules of the same SASL plugin.
    Plugin,
    /// Anybody.
    Shared,
}

pub(crate) fn declarations(script: &Script) -> Vec<Call<'_>> {
    let calls = script.calls().filter_map(|call| {
        let declares = classify(call)?;
        let pieces = call.argument(0)?.operands("..");
        let declares = if pieces.len() > 1 { Declares::Prefix } else { declares };
        Some(Call { name: pieces[0].string()?, line: pieces[0].line, declares })
    });
    calls.collect()
}

fn classify(call: Expression<'_>) -> Option<Declares> {
    let (function, _) = call.call()?;
    let ty = || named_type(call.argument(1)?.string()?);
    let (ty, access, claim) = match function {
        "create_command" | "deferred_command" | "createCommand" | "XLuaCreateCommand"
        | "XPLMCreateCommand" => {
            return Some(Declares::Command);
        }
        "create_dataref" => {
            let has_handler = call.argument(2).is_some_and(|handler| handler.kind != NodeKind::Nil);
            let access = if has_handler { Access::Writable } else { Access::ReadOnly };
            (ty(), Some(access), Claim::Script)
        }
        "XPLMRegisterDataAccessor" => (None, None, Claim::Script),
        "XLuaCreateDataRef" | "create_dataref_table" => (ty(), None, Claim::Script),
        "deferred_dataref" | "define_shared_DataRef" => (ty(), None, Claim::Shared),
        "createProp" | "createDataRef" => (ty(), None, Claim::Plugin),
        _ => {
            let stored = function.strip_prefix("createGlobalProperty");
            let suffix = stored.or(function.strip_prefix("createFunctionalProperty"))?;
            let is_set = |place| {
                let flag = call.argument(place).map(Expression::kind);
                stored.is_some() && flag == Some(&NodeKind::Boolean(true))
            };
            let ty = match suffix {
                "i" => Some(Type::Int),
                "f" => Some(Type::Float),
                "d" => Some(Type::Double),
                "s" => Some(Type::Bytes),
                _ => None,
            };
            let claim = if is_set(3) { Claim::Shared } else { Claim::Plugin };
            (ty, is_set(4).then_some(Access::ReadOnly), claim)
        }
    };
    Some(Declares::Dataref(CatalogueEntry { ty, access, ..CatalogueEntry::default() }, claim))
}

fn named_type(name: &str) -> Option<Type> {
    match &*name.to_lowercase() {
        "number" => Some(Type::Float),
        "data" => Some(Type::Bytes),
        other => Type::parse(&other.replace("array[", "float[")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(script: &str) -> Vec<String> {
        declarations(&Script::parse(script.into())).iter().map(|call| call.name.into()).collect()
    }

    #[test]
    fn finds_each_plugins_declarations_but_not_its_references() {
        let script = r#"
            a = create_dataref ( "x/a", "number" ) find_dataref("x/no")
            b = sasl.createCommand('x/b', "it's") globalPropertyf("x/no")
            defineProperty("c", createGlobalPropertyfa(
                [[x/c]], {1, 2}))
            define_shared_DataRef("x/d", "Int") dataref("var", "x/no")"#;
        assert_eq!(names(script), ["x/a", "x/b", "x/c", "x/d"]);
    }

    #[test]
    fn comments_and_strings_declare_nothing() {
        let script = r#"-- create_dataref("x/no", "number")
            --[==[ ]] create_dataref("x/no", "number")
            ]==] print("create_dataref('x/no', 'number') \" -- é") create_dataref("x/yes", "number")"#;
        assert_eq!(names(script), ["x/yes"]);
    }

    #[test]
    fn a_syntax_error_hides_only_its_own_statement() {
        let script = "function f()\n  x += 1\nend\ncreate_dataref('x/a', 'number')";
        assert_eq!(names(script), ["x/a"]);
    }

    #[test]
    fn reads_type_and_access_and_tells_a_built_name() {
        let source = r#"create_dataref("a", "array[4]") create_dataref("b" .. i, "number", f)"#;
        let script = Script::parse(source.into());
        let found = declarations(&script);
        let entry = CatalogueEntry {
            ty: Some(Type::FloatArray(4)),
            access: Some(Access::ReadOnly),
            ..CatalogueEntry::default()
        };
        assert_eq!(found[0].declares, Declares::Dataref(entry, Claim::Script));
        assert_eq!(found[1].declares, Declares::Prefix);
    }
}
