//! Which variable each name is, and which label each `goto` goes to.

use rustc_hash::FxHashMap;

use super::{Parsed, Parser};
use crate::formats::lua::syntax::*;

/// LuaJIT's limits for one function. Large scripts really do meet them.
const MOST_LOCALS: usize = 200;
const MOST_UPVALUES: usize = 60;

/// Of a function that is being read.
#[derive(Default)]
pub(super) struct FunctionScope {
    pub(super) function: FunctionId,
    /// Those that are in scope, the oldest first.
    pub(super) locals: Vec<Option<VariableId>>,
    /// The variables of outer functions that it uses.
    upvalues: Vec<VariableId>,
    /// How many are open.
    pub(super) loops: usize,
    /// Those whose labels are not known yet.
    gotos: Vec<OpenGoto>,
    /// So many of those lie outside the innermost block, or in its earlier statements.
    placed_gotos: usize,
}

/// Where a variable was declared: its function's place among those that were open, and its own among the locals there.
pub(super) struct LocalBinding {
    depth: usize,
    place: usize,
    variable: VariableId,
}

struct OpenGoto {
    name: ByteSpan,
    line: u32,
    /// The statement of the innermost open block that it is, or lies in.
    place: usize,
}

/// How many locals and open jumps there were before a block, and how many of those had a place.
pub(super) struct OuterBlock(usize, usize, usize);

impl FunctionScope {
    pub(super) fn add_goto(&mut self, name: ByteSpan, line: u32) {
        self.gotos.push(OpenGoto { name, line, place: 0 });
    }

    pub(super) fn end_statement(&mut self, place: usize) {
        for goto in &mut self.gotos[self.placed_gotos..] {
            goto.place = place;
        }
        self.placed_gotos = self.gotos.len();
    }
}

impl Parser<'_> {
    pub(super) fn scope(&mut self) -> &mut FunctionScope {
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }

    fn limit_error(&self, depth: usize, limit: usize, what: &str) -> SyntaxError {
        let function = match self.scopes[depth].function {
            0 => "main function".into(),
            function => format!("function at line {}", self.script.functions[function].line),
        };
        self.plain_error(&format!("{function} has more than {limit} {what}"))
    }

    pub(super) fn declare(&mut self, name: ByteSpan) -> Parsed<VariableId> {
        if self.scope().locals.len() >= MOST_LOCALS {
            return Err(self.limit_error(self.scopes.len() - 1, MOST_LOCALS, "local variables"));
        }
        let variable = self.script.variables.len();
        let function = self.scope().function;
        self.script.variables.push(Variable { name, function, ..Variable::default() });
        let place = self.scope().locals.len();
        self.scope().locals.push(Some(variable));
        let name = if name.range().is_empty() { b"self" } else { &self.lexer.source[name.range()] };
        let binding = LocalBinding { depth: self.scopes.len() - 1, place, variable };
        self.bindings.entry(name).or_default().push(binding);
        Ok(variable)
    }

    /// It gives `None` for a global.
    pub(super) fn resolve(&mut self, name: ByteSpan) -> Parsed<Option<VariableId>> {
        let Some(bindings) = self.bindings.get_mut(&self.lexer.source[name.range()]) else {
            return Ok(None);
        };
        let has_ended = |&mut LocalBinding { depth, place, variable }: &mut LocalBinding| {
            self.scopes.get(depth).and_then(|scope| scope.locals.get(place))
                != Some(&Some(variable))
        };
        while bindings.pop_if(has_ended).is_some() {}
        let Some(&LocalBinding { depth: home, variable, .. }) = bindings.last() else {
            return Ok(None);
        };
        for depth in home + 1..self.scopes.len() {
            let upvalues = &mut self.scopes[depth].upvalues;
            if !upvalues.contains(&variable) {
                upvalues.push(variable);
            }
            if upvalues.len() > MOST_UPVALUES {
                return Err(self.limit_error(depth, MOST_UPVALUES, "upvalues"));
            }
        }
        Ok(Some(variable))
    }

    pub(super) fn open_function(&mut self, line: u32) -> FunctionId {
        let function = self.script.functions.len();
        self.script.functions.push(LuaFunction { line, ..LuaFunction::default() });
        self.scopes.push(FunctionScope { function, ..FunctionScope::default() });
        function
    }

    pub(super) fn close_function(&mut self, body: &[LuaStatement]) -> Parsed<()> {
        self.close_block(OuterBlock(0, 0, 0), body, true)?;
        match self.scopes.pop().and_then(|scope| scope.gotos.into_iter().next()) {
            Some(OpenGoto { name, line, .. }) if name.range().is_empty() => {
                Err(self.label_error("no loop to break", name, line))
            }
            Some(OpenGoto { name, line, .. }) => {
                Err(self.label_error("undefined label '{}'", name, line))
            }
            None => Ok(()),
        }
    }

    pub(super) fn open_block(&mut self) -> OuterBlock {
        let scope = self.scope();
        let placed = std::mem::replace(&mut scope.placed_gotos, scope.gotos.len());
        OuterBlock(scope.locals.len(), scope.gotos.len(), placed)
    }

    /// Resolves the jumps to its labels. `has_void_end` says that nothing follows its last statement
    /// in the scope of its variables, as the condition of a `repeat` would.
    pub(super) fn close_block(
        &mut self,
        OuterBlock(locals, gotos, placed): OuterBlock,
        block: &[LuaStatement],
        has_void_end: bool,
    ) -> Parsed<()> {
        let is_label = |statement: &LuaStatement| matches!(statement.kind, StatementKind::Label(_));
        let end = block.len() - block.iter().rev().take_while(|last| is_label(last)).count();
        let source = self.lexer.source;
        // Each label's place, and the last variable that comes into scope before it, with its place.
        let mut labels = FxHashMap::default();
        let mut last_local = None;
        for (place, statement) in block.iter().enumerate() {
            match &statement.kind {
                StatementKind::Local(variables, _) => last_local = Some((place, variables[0])),
                &StatementKind::Label(name) => {
                    let local = if has_void_end && place >= end { None } else { last_local };
                    if labels.insert(&source[name.range()], local).is_some() {
                        return Err(self.label_error("duplicate label '{}'", name, statement.line));
                    }
                }
                _ => {}
            }
        }
        for goto in self.scope().gotos.split_off(gotos) {
            match labels.get(&source[goto.name.range()]) {
                Some(&Some((place, variable))) if place > goto.place => {
                    let local = self.bytes(self.script.variables[variable].name).escape_ascii();
                    let cause = format!("<goto {{}}> jumps into the scope of local '{local}'");
                    return Err(self.label_error(&cause, goto.name, goto.line));
                }
                Some(_) => {}
                None => self.scope().gotos.push(goto),
            }
        }
        let scope = self.scope();
        scope.locals.truncate(locals);
        scope.placed_gotos = placed;
        let function = scope.function;
        self.script.functions[function].has_labels |= !labels.is_empty();
        Ok(())
    }

    /// `{}` stands for the label's name.
    fn label_error(&self, cause: &str, name: ByteSpan, line: u32) -> SyntaxError {
        let cause = cause.replace("{}", &String::from_utf8_lossy(self.bytes(name)));
        SyntaxError::new(cause, line, name.start as usize)
    }
}
