//! Turns LuaJIT source into source that Luau accepts, with every line where it was.

use std::fmt::Write;
use std::ops::Range;

use crate::project::lua_lexer::{Lexeme, is_binary, lex};
use crate::text;

/// Refuses compiled and encrypted scripts.
pub(super) fn translate(source: &[u8]) -> Result<Vec<u8>, &'static str> {
    let source = &*text::to_utf8(source);

    if is_binary(source) {
        return Err("this script is compiled or encrypted, and only source text can be run");
    }
    // Luau takes only LF for the end of a line.
    let mut source = source.to_vec();
    for at in 0..source.len() {
        if source[at] == b'\r' && source.get(at + 1) != Some(&b'\n') {
            source[at] = b'\n';
        }
    }
    if source.starts_with(b"#!") {
        source[..2].copy_from_slice(b"--");
    }

    let mut code = lex(&source);
    code.retain(|(kind, _)| *kind != Lexeme::Text);
    let code: Vec<_> = code.into_iter().map(|(_, range)| range).collect();
    let mut edits = continues(&source, &code);
    for range in code.iter().filter(|range| !source[(*range).clone()].is_ascii()) {
        edits.push((range.clone(), ascii_name(&source[range.clone()])));
    }
    edits.sort_by_key(|(range, _)| range.start);

    let (mut translated, mut copied) = (Vec::with_capacity(source.len()), 0);
    for (range, replacement) in edits {
        if range.start >= copied {
            translated.extend_from_slice(&source[copied..range.start]);
            translated.extend_from_slice(replacement.as_bytes());
            copied = range.end;
        }
    }
    translated.extend_from_slice(&source[copied..]);
    Ok(translated)
}

/// LuaJIT allows any byte beyond ASCII in a name, and Luau allows none.
fn ascii_name(name: &[u8]) -> String {
    let mut ascii = String::new();
    for &byte in name {
        match byte.is_ascii() {
            true => ascii.push(byte.into()),
            false => _ = write!(ascii, "_x{byte:02X}"),
        }
    }
    ascii
}

/// Luau has no `goto`. Nearly all of them jump to a label at the end of their loop, which is what
/// Luau's `continue` does. The others are left, to be syntax errors.
fn continues(source: &[u8], code: &[Range<usize>]) -> Vec<(Range<usize>, String)> {
    let word = |index: usize| code.get(index).map_or(&b""[..], |range| &source[range.clone()]);
    let mut edits = Vec::new();
    // The open blocks, and for each open loop the `goto`s that are directly in it.
    let (mut is_loop, mut gotos) = (Vec::new(), Vec::<Vec<usize>>::new());
    let mut expects_do = false;
    for index in 0..code.len() {
        match word(index) {
            b"for" | b"while" => expects_do = true,
            opener @ (b"do" | b"if" | b"function" | b"repeat") => {
                let opens_loop =
                    opener == b"repeat" || opener == b"do" && std::mem::take(&mut expects_do);
                is_loop.push(opens_loop);
                gotos.extend(opens_loop.then(Vec::new));
            }
            b"goto" => {
                if let Some(gotos) = gotos.last_mut() {
                    gotos.push(index);
                }
            }
            b"end" | b"until" if is_loop.pop() == Some(true) => {
                let gotos = gotos.pop().unwrap_or_default();
                let end = index - usize::from(word(index - 1) == b";");
                let ends_in_label =
                    end >= 5 && [5, 4, 2, 1].iter().all(|back| word(end - back) == b":");
                if !ends_in_label {
                    continue;
                }
                edits.extend(
                    code[end - 5..index].iter().map(|range| (range.clone(), String::new())),
                );
                for goto in gotos.into_iter().filter(|goto| word(goto + 1) == word(end - 3)) {
                    edits.push((code[goto].clone(), "do continue end".into()));
                    edits.push((code[goto + 1].clone(), String::new()));
                }
            }
            _ => {}
        }
    }
    edits
}
