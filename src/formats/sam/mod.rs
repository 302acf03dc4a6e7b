//! The datarefs and the jetways that a `sam.xml` file defines, read as openSAM reads them.

mod jetway;
mod xml;

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

pub(crate) use self::jetway::{JetwayModel, SamJetway};
use self::xml::{Element, children, elements};
use crate::Error;
use crate::anim::Track;
use crate::base::file;
use crate::base::text::quote;

/// The datarefs that the library of openSAM defines for every pack.
const LIBRARY_DATAREFS: &str = "sam/library/";

/// Those of elements and of attributes that matter to animations and jetways.
const NAMES: &str = "datarefs dataref animation jetways jetway name autoplay randomize_phase t v latitude longitude heading \
    height wheelPos cabinPos cabinLength minRot1 maxRot1 minRot2 maxRot2 minRot3 maxRot3 minExtent maxExtent forDoorLocation";

#[derive(Debug, Clone)]
pub(crate) struct SamDataref {
    pub(crate) name: String,
    pub(crate) line: u32,
    /// It loops by itself, rather than waiting for the user.
    autoplay: bool,
    /// Each placement is at another point of the loop.
    pub(crate) has_own_phases: bool,
    /// Seconds, and the value then.
    pub(crate) keys: Vec<(f64, f64)>,
}

#[derive(Debug, Default)]
pub(crate) struct Sam {
    pub(crate) datarefs: Vec<SamDataref>,
    pub(crate) jetways: Vec<SamJetway>,
    /// The jetways of a library, by their ids.
    pub(crate) models: Vec<(String, JetwayModel)>,
    /// What openSAM would skip or misread, each with its line.
    pub(crate) mistakes: Vec<(u32, String)>,
}

impl SamDataref {
    /// Its value by the time. One that does not loop waits for a click in SAM's own window, so it stays at its first key.
    pub(crate) fn track(&self) -> Track {
        let track = Track::new(self.keys.iter().copied());
        match self.period() {
            Some(period) => track.looped(period),
            None => Track::new(track.keys().first().copied()),
        }
    }

    /// The seconds after which it starts again, if it loops by itself.
    pub(crate) fn period(&self) -> Option<f64> {
        self.keys.last().map(|key| key.0).filter(|&last| self.autoplay && last > 0.0)
    }
}

pub(crate) fn is_sam(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("sam.xml"))
}

pub(crate) fn read(path: &Path) -> Result<Sam, Error> {
    let elements = elements(&file::read_text(path)?).map_err(|error| error.in_file(path))?;
    let mut sam = Sam::default();
    let sets = elements.iter().filter(|element| element.name == "set");
    sam.models.extend(sets.filter_map(|set| Some((set.get("id")?.into(), JetwayModel::read(set)))));
    if elements.first().is_some_and(|root| root.name == "libraryjetwayconfiguration") {
        return Ok(sam);
    }
    let scenery = scenery(&elements).map_err(|error| error.in_file(path))?;
    // Only the first list of each kind counts.
    let entries = |list: &'static str, entry: &'static str| {
        let list = children(scenery, list).next().unwrap_or_default();
        children(list, entry)
    };
    let mut names = HashSet::new();
    for entry in entries("datarefs", "dataref") {
        match entry[0].get("name") {
            None => sam
                .mistakes
                .push((entry[0].line, "this `<dataref>` has no `name`, so it is skipped".into())),
            Some(name) if names.insert(name) => sam.add_dataref(name, entry),
            Some(name) => sam.mistakes.push((
                entry[0].line,
                format!("{} is defined already, so this one is skipped", quote(name)),
            )),
        }
    }
    let mut skip = |entry: &Element, cause: String| {
        sam.mistakes.push((entry.line, format!("{cause}, so this {} is skipped", entry.name)));
    };
    let mut instances = HashSet::new();
    for instance in entries("objects", "instance").map(|entry| &entry[0]) {
        match instance.get("id") {
            Some(id) => _ = instances.insert(id),
            None => skip(instance, "it has no `id`".into()),
        }
    }
    for checkbox in entries("gui", "checkbox").map(|entry| &entry[0]) {
        let [instance, dataref] =
            ["instance", "dataref"].map(|name| checkbox.get(name).unwrap_or_default());
        if !instances.contains(instance) {
            skip(checkbox, format!("no `<instance>` has the id {}", quote(instance)));
        } else if !names.contains(dataref) && !dataref.starts_with(LIBRARY_DATAREFS) {
            skip(checkbox, format!("no `<dataref>` here has the name {}", quote(dataref)));
        }
    }
    for jetway in entries("jetways", "jetway").map(|entry| &entry[0]) {
        let limits = [("latitude", 85.0), ("longitude", 180.0)];
        match limits.iter().find(|(name, limit)| jetway.number(name).abs() > *limit) {
            Some((name, limit)) => {
                skip(
                    jetway,
                    format!("its {name} of {} is not within ±{limit}", jetway.number(name)),
                );
            }
            None => sam.jetways.push(SamJetway::read(jetway)),
        }
    }
    for element in &elements {
        sam.mistakes.extend(element.slips(NAMES).map(|cause| (element.line, cause)));
    }
    sam.mistakes.sort_by_key(|(line, _)| *line);
    Ok(sam)
}

/// The elements from `<scenery>` on.
fn scenery(elements: &[Element]) -> Result<&[Element], Error> {
    let start = elements.iter().position(|element| element.depth == 0 && element.name == "scenery");
    Ok(&elements[start.ok_or_else(|| Error::invalid("it has no `<scenery>` element"))?..])
}

/// Where a `<dataref>` belongs in the text of a `sam.xml`.
pub(crate) enum Insertion {
    /// The element that has its name already.
    Defined(Range<usize>),
    /// The text to replace with it, and what must go before and after it.
    Free { range: Range<usize>, around: [String; 2] },
}

pub(crate) fn place_of_dataref(xml: &str, name: &str) -> Result<Insertion, Error> {
    let elements = elements(xml)?;
    let scenery = scenery(&elements)?;
    let list = children(scenery, "datarefs").next();
    for entry in children(list.unwrap_or_default(), "dataref") {
        if entry[0].get("name") == Some(name) {
            return Ok(Insertion::Defined(entry[0].range.clone()));
        }
    }
    let parent = &list.unwrap_or(scenery)[0];
    let mut around = match list {
        Some(_) => [String::new(), String::new()],
        None => ["\n  <datarefs>".into(), "\n  </datarefs>".into()],
    };
    let mut range = parent.content_start..parent.content_start;
    // A tag that closes itself must be opened.
    if parent.content_start == parent.range.end {
        range.start -= "/>".len();
        around = [format!(">{}", around[0]), format!("{}\n</{}>", around[1], parent.name)];
    }
    Ok(Insertion::Free { range, around })
}

impl Sam {
    fn add_dataref(&mut self, name: &str, entry: &[Element]) {
        let mut keys: Vec<(f64, f64)> = Vec::new();
        for key in children(entry, "animation").map(|key| &key[0]) {
            let [time, value] = ["t", "v"].map(|attribute| {
                let written = key.get(attribute).unwrap_or_default().trim();
                let number = key.number(attribute);
                if written.parse() != Ok(number) {
                    self.mistakes.push((
                        key.line,
                        format!("`{attribute}` is {}, which is read as {number}", quote(written)),
                    ));
                }
                number
            });
            match keys.last_mut() {
                Some(last) if last.0 == time => last.1 = value,
                Some(last) if last.0 > time => {
                    self.mistakes
                        .push((key.line, "this key is earlier than the one before it".into()));
                    keys.push((time, value));
                }
                _ => keys.push((time, value)),
            }
        }
        self.datarefs.push(SamDataref {
            name: name.into(),
            line: entry[0].line,
            autoplay: entry[0].flag("autoplay"),
            has_own_phases: entry[0].flag("randomize_phase"),
            keys,
        });
    }
}
