//! Where a name is published and used, and the edits that rename it.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::document::{OpenFile, line_of, range_in_line, without_lone_returns};
use crate::Error;
use crate::base::file;
use crate::base::text::{LineCursor, listed};
use crate::project::DeclaredAt;
use crate::tools::rename::{Change, Map, Options, Plan};

type Documents = IndexMap<String, OpenFile>;

/// The editor's own, if it has the file open.
fn uri_of(path: &Path, documents: &Documents) -> String {
    let real = file::in_real_folder(path);
    let open = documents.iter().find(|(_, document)| document.path == real);
    open.map_or_else(|| file::url(&real), |(uri, _)| uri.clone())
}

/// Those of a name in some lines of a file, which count from 1 and rise. Without the name, it is the start of the line.
fn locations(path: &Path, lines: &[u32], name: &str, documents: &Documents) -> Vec<Value> {
    let text = file::read_text(path).unwrap_or_default();
    let uri = uri_of(path, documents);
    let mut cursor = LineCursor::new(text.as_bytes());
    let locate = |line: &u32| {
        let number = line.saturating_sub(1);
        let (_, line) = line_of(&mut cursor, &text, number);
        let bytes = line.find(name).map_or(0..0, |start| start..start + name.len());
        json!({ "uri": uri, "range": range_in_line(number, line, bytes) })
    };
    lines.iter().map(locate).collect()
}

pub(super) fn definition(origin: &DeclaredAt, name: &str, documents: &Documents) -> Value {
    locations(&origin.path, &[origin.line], name, documents).remove(0)
}

fn plan(root: &Path, [old, new]: [&str; 2]) -> Result<Plan, Error> {
    let mut map = Map::default();
    map.add(old, new)?;
    Plan::new(&map, &[root], &Options { everywhere: true, ..Options::default() })
}

/// Each file's URI, and each of its edits as the protocol has one.
fn edits(plan: &Plan, documents: &Documents) -> Result<Vec<(String, Vec<Value>)>, Error> {
    let mut files = Vec::new();
    for (path, edits) in plan.edits() {
        let text = file::read_text(path)?;
        let [mut counter, mut cursor] = [(); 2].map(|()| LineCursor::new(text.as_bytes()));
        let edits = edits.iter().map(|edit| {
            let number = counter.line_at(edit.range.start) - 1;
            let (start, line) = line_of(&mut cursor, &text, number);
            let range =
                range_in_line(number, line, edit.range.start - start..edit.range.end - start);
            json!({ "range": range, "newText": edit.replacement })
        });
        files.push((uri_of(path, documents), edits.collect()));
    }
    Ok(files)
}

/// The uses of a name are all that a rename would change, or would list as left.
pub(super) fn references(root: &Path, name: &str, documents: &Documents) -> Result<Value, Error> {
    let other = format!("other/{name}");
    let plan = plan(root, [name, &other])?;
    let mut found = Vec::new();
    for (uri, edits) in edits(&plan, documents)? {
        found.extend(edits.iter().map(|edit| json!({ "uri": uri, "range": edit["range"] })));
    }
    for left in [&plan.unchanged, &plan.built] {
        for in_file in
            left.chunk_by(|a, b| a.path == b.path).filter(|left| !left[0].path.ends_with(".xpl"))
        {
            let lines = Vec::from_iter(in_file.iter().map(|left| left.line));
            found.extend(locations(in_file[0].path.as_ref(), &lines, name, documents));
        }
    }
    Ok(found.into())
}

/// The edits, and a warning of the uses that they leave. It is refused where `rename --everywhere` would refuse to write.
pub(super) fn renaming(
    root: &Path,
    names: [&str; 2],
    documents: &Documents,
) -> Result<(Value, Option<String>), Error> {
    let plan = plan(root, names)?;
    if let Some(Change { path, line, old, .. }) = plan.cut_off.first() {
        let cause = format!(
            "`{old}` cannot be renamed here, and would be cut off from its new name; change it by hand first"
        );
        return Err(Error::invalid(cause).at_line(*line).in_file(path.as_ref()));
    }
    plan.require_harmless()?;
    for (path, _) in plan.edits() {
        let text = file::read_text(path)?;
        if without_lone_returns(&text) != text {
            let cause = "editors count the lines of this file differently, since it has a lone CR; open it, or use `objanim rename`";
            return Err(Error::invalid(cause).in_file(path));
        }
    }
    let changes = edits(&plan, documents)?.into_iter().map(|(uri, edits)| (uri, edits.into()));
    let left = plan.unchanged.iter().chain(&plan.built).filter(|change| change.new.is_none());
    let left = Vec::from_iter(left.map(|change| format!("{}:{}", change.path, change.line)));
    let warning =
        format!("The rename leaves these, so look at them by hand: {}", listed(left.iter()));
    Ok((
        json!({ "changes": serde_json::Map::from_iter(changes) }),
        (!left.is_empty()).then_some(warning),
    ))
}
