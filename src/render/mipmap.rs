//! A texture at every size, to be sampled without shimmer.

use glam::{Vec2, Vec4};
use image::RgbaImage;

#[derive(Debug)]
pub(super) struct Mipmap {
    /// Each half as wide and high as the last.
    levels: Vec<RgbaImage>,
    pub(super) is_opaque: bool,
}

fn halved(image: &RgbaImage) -> RgbaImage {
    let (width, height) = image.dimensions();
    RgbaImage::from_fn(width.div_ceil(2), height.div_ceil(2), |x, y| {
        let (right, below) = ((2 * x + 1).min(width - 1), (2 * y + 1).min(height - 1));
        let four =
            [(2 * x, 2 * y), (right, 2 * y), (2 * x, below), (right, below)].map(|at| image[at].0);
        [0, 1, 2, 3]
            .map(|it| ((four.iter().map(|pixel| u16::from(pixel[it])).sum::<u16>() + 2) / 4) as u8)
            .into()
    })
}

impl Mipmap {
    pub(super) fn new(image: RgbaImage) -> Self {
        let is_opaque = image.pixels().all(|it| it[3] == u8::MAX);
        let levels = std::iter::successors(Some(image), |it| {
            (it.width().max(it.height()) > 1).then(|| halved(it))
        });
        Self { levels: levels.collect(), is_opaque }
    }

    /// The level for a surface on which a sample covers this part of the texture.
    pub(super) fn level(&self, coverage: f32) -> &RgbaImage {
        let texels = coverage * self.levels[0].width() as f32 * self.levels[0].height() as f32;
        &self.levels[((texels as u32).max(1).ilog2() as usize / 2).min(self.levels.len() - 1)]
    }
}

/// The four nearest texels, mixed. The texture repeats.
pub(super) fn sample(image: &RgbaImage, uv: Vec2) -> Vec4 {
    let (width, height) = image.dimensions();
    let at = (uv - uv.floor() + 1.0) * Vec2::new(width as f32, height as f32) - 0.5;
    let (x, y) = (at.x as u32, at.y as u32);
    let texel = |x: u32, y: u32| Vec4::from(image[(x % width, y % height)].0.map(f32::from));
    let row = |y| texel(x, y).lerp(texel(x + 1, y), at.x - x as f32);
    row(y).lerp(row(y + 1), at.y - y as f32) / 255.0
}
