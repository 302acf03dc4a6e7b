//! Keeps a page's pictures of the panel and of the windows up to date. Only the tiles that have changed
//! are drawn and sent.
//!
//! A large panel on which much moves takes too long to draw. It is then sent with fewer pixels, until
//! drawing has been quick for a while.

use std::sync::Arc;
use std::time::{Duration, Instant};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use serde::Serialize;

use crate::drawing::Rasteriser;
use crate::scene::panel::{Area, Displays, PANEL, TileHashes};
use crate::sim::DisplaySnapshot;

/// The panel is halved once its patches have taken longer than this so many times in a row.
const SLOW: (Duration, u32) = (Duration::from_millis(30), 3);
/// It is doubled again after so long a time in which they have never taken as much as this.
const QUICK: (Duration, Duration) = (Duration::from_secs(3), Duration::from_millis(6));
/// The fewest pixels along its longer side.
const SMALLEST_SIDE: u32 = 1024;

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
    /// The size in which it is sent.
    sent_size: [u32; 2],
}

/// A PNG that follows in the binary message, with its length after it.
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
    #[serde(skip)]
    reduction: u32,
}

/// What one page has of the displays.
#[derive(Default)]
pub(super) struct DisplayPainter {
    rasteriser: Rasteriser,
    sent: Arc<DrawnDisplays>,
    /// The panel as it was when its glow was last sent.
    sent_glow: TileHashes,
    unpainted: Vec<DisplayPatch>,
    /// How often the panel's sides are halved.
    halvings: u32,
    slow_answers: u32,
    /// When drawing was last not quick.
    busy_at: Option<Instant>,
}

impl DisplayPainter {
    fn reduction(&self, display: &str) -> u32 {
        if display == PANEL { 1 << self.halvings } else { 1 }
    }

    pub(super) fn infos(&self, now: &DrawnDisplays) -> Vec<DisplayInfo> {
        let mut infos = Vec::new();
        for (name, list) in &now.lists {
            let sent_size = (list.size / self.reduction(name)).into();
            infos.push(DisplayInfo { name: name.clone(), size: list.size.into(), sent_size });
        }
        infos
    }

    /// The patches that bring the page up to date. [`paint`](Self::paint) makes their pixels.
    pub(super) fn plan(&mut self, now: Arc<DrawnDisplays>, wants_glow: bool) -> Vec<DisplayPatch> {
        let earlier = std::mem::replace(&mut self.sent, Arc::clone(&now));
        let none = TileHashes::default();
        self.unpainted.clear();
        for (display, name) in now.lists.keys().enumerate() {
            let [tiles, sent] =
                [&now, &earlier].map(|drawn| drawn.snapshot.tiles(name).unwrap_or(&none));
            let reduction = self.reduction(name);
            let mut add = |sent: &TileHashes, is_glow| {
                for area in tiles.changed_areas(sent) {
                    let [corner, size] =
                        [area.corner, area.size].map(|pixels| pixels.as_uvec2() / reduction);
                    let rectangle =
                        [corner.x, tiles.size.y / reduction - corner.y - size.y, size.x, size.y];
                    if size.min_element() > 0 {
                        self.unpainted.push(DisplayPatch {
                            display,
                            is_glow,
                            rectangle,
                            area,
                            reduction,
                        });
                    }
                }
            };
            add(sent, false);
            if name == PANEL && wants_glow {
                add(&self.sent_glow, true);
                self.sent_glow.clone_from(tiles);
            }
        }
        self.unpainted.clone()
    }

    /// This takes long, and needs no lock. Returns what could not be drawn.
    pub(super) fn paint(&mut self, bytes: &mut Vec<u8>) -> Vec<String> {
        let start = Instant::now();
        for DisplayPatch { display, is_glow, area, reduction, .. } in self.unpainted.drain(..) {
            let image =
                self.rasteriser.reduced(&self.sent.lists[display], area, is_glow, reduction);
            let before = bytes.len();
            // Writing to memory cannot fail.
            _ = image.write_with_encoder(PngEncoder::new_with_quality(
                &mut *bytes,
                CompressionType::Fast,
                FilterType::Sub,
            ));
            bytes.extend(((bytes.len() - before) as u32).to_le_bytes());
        }
        self.keep_pace(start.elapsed());
        self.rasteriser.problems.drain(..).map(|problem| problem.to_string()).collect()
    }

    fn keep_pace(&mut self, taken: Duration) {
        let side =
            self.sent.lists.get(PANEL).map_or(0, |list| list.size.max_element() >> self.halvings);
        self.slow_answers = if taken > SLOW.0 { self.slow_answers + 1 } else { 0 };
        if taken > QUICK.1 {
            self.busy_at = Some(Instant::now());
        }
        if self.slow_answers >= SLOW.1 && side >= 2 * SMALLEST_SIDE {
            self.halvings += 1;
        } else if self.halvings > 0 && self.busy_at.is_none_or(|time| time.elapsed() > QUICK.0) {
            self.halvings -= 1;
        } else {
            return;
        }
        (self.sent, self.sent_glow, self.slow_answers) = Default::default();
        self.busy_at = Some(Instant::now());
    }
}
