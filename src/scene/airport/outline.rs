//! Curved outlines as straight pieces.

use glam::{DVec2, DVec4, Vec4Swizzles};

use super::plane::{GroundSpot, TangentPlane, bearing};
use crate::formats::scenery::OutlineNode;

const MOST_PIECES_OF_A_CURVE: f64 = 16.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct OutlinePoint {
    /// X and Z.
    pub(crate) position: DVec2,
    pub(crate) uv: DVec2,
    /// The number of the node that the next piece belongs to.
    pub(crate) node: usize,
}

/// A line that is measured along its length.
#[derive(Debug, Clone)]
pub(crate) struct Polyline {
    points: Vec<DVec2>,
    /// From the first point to each.
    pub(crate) distances: Vec<f64>,
}

impl TangentPlane {
    /// No two neighbours are at one place. A closed outline ends where it began.
    pub(crate) fn flatten(&self, nodes: &[OutlineNode], is_closed: bool) -> Vec<OutlinePoint> {
        let with_uv = |place, uv: DVec2| DVec4::from((self.point(place), uv));
        let ends = |node: &OutlineNode| {
            [with_uv(node.place, node.uvs[0]), with_uv(node.handle, node.uvs[1])]
        };
        let ends =
            Vec::from_iter(nodes.iter().chain(nodes.first().filter(|_| is_closed)).map(ends));
        let mut points = Vec::<OutlinePoint>::new();
        for (node, &[start, leaving]) in ends.iter().enumerate() {
            let [end, beyond] = ends.get(node + 1).copied().unwrap_or([start, start]);
            let arriving = 2.0 * end - beyond;
            let handles = (leaving - start).xy().length() + (beyond - end).xy().length();
            let is_straight = (end - start).xy() == DVec2::ZERO;
            let pieces = if is_straight {
                1.0
            } else {
                (2.0 * handles.sqrt()).ceil().clamp(1.0, MOST_PIECES_OF_A_CURVE)
            };
            for piece in 0..pieces as u32 {
                let along = f64::from(piece) / pieces;
                let middle = leaving.lerp(arriving, along);
                let first = start.lerp(leaving, along).lerp(middle, along);
                let point = first.lerp(middle.lerp(arriving.lerp(end, along), along), along);
                points.pop_if(|last| last.position.distance(point.xy()) < 1e-3);
                points.push(OutlinePoint { position: point.xy(), uv: point.zw(), node });
            }
        }
        points
    }
}

impl Polyline {
    /// There is at least one point.
    pub(crate) fn new(points: Vec<DVec2>) -> Self {
        let mut distances = vec![0.0];
        for (index, pair) in points.windows(2).enumerate() {
            distances.push(distances[index] + pair[0].distance(pair[1]));
        }
        Self { points, distances }
    }

    pub(crate) fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    pub(crate) fn legs(&self) -> usize {
        self.points.len() - 1
    }

    /// The leg that is at a distance. A corner belongs to the leg that starts there.
    pub(crate) fn leg_at(&self, distance: f64) -> usize {
        self.distances[..self.legs()].partition_point(|&start| start <= distance).saturating_sub(1)
    }

    /// It faces along its leg.
    pub(crate) fn spot(&self, leg: usize, distance: f64) -> GroundSpot {
        let start = self.points[leg];
        let direction = self.points.get(leg + 1).and_then(|end| (end - start).try_normalize());
        let direction = direction.unwrap_or(DVec2::NEG_Y);
        GroundSpot::at(start + direction * (distance - self.distances[leg]), bearing(direction))
    }
}
