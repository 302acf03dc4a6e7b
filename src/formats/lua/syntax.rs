//! A script as a tree, in which each name is resolved to its variable.
//!
//! The nodes lie in flat lists, so that a rule about one kind of node is a loop. `function f() end` is
//! an assignment, and `local function f() end` is a `local` followed by one.

use std::ops::{Deref, Range};

/// In bytes from the start of the source.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct ByteSpan {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

/// Each of these is a place in one of a [`Script`]'s lists.
pub(crate) type NodeId = usize;
pub(crate) type BlockId = usize;
pub(crate) type VariableId = usize;
pub(crate) type FunctionId = usize;

#[derive(Debug, Default)]
pub(crate) struct Script {
    pub(crate) source: Vec<u8>,
    /// The same, if it is UTF-8. The rules ask for the text of each name many times.
    pub(super) text: Option<String>,
    /// The first one. The tree lacks the statements at the top level that have one.
    pub(crate) error: Option<SyntaxError>,
    /// Each comes after those that it is made of.
    pub(super) nodes: Vec<Node>,
    /// Those of them that are calls, and those that are globals.
    pub(super) calls: Vec<NodeId>,
    pub(super) globals: Vec<NodeId>,
    pub(crate) blocks: Vec<Vec<LuaStatement>>,
    pub(crate) variables: Vec<Variable>,
    /// The first is the top level.
    pub(crate) functions: Vec<LuaFunction>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SyntaxError {
    /// In LuaJIT's words.
    pub(crate) message: String,
    pub(crate) line: u32,
    pub(crate) offset: u32,
    /// The limit is ours, so X-Plane may run the script.
    pub(crate) is_our_limit: bool,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) kind: NodeKind,
    pub(crate) span: ByteSpan,
    /// Of its operator, its key or its opening bracket.
    pub(crate) line: u32,
    /// The one whose own code it is part of.
    pub(crate) function: FunctionId,
    /// It is assigned to.
    pub(crate) is_target: bool,
    pub(super) parent: Option<u32>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum NodeKind {
    Nil,
    Boolean(bool),
    Number(f64),
    /// `1LL` or `1i`.
    ForeignNumber,
    String(Box<[u8]>),
    /// The `b` of `a.b`, `a:b()` or `{ b = 1 }`.
    Key,
    Varargs,
    Local(VariableId),
    Global,
    Function(FunctionId),
    /// Each value, after its key if it has one.
    Table(Box<[(Option<NodeId>, NodeId)]>),
    Index(NodeId, NodeId),
    /// `object:key`, which is always called.
    Method(NodeId, NodeId),
    Call(NodeId, Box<[NodeId]>),
    Unary(&'static str, NodeId),
    Binary(&'static str, NodeId, NodeId),
    Parentheses(NodeId),
}

#[derive(Debug)]
pub(crate) struct LuaStatement {
    pub(crate) kind: StatementKind,
    pub(crate) line: u32,
    /// All that lie in it, however deeply.
    pub(crate) nodes: Range<NodeId>,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    Local(Vec<VariableId>, Vec<NodeId>),
    Assign(Vec<NodeId>, Vec<NodeId>),
    Call(NodeId),
    Do(BlockId),
    /// Each branch with its condition. An `else` has none.
    If(Vec<(Option<NodeId>, BlockId)>),
    While(NodeId, BlockId),
    Repeat(BlockId, NodeId),
    NumericFor(VariableId, Vec<NodeId>, BlockId),
    GenericFor(Vec<VariableId>, Vec<NodeId>, BlockId),
    Return(Vec<NodeId>),
    Break,
    /// Each has the label's name.
    Goto(ByteSpan),
    Label(ByteSpan),
}

#[derive(Debug, Default)]
pub(crate) struct Variable {
    /// It is empty for the `self` of a method.
    pub(crate) name: ByteSpan,
    pub(crate) function: FunctionId,
    /// It comes from a `local` statement, and is no parameter and no loop's variable.
    pub(crate) is_declared: bool,
    pub(crate) is_read: bool,
    /// All that it is ever given, in order. `None` is a value that is not written out.
    pub(crate) values: Vec<Option<NodeId>>,
}

#[derive(Debug, Default)]
pub(crate) struct LuaFunction {
    pub(crate) parameters: Vec<VariableId>,
    pub(crate) has_varargs: bool,
    pub(crate) has_labels: bool,
    pub(crate) body: BlockId,
    pub(crate) line: u32,
    /// That of the variable or the field that it is first given to.
    pub(crate) name: ByteSpan,
}

/// A [`Node`] in its script.
#[derive(Clone, Copy)]
pub(crate) struct Expression<'a> {
    pub(crate) script: &'a Script,
    pub(crate) id: NodeId,
}

impl SyntaxError {
    pub(super) fn new(message: String, line: u32, offset: usize) -> Self {
        Self { message, line, offset: offset as u32, is_our_limit: false }
    }
}

impl ByteSpan {
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Script {
    /// It is empty if the bytes are not UTF-8, as those of a decoded script always are.
    #[inline]
    pub(crate) fn text(&self, span: ByteSpan) -> &str {
        let known = self.text.as_ref().and_then(|text| text.get(span.range()));
        known.unwrap_or_else(|| str::from_utf8(&self.source[span.range()]).unwrap_or_default())
    }

    pub(crate) fn at(&self, id: NodeId) -> Expression<'_> {
        Expression { script: self, id }
    }

    pub(crate) fn expressions(&self) -> impl ExactSizeIterator<Item = Expression<'_>> {
        (0..self.nodes.len()).map(|id| self.at(id))
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = Expression<'_>> {
        self.calls.iter().map(|&id| self.at(id))
    }

    /// Each place where a global is read or assigned to.
    pub(crate) fn globals(&self) -> impl Iterator<Item = Expression<'_>> {
        self.globals.iter().map(|&id| self.at(id))
    }

    pub(crate) fn statements(&self) -> impl Iterator<Item = &LuaStatement> {
        self.blocks.iter().flatten()
    }

    /// Each target with its own value, if it has one.
    pub(crate) fn assignments(&self) -> Vec<(Expression<'_>, Option<Expression<'_>>)> {
        let mut assignments = Vec::new();
        for statement in self.statements() {
            let StatementKind::Assign(targets, values) = &statement.kind else { continue };
            for (place, &target) in targets.iter().enumerate() {
                assignments.push((self.at(target), values.get(place).map(|&value| self.at(value))));
            }
        }
        assignments
    }
}

impl NodeKind {
    /// Those that it is made of. The body of a function is not among them.
    #[inline]
    pub(crate) fn children(&self) -> impl Iterator<Item = NodeId> {
        let (pair, list, fields): (_, &[_], &[_]) = match self {
            Self::Table(fields) => ([None; 2], &[], fields),
            Self::Call(callee, arguments) => ([Some(*callee), None], arguments, &[]),
            Self::Index(a, b) | Self::Method(a, b) | Self::Binary(_, a, b) => {
                ([Some(*a), Some(*b)], &[], &[])
            }
            Self::Unary(_, only) | Self::Parentheses(only) => ([Some(*only), None], &[], &[]),
            _ => ([None; 2], &[], &[]),
        };
        let fields = fields.iter().flat_map(|&(key, value)| key.into_iter().chain([value]));
        pair.into_iter().flatten().chain(list.iter().copied()).chain(fields)
    }
}

impl StatementKind {
    /// Those that lie directly in it.
    pub(crate) fn blocks(&self) -> Vec<BlockId> {
        match *self {
            Self::If(ref branches) => branches.iter().map(|&(_, block)| block).collect(),
            Self::Do(block) | Self::While(_, block) | Self::Repeat(block, _) => vec![block],
            Self::NumericFor(.., block) | Self::GenericFor(.., block) => vec![block],
            _ => Vec::new(),
        }
    }
}

impl Deref for Expression<'_> {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.script.nodes[self.id]
    }
}

impl<'a> Expression<'a> {
    pub(crate) fn kind(self) -> &'a NodeKind {
        &self.script.nodes[self.id].kind
    }

    #[inline]
    pub(crate) fn text(self) -> &'a str {
        self.script.text(self.span)
    }

    /// Another node of the same script.
    pub(crate) fn at(self, id: NodeId) -> Self {
        self.script.at(id)
    }

    #[inline]
    pub(crate) fn parent(self) -> Option<Self> {
        self.parent.map(|parent| self.at(parent as usize))
    }

    /// What is inside any parentheses around it.
    pub(crate) fn bare(self) -> Self {
        match *self.kind() {
            NodeKind::Parentheses(inner) => self.at(inner).bare(),
            _ => self,
        }
    }

    #[inline]
    pub(crate) fn global(self) -> Option<&'a str> {
        matches!(self.kind, NodeKind::Global).then(|| self.text())
    }

    /// The value of a string, or of a key that is written as a name.
    #[inline]
    pub(crate) fn string(self) -> Option<&'a str> {
        match self.kind() {
            NodeKind::String(bytes) => str::from_utf8(bytes).ok(),
            NodeKind::Key => Some(self.text()),
            _ => None,
        }
    }

    /// If it is a call: the last name in what is called, such as `floor`, and the arguments.
    #[inline]
    pub(crate) fn call(self) -> Option<(&'a str, &'a [NodeId])> {
        let NodeKind::Call(callee, arguments) = self.kind() else { return None };
        let name = match *self.at(*callee).kind() {
            NodeKind::Global | NodeKind::Local(_) => self.at(*callee).text(),
            NodeKind::Index(_, key) | NodeKind::Method(_, key) => self.at(key).string()?,
            _ => return None,
        };
        Some((name, arguments))
    }

    #[inline]
    pub(crate) fn argument(self, place: usize) -> Option<Self> {
        Some(self.at(*self.call()?.1.get(place)?))
    }

    /// The operands of a chain of one operator, or else only itself.
    pub(crate) fn operands(self, operator: &str) -> Vec<Self> {
        let mut operands = Vec::new();
        let mut pending = vec![self];
        while let Some(next) = pending.pop() {
            match *next.bare().kind() {
                NodeKind::Binary(own, left, right) if own == operator => {
                    pending.extend([self.at(right), self.at(left)]);
                }
                _ => operands.push(next),
            }
        }
        operands
    }

    /// Whether both say the same, whatever their blanks, comments and parentheses.
    pub(crate) fn is_like(self, other: Self) -> bool {
        let [own, other] = [self.bare(), other.bare()];
        let has_same_top = match (own.kind(), other.kind()) {
            (NodeKind::Global, NodeKind::Global) => own.text() == other.text(),
            (NodeKind::Key | NodeKind::String(_), _) => own.string() == other.string(),
            (NodeKind::Unary(a, _), NodeKind::Unary(b, _)) => a == b,
            (NodeKind::Binary(a, ..), NodeKind::Binary(b, ..)) => a == b,
            (NodeKind::Call(_, a), NodeKind::Call(_, b)) => a.len() == b.len(),
            (NodeKind::Index(..), NodeKind::Index(..)) => true,
            (NodeKind::Method(..), NodeKind::Method(..)) => true,
            (NodeKind::Table(_), _) => false,
            (a, b) => a == b,
        };
        let pairs = || own.kind().children().zip(other.kind().children());
        has_same_top && pairs().all(|(a, b)| own.at(a).is_like(other.at(b)))
    }
}
