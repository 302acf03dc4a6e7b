//! Blocks and loops, and `goto`, which Luau lacks.
//!
//! A `goto` puts its label's number into the variable `_Ljump`, and leaves each loop until it is in
//! the *dispatch loop* around that label. This starts over, and skips statements until the label comes.
//! A `local` cannot be skipped that way, and need not be, since Lua forbids a jump into its scope. So
//! the labels between two `local` statements share one dispatch loop, which holds the rest of the block.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::Translator;
use crate::formats::lua::syntax::*;

/// Of one function.
#[derive(Default)]
pub(super) struct Jumps<'a> {
    has_labels: bool,
    /// For each open block, the number of each of its labels.
    labels: Vec<HashMap<&'a [u8], usize>>,
    /// Statements are numbered from 1, and a label has the number of its statement.
    numbered: usize,
    loops: Vec<OpenLoop>,
}

#[derive(Clone, Copy, PartialEq)]
enum OpenLoop {
    Scripts,
    Dispatch,
}

impl Jumps<'_> {
    pub(super) fn new(has_labels: bool) -> Self {
        Self { has_labels, ..Self::default() }
    }

    /// What leaves the innermost loop while a jump is under way.
    fn exit(&self) -> &'static str {
        match self.loops.last() {
            Some(OpenLoop::Scripts) => "break",
            Some(OpenLoop::Dispatch) => "continue",
            None => "",
        }
    }
}

fn is_label(statement: &LuaStatement) -> bool {
    matches!(statement.kind, StatementKind::Label(_))
}

impl Translator<'_> {
    /// `until` is the condition of a `repeat`.
    pub(super) fn block(&mut self, block: BlockId, until: Option<NodeId>) -> &mut Self {
        let script = self.script;
        let statements = &script.blocks[block];
        let number = self.jumps.numbered + 1;
        self.jumps.numbered += statements.len();
        let mut labels = HashMap::new();
        for (statement, number) in statements.iter().zip(number..) {
            if let StatementKind::Label(name) = statement.kind {
                labels.insert(&script.source[name.range()], number);
            }
        }
        self.jumps.labels.push(labels);
        // A jump to the very end of a block may pass over `local` statements.
        match statements.iter().rev().take_while(|last| is_label(last)).count() {
            count @ 1.. if until.is_none() => {
                let places = statements.len() - count..=statements.len() - 1;
                self.dispatch(statements, number, places, None);
            }
            _ => self.sequence(statements, number, until),
        }
        self.jumps.labels.pop();
        self
    }

    /// The first of them has this `number`.
    fn sequence(&mut self, statements: &[LuaStatement], mut number: usize, until: Option<NodeId>) {
        let mut rest = statements;
        for run in statements.split_inclusive(|last| matches!(last.kind, StatementKind::Local(..)))
        {
            if let Some(last) = run.iter().rposition(is_label) {
                return self.dispatch(rest, number, 0..=last, until);
            }
            for statement in run {
                self.statement(statement);
            }
            (rest, number) = (&rest[run.len()..], number + run.len());
        }
        if let Some(condition) = until {
            self.put(" if ").node(condition).put(" then ").put_break().put(" end");
        }
    }

    /// Writes the dispatch loop for the labels at these `places`.
    fn dispatch(
        &mut self,
        statements: &[LuaStatement],
        number: usize,
        places: RangeInclusive<usize>,
        until: Option<NodeId>,
    ) {
        self.new_line(statements[*places.start()].line);
        self.put("repeat ").jumps.loops.push(OpenLoop::Dispatch);
        let mut start = 0;
        for place in places.clone().filter(|&place| is_label(&statements[place])) {
            self.put(" if _Ljump == 0 then ");
            self.sequence(&statements[start..place], number + start, None);
            self.put(&format!(" end if _Ljump == {} then _Ljump = 0 end ", number + place));
            start = place + 1;
        }
        self.sequence(&statements[start..], number + start, until);
        self.jumps.loops.pop();
        let first = number + places.start();
        let last = number + places.end();
        let exit = self.jumps.exit();
        self.put(&format!(
            " until _Ljump < {first} or _Ljump > {last} if _Ljump ~= 0 then {exit} end "
        ));
    }

    pub(super) fn loop_body(&mut self, body: BlockId, until: Option<NodeId>) -> &mut Self {
        self.jumps.loops.push(OpenLoop::Scripts);
        self.put(" do ").block(body, until).put(" end").jumps.loops.pop();
        if self.jumps.has_labels {
            let exit = self.jumps.exit();
            self.put(&format!(" if _Ljump < 0 then _Ljump = 0 elseif _Ljump > 0 then {exit} end"));
        }
        self
    }

    /// From inside a dispatch loop it is the jump -1, which ends after the script's own loop.
    pub(super) fn put_break(&mut self) -> &mut Self {
        let is_direct = self.jumps.loops.last() == Some(&OpenLoop::Scripts);
        self.put(if is_direct { "do break end" } else { "do _Ljump = -1 continue end" })
    }

    pub(super) fn put_goto(&mut self, label: ByteSpan) -> &mut Self {
        let name = &self.script.source[label.range()];
        let number = self.jumps.labels.iter().rev().find_map(|labels| labels.get(name));
        self.put(&format!("do _Ljump = {} {} end", number.unwrap_or(&0), self.jumps.exit()))
    }
}
