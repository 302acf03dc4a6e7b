//! Keeps a page's pictures of the panel and of the windows up to date. Only the tiles that have changed
//! are drawn and sent.

use std::sync::Arc;

use serde::Serialize;

use crate::drawing::Rasteriser;
use crate::scene::panel::{Area, Displays, PANEL, TileHashes};
use crate::sim::DisplaySnapshot;

/// The displays after one frame.
#[derive(Default)]
pub(super) struct DrawnDisplays {
    pub(super) lists: Displays,
    pub(super) snapshot: DisplaySnapshot,
}

#[derive(Clone, PartialEq, Serialize)]
pub(super) struct DisplayInfo {
    name: String,
    /// In pixels. A window that is closed has none.
    size: [u32; 2],
}

/// Pixels that follow in the binary message, as rows of RGBA from the top.
#[derive(Clone, Serialize)]
pub(super) struct DisplayPatch {
    /// Its place among the displays.
    display: usize,
    /// They are what glows on the panel at night.
    is_glow: bool,
    /// The left edge, the top edge, the width and the height.
    rectangle: [u32; 4],
    #[serde(skip)]
    area: Area,
}

/// What one page has of the displays.
#[derive(Default)]
pub(super) struct DisplayPainter {
    rasteriser: Rasteriser,
    sent: Arc<DrawnDisplays>,
    /// The panel as it was when its glow was last sent.
    sent_glow: TileHashes,
    unpainted: Vec<DisplayPatch>,
}

impl DrawnDisplays {
    pub(super) fn infos(&self) -> Vec<DisplayInfo> {
        self.lists
            .iter()
            .map(|(name, list)| DisplayInfo { name: name.clone(), size: list.size.into() })
            .collect()
    }
}

impl DisplayPainter {
    /// The patches that bring the page up to date. [`paint`](Self::paint) makes their pixels.
    pub(super) fn plan(&mut self, now: Arc<DrawnDisplays>, wants_glow: bool) -> Vec<DisplayPatch> {
        let (earlier, none) =
            (std::mem::replace(&mut self.sent, Arc::clone(&now)), TileHashes::default());
        self.unpainted.clear();
        for (display, name) in now.lists.keys().enumerate() {
            let [tiles, sent] =
                [&now, &earlier].map(|drawn| drawn.snapshot.tiles(name).unwrap_or(&none));
            let mut add = |sent: &TileHashes, is_glow| {
                for area in tiles.changed_areas(sent) {
                    let top = tiles.size.y as f32 - area.corner.y - area.size.y;
                    let rectangle =
                        [area.corner.x, top, area.size.x, area.size.y].map(|edge| edge as u32);
                    self.unpainted.push(DisplayPatch { display, is_glow, rectangle, area });
                }
            };
            add(sent, false);
            if name == PANEL && wants_glow {
                add(&self.sent_glow, true);
                self.sent_glow.clone_from(tiles);
            } else if name == PANEL && tiles.size != sent.size {
                self.sent_glow = TileHashes::default();
            }
        }
        self.unpainted.clone()
    }

    /// This takes long, and needs no lock. Returns what could not be drawn.
    pub(super) fn paint(&mut self, bytes: &mut Vec<u8>) -> Vec<String> {
        for patch in self.unpainted.drain(..) {
            bytes.extend_from_slice(&self.rasteriser.image(
                &self.sent.lists[patch.display],
                patch.area,
                patch.is_glow,
            ));
        }
        self.rasteriser.problems.drain(..).map(|problem| problem.to_string()).collect()
    }
}
