//! All the tracks that one dataref drives, as one table that is searched once.

use std::ops::Range;

use fearless_simd::{Simd, f64x4, f64x8, prelude::*};
use indexmap::IndexMap;

use super::Track;
use super::graph::{Input, Node};
use super::reach::{Reach, Work};
use super::track::wrap;
use crate::dataref::Slot;

/// Tracks share a table up to this many keys between them; past that it would grow as a square.
const SHARED_KEYS: usize = 33;

/// Four results: `x y z 0` of a translation, or for each of two rotations the turns whose sines
/// are its cosine and its sine.
pub(super) type Quad = [f32; 4];

/// Four tracks over one row: `base + slope * (input - origin)`. In double precision, so that a
/// large input or angle costs nothing before whole turns are dropped.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(super) struct Segment {
    pub(super) base: [f64; 4],
    pub(super) slope: [f64; 4],
}

/// One table. A row is a stretch of the input over which every track is straight.
#[derive(Debug, Clone)]
pub(super) struct Drive {
    pub(super) reach: Reach,
    pub(super) period: Option<f64>,
    /// Where each row starts, and then eight infinities, so that eight can be compared at once.
    origins: Box<[f64]>,
    /// Row by row.
    segments: Box<[Segment]>,
    /// Where a row's segments put their results: first those of rotations, then the others.
    pub(super) turns: Range<u32>,
    pub(super) shifts: Range<u32>,
}

/// Where a node finds its results. Quad 0 is always zero, for a node without that motion.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Channels {
    /// Counted in halves of a quad.
    pub(super) turn: u32,
    pub(super) shift: u32,
}

#[derive(Debug, Default)]
pub(super) struct Drives {
    /// The slot of each drive. It stands apart, since a quiet frame reads nothing else.
    pub(super) slots: Vec<Slot>,
    pub(super) list: Vec<Drive>,
    /// How many quads of each kind the drives fill.
    pub(super) turns: usize,
    pub(super) shifts: usize,
}

/// A table while tracks are still joining it. The numbers are nodes.
#[derive(Default)]
struct Plan {
    period: Option<f64>,
    inputs: Vec<f64>,
    turns: Vec<usize>,
    shifts: Vec<usize>,
    reach: Reach,
}

/// Gathers tracks into tables.
#[derive(Default)]
pub(super) struct Planner {
    plans: Vec<(Slot, Plan)>,
    /// The newest plan of each slot and period.
    newest: IndexMap<(Slot, Option<u64>), usize>,
}

impl Planner {
    /// A drive that keeps the value of `slot`, for whatever needs only that.
    pub(super) fn watch(&mut self, slot: Slot) -> usize {
        self.join(Input { slot, period: None }, &Track::default())
    }

    /// Gives a node's tracks to their drives, and returns those.
    pub(super) fn add(&mut self, index: usize, node: &Node) -> impl Iterator<Item = usize> + use<> {
        let turn = node.turn.as_ref().map(|turn| self.join(turn.input, &turn.track));
        let shift = node.shift.as_ref().map(|shift| self.join(shift.input, &shift.tracks[0]));
        turn.inspect(|&drive| self.plans[drive].1.turns.push(index));
        shift.inspect(|&drive| self.plans[drive].1.shifts.push(index));
        turn.into_iter().chain(shift)
    }

    pub(super) fn reach(&mut self, drive: usize) -> &mut Reach {
        &mut self.plans[drive].1.reach
    }

    fn join(&mut self, Input { slot, period }: Input, track: &Track) -> usize {
        let own: Vec<f64> = track.keys().iter().map(|key| key.0).collect();
        let key = (slot, period.map(f64::to_bits));
        if let Some(&drive) = self.newest.get(&key) {
            let inputs = &mut self.plans[drive].1.inputs;
            if own.is_empty() || own == *inputs {
                return drive;
            }
            if inputs.len() <= SHARED_KEYS {
                let mut union = [&own[..], inputs].concat();
                union.sort_by(f64::total_cmp);
                union.dedup();
                if union.len() <= SHARED_KEYS || inputs.is_empty() {
                    *inputs = union;
                    return drive;
                }
            }
        }
        self.newest.insert(key, self.plans.len());
        self.plans.push((slot, Plan { period, inputs: own, ..Plan::default() }));
        self.plans.len() - 1
    }

    pub(super) fn finish(self, nodes: &[Node]) -> (Drives, Vec<Channels>) {
        let mut drives = Drives { turns: 1, shifts: 1, ..Drives::default() };
        let mut channels = vec![Channels::default(); nodes.len()];
        let take =
            |used: &mut usize, len| std::mem::replace(used, *used + len) as u32..*used as u32;
        for (slot, plan) in self.plans {
            let turns = take(&mut drives.turns, plan.turns.len().div_ceil(2));
            let shifts = take(&mut drives.shifts, plan.shifts.len());
            for (half, &node) in (2 * turns.start..).zip(&plan.turns) {
                channels[node].turn = half;
            }
            for (quad, &node) in shifts.clone().zip(&plan.shifts) {
                channels[node].shift = quad;
            }
            let origins = &plan.inputs[..plan.inputs.len().saturating_sub(1)];
            drives.slots.push(slot);
            drives.list.push(Drive {
                reach: plan.reach,
                period: plan.period,
                origins: [origins, &[f64::INFINITY; 8]].concat().into(),
                segments: origins.iter().flat_map(|&origin| plan.row(nodes, origin)).collect(),
                turns,
                shifts,
            });
        }
        for Drive { reach, turns, .. } in drives.list.iter_mut().filter(|it| !it.turns.is_empty()) {
            let lines = turns.start as usize / 4..(turns.end as usize).div_ceil(4);
            reach.add(Work::Sines, drives.turns.div_ceil(4), lines);
        }
        (drives, channels)
    }
}

impl Plan {
    fn row(&self, nodes: &[Node], origin: f64) -> Vec<Segment> {
        let mut lanes = Vec::new();
        for turn in self.turns.iter().filter_map(|&node| nodes[node].turn.as_ref()) {
            // A cosine is the sine of a quarter turn more.
            let (base, slope) = turn.track.tangent(origin);
            lanes.extend([(base + 0.25, slope), (base, slope)]);
        }
        lanes.resize(lanes.len().next_multiple_of(4), (0.0, 0.0));
        for shift in self.shifts.iter().filter_map(|&node| nodes[node].shift.as_ref()) {
            lanes.extend(shift.tracks.iter().map(|track| track.tangent(origin)));
            lanes.push((0.0, 0.0));
        }
        let fours = lanes.as_chunks::<4>().0.iter();
        fours
            .map(|four| Segment { base: four.map(|it| it.0), slope: four.map(|it| it.1) })
            .collect()
    }
}

impl Drive {
    /// Segments in a row.
    #[inline(always)]
    pub(super) fn width(&self) -> usize {
        (self.turns.end - self.turns.start + self.shifts.end - self.shifts.start) as usize
    }

    #[inline(always)]
    pub(super) fn origins(&self) -> &[f64] {
        &self.origins[..self.origins.len() - 8]
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[Segment] {
        &self.segments[row * self.width()..][..self.width()]
    }

    /// The row that holds `input`. The first and the last run on without end.
    #[inline(always)]
    pub(super) fn find_row<S: Simd>(&self, simd: S, input: f64) -> usize {
        match self.origins.len() {
            ..=9 => 0,
            10..=17 => passed(simd, &self.origins[1..9], input),
            18..=25 => {
                passed(simd, &self.origins[1..9], input) + passed(simd, &self.origins[9..17], input)
            }
            _ => self.origins[1..].partition_point(|&origin| origin <= input),
        }
    }

    /// Samples every track at `value`, into its place among the quads.
    #[inline(always)]
    pub(super) fn sample<S: Simd>(
        &self,
        simd: S,
        value: f64,
        turns: &mut [Quad],
        shifts: &mut [Quad],
    ) {
        if self.segments.is_empty() {
            return;
        }
        let input = wrap(value, self.period);
        let row = self.find_row(simd, input);
        let along = f64x4::splat(simd, input - self.origins[row]);
        let mut segment = row * self.width();
        for quad in self.turns.clone() {
            let result = self.segments[segment].at(along);
            turns[quad as usize] = narrow(result - result.round_ties_even());
            segment += 1;
        }
        for quad in self.shifts.clone() {
            shifts[quad as usize] = narrow(self.segments[segment].at(along));
            segment += 1;
        }
    }
}

impl Segment {
    #[inline(always)]
    fn at<S: Simd>(&self, along: f64x4<S>) -> f64x4<S> {
        along.mul_add(self.slope, self.base)
    }
}

#[inline(always)]
fn passed<S: Simd>(simd: S, eight: &[f64], input: f64) -> usize {
    f64x8::from_slice(simd, eight).simd_le(input).to_bitmask().count_ones() as usize
}

#[inline(always)]
fn narrow<S: Simd>(doubles: f64x4<S>) -> Quad {
    let (low, high) = doubles.split();
    low.narrow(high).to_array()
}
