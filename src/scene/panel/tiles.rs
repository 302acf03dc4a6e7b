//! Where a display has changed, without making its pixels.
//!
//! A display is cut into square tiles, and each tile gets a hash of the commands that touch it, in
//! their order. Tiles with equal hashes have equal pixels.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{Affine2, UVec2, Vec2};

use super::list::{Area, DisplayList, DrawCommand, Figure, PanelPicture};

/// The side of a tile, in pixels.
const TILE: u32 = 64;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TileHashes {
    /// Of the display, in pixels.
    pub(crate) size: UVec2,
    /// Row by row, from the bottom left.
    hashes: Vec<u64>,
}

impl TileHashes {
    pub(crate) fn new(list: &DisplayList) -> Self {
        let count = list.size.map(|side| side.div_ceil(TILE)).element_product();
        let mut tiles = Self { size: list.size, hashes: vec![0; count as usize] };
        tiles.add(&list.commands, 0, [Vec2::ZERO, list.size.as_vec2()]);
        tiles
    }

    fn columns(&self) -> usize {
        self.size.x.div_ceil(TILE) as usize
    }

    /// `masks` is the hash of the masks that the commands lie under, and `clip` their bounds.
    fn add(&mut self, commands: &[DrawCommand], masks: u64, clip: [Vec2; 2]) {
        for command in commands {
            let [min, max] = command.bounds(Affine2::IDENTITY);
            let [min, max] = [min.max(clip[0]), max.min(clip[1])];
            if !min.cmplt(max).all() {
                continue;
            }
            let mut hasher = DefaultHasher::new();
            hasher.write_u64(masks);
            if let Figure::Masked { mask, is_inverted, content } = &command.figure {
                (mask, is_inverted).hash(&mut hasher);
                self.add(content, hasher.finish(), [min, max]);
                continue;
            }
            command.hash(&mut hasher);
            let hash = hasher.finish();
            let columns = self.columns();
            let [from, to] = [(min / TILE as f32).floor(), (max / TILE as f32).ceil()];
            for row in self.hashes.chunks_mut(columns).take(to.y as usize).skip(from.y as usize) {
                for tile in &mut row[from.x as usize..to.x as usize] {
                    *tile = tile.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23) ^ hash;
                }
            }
        }
    }

    /// The numbers of the tiles that differ. If the sizes do, that is all of either.
    pub(crate) fn changed(&self, earlier: &Self) -> Vec<usize> {
        let tiles = 0..self.hashes.len().max(earlier.hashes.len());
        tiles
            .filter(|&tile| self.size != earlier.size || self.hashes[tile] != earlier.hashes[tile])
            .collect()
    }

    /// A few rectangles that cover the tiles that differ. Each run of tiles in a row joins a rectangle
    /// that it lies on, as long as that stays at least half full.
    pub(crate) fn changed_areas(&self, earlier: &Self) -> Vec<Area> {
        let mut tiles = self.changed(earlier);
        tiles.retain(|&tile| tile < self.hashes.len());
        let columns = self.columns();
        let corner = |tile: usize| UVec2::new((tile % columns) as u32, (tile / columns) as u32);
        let mut rectangles: Vec<(UVec2, UVec2, usize)> = Vec::new();
        for run in tiles.chunk_by(|&left, &right| right == left + 1 && right % columns != 0) {
            let min = corner(run[0]);
            let max = corner(run[run.len() - 1]) + 1;
            let below = rectangles.iter_mut().find(|(low, high, filled)| {
                let joined = (max.max(*high) - min.min(*low)).element_product() as usize;
                high.y >= min.y
                    && low.x < max.x
                    && min.x < high.x
                    && 2 * (filled + run.len()) >= joined
            });
            match below {
                Some((low, high, filled)) => {
                    (*low, *high, *filled) = (min.min(*low), max.max(*high), *filled + run.len())
                }
                None => rectangles.push((min, max, run.len())),
            }
        }
        let in_pixels = |(min, max, _): (UVec2, UVec2, usize)| Area {
            corner: (min * TILE).as_vec2(),
            size: ((max * TILE).min(self.size) - min * TILE).as_vec2(),
        };
        rectangles.into_iter().map(in_pixels).collect()
    }
}

impl Hash for DrawCommand {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(bytemuck::bytes_of(&self.transform.to_cols_array()));
        (self.colour, self.glow, std::mem::discriminant(&self.figure)).hash(hasher);
        match &self.figure {
            Figure::Picture(picture, part) => {
                hasher.write(bytemuck::bytes_of(&[part.corner, part.size]));
                match picture {
                    PanelPicture::File(path) => path.as_os_str().hash(hasher),
                    PanelPicture::Drawn(list) => list.commands.hash(hasher),
                }
            }
            Figure::Polygon(points) => hasher.write(bytemuck::cast_slice(points)),
            Figure::Line(points, width) => {
                (bytemuck::cast_slice::<_, u8>(points), width.to_bits()).hash(hasher)
            }
            Figure::Text(font, text) => (font.checksum, text).hash(hasher),
            Figure::Caption(text) => text.hash(hasher),
            Figure::Masked { mask, is_inverted, content } => {
                (mask, is_inverted, content).hash(hasher)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(x: f32, y: f32, red: u8) -> DrawCommand {
        let figure = Figure::Polygon(Area::new([x, y, 20.0, 20.0]).corners());
        DrawCommand { colour: [red, 0, 0, 255], ..DrawCommand::plain(figure, Affine2::IDENTITY) }
    }

    fn changes(old: Vec<DrawCommand>, new: Vec<DrawCommand>) -> Vec<Area> {
        let [old, new] = [old, new]
            .map(|commands| TileHashes::new(&DisplayList { size: UVec2::new(300, 200), commands }));
        new.changed_areas(&old)
    }

    #[test]
    fn only_the_tiles_under_a_change_differ() {
        let still = square(100.0, 10.0, 1);
        let corner = Area::new([0.0, 0.0, 64.0, 64.0]);
        assert_eq!(
            changes(
                vec![square(10.0, 10.0, 1), still.clone()],
                vec![square(270.0, 180.0, 1), still.clone()]
            ),
            [corner, Area::new([256.0, 128.0, 44.0, 72.0])]
        );
        assert_eq!(changes(vec![still.clone()], vec![still, square(-50.0, 0.0, 1)]), []);
        let [red, black] = [square(10.0, 10.0, 255), square(12.0, 12.0, 0)];
        assert_eq!(changes(vec![red.clone(), black.clone()], vec![black, red.clone()]), [corner]);
        let clipped = |content| vec![DrawCommand::masked(vec![red.clone()], false, vec![content])];
        assert_eq!(changes(clipped(square(100.0, 0.0, 1)), clipped(square(200.0, 0.0, 1))), []);
    }
}
