//! Parses a script as LuaJIT does. What that refuses is refused here, on the same line.

mod expressions;
mod scopes;

use rustc_hash::FxHashMap;

use self::scopes::{FunctionScope, LocalBinding};
use super::lexer::{Lexer, Token, TokenKind};
use super::syntax::*;

/// LuaJIT's limit on blocks and expressions inside each other.
const MOST_LEVELS: usize = 200;
/// After so many errors, the rest of a script is not read.
const MOST_ERRORS: usize = 20;

type Parsed<T> = Result<T, SyntaxError>;

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token,
    /// Of the token before: where it ends, and its line.
    previous: (u32, u32),
    script: Script,
    /// The functions that are open, the outermost first.
    scopes: Vec<FunctionScope>,
    /// The variables of each name, the newest last. Those whose scope has ended are dropped when the name is next used.
    bindings: FxHashMap<&'a [u8], Vec<LocalBinding>>,
    levels: usize,
    /// How many operations deep the last expression is.
    height: usize,
}

/// Whether it is compiled or encrypted.
fn is_binary(source: &[u8]) -> bool {
    source.iter().take(16).any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

impl Script {
    pub(crate) fn parse(source: Vec<u8>) -> Self {
        let mut parser = Parser {
            lexer: Lexer::new(&source),
            token: Token::default(),
            previous: (0, 1),
            script: Self::default(),
            scopes: Vec::new(),
            bindings: FxHashMap::default(),
            levels: 1,
            height: 0,
        };
        // Real scripts have a node for every six to ten bytes.
        parser.script.nodes.reserve((source.len() / 6).min(1 << 16));
        parser.open_function(1);
        parser.script.functions[0].has_varargs = true;
        parser.top_level();
        let mut script = parser.script;
        for (id, node) in script.nodes.iter().enumerate() {
            match node.kind {
                NodeKind::Local(variable) if !node.is_target => {
                    script.variables[variable].is_read = true
                }
                NodeKind::Call(..) => script.calls.push(id),
                NodeKind::Global => script.globals.push(id),
                _ => {}
            }
        }
        let text = encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(&source);
        Self { text: text.map(String::from), source, ..script }
    }
}

impl Parser<'_> {
    /// After an error it goes on at the next statement that is not indented, so that the names which
    /// a script declares are known even while it is broken.
    fn top_level(&mut self) {
        let mut statements = Vec::new();
        if is_binary(self.lexer.source) {
            let cause = "this script is compiled or encrypted, and only source text can be run";
            self.script.error = Some(SyntaxError { is_our_limit: true, ..self.plain_error(cause) });
            self.lexer.at = self.lexer.source.len();
        }
        for _ in 0..MOST_ERRORS {
            let mut start = self.lexer.clone();
            let mut read = || {
                self.advance()?;
                while !self.is_block_end() {
                    start = self.lexer.clone();
                    if self.statement(&mut statements)? {
                        break;
                    }
                }
                if self.token.kind != TokenKind::End {
                    start = self.lexer.clone();
                    return Err(self.error("'<eof>' expected"));
                }
                self.close_function(&statements)
            };
            let Err(error) = read() else { break };
            self.script.error.get_or_insert(error);
            (self.lexer, self.levels, self.height) = (start, 1, 0);
            self.lexer.skip_to_unindented_line();
            self.scopes = vec![FunctionScope::default()];
        }
        self.script.functions[0].body = self.add_block(statements);
    }

    fn advance(&mut self) -> Parsed<Token> {
        self.previous = (self.token.span.end, self.token.line);
        Ok(std::mem::replace(&mut self.token, self.lexer.next()?))
    }

    fn symbol(&self) -> &'static str {
        if let TokenKind::Symbol(symbol) = self.token.kind { symbol } else { "" }
    }

    #[inline]
    fn accept(&mut self, symbol: &str) -> Parsed<bool> {
        if self.symbol() == symbol { self.advance().map(|_| true) } else { Ok(false) }
    }

    #[inline]
    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.accept(symbol)? { Ok(()) } else { Err(self.error(&format!("'{symbol}' expected"))) }
    }

    fn close(&mut self, closer: &str, opener: &str, line: u32) -> Parsed<()> {
        if self.symbol() == closer || line == self.token.line {
            return self.expect(closer);
        }
        Err(self.error(&format!("'{closer}' expected (to close '{opener}' at line {line})")))
    }

    fn name(&mut self) -> Parsed<ByteSpan> {
        match self.token.kind {
            TokenKind::Name => Ok(self.advance()?.span),
            _ => Err(self.error("'<name>' expected")),
        }
    }

    fn bytes(&self, span: ByteSpan) -> &[u8] {
        &self.lexer.source[span.range()]
    }

    fn plain_error(&self, message: &str) -> SyntaxError {
        SyntaxError::new(message.into(), self.token.line.max(1), self.token.span.start as usize)
    }

    fn error(&self, cause: &str) -> SyntaxError {
        let near = String::from_utf8_lossy(self.bytes(self.token.span));
        let near = if near.is_empty() { "<eof>".into() } else { near };
        self.plain_error(&format!("{cause} near '{near:.60}'"))
    }

    fn go_deeper(&mut self) -> Parsed<()> {
        self.levels += 1;
        if self.levels < MOST_LEVELS {
            return Ok(());
        }
        Err(self.plain_error("chunk has too many syntax levels"))
    }

    fn is_block_end(&self) -> bool {
        self.token.kind == TokenKind::End
            || matches!(self.symbol(), "end" | "else" | "elseif" | "until")
    }

    fn add_block(&mut self, statements: Vec<LuaStatement>) -> BlockId {
        self.script.blocks.push(statements);
        self.script.blocks.len() - 1
    }

    fn statements(&mut self) -> Parsed<Vec<LuaStatement>> {
        self.go_deeper()?;
        let mut statements = Vec::new();
        while !self.is_block_end() && !self.statement(&mut statements)? {}
        self.levels -= 1;
        Ok(statements)
    }

    fn block(&mut self) -> Parsed<BlockId> {
        let outer = self.open_block();
        let statements = self.statements()?;
        self.close_block(outer, &statements, true)?;
        Ok(self.add_block(statements))
    }

    fn loop_body(&mut self, opener: &str, line: u32) -> Parsed<BlockId> {
        self.expect("do")?;
        self.scope().loops += 1;
        let body = self.block()?;
        self.scope().loops -= 1;
        self.close("end", opener, line).map(|()| body)
    }

    /// Returns whether it must be the last of its block.
    fn statement(&mut self, block: &mut Vec<LuaStatement>) -> Parsed<bool> {
        const OPENERS: [&str; 10] =
            ["if", "local", "function", "return", "for", "while", "do", "repeat", "break", "::"];
        let opener = self.symbol();
        let line = self.token.line;
        let first = self.script.nodes.len();
        if OPENERS.contains(&opener) {
            self.advance()?;
        }
        let kind = match opener {
            "if" => self.branches(line)?,
            "local" if self.accept("function")? => {
                let name = self.name()?;
                let variable = self.declare(name)?;
                self.script.variables[variable].is_declared = true;
                let kind = StatementKind::Local(vec![variable], Vec::new());
                block.push(LuaStatement { kind, line, nodes: first..first });
                let target = self.add(NodeKind::Local(variable), name.start, line);
                let function = self.function(line, name.start, false)?;
                self.assignment(vec![target], vec![function])
            }
            "local" => self.local()?,
            "function" => self.named_function(line)?,
            "return" if self.is_block_end() || self.symbol() == ";" => {
                StatementKind::Return(Vec::new())
            }
            "return" => StatementKind::Return(self.expressions()?),
            "for" => self.for_loop(line)?,
            "while" => StatementKind::While(self.expression()?, self.loop_body(opener, line)?),
            "do" => {
                let body = self.block()?;
                self.close("end", opener, line).map(|()| StatementKind::Do(body))?
            }
            "repeat" => self.repeat(line)?,
            "break" => {
                // As in LuaJIT, a stray one is a jump whose label is missed when its function ends.
                if self.scope().loops == 0 {
                    let end = self.previous.0;
                    self.scope().add_goto(ByteSpan { start: end, end }, line);
                }
                StatementKind::Break
            }
            "::" => {
                let name = self.name()?;
                self.expect("::").map(|()| StatementKind::Label(name))?
            }
            _ if self.bytes(self.token.span) == b"goto" && self.next_kind()? == TokenKind::Name => {
                self.advance()?;
                let name = self.name()?;
                self.scope().add_goto(name, line);
                StatementKind::Goto(name)
            }
            _ => self.call_or_assignment()?,
        };
        self.scope().end_statement(block.len());
        block.push(LuaStatement { kind, line, nodes: first..self.script.nodes.len() });
        self.accept(";")?;
        Ok(matches!(opener, "return" | "break"))
    }

    fn next_kind(&self) -> Parsed<TokenKind> {
        Ok(self.lexer.clone().next()?.kind)
    }

    fn branches(&mut self, line: u32) -> Parsed<StatementKind> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.accept("elseif")? {
            let condition = self.expression()?;
            self.expect("then")?;
            branches.push((Some(condition), self.block()?));
        }
        if self.accept("else")? {
            branches.push((None, self.block()?));
        }
        self.close("end", "if", line).map(|()| StatementKind::If(branches))
    }

    fn names(&mut self) -> Parsed<Vec<ByteSpan>> {
        let mut names = vec![self.name()?];
        while self.accept(",")? {
            names.push(self.name()?);
        }
        Ok(names)
    }

    fn local(&mut self) -> Parsed<StatementKind> {
        let names = self.names()?;
        let values = if self.accept("=")? { self.expressions()? } else { Vec::new() };
        let mut variables = Vec::new();
        for (place, name) in names.into_iter().enumerate() {
            let variable = self.declare(name)?;
            self.script.variables[variable].is_declared = true;
            self.script.variables[variable].values.push(values.get(place).copied());
            self.name_function(values.get(place), name);
            variables.push(variable);
        }
        Ok(StatementKind::Local(variables, values))
    }

    fn for_loop(&mut self, line: u32) -> Parsed<StatementKind> {
        let names = self.names()?;
        let is_numeric = names.len() == 1 && self.accept("=")?;
        let values = if is_numeric {
            let mut bounds = vec![self.expression()?];
            self.expect(",")?;
            bounds.push(self.expression()?);
            if self.accept(",")? {
                bounds.push(self.expression()?);
            }
            bounds
        } else if self.accept("in")? {
            self.expressions()?
        } else {
            let wanted = if names.len() == 1 { "'=' or 'in'" } else { "'in'" };
            return Err(self.error(&format!("{wanted} expected")));
        };
        let outer = self.scope().locals.len();
        // A loop keeps its state in three variables, which count towards the limit.
        self.scope().locals.extend([None; 3]);
        let variables: Vec<_> = Result::from_iter(names.iter().map(|&name| self.declare(name)))?;
        let body = self.loop_body("for", line)?;
        self.scope().locals.truncate(outer);
        Ok(match is_numeric {
            true => StatementKind::NumericFor(variables[0], values, body),
            false => StatementKind::GenericFor(variables, values, body),
        })
    }

    /// Its condition sees the variables of its body.
    fn repeat(&mut self, line: u32) -> Parsed<StatementKind> {
        let outer = self.open_block();
        self.scope().loops += 1;
        let statements = self.statements()?;
        self.scope().loops -= 1;
        self.close("until", "repeat", line)?;
        let condition = self.expression()?;
        self.close_block(outer, &statements, false)?;
        Ok(StatementKind::Repeat(self.add_block(statements), condition))
    }

    fn named_function(&mut self, line: u32) -> Parsed<StatementKind> {
        let mut target = self.variable()?;
        let start = self.script.nodes[target].span.start;
        let mut is_method = false;
        while !is_method && matches!(self.symbol(), "." | ":") {
            is_method = self.advance()?.kind == TokenKind::Symbol(":");
            let key = self.key()?;
            target = self.link(NodeKind::Index(target, key), start, line)?;
        }
        let function = self.function(line, start, is_method)?;
        Ok(self.assignment(vec![target], vec![function]))
    }

    fn call_or_assignment(&mut self) -> Parsed<StatementKind> {
        let first = self.suffixed()?;
        if let NodeKind::Call(..) = self.script.nodes[first].kind {
            return Ok(StatementKind::Call(first));
        }
        let mut targets = vec![first];
        loop {
            let last = &self.script.nodes[targets[targets.len() - 1]].kind;
            if !matches!(last, NodeKind::Local(_) | NodeKind::Global | NodeKind::Index(..)) {
                return Err(self.error("syntax error"));
            } else if !self.accept(",")? {
                break;
            }
            targets.push(self.suffixed()?);
        }
        self.expect("=")?;
        let values = self.expressions()?;
        Ok(self.assignment(targets, values))
    }

    fn assignment(&mut self, targets: Vec<NodeId>, values: Vec<NodeId>) -> StatementKind {
        for (place, &target) in targets.iter().enumerate() {
            let node = &mut self.script.nodes[target];
            node.is_target = true;
            if let NodeKind::Local(variable) = node.kind {
                self.script.variables[variable].values.push(values.get(place).copied());
            }
            self.name_function(values.get(place), self.script.nodes[target].span);
        }
        StatementKind::Assign(targets, values)
    }

    fn name_function(&mut self, value: Option<&NodeId>, name: ByteSpan) {
        if let Some(&NodeKind::Function(function)) = value.map(|&id| &self.script.nodes[id].kind) {
            self.script.functions[function].name = name;
        }
    }
}
