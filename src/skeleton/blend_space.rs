//! Weights for clips that lie at points of a line or a plane.

use glam::Vec2;

/// Gives each of its points a weight, by how near a position is to it.
///
/// The weights add up to 1. At a point, that point has all. On a line, two neighbours share the weight in proportion, and
/// beyond its ends the end has all. In a plane this is Johansen's *gradient band interpolation*.
///
/// ```
/// use objanim::skeleton::BlendSpace;
///
/// let space = BlendSpace::new([[0.0, 0.0], [1.0, 0.0], [3.0, 0.0]]);
/// let mut weights = [0.0; 3];
/// space.weigh([1.5, 0.0], &mut weights);
/// assert_eq!(weights.map(|weight| (100.0 * weight).round()), [0.0, 75.0, 25.0]);
/// ```
#[derive(Debug, Clone)]
pub struct BlendSpace {
    points: Vec<Vec2>,
    /// The corners of the box around the points.
    bounds: [Vec2; 2],
}

impl BlendSpace {
    /// The two axes may have different units. For one dimension, give every point the same second number.
    pub fn new(points: impl IntoIterator<Item = [f32; 2]>) -> Self {
        let points = Vec::from_iter(points.into_iter().map(Vec2::from));
        let corner = |pick| points.iter().copied().reduce(pick).unwrap_or_default();
        Self { bounds: [corner(Vec2::min as fn(_, _) -> _), corner(Vec2::max)], points }
    }

    /// Writes the weight of each point. It allocates nothing.
    pub fn weigh(&self, position: [f32; 2], weights: &mut [f32]) {
        let [least, most] = self.bounds;
        let position =
            Vec2::from(position.map(|number| if number.is_nan() { 0.0 } else { number }));
        let position = position.max(least).min(most);
        let size = (most - least).max(Vec2::splat(1e-20));
        for (weight, &point) in weights.iter_mut().zip(&self.points) {
            *weight = 1.0;
            for &other in self.points.iter().filter(|&&other| other != point) {
                let way = (other - point) / size;
                let gone = (position - point) / size;
                *weight = weight.min(1.0 - gone.dot(way) / way.length_squared()).max(0.0);
            }
        }
        let sum = weights.iter().take(self.points.len()).sum::<f32>();
        for weight in weights.iter_mut().take(self.points.len()) {
            *weight /= sum;
        }
    }
}
