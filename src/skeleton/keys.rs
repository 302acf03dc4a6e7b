//! A clip's keys, laid out so that sixteen joints are sampled at once, from any time.
//!
//! Each block of joints has a whole frame at every time at which one of its linear channels has a
//! key. Sampling is one search and a mix of two frames, and keeps no state, so a seek costs what
//! playing forward does. Stepped and cubic channels are sampled one by one afterwards.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec4;

use super::local::{self, JointBlock, LANES, LocalPose, ROTATION, SCALE, TRANSLATION};
use super::{Channel, Property, Skeleton};
use crate::Error;
use crate::base::vector::AlignedLanes;

/// The cosine of half the widest turn between two frames, 45 degrees. See [`slerp_series`].
const WIDEST_TURN: f32 = 0.9238;
/// 1.3 GB. Channels that share no times could otherwise ask for far more than their file's size.
pub(crate) const MOST_FRAMES: usize = 1 << 21;

#[derive(Debug)]
pub(super) struct PackedKeys {
    pub(super) strips: Vec<Strip>,
    /// Each with its lane.
    pub(super) others: Vec<(usize, Channel)>,
}

/// The frames of one block.
#[derive(Debug)]
pub(super) struct Strip {
    pub(super) block: usize,
    /// 1 in each lane that the clip controls.
    pub(super) controls: AlignedLanes,
    pub(super) times: Vec<f32>,
    /// Its times are those of the strip before, so the search need not be repeated.
    shares_times: bool,
    pub(super) frames: Vec<JointBlock>,
}

pub(super) fn rows(property: Property) -> Range<usize> {
    match property {
        Property::Translation | Property::MorphWeight(_) => TRANSLATION,
        Property::Rotation => ROTATION,
        Property::Scale => SCALE,
    }
}

impl PackedKeys {
    pub(super) fn new(
        skeleton: &Skeleton,
        channels: Vec<Channel>,
        room: &mut usize,
    ) -> Result<Self, Error> {
        let placed = channels.into_iter().map(|channel| {
            let lane = match channel.property {
                Property::MorphWeight(target) => skeleton.morph_lanes(channel.joint).nth(target),
                _ => Some(channel.joint).filter(|&joint| joint < skeleton.joints().len()),
            };
            let flaw =
                |flaw| Error::invalid(format!("a channel of joint {} {flaw}", channel.joint));
            let lane = lane.ok_or_else(|| flaw("animates what does not exist"))?;
            channel.flaw().map(flaw).map_or(Ok((lane, channel)), Err)
        });
        let mut placed = placed.collect::<Result<Vec<_>, _>>()?;
        // Of two channels for one property, the later stays.
        placed.reverse();
        placed.sort_by_key(|(lane, channel)| (*lane, channel.property));
        placed.dedup_by_key(|(lane, channel)| (*lane, channel.property));

        let mut strips = Vec::<Strip>::new();
        for channels in placed.chunk_by(|a, b| a.0 / LANES == b.0 / LANES) {
            let mut strip = Strip::new(skeleton.rest(), channels, room)?;
            strip.shares_times = strips.last().is_some_and(|last| last.times == strip.times);
            strips.push(strip);
        }
        placed.retain(|(_, channel)| !channel.is_linear() && !channel.is_constant());
        Ok(Self { strips, others: placed })
    }

    /// Writes the blocks that the clip touches, and leaves the others.
    #[inline(always)]
    pub(super) fn sample<S: Simd>(&self, simd: S, time: f32, pose: &mut LocalPose) {
        self.sample_strips(
            simd,
            time,
            #[inline(always)]
            |block, sample| pose.blocks[block] = *sample,
        );
        for (lane, channel) in &self.others {
            pose.write(*lane, rows(channel.property), &channel.sample(time).to_array());
        }
    }

    /// Gives `take` each block that the clip touches, without the stepped and the cubic channels.
    #[inline(always)]
    pub(super) fn sample_strips<S: Simd>(
        &self,
        simd: S,
        time: f32,
        mut take: impl FnMut(usize, &JointBlock),
    ) {
        let mut next = 0;
        let mut fraction = 0.0;
        let mut series = [[0.0; 4]; 2];
        for strip in &self.strips {
            let Strip { times, frames, .. } = strip;
            if !strip.shares_times {
                next = times[1..times.len() - 1].partition_point(|&key| key <= time) + 1;
                let place = (time - times[next - 1]) / (times[next] - times[next - 1]);
                fraction = if place > 0.0 { place.min(1.0) } else { 0.0 };
                series = [slerp_series(1.0 - fraction), slerp_series(fraction)];
            }
            let mut sample = JointBlock::default();
            mix(simd, [&frames[next - 1], &frames[next]], fraction, &series, &mut sample);
            take(strip.block, &sample);
        }
    }
}

impl Strip {
    fn new(
        rest: &LocalPose,
        channels: &[(usize, Channel)],
        room: &mut usize,
    ) -> Result<Self, Error> {
        let block = channels[0].0 / LANES;
        let mut controls = AlignedLanes::default();
        let mut still = rest.blocks[block];
        for (lane, channel) in channels {
            controls.0[lane % LANES] = 1.0;
            local::write(
                &mut still,
                *lane,
                rows(channel.property),
                &channel.sample(0.0).to_array(),
            );
        }
        let moving: Vec<_> = channels
            .iter()
            .filter(|(_, channel)| channel.is_linear() && !channel.is_constant())
            .collect();
        let mut times: Vec<f32> =
            moving.iter().flat_map(|(_, channel)| frame_times(channel)).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        let times = if times.len() < 2 { vec![0.0, 1.0] } else { times };
        *room =
            room.checked_sub(times.len()).ok_or_else(|| Error::invalid("it has too many keys"))?;

        let mut frames = vec![still; times.len()];
        for (lane, channel) in moving {
            let mut last = Vec4::ZERO;
            for (frame, &time) in frames.iter_mut().zip(&times) {
                let value = channel.sample(time);
                let is_far_side = channel.property == Property::Rotation && value.dot(last) < 0.0;
                last = if is_far_side { -value } else { value };
                local::write(frame, *lane, rows(channel.property), &last.to_array());
            }
        }
        Ok(Self { block, controls, times, shares_times: false, frames })
    }
}

/// The times of a channel's keys, and more between those that are a wide turn apart.
fn frame_times(channel: &Channel) -> impl Iterator<Item = f32> {
    let between = channel.times.windows(2).filter(|pair| {
        channel.property == Property::Rotation
            && channel.sample(pair[0]).dot(channel.sample(pair[1])).abs() < WIDEST_TURN
    });
    let between = between
        .flat_map(|pair| [0.25, 0.5, 0.75].map(|along| pair[0] * (1.0 - along) + pair[1] * along));
    channel.times.iter().copied().chain(between)
}

/// `sin(t a) / sin(a)`, the weight of one end of a slerp, as a power series in `cos(a) - 1`. Up to
/// [`WIDEST_TURN`], four terms are within 1e-6.
#[inline(always)]
fn slerp_series(t: f32) -> [f32; 4] {
    let first = t * (t * t - 1.0) * (1.0 / 3.0);
    let second = first * (t * t - 4.0) * (1.0 / 10.0);
    [t, first, second, second * (t * t - 9.0) * (1.0 / 21.0)]
}

#[inline(always)]
fn mix<S: Simd>(
    simd: S,
    [from, to]: [&JointBlock; 2],
    fraction: f32,
    series: &[[f32; 4]; 2],
    out: &mut JointBlock,
) {
    for row in [0, 1, 2, 7, 8, 9] {
        let start = from[row].load(simd);
        out[row].0 = (to[row].load(simd) - start).mul_add(fraction, start).to_array();
    }
    let mut gap = f32x16::splat(simd, -1.0);
    for row in ROTATION {
        gap = from[row].load(simd).mul_add(to[row].load(simd), gap);
    }
    let early = polynomial(gap, &series[0]);
    let late = polynomial(gap, &series[1]);
    for row in ROTATION {
        out[row].0 = from[row].load(simd).mul_add(early, to[row].load(simd) * late).to_array();
    }
}

#[inline(always)]
fn polynomial<S: Simd>(x: f32x16<S>, terms: &[f32; 4]) -> f32x16<S> {
    x.mul_add(terms[3], terms[2]).mul_add(x, terms[1]).mul_add(x, terms[0])
}
