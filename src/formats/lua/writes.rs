//! Proves from the text of Lua scripts that they never write a dataref.
//!
//! The proof is cautious. Each mention of the name must bind it to a plain variable, and each other
//! use of a variable of that name, in any script, must plainly be a read.

use std::collections::{HashMap, HashSet};

use super::runtime::LuaRuntime;
use super::syntax::{Expression, NodeKind, Script, StatementKind};
use crate::dataref::split_index;

/// How a variable that holds a dataref is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Style {
    /// XLua: by an assignment.
    Assignment,
    /// SASL, and XLua's arrays: by whoever is handed it.
    Handle,
}

#[derive(Debug, Default)]
pub(crate) struct WriteAnalysis {
    /// For each name in a string, its variables. `None` if it is used in a way that is not understood.
    bindings: HashMap<String, Option<Vec<(String, Style)>>>,
    may_be_written: HashSet<(String, Style)>,
    has_broken_script: bool,
}

impl WriteAnalysis {
    pub(crate) fn new<'a>(scripts: impl Iterator<Item = &'a Script>) -> Self {
        let mut analysis = Self::default();
        for script in scripts {
            analysis.add_script(script);
        }
        analysis
    }

    fn add_script(&mut self, script: &Script) {
        self.has_broken_script |= script.error.is_some();
        // For each value that is kept in a plain variable or dropped: that variable's name.
        let mut keepers = HashMap::new();
        for statement in script.statements() {
            if let StatementKind::Call(call) = statement.kind {
                keepers.insert(call, None);
            }
        }
        for variable in &script.variables {
            let name = Some(script.text(variable.name));
            keepers.extend(variable.values.iter().flatten().map(|&value| (value, name)));
        }
        let mut binders = HashSet::new();
        for (target, value) in script.assignments() {
            let Some(value) = value else { continue };
            keepers.extend(target.global().map(|name| (value.id, Some(name))));
            binders.extend(value.binds_dataref().map(|_| target.id));
        }
        for node in script.expressions() {
            if let Some(("defineProperty", &[name, value])) = node.call() {
                keepers.extend(node.at(name).string().map(|name| (value, Some(name))));
                binders.insert(name);
            }
        }
        for node in script.expressions().filter(|node| !binders.contains(&node.id)) {
            match node.string() {
                Some(name) if name.contains('/') => self.add_binding(node, name, &keepers),
                _ => self.add_use(node),
            }
        }
    }

    fn add_binding(
        &mut self,
        string: Expression<'_>,
        name: &str,
        keepers: &HashMap<usize, Option<&str>>,
    ) {
        let binding = string.parent().and_then(|call| {
            let ty = call.argument(1).and_then(Expression::string).unwrap_or_default();
            let is_assigned = call.binds_dataref()? == LuaRuntime::Xlua && !ty.starts_with("array");
            Some((
                keepers.get(&call.id)?,
                if is_assigned { Style::Assignment } else { Style::Handle },
            ))
        });
        let known = self.bindings.entry(split_index(name).0.into()).or_insert(Some(Vec::new()));
        match (binding, known.as_mut()) {
            (Some((keeper, style)), Some(all)) => {
                all.extend(keeper.map(|name| (name.into(), style)))
            }
            _ => *known = None,
        }
    }

    /// A string or a key may name a global, as in `_G["door"] = 1`.
    fn add_use(&mut self, node: Expression<'_>) {
        let is_variable = matches!(node.kind, NodeKind::Global | NodeKind::Local(_));
        let Some(name) = node.string().or(is_variable.then(|| node.text())) else { return };
        if !is_variable || node.is_target || node.parent().is_some_and(|parent| parent.is_target) {
            self.may_be_written.insert((name.into(), Style::Assignment));
        }
        if !matches!(node.parent().and_then(Expression::call), Some(("get", _))) {
            self.may_be_written.insert((name.into(), Style::Handle));
        }
    }

    pub(crate) fn is_never_written(&self, name: &str) -> bool {
        let Some(Some(variables)) = self.bindings.get(name) else { return false };
        !self.has_broken_script
            && variables.iter().all(|variable| !self.may_be_written.contains(variable))
    }
}
