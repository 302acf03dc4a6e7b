//! The names in files that are not objects: scripts, `.acf`, sounds, VR settings and our own files.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::map::Map;
use super::uses::{Change, Use};
use crate::base::file::{has_any_extension, has_extension};
use crate::base::text::{self, LineCursor};
use crate::dataref::split_index;
use crate::dataref::without_cmnd;
use crate::formats::lua::strings::Literal;
use crate::formats::lua::syntax::Script;
use crate::formats::timeline::Timeline;
use crate::formats::toml_file::Toml;
use crate::formats::{sam, sounds, word_file};

/// What was found in one file.
#[derive(Debug, Default)]
pub(super) struct Mentions {
    pub(super) uses: Vec<Use>,
    /// The pieces from which a script may build an old name, and what else cannot safely be changed.
    pub(super) built: Vec<Change>,
    /// The old names in a kind of file that is only searched.
    pub(super) mentions: Vec<Change>,
    /// All the strings of a script.
    pub(super) strings: Vec<String>,
}

struct Collector<'a> {
    path: &'a Path,
    cursor: LineCursor<'a>,
    found: Mentions,
}

/// `None` for a kind of file that is not understood.
pub(super) fn find(map: &Map, path: &Path, text: &str) -> Option<Mentions> {
    let file = text.as_bytes();
    let mut collector =
        Collector { path, cursor: LineCursor::new(file), found: Mentions::default() };
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    if has_extension(path, "lua") {
        let script = Script::parse(file.into());
        if script.error.is_some() {
            return None;
        }
        for literal in script.literals() {
            if is_list_of_names(literal.text) && !literal.is_path {
                collector.add_separated(file, literal.range.clone(), b" \t\r\n,;");
            } else {
                collector.add_literal(map, &literal);
            }
            collector.found.strings.push(literal.text.into());
        }
    } else if has_extension(path, "snd") {
        for name in sounds::names(text) {
            collector.add(&name.word.text, name.word.range);
        }
    } else if has_extension(path, "acf")
        || has_extension(path, "pss")
        || name.ends_with("_vrconfig.txt")
    {
        for line in word_file::lines(text).filter(|line| !is_free_text(line)) {
            // The key of a property looks like a name too.
            for word in line.iter().skip(if line[0].text == "P" { 2 } else { 1 }) {
                collector.add(&word.text, word.range.clone());
            }
        }
    } else if has_extension(path, "toml") {
        collector.add_toml(map, text)?;
    } else if sam::is_sam(path) {
        collector.add_separated(file, 0..file.len(), b"\"'");
    } else if name.starts_with("smartcopilot") && has_extension(path, "cfg") {
        collector.add_separated(file, 0..file.len(), b" \t\r\n=");
    } else if has_extension(path, "csv") {
        // A blank ends a name too, as in `acme/door step`.
        let heading = text::lines(text).nth(Timeline::heading_line(path)? as usize - 1)?;
        let start = heading.as_ptr().addr() - text.as_ptr().addr();
        collector.add_separated(file, start..start + heading.len(), b",;\t\" ");
    } else {
        return None;
    }
    Some(collector.found)
}

/// The lines of an `.acf` that name a file, or hold a description.
fn is_free_text(line: &[word_file::Word]) -> bool {
    match line {
        [first, key, rest @ ..] if first.text == "P" => {
            rest.len() != 1 || key.text.contains("file")
        }
        [first, ..] => {
            first.text.contains("IMAGE") || first.text.starts_with("gen_") || first.text == "GROUP"
        }
        [] => true,
    }
}

/// Whether a text is a file's path or a sentence, although it may start like a name.
fn is_no_name(text: &str) -> bool {
    const EXTENSIONS: [&str; 25] = [
        "bmp", "cfg", "csv", "dat", "dds", "fnt", "frag", "glb", "glsl", "gltf", "ini", "jpeg",
        "jpg", "json", "lua", "obj", "ogg", "otf", "png", "toml", "ttf", "txt", "vert", "wav",
        "xml",
    ];
    text.is_empty()
        || text.contains(char::is_whitespace)
        || has_any_extension(text.as_ref(), &EXTENSIONS)
}

fn is_list_of_names(text: &str) -> bool {
    let words = text.split([' ', '\t', '\r', '\n', ',', ';']).filter(|word| !word.is_empty());
    words.clone().count() > 1 && words.into_iter().all(|word| word.contains('/'))
}

/// Whether a script is likely to build `name` from a string that was listed as a piece. If scripts
/// also spell the name out, the rest of it must be a number or one of their `strings`.
pub(super) fn builds(piece: &str, name: &str, strings: &HashSet<String>) -> bool {
    let fixed = piece.split(['%', '[']).next().unwrap_or_default();
    let Some(rest) = name.strip_prefix(fixed).or(name.strip_suffix(fixed)) else { return false };
    let is_given = |part: &str| strings.contains(part) || part.parse::<u32>().is_ok();
    !strings.contains(name) || is_given(rest) || rest.split('/').all(is_given)
}

impl Collector<'_> {
    /// `range` starts with `written`. An index of `[*]` and a part's `@` or `#` are left as they are.
    fn add(&mut self, written: &str, range: Range<usize>) {
        let name = without_cmnd(written);
        let start = range.start + written.len() - name.len();
        let whole = name.split(['@', '#']).next().unwrap_or_default().trim_end_matches("[*]");
        if !is_no_name(whole) && whole.contains('/') {
            self.push(whole, start..range.end - (name.len() - whole.len()), false);
        }
    }

    fn push(&mut self, name: &str, range: Range<usize>, is_piece: bool) {
        let line = self.cursor.line_at(range.start);
        self.found.uses.push(Use { line, name: name.into(), is_command: None, range, is_piece });
    }

    fn list(&mut self, literal: &Literal<'_>) {
        let path = self.path.display().to_string();
        let line = self.cursor.line_at(literal.range.start);
        self.found.built.push(Change { path, line, old: literal.text.to_string(), new: None });
    }

    fn add_separated(&mut self, file: &[u8], range: Range<usize>, separators: &[u8]) {
        let mut start = range.start;
        for piece in file[range].split(|byte| separators.contains(byte)) {
            let word = piece.trim_ascii();
            let blanks = piece.len() - piece.trim_ascii_start().len();
            if !word.iter().any(|byte| b"<>".contains(byte)) {
                self.add(
                    &String::from_utf8_lossy(word),
                    start + blanks..start + blanks + word.len(),
                );
            }
            start += piece.len() + 1;
        }
    }

    /// `None` unless it is a text plugin, a rig or a test file.
    fn add_toml(&mut self, map: &Map, file: &str) -> Option<()> {
        let toml = Toml { path: self.path, text: file.into() };
        let strings = toml.keys_and_strings();
        let is_ours =
            |(key, _): &(String, usize)| ["namespace", "model", "object"].contains(&key.as_str());
        if !strings.iter().any(is_ours) {
            return None;
        }
        let mut key = "";
        for (string, start) in &strings {
            let range = *start..start + string.len();
            // A string with escapes is not where its text says.
            if file.get(range.clone()) == Some(string) {
                let namespace = format!("{}/", string.trim_end_matches('/'));
                match key {
                    "namespace" if map.rule(&namespace).is_some() => self.push(string, range, true),
                    "model" | "object" | "file" | "namespace" => {}
                    _ => self.add(string, range),
                }
            }
            key = if key == string { "" } else { string };
        }
        Some(())
    }

    fn add_literal(&mut self, map: &Map, literal: &Literal<'_>) {
        let piece = literal.fixed_start();
        let start = literal.range.start;
        if is_no_name(literal.text) || literal.is_path {
            return;
        }
        let is_open =
            literal.is_joined[1] || piece.len() < literal.text.len() || piece.ends_with('/');
        // An array's name is whole even if its index is added later.
        let array = piece.strip_suffix('[').filter(|_| is_open);
        let name = array.unwrap_or(piece);
        let is_whole = !literal.is_joined[0] && (!is_open || array.is_some());
        let rule = map.rule(without_cmnd(name));
        match rule {
            // A script names a whole array, and cannot create one element of another.
            Some((_, old, new))
                if is_whole
                    && split_index(name).1.is_empty()
                    && (old.ends_with(']') || new.ends_with(']')) =>
            {
                self.list(literal)
            }
            _ if is_whole && (rule.is_some() || !map.olds().any(|old| literal.may_build(old))) => {
                self.add(name, start..start + name.len())
            }
            // All that is built from this piece moves to the new namespace, unless a nearer rule applies.
            Some((_, old, _))
                if old.ends_with('/')
                    && !literal.is_joined[0]
                    && !map.olds().any(|other| other != old && literal.may_build(other)) =>
            {
                self.push(piece, start..start + piece.len(), true);
            }
            _ if rule.is_some() || map.olds().any(|old| literal.may_build(split_index(old).0)) => {
                self.list(literal)
            }
            _ => {}
        }
    }
}
