//! Makes the pixels of a display list.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, UVec2, Vec2};
use image::RgbaImage;
use tiny_skia as skia;
use tiny_skia::Pixmap;

use super::fill_text;
use crate::Error;
use crate::drawing::Texture;
use crate::scene::panel::{Area, DisplayList, DrawCommand, Figure, Glow, PanelPicture};

/// The bytes of decoded pictures that are kept.
const PICTURE_MEMORY: usize = 1 << 30;
/// The most pixels that the commands of one list may cover, counting each as often as it is covered.
const MOST_PIXELS: f32 = 2e9;

#[derive(Debug, Default)]
pub(crate) struct Rasteriser {
    /// By their paths and their reductions. There is none for one that cannot be read.
    pictures: HashMap<(Arc<Path>, u32), Option<Arc<Pixmap>>>,
    reduction: u32,
    picture_bytes: usize,
    /// The pixels of the textures that scripts have drawn and still hold, by day or by night.
    targets: Vec<(Arc<DisplayList>, bool, Arc<Pixmap>)>,
    pixels_left: f32,
    /// Whether only what gives light is drawn in its colour, and all else in black.
    is_night: bool,
    pub(crate) problems: Vec<Error>,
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
    let first = points.first()?;
    let mut path = skia::PathBuilder::new();
    path.move_to(first.x, first.y);
    for point in &points[1..] {
        path.line_to(point.x, point.y);
    }
    path.finish()
}

/// The least and the greatest corner of a mask, if it is one opaque rectangle that is not turned.
fn upright_rectangle(mask: &[DrawCommand], view: Affine2) -> Option<[Vec2; 2]> {
    let [DrawCommand { figure: Figure::Polygon(points), transform, colour: [.., 255], .. }] = mask
    else {
        return None;
    };
    let [a, b, c, d] = <[Vec2; 4]>::try_from(&points[..])
        .ok()?
        .map(|point| (view * *transform).transform_point2(point));
    (a.y == b.y && b.x == c.x && c.y == d.y && d.x == a.x).then(|| [a.min(c), a.max(c)])
}

impl Rasteriser {
    pub(crate) fn whole(&mut self, list: &DisplayList, is_night: bool) -> RgbaImage {
        self.image(list, Area { corner: Vec2::ZERO, size: list.size.as_vec2() }, is_night)
    }

    /// A part of the panel, by day or as it glows at night.
    pub(crate) fn image(&mut self, list: &DisplayList, part: Area, is_night: bool) -> RgbaImage {
        self.reduced(list, part, is_night, 1)
    }

    /// Each of its pixels is `reduction` times as wide as the panel's. A reduced picture is for speed, and is not smoothed.
    pub(crate) fn reduced(
        &mut self,
        list: &DisplayList,
        part: Area,
        is_night: bool,
        reduction: u32,
    ) -> RgbaImage {
        self.targets
            .retain(|(list, ..)| Arc::strong_count(list) > 1 && reduction == self.reduction);
        (self.pixels_left, self.is_night, self.reduction) = (MOST_PIXELS, is_night, reduction);
        let size = (part.size.as_uvec2() / reduction).clamp(UVec2::ONE, UVec2::splat(16_384));
        let shrunk = Affine2::from_scale(Vec2::ONE / reduction as f32);
        let view = upside_down(size.y as f32) * shrunk * Affine2::from_translation(-part.corner);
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
        self.draw_all(&mut canvas, commands, view);
        Some(canvas)
    }

    fn draw_all(&mut self, canvas: &mut Pixmap, commands: &[DrawCommand], view: Affine2) {
        let size = UVec2::new(canvas.width(), canvas.height());
        for command in commands {
            let [min, max] = command.bounds(view);
            let [min, max] = [min.floor().max(Vec2::ZERO), max.ceil().min(size.as_vec2())];
            if min.cmplt(max).all()
                && self.pixels_left >= 0.0
                && (self.is_night || command.glow != Glow::AtNight)
            {
                self.pixels_left -= (max - min).element_product();
                self.draw(canvas, command, view, [min, max]);
            }
        }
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
                let is_plain = self.reduction > 1 || command.transform == part.transform();
                let filter = if is_plain {
                    skia::FilterQuality::Nearest
                } else {
                    skia::FilterQuality::Bilinear
                };
                paint.shader = skia::Pattern::new(
                    (*pixmap).as_ref(),
                    skia::SpreadMode::Pad,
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
            Figure::Text(font, text) => fill_text(canvas, font, text, &paint, transform),
            Figure::Caption(_) => {}
            Figure::Masked { mask, is_inverted, content } => {
                if let Some([low, high]) = upright_rectangle(mask, view).filter(|_| !is_inverted) {
                    return self.draw_clipped(
                        canvas,
                        content,
                        view,
                        [low.round().max(min), high.round().min(max)],
                    );
                }
                let view = Affine2::from_translation(-min) * view;
                let size = (max - min).as_uvec2();
                let mut content = self.layer(content, view, size)?;
                let mask = self.layer(mask, view, size)?;
                let blend_mode = if *is_inverted {
                    skia::BlendMode::DestinationOut
                } else {
                    skia::BlendMode::DestinationIn
                };
                let plain = skia::PixmapPaint::default();
                let unmoved = skia::Transform::identity();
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

    /// Draws on a copy of the pixels from `min` to `max`, and puts that back. It is far quicker than a mask.
    fn draw_clipped(
        &mut self,
        canvas: &mut Pixmap,
        content: &[DrawCommand],
        view: Affine2,
        [min, max]: [Vec2; 2],
    ) -> Option<()> {
        let [left, top, right, bottom] = [min.x, min.y, max.x, max.y].map(|edge| edge as i32);
        let mut copy = canvas.clone_rect(skia::IntRect::from_ltrb(left, top, right, bottom)?)?;
        self.draw_all(&mut copy, content, Affine2::from_translation(-min) * view);
        let width = canvas.width() as usize;
        let rows = canvas.pixels_mut().chunks_mut(width).skip(top as usize);
        for (row, drawn) in rows.zip(copy.pixels().chunks(copy.width() as usize)) {
            row[left as usize..right as usize].copy_from_slice(drawn);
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
        let (whole, reduction) = match picture {
            PanelPicture::File(path) => (self.load(path)?, self.reduction as f32),
            PanelPicture::Drawn(list) => (self.target(list)?, 1.0),
        };
        let part = Area { corner: part.corner / reduction, size: part.size / reduction };
        if tint == [255; 3] {
            return Some((whole, part));
        }
        let size = Vec2::new(whole.width() as f32, whole.height() as f32);
        let far = part.corner + part.size;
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
        let key = (Arc::clone(path), self.reduction);
        if let Some(known) = self.pictures.get(&key) {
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
                if self.reduction > 1 {
                    let [width, height] =
                        [image.width(), image.height()].map(|side| side.div_ceil(self.reduction));
                    image = image::imageops::thumbnail(&image, width, height);
                }
                self.picture_bytes += image.len();
                let size = skia::IntSize::from_wh(image.width(), image.height())?;
                Pixmap::from_vec(image.into_raw(), size).map(Arc::new)
            });
        self.pictures.entry(key).or_insert(pixmap).clone()
    }
}

#[cfg(all(test, feature = "scripts"))]
mod tests {
    use super::*;
    use crate::scene::Scene;
    use crate::scene::panel::TileHashes;
    use crate::sim::fixture::{png, with_panel, with_scripts};

    const RED: [u8; 4] = [255, 0, 0, 255];
    const GREEN: [u8; 4] = [0, 255, 0, 255];
    const BLACK: [u8; 4] = [0, 0, 0, 255];

    /// 20 pixels square. Its top half is red and its bottom half green.
    fn flag() -> Vec<u8> {
        png(20, &[[RED; 200], [GREEN; 200]].concat())
    }

    /// Each pixel is given from the bottom left.
    #[track_caller]
    fn assert_pixels(scene: &Scene, is_night: bool, pixels: &[(u32, u32, [u8; 4])]) {
        let area = Area::new([0.0, 0.0, 256.0, 256.0]);
        let image = Rasteriser::default().image(&scene.display_list(), area, is_night);
        for &(x, y, colour) in pixels {
            assert_eq!(image.get_pixel(x, 255 - y).0, colour, "at {x}, {y}");
        }
    }

    #[track_caller]
    fn assert_draws(script: &str, body: &str, pixels: &[(u32, u32, [u8; 4])]) {
        let source = format!(
            "size = {{ 1024, 1024 }} local red, flag = {{ 1, 0, 0, 1 }}, loadImage('flag.png') function draw() {body} end"
        );
        let picture = Path::new(script).with_file_name("images/flag.png");
        let (_folder, scene) =
            with_panel(&[], &[(script, source.as_bytes()), (picture.to_str().unwrap(), &flag())]);
        let mut playback = with_scripts(scene);
        playback.next_frame().unwrap();
        assert_eq!(playback.startup.log.errors(), []);
        assert_pixels(playback.scene(), false, pixels);
    }

    #[test]
    fn sasl_draws_with_transforms_clips_masks_and_targets() {
        let main = "plugins/sasl/data/modules/main.lua";
        assert_draws(
            main,
            "drawRotatedTexture(flag, 90, 0, 0, 100, 100)",
            &[(90, 50, RED), (10, 50, GREEN)],
        );
        assert_draws(
            main,
            "drawArc(100, 100, 20, 50, 0, 90, red)",
            &[(125, 125, RED), (75, 125, BLACK), (105, 105, BLACK)],
        );
        assert_draws(
            main,
            "setTranslateTransform(100, 0) setClipArea(0, 0, 50, 50) drawRectangle(-99, 0, 999, 999, red) resetClipArea()",
            &[(120, 20, RED), (90, 20, BLACK), (120, 60, BLACK)],
        );
        assert_draws(
            main,
            "drawMaskStart() drawCircle(50, 50, 20, true) drawUnderMask(true) drawRectangle(0, 0, 100, 100, red) drawMaskEnd()",
            &[(50, 50, BLACK), (10, 10, RED)],
        );
        assert_draws(
            main,
            "local t = createTexture(10, 10) setRenderTarget(t) drawRectangle(0, 0, 5, 10, red) restoreRenderTarget() drawTexture(t, 100, 100, 100, 100)",
            &[(2, 2, BLACK), (120, 150, RED), (180, 150, BLACK)],
        );
        assert_draws(main, "drawTexturePart(flag, 0, 0, 50, 50, 0, 0, 20, 10)", &[(25, 25, GREEN)]);
        assert_draws(
            "avionics.lua",
            "drawTexturePart(flag, 0, 0, 50, 50, 0, 0, 1, 0.5)",
            &[(25, 25, RED)],
        );
    }

    #[test]
    fn instruments_move_with_their_groups_and_only_glass_glows() {
        let keys = "IMAGE flag; DATAREF a/n; KEY_FRAME 0 0; KEY_FRAME 1";
        let (_folder, mut scene) = with_panel(
            &[
                &format!("gen_needle Needle; POS 50 -206; {keys} 90"),
                &format!("GROUP Slider; GROUP_ANIMATE_MODE TRANSLATE; IS_VERTICAL 1; {keys} 40"),
                &format!("gen_pointer Pointer; POS 100 -206; LIGHT_MODE GLASS_AUTO; {keys} 25"),
                "END_GROUP",
                "gen_pointer Hidden; POS 200 -206; IMAGE flag; SHOW_LESS 1.9 a/n",
            ],
            &[("cockpit/generic/flag-1.png", &flag())],
        );
        scene.set("a/n", 2.0);
        assert_pixels(
            &scene,
            false,
            &[(50, 45, RED), (50, 55, GREEN), (150, 135, RED), (200, 55, BLACK)],
        );
        assert_pixels(&scene, true, &[(50, 45, BLACK), (150, 135, RED)]);
    }

    #[test]
    fn the_changed_areas_hold_every_pixel_that_changes() {
        let mut scene = Scene::open("objs/trainer/Trainer.acf", &Default::default()).unwrap();
        let mut rasteriser = Rasteriser::default();
        let mut random = fastrand::Rng::with_seed(1);
        let mut patched = RgbaImage::new(1024, 1024);
        let mut tiles = TileHashes::default();
        scene.set("sim/cockpit2/electrical/bus_volts[0]", 24.0);
        for round in 0..6 {
            scene.set(
                "sim/cockpit2/radios/actuators/com1_frequency_hz_833",
                random.u32(118_000..137_000).into(),
            );
            let list = scene.display_list();
            let earlier = std::mem::replace(&mut tiles, TileHashes::new(&list));
            let areas = tiles.changed_areas(&earlier);
            assert!(
                round == 0 || areas.len() == 1 && areas[0].size.element_product() <= 256.0 * 64.0,
                "{areas:?}"
            );
            for area in areas {
                let top = 1024.0 - area.corner.y - area.size.y;
                image::imageops::replace(
                    &mut patched,
                    &rasteriser.image(&list, area, false),
                    area.corner.x as i64,
                    top as i64,
                );
            }
            assert!(patched == rasteriser.whole(&list, false));
        }
    }
}
