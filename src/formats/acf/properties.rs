//! The `P key value` lines of an `.acf` file.

use std::collections::HashMap;
use std::path::Path;

use memchr::memmem;

use crate::Error;
use crate::base::file;
use crate::base::text::{self, LineCursor};

pub(super) struct AcfProperty {
    pub(super) key: String,
    pub(super) value: String,
    /// The line and the column of the value.
    pub(super) position: (u32, u32),
}

impl AcfProperty {
    pub(super) fn number(&self) -> Result<f64, Error> {
        let number = self.value.parse::<f64>().ok().filter(|number| number.abs() < 1e30);
        number.ok_or_else(|| {
            let name = self.key.rsplit('/').next().unwrap_or_default();
            Error::invalid(format!("`{name}` must be a number, not {}", text::quote(&self.value)))
                .at_line(self.position.0)
        })
    }
}

/// What an `.acf` says of the aircraft as a whole, of its gear and of its propellers. The default says nothing.
#[derive(Debug, Default)]
pub(crate) struct Specification(HashMap<String, String>);

impl Specification {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self::parse(text::decode(&file::read(path)?).as_bytes()))
    }

    pub(super) fn parse(file: &[u8]) -> Self {
        let general = ["acf/", "_gear/", "_prop/", "_engn/"]
            .into_iter()
            .flat_map(|table| properties(file, table));
        Self(general.map(|property| (property.key, property.value)).collect())
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub(crate) fn number(&self, key: &str) -> Option<f64> {
        self.text(key)?.parse().ok().filter(|number: &f64| number.abs() < 1e30)
    }

    /// For a number that Plane Maker leaves at 0 until it is given.
    pub(crate) fn size(&self, key: &str, default: f64) -> f64 {
        self.number(key).filter(|&number| number > 0.0).unwrap_or(default)
    }
}

fn key_and_value(after_p: &str) -> (&str, &str) {
    let (key, value) = after_p.split_once([' ', '\t']).unwrap_or((after_p, ""));
    (key, value.trim())
}

/// The key and the value, if the line is a property.
pub(crate) fn property_in(line: &str) -> Option<(&str, &str)> {
    let (first, rest) = key_and_value(line.trim());
    (first == "P").then(|| key_and_value(rest))
}

/// The properties whose keys start with `prefix`. A search for it skips the many other lines.
pub(super) fn properties<'a>(file: &'a [u8], prefix: &'a str) -> impl Iterator<Item = AcfProperty> {
    let mut cursor = LineCursor::new(file);
    memmem::find_iter(file, prefix).filter_map(move |start| {
        let near = &file[start.saturating_sub(256)..start];
        let before = &near[memchr::memrchr2(b'\n', b'\r', near)? + 1..];
        if before.trim_ascii() != b"P" {
            return None;
        }
        let line = String::from_utf8_lossy(text::split_line(&file[start..]).0);
        let (key, value) = key_and_value(&line);
        let position = (cursor.line_at(start), (before.len() + key.len() + 2) as u32);
        Some(AcfProperty { key: key.into(), value: value.into(), position })
    })
}

/// An error if the file ends inside a section, or before its first property.
pub(super) fn unfinished_section(file: &[u8]) -> Option<Error> {
    let has = |text: &str| memmem::find(file, text.as_bytes()).is_some();
    let is_open =
        |section: &&str| has(&format!("{section}_BEGIN")) && !has(&format!("{section}_END"));
    let section = ["PROPERTIES", "PANEL_2D", "PANEL_3D"].into_iter().find(is_open);
    let is_empty = || !["PROPERTIES_END", "P ", "P\t"].into_iter().any(has);
    let section = section.or_else(|| is_empty().then_some("PROPERTIES"))?;
    let last_line = LineCursor::new(file).line_at(file.trim_ascii_end().len());
    Some(
        Error::invalid(format!("the file is cut short: it ends before `{section}_END`"))
            .at_line(last_line),
    )
}
