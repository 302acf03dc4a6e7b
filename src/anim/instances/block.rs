//! Sixteen instances side by side, so that each vector instruction serves them all.

use std::sync::Arc;

use fearless_simd::{Simd, f32x16, f64x8, prelude::*};
use glam::{Affine3A, Mat4};

use crate::anim::drive::{Channels, Drive};
use crate::anim::program::{Local, Program};
use crate::anim::track::wrap;
use crate::dataref::Slot;
use crate::vector::{self, Line};

pub(super) const LANES: usize = 16;

/// Up to this many rows, adding up all of them costs less than a search for each instance.
const SUMMED_ROWS: usize = 32;

/// One value for each instance.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Doubles([f64; LANES]);

/// Where things stand in a block. It is the same for every block of one object.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) program: Arc<Program>,
    /// The slot of each column of values.
    pub(super) slots: Vec<Slot>,
    /// The column of each slot, by the slot's number. Past the end of `slots` if it is not read.
    columns: Vec<u32>,
    /// The nodes, then the frames that move only with the placement.
    frames: Vec<Frame>,
    lines: usize,
}

#[derive(Debug)]
struct Frame {
    local: Local,
    channels: Channels,
    parent: usize,
    /// The first of nine lines. A frame that does not turn shares its parent's, since writing
    /// results to memory is what limits a large batch.
    basis: usize,
    /// The first of three lines.
    origin: usize,
}

impl Layout {
    pub(super) fn new(program: Arc<Program>) -> Self {
        let mut slots = program.drives.slots.clone();
        slots.sort();
        slots.dedup();
        let mut columns = vec![u32::MAX; slots.last().map_or(0, |slot| slot.index() + 1)];
        for (column, slot) in (0..).zip(&slots).filter(|(_, slot)| **slot != Slot::NONE) {
            columns[slot.index()] = column;
        }
        let nodes = program.links.iter().zip(&program.locals);
        let nodes = nodes.map(|(link, &local)| (link.parent as usize, link.channels, local));
        let still = |&fixed| Local { fixed, by_cos: Line::default(), by_sin: Line::default() };
        let fixed = program.fixed.iter().map(|line| (0, Channels::default(), still(line)));
        let (mut frames, mut lines) = (Vec::<Frame>::new(), 0);
        for (parent, channels, local) in nodes.chain(fixed) {
            let turns =
                channels.turn != 0 || local.fixed.0[..12] != Mat4::IDENTITY.to_cols_array()[..12];
            let shared = frames.get(parent).filter(|_| !turns).map(|parent| parent.basis);
            let origin = lines + if shared.is_some() { 0 } else { 9 };
            frames.push(Frame { local, channels, parent, basis: shared.unwrap_or(lines), origin });
            lines = origin + 3;
        }
        Self { program, slots, columns, frames, lines }
    }

    #[inline(always)]
    pub(super) fn column(&self, slot: Slot) -> usize {
        self.columns.get(slot.index()).map_or(usize::MAX, |&column| column as usize)
    }

    #[inline(always)]
    fn column_of(&self, drive: usize) -> usize {
        let slot = self.program.drives.slots[drive];
        if slot == Slot::NONE { 0 } else { self.column(slot) }
    }
}

/// What a thread needs while it works on one block.
#[derive(Debug, Clone)]
pub(super) struct Scratch {
    /// The four results of each quad.
    sines: Vec<[Line; 4]>,
    shifts: Vec<[Line; 4]>,
    /// How far each instance's input runs into each row.
    runs: Box<[Doubles; SUMMED_ROWS]>,
}

impl Scratch {
    pub(super) fn new(layout: &Layout) -> Self {
        let drives = &layout.program.drives;
        let [sines, shifts] =
            [drives.turns, drives.shifts].map(|len| vec![[Line::default(); 4]; len]);
        Self { sines, shifts, runs: Box::new([Doubles([0.0; LANES]); SUMMED_ROWS]) }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Block {
    /// For each column, the instances' own values, NaN where they have none; then the values that
    /// the last update used.
    values: Box<[[Doubles; 2]]>,
    /// The placements, then the other frames.
    lines: Box<[Line]>,
    /// For each switch, a bit for each instance.
    visible: Box<[u16]>,
    pub(super) is_stale: bool,
}

impl Block {
    pub(super) fn new(layout: &Layout) -> Self {
        let mut block = Self {
            values: vec![[Doubles([0.0; LANES]); 2]; layout.slots.len()].into(),
            lines: vec![Line::default(); layout.lines].into(),
            visible: vec![u16::MAX; layout.program.switches.len()].into(),
            is_stale: true,
        };
        (0..LANES).for_each(|lane| block.reset(lane));
        block
    }

    pub(super) fn reset(&mut self, lane: usize) {
        self.values.iter_mut().for_each(|[own, _]| own.0[lane] = f64::NAN);
        self.place(lane, Affine3A::IDENTITY);
    }

    pub(super) fn place(&mut self, lane: usize, placement: Affine3A) {
        for (line, entry) in self.lines.iter_mut().zip(placement.to_cols_array()) {
            line.0[lane] = entry;
        }
        self.is_stale = true;
    }

    #[inline]
    pub(super) fn set(&mut self, lane: usize, column: usize, value: f64) {
        if let Some([own, _]) = self.values.get_mut(column) {
            own.0[lane] = value;
            self.is_stale = true;
        }
    }

    #[inline]
    pub(super) fn set_each(&mut self, column: usize, values: &[f64]) {
        if let Some([own, _]) = self.values.get_mut(column) {
            for (own, &value) in own.0.iter_mut().zip(values) {
                *own = if value.is_finite() { value } else { 0.0 };
            }
            self.is_stale = true;
        }
    }

    #[inline]
    pub(super) fn frame(&self, layout: &Layout, frame: usize, lane: usize) -> Affine3A {
        let Frame { basis, origin, .. } = layout.frames[frame];
        let line = |entry| if entry < 9 { basis + entry } else { origin + entry - 9 };
        Affine3A::from_cols_array(&std::array::from_fn(|entry| self.lines[line(entry)].0[lane]))
    }

    pub(super) fn is_visible(&self, switch: usize, lane: usize) -> bool {
        self.visible[switch] >> lane & 1 == 1
    }

    pub(super) fn value(&self, layout: &Layout, drive: u32, lane: usize) -> f64 {
        self.values[layout.column_of(drive as usize)][1].0[lane]
    }

    #[inline(always)]
    pub(super) fn update<S: Simd>(
        &mut self,
        simd: S,
        layout: &Layout,
        globals: &[f64],
        scratch: &mut Scratch,
    ) {
        let program = &*layout.program;
        for ([own, used], &global) in self.values.iter_mut().zip(globals) {
            used.0 = own.0.map(|own| if own.is_nan() { global } else { own });
        }
        for (index, drive) in
            program.drives.list.iter().enumerate().filter(|(_, it)| it.width() > 0)
        {
            sample(simd, drive, self.values[layout.column_of(index)][1], scratch);
        }
        for frame in &layout.frames[1..] {
            compose(simd, frame, &layout.frames[frame.parent], scratch, &mut self.lines);
        }
        for (index, (switch, drive)) in program.switches.iter().enumerate().skip(1) {
            let values =
                looped(self.values[layout.column_of(*drive as usize)][1], switch.input.period);
            let [low, high] = halves(simd, &values);
            let (value, [v1, v2]) = (low.narrow(high), switch.bounds.map(|bound| bound as f32));
            let matches = (value.simd_ge(v1) & value.simd_le(v2)).to_bitmask() as u16;
            let before = self.visible[switch.parent];
            self.visible[index] = if switch.shows { before | matches } else { before & !matches };
        }
        self.is_stale = false;
    }
}

#[inline(always)]
fn looped(values: Doubles, period: Option<f64>) -> Doubles {
    if period.is_some() { Doubles(values.0.map(|value| wrap(value, period))) } else { values }
}

#[inline(always)]
fn halves<S: Simd>(simd: S, values: &Doubles) -> [f64x8<S>; 2] {
    [f64x8::from_slice(simd, &values.0[..8]), f64x8::from_slice(simd, &values.0[8..])]
}

/// Samples every track of one drive.
#[inline(always)]
fn sample<S: Simd>(simd: S, drive: &Drive, values: Doubles, scratch: &mut Scratch) {
    let (origins, inputs) = (drive.origins(), looped(values, drive.period));
    let mut rows = [0; LANES];
    if origins.len() <= SUMMED_ROWS {
        for (row, run) in scratch.runs.iter_mut().enumerate().take(origins.len()) {
            let least = if row == 0 { f64::NEG_INFINITY } else { origins[row] };
            let most = origins.get(row + 1).copied().unwrap_or(f64::INFINITY);
            for (input, run) in halves(simd, &inputs).into_iter().zip(run.0.as_chunks_mut().0) {
                (input.max(least).min(most) - origins[row]).store_array(run);
            }
        }
    } else {
        for (row, input) in rows.iter_mut().zip(inputs.0) {
            *row = drive.find_row(simd, input);
        }
    }
    for quad in 0..drive.width() {
        let mut sums = [[f64x8::splat(simd, 0.0); 2]; 4];
        if origins.len() <= SUMMED_ROWS {
            for (sum, base) in sums.iter_mut().zip(drive.row(0)[quad].base) {
                *sum = [f64x8::splat(simd, base); 2];
            }
            for (row, run) in scratch.runs.iter().enumerate().take(origins.len()) {
                let [low, high] = halves(simd, run);
                for (sum, slope) in sums.iter_mut().zip(drive.row(row)[quad].slope) {
                    *sum = [low.mul_add(slope, sum[0]), high.mul_add(slope, sum[1])];
                }
            }
        } else {
            let mut found = [Doubles([0.0; LANES]); 4];
            for (lane, (row, input)) in rows.into_iter().zip(inputs.0).enumerate() {
                let segment = &drive.row(row)[quad];
                for (track, found) in found.iter_mut().enumerate() {
                    found.0[lane] =
                        segment.base[track] + segment.slope[track] * (input - origins[row]);
                }
            }
            for (sum, found) in sums.iter_mut().zip(&found) {
                *sum = halves(simd, found);
            }
        }
        if let Some(turn) = drive.turns.clone().nth(quad) {
            for (result, [low, high]) in scratch.sines[turn as usize].iter_mut().zip(sums) {
                let turns = (low - low.round_ties_even()).narrow(high - high.round_ties_even());
                result.0 = vector::sine(turns).to_array();
            }
        } else {
            let shift = drive.shifts.start as usize + quad - drive.turns.len();
            for (result, [low, high]) in scratch.shifts[shift].iter_mut().zip(sums) {
                result.0 = low.narrow(high).to_array();
            }
        }
    }
}

/// `frame = parent * local`, one matrix entry to a vector.
#[inline(always)]
fn compose<S: Simd>(simd: S, frame: &Frame, parent: &Frame, scratch: &Scratch, lines: &mut [Line]) {
    let Local { fixed, by_cos, by_sin } = &frame.local;
    let [cos, sin] = &scratch.sines.as_flattened().as_chunks().0[frame.channels.turn as usize];
    let (cos, sin, shift) =
        (cos.load(simd), sin.load(simd), &scratch.shifts[frame.channels.shift as usize]);
    let zero = f32x16::splat(simd, 0.0);
    let (mut basis, mut origin) = ([zero; 9], [zero; 3]);
    for (entry, line) in basis.iter_mut().zip(&lines[parent.basis..parent.basis + 9]) {
        *entry = line.load(simd);
    }
    for (entry, line) in origin.iter_mut().zip(&lines[parent.origin..parent.origin + 3]) {
        *entry = line.load(simd);
    }
    let first = if frame.basis == parent.basis { 3 } else { 0 };
    for column in first..4 {
        let mut sums = if column == 3 { origin } else { [zero; 3] };
        for row in 0..3 {
            let at = 4 * column + row;
            let base = if column == 3 { shift[row].load(simd) } else { zero } + fixed.0[at];
            let entry = sin.mul_add(by_sin.0[at], cos.mul_add(by_cos.0[at], base));
            for (axis, sum) in sums.iter_mut().enumerate() {
                *sum = basis[3 * row + axis].mul_add(entry, *sum);
            }
        }
        let start = if column == 3 { frame.origin } else { frame.basis + 3 * column };
        for (line, sum) in lines[start..start + 3].iter_mut().zip(sums) {
            line.0 = sum.to_array();
        }
    }
}
