//! What plays a baked character in X-Plane: a `sam.xml`, an XLua module or a text plugin.

use std::fmt::Write;
use std::path::Path;

use toml_writer::ToTomlValue;

use super::picks::Pick;
use crate::base::{file, text};
use crate::formats::sam;
use crate::formats::toml_file::Toml;
use crate::obj8::{Edit, SourceText};
use crate::project::gate::{Fence, Fingerprint, Gate, OutputKind, Staged, mark};
use crate::sim::plugin::TextPlugin;
use crate::{Error, ErrorKind};

/// The seed of the mark in each `<dataref>` that is written into a `sam.xml`.
const SAM_SEED: &str = "dataref";

/// A dataref that goes over its range, again and again.
pub(super) struct Driver<'a> {
    pub(super) dataref: &'a str,
    pub(super) range: [f64; 2],
    pub(super) picks: &'a [Pick],
    /// The picks' values for each variant, and its length in seconds.
    pub(super) variants: Vec<(&'a [f64], f64)>,
}

impl Driver<'_> {
    /// The kind of file goes by the extension of its path.
    pub(super) fn stage(
        &self,
        path: &Path,
        gate: &Gate,
        left_out: &mut Vec<String>,
    ) -> Result<Staged, Error> {
        if file::has_extension(path, "xml") {
            return self.stage_sam(path, gate, &self.sam_element(left_out));
        }
        let toml = Toml { path, text: self.text_plugin() };
        let plugin = TextPlugin::from_toml(&toml)?;
        let text = if file::has_extension(path, "lua") { plugin.to_xlua()? } else { toml.text };
        gate.stage(path, OutputKind::Plugin, text.into())
    }

    /// A pack has one `sam.xml` for all that moves, so the element joins whatever is there.
    fn stage_sam(&self, path: &Path, gate: &Gate, element: &str) -> Result<Staged, Error> {
        if file::size(path).unwrap_or(0) == 0 {
            let list = format!("<scenery>\n  <datarefs>\n    {element}\n  </datarefs>\n</scenery>");
            let text = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{list}\n");
            return gate.stage(path, OutputKind::Sam, text.into());
        }
        let old = file::read(path)?;
        let source = SourceText::new(&old);
        let place = sam::place_of_dataref(source.text(), self.dataref)
            .map_err(|error| error.into_usage().in_file(path))?;
        let (range, mut replacement) = match place {
            sam::Insertion::Defined(range) => {
                if !gate.is_forced() && !mark::is_intact(&source.bytes()[range.clone()], SAM_SEED) {
                    let cause = format!("{} is defined here already", text::quote(self.dataref));
                    let line = text::line_at(source.text(), range.start);
                    return Err(Error::new(ErrorKind::Exists, cause).at_line(line).in_file(path));
                }
                (range, element.to_owned())
            }
            sam::Insertion::Free { range, around: [before, after] } => {
                (range, format!("{before}\n    {element}{after}"))
            }
        };
        if source.text().contains("\r\n") {
            replacement = replacement.replace('\n', "\r\n");
        }
        let new =
            source.apply(&[Edit { range, replacement }]).map_err(|error| error.in_file(path))?;
        Fence::around(&[path]).stage(path, Fingerprint::of(&old), &new)
    }

    fn sam_element(&self, left_out: &mut Vec<String>) -> String {
        let seconds = self.variants.iter().map(|&(_, seconds)| seconds).fold(0.0, f64::max);
        if !self.picks.is_empty() {
            left_out.push(format!(
                "In sam.xml, the datarefs of --pick; it plays every variant in {seconds} s"
            ));
        }
        let name = quick_xml::escape::escape(self.dataref);
        let [from, to] = self.range;
        let mut element = Vec::from(format!(
            r#"<dataref name="{name}" autoplay="true"> <!-- {} -->
      <animation t="0" v="{from}"/>
      <animation t="{seconds}" v="{to}"/>
    </dataref>"#,
            mark::BLANK
        ));
        mark::seal(&mut element, mark::MARKUP, SAM_SEED);
        String::from_utf8_lossy(&element).into()
    }

    /// It publishes the picks that are in its namespace, for something else to write.
    fn text_plugin(&self) -> String {
        let namespace = self.dataref.split('/').next().unwrap_or_default();
        let mut text = format!("namespace = {}\n", namespace.to_toml_value());
        let mut add = |name: &str, keys: String| {
            _ = write!(text, "\n[dataref.{}]\n{keys}\n", name.to_toml_value())
        };
        for pick in self.picks.iter().filter(|pick| crate::dataref::is_under(&pick.name, namespace))
        {
            add(&pick.name, format!("value = {}", pick.values[0]));
        }
        let [rate, phase] = ["rate", "phase"].map(|suffix| format!("{}_{suffix}", self.dataref));
        add(&rate, self.rate());
        add(&phase, format!("integrate = {}\nwrap = 1", rate.to_toml_value()));
        let [from, to] = self.range;
        add(
            self.dataref,
            format!("lookup = {}\nkeys = [[0, {from}], [1, {to}]]", phase.to_toml_value()),
        );
        text
    }

    /// Passes a second, by the first pick. A key beyond each end stops the table from extrapolating.
    fn rate(&self) -> String {
        let Some(pick) = self.picks.first() else {
            return format!("value = {}", self.variants[0].1.recip());
        };
        let mut keys = Vec::from_iter(
            self.variants.iter().map(|&(values, seconds)| [values[0], seconds.recip()]),
        );
        keys.dedup_by_key(|key| key[0]);
        let first = keys[0];
        let last = keys[keys.len() - 1];
        keys.insert(0, [first[0] - 1.0, first[1]]);
        keys.push([last[0] + 1.0, last[1]]);
        format!("lookup = {}\nkeys = {keys:?}", pick.name.to_toml_value())
    }
}
