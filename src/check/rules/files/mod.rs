//! Rules about files: those that are checked, and those that they name.

mod absolute_path;
mod cut_aircraft;
mod file_case;
mod missing_file;
mod missing_object;
pub(in crate::check) mod old_format;
mod texture_format;
pub(in crate::check) mod unreadable_file;
mod unused_livery_file;

use super::*;

pub(super) static RULES: &[&Rule] = &[
    &unreadable_file::RULE,
    &old_format::RULE,
    &cut_aircraft::RULE,
    &missing_file::RULE,
    &missing_object::RULE,
    &file_case::RULE,
    &absolute_path::RULE,
    &texture_format::RULE,
    &unused_livery_file::RULE,
];

fn locate(cx: &Context<'_>, argument: Argument<'_>, written: &str) -> Option<Found> {
    cx.package.finder.named_file(cx.folder(), argument.name, written)
}

fn has_texture_extension(written: &str) -> bool {
    TEXTURE_FORMATS.iter().any(|format| file::has_extension(Path::new(written), format))
}
