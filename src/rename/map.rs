//! Which names become which.

use std::path::Path;

use indexmap::IndexMap;

use crate::dataref::{Name, split_index};
use crate::text::{self, quote};
use crate::{Error, file};

/// Each old name, element or namespace with its new one. All act at once, so two may swap.
#[derive(Debug, Default)]
pub(crate) struct Map(IndexMap<String, String>);

/// The same for every way to write one element.
pub(super) fn element(name: &str) -> String {
    match Name::parse(name) {
        Name::Dataref { base, index } => format!("{base}[{}]", index.unwrap_or(0)),
        _ => name.into(),
    }
}

fn cells(line: &str) -> Vec<&str> {
    line.split([',', ';', '\t']).map(|it| it.trim().trim_matches('"').trim()).collect()
}

/// The columns of the old and the new names, if a line holds their headings.
fn columns(line: &str) -> Option<[usize; 2]> {
    let first_word =
        |cell: &str| cell.split([' ', '_', '-']).next().unwrap_or_default().to_lowercase();
    let column =
        |words: [&str; 4]| cells(line).iter().position(|it| words.contains(&&*first_word(it)));
    let old = column(["old", "from", "before", "source"]).filter(|_| !line.contains('/'))?;
    Some([old, column(["new", "to", "after", "target"])?])
}

impl Map {
    /// Two names to a line, as a list or as a spreadsheet saves them.
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let (mut map, mut headed, text) = (Self::default(), None, file::read_text(path)?);
        for (line, number) in text::lines(&text).zip(1..) {
            let line = line.split('#').next().unwrap_or_default();
            if let Some(found) = columns(line) {
                headed = Some(found);
                continue;
            }
            let cells = cells(line);
            let mut words: Vec<_> = match headed.filter(|_| cells.len() > 1) {
                Some(columns) => columns.iter().filter_map(|&it| cells.get(it).copied()).collect(),
                None => cells
                    .iter()
                    .flat_map(|it| it.split_whitespace())
                    .map(|it| it.trim_matches('"'))
                    .collect(),
            };
            words.retain(|it| !matches!(*it, "" | "->" | "=>" | "=" | "→"));
            // Two cells without a `/` are names, but two words in one are more likely a title.
            let is_title =
                map.0.is_empty() && !line.contains('/') && (words.len(), cells.len()) != (2, 2);
            let added = match words[..] {
                _ if words.is_empty() || is_title && headed.is_none() => Ok(()),
                [old, new] => map.add(old, new),
                _ => Err(Error::invalid("write an old name and a new one on each line")),
            };
            added.map_err(|error| error.at_line(number).in_file(path))?;
        }
        if map.0.is_empty() {
            Err(Error::invalid("no line has an old name and a new one").in_file(path))
        } else {
            Ok(map)
        }
    }

    pub(crate) fn add(&mut self, old: &str, new: &str) -> Result<(), Error> {
        let [old, new] = [old, new].map(|it| it.strip_prefix("CMND=").unwrap_or(it));
        for name in [old, new] {
            let is_numeric = name.trim_end_matches("cd").parse::<f64>().is_ok();
            let flaw = Name::flaw(name)
                .or(is_numeric.then_some("it would be read as a number"))
                .or(name.starts_with("//").then_some("`//` would start a comment"));
            flaw.map_or(Ok(()), |flaw| {
                Err(Error::invalid(format!("{} cannot be a name: {flaw}", quote(name))))
            })?;
        }
        if old.ends_with('/') != new.ends_with('/') {
            return Err(Error::invalid("to rename a namespace, end both names with `/`"));
        }
        let key = if split_index(old).1.is_empty() { old.into() } else { element(old) };
        match self.0.insert(key, new.into()) {
            Some(other) if other != new => {
                Err(Error::invalid(format!("{} is given two new names", quote(old))))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn olds(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The rule for a name: that of its element, else its own, else its nearest namespace's.
    pub(super) fn rule(&self, name: &str) -> Option<(usize, &String, &String)> {
        let (base, _) = split_index(name);
        let mut namespaces = base.rmatch_indices('/').map(|(at, _)| &base[..=at]);
        self.0
            .get_full(&element(name))
            .or_else(|| self.0.get_full(base))
            .or_else(|| namespaces.find_map(|it| self.0.get_full(it)))
    }

    /// What a name becomes, if it changes.
    pub(super) fn apply(&self, name: &str) -> Result<Option<String>, String> {
        let Some((_, old, new)) = self.rule(name) else { return Ok(None) };
        let kept = if old.ends_with(']') { "" } else { &name[old.len()..] };
        if new.ends_with(']') && !kept.is_empty() {
            return Err(format!(
                "{} has an index already, so it cannot become {}",
                quote(name),
                quote(new)
            ));
        }
        Ok(Some(format!("{new}{kept}")).filter(|it| it != name))
    }
}
