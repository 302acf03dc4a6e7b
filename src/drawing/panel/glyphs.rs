//! Draws a text from the outlines of a font's glyphs.

use tiny_skia as skia;

use crate::formats::font::OutlineFont;

/// `transform` is from ems to the canvas's pixels.
pub(crate) fn fill_text(
    canvas: &mut skia::Pixmap,
    font: &OutlineFont,
    text: &str,
    paint: &skia::Paint<'_>,
    transform: skia::Transform,
) {
    font.lay_out(text, |GlyphPath(outline), start, unit| {
        if let Some(path) = outline.finish() {
            let placed = transform.pre_translate(start, 0.0).pre_scale(unit, unit);
            canvas.fill_path(&path, paint, skia::FillRule::Winding, placed, None);
        }
    });
}

#[derive(Default)]
struct GlyphPath(skia::PathBuilder);

impl ttf_parser::OutlineBuilder for GlyphPath {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
