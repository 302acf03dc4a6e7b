//! Follows a value through one script: where it goes, and on what else that depends.
//!
//! The order of statements is ignored, so a variable has all that it is ever given. What is not understood
//! counts as a way out of the script.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::syntax::{BlockId, Expression, FunctionId, NodeId, NodeKind, Script, StatementKind};

/// How a value leaves a script, from the least to the most that it may do there.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outlet {
    #[default]
    None,
    Sound,
    Other,
}

/// A statement or a condition, without the blocks in it.
#[derive(Debug, Default)]
struct Transfer {
    lines: IndexSet<u32>,
    function: FunctionId,
    /// The numbers of variables. The globals come after the locals.
    reads: Vec<usize>,
    assigns: Vec<usize>,
    outlet: Outlet,
    /// The condition on which it runs, and for a condition those that run on it.
    guard: Option<usize>,
    guarded: Vec<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct DataFlow {
    transfers: Vec<Transfer>,
    globals: IndexSet<String>,
    /// The dataref that a variable stands for.
    bindings: HashMap<usize, String>,
    /// The transfers on each line, and those that read and assign each variable.
    by_line: HashMap<u32, Vec<usize>>,
    readers: HashMap<usize, Vec<usize>>,
    writers: HashMap<usize, Vec<usize>>,
    /// The first line of each function, and whether it is a field of a table, as a component's callbacks are.
    functions: Vec<(u32, bool)>,
}

impl DataFlow {
    pub(crate) fn new(script: &Script) -> Self {
        let mut flow = Self {
            functions: script.functions.iter().map(|function| (function.line, false)).collect(),
            ..Self::default()
        };
        for node in script.expressions() {
            if let NodeKind::Function(function) = node.kind {
                flow.functions[function].1 =
                    node.parent().is_some_and(|parent| matches!(parent.kind, NodeKind::Table(_)));
            }
        }
        let mut bindings = Vec::new();
        for (number, variable) in script.variables.iter().enumerate() {
            bindings
                .extend(variable.values.iter().flatten().map(|&value| (number, script.at(value))));
        }
        for (target, value) in script.assignments() {
            bindings.extend(flow.variable(target).zip(value));
        }
        for node in script.expressions() {
            if let Some(("defineProperty", &[name, value])) = node.call() {
                bindings.extend(
                    node.at(name).string().map(|name| (flow.global(script, name), node.at(value))),
                );
            }
        }
        for (variable, value) in
            bindings.into_iter().filter(|(_, value)| value.binds_dataref().is_some())
        {
            flow.bindings.extend(
                value.argument(0).and_then(Expression::string).map(|name| (variable, name.into())),
            );
        }
        for (number, function) in script.functions.iter().enumerate() {
            flow.add_block(script, function.body, number, None);
        }
        flow
    }

    fn add_block(
        &mut self,
        script: &Script,
        block: BlockId,
        function: FunctionId,
        mut guard: Option<usize>,
    ) {
        for statement in &script.blocks[block] {
            let blank = |guard| Transfer {
                lines: [statement.line].into(),
                function,
                guard,
                ..Transfer::default()
            };
            let mut transfer = blank(guard);
            let mut inputs = Vec::new();
            match &statement.kind {
                StatementKind::If(branches) => {
                    let mut inner = guard;
                    for &(condition, body) in branches {
                        inner = condition
                            .map(|condition| self.add(script, blank(inner), &[condition]))
                            .or(inner);
                        self.add_block(script, body, function, inner);
                        if script.blocks[body]
                            .last()
                            .is_some_and(|last| matches!(last.kind, StatementKind::Return(_)))
                        {
                            guard = inner;
                        }
                    }
                    continue;
                }
                StatementKind::Local(variables, values)
                | StatementKind::GenericFor(variables, values, _) => {
                    (transfer.assigns, inputs) = (variables.clone(), values.clone());
                }
                StatementKind::NumericFor(variable, values, _) => {
                    (transfer.assigns, inputs) = (vec![*variable], values.clone())
                }
                StatementKind::Assign(targets, values) => {
                    inputs.clone_from(values);
                    let is_binding =
                        values.iter().all(|&value| script.at(value).binds_dataref().is_some());
                    for &target in targets {
                        let mut target = script.at(target);
                        if !is_binding && !matches!(target.kind, NodeKind::Local(_))
                            || matches!(target.kind, NodeKind::Index(..))
                        {
                            transfer.outlet = Outlet::Other;
                        }
                        while let NodeKind::Index(table, key) = target.kind {
                            inputs.push(key);
                            target = target.at(table);
                        }
                        transfer.assigns.extend(self.variable(target));
                    }
                }
                StatementKind::Call(node)
                | StatementKind::While(node, _)
                | StatementKind::Repeat(_, node) => inputs.push(*node),
                StatementKind::Return(values) => {
                    (transfer.outlet, inputs) = (Outlet::Other, values.clone())
                }
                StatementKind::Break | StatementKind::Goto(_) => transfer.outlet = Outlet::Other,
                StatementKind::Do(_) | StatementKind::Label(_) => {}
            }
            let number = self.add(script, transfer, &inputs);
            for body in statement.kind.blocks() {
                self.add_block(script, body, function, Some(number));
            }
        }
    }

    fn add(&mut self, script: &Script, mut transfer: Transfer, inputs: &[NodeId]) -> usize {
        let mut pending = Vec::from_iter(inputs.iter().rev().map(|&input| script.at(input)));
        while let Some(node) = pending.pop() {
            transfer.lines.insert(node.line);
            transfer.reads.extend(self.variable(node));
            let mut target = None;
            let outlet = match node.call() {
                Some(("set", &[property, ..])) => {
                    target = Some(property);
                    transfer.assigns.extend(self.variable(node.at(property)));
                    Outlet::Other
                }
                Some(("defineProperty", &[name, ..])) => {
                    transfer
                        .assigns
                        .extend(node.at(name).string().map(|name| self.global(script, name)));
                    Outlet::None
                }
                Some((name, _)) if name.contains("Sample") => Outlet::Sound,
                Some((name, _))
                    if name == "get"
                        || node.binds_dataref().is_some()
                        || node.text().starts_with("math.") =>
                {
                    Outlet::None
                }
                _ if matches!(node.kind, NodeKind::Call(..)) => Outlet::Other,
                _ => Outlet::None,
            };
            transfer.outlet = transfer.outlet.max(outlet);
            let children =
                Vec::from_iter(node.kind.children().filter(|&child| Some(child) != target));
            pending.extend(children.into_iter().rev().map(|child| node.at(child)));
        }

        let number = self.transfers.len();
        for &line in &transfer.lines {
            self.by_line.entry(line).or_default().push(number);
        }
        for (variables, index) in
            [(&transfer.reads, &mut self.readers), (&transfer.assigns, &mut self.writers)]
        {
            for &variable in variables {
                index.entry(variable).or_default().push(number);
            }
        }
        if let Some(guard) = transfer.guard {
            self.transfers[guard].guarded.push(number);
        }
        self.transfers.push(transfer);
        number
    }

    fn variable(&mut self, node: Expression<'_>) -> Option<usize> {
        match node.kind {
            NodeKind::Local(variable) => Some(variable),
            _ => node.global().map(|name| self.global(node.script, name)),
        }
    }

    fn global(&mut self, script: &Script, name: &str) -> usize {
        script.variables.len() + self.globals.insert_full(name.into()).0
    }

    fn on_lines(&self, lines: &[u32]) -> impl Iterator<Item = usize> {
        lines.iter().filter_map(|line| self.by_line.get(line)).flatten().copied()
    }

    /// Those of the functions that start on some lines.
    fn in_functions(&self, starts: &[u32]) -> Vec<usize> {
        let is_inside = |&number: &usize| {
            let function = self.transfers[number].function;
            function > 0 && starts.contains(&self.functions[function].0)
        };
        if starts.is_empty() {
            Vec::new()
        } else {
            (0..self.transfers.len()).filter(is_inside).collect()
        }
    }

    /// The transfers that some reach, the nearest first.
    fn reached(
        &self,
        first: impl Iterator<Item = usize>,
        enters_callbacks: bool,
    ) -> IndexSet<usize> {
        let mut reached = IndexSet::from_iter(first);
        let mut next = 0;
        while let Some(transfer) = reached.get_index(next).map(|&number| &self.transfers[number]) {
            let readers =
                transfer.assigns.iter().filter_map(|variable| self.readers.get(variable)).flatten();
            let counts = |number: &&usize| {
                enters_callbacks || !self.functions[self.transfers[**number].function].1
            };
            reached.extend(readers.chain(&transfer.guarded).filter(counts));
            next += 1;
        }
        reached
    }

    /// The most that the values on `lines` and the functions that start at `handlers` can do, with the first line that does it.
    /// To change one of the datarefs that are their `own` is to do nothing.
    pub(crate) fn outlet(
        &self,
        lines: &[u32],
        handlers: &[u32],
        own: &[String],
        enters_callbacks: bool,
    ) -> Option<(Outlet, u32)> {
        let handling = self.in_functions(handlers);
        let mut most = None;
        let is_own = |variable| self.bindings.get(variable).is_some_and(|name| own.contains(name));
        for number in
            self.reached(self.on_lines(lines).chain(handling.iter().copied()), enters_callbacks)
        {
            let Transfer { reads, assigns, outlet, lines, .. } = &self.transfers[number];
            let only_returns = reads.is_empty() && assigns.is_empty() && handling.contains(&number);
            let outlet = if only_returns || !assigns.is_empty() && assigns.iter().all(is_own) {
                Outlet::None
            } else {
                *outlet
            };
            most = most.filter(|&(known, _)| known >= outlet).or(Some((outlet, lines[0])));
        }
        most
    }

    /// The other lines that decide whether anything comes of the values on `lines`, of the `writes`, and of the functions
    /// that start at `handlers`. The nearest come first, and each has the first line of its function.
    pub(crate) fn conditions(
        &self,
        lines: &[u32],
        writes: &[u32],
        handlers: &[u32],
    ) -> IndexMap<u32, u32> {
        const MOST_TRANSFERS: usize = 200;
        let reached = self.reached(self.on_lines(lines), true);
        let handling = self.in_functions(handlers).into_iter();
        let outlets = reached
            .iter()
            .copied()
            .filter(|&number| self.transfers[number].outlet == Outlet::Other);
        let mut causes =
            IndexSet::<_>::from_iter(handling.chain(outlets).chain(self.on_lines(writes)));
        let mut next = 0;
        let mut conditions = IndexMap::new();
        let outlets = causes.len();
        while let Some(&number) = causes.get_index(next).filter(|_| next < outlets + MOST_TRANSFERS)
        {
            let transfer = &self.transfers[number];
            // A reset does nothing until something else has changed what it sets.
            let targets = transfer
                .assigns
                .iter()
                .filter(|_| next < outlets && transfer.outlet == Outlet::Other);
            let writers = transfer
                .reads
                .iter()
                .chain(targets)
                .filter_map(|variable| self.writers.get(variable))
                .flatten();
            causes.extend(
                transfer.guard.iter().chain(writers.filter(|writer| !reached.contains(*writer))),
            );
            conditions.extend(
                transfer.lines.iter().map(|&line| (line, self.functions[transfer.function].0)),
            );
            next += 1;
        }
        conditions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flow(body: &str) -> DataFlow {
        let source = format!(
            "defineProperty('switch', globalPropertyi('a/switch'))\nlocal last = 0\n{body}"
        );
        DataFlow::new(&Script::parse(source.into()))
    }

    #[test]
    fn a_value_leaves_by_a_sound_or_by_anything_that_is_not_understood() {
        for (body, outlet) in [
            ("set(switch, 0) last = get(switch)", Outlet::None),
            (
                "local sum = get(switch) + 1 if math.abs(sum - last) > 0 then playSample(click) end last = sum",
                Outlet::Sound,
            ),
            (
                "if get(switch) == 0 then playSample(click) elseif other then set(lamp, 1) end",
                Outlet::Other,
            ),
            (
                "if other then set(lamp, 1) elseif get(switch) == 0 then playSample(click) end",
                Outlet::Sound,
            ),
            (
                "function update() last = get(switch) end function draw() drawText(last) end",
                Outlet::Other,
            ),
            ("function f() if get(switch) == 0 then return end end", Outlet::Other),
            ("if get(switch) > 1 then set(switch, 0) end", Outlet::None),
            ("last = helper(switch)", Outlet::Other),
            ("shared = get(switch)", Outlet::Other),
            ("last[1] = get(switch)", Outlet::Other),
            ("components = { lamp { state = function() return get(switch) end } }", Outlet::None),
        ] {
            assert_eq!(
                flow(body).outlet(&[1], &[], &["a/switch".into()], false).unwrap().0,
                outlet,
                "{body}"
            );
        }
    }

    #[test]
    fn the_conditions_of_an_effect_lead_back_to_their_own_sources() {
        let body = "local mode = get(knob)\nlocal noise = get(other)\nlocal power = mode > 0\n\
            if get(switch) + noise ~= last then playSample(click) end\nif power and get(switch) == 1 then set(lamp, 1) end";
        assert_eq!(Vec::from_iter(flow(body).conditions(&[1], &[], &[]).into_keys()), [7, 5, 3]);
    }
}
