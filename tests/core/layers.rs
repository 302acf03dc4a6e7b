//! The modules use each other only as `docs/architecture.md` says.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

fn documented_layers() -> Vec<String> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Module")).skip(2);
    let rows = rows.take_while(|line| line.starts_with('|'));
    rows.map(|row| row.split('`').nth(1).unwrap().to_owned()).collect()
}

/// The lines of a file that are not comments, re-exports of released paths or unit tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {").map(str::trim);
    lines.filter(|line| !line.starts_with("//") && !line.starts_with("pub use")).collect()
}

#[test]
fn a_module_uses_only_those_above_it() {
    let layers = documented_layers();
    for entry in WalkDir::new("src") {
        let path = entry.unwrap().into_path();
        let top = Path::new(path.iter().nth(1).unwrap_or_default()).with_extension("");
        let top = top.to_str().unwrap();
        if path.extension().is_none_or(|extension| extension != "rs")
            || ["lib", "main"].contains(&top)
        {
            continue;
        }
        let rank = layers.iter().position(|layer| layer == top);
        let rank = rank.unwrap_or_else(|| panic!("the table lacks `{top}`"));
        for after in code(&path).split("crate::").skip(1) {
            let named = match after.strip_prefix('{') {
                Some(list) => list.split('}').next().unwrap(),
                None => after
                    .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .next()
                    .unwrap(),
            };
            for used in named.split(',').map(str::trim) {
                let is_below = layers[rank + 1..].iter().any(|layer| layer == used);
                assert!(!is_below, "{} uses `{used}`", path.display());
            }
        }
    }
}
