//! From an interpreter's error to a script's file, line and cause.
//!
//! The interpreter gives only text, which is read here and nowhere else. Where the sandbox falls short
//! of X-Plane, it notes the line in `limits`. That excuses an error on that line, and the use of a `nil`
//! that may follow from it.

use indexmap::IndexSet;

use crate::base::text::SourceLine;
use crate::sim::{Cause, World};
use crate::{Error, ErrorKind};

/// The most characters of a message or a printed line that are kept.
const LONGEST_LINE: usize = 1000;
const MOST_CALLERS: usize = 10;
/// A `nil` within so many lines after a file could not be read may well be that file.
const NEAR_LINES: u32 = 15;

pub(super) fn shortened(text: &str) -> &str {
    text.char_indices().nth(LONGEST_LINE).map_or(text, |(end, _)| &text[..end])
}

/// The innermost cause, and the traceback from where it was raised.
fn cause_and_traceback(error: &mlua::Error) -> (String, String) {
    match error {
        mlua::Error::CallbackError { traceback, cause } => {
            let (cause, inner) = cause_and_traceback(cause);
            (cause, inner + "\n" + traceback)
        }
        mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } => {
            let (cause, traceback) =
                message.split_once("\nstack traceback:").unwrap_or((message, ""));
            (cause.into(), traceback.into())
        }
        mlua::Error::MemoryError(_) => ("not enough memory".into(), String::new()),
        other => (other.to_string(), String::new()),
    }
}

pub(super) fn cause(error: &mlua::Error) -> String {
    cause_and_traceback(error).0
}

pub(super) fn is_out_of_memory(error: &mlua::Error) -> bool {
    cause(error) == "not enough memory"
}

/// An error at the line that is running.
pub(super) fn here(lua: &mlua::Lua, message: &str) -> mlua::Error {
    let traceback = lua.traceback(None, 0).map(|traceback| traceback.to_string_lossy());
    mlua::Error::runtime(format!("{message}\nstack traceback:\n{}", traceback.unwrap_or_default()))
}

/// Splits `chunk:line: text`.
fn place(text: &str) -> Option<(&str, u32, &str)> {
    let (chunk, rest) = text.trim_start().split_once(':')?;
    let (line, rest) = rest.split_once(':').unwrap_or((rest, ""));
    Some((chunk, line.trim_end().parse().ok()?, rest.trim_start()))
}

/// Whether an error's text may start with a place that a script should not see.
pub(super) fn has_place(text: &[u8]) -> bool {
    text.contains(&1) || text.starts_with(b"library:")
}

/// Without the place at its start, if that is in one of our own Lua files.
pub(super) fn without_our_place(text: &str) -> &str {
    match place(text) {
        Some(("library" | "xlua" | "sasl", _, message)) => message,
        _ => text,
    }
}

/// Logs an error at the innermost line that is a script's, or else in the module's file. With
/// `stopped_for`, that is told as the cause.
pub(super) fn report(
    world: &mut World,
    error: &mlua::Error,
    module: usize,
    stopped_for: Option<&str>,
) {
    let (text, traceback) = cause_and_traceback(error);
    // What fails in our own functions is told of the call in the script.
    let chunks = &world.scripts.chunks;
    let call = traceback.lines().filter_map(place).find(|(name, ..)| chunks.get(name).is_some());
    let text = match (without_our_place(&text), call) {
        (own, Some((chunk, line, _))) if own != text => format!("{chunk}:{line}: {own}"),
        _ => text,
    };
    let [text, traceback] = [text, traceback].map(|text| chunks.explain(&text));
    // A bare message such as `gear:2` only looks like a place.
    let placed =
        place(&text).filter(|(chunk, _, rest)| !rest.is_empty() || chunks.path(chunk).is_some());
    let mut message =
        shortened(stopped_for.unwrap_or(placed.map_or(&text, |(_, _, rest)| rest))).to_owned();
    // Its address would differ from run to run. Windows prints that without `0x`.
    if let Some((kind @ ("table" | "function"), address)) = message.split_once(": ")
        && u64::from_str_radix(address.trim_start_matches("0x"), 16).is_ok()
    {
        message = format!("`error` was given a {kind} rather than a message");
    }
    // An error ends a SASL component, but not the scripts that called it.
    let unwound = traceback.lines().take_while(|line| !line.contains("run_as"));
    let script_line = |text| {
        let (name, line, _) = place(text)?;
        Some(SourceLine { path: chunks.path(name)?, line })
    };
    let lines = Vec::from_iter(text.lines().take(1).chain(unwound).filter_map(script_line));
    let mut callers = IndexSet::<_>::from_iter(traceback.lines().filter_map(script_line));
    callers.retain(|caller| Some(caller) != lines.first());
    callers.truncate(MOST_CALLERS);
    let scripts = &mut world.scripts;
    let interpreter = &mut scripts.interpreters[module];
    let path = lines.first().map_or(interpreter.file.as_path().into(), |at| at.path.clone());
    world.trace.interrupted.extend(lines.iter().map(|at| at.path.clone()));
    if stopped_for.is_some() {
        world.trace.stopped.insert(path.clone());
    }

    let uses_nil =
        message.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == "nil");
    let own_limit = lines.first().and_then(|at| scripts.limits.get(at));
    let is_in_its_scripts =
        |(met, _): &(&SourceLine, _)| lines.iter().any(|at| at.path == met.path);
    let earlier_limit =
        if uses_nil { scripts.limits.iter().rfind(is_in_its_scripts) } else { None };
    let cause = match own_limit.or(earlier_limit.map(|(_, limit)| limit)) {
        _ if stopped_for.is_some() => Cause::Script,
        Some(Some(file)) => {
            message += &format!(
                "; it had tried to read `{file}`, but only the aircraft's own files can be read"
            );
            Cause::Sandbox
        }
        Some(None) if own_limit.is_some() => Cause::Sandbox,
        limit if uses_nil && (limit.is_some() || interpreter.is_cut_short) => {
            message += "; this may follow from a script that could not be run";
            Cause::Sandbox
        }
        _ => Cause::Script,
    };
    if let (Some((opened, file)), Some(at)) = (&scripts.missing_file, lines.first())
        && uses_nil
        && cause == Cause::Script
        && opened.path == at.path
        && (opened.line..opened.line + NEAR_LINES).contains(&at.line)
    {
        message += &format!("; line {} could not read `{file}`", opened.line);
    }
    interpreter.is_cut_short |= own_limit.is_some();
    let kind = if cause == Cause::Sandbox { ErrorKind::Unsupported } else { ErrorKind::Invalid };
    let mut error = Error::new(kind, message);
    if let Some(at) = lines.first() {
        error = error.at_line(at.line);
    }
    world.log.report_with_callers(cause, error.in_file(&path), callers.into_iter().collect());
}

#[cfg(test)]
mod tests {
    use crate::sim::Cause::{Sandbox, Script};
    use crate::sim::fixture::{aircraft, with_scripts};

    #[test]
    fn a_limit_of_the_sandbox_excuses_only_what_follows_from_it() {
        let array = "volts = find_dataref('sim/cockpit2/electrical/bus_volts') ";
        for (modules, causes) in [
            (&["require('ffi').C.getpid()", "no_such_function()"][..], &[Sandbox, Script][..]),
            (&["local ffi = require 'ffi' ffi.cdef 'int f();' local lib = ffi.load 'a'"], &[]),
            (&["local ok, socket = pcall(require, 'socket')\nsocket.udp()"], &[Sandbox]),
            (&["local ok = pcall(require, 'socket')\nerror('mine')"], &[Script]),
            (&["error('module `ffi` is compiled or encrypted')"], &[Script]),
            (&["x = 1LL"], &[Sandbox]),
            (&["local file = io.open('/etc/hosts')\nfile:read()"], &[Sandbox]),
            (&[&format!("{array} x = volts[1]")], &[Sandbox]),
            (&[&format!("{array} local n = 5 x = n[1]")], &[Script]),
        ] {
            let (_folder, scene) = aircraft("", modules);
            let errors = with_scripts(scene).startup.log.errors();
            assert_eq!(
                Vec::from_iter(errors.iter().map(|fault| fault.cause)),
                causes,
                "{errors:?}"
            );
        }
    }
}
