//! The instruments and groups of an `.acf`'s two panels.

use std::path::Path;

use crate::Error;
use crate::base::{file, text};

/// A group that lies deeper is read as a part of the one around it.
const DEEPEST: usize = 64;

/// An instrument, or a group of them.
#[derive(Debug, Clone, Default)]
pub(crate) struct PanelItem {
    /// `GROUP`, a generic type such as `gen_needle`, or the name of one of X-Plane's own.
    pub(crate) kind: String,
    pub(crate) label: String,
    pub(crate) line: u32,
    pub(crate) keys: Vec<PanelKey>,
    /// Later ones cover earlier ones.
    pub(crate) children: Vec<PanelItem>,
}

/// A line such as `SHOW_EQUAL 1 acme/on`.
#[derive(Debug, Clone)]
pub(crate) struct PanelKey {
    pub(crate) name: String,
    pub(crate) numbers: Vec<f64>,
    /// What follows the numbers.
    pub(crate) text: String,
    /// The line and the column of that text.
    pub(crate) position: (u32, u32),
}

/// The two sections, each as a group.
#[derive(Debug, Default)]
pub(crate) struct PanelSections {
    pub(crate) flat: PanelItem,
    pub(crate) solid: PanelItem,
}

impl PanelKey {
    fn parse(line: &str, number: u32) -> Self {
        let (name, mut rest) = first_word(line);
        let most = match name {
            "IMAGE" | "TOOLTIP" | "COMMENT" | "DATAREF" | "COMMAND" => 0,
            _ if name.starts_with("SHOW_") => 1,
            _ => usize::MAX,
        };
        let mut numbers = Vec::new();
        while numbers.len() < most
            && let Ok(value) = first_word(rest).0.parse::<f64>()
        {
            numbers.push(if value.abs() < 1e30 { value } else { 0.0 });
            rest = first_word(rest).1;
        }
        let column = (line.trim_end().len() - rest.len()) as u32 + 1;
        Self { name: name.into(), numbers, text: rest.into(), position: (number, column) }
    }

    /// Plane Maker writes a bare index where there is no dataref.
    pub(crate) fn dataref(&self) -> Option<&str> {
        let is_named = self.name == "DATAREF" || self.name.starts_with("SHOW_");
        (is_named && !self.text.is_empty() && !self.text.starts_with('[') && self.text != "none")
            .then_some(&self.text)
    }

    pub(crate) fn command(&self) -> Option<&str> {
        let name = self.text.split_whitespace().next();
        name.filter(|name| self.name == "COMMAND" && !name.ends_with("none"))
    }

    /// Whether it is only for Plane Maker's editor, and does nothing in flight.
    pub(crate) fn is_editor_state(&self) -> bool {
        ["LOCKED", "HIDE", "GROUP_OPEN", "COMMENT"].contains(&&*self.name)
    }
}

impl PanelItem {
    pub(crate) fn key(&self, name: &str) -> Option<&PanelKey> {
        self.keys.iter().find(|key| key.name == name)
    }

    pub(crate) fn number(&self, name: &str, default: f64) -> f64 {
        self.key(name).and_then(|key| key.numbers.first().copied()).unwrap_or(default)
    }

    /// It is empty if there is no such key.
    pub(crate) fn text(&self, name: &str) -> &str {
        self.key(name).map_or("", |key| &key.text)
    }

    /// Each input with its output and its exponent.
    pub(crate) fn key_frames(&self) -> impl Iterator<Item = [f64; 3]> {
        self.keys.iter().filter(|key| key.name == "KEY_FRAME").filter_map(|key| {
            match key.numbers[..] {
                [input, output] => Some([input, output, 1.0]),
                [input, output, exponent, ..] => Some([input, output, exponent]),
                _ => None,
            }
        })
    }

    pub(crate) fn dataref(&self) -> Option<&str> {
        self.key("DATAREF")?.dataref()
    }

    pub(crate) fn command(&self) -> Option<&str> {
        self.key("COMMAND")?.command()
    }

    /// Whether it names a picture of X-Plane's own, unless the aircraft has one of that name.
    pub(crate) fn has_stock_picture(&self) -> bool {
        self.text("IMAGE").starts_with("gen_")
    }

    pub(crate) fn is_group(&self) -> bool {
        self.kind == "GROUP"
    }

    /// Its type without `gen_`, unless only X-Plane knows how to draw it.
    pub(crate) fn generic(&self) -> Option<&str> {
        self.kind.strip_prefix("gen_")
    }

    /// All that it holds, however deeply, in the order of the file.
    pub(crate) fn descendants(&self) -> Vec<&Self> {
        self.children.iter().flat_map(|child| [vec![child], child.descendants()].concat()).collect()
    }
}

impl PanelSections {
    pub(crate) fn open(acf: &Path) -> Result<Self, Error> {
        Ok(Self::parse(text::decode(&file::read(acf)?).as_bytes()))
    }

    fn parse(file: &[u8]) -> Self {
        let start = memchr::memmem::find(file, b"PANEL_2D_BEGIN")
            .or(memchr::memmem::find(file, b"PANEL_3D_BEGIN"));
        let Some(start) = start else { return Self::default() };
        let first_line = text::LineCursor::new(file).line_at(start);
        let panels = text::decode(&file[start..]);
        let lines =
            (first_line..).zip(text::lines(&panels)).filter(|(_, line)| !line.trim().is_empty());
        let lines = Vec::from_iter(lines);
        let section = |name: &str| {
            let after =
                lines.split(|(_, line)| line.trim() == format!("PANEL_{name}_BEGIN")).nth(1);
            parse_items(
                after
                    .unwrap_or_default()
                    .split(|(_, line)| line.starts_with("PANEL_"))
                    .next()
                    .unwrap_or_default(),
            )
        };
        Self { flat: section("2D"), solid: section("3D") }
    }

    /// The instruments and groups of both, in the order of the file.
    pub(crate) fn items(&self) -> Vec<&PanelItem> {
        [self.flat.descendants(), self.solid.descendants()].concat()
    }

    /// The 3-D panel serves a cockpit's surfaces, unless it is empty.
    pub(crate) fn in_use(&self) -> &PanelItem {
        if self.solid.children.is_empty() { &self.flat } else { &self.solid }
    }
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once([' ', '\t']).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

/// A key is in capitals, and so are a few of X-Plane's instruments, but an indented `POS` follows those.
fn parse_items(lines: &[(u32, &str)]) -> PanelItem {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let close = |open: &mut Vec<PanelItem>| {
        if let [.., outer, inner] = &mut open[..] {
            outer.children.push(std::mem::take(inner));
            open.pop();
        }
    };
    let mut open = vec![PanelItem { kind: "GROUP".into(), ..PanelItem::default() }];
    let mut too_deep = 0;
    for (place, &(line, written)) in lines.iter().enumerate() {
        let (kind, label) = first_word(written);
        let has_keys = lines
            .get(place + 1)
            .is_some_and(|(_, next)| indent(next) > indent(written) && first_word(next).0 == "POS");
        if !kind.ends_with("GROUP") && !has_keys && kind == kind.to_uppercase() {
            if let Some(item) = open.last_mut() {
                item.keys.push(PanelKey::parse(written, line));
            }
            continue;
        }
        if open.last().is_some_and(|item| !item.is_group()) {
            close(&mut open);
        }
        match kind {
            "END_GROUP" if too_deep > 0 => too_deep -= 1,
            "END_GROUP" => close(&mut open),
            "GROUP" if open.len() > DEEPEST => too_deep += 1,
            _ => open.push(PanelItem {
                kind: kind.into(),
                label: label.into(),
                line,
                ..PanelItem::default()
            }),
        }
    }
    while open.len() > 1 {
        close(&mut open);
    }
    open.remove(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_nest_and_have_keys_of_their_own() {
        let file = "I\r\nPANEL_2D_BEGIN\r\nPANEL_2D_END\r\nPANEL_3D_BEGIN\r\nGROUP Radios\r\n  SHOW_EQUAL 1.0 a/on\r\n  \
                    gen_LED COM 1\r\n    IMAGE 7 seg/red\r\n    DATAREF [0]\r\n\r\n  ADF ADF\r\n    POS 1 2\r\n\r\nEND_GROUP\r\n\
                    gen_needle Speed\r\n  KEY_FRAME 0 5\r\nPANEL_3D_END\r\n";
        let sections = PanelSections::parse(file.as_bytes());
        let items = sections.in_use().descendants();
        let found =
            Vec::from_iter(items.iter().map(|item| (&*item.label, item.line, item.children.len())));
        assert_eq!(found, [("Radios", 5, 2), ("COM 1", 7, 0), ("ADF", 11, 0), ("Speed", 15, 0)]);
        assert_eq!(
            (items[0].keys[0].dataref(), items[0].keys[0].position),
            (Some("a/on"), (6, 18))
        );
        assert_eq!((items[1].text("IMAGE"), items[1].keys[1].dataref()), ("7 seg/red", None));
    }
}
