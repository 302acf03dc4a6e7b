//! The type that a value has whenever a script gets to it, where the text alone shows that.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::syntax::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LuaType {
    Boolean,
    Number,
    Text,
    /// What a dataref reads: a number, a string or an array, but never a truth value.
    Reading,
    /// The table through which a dataref is read and written.
    Handle,
    /// Another table, or a function.
    Other,
}

/// A value that a local variable is given, with the nodes that follow in the same block.
struct Given {
    value: Option<NodeId>,
    reach: Range<NodeId>,
}

type TypeOfGlobal<'a> = dyn Fn(&str) -> Option<LuaType> + 'a;

pub(crate) struct LuaTypes<'a> {
    script: &'a Script,
    of_global: Box<TypeOfGlobal<'a>>,
    /// For each variable, in order. It is empty for one that another function also assigns to.
    given: Vec<Vec<Given>>,
    loops: Vec<Range<NodeId>>,
    of_variables: RefCell<FxHashMap<VariableId, Option<LuaType>>>,
    /// How many variables are being followed to their values.
    depth: std::cell::Cell<usize>,
}

impl Expression<'_> {
    /// What its outermost operation gives.
    pub(crate) fn plain_type(self) -> Option<LuaType> {
        Some(match *self.bare().kind() {
            NodeKind::Boolean(_) | NodeKind::Unary("not", _) => LuaType::Boolean,
            NodeKind::Binary("==" | "~=" | "<" | "<=" | ">" | ">=", ..) => LuaType::Boolean,
            NodeKind::Binary("and" | "or", ..) => return None,
            NodeKind::String(_) | NodeKind::Binary("..", ..) => LuaType::Text,
            NodeKind::Number(_) | NodeKind::Unary(..) | NodeKind::Binary(..) => LuaType::Number,
            NodeKind::Table(_) | NodeKind::Function(_) => LuaType::Other,
            NodeKind::Call(..) if self.binds_dataref().is_some() => LuaType::Handle,
            NodeKind::Call(callee, _) if self.at(callee).is_maths() => LuaType::Number,
            _ => return None,
        })
    }

    /// Whether it is a function of LuaJIT's `math`.
    pub(crate) fn is_maths(self) -> bool {
        self.text().starts_with("math.") && super::runtime::is_in_section("luajit", self.text())
    }

    /// Its value, if it is a number that is written out.
    pub(crate) fn number(self) -> Option<f64> {
        match self.bare().kind {
            NodeKind::Number(number) => Some(number),
            NodeKind::Unary("-", operand) => Some(-self.at(operand).number()?),
            _ => None,
        }
    }
}

impl<'a> LuaTypes<'a> {
    pub(crate) fn new(
        script: &'a Script,
        of_global: impl Fn(&str) -> Option<LuaType> + 'a,
    ) -> Self {
        let mut given = Vec::from_iter(script.variables.iter().map(|_| Vec::new()));
        let mut loops = Vec::new();
        let mut writers = FxHashMap::<_, Vec<_>>::default();
        for block in &script.blocks {
            for LuaStatement { kind, nodes, .. } in block {
                let reach = nodes.end..block[block.len() - 1].nodes.end;
                match kind {
                    StatementKind::Assign(targets, values) => {
                        for (place, &target) in targets.iter().enumerate() {
                            let NodeKind::Local(variable) = script.at(target).kind else {
                                continue;
                            };
                            let value = values.get(place).copied();
                            given[variable].push(Given { value, reach: reach.clone() });
                            writers.entry(variable).or_default().push(script.at(target).function);
                        }
                    }
                    StatementKind::If(_) | StatementKind::Do(_) => {}
                    _ if !kind.blocks().is_empty() => loops.push(nodes.clone()),
                    _ => {}
                }
            }
        }
        for (variable, functions) in writers {
            given[variable].sort_by_key(|given| given.reach.start);
            let is_plain = |&function: &FunctionId| {
                function == functions[0] && !script.functions[function].has_labels
            };
            if !functions.iter().all(is_plain) {
                given[variable].clear();
            }
        }
        let (of_variables, depth) = Default::default();
        Self { script, of_global: Box::new(of_global), given, loops, of_variables, depth }
    }

    /// The value from an assignment that is sure to be the last before a local variable is read.
    pub(crate) fn last_assigned(&self, read: Expression<'a>) -> Option<Expression<'a>> {
        let NodeKind::Local(variable) = read.kind else { return None };
        let all = &self.given[variable];
        let next = all.partition_point(|given| given.reach.start <= read.id);
        let last = &all[next.checked_sub(1)?];
        let value = read.at(last.value?);
        // In a loop, a later assignment comes before the next turn.
        let repeats = |later: &Given| {
            let holds_both =
                |nodes: &Range<_>| nodes.contains(&read.id) && later.reach.start <= nodes.end;
            self.loops.iter().any(|nodes| nodes.start >= last.reach.start && holds_both(nodes))
        };
        let reaches = last.reach.contains(&read.id) && value.function == read.function;
        (reaches && !all.get(next).is_some_and(repeats)).then_some(value)
    }

    pub(crate) fn of(&self, value: Expression<'a>) -> Option<LuaType> {
        const DEEPEST: usize = 12;
        if value.plain_type().is_some() || self.depth.get() == DEEPEST {
            return value.plain_type();
        }
        self.depth.update(|depth| depth + 1);
        let found = self.of_indirect(value.bare());
        self.depth.update(|depth| depth - 1);
        found
    }

    fn of_indirect(&self, value: Expression<'a>) -> Option<LuaType> {
        match *value.kind() {
            NodeKind::Global => (self.of_global)(value.text()),
            NodeKind::Local(variable) => match self.last_assigned(value) {
                Some(last) if last.plain_type().is_some() || last.call().is_some() => self.of(last),
                _ => self.of_variable(variable),
            },
            NodeKind::Call(callee, _) if value.at(callee).global() == Some("get") => {
                (self.of(value.argument(0)?)? == LuaType::Handle).then_some(LuaType::Reading)
            }
            NodeKind::Binary(operator, mut left, right) => {
                // `a and b or c` chooses between the last two.
                if let ("or", NodeKind::Binary("and", _, chosen)) =
                    (operator, value.at(left).bare().kind())
                {
                    left = *chosen;
                }
                common(self.of(value.at(left))?, self.of(value.at(right))?)
            }
            _ => None,
        }
    }

    /// The type of all that it is ever given.
    fn of_variable(&self, id: VariableId) -> Option<LuaType> {
        if let Some(&known) = self.of_variables.borrow().get(&id) {
            return known;
        }
        self.of_variables.borrow_mut().insert(id, None);
        let variable = &self.script.variables[id];
        let mut types = variable.values.iter().map(|&value| self.of(self.script.at(value?)));
        let first = if variable.is_declared { types.next()?? } else { return None };
        let found = types.try_fold(first, |all, next| common(all, next?));
        self.of_variables.borrow_mut().insert(id, found);
        found
    }
}

/// The type of what may be either.
pub(crate) fn common(a: LuaType, b: LuaType) -> Option<LuaType> {
    match [a, b] {
        [LuaType::Number, LuaType::Reading] | [LuaType::Reading, LuaType::Number] => {
            Some(LuaType::Reading)
        }
        _ => (a == b).then_some(a),
    }
}
