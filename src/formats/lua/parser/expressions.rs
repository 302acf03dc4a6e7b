//! Expressions, by the priorities of their operators.

use super::{Parsed, Parser};
use crate::formats::lua::lexer::TokenKind;
use crate::formats::lua::syntax::*;

/// `a + b + c` is two operations deep. LuaJIT has no such limit, but whatever reads the tree recurses.
const GREATEST_HEIGHT: usize = 500;
const UNARY_PRIORITY: u8 = 8;

/// How strongly a binary operator binds to its left, and to its right.
fn priorities(operator: &str) -> [u8; 2] {
    match operator {
        "or" => [1, 1],
        "and" => [2, 2],
        "==" | "~=" | "<" | "<=" | ">" | ">=" => [3, 3],
        ".." => [5, 4],
        "+" | "-" => [6, 6],
        "*" | "/" | "%" => [7, 7],
        "^" => [10, 9],
        _ => [0, 0],
    }
}

impl Parser<'_> {
    /// It ends with the token that was read last.
    pub(super) fn add(&mut self, kind: NodeKind, start: u32, line: u32) -> NodeId {
        let id = self.script.nodes.len();
        // A `for` loop over this chain takes several times as long.
        kind.children().for_each(|child| self.script.nodes[child].parent = Some(id as u32));
        let span = ByteSpan { start, end: self.previous.0 };
        let function = self.scope().function;
        self.script.nodes.push(Node { kind, span, line, function, is_target: false, parent: None });
        id
    }

    /// Adds one more operation to a chain that grows to the left.
    pub(super) fn link(&mut self, kind: NodeKind, start: u32, line: u32) -> Parsed<NodeId> {
        self.height += 1;
        if self.height <= GREATEST_HEIGHT {
            return Ok(self.add(kind, start, line));
        }
        let cause = format!("objanim reads expressions at most {GREATEST_HEIGHT} operations deep");
        Err(SyntaxError { is_our_limit: true, ..self.plain_error(&cause) })
    }

    pub(super) fn expression(&mut self) -> Parsed<NodeId> {
        self.operation(0)
    }

    pub(super) fn expressions(&mut self) -> Parsed<Vec<NodeId>> {
        let mut list = vec![self.expression()?];
        while self.accept(",")? {
            list.push(self.expression()?);
        }
        Ok(list)
    }

    /// It takes the operators that bind more strongly than `limit`.
    fn operation(&mut self, limit: u8) -> Parsed<NodeId> {
        self.go_deeper()?;
        let sibling_height = std::mem::take(&mut self.height);
        let start = self.token.span.start;
        let mut left = match self.symbol() {
            operator @ ("not" | "-" | "#") => {
                let line = self.advance()?.line;
                let operand = self.operation(UNARY_PRIORITY)?;
                self.add(NodeKind::Unary(operator, operand), start, line)
            }
            _ => self.simple()?,
        };
        while let [to_left, to_right] = priorities(self.symbol())
            && to_left > limit
        {
            let operator = self.symbol();
            let line = self.advance()?.line;
            let right = self.operation(to_right)?;
            left = self.link(NodeKind::Binary(operator, left, right), start, line)?;
        }
        self.height = self.height.max(sibling_height);
        self.levels -= 1;
        Ok(left)
    }

    fn simple(&mut self) -> Parsed<NodeId> {
        let start = self.token.span.start;
        let line = self.token.line;
        let function = self.scope().function;
        let kind = match &mut self.token.kind {
            TokenKind::Number(number) => NodeKind::Number(*number),
            TokenKind::ForeignNumber => NodeKind::ForeignNumber,
            TokenKind::String(text) => NodeKind::String(std::mem::take(text)),
            TokenKind::Symbol("nil") => NodeKind::Nil,
            TokenKind::Symbol(word @ ("true" | "false")) => NodeKind::Boolean(*word == "true"),
            TokenKind::Symbol("...") if self.script.functions[function].has_varargs => {
                NodeKind::Varargs
            }
            TokenKind::Symbol("...") => {
                return Err(self.error("cannot use '...' outside a vararg function"));
            }
            TokenKind::Symbol("{") => return self.table(),
            TokenKind::Symbol("function") => {
                self.advance()?;
                return self.function(line, start, false);
            }
            _ => return self.suffixed(),
        };
        self.advance()?;
        Ok(self.add(kind, start, line))
    }

    pub(super) fn variable(&mut self) -> Parsed<NodeId> {
        let line = self.token.line;
        let name = self.name()?;
        let kind = self.resolve(name)?.map_or(NodeKind::Global, NodeKind::Local);
        Ok(self.add(kind, name.start, line))
    }

    pub(super) fn key(&mut self) -> Parsed<NodeId> {
        let line = self.token.line;
        let name = self.name()?;
        Ok(self.add(NodeKind::Key, name.start, line))
    }

    fn bracketed(&mut self) -> Parsed<NodeId> {
        self.advance()?;
        let key = self.expression()?;
        self.expect("]").map(|()| key)
    }

    /// A name or an expression in parentheses, with the keys and the calls that follow it.
    pub(super) fn suffixed(&mut self) -> Parsed<NodeId> {
        let sibling_height = std::mem::take(&mut self.height);
        let start = self.token.span.start;
        let line = self.token.line;
        let mut left = if self.accept("(")? {
            let inner = self.expression()?;
            self.close(")", "(", line)?;
            self.add(NodeKind::Parentheses(inner), start, line)
        } else if self.token.kind == TokenKind::Name {
            self.variable()?
        } else {
            return Err(self.error("unexpected symbol"));
        };
        loop {
            let line = self.token.line;
            let kind = match self.token.kind {
                _ if matches!(self.script.nodes[left].kind, NodeKind::Method(..)) => {
                    NodeKind::Call(left, self.arguments()?.into())
                }
                TokenKind::Symbol(".") => NodeKind::Index(left, self.advance().and(self.key())?),
                TokenKind::Symbol(":") => NodeKind::Method(left, self.advance().and(self.key())?),
                TokenKind::Symbol("[") => NodeKind::Index(left, self.bracketed()?),
                TokenKind::Symbol("(" | "{") | TokenKind::String(_) => {
                    NodeKind::Call(left, self.arguments()?.into())
                }
                _ => break,
            };
            left = self.link(kind, start, line)?;
        }
        self.height = self.height.max(sibling_height);
        Ok(left)
    }

    fn arguments(&mut self) -> Parsed<Vec<NodeId>> {
        let line = self.token.line;
        match self.token.kind {
            TokenKind::Symbol("{") | TokenKind::String(_) => return Ok(vec![self.simple()?]),
            TokenKind::Symbol("(") if line == self.previous.1 => self.advance()?,
            TokenKind::Symbol("(") => {
                return Err(self.error("ambiguous syntax (function call x new statement)"));
            }
            _ => return Err(self.error("function arguments expected")),
        };
        let arguments = if self.symbol() == ")" { Vec::new() } else { self.expressions()? };
        self.close(")", "(", line).map(|()| arguments)
    }

    fn table(&mut self) -> Parsed<NodeId> {
        let opening = self.advance()?;
        let mut fields = Vec::new();
        while self.symbol() != "}" {
            let key = match self.token.kind {
                TokenKind::Symbol("[") => Some(self.bracketed()?),
                TokenKind::Name if self.next_kind()? == TokenKind::Symbol("=") => Some(self.key()?),
                _ => None,
            };
            if key.is_some() {
                self.expect("=")?;
            }
            let value = self.expression()?;
            if let Some(key) = key {
                self.name_function(Some(&value), self.script.nodes[key].span);
            }
            fields.push((key, value));
            if !self.accept(",")? && !self.accept(";")? {
                break;
            }
        }
        self.close("}", "{", opening.line)?;
        Ok(self.add(NodeKind::Table(fields.into()), opening.span.start, opening.line))
    }

    /// From its parameters to its `end`.
    pub(super) fn function(&mut self, line: u32, start: u32, is_method: bool) -> Parsed<NodeId> {
        let function = self.open_function(line);
        self.expect("(")?;
        let mut parameters = Vec::new();
        if is_method {
            parameters.push(self.declare(ByteSpan::default())?);
        }
        let mut has_more = self.symbol() != ")";
        while has_more {
            if self.accept("...")? {
                self.script.functions[function].has_varargs = true;
                break;
            } else if self.token.kind != TokenKind::Name {
                return Err(self.error("<name> or '...' expected"));
            }
            let name = self.name()?;
            parameters.push(self.declare(name)?);
            has_more = self.accept(",")?;
        }
        self.expect(")")?;
        let statements = self.statements()?;
        if self.symbol() == "end" {
            self.close_function(&statements)?;
        }
        self.close("end", "function", line)?;
        self.script.functions[function].parameters = parameters;
        self.script.functions[function].body = self.add_block(statements);
        Ok(self.add(NodeKind::Function(function), start, line))
    }
}
