//! Which names become which.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::Error;
use crate::base::file;
use crate::base::file::table::{Row, SEPARATORS, Table, TableContent};
use crate::base::text::quote;
use crate::dataref::without_cmnd;
use crate::dataref::{NameParts, split_index};

/// Each old name, element or namespace with its new one. All act at once, so two may swap.
#[derive(Debug, Clone, Default)]
pub struct Map {
    rules: IndexMap<String, String>,
    /// The file that it was read from, which a rename leaves alone.
    pub(super) path: Option<PathBuf>,
}

/// The same for every way to write one element.
pub(super) fn element(name: &str) -> String {
    match NameParts::parse(name) {
        NameParts::Dataref { base, index } => format!("{base}[{}]", index.unwrap_or(0)),
        _ => name.into(),
    }
}

/// The columns of the old and the new names, if a row holds their headings.
fn name_columns(cells: &[String]) -> Result<Option<[usize; 2]>, Error> {
    if cells.iter().any(|cell| cell.contains('/')) {
        return Ok(None);
    }
    let old = column_headed(cells, ["old", "from", "before", "source"]);
    let new = column_headed(cells, ["new", "to", "after", "target"]);
    match (&old[..], &new[..]) {
        ([], _) | (_, []) => Ok(None),
        (&[old], &[new]) => Ok(Some([old, new])),
        _ => Err(Error::invalid(
            "several columns may hold the old or the new names; head the right ones `old` and `new`",
        )),
    }
}

/// The columns that fit one of `headings` best. `New` and `New name` fit better than `New file`, and
/// an earlier heading better than a later one.
fn column_headed(cells: &[String], headings: [&str; 4]) -> Vec<usize> {
    let rank = |cell: &String| {
        let cell = cell.to_lowercase();
        let mut words = cell.split([' ', '_', '-']);
        let first_word = words.next()?;
        let heading = headings.iter().position(|heading| *heading == first_word)?;
        let is_about_names =
            words.all(|word| ["name", "dataref", "command"].contains(&word.trim_end_matches('s')));
        Some((!is_about_names, heading))
    };
    let best = cells.iter().filter_map(rank).min();
    (0..cells.len()).filter(|&column| best.is_some() && rank(&cells[column]) == best).collect()
}

/// A list that is typed by hand may change its separator from line to line.
fn cells_of(row: &Row) -> Vec<String> {
    let cells: Vec<_> = row.cells().map(String::from).collect();
    let [line] = &cells[..] else { return cells };
    let names = line.split('#').next().unwrap_or_default().split(SEPARATORS);
    names.map(|cell| cell.trim().trim_matches('"').into()).collect()
}

/// The words of some cells up to a `#` comment, without quotes and arrows.
fn words<'a>(cells: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
    let mut words = Vec::new();
    for cell in cells {
        let text = cell.split('#').next().unwrap_or_default();
        words.extend(text.split_whitespace().map(|word| word.trim_matches('"')));
        if text.len() < cell.len() {
            break;
        }
    }
    words.retain(|word| !matches!(*word, "" | "->" | "=>" | "=" | "→"));
    words
}

impl Map {
    /// Reads an old name and a new one from each line of a list or a spreadsheet's CSV.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::read(path).map_err(|error| error.in_file(path))
    }

    fn read(path: &Path) -> Result<Self, Error> {
        file::text_size(path)?;
        let mut table = Table::open(path, TableContent::Names)?;
        let mut map = Self::default();
        let mut columns = None;
        let mut row = Row::default();
        while table.read(&mut row)? {
            let cells = cells_of(&row);
            if let Some(found) = name_columns(&cells).map_err(|error| error.at_line(row.line))? {
                columns = Some(found);
                continue;
            }
            let is_comment = cells[0].starts_with('#');
            let names = match columns {
                Some(columns) if cells.len() > 1 && !is_comment => {
                    words(columns.iter().filter_map(|&column| cells.get(column)))
                }
                _ => words(&cells),
            };
            // Two cells without a `/` are names, but two words in one cell are more likely a title.
            let has_slash = names.iter().any(|name| name.contains('/'));
            let is_title = map.rules.is_empty()
                && columns.is_none()
                && !has_slash
                && (names.len(), cells.len()) != (2, 2);
            let added = match names[..] {
                _ if names.is_empty() || is_title => Ok(()),
                [old, new] => map.add(old, new),
                _ => Err(Error::invalid("write an old name and a new one on each line")),
            };
            added.map_err(|error| error.at_line(row.line))?;
        }
        if map.rules.is_empty() {
            return Err(Error::invalid("no line has an old name and a new one"));
        }
        Ok(Self { path: Some(path.into()), ..map })
    }

    /// Adds a dataref, an element of an array, a command, or a namespace, which ends in `/`.
    pub fn add(&mut self, old: &str, new: &str) -> Result<(), Error> {
        let [old, new] = [old, new].map(without_cmnd);
        for name in [old, new] {
            let is_numeric = name.trim_end_matches("cd").parse::<f64>().is_ok();
            let flaw = NameParts::flaw(name)
                .or(is_numeric.then_some("it would be read as a number"))
                .or(name.starts_with("//").then_some("`//` would start a comment"));
            if let Some(flaw) = flaw {
                return Err(Error::invalid(format!("{} cannot be a name: {flaw}", quote(name))));
            }
        }
        if new.contains(['\\', '"', '\'', '<', '>', '&']) {
            let flaw =
                "a script or an XML file would misread its quote, backslash, `<`, `>` or `&`";
            return Err(Error::invalid(format!("{} cannot be a name: {flaw}", quote(new))));
        }
        if old.ends_with('/') != new.ends_with('/') {
            return Err(Error::invalid("to rename a namespace, end both names with `/`"));
        }
        let key = if split_index(old).1.is_empty() { old.into() } else { element(old) };
        match self.rules.insert(key, new.into()) {
            Some(other) if other != new => {
                Err(Error::invalid(format!("{} is given two new names", quote(old))))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn olds(&self) -> impl Iterator<Item = &str> {
        self.rules.keys().map(String::as_str)
    }

    /// The rule for a name: that of its element, else its own, else its nearest namespace's.
    pub(super) fn rule(&self, name: &str) -> Option<(usize, &String, &String)> {
        let (base, _) = split_index(name);
        let mut namespaces = base.rmatch_indices('/').map(|(at, _)| &base[..=at]);
        self.rules
            .get_full(&element(name))
            .or_else(|| self.rules.get_full(base))
            .or_else(|| namespaces.find_map(|name| self.rules.get_full(name)))
    }

    /// What a name becomes, if it changes.
    pub(crate) fn apply(&self, name: &str) -> Result<Option<String>, String> {
        let Some((_, old, new)) = self.rule(name) else { return Ok(None) };
        let kept = if old.ends_with(']') { "" } else { &name[old.len()..] };
        if new.ends_with(']') && !kept.is_empty() {
            return Err(format!(
                "{} has an index already, so it cannot become {}",
                quote(name),
                quote(new)
            ));
        }
        Ok(Some(format!("{new}{kept}")).filter(|renamed| renamed != name))
    }
}
