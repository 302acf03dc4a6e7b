//! The two kinds of font that SASL draws with: outlines, and BMFont's pictures.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::Vec2;
use ttf_parser::{Face, OutlineBuilder};

/// A `.ttf` or an `.otf`. Its lengths are in ems.
#[derive(Debug)]
pub(crate) struct OutlineFont {
    bytes: Cow<'static, [u8]>,
    /// Of the bytes, which are too many to compare for each text.
    pub(crate) checksum: u32,
}

impl PartialEq for OutlineFont {
    fn eq(&self, other: &Self) -> bool {
        self.checksum == other.checksum
    }
}

impl OutlineFont {
    pub(crate) fn new(bytes: Vec<u8>) -> Option<Self> {
        Face::parse(&bytes, 0)
            .is_ok()
            .then(|| Self { checksum: crc32fast::hash(&bytes), bytes: bytes.into() })
    }

    /// It stands in for one that is missing.
    pub(crate) fn own() -> Self {
        Self { bytes: epaint_default_fonts::HACK_REGULAR.into(), checksum: 0 }
    }

    /// Gives each letter's outline to `draw`, with where it starts and the size of its units.
    pub(crate) fn lay_out<B: OutlineBuilder + Default>(
        &self,
        text: &str,
        mut draw: impl FnMut(B, f32, f32),
    ) {
        let Ok(face) = Face::parse(&self.bytes, 0) else { return };
        let unit = f32::from(face.units_per_em()).recip();
        let mut width = 0.0;
        for letter in text.chars().filter(|letter| !letter.is_control()) {
            let glyph = face.glyph_index(letter).unwrap_or_default();
            let mut outline = B::default();
            face.outline_glyph(glyph, &mut outline);
            draw(outline, width, unit);
            width += unit * f32::from(face.glyph_hor_advance(glyph).unwrap_or(0));
        }
    }

    pub(crate) fn width(&self, text: &str) -> f32 {
        let Ok(face) = Face::parse(&self.bytes, 0) else { return 0.0 };
        let advance = |letter| face.glyph_hor_advance(face.glyph_index(letter).unwrap_or_default());
        let units: f32 = text
            .chars()
            .filter(|letter| !letter.is_control())
            .filter_map(advance)
            .map(f32::from)
            .sum();
        units / f32::from(face.units_per_em())
    }
}

/// A `.fnt` in BMFont's text form. Its lengths are in pixels.
#[derive(Debug, Default)]
pub(crate) struct BitmapFont {
    /// The file of its picture, beside the font.
    pub(crate) page: String,
    pub(crate) line_height: f32,
    pub(crate) glyphs: HashMap<u32, BitmapGlyph>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct BitmapGlyph {
    /// From the top left of the picture.
    pub(crate) corner: Vec2,
    pub(crate) size: Vec2,
    /// From the pen on the baseline to its bottom left.
    pub(crate) offset: Vec2,
    pub(crate) advance: f32,
}

impl BitmapFont {
    pub(crate) fn parse(text: &str) -> Self {
        let mut font = Self::default();
        let mut base = 0.0;
        for line in text.lines() {
            let fields = HashMap::<_, _>::from_iter(
                line.split_whitespace().filter_map(|field| field.split_once('=')),
            );
            let number = |name| {
                fields.get(name).and_then(|value| value.parse::<i32>().ok()).unwrap_or(0) as f32
            };
            match line.split_whitespace().next() {
                Some("common") => (font.line_height, base) = (number("lineHeight"), number("base")),
                Some("page") if font.page.is_empty() => {
                    font.page = line.split('"').nth(1).unwrap_or_default().into()
                }
                Some("char") => {
                    let size = Vec2::new(number("width"), number("height"));
                    let offset = Vec2::new(number("xoffset"), base - number("yoffset") - size.y);
                    let corner = Vec2::new(number("x"), number("y"));
                    font.glyphs.insert(
                        number("id") as u32,
                        BitmapGlyph { corner, size, offset, advance: number("xadvance") },
                    );
                }
                _ => {}
            }
        }
        font
    }

    pub(crate) fn glyphs_of(&self, text: &str) -> impl Iterator<Item = &BitmapGlyph> {
        text.chars().filter_map(|letter| self.glyphs.get(&letter.into()))
    }
}
