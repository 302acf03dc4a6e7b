//! A texture at every size, to be sampled without shimmer.
//!
//! Only the tiles that a picture samples are kept. A face takes the level at which a sample covers
//! one to four texels, so their number depends on the size of the picture and not of the texture.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{UVec2, Vec2, Vec4};

use crate::Error;
use crate::drawing::Texture;
use crate::formats::picture::RowSink;

/// The side of a tile, in texels.
const TILE: usize = 32;

pub(super) const TILE_BYTES: usize = size_of::<TexelTile>();

type Texel = [u8; 4];
type TexelTile = [[Texel; TILE]; TILE];

#[derive(Debug)]
pub(super) struct Mipmap {
    /// Each half as wide and high as the last.
    levels: Vec<MipLevel>,
    /// No face takes a level before this one.
    finest: usize,
    /// Of the tiles that are loaded.
    pub(super) is_opaque: bool,
}

#[derive(Debug)]
pub(super) struct MipLevel {
    width: usize,
    height: usize,
    /// Both are row by row.
    wanted: Vec<AtomicBool>,
    tiles: Vec<Option<Box<TexelTile>>>,
}

impl Mipmap {
    /// It reads only the texture's size. Say what is [wanted](Level::want), then [`load`](Self::load).
    pub(super) fn new(texture: &Texture) -> Result<Self, Error> {
        let halved = |size: &UVec2| (size.max_element() > 1).then(|| (size / 2).max(UVec2::ONE));
        let levels = std::iter::successors(Some(texture.size()?), halved).map(MipLevel::new);
        Ok(Self { levels: levels.collect(), finest: 0, is_opaque: false })
    }

    /// The level for a surface on which a sample covers this part of the texture.
    pub(super) fn level(&self, coverage: f32) -> &MipLevel {
        let texels = coverage * self.levels[0].width as f32 * self.levels[0].height as f32;
        let level = (texels as u32).max(1).ilog2() as usize / 2;
        &self.levels[level.clamp(self.finest, self.levels.len() - 1)]
    }

    /// The bytes that loading would take.
    pub(super) fn wanted_bytes(&self) -> usize {
        let flags = self.levels.iter().flat_map(|level| &level.wanted);
        flags.filter(|flag| flag.load(Relaxed)).count() * TILE_BYTES
    }

    /// Forgets what is wanted, and keeps faces from the finest level that they could take so far.
    pub(super) fn coarsen(&mut self) {
        self.finest = (self.finest + 1).min(self.levels.len() - 1);
        for flag in self.levels.iter().flat_map(|level| &level.wanted) {
            flag.store(false, Relaxed);
        }
    }

    pub(super) fn load(&mut self, texture: &Texture) -> Result<(), Error> {
        let used = self.levels.iter().rposition(|level| level.wants(0..level.height));
        let levels = &mut self.levels[..used.map_or(0, |last| last + 1)];
        texture
            .read_rows(&mut MipBuilder { upper_rows: vec![Vec::new(); levels.len()], levels })?;
        let tiles = self.levels.iter().flat_map(|level| level.tiles.iter().flatten());
        self.is_opaque =
            tiles.flat_map(|tile| tile.as_flattened()).all(|texel| texel[3] == u8::MAX);
        Ok(())
    }
}

impl MipLevel {
    fn new(size: UVec2) -> Self {
        let [width, height] = size.to_array().map(|side| side as usize);
        let count = width.div_ceil(TILE) * height.div_ceil(TILE);
        let wanted = (0..count).map(|_| AtomicBool::new(false)).collect();
        Self { width, height, wanted, tiles: vec![None; count] }
    }

    fn columns(&self) -> usize {
        self.width.div_ceil(TILE)
    }

    /// Marks the tiles that a triangle with these corners can sample.
    pub(super) fn want(&self, [a, b, c]: [Vec2; 3]) {
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        let columns = tiles_between(low.x, high.x, self.width);
        for row in tiles_between(low.y, high.y, self.height) {
            for column in columns.clone() {
                let flag = &self.wanted[row * self.columns() + column];
                // Threads that only read a flag can share its cache line.
                if !flag.load(Relaxed) {
                    flag.store(true, Relaxed);
                }
            }
        }
    }

    fn wants(&self, rows: std::ops::Range<usize>) -> bool {
        let tiles = rows.start / TILE * self.columns()..rows.end.div_ceil(TILE) * self.columns();
        self.wanted.get(tiles).is_some_and(|flags| flags.iter().any(|flag| flag.load(Relaxed)))
    }

    fn keep(&mut self, y: usize, row: &[Texel]) {
        let first = y / TILE * self.columns();
        let tiles = self.tiles.iter_mut().zip(&self.wanted).skip(first);
        for ((tile, is_wanted), texels) in tiles.zip(row.chunks(TILE)) {
            if is_wanted.load(Relaxed) {
                let tile = tile.get_or_insert_with(|| Box::new([[[u8::MAX; 4]; TILE]; TILE]));
                tile[y % TILE][..texels.len()].copy_from_slice(texels);
            }
        }
    }

    /// The four nearest texels, mixed. The texture repeats.
    pub(super) fn sample(&self, uv: Vec2) -> Vec4 {
        let at = (uv - uv.floor() + 1.0) * Vec2::new(self.width as f32, self.height as f32) - 0.5;
        let x = at.x as u32;
        let y = at.y as u32;
        let pair = |first: u32, side: usize| {
            let first = (first % side as u32) as usize;
            [first, if first + 1 == side { 0 } else { first + 1 }]
        };
        let ([left, right], [upper, lower]) = (pair(x, self.width), pair(y, self.height));
        let texel = |x: usize, y: usize| {
            let tile = self.tiles[y / TILE * self.columns() + x / TILE].as_ref();
            tile.map_or(Vec4::ZERO, |tile| tile[y % TILE][x % TILE].map(f32::from).into())
        };
        let row = |y| texel(left, y).lerp(texel(right, y), at.x - x as f32);
        row(upper).lerp(row(lower), at.y - y as f32) / 255.0
    }
}

/// The tiles along one side of a texture that repeats, between two texture coordinates.
fn tiles_between(low: f32, high: f32, side: usize) -> impl Iterator<Item = usize> + Clone {
    // A texel on each side for the filter, and room for rounding, which grows with the coordinate.
    let margin = 1.0 / side as f32 + 1e-6 * (1.0 + low.abs().max(high.abs()));
    let start = low - margin;
    let length = high - low + 2.0 * margin;
    let tile_at = |coordinate: f32| (coordinate * side as f32) as usize / TILE;
    let start = start - start.floor();
    let count = side.div_ceil(TILE);
    let first = tile_at(start).min(count - 1);
    let end = start + length;
    match end {
        _ if length >= 1.0 || length.is_nan() => (0..count).chain(0..0),
        ..1.0 => (first..count.min(tile_at(end) + 1)).chain(0..0),
        _ => (first..count).chain(0..count.min(tile_at(end - 1.0) + 1)),
    }
}

/// Takes a texture's rows as they are read, and halves them into the levels that its file lacks.
struct MipBuilder<'a> {
    levels: &'a mut [MipLevel],
    /// For each level, the last even row, which waits for the one below it.
    upper_rows: Vec<Vec<Texel>>,
}

impl RowSink for MipBuilder<'_> {
    fn wants(&self, level: usize, rows: std::ops::Range<usize>, is_last: bool) -> bool {
        let makes_next = is_last && level + 1 < self.levels.len();
        makes_next || self.levels.get(level).is_some_and(|level| level.wants(rows))
    }

    fn add(&mut self, level: usize, y: usize, row: &[Texel], is_last: bool) {
        let Some(own) = self.levels.get_mut(level) else { return };
        own.keep(y, row);
        let is_alone = own.height == 1;
        if !is_last || level + 1 == self.levels.len() {
            return;
        }
        if y.is_multiple_of(2) {
            row.clone_into(&mut self.upper_rows[level]);
        }
        if y % 2 == 1 || is_alone {
            let half = halved(&self.upper_rows[level], row);
            self.add(level + 1, y / 2, &half, true);
        }
    }
}

/// The mean of each two by two texels. An odd last column is left out.
fn halved(upper: &[Texel], lower: &[Texel]) -> Vec<Texel> {
    if let ([upper], [lower]) = (upper, lower) {
        return halved(&[*upper; 2], &[*lower; 2]);
    }
    // With every other channel masked out, one addition sums two channels at once.
    const ALTERNATE: u32 = 0x00FF_00FF;
    let squares = upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
    let means = squares.map(|(&[a, b], &[c, d])| {
        let four = [a, b, c, d].map(u32::from_ne_bytes);
        let mean = |shift: u32| {
            let sum: u32 = four.iter().map(|texel| texel >> shift & ALTERNATE).sum();
            ((sum + 0x0002_0002) >> 2 & ALTERNATE) << shift
        };
        (mean(0) | mean(8)).to_ne_bytes()
    });
    means.collect()
}

#[cfg(test)]
mod tests {
    use image::RgbaImage;

    use super::*;

    fn embedded(image: &RgbaImage) -> Texture {
        let mut png = std::io::Cursor::new(Vec::new());
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        Texture::Embedded("test".into(), png.into_inner().into())
    }

    #[test]
    fn every_texel_that_a_triangle_samples_is_loaded() {
        let mut rng = fastrand::Rng::with_seed(4);
        for [width, height] in [[256, 256], [333, 70], [1, 90], [65, 1]] {
            let texture = embedded(&RgbaImage::from_pixel(width, height, [255; 4].into()));
            for _ in 0..60 {
                let mut mipmap = Mipmap::new(&texture).unwrap();
                let reach = rng.f32().powi(3) * 2.0;
                let coverage = rng.f32().powi(8) / 100.0;
                let centre = Vec2::new(rng.f32(), rng.f32()) * rng.i32(-300..300) as f32;
                let uvs = [(); 3].map(|()| centre + Vec2::new(rng.f32(), rng.f32()) * reach);
                mipmap.level(coverage).want(uvs);
                mipmap.load(&texture).unwrap();
                for uv in uvs.into_iter().chain([(uvs[0] + uvs[1] + uvs[2]) / 3.0]) {
                    assert!(mipmap.level(coverage).sample(uv).abs_diff_eq(Vec4::ONE, 1e-4), "{uv}");
                }
            }
        }
    }

    #[test]
    fn a_far_face_loads_only_the_mean_of_a_fine_pattern() {
        let stripe = |x: u32, y: u32| [[0, 200][x as usize % 2], [40, 80][y as usize % 2], 7, 255];
        let texture = embedded(&RgbaImage::from_fn(512, 512, |x, y| stripe(x, y).into()));
        let mut mipmap = Mipmap::new(&texture).unwrap();
        let coverage = 1.0 / (32.0 * 32.0);
        mipmap.level(coverage).want([Vec2::ZERO, Vec2::X, Vec2::ONE]);
        assert_eq!(mipmap.wanted_bytes(), 32 * 32 * 4);
        mipmap.load(&texture).unwrap();
        let color = mipmap.level(coverage).sample(Vec2::splat(0.3)) * 255.0;
        assert!(color.abs_diff_eq(Vec4::new(100.0, 60.0, 7.0, 255.0), 1e-3), "{color}");
    }
}
