//! How two `.acf` files differ.

use super::difference::{Difference, Kind};
use super::lines::path_key;
use super::options::Options;
use crate::Error;
use crate::base::text::rounded;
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
    for was in old {
        let same_file = new.iter().position(|is| file_key(is) == file_key(was));
        differences.push(match same_file {
            Some(index) => changed(was, new.remove(index)),
            None => on_one_side(was, 0, "no longer"),
        });
    }
    differences.extend(new.into_iter().map(|is| on_one_side(is, 1, "now")));
    differences.extend(super::instruments::compare(&aircraft, options)?);
    let has_look = options.appearance && differences.is_empty();
    differences.extend(super::properties::compare(&aircraft, options, has_look)?);
    Ok(differences)
}

fn changed(was: &Attachment, is: &Attachment) -> Difference {
    let message =
        format!("`{}` was attached{}, and is now attached{}", is.file, describe(was), describe(is));
    Difference::new(Kind::Attachment, [vec![was.position.0], vec![is.position.0]], message)
}

fn on_one_side(attachment: &Attachment, side: usize, when: &str) -> Difference {
    let message = format!("`{}` is {when} attached{}", attachment.file, describe(attachment));
    Difference::on_one_side(Kind::Attachment, side, attachment.position.0, message)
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
