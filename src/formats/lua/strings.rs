//! The string literals of a Lua script, and whether each is a whole value or a piece of one.

use std::ops::Range;

use super::syntax::{Expression, NodeKind, Script};

#[derive(Debug)]
pub(crate) struct Literal<'a> {
    /// As it is written, without its quotes.
    pub(crate) text: &'a str,
    pub(crate) range: Range<usize>,
    /// `..` joins something to its start, and to its end.
    pub(crate) is_joined: [bool; 2],
    /// It is in the first argument of a function that opens a file, such as `require`.
    pub(crate) is_path: bool,
    /// The outermost chain of `..` that it is part of.
    pub(crate) chain: usize,
}

impl Script {
    pub(crate) fn literals(&self) -> impl Iterator<Item = Literal<'_>> {
        let is_string = |node: &Expression<'_>| matches!(node.kind, NodeKind::String(_));
        self.expressions().filter(is_string).map(Literal::of)
    }
}

/// Those of Lua itself, of XLua and of SASL.
fn opens_file(function: &str) -> bool {
    const NAMES: &str = "require dofile loadfile open lines include addSearchPath \
        addSearchResourcesPath findResourceFile isFileExists listFiles readConfig writeConfig \
        loadImage loadVectorImage loadFont loadFontHinted loadBitmapFont loadSample loadObject \
        loadObjectAsync loadShader loadComponent openFile XPLMLoadObject XPLMLoadObjectAsync";
    NAMES.contains(function) && NAMES.split(' ').any(|name| name == function)
}

impl<'a> Literal<'a> {
    fn of(string: Expression<'a>) -> Self {
        let written = string.text();
        let quotes =
            written.strip_prefix('[').and_then(|rest| rest.find('[')).map_or(1, |at| at + 2);
        let range = string.span.start as usize + quotes..string.span.end as usize - quotes;
        let text = written.get(quotes..written.len().saturating_sub(quotes)).unwrap_or_default();
        let mut chain = string;
        while let Some(parent) = chain.parent()
            && matches!(parent.kind, NodeKind::Binary("..", ..) | NodeKind::Parentheses(_))
        {
            chain = parent;
        }
        let ends = chain.bare().span;
        let is_joined = [ends.start != string.span.start, ends.end != string.span.end];
        let is_path = std::iter::successors(Some(chain), |node| node.parent()).any(|node| {
            let call = node.parent().and_then(Expression::call);
            call.is_some_and(|(name, arguments)| {
                arguments.first() == Some(&node.id) && opens_file(name)
            })
        });
        Self { text, range, is_joined, is_path, chain: chain.id }
    }

    /// What stands before its first `%`, where `string.format` would put a value.
    pub(crate) fn fixed_start(&self) -> &str {
        self.text.split('%').next().unwrap_or_default()
    }

    /// Whether a script could build `name` by adding to this, which is then a part of a path.
    pub(crate) fn may_build(&self, name: &str) -> bool {
        let piece = self.fixed_start();
        let is_open =
            self.is_joined[1] || piece.len() < self.text.len() || piece.ends_with(['/', '_']);
        let is_start = name.strip_prefix(piece).is_some_and(|rest| {
            !rest.is_empty() && (is_open && piece.contains('/') || rest.starts_with('/'))
        });
        let is_end =
            self.is_joined[0] && piece.len() > 3 && piece.contains('/') && name.ends_with(piece);
        piece.len() > 1 && (is_start || is_end)
    }
}
