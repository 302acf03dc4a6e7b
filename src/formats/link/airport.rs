//! The files that a tile names, and the objects in an `apt.dat` and in the `GroundTraffic.txt` of the plugin of that name.

use super::{FileLink, LinkKind, Reading};
use crate::base::file::has_extension;
use crate::base::text;
use crate::formats::scenery::dsf::Tile;
use crate::formats::scenery::ground_traffic::GroundTraffic;
use crate::formats::word_file::{self, Word};

/// Row 1402 gives a ground vehicle its own object, and perhaps a driver. Row 1501 gives a jetway one.
pub(super) fn links(file: &str) -> Vec<FileLink> {
    let is_row = |line: &str| matches!(line.split_ascii_whitespace().next(), Some("1402" | "1501"));
    // Most files have none, and some are very large.
    if !text::lines(file).any(is_row) {
        return Vec::new();
    }
    let mut links = Vec::new();
    for row in word_file::lines(file).filter(|row| is_row(&row[0].text)) {
        for words in row[1..].split_inclusive(|word| has_extension(word.text.as_ref(), "obj")) {
            links.extend(placed(file, words));
        }
    }
    links
}

pub(super) fn ground_traffic(file: &str) -> Reading {
    let GroundTraffic { objects, mistakes, strays, .. } = GroundTraffic::read(file);
    let links = objects.iter().map(|word| FileLink::new(word, LinkKind::Placed)).collect();
    let refused =
        |(place, cause)| (place, format!("GroundTraffic refuses the whole file: {cause}"));
    Reading {
        links,
        mistakes: mistakes.into_iter().map(refused).chain(strays).collect(),
        ..Reading::default()
    }
}

/// A tile has no lines, so each is at the first.
pub(super) fn tile_links(tile: &Tile) -> Vec<FileLink> {
    let names = tile.object_names.iter().chain(&tile.polygon_names).chain(&tile.other_names);
    let names = names.filter(|name| !name.is_empty() && *name != "terrain_Water");
    names
        .map(|name| FileLink { written: name.clone(), position: (1, 1), kind: LinkKind::Placed })
        .collect()
}

fn placed(file: &str, words: &[Word]) -> Option<FileLink> {
    Some(FileLink::new(&word_file::rest(file, words)?, LinkKind::Placed))
}
