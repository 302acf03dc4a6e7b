//! The six numbers that say how a chain swings.

use std::ops::Index;

use serde::Deserialize;

/// One of the [`Settings`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Setting {
    /// The part of its speed that a bone loses in a step, 0 to 1. The default is 0.1.
    Damping,
    /// The part of the way back to the animated pose that it goes in a step. The default is 0.05.
    Stiffness,
    /// The part of the character's travel that the chain does not feel. The default is 0.8.
    WorldDampingLocation,
    /// The same for the character's turning.
    WorldDampingRotation,
    /// How far a bone's end keeps from colliders, in metres. The default is 0.03.
    Radius,
    /// How far a bone may turn from the animated pose, in degrees. The default, 0, is no limit.
    LimitAngle,
}

/// A number for each [`Setting`]: its value, or a factor on its value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings([f32; 6]);

impl Settings {
    /// What a chain has unless it is told otherwise.
    pub const DEFAULT: Self = Self([0.1, 0.05, 0.8, 0.8, 0.03, 0.0]);
    /// As factors, these change nothing.
    pub const ONE: Self = Self([1.0; 6]);

    /// These, with one replaced. What is below 0 or not finite counts as 0.
    #[must_use]
    pub fn with(mut self, setting: Setting, value: f32) -> Self {
        self.0[setting as usize] = if value.is_finite() { value.max(0.0) } else { 0.0 };
        self
    }

    /// These, multiplied by so much of `scales`.
    pub(super) fn scaled(self, scales: Self, weight: f32) -> Self {
        Self(std::array::from_fn(|index| {
            self.0[index] * (1.0 + (scales.0[index].max(0.0) - 1.0) * weight)
        }))
    }

    /// These, multiplied and brought into their ranges. A limit that is scaled to 0 locks the bone.
    pub(super) fn effective(self, scales: Self) -> Self {
        let mut result = self.scaled(scales, 1.0);
        result.0[..4].iter_mut().for_each(|setting| *setting = setting.min(1.0));
        if self[Setting::LimitAngle] > 0.0 {
            result.0[Setting::LimitAngle as usize] = result[Setting::LimitAngle].max(1e-4);
        }
        result
    }
}

impl Index<Setting> for Settings {
    type Output = f32;

    fn index(&self, setting: Setting) -> &f32 {
        &self.0[setting as usize]
    }
}
