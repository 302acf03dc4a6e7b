//! A model's textures and colours in the one texture that an object may have.

use glam::Vec2;
use image::{RgbaImage, imageops};
use indexmap::IndexSet;

use crate::drawing::{Drawing, Material};

const LARGEST_SIDE: u32 = 4096;

pub(super) struct Atlas {
    pub(super) image: RgbaImage,
    /// Row by row, in a square.
    cells: IndexSet<AtlasCell>,
    across: u32,
}

type AtlasCell = (Option<usize>, [u8; 4]);

fn cell(material: &Material) -> AtlasCell {
    (material.texture, material.color.map(|channel| (channel * 255.0).round() as u8))
}

impl Atlas {
    pub(super) fn new<'a>(
        drawing: &Drawing,
        materials: impl Iterator<Item = &'a Material>,
        left_out: &mut Vec<String>,
    ) -> Self {
        let cells: IndexSet<_> = materials.map(cell).collect();
        let across = ((cells.len() as f64).sqrt().ceil() as u32).next_power_of_two();
        let largest = (LARGEST_SIDE / across).max(1);
        let pictures = cells.iter().map(|(texture, tint)| {
            let picture = texture.and_then(|texture| {
                drawing.textures[texture]
                    .decode()
                    .map_err(|error| left_out.push(error.to_string()))
                    .ok()
            });
            let mut picture =
                picture.unwrap_or_else(|| RgbaImage::from_pixel(16, 16, [255; 4].into()));
            if picture.width().max(picture.height()) > largest {
                picture = imageops::resize(&picture, largest, largest, imageops::Triangle);
            }
            picture.iter_mut().zip(tint.iter().cycle()).for_each(|(channel, &tint)| {
                *channel = (u16::from(*channel) * u16::from(tint) / 255) as u8
            });
            picture
        });
        let pictures: Vec<_> = pictures.collect();
        let side = pictures
            .iter()
            .map(|picture| picture.width().max(picture.height()))
            .fold(1, u32::max)
            .next_power_of_two()
            .min(largest);
        let mut image = RgbaImage::from_pixel(across * side, across * side, [255; 4].into());
        for (index, picture) in (0..).zip(pictures) {
            let [x, y] = [index % across, index / across].map(|cell| i64::from(cell * side));
            imageops::replace(
                &mut image,
                &imageops::resize(&picture, side, side, imageops::Triangle),
                x,
                y,
            );
        }
        Self { image, cells, across }
    }

    /// Whether a place lies where only a texture by itself can repeat.
    pub(super) fn cuts(&self, material: &Material, uv: Vec2) -> bool {
        self.across > 1 && material.texture.is_some() && (uv - 0.5).abs().max_element() > 0.51
    }

    /// From a glTF UV on a material's own texture to the OBJ8 UV on the atlas.
    pub(super) fn place(&self, material: &Material, uv: Vec2) -> Vec2 {
        let index = self.cells.get_index_of(&cell(material)).unwrap_or(0) as u32;
        let edge = 0.5 * self.across as f32 / self.image.width() as f32;
        let uv = match material.texture {
            None => Vec2::splat(0.5),
            Some(_) if self.across == 1 => uv,
            Some(_) => uv.clamp(Vec2::splat(edge), Vec2::splat(1.0 - edge)),
        };
        let uv = (Vec2::new((index % self.across) as f32, (index / self.across) as f32) + uv)
            / self.across as f32;
        Vec2::new(uv.x, 1.0 - uv.y)
    }
}
