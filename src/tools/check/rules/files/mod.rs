//! Rules about files: those that are checked, and those that they name.

mod absolute_path;
pub(in crate::tools::check) mod broken_test;
mod cut_aircraft;
mod cut_texture;
mod file_case;
mod missing_file;
mod missing_object;
pub(in crate::tools::check) mod old_format;
mod texture_format;
pub(in crate::tools::check) mod unreadable_file;
mod unused_livery_file;
pub(in crate::tools::check) mod utf16_file;

use super::*;
use crate::formats::texture_header::TextureHeader;
use crate::project::plain;

pub(super) static RULES: &[&Rule] = &[
    &unreadable_file::RULE,
    &old_format::RULE,
    &utf16_file::RULE,
    &cut_aircraft::RULE,
    &missing_file::RULE,
    &missing_object::RULE,
    &file_case::RULE,
    &absolute_path::RULE,
    &texture_format::RULE,
    &cut_texture::RULE,
    &unused_livery_file::RULE,
    &broken_test::RULE,
];

/// Whether a path starts at a root or a drive. The names in X-Plane's own library may start with `/`.
fn is_from_root(link: &FileLink) -> bool {
    is_absolute(&link.written)
        && !(link.written.starts_with('/')
            && matches!(link.kind, LinkKind::Asset | LinkKind::Placed))
}

/// Each texture that is there.
fn textures<'a>(cx: &'a LinkContext<'_>) -> impl Iterator<Item = (&'a FileLink, &'a Path)> {
    cx.links.iter().filter_map(|(link, target)| match target {
        Resolved::File(found) if link.is_texture() && !is_from_root(link) => {
            Some((link, found.path.as_path()))
        }
        _ => None,
    })
}

fn file_name(path: &Path) -> String {
    quote(&path.file_name().unwrap_or_default().to_string_lossy())
}
