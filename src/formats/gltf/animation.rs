//! Animations as clips.

use gltf::json::animation as json;
use gltf::json::validation::Checked::Valid;

use super::data::Data;
use super::{item, within};
use crate::Error;
use crate::skeleton::{Channel, Clip, Interpolation, MOST_FRAMES, Property, Skeleton};

/// How many frames all clips may take beyond what the size of the buffers accounts for.
const SPARE_FRAMES: usize = 1 << 18;

pub(super) fn clips(data: &mut Data<'_>, skeleton: &Skeleton) -> Result<Vec<Clip>, Error> {
    let mut room = MOST_FRAMES.min(SPARE_FRAMES + data.size / 8);
    let animations = data.root.animations.iter().enumerate();
    animations
        .map(|(index, animation)| {
            clip(data, animation, skeleton, &mut room).map_err(within("animation", index))
        })
        .collect()
}

fn clip(
    data: &mut Data<'_>,
    animation: &json::Animation,
    skeleton: &Skeleton,
    room: &mut usize,
) -> Result<Clip, Error> {
    let channels = channels(data, animation, skeleton)?;
    Clip::within(skeleton, animation.name.clone().unwrap_or_default(), channels, room)
}

pub(super) fn channels(
    data: &mut Data<'_>,
    animation: &json::Animation,
    skeleton: &Skeleton,
) -> Result<Vec<Channel>, Error> {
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
        let times = data.floats(sampler.input, 1)?;
        let values = data.floats(sampler.output, property.width())?;
        if property != Property::MorphWeight(0) {
            channels.push(Channel::new(joint, property, interpolation, times, values));
            continue;
        }
        let targets = skeleton.joints()[joint].morph_weights.len();
        // A channel takes as much room as some thirty numbers, even with no keys.
        data.spend(targets.saturating_mul(times.len() + 32))?;
        channels.extend((0..targets).map(|target| {
            let values = values.iter().skip(target).step_by(targets).copied().collect();
            Channel::new(joint, Property::MorphWeight(target), interpolation, times.clone(), values)
        }));
    }
    Ok(channels)
}
