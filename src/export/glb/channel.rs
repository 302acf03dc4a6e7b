//! The keys of one property of one node, and a clip of them.

use serde_json::{Value, json};

use super::document::Document;
use crate::skeleton::Transform;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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

pub(super) struct Channel {
    node: usize,
    path: Path,
    times: Vec<f32>,
    values: Vec<f32>,
}

impl Channel {
    pub(super) fn new(node: usize, path: Path) -> Self {
        Self { node, path, times: Vec::new(), values: Vec::new() }
    }

    /// A key that is no later than the last comes just after it, which is a jump. A run of equal
    /// keys is kept as its two ends.
    pub(super) fn push(&mut self, time: f32, mut value: Vec<f32>) {
        let mut earlier = self.values.rchunks(value.len());
        let (last, before) = (earlier.next(), earlier.next());
        if self.path == Path::Rotation
            && last
                .is_some_and(|last| last.iter().zip(&value).map(|(a, b)| a * b).sum::<f32>() < 0.0)
        {
            value.iter_mut().for_each(|it| *it = -*it);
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
        self.values.chunks(rest.len()).any(|it| it != rest)
    }
}

/// A clip without channels is not valid, so none is added.
pub(super) fn add_clip(name: &str, channels: &[Channel], extras: Value, document: &mut Document) {
    let parts = channels.iter().enumerate().map(|(index, it)| {
        let (path, width) = match it.path {
            Path::Translation => ("translation", 3),
            Path::Rotation => ("rotation", 4),
            Path::Scale | Path::Visibility => ("scale", 3),
            Path::Weights => ("weights", 1),
        };
        let (input, output) = (document.floats(&it.times, 1, None), document.floats(&it.values, width, None));
        let sampler = json!({ "input": input, "output": output, "interpolation": if it.path == Path::Visibility { "STEP" } else { "LINEAR" } });
        (sampler, json!({ "sampler": index, "target": { "node": it.node, "path": path } }))
    });
    let (samplers, channels): (Vec<_>, Vec<_>) = parts.unzip();
    if !channels.is_empty() {
        document.add(
            "animations",
            json!({ "name": name, "samplers": samplers, "channels": channels, "extras": extras }),
        );
    }
}
