//! One animated property of one joint, sampled as the glTF specification says.

use glam::{DQuat, Vec4};

/// What a [`Channel`] replaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Property {
    /// Three numbers a key.
    Translation,
    /// Four numbers a key: x, y, z and w.
    Rotation,
    /// Three numbers a key.
    Scale,
    /// The weight of this morph target: one number a key.
    MorphWeight(usize),
}

impl Property {
    pub(crate) fn width(self) -> usize {
        match self {
            Self::Translation | Self::Scale => 3,
            Self::Rotation => 4,
            Self::MorphWeight(_) => 1,
        }
    }
}

/// How a [`Channel`] gets from one key to the next. Outside its keys it holds the nearest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// It holds the earlier key.
    Step,
    /// A straight line, or the short arc at a steady speed.
    Linear,
    /// A Hermite spline. Each key has an in-tangent, a value and an out-tangent.
    Cubic,
}

/// The keys of one property of one joint.
#[derive(Debug, Clone, PartialEq)]
pub struct Channel {
    pub(crate) joint: usize,
    pub(crate) property: Property,
    pub(super) interpolation: Interpolation,
    pub(crate) times: Vec<f32>,
    values: Vec<f32>,
}

impl Channel {
    /// `times` are seconds that never fall, and `values` are the keys' numbers one after another.
    pub fn new(
        joint: usize,
        property: Property,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    ) -> Self {
        Self { joint, property, interpolation, times, values }
    }

    pub(crate) fn flaw(&self) -> Option<&'static str> {
        let per_key =
            self.property.width() * if self.interpolation == Interpolation::Cubic { 3 } else { 1 };
        if self.times.is_empty() {
            Some("has no keys")
        } else if self.values.len() != per_key * self.times.len() {
            Some("has not as many values as times")
        } else if !self.times.iter().chain(&self.values).all(|number| number.is_finite()) {
            Some("holds a number that is not finite")
        } else {
            (!self.times.is_sorted()).then_some("has times that go back")
        }
    }

    fn item(&self, index: usize) -> Vec4 {
        let width = self.property.width();
        let mut item = [0.0; 4];
        item[..width].copy_from_slice(&self.values[index * width..][..width]);
        item.into()
    }

    pub(super) fn is_constant(&self) -> bool {
        let first = self.item(0);
        self.interpolation != Interpolation::Cubic
            && (1..self.times.len()).all(|key| self.item(key) == first)
    }

    /// Whether straight lines between samples at its keys give all of it.
    pub(super) fn is_linear(&self) -> bool {
        self.interpolation == Interpolation::Linear && self.times.is_sorted_by(|a, b| a < b)
    }

    pub(crate) fn sample(&self, time: f32) -> Vec4 {
        let next = self.times.partition_point(|&key| key <= time);
        let is_cubic = self.interpolation == Interpolation::Cubic;
        let value = |key: usize| self.item(if is_cubic { 3 * key + 1 } else { key });
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return self.normalized(value(next.max(1) - 1));
        }
        let from = value(next - 1);
        let to = value(next);
        let gap = self.times[next] - self.times[next - 1];
        let u = (time - self.times[next - 1]) / gap;
        if is_cubic {
            let leaving = self.item(3 * next - 1);
            let arriving = self.item(3 * next);
            let bend = gap * u * (1.0 - u) * ((1.0 - u) * leaving - u * arriving);
            self.normalized(from.lerp(to, u * u * (3.0 - 2.0 * u)) + bend)
        } else if self.property == Property::Rotation {
            let [from, to] =
                [from, to].map(|key| DQuat::from_vec4(self.normalized(key).as_dvec4()).normalize());
            from.slerp(to, u.into()).as_quat().into()
        } else {
            from.lerp(to, u)
        }
    }

    fn normalized(&self, value: Vec4) -> Vec4 {
        if self.property == Property::Rotation { value.normalize_or(Vec4::W) } else { value }
    }
}
