//! Lists of datarefs and commands: the simulator's own, and those that add-ons keep.

use std::path::Path;
use std::sync::OnceLock;

use indexmap::IndexMap;

use super::{Access, NameParts, Type};
use crate::Error;
use crate::base::file;
use crate::base::file::table::{Row, SEPARATORS, Table, TableContent};
use crate::base::spelling::Speller;

/// Names, each with what is known of it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Catalogue {
    entries: IndexMap<Box<str>, CatalogueEntry>,
    speller: OnceLock<Speller>,
}

/// What is known of a name. An add-on's list or script may tell little.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct CatalogueEntry {
    pub(crate) ty: Option<Type>,
    pub(crate) access: Option<Access>,
    /// The columns after the writable flag, as written: units, description and status. A command has only a description.
    pub(crate) details: Box<str>,
}

impl CatalogueEntry {
    pub(crate) fn units(&self) -> &str {
        self.details.split('\t').next().unwrap_or_default()
    }

    pub(crate) fn description(&self) -> &str {
        self.details.split('\t').nth(1).unwrap_or_default()
    }

    /// `replaced` or `deprecated`, if it is.
    pub(crate) fn status(&self) -> Option<&'static str> {
        self.details.split('\t').skip(2).find_map(|column| {
            let is = |status: &str| column.trim_start().starts_with(status);
            is("REPLACED").then_some("replaced").or(is("DEPRECATED").then_some("deprecated"))
        })
    }
}

impl Catalogue {
    /// Reads `DataRefs.txt`, `Commands.txt`, or any table with a name in its first column. A type may
    /// follow the name, and then `y` or `n` for writable.
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let mut table =
            Table::open(path, TableContent::DescribedNames).map_err(|error| error.in_file(path))?;
        let mut entries = IndexMap::with_capacity(file::text_size(path)? as usize / 80);
        let mut row = Row::default();
        let mut columns = Vec::new();
        while table.read(&mut row).map_err(|error| error.in_file(path))? {
            row.join_into(&mut columns);
            if let Some((name, entry)) = entry(&String::from_utf8_lossy(&columns)) {
                entries.entry(name).or_insert(entry);
            }
        }
        Ok(Self { entries, speller: OnceLock::new() })
    }

    /// Adds a name, unless it is there already.
    pub(crate) fn insert(&mut self, name: &str, entry: CatalogueEntry) {
        self.speller.take();
        self.entries.entry(name.into()).or_insert(entry);
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &CatalogueEntry)> {
        self.entries.iter().map(|(name, entry)| (&**name, entry))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&CatalogueEntry> {
        self.entries.get(name)
    }

    /// The entry that a word in an object names, and the index that it adds.
    pub(crate) fn resolve(&self, word: &str) -> Option<(&CatalogueEntry, Option<u32>)> {
        self.find(word).map(|(_, entry, index)| (entry, index))
    }

    /// The same, after the entry's name. The whole word is tried first, since some scalars have
    /// brackets in their names. Without an index, it may be the scalar that ends in `[0]`.
    pub(crate) fn find(&self, word: &str) -> Option<(&str, &CatalogueEntry, Option<u32>)> {
        let get = |name: &str, index| {
            self.entries.get_key_value(name).map(|(name, entry)| (&**name, entry, index))
        };
        get(word, None).or_else(|| match NameParts::parse(word) {
            NameParts::Dataref { base, index: None } => get(&format!("{base}[0]"), None),
            NameParts::Dataref { base, index } => get(base, index),
            _ => None,
        })
    }

    /// The name that the description of a replaced dataref gives, in full or as a sibling.
    pub(crate) fn successor(&self, name: &str, entry: &CatalogueEntry) -> Option<String> {
        let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
        let words = entry.description().split(|c: char| !c.is_alphanumeric() && !"_/".contains(c));
        let mut names = words
            .filter(|word| word.contains(['_', '/']))
            .flat_map(|word| [word.into(), format!("{folder}{word}")]);
        names.find(|name| self.get(name).is_some_and(|entry| entry.status().is_none()))
    }

    /// The names that end as this one does, after their last slash.
    pub(crate) fn with_leaf_of(&self, name: &str) -> impl Iterator<Item = &str> {
        let leaf = name.rfind('/').map(|slash| name[slash..].to_owned());
        self.iter()
            .map(|(name, _)| name)
            .filter(move |name| leaf.as_ref().is_some_and(|leaf| name.ends_with(leaf)))
    }

    pub(crate) fn speller(&self) -> &Speller {
        self.speller.get_or_init(|| self.entries.keys().map(|name| &**name).collect())
    }
}

fn entry(columns: &str) -> Option<(Box<str>, CatalogueEntry)> {
    let (name, after_name) = first_word(columns);
    if !name.contains('/') || name.starts_with(['#', '-']) || name.starts_with("//") {
        return None;
    }
    // The type and the flag may come in either order, and a type that is mistyped loses only itself.
    let (second, rest) = first_word(after_name);
    let (third, details) = first_word(rest);
    let ty = Type::parse(second).or(access_of(second).and_then(|_| Type::parse(third)));
    let access = access_of(second).or(access_of(third));
    let details = match (ty, access) {
        (Some(_), Some(_)) => details.trim_end().into(),
        (None, None) => format!("\t{}", after_name.trim()).into(),
        _ => Box::default(),
    };
    Some((name.into(), CatalogueEntry { ty, access, details }))
}

fn access_of(flag: &str) -> Option<Access> {
    match flag {
        "y" => Some(Access::Writable),
        "n" => Some(Access::ReadOnly),
        _ => None,
    }
}

/// In a list that is typed by hand, one cell may hold the name, the type and the flag.
fn first_word(columns: &str) -> (&str, &str) {
    let columns = columns.trim_start_matches(' ');
    let (word, rest) = columns
        .split_once(|letter| letter == ' ' || SEPARATORS.contains(&letter))
        .unwrap_or((columns, ""));
    (word.trim_matches('"'), rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_types_flags_and_status() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "2 1208 Wed\r\rsim/a\tfloat[56][10]\tn\t\tOld\tREPLACED - use b\rsim/b[1]\tint\ty\tratio\r\
             sim/c\tbyte[]\ty\r\"acme/d\";double;a note\racme/e   Opens the door\racme/g n int\racme/h flaot n\r# acme/f";
        std::fs::write(&file, text).unwrap();
        let list = Catalogue::open(file.path()).unwrap();
        let types: Vec<_> =
            list.iter().map(|(name, entry)| (name, entry.ty, entry.access)).collect();
        let expected = [
            ("sim/a", Some(Type::FloatArray(560)), Some(Access::ReadOnly)),
            ("sim/b[1]", Some(Type::Int), Some(Access::Writable)),
            ("sim/c", Some(Type::Bytes), Some(Access::Writable)),
            ("acme/d", Some(Type::Double), None),
            ("acme/e", None, None),
            ("acme/g", Some(Type::Int), Some(Access::ReadOnly)),
            ("acme/h", None, Some(Access::ReadOnly)),
        ];
        assert_eq!(types, expected);
        let (old, index) = list.resolve("sim/a[3]").unwrap();
        assert_eq!((old.status(), old.description(), index), (Some("replaced"), "Old", Some(3)));
        assert_eq!(
            list.resolve("sim/b[1]").map(|(description, index)| (description.units(), index)),
            Some(("ratio", None))
        );
    }
}
