//! All the tracks that one dataref drives, as one table that is searched once.

use std::ops::Range;

use fearless_simd::{Simd, f64x4, f64x8, prelude::*};
use indexmap::IndexMap;

use super::Track;
use super::graph::{Input, Node};
use super::track::wrap;
use crate::dataref::Slot;
use crate::vector;

/// Tracks share a table up to this many keys between them; past that it would grow as a square.
const SHARED_KEYS: usize = 33;

/// Four results: `x y z 0` of a translation, or `cos sin cos sin` of two rotations.
pub(super) type Quad = [f32; 4];

/// Four tracks over one segment: `base + slope * (input - origin)`. In double precision, so that
/// a large input or angle costs nothing before whole turns are dropped.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(super) struct Segment {
    pub(super) base: [f64; 4],
    pub(super) slope: [f64; 4],
}

/// One table. A row is a stretch of the input over which every track is straight.
#[derive(Debug, Clone, Copy)]
pub(super) struct Drive {
    pub(super) period: Option<f64>,
    pub(super) rows: u32,
    /// How many of a row's segments are rotations. They come first.
    pub(super) turns: u32,
    /// Segments in a row, and quads in the result.
    pub(super) width: u32,
    first_origin: u32,
    first_segment: u32,
    pub(super) first_quad: u32,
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
    /// Where each row starts. A drive's are followed by infinities, to be compared eight at once.
    origins: Vec<f64>,
    segments: Vec<Segment>,
    pub(super) quads: usize,
}

/// A table while tracks are still joining it. The numbers are nodes.
#[derive(Default)]
struct Plan {
    period: Option<f64>,
    inputs: Vec<f64>,
    turns: Vec<usize>,
    shifts: Vec<usize>,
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
        let mut drives = Drives { quads: 1, ..Drives::default() };
        let mut channels = vec![Channels::default(); nodes.len()];
        for (slot, plan) in self.plans {
            let drive = drives.push(slot, &plan, nodes);
            for (half, &node) in (2 * drive.first_quad..).zip(&plan.turns) {
                channels[node].turn = half;
            }
            for (quad, &node) in (drive.first_quad + drive.turns..).zip(&plan.shifts) {
                channels[node].shift = quad;
            }
        }
        (drives, channels)
    }
}

impl Drives {
    fn push(&mut self, slot: Slot, plan: &Plan, nodes: &[Node]) -> Drive {
        let origins = &plan.inputs[..plan.inputs.len().saturating_sub(1)];
        let turns = plan.turns.len().div_ceil(2);
        let drive = Drive {
            period: plan.period,
            rows: origins.len() as u32,
            turns: turns as u32,
            width: (turns + plan.shifts.len()) as u32,
            first_origin: self.origins.len() as u32,
            first_segment: self.segments.len() as u32,
            first_quad: self.quads as u32,
        };
        for &origin in origins {
            let mut lanes = Vec::new();
            for turn in plan.turns.iter().filter_map(|&node| nodes[node].turn.as_ref()) {
                // A cosine is the sine of a quarter turn more.
                let (base, slope) = turn.track.tangent(origin);
                lanes.extend([(base + 0.25, slope), (base, slope)]);
            }
            lanes.resize(4 * turns, (0.0, 0.0));
            for shift in plan.shifts.iter().filter_map(|&node| nodes[node].shift.as_ref()) {
                lanes.extend(shift.tracks.iter().map(|track| track.tangent(origin)));
                lanes.push((0.0, 0.0));
            }
            self.segments.extend(lanes.as_chunks::<4>().0.iter().map(|four| Segment {
                base: four.map(|lane| lane.0),
                slope: four.map(|lane| lane.1),
            }));
        }
        self.origins.extend(origins);
        self.origins.extend([f64::INFINITY; 8]);
        self.quads += drive.width as usize;
        self.slots.push(slot);
        self.list.push(drive);
        drive
    }

    #[inline(always)]
    pub(super) fn origins(&self, drive: &Drive) -> &[f64] {
        &self.origins[span(drive.first_origin, drive.rows)]
    }

    #[inline(always)]
    pub(super) fn row(&self, drive: &Drive, row: usize) -> &[Segment] {
        &self.segments[span(drive.first_segment + row as u32 * drive.width, drive.width)]
    }

    /// The row that holds `input`. The first and the last run on without end.
    #[inline(always)]
    pub(super) fn find_row<S: Simd>(&self, simd: S, drive: &Drive, input: f64) -> usize {
        let passed = |skip: u32| {
            let eight = &self.origins[span(drive.first_origin + 1 + skip, 8)];
            f64x8::from_slice(simd, eight).simd_le(input).to_bitmask().count_ones() as usize
        };
        match drive.rows {
            ..=1 => 0,
            2..=9 => passed(0),
            10..=17 => passed(0) + passed(8),
            _ => self.origins(drive)[1..].partition_point(|&origin| origin <= input),
        }
    }

    /// Samples every track of a drive at `value`, into its place among `quads`.
    #[inline(always)]
    pub(super) fn sample<S: Simd>(&self, simd: S, drive: &Drive, value: f64, quads: &mut [Quad]) {
        if drive.width == 0 {
            return;
        }
        let input = wrap(value, drive.period);
        let row = self.find_row(simd, drive, input);
        let along = f64x4::splat(simd, input - self.origins[drive.first_origin as usize + row]);
        let quads = &mut quads[span(drive.first_quad, drive.width)];
        for (place, (segment, quad)) in (0..).zip(self.row(drive, row).iter().zip(quads)) {
            let base = f64x4::load_array_ref(simd, &segment.base);
            let result = f64x4::load_array_ref(simd, &segment.slope).mul_add(along, base);
            *quad = if place < drive.turns {
                let (low, high) = (result - result.round_ties_even()).split();
                vector::sine(low.narrow(high)).to_array()
            } else {
                let (low, high) = result.split();
                low.narrow(high).to_array()
            };
        }
    }
}

#[inline(always)]
pub(super) fn span(first: u32, len: u32) -> Range<usize> {
    first as usize..first as usize + len as usize
}
