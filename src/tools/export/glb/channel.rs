//! The keys of one property of one node, and a clip of them.

use gltf::json::accessor::Type;
use gltf::json::animation::{self, Animation, Interpolation, Property, Sampler, Target};
use gltf::json::validation::Checked::Valid;
use serde::{Deserialize, Serialize};

use super::document::{Document, extras, index};
use crate::skeleton::Transform;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Path {
    Translation,
    Rotation,
    Scale,
    /// A stepped scale of 0 or 1.
    Visibility,
    Weights,
}

impl Path {
    pub(super) fn of(self, transform: Transform) -> Vec<f32> {
        match self {
            Self::Translation => transform.translation.to_array().into(),
            Self::Rotation => transform.rotation.to_array().into(),
            _ => transform.scale.to_array().into(),
        }
    }
}

pub(super) struct SampledChannel {
    pub(super) node: usize,
    pub(super) path: Path,
    pub(super) times: Vec<f32>,
    pub(super) values: Vec<f32>,
}

impl SampledChannel {
    pub(super) fn new(node: usize, path: Path) -> Self {
        Self { node, path, times: Vec::new(), values: Vec::new() }
    }

    /// A key that is no later than the last comes just after it, which is a jump. A run of equal
    /// keys is kept as its two ends.
    pub(super) fn push(&mut self, time: f32, mut value: Vec<f32>) {
        let mut earlier = self.values.rchunks(value.len());
        let last = earlier.next();
        let before = earlier.next();
        if self.path == Path::Rotation
            && last
                .is_some_and(|last| last.iter().zip(&value).map(|(a, b)| a * b).sum::<f32>() < 0.0)
        {
            for component in &mut value {
                *component = -*component;
            }
        }
        let repeats = last == Some(&value[..]);
        match self.times.last_mut() {
            Some(end) if repeats && (before == last || time <= *end) => *end = time.max(*end),
            end => {
                let time = end.map_or(time, |end| time.max(end.next_up()));
                self.times.push(time);
                self.values.extend(value);
            }
        }
    }

    pub(super) fn len(&self) -> usize {
        self.times.len()
    }

    pub(super) fn show(&mut self, time: f32, is_visible: bool) {
        self.push(time, vec![is_visible.into(); 3]);
    }

    /// Whether it ever differs from `rest`.
    pub(super) fn leaves(&self, rest: &[f32]) -> bool {
        self.values.chunks(rest.len()).any(|key| key != rest)
    }
}

/// A clip without channels is not valid, so none is added.
pub(super) fn add_clip(
    name: &str,
    channels: &[SampledChannel],
    clip_extras: &impl Serialize,
    document: &mut Document,
) {
    if channels.is_empty() {
        return;
    }
    let mut clip = Animation {
        name: Some(name.into()),
        channels: Vec::new(),
        samplers: Vec::new(),
        extensions: None,
        extras: extras(clip_extras),
    };
    for channel in channels {
        let (property, ty) = match channel.path {
            Path::Translation => (Property::Translation, Type::Vec3),
            Path::Rotation => (Property::Rotation, Type::Vec4),
            Path::Scale | Path::Visibility => (Property::Scale, Type::Vec3),
            Path::Weights => (Property::MorphTargetWeights, Type::Scalar),
        };
        let interpolation = if channel.path == Path::Visibility {
            Interpolation::Step
        } else {
            Interpolation::Linear
        };
        clip.channels.push(animation::Channel {
            sampler: index(clip.samplers.len()),
            target: Target {
                node: index(channel.node),
                path: Valid(property),
                extensions: None,
                extras: None,
            },
            extensions: None,
            extras: None,
        });
        clip.samplers.push(Sampler {
            input: document.add_floats(&channel.times, Type::Scalar, None),
            output: document.add_floats(&channel.values, ty, None),
            interpolation: Valid(interpolation),
            extensions: None,
            extras: None,
        });
    }
    document.root.push(clip);
}
