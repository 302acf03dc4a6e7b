//! The low-level calls with which SASL draws. They record commands, and make no pixels.

use std::sync::Arc;

use glam::{Affine2, UVec2, Vec2};
use mlua::{BString, Error, Result};

use crate::base::text::{self, SourceLine};
use crate::formats::font::{BitmapFont, OutlineFont};
use crate::formats::texture_header::picture_size;
use crate::scene::panel::{Area, DisplayList, Figure, Glow, PanelPicture, colour_bytes};
use crate::sim::script::RECORD_SIZE;
use crate::sim::script::call::Natives;
use crate::sim::script::canvas::{CanvasFont, CanvasTexture, LARGEST_TARGET};
use crate::sim::script::sandbox::LuaName;
use crate::sim::{Cause, World};

const LONGEST_TEXT: usize = 4096;
const MOST_POINTS: usize = 10_000;

/// Red, green, blue and alpha, from 0 to 1. Without them a picture takes the cockpit's light.
type Colour = (Option<f32>, Option<f32>, Option<f32>, Option<f32>);

fn ink((red, green, blue, alpha): Colour) -> ([u8; 4], Glow) {
    let glow = if red.is_some() { Glow::Always } else { Glow::Never };
    (colour_bytes([red, green, blue, alpha].map(|part| part.unwrap_or(1.0))), glow)
}

fn points(numbers: &[f32]) -> Vec<Vec2> {
    numbers.as_chunks().0.iter().take(MOST_POINTS).map(|&point| Vec2::from(point)).collect()
}

/// A BMFont of one page counts bytes where the text is not UTF-8.
fn letters(bytes: &[u8]) -> String {
    let bytes = &bytes[..bytes.len().min(LONGEST_TEXT)];
    str::from_utf8(bytes)
        .map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Into::into)
}

pub(super) fn define(natives: Natives<'_>) -> Result<()> {
    natives.define("Save", |_, world, ()| world.scripts.canvas.save())?;
    natives.define("Restore", |_, world, depth: Option<usize>| {
        world.scripts.canvas.restore(depth);
        Ok(())
    })?;
    natives.define(
        "Transform",
        |_, world, (x, y, degrees, across, up): (f32, f32, f32, f32, f32)| {
            let turned = Affine2::from_scale_angle_translation(
                Vec2::new(across, up),
                -degrees.to_radians(),
                Vec2::new(x, y),
            );
            world.scripts.canvas.transform *= turned;
            Ok(())
        },
    )?;
    natives.define("BeginMask", |_, world, ()| world.scripts.canvas.begin_mask())?;
    natives.define("UnderMask", |_, world, is_inverted| {
        world.scripts.canvas.draw_under_mask(is_inverted);
        Ok(())
    })?;
    natives.define("EndMask", |_, world, ()| {
        world.scripts.canvas.end_mask();
        Ok(())
    })?;
    natives.define("BeginTarget", |_, world, (texture, clears)| {
        world.scripts.canvas.begin_target(texture, clears)
    })?;
    natives.define("EndTarget", |_, world, ()| {
        world.scripts.canvas.end_target();
        Ok(())
    })?;
    natives.define("NewWindow", |_, world, LuaName(title)| {
        Ok(world.scripts.canvas.add_window(&title))
    })?;
    natives.define("DisplaySize", |_, world, (width, height): (f32, f32)| {
        world.scripts.canvas.size = Vec2::new(width, height).as_uvec2().min(LARGEST_TARGET);
        Ok(world.scene.panel().background.as_ref().map(|(_, area)| area.size.to_array()))
    })?;
    natives.define("Polygon", |_, world, (numbers, colour): (Vec<f32>, Colour)| {
        world.scripts.canvas.add(Figure::Polygon(points(&numbers)), Affine2::IDENTITY, ink(colour))
    })?;
    natives.define("Line", |_, world, (numbers, width, colour): (Vec<f32>, f32, Colour)| {
        world.scripts.canvas.add(
            Figure::Line(points(&numbers), width),
            Affine2::IDENTITY,
            ink(colour),
        )
    })?;
    define_pictures(natives)?;
    define_text(natives)
}

fn define_pictures(natives: Natives<'_>) -> Result<()> {
    natives.define("MissingResource", |lua, world, LuaName(message)| {
        if let Some(SourceLine { path, line }) = world.running_line(lua) {
            world.log.report(
                Cause::MissingResource,
                crate::Error::invalid(message).at_line(line).in_file(&path),
            );
        }
        Ok(())
    })?;
    natives.define("LoadPicture", |_, world, LuaName(path)| {
        let Some(path) = world.scripts.files.on_disk(&path) else { return Ok(None) };
        let Some(size) = picture_size(&path) else { return Ok(None) };
        add_texture(world, PanelPicture::File(path.into()), size).map(Some)
    })?;
    natives.define("NewTarget", |_, world, (width, height): (f32, f32)| {
        let size = Vec2::new(width, height).as_uvec2().clamp(UVec2::ONE, LARGEST_TARGET);
        add_texture(
            world,
            PanelPicture::Drawn(DisplayList { size, commands: Vec::new() }.into()),
            size,
        )
    })?;
    // The picture fills the first area, and the second is its part in pixels from the bottom left.
    type Arguments = (usize, f32, f32, f32, f32, f32, f32, f32, f32, Colour);
    natives.define(
        "Picture",
        |_, world, (texture, x, y, across, up, left, bottom, width, height, colour): Arguments| {
            let place = Area::new([x, y, across, up]);
            let part = Area::new([left, bottom, width, height]);
            world.scripts.canvas.add_picture(texture, part, place, ink(colour))
        },
    )
}

/// Gives its number and its size.
fn add_texture(world: &mut World, picture: PanelPicture, size: UVec2) -> Result<[u32; 3]> {
    world.scripts.charge(RECORD_SIZE)?;
    let textures = &mut world.scripts.canvas.textures;
    textures.push(CanvasTexture::new(picture));
    Ok([textures.len() as u32 - 1, size.x, size.y])
}

fn define_text(natives: Natives<'_>) -> Result<()> {
    natives.define("LoadFont", |_, world, path: Option<LuaName>| {
        let bytes = path
            .as_ref()
            .and_then(|LuaName(path)| world.scripts.files.read(path).ok())
            .unwrap_or_default();
        world.scripts.charge(RECORD_SIZE + bytes.len() as isize)?;
        let bitmap = bytes.starts_with(b"info ").then(|| BitmapFont::parse(&text::decode(&bytes)));
        let page = bitmap.as_ref().zip(path).and_then(|(font, LuaName(path))| {
            world.scripts.files.on_disk(&format!("{path}/../{}", font.page))
        });
        let font = match (bitmap, page.and_then(|page| Some((picture_size(&page)?, page)))) {
            (Some(font), Some((size, page))) => {
                CanvasFont::Bitmap(font.into(), page.into(), size.y as f32)
            }
            _ => {
                CanvasFont::Outline(OutlineFont::new(bytes).unwrap_or_else(OutlineFont::own).into())
            }
        };
        world.scripts.canvas.fonts.push(font);
        Ok(world.scripts.canvas.fonts.len() - 1)
    })?;
    natives.define("Measure", |_, world, (font, text, size): (usize, BString, f32)| {
        Ok(font_of(world, font)?.measure(&letters(&text), size))
    })?;
    // `align` is the part of the text's width that lies to the left of `x`.
    type Arguments = (usize, f32, f32, BString, f32, f32, Colour);
    natives.define("Text", |_, world, (font, x, y, text, size, align, colour): Arguments| {
        let font = font_of(world, font)?;
        let text = letters(&text);
        let ink = (ink(colour).0, Glow::Always);
        let canvas = &mut world.scripts.canvas;
        for (row, line) in text.lines().enumerate() {
            let (width, height) = font.measure(line, size);
            let mut pen = Vec2::new(x - align * width, y - row as f32 * height);
            match &font {
                CanvasFont::Outline(font) => {
                    let place = Area { corner: pen, size: Vec2::splat(size) };
                    canvas.add(
                        Figure::Text(Arc::clone(font), line.into()),
                        place.transform(),
                        ink,
                    )?;
                }
                CanvasFont::Bitmap(font, page, page_height) => {
                    let place = Area { corner: pen, size: Vec2::splat(height) };
                    canvas.add(Figure::Caption(line.into()), place.transform(), ink)?;
                    for glyph in font.glyphs_of(line) {
                        let part = Area {
                            corner: Vec2::new(
                                glyph.corner.x,
                                page_height - glyph.corner.y - glyph.size.y,
                            ),
                            size: glyph.size,
                        };
                        let place = Area { corner: pen + glyph.offset, size: glyph.size };
                        canvas.add(
                            Figure::Picture(PanelPicture::File(Arc::clone(page)), part),
                            place.transform(),
                            ink,
                        )?;
                        pen.x += glyph.advance;
                    }
                }
            }
        }
        Ok(())
    })
}

fn font_of(world: &World, font: usize) -> Result<CanvasFont> {
    world
        .scripts
        .canvas
        .fonts
        .get(font)
        .cloned()
        .ok_or_else(|| Error::runtime("this is not a font"))
}
