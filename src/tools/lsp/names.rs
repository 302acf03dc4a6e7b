//! Completes and describes the names of datarefs and commands.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};

use super::document::NameAtCursor;
use crate::dataref::{Access, CatalogueEntry};
use crate::tools::check::OpenPackage;

/// The editor asks again as more is typed.
const MOST_COMPLETIONS: usize = 200;

/// Such as `float[8], read-only, ratio`.
fn summary(entry: &CatalogueEntry, is_command: bool) -> String {
    let kind =
        entry.ty.map_or(if is_command { "command" } else { "dataref" }.into(), |ty| ty.to_string());
    let access = entry
        .access
        .map(|access| if access == Access::Writable { "writable" } else { "read-only" });
    let words = [Some(&*kind), access, Some(entry.units()), entry.status()];
    Vec::from_iter(words.into_iter().flatten().filter(|word| !word.is_empty())).join(", ")
}

/// The names that start with what is typed come first, and then those that hold it.
pub(super) fn completions(package: &OpenPackage, word: &NameAtCursor) -> Value {
    let typed = word.typed.to_lowercase();
    if !word.is_in_place || typed.starts_with(|letter: char| !letter.is_alphabetic()) {
        return Value::Null;
    }
    let mut seen = HashSet::new();
    let found = package.names(word.is_command).filter(|(name, _)| seen.insert(*name));
    let mut found =
        Vec::from_iter(found.filter_map(|(name, entry)| {
            Some((name.to_lowercase().find(&typed)? > 0, name, entry))
        }));
    found.sort_by_key(|(is_inside, ..)| *is_inside);
    let items = found.iter().take(MOST_COMPLETIONS).map(|(_, name, entry)| {
        let edit = json!({ "range": word.range, "newText": name });
        json!({ "label": name, "detail": summary(entry, word.is_command), "documentation": entry.description(), "textEdit": edit })
    });
    json!({ "isIncomplete": found.len() > MOST_COMPLETIONS, "items": Vec::from_iter(items) })
}

/// It is plain text, since the descriptions come from files.
pub(super) fn description(package: &OpenPackage, word: &NameAtCursor, root: &Path) -> Value {
    let look_up = |is_command| Some((package.entry(&word.name, is_command)?, is_command));
    let mut lines = Vec::new();
    if let Some((entry, is_command)) =
        look_up(word.is_command).or_else(|| look_up(!word.is_command))
    {
        lines.extend([
            format!("{}: {}", word.name, summary(entry, is_command)),
            entry.description().into(),
        ]);
    }
    if let Some(origin) = package.origin(&word.name) {
        let verb = if lines.is_empty() { "It may be built" } else { "It is published" };
        lines.push(format!(
            "{verb} at {}:{}.",
            origin.path.strip_prefix(root).unwrap_or(&origin.path).display(),
            origin.line
        ));
    }
    lines.retain(|line| !line.is_empty());
    if lines.is_empty() {
        return Value::Null;
    }
    json!({ "contents": { "kind": "plaintext", "value": lines.join("\n") }, "range": word.range })
}
