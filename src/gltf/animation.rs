//! Animations as clips.

use gltf::json::animation as json;
use gltf::json::validation::Checked::Valid;

use super::data::Data;
use super::{item, within};
use crate::Error;
use crate::skeleton::{Channel, Clip, Interpolation, MOST_FRAMES, Property, Skeleton};

pub(super) fn clips(data: &mut Data<'_>, skeleton: &Skeleton) -> Result<Vec<Clip>, Error> {
    let mut frames = 0;
    let clips = data.root.animations.iter().enumerate().map(|(index, animation)| {
        let clip = clip(data, animation, skeleton).map_err(within("animation", index))?;
        frames += clip.frames();
        (frames <= MOST_FRAMES)
            .then_some(clip)
            .ok_or_else(|| Error::invalid("the animations have too many keys"))
    });
    clips.collect()
}

fn clip(
    data: &mut Data<'_>,
    animation: &json::Animation,
    skeleton: &Skeleton,
) -> Result<Clip, Error> {
    let mut channels = Vec::new();
    for json::Channel { sampler, target, .. } in &animation.channels {
        let sampler = item(&animation.samplers, *sampler, "sampler")?;
        let joint = item(&data.root.nodes, target.node, "node").map(|_| target.node.value())?;
        let interpolation = match sampler.interpolation {
            Valid(json::Interpolation::Step) => Interpolation::Step,
            Valid(json::Interpolation::Linear) => Interpolation::Linear,
            Valid(json::Interpolation::CubicSpline) => Interpolation::Cubic,
            _ => return Err(Error::invalid("a sampler has an unknown interpolation")),
        };
        let property = match target.path {
            Valid(json::Property::Translation) => Property::Translation,
            Valid(json::Property::Rotation) => Property::Rotation,
            Valid(json::Property::Scale) => Property::Scale,
            Valid(json::Property::MorphTargetWeights) => Property::MorphWeight(0),
            // An extension's, which moves no node.
            _ => continue,
        };
        let (times, values) =
            (data.floats(sampler.input, 1)?, data.floats(sampler.output, property.width())?);
        if property != Property::MorphWeight(0) {
            channels.push(Channel::new(joint, property, interpolation, times, values));
            continue;
        }
        let targets = skeleton.joints()[joint].morph_weights.len();
        data.spend(targets.saturating_mul(times.len()))?;
        channels.extend((0..targets).map(|target| {
            let values = values.iter().skip(target).step_by(targets).copied().collect();
            Channel::new(joint, Property::MorphWeight(target), interpolation, times.clone(), values)
        }));
    }
    Clip::new(skeleton, animation.name.clone().unwrap_or_default(), channels)
}
