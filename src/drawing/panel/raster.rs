//! Makes the pixels of a display list.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, UVec2, Vec2};
use image::RgbaImage;
use tiny_skia as skia;
use tiny_skia::Pixmap;

use crate::Error;
use crate::drawing::Texture;
use crate::scene::panel::{Area, DisplayList, DrawCommand, Figure, Glow, PanelPicture};

/// The bytes of decoded pictures that are kept.
const PICTURE_MEMORY: usize = 1 << 30;
/// The most pixels that the commands of one list may cover, counting each as often as it is covered.
const MOST_PIXELS: f32 = 2e9;

#[derive(Debug, Default)]
pub(crate) struct Rasteriser {
    /// There is none for one that cannot be read.
    pictures: HashMap<Arc<Path>, Option<Arc<Pixmap>>>,
    picture_bytes: usize,
    /// The pixels of the textures that scripts have drawn and still hold, by day or by night.
    targets: Vec<(Arc<DisplayList>, bool, Arc<Pixmap>)>,
    pixels_left: f32,
    /// Whether only what gives light is drawn in its colour, and all else in black.
    is_night: bool,
    pub(crate) problems: Vec<Error>,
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

fn skia_transform(transform: Affine2) -> skia::Transform {
    let [a, b, c, d, e, f] = transform.to_cols_array();
    skia::Transform::from_row(a, b, c, d, e, f)
}

/// Rows of pixels count downwards, and a list's heights upwards.
fn upside_down(height: f32) -> Affine2 {
    Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y * height)
}

fn path_through(points: &[Vec2]) -> Option<skia::Path> {
    let (first, mut path) = (points.first()?, skia::PathBuilder::new());
    path.move_to(first.x, first.y);
    for point in &points[1..] {
        path.line_to(point.x, point.y);
    }
    path.finish()
}

impl Rasteriser {
    pub(crate) fn whole(&mut self, list: &DisplayList, is_night: bool) -> RgbaImage {
        self.image(list, Area { corner: Vec2::ZERO, size: list.size.as_vec2() }, is_night)
    }

    /// A part of the panel, by day or as it glows at night.
    pub(crate) fn image(&mut self, list: &DisplayList, part: Area, is_night: bool) -> RgbaImage {
        (self.pixels_left, self.is_night) = (MOST_PIXELS, is_night);
        self.targets.retain(|(list, ..)| Arc::strong_count(list) > 1);
        let size = part.size.abs().as_uvec2().clamp(UVec2::ONE, UVec2::splat(16_384));
        let view = upside_down(size.y as f32) * Affine2::from_translation(-part.corner);
        let pixels = self.layer(&list.commands, view, size).map(Pixmap::take_demultiplied);
        if self.pixels_left < 0.0 {
            self.problems.push(Error::invalid(
                "the panel is drawn over too often, so the rest of it is left out",
            ));
        }
        pixels.and_then(|pixels| RgbaImage::from_raw(size.x, size.y, pixels)).unwrap_or_default()
    }

    /// `view` takes the commands to the pixels.
    fn layer(&mut self, commands: &[DrawCommand], view: Affine2, size: UVec2) -> Option<Pixmap> {
        let mut canvas = Pixmap::new(size.x, size.y)?;
        for command in commands {
            let [min, max] = command.bounds(view);
            let [min, max] = [min.floor().max(Vec2::ZERO), max.ceil().min(size.as_vec2())];
            if min.cmplt(max).all()
                && self.pixels_left >= 0.0
                && (self.is_night || command.glow != Glow::AtNight)
            {
                self.pixels_left -= (max - min).element_product();
                self.draw(&mut canvas, command, view, [min, max]);
            }
        }
        Some(canvas)
    }

    /// It touches only the pixels from `min` to `max`. What cannot be drawn is left out.
    fn draw(
        &mut self,
        canvas: &mut Pixmap,
        command: &DrawCommand,
        view: Affine2,
        [min, max]: [Vec2; 2],
    ) -> Option<()> {
        let transform = skia_transform(view * command.transform);
        let [red, green, blue, alpha] = command.colour;
        let tint =
            if self.is_night && command.glow == Glow::Never { [0; 3] } else { [red, green, blue] };
        let mut paint = skia::Paint::default();
        paint.set_color_rgba8(tint[0], tint[1], tint[2], alpha);
        match &command.figure {
            Figure::Picture(picture, part) => {
                let (pixmap, part) = self.tinted(picture, *part, tint)?;
                let to_square = part.transform().inverse() * upside_down(pixmap.height() as f32);
                let (edge, filter) = (skia::SpreadMode::Pad, skia::FilterQuality::Bilinear);
                paint.shader = skia::Pattern::new(
                    (*pixmap).as_ref(),
                    edge,
                    filter,
                    f32::from(alpha) / 255.0,
                    skia_transform(to_square),
                );
                paint.anti_alias = transform.has_skew();
                canvas.fill_rect(
                    skia::Rect::from_xywh(0.0, 0.0, 1.0, 1.0)?,
                    &paint,
                    transform,
                    None,
                );
            }
            Figure::Polygon(points) => canvas.fill_path(
                &path_through(points)?,
                &paint,
                skia::FillRule::Winding,
                transform,
                None,
            ),
            Figure::Line(points, width) => {
                let stroke = skia::Stroke { width: *width, ..skia::Stroke::default() };
                canvas.stroke_path(&path_through(points)?, &paint, &stroke, transform, None);
            }
            Figure::Text(font, text) => {
                font.lay_out(text, |GlyphPath(outline), start, unit| {
                    if let Some(path) = outline.finish() {
                        let placed = transform.pre_translate(start, 0.0).pre_scale(unit, unit);
                        canvas.fill_path(&path, &paint, skia::FillRule::Winding, placed, None);
                    }
                });
            }
            Figure::Caption(_) => {}
            Figure::Masked { mask, is_inverted, content } => {
                let (view, size) = (Affine2::from_translation(-min) * view, (max - min).as_uvec2());
                let (mut content, mask) =
                    (self.layer(content, view, size)?, self.layer(mask, view, size)?);
                let blend_mode = if *is_inverted {
                    skia::BlendMode::DestinationOut
                } else {
                    skia::BlendMode::DestinationIn
                };
                let (plain, unmoved) = (skia::PixmapPaint::default(), skia::Transform::identity());
                content.draw_pixmap(
                    0,
                    0,
                    mask.as_ref(),
                    &skia::PixmapPaint { blend_mode, ..plain },
                    unmoved,
                    None,
                );
                canvas.draw_pixmap(
                    min.x as i32,
                    min.y as i32,
                    content.as_ref(),
                    &plain,
                    unmoved,
                    None,
                );
            }
        }
        Some(())
    }

    /// Pixels that hold a part of a picture in a colour, and where that part lies in them.
    fn tinted(
        &mut self,
        picture: &PanelPicture,
        part: Area,
        tint: [u8; 3],
    ) -> Option<(Arc<Pixmap>, Area)> {
        let whole = match picture {
            PanelPicture::File(path) => self.load(path)?,
            PanelPicture::Drawn(list) => self.target(list)?,
        };
        if tint == [255; 3] {
            return Some((whole, part));
        }
        let (size, far) =
            (Vec2::new(whole.width() as f32, whole.height() as f32), part.corner + part.size);
        let min = part.corner.min(far).floor().clamp(Vec2::ZERO, size - 1.0);
        let max = part.corner.max(far).ceil().clamp(min + 1.0, size);
        let edges = [min.x, size.y - max.y, max.x, size.y - min.y].map(|edge| edge as i32);
        let mut cut =
            whole.clone_rect(skia::IntRect::from_ltrb(edges[0], edges[1], edges[2], edges[3])?)?;
        self.pixels_left -= (max - min).element_product();
        for pixel in cut.data_mut().as_chunks_mut::<4>().0 {
            for (channel, factor) in pixel.iter_mut().zip(tint) {
                *channel = (u16::from(*channel) * u16::from(factor) / 255) as u8;
            }
        }
        Some((cut.into(), Area { corner: part.corner - min, size: part.size }))
    }

    fn target(&mut self, list: &Arc<DisplayList>) -> Option<Arc<Pixmap>> {
        for (known, is_night, pixmap) in &self.targets {
            if Arc::ptr_eq(known, list) && *is_night == self.is_night {
                return Some(Arc::clone(pixmap));
            }
        }
        self.pixels_left -= list.size.as_vec2().element_product();
        let pixmap =
            Arc::new(self.layer(&list.commands, upside_down(list.size.y as f32), list.size)?);
        let kept: usize = self.targets.iter().map(|(.., pixmap)| pixmap.data().len()).sum();
        if kept < PICTURE_MEMORY / 4 {
            self.targets.push((Arc::clone(list), self.is_night, Arc::clone(&pixmap)));
        }
        Some(pixmap)
    }

    fn load(&mut self, path: &Arc<Path>) -> Option<Arc<Pixmap>> {
        if let Some(known) = self.pictures.get(path) {
            return known.clone();
        }
        let decoded = match self.picture_bytes > PICTURE_MEMORY {
            true => Err(Error::invalid("the panel's pictures take over 1 GB, so this is left out")
                .in_file(path)),
            false => Texture::File(path.to_path_buf()).decode(),
        };
        let pixmap =
            decoded.map_err(|error| self.problems.push(error)).ok().and_then(|mut image| {
                for pixel in image.pixels_mut().filter(|pixel| pixel[3] < u8::MAX) {
                    let colour = skia::ColorU8::from_rgba(pixel[0], pixel[1], pixel[2], pixel[3])
                        .premultiply();
                    pixel.0 = [colour.red(), colour.green(), colour.blue(), colour.alpha()];
                }
                self.picture_bytes += image.len();
                let size = skia::IntSize::from_wh(image.width(), image.height())?;
                Pixmap::from_vec(image.into_raw(), size).map(Arc::new)
            });
        self.pictures.entry(Arc::clone(path)).or_insert(pixmap).clone()
    }
}
