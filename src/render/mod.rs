//! Pictures of a scene, drawn on the processor.

mod camera;
mod face;
mod job;
mod mipmap;
mod raster;
mod thumbnails;
pub(crate) mod viewpoint;

use std::ops::Range;

pub(crate) use camera::Camera;
use glam::{Vec2, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use self::face::{Face, Surface};
pub(crate) use self::job::{Job, View};
use self::mipmap::Mipmap;
pub(crate) use self::thumbnails::thumbnail_name;
use crate::Error;
use crate::drawing::{Alpha, Drawing, Material, Shot};

/// Rows of pixels that one thread draws at a time.
const BAND: usize = 16;
/// From this alpha up, a surface hides what is behind it.
const NEARLY_SOLID: f32 = 0.98;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Look {
    /// In pixels.
    pub(crate) size: [u32; 2],
    /// sRGB and alpha.
    pub(crate) background: [u8; 4],
    pub(crate) is_night: bool,
    pub(crate) shows_click_spots: bool,
    /// Picks the LODs.
    pub(crate) distance: f64,
}

pub(crate) struct Renderer<'a> {
    drawing: &'a Drawing,
    look: Look,
    textures: Vec<Option<Mipmap>>,
    /// One for each texture that is needed and cannot be used.
    pub(crate) problems: Vec<Error>,
}

impl<'a> Renderer<'a> {
    /// Reads the textures that these shots need.
    pub(crate) fn new(drawing: &'a Drawing, look: Look, shots: &[Shot]) -> Self {
        let mut is_needed = vec![false; drawing.textures.len()];
        for (_, batch, posed) in shots.iter().flat_map(|shot| drawing.seen(shot, look.distance)) {
            let glows = posed.light_level.map_or(look.is_night, |it| it > 0.0);
            batch
                .material
                .lit
                .filter(|_| glows)
                .into_iter()
                .chain(batch.material.texture)
                .for_each(|it| is_needed[it] = true);
        }
        let read = |(index, is_needed): (usize, bool)| {
            is_needed.then(|| drawing.textures[index].decode().map(Mipmap::new)).transpose()
        };
        let read: Vec<_> = is_needed.into_par_iter().enumerate().map(read).collect();
        let problems = read.iter().filter_map(|it| it.as_ref().err().cloned()).collect();
        Self {
            drawing,
            look,
            textures: read.into_iter().map(|it| it.ok().flatten()).collect(),
            problems,
        }
    }

    /// Samples along each side of a pixel.
    fn fineness(&self) -> usize {
        if self.look.size[0] * self.look.size[1] <= 640 * 480 { 3 } else { 2 }
    }

    pub(crate) fn picture(&self, shot: &Shot, camera: &Camera) -> RgbaImage {
        let (drawing, fineness, [width, height]) = (self.drawing, self.fineness(), self.look.size);
        let size = Vec2::new(width as f32, height as f32) * fineness as f32;
        let click_spot = Material::click_spot();
        let surface =
            |material, posed| Surface::new(&self.textures, self.look.is_night, material, posed);
        let mut seen = Vec::new();
        for (_, batch, posed) in drawing.seen(shot, self.look.distance) {
            seen.push((batch, posed, surface(&batch.material, posed)));
        }
        if self.look.shows_click_spots {
            for (batch, posed) in drawing.click_spots(shot, self.look.distance) {
                seen.push((batch, posed, surface(&click_spot, posed)));
            }
        }
        let faces = seen.par_iter().map(|(batch, posed, surface)| {
            let (vertices, indices) = (
                drawing.vertices(batch.buffer, shot),
                &drawing.buffers[batch.buffer].indices[batch.indices.clone()],
            );
            surface.faces(batch, posed, (&vertices, indices), (camera, size, fineness as f32))
        });
        let (faces, tall): (Vec<_>, _) = (faces.collect(), BAND * fineness);
        let mut bands = vec![Vec::new(); (height as usize).div_ceil(BAND)];
        for face in faces.iter().flatten() {
            let rows = face.triangle.reach(1, 0..size.y as usize);
            if !rows.is_empty() {
                bands[rows.start / tall..rows.end.div_ceil(tall)]
                    .iter_mut()
                    .for_each(|it| it.push(face));
            }
        }
        let mut picture = RgbaImage::new(width, height);
        picture.par_chunks_mut(4 * BAND * width as usize).zip(bands).enumerate().for_each(
            |(band, (pixels, faces))| {
                let samples = samples(&faces, size.x as usize, band * tall..(band + 1) * tall);
                self.resolve(&samples, pixels);
            },
        );
        picture
    }

    /// Averages the samples of each pixel, over the background.
    fn resolve(&self, samples: &[Vec4], pixels: &mut [u8]) {
        let (fineness, width) = (self.fineness(), self.look.size[0] as usize);
        let background = Vec4::from(self.look.background.map(f32::from)) / 255.0;
        let background = background.with_w(1.0) * background.w;
        for (index, pixel) in pixels.as_chunks_mut().0.iter_mut().enumerate() {
            let first = (index / width * fineness * width + index % width) * fineness;
            let own = (0..fineness)
                .flat_map(|row| &samples[first + row * width * fineness..][..fineness]);
            let color = own.sum::<Vec4>() / (fineness * fineness) as f32;
            let color = color + background * (1.0 - color.w);
            *pixel = ((color / color.w.max(1e-6)).with_w(color.w) * 255.0 + 0.5)
                .to_array()
                .map(|it| it as u8);
        }
    }
}

/// The premultiplied colours of some rows. What is solid is found first and shaded once; what can
/// be seen through is then laid over it in file order, as the simulator does.
fn samples(faces: &[&Face<'_>], width: usize, rows: Range<usize>) -> Vec<Vec4> {
    let at = |x: usize, y: usize| (y - rows.start) * width + x;
    let lift = |face: &Face<'_>| if face.surface.material.is_decal { 1.0 + 1e-4 } else { 1.0 };
    let mut nearest: Vec<(f32, Option<&Face<'_>>)> = vec![(0.0, None); rows.len() * width];
    for &face in faces {
        let least = if let Alpha::Cutoff(cutoff) = face.surface.material.alpha {
            cutoff
        } else {
            NEARLY_SOLID
        };
        let (is_solid, lift) = (face.surface.is_solid(), lift(face));
        face.triangle.cover(width, rows.clone(), |x, y, weights| {
            let nearness = weights.element_sum() * lift;
            // The later of two faces in one plane wins, in spite of rounding.
            if nearness * (1.0 + 4e-7) >= nearest[at(x, y)].0
                && (is_solid || face.albedo(weights).w >= least)
            {
                nearest[at(x, y)] = (nearness, Some(face));
            }
        });
    }
    let shade = |(index, &(_, face)): (usize, &(f32, Option<&Face<'_>>))| {
        face.map_or(Vec4::ZERO, |face| {
            let weights = face.triangle.weights(index % width, rows.start + index / width);
            face.shade(weights, face.albedo(weights)).extend(1.0)
        })
    };
    let mut colors: Vec<_> = nearest.iter().enumerate().map(shade).collect();
    for face in faces
        .iter()
        .filter(|it| it.surface.material.alpha == Alpha::Blend && !it.surface.is_solid())
    {
        face.triangle.cover(width, rows.clone(), |x, y, weights| {
            let (behind, solid) = nearest[at(x, y)];
            if weights.element_sum() * lift(face) >= behind
                && solid.is_none_or(|it| !std::ptr::eq(it, *face))
            {
                let albedo = face.albedo(weights);
                colors[at(x, y)] =
                    colors[at(x, y)].lerp(face.shade(weights, albedo).extend(1.0), albedo.w);
            }
        });
    }
    colors
}
