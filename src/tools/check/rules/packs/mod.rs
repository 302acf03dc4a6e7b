//! Rules about a pack as a whole: its libraries, its unused files, its tiles and its jetways.

mod jetway_out_of_reach;
mod misnamed_tile;
mod missing_library;
mod needed_library;
mod placed_twice;
mod reversed_jetway_limits;
mod skipped_pack_line;
mod skipped_sam_entry;
mod stray_jetway;
mod unused_file;

use super::*;
use crate::formats::scenery::dsf::Tile;
use crate::project::libraries::{is_default_library, library_of};
use crate::scene::airport::Airport;

pub(super) static RULES: &[&Rule] = &[
    &needed_library::RULE,
    &missing_library::RULE,
    &unused_file::RULE,
    &skipped_pack_line::RULE,
    &skipped_sam_entry::RULE,
    &misnamed_tile::RULE,
    &placed_twice::RULE,
    &reversed_jetway_limits::RULE,
    &stray_jetway::RULE,
    &jetway_out_of_reach::RULE,
];
