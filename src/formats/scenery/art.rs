//! What a `.pol`, `.lin`, `.str`, `.agp` or `.fac` file puts on the ground. X-Plane calls these art assets.

use glam::DVec2;

use super::numbers;
use crate::formats::word_file::{self, Word};

/// From the lowest to the highest. Objects have these words too.
pub(crate) const LAYER_GROUPS: &str = "terrain beaches unpaved_taxiways unpaved_runways shoulders \
    taxiways runways markings airports roads objects light_objects cars blended";
pub(crate) const SURFACES: &str =
    "water concrete asphalt grass dirt gravel lakebed snow shoulder blastpad smooth object";

/// The place of a group among the [`LAYER_GROUPS`], and an offset from that.
pub(crate) type GroundLevel = (usize, i32);

pub(crate) fn level(group: &str, offset: i32) -> Option<GroundLevel> {
    Some((LAYER_GROUPS.split(' ').position(|known| known.eq_ignore_ascii_case(group))?, offset))
}

#[derive(Debug, Clone)]
pub(crate) struct Art {
    /// As it is written.
    pub(crate) texture: Option<String>,
    /// The metres that the texture covers.
    pub(crate) scale: DVec2,
    pub(crate) level: Option<GroundLevel>,
    /// Of a line: for each strip its left edge, its centre and its right edge, as parts of the texture's width.
    pub(crate) strips: Vec<[f64; 3]>,
    /// Whether a facade is closed.
    pub(crate) is_ring: bool,
    /// The names of the objects of a string or an `.agp`.
    pub(crate) objects: Vec<String>,
    /// What an `.agp` places. A string places one after the other.
    pub(crate) parts: Vec<ArtPart>,
    /// The corners of the ground tile of an `.agp`: each in metres right and ahead, and in the texture.
    pub(crate) tile: Option<[[DVec2; 2]; 4]>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ArtPart {
    /// Its place among the objects.
    pub(crate) object: usize,
    /// In metres right and ahead.
    pub(crate) offset: DVec2,
    pub(crate) height: f64,
    /// In degrees clockwise.
    pub(crate) heading: f64,
}

/// What is needed only while a file is read.
#[derive(Default)]
struct ArtMeasures {
    /// The texture in the units of the file's lines, and in metres.
    pixels: DVec2,
    metres: DVec2,
    tile: [DVec2; 2],
    tiles: usize,
    anchor: Option<DVec2>,
    quarter_turns: f64,
    hides_tile: bool,
    string_offset: f64,
}

impl Art {
    pub(crate) fn read(file: &str, extension: &str) -> Self {
        let mut art = Self {
            texture: None,
            scale: DVec2::splat(100.0),
            level: None,
            strips: Vec::new(),
            is_ring: true,
            objects: Vec::new(),
            parts: Vec::new(),
            tile: None,
        };
        let mut measures = ArtMeasures { pixels: DVec2::splat(1024.0), ..ArtMeasures::default() };
        for line in word_file::lines(file) {
            art.add_line(&line[0].text, &line[1..], extension, &mut measures);
        }
        for strip in &mut art.strips {
            *strip = strip.map(|pixel| pixel / measures.pixels.x);
        }
        if extension == "agp" {
            art.measure_tile(&measures);
        } else {
            for part in &mut art.parts {
                part.offset.x = measures.string_offset;
            }
        }
        art
    }

    fn add_line(
        &mut self,
        keyword: &str,
        words: &[Word],
        extension: &str,
        measures: &mut ArtMeasures,
    ) -> Option<()> {
        let path = |place: usize| Some(words.get(place)?.text.clone());
        let size = || numbers(words).map(DVec2::from).filter(|size| size.min_element() > 0.0);
        let number = || numbers(words).map(|[number]| number);
        match keyword {
            "TEXTURE" | "TEXTURE_NOWRAP" if self.texture.is_none() => self.texture = path(0),
            "SCALE" => self.scale = size()?,
            "LAYER_GROUP" => {
                let [offset] = numbers(words.get(1..)?).unwrap_or_default();
                self.level = level(&words.first()?.text, offset as i32);
            }
            "S_OFFSET" => self.strips.push(numbers(words.get(1..)?)?),
            "TEX_WIDTH" => measures.pixels.x = number().filter(|&pixels| pixels > 0.0)?,
            "RING" => self.is_ring = number()? != 0.0,
            "OFFSET" => measures.string_offset = number()?,
            "OBJECT" if extension == "str" => {
                // X-Plane picks a heading between the two at random.
                let ([least, most], name) = (numbers(words)?, path(2)?);
                let object = self.objects.len();
                let heading = least.midpoint(most);
                self.parts.push(ArtPart { object, heading, ..ArtPart::default() });
                self.objects.push(name);
            }
            "OBJECT" => self.objects.push(path(0)?),
            "TEXTURE_SCALE" => measures.pixels = size()?,
            "TEXTURE_WIDTH" => measures.metres.x = number()?,
            "TEXTURE_HEIGHT" => measures.metres.y = number()?,
            "HIDE_TILES" => measures.hides_tile = true,
            // X-Plane picks one of several tiles at random, so the first will do.
            "TILE" => {
                measures.tiles += 1;
                let [left, bottom, right, top] = numbers(words).filter(|_| measures.tiles == 1)?;
                measures.tile = [DVec2::new(left, bottom), DVec2::new(right, top)];
            }
            _ if measures.tiles != 1 => {}
            "ROTATION" => measures.quarter_turns = number()?,
            "ANCHOR_PT" => measures.anchor = Some(numbers(words)?.into()),
            "OBJ_DRAPED" | "OBJ_GRADED" | "OBJ_SCRAPER" | "OBJ_DELTA" => {
                let [x, y, heading, height, object] = match keyword {
                    "OBJ_DELTA" => numbers(words)?,
                    _ => numbers(words)
                        .map(|[x, y, heading, object]| [x, y, heading, 0.0, object])?,
                };
                let object = object as usize;
                let offset = DVec2::new(x, y);
                if object < self.objects.len() {
                    self.parts.push(ArtPart { object, offset, height, heading });
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Turns the pixels of an `.agp` into metres from its anchor.
    fn measure_tile(&mut self, measures: &ArtMeasures) {
        let ArtMeasures { pixels, metres, tile: [low, high], quarter_turns, .. } = *measures;
        let width = metres.x / pixels.x;
        let pixel = DVec2::new(width, if metres.y > 0.0 { metres.y / pixels.y } else { width });
        let anchor = measures.anchor.unwrap_or(low.midpoint(high));
        let turn = DVec2::from_angle((-90.0 * quarter_turns).to_radians());
        let from_anchor = |point: DVec2| turn.rotate((point - anchor) * pixel);
        for part in &mut self.parts {
            part.offset = from_anchor(part.offset);
            part.heading += 90.0 * quarter_turns;
        }
        if measures.tiles > 0 && !measures.hides_tile {
            let corners = [low, low.with_x(high.x), high, low.with_y(high.y)];
            self.tile = Some(corners.map(|corner| [from_anchor(corner), corner / pixels]));
        }
    }
}
