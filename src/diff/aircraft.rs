//! How two aircraft hold their objects.

use super::{Difference, Kind};
use crate::project::{Aircraft, Attachment};
use crate::text::rounded;

pub(super) fn file_key(attachment: &Attachment) -> String {
    attachment.file.to_lowercase().replace(['\\', ':'], "/")
}

/// Which slot an object is in makes no difference.
pub(super) fn attachments(aircraft: [&Aircraft; 2], tolerance: f32) -> Vec<Difference> {
    let is_same = |a: &Attachment, b: &Attachment| {
        file_key(a) == file_key(b)
            && a.is_cockpit == b.is_cockpit
            && a.hidden_by.as_ref().map(|it| &it.0) == b.hidden_by.as_ref().map(|it| &it.0)
            && a.offset.distance(b.offset) <= tolerance.into()
            && a.angles.abs_diff_eq(b.angles, 0.005)
    };
    let [mut old, mut new] = aircraft.map(|it| Vec::from_iter(&it.attachments));
    old.retain(|a| new.iter().position(|b| is_same(a, b)).map(|at| new.remove(at)).is_none());
    let lone =
        [(0, old, "no longer"), (1, new, "now")].into_iter().flat_map(|(side, all, when)| {
            all.into_iter().map(move |it| {
                let [offset, angles] = [it.offset, it.angles]
                    .map(|it| it.to_array().map(|it| rounded(it, 4)).join(" "));
                let hidden = it
                    .hidden_by
                    .as_ref()
                    .map(|it| format!(", hidden by {}", it.0))
                    .unwrap_or_default();
                let mut lines = [Vec::new(), Vec::new()];
                lines[side].push(it.position.0);
                let role = if it.is_cockpit { " as the cockpit" } else { "" };
                Difference::new(
                    Kind::Attachment,
                    lines,
                    format!(
                        "`{}` is {when} attached{role} at {offset} m, turned {angles}{hidden}",
                        it.file
                    ),
                )
            })
        });
    lone.collect()
}
