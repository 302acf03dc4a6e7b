//! A clip's keys as channels of a skeleton that has the same bones.

use super::keys::rows;
use super::local::{JointBlock, LANES};
use super::{Channel, Clip, Interpolation, Property, Skeleton};

/// `pairs` are joints of `to`, each with its source. A translation, scale or morph weight that stays at rest takes the
/// new skeleton's.
pub(super) fn channels(
    clip: &Clip,
    to: &Skeleton,
    pairs: impl Iterator<Item = (usize, usize)>,
) -> Vec<Channel> {
    let keys = &clip.keys;
    let from = &clip.metadata.skeleton;
    let mut channels = Vec::new();
    for (target, joint) in pairs {
        let transform = [Property::Translation, Property::Rotation, Property::Scale];
        let mut lanes = Vec::from(transform.map(|property| (property, joint, target)));
        for (morph, (old, new)) in from.morph_lanes(joint).zip(to.morph_lanes(target)).enumerate() {
            lanes.push((Property::MorphWeight(morph), old, new));
        }
        for (property, old_lane, new_lane) in lanes {
            let mut others = keys.others.iter();
            if let Some((_, other)) =
                others.find(|(lane, other)| *lane == old_lane && other.property == property)
            {
                let mut channel = other.clone();
                channel.joint = target;
                channels.push(channel);
                continue;
            }
            let mut strips = keys.strips.iter().filter(|strip| strip.block == old_lane / LANES);
            let Some(strip) = strips.find(|strip| strip.controls.0[old_lane % LANES] > 0.0) else {
                continue;
            };
            let value = |block: &JointBlock, lane: usize| {
                Vec::from_iter(
                    block[rows(property)]
                        .iter()
                        .take(property.width())
                        .map(|row| row.0[lane % LANES]),
                )
            };
            let rest = value(&from.rest().blocks[old_lane / LANES], old_lane);
            let values =
                Vec::from_iter(strip.frames.iter().flat_map(|frame| value(frame, old_lane)));
            // Exporters round in proportion to the size of a value, whatever its unit.
            let noise = 1e-4 * rest.iter().fold(0.1_f32, |largest, rest| largest.max(rest.abs()));
            let is_at_rest = values
                .iter()
                .zip(rest.iter().cycle())
                .all(|(key, rest)| (key - rest).abs() < noise);
            let (times, values) = if is_at_rest && property != Property::Rotation {
                (vec![0.0], value(&to.rest().blocks[new_lane / LANES], new_lane))
            } else {
                (strip.times.clone(), values)
            };
            channels.push(Channel::new(target, property, Interpolation::Linear, times, values));
        }
    }
    channels
}
