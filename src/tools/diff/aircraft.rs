//! How two `.acf` files differ.

use std::collections::BTreeMap;

use super::difference::{Difference, Kind};
use super::lines::path_key;
use super::options::Options;
use super::other_files::old_text;
use crate::Error;
use crate::base::file;
use crate::base::text::{self, listed, quote, rounded};
use crate::formats::acf::{Aircraft, Attachment};

pub(super) fn file_key(attachment: &Attachment) -> String {
    path_key(&attachment.file)
}

/// Which slot an object is in makes no difference, unless the look counts: slots draw in order.
pub(super) fn compare(
    mut aircraft: [Aircraft; 2],
    options: &Options,
) -> Result<Vec<Difference>, Error> {
    if let Some(map) = &options.map {
        for (name, _) in aircraft[0]
            .attachments
            .iter_mut()
            .filter_map(|attachment| attachment.hidden_by.as_mut())
        {
            *name = map.apply(name).map_err(Error::invalid)?.unwrap_or(name.clone());
        }
    }
    let mut old = Vec::new();
    let mut new = Vec::from_iter(&aircraft[1].attachments);
    for attachment in &aircraft[0].attachments {
        match new.iter().position(|other| is_alike(attachment, other, options.tolerance)) {
            Some(index) => _ = new.remove(index),
            None => old.push(attachment),
        }
    }

    let mut differences = Vec::new();
    for (side, attachments, when) in [(0, old, "no longer"), (1, new, "now")] {
        for attachment in attachments {
            let message =
                format!("`{}` is {when} attached{}", attachment.file, describe(attachment));
            differences.push(Difference::on_one_side(
                Kind::Attachment,
                side,
                attachment.position.0,
                message,
            ));
        }
    }
    differences.extend(super::instruments::compare(&aircraft, options)?);
    if options.appearance && differences.is_empty() {
        differences.extend(other_properties(&aircraft, options)?);
    }
    Ok(differences)
}

fn is_alike(a: &Attachment, b: &Attachment, tolerance: f32) -> bool {
    file_key(a) == file_key(b)
        && a.is_cockpit == b.is_cockpit
        && a.never_drawn_as() == b.never_drawn_as()
        && a.hidden_by.as_ref().map(|(name, _)| name) == b.hidden_by.as_ref().map(|(name, _)| name)
        && a.offset.distance(b.offset) <= tolerance.into()
        && a.angles.abs_diff_eq(b.angles, 0.005)
}

fn describe(attachment: &Attachment) -> String {
    let [offset, angles] = [attachment.offset, attachment.angles]
        .map(|vector| vector.to_array().map(|number| rounded(number, 4)).join(" "));
    let role = attachment.never_drawn_as().or(attachment.is_cockpit.then_some("the cockpit"));
    let role = role.map_or(String::new(), |role| format!(" as {role}"));
    let hidden = attachment.hidden_by.as_ref().map(|(name, _)| format!(", hidden by {name}"));
    format!("{role} at {offset} m, turned {angles}{}", hidden.unwrap_or_default())
}

/// Any property of an `.acf` may change what X-Plane shows or does.
fn other_properties(
    aircraft: &[Aircraft; 2],
    options: &Options,
) -> Result<Option<Difference>, Error> {
    let texts = [old_text(&aircraft[0].path, options)?, file::read_text(&aircraft[1].path)?];
    let mut values = BTreeMap::<&str, [Option<(&str, u32)>; 2]>::new();
    let mut other_lines = [Vec::new(), Vec::new()];
    for (side, text) in texts.iter().enumerate() {
        for (line, number) in text::lines(text).map(str::trim).zip(1..) {
            if let Some(property) = line.strip_prefix("P ") {
                let (key, value) = property.split_once(' ').unwrap_or((property, ""));
                values.entry(key).or_default()[side] = Some((value.trim(), number));
            } else if !line.is_empty() && number > 1 {
                other_lines[side].push((line, number));
            }
        }
    }
    values.retain(|key, [old, new]| match (old, new) {
        (Some((old, _)), Some((new, _))) if key.ends_with("_file_stl") => {
            path_key(old) != path_key(new)
        }
        (Some((old, _)), Some((new, _))) => {
            old != new && !old.parse::<f64>().is_ok_and(|old| new.parse() == Ok(old))
        }
        _ => true,
    });
    if values.is_empty() {
        let [old, new] = &other_lines;
        let text = |line: Option<&(&str, u32)>| line.map(|line| line.0.to_owned());
        let first =
            (0..old.len().max(new.len())).find(|&at| text(old.get(at)) != text(new.get(at)));
        return Ok(first.map(|at| {
            let lines = [old, new].map(|lines| Vec::from_iter(lines.get(at).map(|line| line.1)));
            Difference::new(
                Kind::Appearance,
                lines,
                "its panel or its header differs from here on".into(),
            )
        }));
    }
    let lines =
        [0, 1].map(|side| values.values().filter_map(|sides| Some(sides[side]?.1)).collect());
    let message =
        format!("these properties differ: {}", listed(values.keys().map(|key| quote(key))));
    Ok(Some(Difference::new(Kind::Appearance, lines, message)))
}
