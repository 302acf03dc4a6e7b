//! The datarefs that a `sam.xml` file defines for the SAM and openSAM scenery plugins.

use std::path::Path;

use crate::{Error, file, text};

#[derive(Debug, Clone)]
pub(crate) struct Dataref {
    pub(crate) name: String,
    pub(crate) line: u32,
    /// It loops by itself, rather than waiting for the user.
    autoplay: bool,
    /// Seconds, and the value then.
    pub(crate) keys: Vec<(f64, f64)>,
}

impl Dataref {
    /// The seconds after which it starts again, if it loops by itself.
    pub(crate) fn period(&self) -> Option<f64> {
        let last = self.keys.iter().map(|key| key.0).fold(0.0, f64::max);
        (self.autoplay && last > 0.0).then_some(last)
    }
}

pub(crate) fn is_sam(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("sam.xml"))
}

pub(crate) fn read(path: &Path) -> Result<Vec<Dataref>, Error> {
    parse(&file::read_text(path)?).map_err(|error| error.in_file(path))
}

fn parse(xml: &str) -> Result<Vec<Dataref>, Error> {
    // A blank line before `<?xml` is common in files edited by hand, and the plugins allow it.
    let blank = xml.len() - xml.trim_start().len();
    let document = roxmltree::Document::parse(&xml[blank..]).map_err(|error| {
        let line = text::line_at(xml, blank) + error.pos().row - 1;
        Error::invalid(format!("this is not well-formed XML: {error}")).at_line(line)
    })?;
    let mut cursor = text::LineCursor::new(xml.as_bytes());
    let datarefs = document.descendants().filter(|node| node.has_tag_name("dataref"));
    let datarefs = datarefs.map(|node| {
        let line = cursor.line_at(blank + node.range().start);
        let missing = |node: roxmltree::Node<'_, '_>, what: &str| {
            let message = format!("`<{}>` needs {what}", node.tag_name().name());
            Error::invalid(message).at_line(text::line_at(xml, blank + node.range().start))
        };
        let keys = node.children().filter(|key| key.has_tag_name("animation")).map(|key| {
            let number = |name| {
                let number = key.attribute(name).and_then(|text| text.trim().parse::<f64>().ok());
                number
                    .filter(|it| it.is_finite())
                    .ok_or_else(|| missing(key, &format!("a number in `{name}`")))
            };
            Ok((number("t")?, number("v")?))
        });
        Ok(Dataref {
            name: node.attribute("name").ok_or_else(|| missing(node, "a `name`"))?.trim().into(),
            line,
            autoplay: node
                .attribute("autoplay")
                .is_some_and(|it| it.trim().eq_ignore_ascii_case("true")),
            keys: keys.collect::<Result<_, Error>>()?,
        })
    });
    datarefs.collect()
}
