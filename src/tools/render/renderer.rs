//! Draws the shots of a drawing, band by band.

use std::ops::Range;

use glam::{UVec2, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use super::Camera;
use super::face::{Face, Projector, Screen, Surface};
use super::mipmap::{self, Mipmap};
use crate::Error;
use crate::drawing::{Alpha, Drawing, LodChoice, Material, Rasteriser, Shot, Texture};
use crate::scene::panel::DisplayList;

/// Rows of pixels that one thread draws at a time.
const BAND: usize = 16;
/// Primitives that one thread projects at a time.
const RUN: usize = 8192;
/// The bytes of texels that are kept. Past this, textures are drawn less sharp.
const TEXTURE_MEMORY: usize = 512 << 20;
/// From this alpha up, a surface hides what is behind it.
const NEARLY_SOLID: f32 = 0.98;

#[derive(Debug, Clone, Copy)]
pub(super) struct RenderStyle {
    /// In pixels.
    pub(super) size: [u32; 2],
    /// sRGB and alpha.
    pub(super) background: [u8; 4],
    pub(super) is_night: bool,
    pub(super) shows_click_spots: bool,
    pub(super) lods: LodChoice,
}

pub(super) struct Renderer<'a> {
    drawing: &'a Drawing,
    look: RenderStyle,
    camera: Camera,
    textures: Vec<Option<Mipmap>>,
    rasteriser: Rasteriser,
    /// The panel that its textures show.
    painted: DisplayList,
    /// One for each texture that is needed and cannot be used.
    pub(super) problems: Vec<Error>,
}

impl<'a> Renderer<'a> {
    /// Reads as much of the textures as these shots show.
    pub(super) fn new(
        drawing: &'a Drawing,
        look: RenderStyle,
        camera: Camera,
        shots: &[Shot],
    ) -> Self {
        let mut is_needed = vec![false; drawing.textures.len()];
        for (_, batch, posed) in shots.iter().flat_map(|shot| drawing.seen(shot, look.lods)) {
            let glows = posed.light_level.map_or(look.is_night, |level| level > 0.0);
            for texture in
                batch.material.lit.filter(|_| glows).into_iter().chain(batch.material.texture)
            {
                is_needed[texture] = true;
            }
        }
        let mut textures = Vec::new();
        let mut problems = Vec::new();
        for (texture, is_needed) in drawing.textures.iter().zip(is_needed) {
            let mipmap = is_needed.then(|| Mipmap::new(texture));
            textures
                .push(mipmap.and_then(|mipmap| mipmap.map_err(|error| problems.push(error)).ok()));
        }
        let mut renderer = Self {
            drawing,
            look,
            camera,
            textures,
            rasteriser: Rasteriser::default(),
            painted: DisplayList::default(),
            problems,
        };
        // Each texture takes a tile at the least, however coarse it is.
        let most_bytes = TEXTURE_MEMORY.max(drawing.textures.len() * mipmap::TILE_BYTES);
        while renderer.want_texels(shots) > most_bytes {
            renderer.textures.iter_mut().flatten().for_each(Mipmap::coarsen);
        }
        let loads = renderer.textures.par_iter_mut().zip(&drawing.textures).with_max_len(1);
        renderer.problems.par_extend(loads.filter_map(|(mipmap, texture)| {
            let error = mipmap.as_mut()?.load(texture).err()?;
            *mipmap = None;
            Some(error)
        }));
        renderer
    }

    /// Gives the surfaces that wear the panel the picture that it has in a shot.
    pub(super) fn paint_panel(&mut self, shot: &Shot) {
        let Some(textures) = self.drawing.panel_textures.filter(|_| self.painted != shot.panel)
        else {
            return;
        };
        let mut painted = Vec::new();
        for (index, is_night) in textures.into_iter().zip([false, true]) {
            if self.textures[index].is_some() {
                let texture = Texture::Painted(self.rasteriser.whole(&shot.panel, is_night).into());
                self.textures[index] = Mipmap::new(&texture).ok();
                painted.push((index, texture));
            }
        }
        self.want_texels(std::slice::from_ref(shot));
        for (index, texture) in painted {
            self.problems.extend(
                self.textures[index].as_mut().and_then(|mipmap| mipmap.load(&texture).err()),
            );
        }
        self.problems.append(&mut self.rasteriser.problems);
        self.painted = shot.panel.clone();
    }

    /// Marks the parts of the textures that the shots show, and returns their size in bytes.
    fn want_texels(&self, shots: &[Shot]) -> usize {
        for shot in shots {
            let mut projectors = self.projectors(shot, None);
            projectors.retain(|projector| projector.surface.is_textured());
            runs(&projectors).into_par_iter().for_each(|(projector, primitives)| {
                for primitive in primitives {
                    projectors[projector].faces(primitive, |face| face.want_texels());
                }
            });
        }
        self.textures.iter().flatten().map(Mipmap::wanted_bytes).sum()
    }

    /// Samples along each side of a pixel.
    fn fineness(&self) -> usize {
        if self.look.size[0] * self.look.size[1] <= 640 * 480 { 3 } else { 2 }
    }

    /// What is seen in a shot, and then the click spots if there is a material for them.
    fn projectors<'s>(
        &'s self,
        shot: &Shot,
        click_spot: Option<&'s Material>,
    ) -> Vec<Projector<'s>> {
        let (drawing, RenderStyle { size, lods, is_night, .. }) = (self.drawing, self.look);
        let dot = self.fineness() as f32;
        let screen = Screen { camera: &self.camera, size: UVec2::from(size).as_vec2() * dot, dot };
        let projector = |batch, posed, material| {
            let surface = Surface::new(&self.textures, is_night, material, posed);
            Projector::new((drawing, shot), (batch, posed), surface, screen)
        };
        let mut projectors = Vec::new();
        for (index, batch, posed) in drawing.seen(shot, lods) {
            projectors.push(projector(batch, posed, &drawing.batches[index].material));
        }
        if let Some(material) = click_spot {
            for (_, batch, posed) in drawing.click_spots(shot, lods) {
                projectors.push(projector(batch, posed, material));
            }
        }
        projectors
    }

    /// A face is twenty times the size of its number. So each band is first given the numbers of
    /// the primitives that reach it, and makes their faces again when its turn comes.
    pub(super) fn picture(&self, shot: &Shot) -> RgbaImage {
        let (fineness, [width, height]) =
            (self.fineness(), self.look.size.map(|side| side as usize));
        let click_spot = self.look.shows_click_spots.then(Material::click_spot);
        let projectors = self.projectors(shot, click_spot.as_ref());
        let tall = BAND * fineness;
        let sorted = runs(&projectors).into_par_iter().map(|(projector, primitives)| {
            let mut places = Vec::new();
            for primitive in primitives {
                let mut first = usize::MAX;
                let mut end = 0;
                projectors[projector].faces(primitive, |face| {
                    let rows = face.triangle.reach(1, 0..height * fineness);
                    if !rows.is_empty() {
                        (first, end) =
                            (first.min(rows.start / tall), end.max(rows.end.div_ceil(tall)));
                    }
                });
                if first < end {
                    places.push(([projector as u32, primitive as u32], first as u32..end as u32));
                }
            }
            places
        });
        let mut bands = vec![Vec::new(); height.div_ceil(BAND)];
        for (primitive, reached) in sorted.collect::<Vec<_>>().into_iter().flatten() {
            for band in reached {
                bands[band as usize].push(primitive);
            }
        }
        let mut picture = RgbaImage::new(width as u32, height as u32);
        let bands = picture.par_chunks_mut(4 * BAND * width).zip(bands).enumerate();
        bands.with_max_len(1).for_each(|(band, (pixels, primitives))| {
            let mut faces = Vec::with_capacity(primitives.len());
            for [projector, primitive] in primitives {
                projectors[projector as usize].faces(primitive as usize, |face| faces.push(face));
            }
            self.resolve(
                &samples(&faces, width * fineness, band * tall..(band + 1) * tall),
                pixels,
            );
        });
        picture
    }

    /// Averages the samples of each pixel, over the background.
    fn resolve(&self, samples: &[Vec4], pixels: &mut [u8]) {
        let fineness = self.fineness();
        let width = self.look.size[0] as usize;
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
                .map(|channel| channel as u8);
        }
    }
}

/// Each projector's primitives, in runs that are worth a thread's while.
fn runs(projectors: &[Projector<'_>]) -> Vec<(usize, Range<usize>)> {
    let mut runs = Vec::new();
    for (index, projector) in projectors.iter().enumerate() {
        let end = projector.primitives();
        runs.extend((0..end).step_by(RUN).map(|start| (index, start..end.min(start + RUN))));
    }
    runs
}

/// The premultiplied colours of some rows. What is solid is found first and shaded once; what can
/// be seen through is then laid over it in file order, as the simulator does.
fn samples(faces: &[Face<'_>], width: usize, rows: Range<usize>) -> Vec<Vec4> {
    let at = |x: usize, y: usize| (y - rows.start) * width + x;
    let lift = |face: &Face<'_>| if face.surface.material.is_decal { 1.0 + 1e-4 } else { 1.0 };
    let mut nearest: Vec<(f32, Option<&Face<'_>>)> = vec![(0.0, None); rows.len() * width];
    for face in faces.iter().filter(|face| !face.surface.material.is_draped) {
        let least = if let Alpha::Cutoff(cutoff) = face.surface.material.alpha {
            cutoff
        } else {
            NEARLY_SOLID
        };
        let is_solid = face.surface.is_solid();
        let lift = lift(face);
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
    for face in faces.iter().filter(|face| face.surface.is_laid_over()) {
        face.triangle.cover(width, rows.clone(), |x, y, weights| {
            let (behind, solid) = nearest[at(x, y)];
            if weights.element_sum() * lift(face) >= behind
                && solid.is_none_or(|nearest| !std::ptr::eq(nearest, face))
            {
                let albedo = face.albedo(weights);
                colors[at(x, y)] =
                    colors[at(x, y)].lerp(face.shade(weights, albedo).extend(1.0), albedo.w);
            }
        });
    }
    colors
}
