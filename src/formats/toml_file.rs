//! TOML files that people write by hand, and the kinds of value that they share.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(crate) use super::forms::{OneOrList, PlainOr};
pub(crate) use super::spanned::Spanned;
use crate::Error;
use crate::anim::{Selector, Track};
use crate::base::spelling::Speller;
use crate::base::{file, text};
use crate::dataref::NameParts;
use crate::dataref::without_cmnd;

/// A TOML file, kept so that mistakes found after parsing can name their line.
pub(crate) struct Toml<'a> {
    pub(crate) path: &'a Path,
    pub(crate) text: String,
}

impl<'a> Toml<'a> {
    pub(crate) fn read(path: &'a Path) -> Result<Self, Error> {
        let text = file::read_text(path)?;
        // TOML has no lone CR, but editors on a Mac once wrote nothing else.
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
        Ok(Self { path, text })
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line =
                text::lines(&self.text).nth(self.line(offset) as usize - 1).unwrap_or_default();
            let hint = kind_hint(self.path).unwrap_or(toml_hint(line, error.message().trim_end()));
            self.error(offset, format!("{}{hint}", reworded(error.message())))
        })
    }

    /// Every string value in the file, with the offset just inside its opening quote, in file order.
    pub(crate) fn strings(&self) -> Vec<(String, usize)> {
        self.texts(false)
    }

    /// As [`strings`](Self::strings), with the keys too.
    pub(crate) fn keys_and_strings(&self) -> Vec<(String, usize)> {
        self.texts(true)
    }

    fn texts(&self, with_keys: bool) -> Vec<(String, usize)> {
        use toml::de::{DeTable, DeValue};
        let Ok(root) = DeTable::parse(&self.text) else { return Vec::new() };
        let root = toml::Spanned::new(0..0, DeValue::Table(root.into_inner()));
        let mut pending = vec![&root];
        let mut texts = Vec::new();
        while let Some(value) = pending.pop() {
            match value.get_ref() {
                DeValue::String(text) => texts.push((text.to_string(), value.span().start + 1)),
                DeValue::Array(items) => pending.extend(items),
                DeValue::Table(table) => {
                    pending.extend(table.values());
                    for key in table.keys().filter(|_| with_keys) {
                        let is_quoted = self.text[key.span()].starts_with(['"', '\'']);
                        texts.push((key.to_string(), key.span().start + usize::from(is_quoted)));
                    }
                }
                _ => {}
            }
        }
        texts.sort_by_key(|(_, offset)| *offset);
        texts
    }

    /// The line and the column, in characters, of an offset.
    pub(crate) fn position(&self, offset: usize) -> (u32, u32) {
        let before = self.text.get(..offset).unwrap_or_default();
        let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
        (self.line(offset), column as u32)
    }

    pub(crate) fn line(&self, offset: usize) -> u32 {
        text::line_at(&self.text, offset)
    }

    pub(crate) fn error(&self, offset: usize, message: impl Into<String>) -> Error {
        Error::invalid(message).at_line(self.line(offset)).in_file(self.path)
    }

    /// Puts an error on the line of a value. One that lies in another file keeps that place too.
    pub(crate) fn blame<T>(&self, value: &Spanned<T>, error: impl std::fmt::Display) -> Error {
        self.error(value.span().start, error.to_string())
    }

    /// A path that the file names, which is relative to the file.
    pub(crate) fn beside(&self, path: impl AsRef<Path>) -> std::path::PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path)
    }

    /// As [`beside`](Self::beside), for a name that may have Windows' separators.
    pub(crate) fn locate(&self, name: &Spanned<String>) -> std::path::PathBuf {
        self.beside(name.get_ref().replace('\\', "/"))
    }
}

pub(crate) const TEST_SUFFIX: &str = ".test.toml";

pub(crate) fn is_test_file(path: &Path) -> bool {
    file::has_extension(path, "toml")
        && path.to_string_lossy().to_lowercase().ends_with(TEST_SUFFIX)
}

/// For a file of another kind than the one that was asked for.
fn kind_hint(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "csv" => Some("; this is not TOML, and a timeline goes with --timeline"),
        "obj" | "acf" | "glb" | "gltf" | "json" => Some("; a TOML file is needed here"),
        _ => None,
    }
}

/// Names the slips that people who do not program make, which the TOML parser words obscurely.
fn toml_hint(line: &str, message: &str) -> &'static str {
    let line = line.split('#').next().unwrap_or_default().trim();
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    if line.contains(['\u{201C}', '\u{201D}', '\u{2018}', '\u{2019}']) {
        "; use straight quotes, not curly ones"
    } else if line.contains('\u{A0}') {
        "; replace the no-break space with a plain one"
    } else if value.contains(',') && value.replacen(',', ".", 1).parse::<f64>().is_ok() {
        "; write the number with a point, not a comma"
    } else if line.contains('/') && !line.contains(['"', '\'']) {
        "; put the name in double quotes"
    } else if message.ends_with("expected f64") && value.contains('/') && !value.contains('{') {
        "; in a rig, a dataref is written { dataref = \"...\" }"
    } else if value.starts_with('"') && value.contains('\\') {
        "; write paths with `/`, or in single quotes"
    } else {
        ""
    }
}

/// Serde's message in an author's words, with the nearest key in place of a long list.
fn reworded(message: &str) -> String {
    let message = message.trim_end().replace(" field `", " key `").replace("f64", "a number");
    let message = message.replace("unknown variant", "unknown choice");
    let message = message.replace("expected a sequence", "expected a list in [ ]");
    let message = match message.split_once("expected struct ") {
        Some((cause, _)) => format!("{cause}expected a table in {{ }}"),
        None => message,
    };
    let mut words = message.split('`').skip(1).step_by(2);
    let typed = words.next().filter(|_| message.starts_with("unknown"));
    let nearest =
        typed.and_then(|typed| words.collect::<Speller>().suggest(typed).map(String::from));
    match (message.split_once(", expected"), nearest) {
        (Some((cause, _)), Some(nearest)) => format!("{cause}; did you mean `{nearest}`?"),
        _ => message,
    }
}

/// Declares a number that is checked as it is read, so that the error has its line.
macro_rules! checked_number {
    ($name:ident, $is_fit:expr, $rule:literal) => {
        #[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "f64"))]
        #[serde(try_from = "f64")]
        pub(crate) struct $name(pub(crate) f64);

        impl TryFrom<f64> for $name {
            type Error = &'static str;

            fn try_from(number: f64) -> Result<Self, Self::Error> {
                let is_fit = number.is_finite() && $is_fit(number);
                is_fit.then_some(Self(number)).ok_or(concat!("the number must be ", $rule))
            }
        }
    };
}

checked_number!(Finite, |_| true, "finite");
checked_number!(Positive, |number| number > 0.0, "above 0");
checked_number!(Amount, |number| (0.0..1e9).contains(&number), "0 or more, and below a billion");
checked_number!(Fraction, |number| (0.0..=1.0).contains(&number), "from 0 to 1");

impl Amount {
    pub(crate) fn or(amount: Option<Self>, default: f64) -> f64 {
        amount.map_or(default, |amount| amount.0)
    }
}

/// `[x, y, z]`
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "Vec<f64>"))]
#[serde(try_from = "Vec<f64>")]
pub(crate) struct Xyz(pub(crate) glam::Vec3);

impl TryFrom<Vec<f64>> for Xyz {
    type Error = &'static str;

    fn try_from(numbers: Vec<f64>) -> Result<Self, Self::Error> {
        match numbers[..] {
            [x, y, z] if numbers.iter().all(|number| number.abs() < 1e9) => {
                Ok(Self(glam::dvec3(x, y, z).as_vec3()))
            }
            _ => Err("write three numbers below a billion, as in [0, 1.5, -2]"),
        }
    }
}

/// `{ dataref = "...", near = [x, y, z] }`
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a part, such as { dataref = \"acme/door\" }")]
pub(crate) struct PartName {
    pub(crate) dataref: DatarefName,
    pub(crate) near: Option<Xyz>,
    pub(crate) nth: Option<usize>,
}

impl PartName {
    pub(crate) fn selector(&self) -> Selector {
        let selector = self.nth.into_iter().fold(Selector::new(&self.dataref.0), Selector::nth);
        self.near.into_iter().fold(selector, |selector, point| selector.near(point.0))
    }
}

/// A name as an object would write it: a dataref, an element, or `CMND=` and a command.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
#[serde(try_from = "String")]
pub(crate) struct DatarefName(pub(crate) String);

impl TryFrom<String> for DatarefName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match NameParts::flaw(without_cmnd(&name)) {
            Some(flaw) => Err(format!("{} is no name: {flaw}", text::quote(&name))),
            None => Ok(Self(name)),
        }
    }
}

/// A command's name. A `CMND=` before it is dropped.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "DatarefName"))]
#[serde(from = "DatarefName")]
pub(crate) struct CommandName(pub(crate) String);

impl From<DatarefName> for CommandName {
    fn from(DatarefName(name): DatarefName) -> Self {
        Self(without_cmnd(&name).into())
    }
}

/// `[[input, output], ...]`
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "Vec<Vec<Finite>>"))]
#[serde(try_from = "Vec<Vec<Finite>>")]
pub(crate) struct KeyPairs(pub(crate) Track);

impl TryFrom<Vec<Vec<Finite>>> for KeyPairs {
    type Error = &'static str;

    fn try_from(keys: Vec<Vec<Finite>>) -> Result<Self, Self::Error> {
        if keys.is_empty() || keys.iter().any(|key| key.len() != 2) {
            return Err("keys are pairs of an input and an output, as in [[0, 0], [1, 0.5]]");
        }
        Ok(Self(Track::new(keys.iter().map(|key| (key[0].0, key[1].0)))))
    }
}

/// Reads a part's selector as `info` prints it, or in its short form `DATAREF[@X,Y,Z][#N]`.
pub(crate) fn parse_selector(written: &str) -> Result<Selector, Error> {
    if !written.trim_start().starts_with('{') {
        return written.parse();
    }
    let part = toml::de::ValueDeserializer::parse(written.trim()).and_then(PartName::deserialize);
    part.map(|part| part.selector()).map_err(|error| {
        let form = "write it as `objanim info` does, in single quotes";
        Error::invalid(format!(
            "{} is no part: {}; {form}",
            text::quote(written),
            reworded(error.message())
        ))
    })
}

/// A text as TOML has it, with its quotes.
pub(crate) fn string(text: &str) -> String {
    toml_writer::ToTomlValue::to_toml_value(&toml_writer::TomlStringBuilder::new(text).as_basic())
}
