//! Finds the samples that a triangle covers.

use std::ops::Range;

use glam::{DVec2, I64Vec2, Vec2, Vec3};

/// Corners are snapped to this part of a sample, so that coverage is exact: neighbours leave no
/// gap, and share no sample.
const GRID: i64 = 256;

#[derive(Debug, Clone, Copy)]
pub(super) struct Triangle {
    /// Clockwise on the screen, whose Y points down.
    vertices: [I64Vec2; 3],
    /// Twice the area, on the grid.
    area: i64,
    /// One over the depth of each corner.
    pub(super) nearness: Vec3,
}

impl Triangle {
    /// Also says whether its front is seen, in which case its last two corners are swapped.
    pub(super) fn new(projected: [Vec3; 3]) -> Option<(Self, bool)> {
        let [a, b, c] = projected.map(|point| {
            (point.truncate().as_dvec2().clamp(DVec2::splat(-1e6), DVec2::splat(1e6)) * GRID as f64)
                .as_i64vec2()
        });
        let (area, [p, q, r]) = ((b - a).perp_dot(c - a), projected.map(|point| point.z));
        match area {
            0 => None,
            1.. => Some((Self { vertices: [a, b, c], area, nearness: Vec3::new(p, q, r) }, false)),
            _ => Some((
                Self { vertices: [a, c, b], area: -area, nearness: Vec3::new(p, r, q) },
                true,
            )),
        }
    }

    /// In samples.
    pub(super) fn area(&self) -> f32 {
        self.area as f32 / (2 * GRID * GRID) as f32
    }

    /// The columns (axis 0) or rows (axis 1) among `within` whose samples it may cover.
    pub(super) fn reach(&self, axis: usize, within: Range<usize>) -> Range<usize> {
        let [a, b, c] = self.vertices.map(|vertex| vertex[axis] - GRID / 2);
        let clamp = |cell: i64| cell.clamp(within.start as i64, within.end as i64) as usize;
        clamp((a.min(b).min(c) + GRID - 1).div_euclid(GRID))
            ..clamp(a.max(b).max(c).div_euclid(GRID) + 1)
    }

    /// False if its box holds no sample of a picture of this size, as most of a fine mesh's do not.
    pub(super) fn may_cover(&self, size: Vec2) -> bool {
        !self.reach(0, 0..size.x as usize).is_empty()
            && !self.reach(1, 0..size.y as usize).is_empty()
    }

    /// Twice the area between a sample and the side across from each corner.
    fn sides(&self, x: usize, y: usize) -> [i64; 3] {
        let sample = I64Vec2::new(x as i64, y as i64) * GRID + GRID / 2;
        let [a, b, c] = self.vertices.map(|vertex| vertex - sample);
        [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)]
    }

    /// Each corner's part of one over the depth at a sample.
    pub(super) fn weights(&self, x: usize, y: usize) -> Vec3 {
        Vec3::from(self.sides(x, y).map(|side| side as f32)) * self.nearness / self.area as f32
    }

    /// Visits each sample that it covers, with its [`weights`](Self::weights).
    pub(super) fn cover(
        &self,
        width: usize,
        rows: Range<usize>,
        mut visit: impl FnMut(usize, usize, Vec3),
    ) {
        let ([a, b, c], columns) = (self.vertices, self.reach(0, 0..width));
        let edges = [c - b, a - c, b - a];
        // A sample on an edge belongs to the triangle on its right, or else below it.
        let least = edges.map(|edge| i64::from(edge.y > 0 || edge.y == 0 && edge.x < 0));
        let scale = self.nearness / self.area as f32;
        for y in self.reach(1, rows) {
            let mut sides = self.sides(columns.start, y);
            let mut has_entered = false;
            for x in columns.clone() {
                if (sides[0] - least[0]) | (sides[1] - least[1]) | (sides[2] - least[2]) >= 0 {
                    has_entered = true;
                    visit(x, y, Vec3::from(sides.map(|side| side as f32)) * scale);
                } else if has_entered {
                    break;
                }
                sides = [0, 1, 2].map(|side| sides[side] - edges[side].y * GRID);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fan_covers_each_sample_once() {
        let ring = [
            [0.0, 0.0],
            [4.5, 0.0],
            [8.0, 0.0],
            [8.0, 3.5],
            [8.0, 8.0],
            [4.5, 8.0],
            [0.0, 8.0],
            [0.0, 3.5],
            [0.0, 0.0],
        ];
        let mut counts = [[0; 8]; 8];
        for pair in ring.windows(2) {
            let (triangle, _) =
                Triangle::new([[4.5, 3.5], pair[0], pair[1]].map(|[x, y]| Vec3::new(x, y, 1.0)))
                    .unwrap();
            triangle.cover(8, 0..8, |x, y, _| counts[y][x] += 1);
        }
        assert_eq!(counts, [[1; 8]; 8]);
    }
}
