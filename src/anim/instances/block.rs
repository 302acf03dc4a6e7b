//! Sixteen instances side by side, so that each vector instruction serves several.

use fearless_simd::{Simd, f32x16, f64x8, prelude::*};
use glam::{Affine3A, Vec3A};

use super::layout::{BlockLayout, FactorMix, FactorTrack, Sampler, Sum};
use crate::anim::track::wrap;
use crate::base::vector::{self, AlignedLanes, Doubles};

pub(super) const LANES: usize = 16;

/// Up to this many rows, adding up all of them costs less than a search for each instance.
const SUMMED_ROWS: usize = 32;

/// One column of each instance's matrix.
type MatrixColumn = [AlignedLanes; 3];

/// What a thread needs while it works on one block.
#[derive(Debug, Clone)]
pub(super) struct Scratch {
    factors: Vec<AlignedLanes>,
    /// How far each instance's input runs into each row.
    runs: Box<[Doubles; SUMMED_ROWS]>,
}

impl Scratch {
    pub(super) fn new(layout: &BlockLayout) -> Self {
        let factors = layout.factors.iter().map(|&factor| AlignedLanes([factor; LANES])).collect();
        Self { factors, runs: Box::new([Doubles::default(); SUMMED_ROWS]) }
    }
}

/// The values of one slot.
#[derive(Debug, Clone, Default)]
pub(super) struct SlotValues {
    /// The registry's, as of the last update.
    pub(super) global: f64,
    /// Block by block, each instance's own, or NaN where it has none.
    pub(super) own: Vec<Doubles>,
}

impl SlotValues {
    #[inline]
    pub(super) fn own(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(&mut self.own)
    }
}

#[derive(Debug, Clone)]
pub(super) struct InstanceBlock {
    /// For each input, the values that the last update used.
    values: Box<[Doubles]>,
    /// The placements, then the result of each sum.
    columns: Box<[MatrixColumn]>,
    /// For each switch, a bit for each instance.
    visible: Box<[u16]>,
}

impl InstanceBlock {
    pub(super) fn new(layout: &BlockLayout) -> Self {
        let mut block = Self {
            values: vec![Doubles::default(); layout.slots.len()].into(),
            columns: vec![MatrixColumn::default(); 4 + layout.sums.len()].into(),
            visible: vec![u16::MAX; 1 + layout.program.switches.len()].into(),
        };
        for lane in 0..LANES {
            block.place(lane, Affine3A::IDENTITY);
        }
        block
    }

    pub(super) fn place(&mut self, lane: usize, placement: Affine3A) {
        let lines = self.columns.as_flattened_mut();
        for (line, entry) in lines.iter_mut().zip(placement.to_cols_array()) {
            line.0[lane] = entry;
        }
    }

    #[inline]
    pub(super) fn matrix(&self, layout: &BlockLayout, node: usize, lane: usize) -> Affine3A {
        let column =
            |column: usize| Vec3A::from(self.columns[column].each_ref().map(|line| line.0[lane]));
        let [x, y, z, origin] = layout.nodes[node].map(column);
        Affine3A::from_cols(x, y, z, origin)
    }

    pub(super) fn is_visible(&self, switch: usize, lane: usize) -> bool {
        self.visible[switch] >> lane & 1 == 1
    }

    pub(super) fn value(&self, layout: &BlockLayout, cell: usize, lane: usize) -> f64 {
        self.values[layout.inputs[cell]].0[lane]
    }

    #[inline(always)]
    pub(super) fn update<S: Simd>(
        &mut self,
        simd: S,
        layout: &BlockLayout,
        inputs: &[SlotValues],
        index: usize,
        scratch: &mut Scratch,
    ) {
        for (used, SlotValues { global, own }) in self.values.iter_mut().zip(inputs) {
            let global = f64x8::splat(simd, *global);
            let [low, high] = own[index].load(simd);
            *used = [low.is_nan().select(global, low), high.is_nan().select(global, high)].into();
        }
        for sampler in &layout.samplers {
            let inputs = looped(simd, &self.values[sampler.input], sampler.period);
            if sampler.origins.len() <= SUMMED_ROWS {
                sum_rows(simd, sampler, inputs, scratch);
            } else {
                search_rows(simd, sampler, inputs.into(), &mut scratch.factors);
            }
        }
        let factors = &mut scratch.factors[..];
        for &FactorMix { factor, cosine, weights: [fixed, by_cos, by_sin] } in &layout.mixes {
            let [cos, sin] = [factors[cosine].load(simd), factors[cosine + 1].load(simd)];
            sin.mul_add(by_sin, cos.mul_add(by_cos, fixed)).store_array(&mut factors[factor].0);
        }
        for (column, sum) in (4..).zip(&layout.sums) {
            add_up(simd, sum, factors, &mut self.columns, column);
        }
        for (index, switch) in (1..).zip(&layout.program.switches) {
            let [low, high] = looped(simd, &self.values[layout.inputs[switch.cell]], switch.period);
            let (value, [v1, v2]) = (low.narrow(high), switch.bounds);
            let acts = (value.simd_ge(v1) & value.simd_le(v2)).to_bitmask() as u16;
            let before = self.visible[switch.parent];
            self.visible[index] = if switch.shows { before | acts } else { before & !acts };
        }
    }
}

#[inline(always)]
fn looped<S: Simd>(simd: S, values: &Doubles, period: f64) -> [f64x8<S>; 2] {
    if period == f64::INFINITY {
        return values.load(simd);
    }
    Doubles(values.0.map(|value| wrap(value, Some(period)))).load(simd)
}

/// A track's output is its first base, plus each row's slope times how far the input runs into it.
#[inline(always)]
fn sum_rows<S: Simd>(
    simd: S,
    sampler: &Sampler,
    [low, high]: [f64x8<S>; 2],
    scratch: &mut Scratch,
) {
    let origins = &sampler.origins[..];
    let mut least = f64::NEG_INFINITY;
    for (row, (run, &origin)) in scratch.runs.iter_mut().zip(origins).enumerate() {
        let most = origins.get(row + 1).copied().unwrap_or(f64::INFINITY);
        *run = [low.max(least).min(most) - origin, high.max(least).min(most) - origin].into();
        least = most;
    }
    for track in &sampler.tracks {
        let mut sums = [f64x8::splat(simd, track.bases[0]); 2];
        for (run, &slope) in scratch.runs.iter().zip(&track.slopes) {
            let [low, high] = run.load(simd);
            sums = [low.mul_add(slope, sums[0]), high.mul_add(slope, sums[1])];
        }
        store(track, sums, &mut scratch.factors);
    }
}

#[inline(always)]
fn search_rows<S: Simd>(simd: S, sampler: &Sampler, inputs: Doubles, factors: &mut [AlignedLanes]) {
    let origins = &sampler.origins;
    let rows = inputs.0.map(|input| origins[1..].partition_point(|&origin| origin <= input));
    for track in &sampler.tracks {
        let mut outputs = inputs;
        for (output, row) in outputs.0.iter_mut().zip(rows) {
            *output = track.bases[row] + track.slopes[row] * (*output - origins[row]);
        }
        store(track, outputs.load(simd), factors);
    }
}

#[inline(always)]
fn store<S: Simd>(track: &FactorTrack, outputs: [f64x8<S>; 2], factors: &mut [AlignedLanes]) {
    if track.is_rotation {
        let [cos, sin] = vector::cos_sin(outputs);
        cos.store_array(&mut factors[track.factor].0);
        sin.store_array(&mut factors[track.factor + 1].0);
    } else {
        outputs[0].narrow(outputs[1]).store_array(&mut factors[track.factor].0);
    }
}

#[inline(always)]
fn add_up<S: Simd>(
    simd: S,
    sum: &Sum,
    factors: &[AlignedLanes],
    columns: &mut [MatrixColumn],
    result: usize,
) {
    let [mut x, mut y, mut z] = [f32x16::splat(simd, 0.0); 3];
    if let Some(start) = sum.start {
        let start = &columns[start];
        [x, y, z] = [start[0].load(simd), start[1].load(simd), start[2].load(simd)];
    }
    for term in &sum.terms {
        let factor = factors[term.factor].load(simd);
        let column = &columns[term.column];
        x = column[0].load(simd).mul_add(factor, x);
        y = column[1].load(simd).mul_add(factor, y);
        z = column[2].load(simd).mul_add(factor, z);
    }
    columns[result] =
        [AlignedLanes(x.to_array()), AlignedLanes(y.to_array()), AlignedLanes(z.to_array())];
}
