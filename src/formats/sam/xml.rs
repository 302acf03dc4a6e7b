//! The elements of an XML file. openSAM's parser takes much that the standard forbids, such as a bare `&`.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};

use crate::Error;
use crate::base::text::LineCursor;

pub(super) struct Element {
    pub(super) name: String,
    pub(super) depth: usize,
    pub(super) line: u32,
    /// In the text, with its end tag.
    pub(super) range: Range<usize>,
    /// Where its start tag ends.
    pub(super) content_start: usize,
    attributes: Vec<(String, String)>,
}

impl Element {
    /// It is 0 if it is absent.
    pub(super) fn number(&self, attribute: &str) -> f64 {
        leading_number(self.get(attribute).unwrap_or_default().trim())
    }

    /// What is misread without a word: one of these names in another letter case, or its number with a decimal comma.
    pub(super) fn slips(&self, known: &'static str) -> impl Iterator<Item = String> {
        let names = self.attributes.iter().map(|(name, value)| (name, value.as_str()));
        names.chain([(&self.name, "")]).filter_map(|(name, value)| {
            let meant = known.split(' ').find(|known| known.eq_ignore_ascii_case(name))?;
            if meant != name {
                return Some(format!("`{name}` is not read, since it must be spelt `{meant}`"));
            }
            let has_comma = meant != "name"
                && value.contains(',')
                && value.replace(',', ".").parse::<f64>().is_ok();
            has_comma
                .then(|| format!("`{name}` is read only up to its decimal comma; write a point"))
        })
    }

    pub(super) fn flag(&self, attribute: &str) -> bool {
        self.get(attribute).is_some_and(|flag| flag.starts_with(['1', 't', 'T', 'y', 'Y']))
    }

    pub(super) fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == attribute).map(|(_, value)| value.as_str())
    }
}

/// Each child of this name of the first element, as a list that starts with that child.
pub(super) fn children<'a>(
    elements: &'a [Element],
    name: &'a str,
) -> impl Iterator<Item = &'a [Element]> {
    let depth = elements.first().map_or(0, |parent| parent.depth) + 1;
    let inside = (1..elements.len()).take_while(move |&index| elements[index].depth >= depth);
    inside
        .map(|index| &elements[index..])
        .filter(move |child| child[0].depth == depth && child[0].name == name)
}

/// In file order.
pub(super) fn elements(xml: &str) -> Result<Vec<Element>, Error> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut cursor = LineCursor::new(xml.as_bytes());
    reader.config_mut().allow_dangling_amp = true;
    let mut elements: Vec<Element> = Vec::new();
    // The places among them of those whose end tags are still to come.
    let mut open = Vec::new();
    loop {
        let start = (reader.buffer_position() as usize).min(xml.len());
        let line = cursor.line_at(start);
        let malformed = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!(
                "this is not well-formed XML: {}",
                cause.to_string().trim_start_matches("ill-formed document: ")
            ))
            .at_line(line)
        };
        let event = reader.read_event().map_err(|error| malformed(&error))?;
        let end = reader.buffer_position() as usize;
        let depth = open.len();
        let element = |tag: &BytesStart<'_>| {
            let mut attributes = Vec::new();
            for attribute in tag.attributes().with_checks(false) {
                let attribute = attribute.map_err(|error| malformed(&error))?;
                let value = quick_xml::escape::unescape(&attribute.value)
                    .map_or(attribute.value.to_string(), String::from);
                attributes.push((attribute.key.0.to_owned(), value));
            }
            let name = tag.name().0.into();
            let range = start..end;
            Ok::<_, Error>(Element { name, depth, line, range, content_start: end, attributes })
        };
        match event {
            Event::Empty(tag) => elements.push(element(&tag)?),
            Event::Start(tag) => {
                open.push(elements.len());
                elements.push(element(&tag)?);
            }
            Event::End(_) => {
                if let Some(index) = open.pop() {
                    elements[index].range.end = end;
                }
            }
            Event::Eof if depth > 0 => return Err(malformed(&"the file ends inside an element")),
            Event::Eof => return Ok(elements),
            _ => {}
        }
    }
}

/// The number that a text starts with, or 0.
fn leading_number(text: &str) -> f64 {
    let digits =
        nom::number::complete::recognize_float::<_, ()>(text).map_or("", |(_, digits)| digits);
    digits.parse().ok().filter(|number: &f64| number.is_finite()).unwrap_or(0.0)
}
