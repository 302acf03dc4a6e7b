//! The values of two `.acf` files, other than their objects and their instruments.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::difference::{Difference, Kind};
use super::lines::path_key;
use super::options::Options;
use super::other_files::old_text;
use crate::Error;
use crate::base::file;
use crate::base::text::{self, listed, quote};
use crate::formats::acf::{Aircraft, property_in};

/// Plane Maker keeps its numbers as floats, so saving again may change them by this part of their size.
const NOISE: f64 = 1e-6;
/// A table with more changes than this is told as one.
const FEW: usize = 4;

/// The old value and the new, each with its line.
type PropertyPair<'a> = [Option<(&'a str, u32)>; 2];

/// The slots of objects, and the lines that are no properties, count only if `has_look` is set.
pub(super) fn compare(
    aircraft: &[Aircraft; 2],
    options: &Options,
    has_look: bool,
) -> Result<Vec<Difference>, Error> {
    let texts = [old_text(&aircraft[0].path, options)?, file::read_text(&aircraft[1].path)?];
    if texts[0] == texts[1] {
        return Ok(Vec::new());
    }
    let mut values = BTreeMap::<&str, PropertyPair<'_>>::new();
    let mut other_lines = [Vec::new(), Vec::new()];
    for (side, text) in texts.iter().enumerate() {
        for (line, number) in text::lines(text).map(str::trim).zip(1..) {
            if let Some((key, value)) = property_in(line) {
                values.entry(key).or_default()[side] = Some((value, number));
            } else if !line.is_empty() && number > 1 {
                other_lines[side].push((line, number));
            }
        }
    }
    values.retain(|key, pair| differ(key, pair));
    let (slots, values): (Vec<_>, Vec<_>) =
        values.into_iter().partition(|(key, _)| key.starts_with("_obja/"));

    let mut tables = IndexMap::<_, Vec<_>>::new();
    for (key, pair) in values {
        tables.entry(table_of(key)).or_default().push((key, pair));
    }
    let mut differences = Vec::new();
    for (table, changes) in tables {
        if changes.len() <= FEW {
            differences.extend(
                changes
                    .iter()
                    .map(|change| difference(Kind::Property, &[*change], in_words(change))),
            );
        } else {
            let message = format!(
                "{} values of {} differ; {}",
                changes.len(),
                quote(&table),
                in_words(&changes[0])
            );
            differences.push(difference(Kind::Property, &changes, message));
        }
    }
    if has_look && !slots.is_empty() {
        let message =
            format!("these properties differ: {}", listed(slots.iter().map(|(key, _)| quote(key))));
        differences.push(difference(Kind::Appearance, &slots, message));
    } else if has_look {
        differences.extend(first_other_line(other_lines));
    }
    Ok(differences)
}

fn differ(key: &str, pair: &PropertyPair<'_>) -> bool {
    let [Some((old, _)), Some((new, _))] = pair else { return true };
    match (old.parse::<f64>(), new.parse::<f64>()) {
        _ if old == new => false,
        _ if key.ends_with("_file_stl") => path_key(old) != path_key(new),
        (Ok(old), Ok(new)) if old.is_finite() && new.is_finite() => {
            (old - new).abs() > NOISE * old.abs()
        }
        _ => true,
    }
}

/// A key with `*` for each of its indices.
fn table_of(key: &str) -> String {
    let is_index = |part: &str| part.split(',').all(|index| index.parse::<u32>().is_ok());
    Vec::from_iter(key.split('/').map(|part| if is_index(part) { "*" } else { part })).join("/")
}

fn in_words((key, pair): &(&str, PropertyPair<'_>)) -> String {
    let shown = |(value, _): (&str, u32)| {
        value.parse().map_or(quote(value), |number: f32| number.to_string())
    };
    match pair.map(|value| value.map(shown)) {
        [Some(old), Some(new)] => format!("{} was {old}, and is now {new}", quote(key)),
        [Some(old), None] => format!("{} was {old}, and is gone", quote(key)),
        [None, new] => format!("{} is new, and is {}", quote(key), new.unwrap_or_default()),
    }
}

fn difference(kind: Kind, changes: &[(&str, PropertyPair<'_>)], message: String) -> Difference {
    let lines =
        [0, 1].map(|side| changes.iter().filter_map(|(_, pair)| Some(pair[side]?.1)).collect());
    Difference::new(kind, lines, message)
}

fn first_other_line([old, new]: [Vec<(&str, u32)>; 2]) -> Option<Difference> {
    let differs = |&at: &usize| old.get(at).map(|line| line.0) != new.get(at).map(|line| line.0);
    let at = (0..old.len().max(new.len())).find(differs)?;
    let lines = [old, new].map(|lines| Vec::from_iter(lines.get(at).map(|line| line.1)));
    Some(Difference::new(
        Kind::Appearance,
        lines,
        "its panel or its header differs from here on".into(),
    ))
}
