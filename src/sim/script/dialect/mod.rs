//! Runs LuaJIT's language on Luau, by writing a script's tree out as Luau that means the same.
//!
//! Luau's errors give only a line. So each node is written on a line of its own, and a line of the
//! translation leads back both to the script's line and to the value that was at fault.

mod explain;
mod goto;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use mlua::chunk::Compiler;

use self::goto::Jumps;
use crate::formats::lua::syntax::*;

/// The longest source that is compiled, in bytes. The compiler is outside the limits on time and
/// memory, and takes up to a hundred times the size of its source.
const LONGEST_SOURCE: usize = 2 << 20;

/// The translation's own names start with `_L`. These are the helpers that `library/code.lua` returns.
/// Naming `setfenv` keeps Luau from giving the same closure twice.
const PROLOGUE: &str = "local _Ltext, _Literator, _Lmethod, _Lforeign, _Lgetfenv, _Ltail, _Lthree = ... \
                        local _ = setfenv ";

/// Luau obeys these in a table's metatable, and LuaJIT does not. So a script gets other names.
const LUAU_METAMETHODS: [&[u8]; 4] = [b"__len", b"__iter", b"__namecall", b"__type"];

/// A compiled script. Its bytecode takes the helpers, and returns the script's function.
#[derive(Debug)]
pub(crate) struct Chunk {
    pub(super) bytecode: Vec<u8>,
    script: Arc<Script>,
    /// The script's line for each line of the translation.
    lines: Vec<u32>,
    /// The line of the translation on which each statement starts.
    pub(super) statements: Vec<u32>,
    /// The first and the last line of each node, in the translation.
    node_lines: Vec<[u32; 2]>,
}

struct Translator<'a> {
    script: &'a Script,
    code: String,
    lines: Vec<u32>,
    statements: Vec<u32>,
    node_lines: Vec<[u32; 2]>,
    /// Of the function that is being written.
    jumps: Jumps<'a>,
}

impl Chunk {
    /// Nothing that a script supplies is ever taken for bytecode.
    pub(super) fn compile(
        source: Vec<u8>,
        parse: impl FnOnce(Vec<u8>) -> Arc<Script>,
        counts_lines: bool,
    ) -> Result<Self, SyntaxError> {
        let limit = |message, line| SyntaxError { message, line, offset: 0, is_our_limit: true };
        if source.len() > LONGEST_SOURCE {
            return Err(limit(format!("a script has at most {} MB", LONGEST_SOURCE >> 20), 1));
        }
        let script = parse(source);
        script.error.clone().map_or(Ok(()), Err)?;
        let Translator { code, lines, statements, node_lines, .. } = Translator::of(&script);
        let compiler = Compiler::new().set_coverage_level(counts_lines.into());
        let compiled = stacker::maybe_grow(4 << 20, 16 << 20, || compiler.compile(&code));
        let bytecode = compiled.map_err(|error| {
            let cause = super::report::cause(&error);
            let (line, cause) = cause.split_once(": ").unwrap_or_default();
            let line = lines.get(line.parse().unwrap_or(0)).copied().unwrap_or(1);
            limit(format!("this is too large for objanim's interpreter: {cause}"), line)
        })?;
        Ok(Self { bytecode, script, lines, statements, node_lines })
    }

    /// The script's line for a line of the translation.
    pub(super) fn line(&self, translated: usize) -> u32 {
        self.lines.get(translated).copied().unwrap_or(1)
    }

    /// The bytes that it holds.
    pub(super) fn size(&self) -> usize {
        let node_size = size_of::<Node>() + size_of::<LuaStatement>() / 2;
        self.bytecode.len() + self.script.source.len() + node_size * self.node_lines.len()
    }

    /// Of the function that starts on a line of the translation.
    pub(super) fn function_name(&self, translated: usize) -> &str {
        let Self { script, node_lines: lines, .. } = self;
        let name = script.expressions().find_map(|node| match node.kind {
            NodeKind::Function(function) if lines[node.id][0] as usize == translated => {
                Some(script.text(script.functions[function].name))
            }
            _ => None,
        });
        name.unwrap_or_default()
    }
}

/// Whether a global can keep its name in the translation.
fn is_spelt_alike(name: &[u8]) -> bool {
    !name.is_empty() && name.is_ascii() && !name.starts_with(b"_L")
}

impl<'a> Translator<'a> {
    fn of(script: &'a Script) -> Self {
        let mut translator = Self {
            script,
            code: PROLOGUE.into(),
            // Lines count from 1.
            lines: vec![1, 1],
            statements: Vec::new(),
            node_lines: vec![[0; 2]; script.expressions().len()],
            jumps: Jumps::default(),
        };
        // Luau has short cuts for globals that are never assigned to. No script's environment allows them, and
        // trying them in vain takes several times as long as a plain lookup.
        let globals = BTreeSet::from_iter(script.globals().map(Expression::text));
        translator.put("if false then ");
        for name in globals.into_iter().filter(|name| is_spelt_alike(name.as_bytes())) {
            translator.put(name).put("=nil ");
        }
        translator.put("end return ").function(0);
        translator
    }

    fn put(&mut self, code: &str) -> &mut Self {
        self.code += code;
        self
    }

    /// Starts a line of the translation, and gives its number.
    fn new_line(&mut self, line: u32) -> u32 {
        self.code.push('\n');
        self.lines.push(line);
        self.lines.len() as u32 - 1
    }

    fn variables(&mut self, variables: &[VariableId]) -> &mut Self {
        for (place, variable) in variables.iter().enumerate() {
            _ = write!(self.code, "{}_L{variable}", if place > 0 { "," } else { "" });
        }
        self
    }

    fn list(&mut self, nodes: &[NodeId]) -> &mut Self {
        for (place, &node) in nodes.iter().enumerate() {
            self.put(if place > 0 { "," } else { "" }).node(node);
        }
        self
    }

    fn function(&mut self, function: FunctionId) -> &mut Self {
        let LuaFunction { parameters, has_varargs, has_labels, body, .. } =
            &self.script.functions[function];
        self.put("function(").variables(parameters);
        if *has_varargs {
            self.put(if parameters.is_empty() { "..." } else { ",..." });
        }
        let outer = std::mem::replace(&mut self.jumps, Jumps::new(*has_labels));
        self.put(if *has_labels { ") local _Ljump = 0 " } else { ") " }).block(*body, None);
        self.jumps = outer;
        self.put(" end")
    }

    fn statement(&mut self, statement: &LuaStatement) {
        let line = self.new_line(statement.line);
        let start = self.code.len();
        match &statement.kind {
            StatementKind::Local(variables, values) => {
                self.put("local ").variables(variables);
                self.put(if values.is_empty() { "" } else { "=" }).list(values)
            }
            StatementKind::Assign(targets, values) => {
                self.put("do ").list(targets).put("=").list(values).put(" end")
            }
            StatementKind::Call(call) => self.put("do ").node(*call).put(" end"),
            StatementKind::Return(values) => self.put("do ").put_return(values).put(" end"),
            StatementKind::Do(body) => self.put("do ").block(*body, None).put(" end"),
            StatementKind::If(branches) => {
                for (place, &(condition, body)) in branches.iter().enumerate() {
                    self.put(if place > 0 { " else" } else { "" });
                    if let Some(condition) = condition {
                        self.put("if ").node(condition).put(" then");
                    }
                    self.put(" ").block(body, None);
                }
                self.put(" end")
            }
            StatementKind::While(condition, body) => {
                self.put("while ").node(*condition).loop_body(*body, None)
            }
            StatementKind::Repeat(body, until) => {
                self.put("while true").loop_body(*body, Some(*until))
            }
            StatementKind::NumericFor(variable, bounds, body) => {
                self.put("for ").variables(&[*variable]).put("=").list(bounds);
                self.loop_body(*body, None)
            }
            StatementKind::GenericFor(variables, values, body) => {
                // Luau would walk a table that LuaJIT refuses to call.
                let call = self.script.at(values[0]).call();
                let is_usual = matches!((call, values.len()), (Some(("pairs" | "ipairs", _)), 1));
                let [before, after] =
                    if is_usual { [" in ", ""] } else { [" in _Literator(", ")"] };
                self.put("for ").variables(variables).put(before).list(values).put(after);
                self.loop_body(*body, None)
            }
            StatementKind::Break => self.put_break(),
            StatementKind::Goto(label) => self.put_goto(*label),
            StatementKind::Label(_) => self,
        }
        .put(" ");
        // Luau counts a statement on the line of its first word, and does not count a `do`.
        let code = self.code[start..].trim_start_matches("do ");
        self.statements.push(line + code.bytes().take_while(|&byte| byte == b'\n').count() as u32);
    }

    /// Luau has no tail calls. `_Ltail` gives a function that makes a long chain of them into a loop.
    fn put_return(&mut self, values: &[NodeId]) -> &mut Self {
        let script = self.script;
        let only = values.first().filter(|_| values.len() == 1).map(|&only| script.at(only));
        let Some(NodeKind::Call(callee, arguments)) = only.map(Expression::kind) else {
            return self.put("return ").list(values);
        };
        let first = self.new_line(script.at(values[0]).line);
        if let NodeKind::Method(object, key) = script.at(*callee).kind {
            self.put("local _Lself =").node(object).put(" return _Ltail(_Lself[").node(key);
            self.put(if arguments.is_empty() { "])(_Lself" } else { "])(_Lself," });
            self.node_lines[*callee] = [first, self.lines.len() as u32 - 1];
        } else {
            self.put("return _Ltail((").node(*callee).put("))(");
        }
        self.list(arguments).put(")");
        self.node_lines[values[0]] = [first, self.lines.len() as u32 - 1];
        self
    }

    fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.code.push('"');
        for &byte in bytes {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => self.code.push(byte.into()),
                _ => _ = write!(self.code, "\\{byte:03}"),
            }
        }
        self.put(if LUAU_METAMETHODS.contains(&bytes) { "_\"" } else { "\"" })
    }

    fn node(&mut self, id: NodeId) -> &mut Self {
        let node = self.script.at(id);
        let name = &self.script.source[node.span.range()];
        let first = self.new_line(node.line);
        match *node.kind() {
            NodeKind::Nil | NodeKind::Boolean(_) | NodeKind::Varargs => self.put(node.text()),
            NodeKind::Number(f64::INFINITY) => self.put("1e999"),
            NodeKind::Number(number) => self.put(&format!("{number:?}")),
            NodeKind::ForeignNumber => self.put("_Lforeign()"),
            NodeKind::String(ref bytes) => self.string(bytes),
            NodeKind::Key => self.string(name),
            NodeKind::Local(variable) => self.variables(&[variable]),
            NodeKind::Global if is_spelt_alike(name) => self.put(node.text()),
            NodeKind::Global => self.put("_Lgetfenv(1)[").string(name).put("]"),
            NodeKind::Function(function) => self.function(function),
            NodeKind::Table(ref fields) => {
                self.put("{");
                for &(key, value) in fields {
                    if let Some(key) = key {
                        self.put("[").node(key).put("]=");
                    }
                    self.node(value).put(",");
                }
                self.put("}")
            }
            NodeKind::Index(object, key) => self.node(object).put("[").node(key).put("]"),
            NodeKind::Method(object, key) => self.method(object, node.at(key)),
            NodeKind::Call(callee, ref arguments) => {
                self.node(callee).put("(").list(arguments).put(")")
            }
            NodeKind::Unary(operator, operand) => self.put(operator).node(operand),
            NodeKind::Binary("..", left, right) => self.text(left).put(" ..").text(right),
            // Luau multiplies for this power, which rounds twice.
            NodeKind::Binary("^", base, power) if node.at(power).kind == NodeKind::Number(3.0) => {
                self.node(base).put("^_Lthree")
            }
            NodeKind::Binary(operator, left, right) => {
                self.node(left).put(" ").put(operator).node(right)
            }
            NodeKind::Parentheses(inner) => self.put("(").node(inner).put(")"),
        };
        self.node_lines[id] = [first, self.lines.len() as u32 - 1];
        self
    }

    fn method(&mut self, object: NodeId, key: Expression<'_>) -> &mut Self {
        if key.text().is_empty() || !key.text().is_ascii() {
            return self.put("_Lmethod(").node(object).put(",").node(key.id).put(")");
        }
        self.node(object).put(":");
        self.node_lines[key.id] = [self.new_line(key.line); 2];
        self.put(key.text())
    }

    /// An operand of `..`, where Luau would give a number 17 digits rather than 14.
    fn text(&mut self, id: NodeId) -> &mut Self {
        if let NodeKind::String(_) | NodeKind::Binary("..", ..) = self.script.at(id).kind {
            return self.node(id);
        }
        let first = self.new_line(self.script.at(id).line);
        self.put("_Ltext((").node(id).put("))");
        self.node_lines[id][0] = first;
        self
    }
}
