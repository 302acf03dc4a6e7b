//! Sixteen instances side by side, so that each vector instruction serves them all.

use std::sync::Arc;

use fearless_simd::{Simd, f32x16, f64x8, prelude::*};
use glam::{Affine3A, Mat4};

use crate::anim::key_table::{Channels, Columns, KeyTable, Segment};
use crate::anim::program::{Local, Program};
use crate::anim::track::wrap;
use crate::dataref::Slot;
use crate::vector::{self, AlignedLanes, Doubles};

pub(super) const LANES: usize = 16;

/// Up to this many rows, adding up all of them costs less than a search for each instance.
const SUMMED_ROWS: usize = 32;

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
        let mut slots = program.key_tables.slots.clone();
        slots.sort();
        slots.dedup();
        let mut columns = vec![u32::MAX; slots.last().map_or(0, |slot| slot.index() + 1)];
        for (column, slot) in (0..).zip(&slots).filter(|(_, slot)| **slot != Slot::NONE) {
            columns[slot.index()] = column;
        }
        let nodes = program.links.iter().zip(&program.locals);
        let nodes = nodes.map(|(link, &local)| (link.parent as usize, link.channels, local));
        let still = |&fixed| Local {
            fixed,
            by_cos: AlignedLanes::default(),
            by_sin: AlignedLanes::default(),
        };
        let fixed = program.fixed.iter().map(|line| (0, Channels::default(), still(line)));
        let (mut frames, mut lines) = (Vec::<Frame>::new(), 0);
        for (parent, channels, local) in nodes.chain(fixed) {
            let turns = channels.rotation != 0
                || local.fixed.0[..12] != Mat4::IDENTITY.to_cols_array()[..12];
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
    fn column_of(&self, key_table: usize) -> usize {
        let slot = self.program.key_tables.slots[key_table];
        if slot == Slot::NONE { 0 } else { self.column(slot) }
    }
}

/// What a thread needs while it works on one block.
#[derive(Debug, Clone)]
pub(super) struct Scratch {
    sines: Vec<[AlignedLanes; 2]>,
    translations: Vec<[AlignedLanes; 3]>,
    /// How far each instance's input runs into each row.
    runs: Box<[Doubles; SUMMED_ROWS]>,
}

impl Scratch {
    pub(super) fn new(layout: &Layout) -> Self {
        let key_tables = &layout.program.key_tables;
        let sines = vec![Default::default(); key_tables.turns];
        let translations = vec![Default::default(); key_tables.translations];
        Self { sines, translations, runs: Box::new([Doubles([0.0; LANES]); SUMMED_ROWS]) }
    }
}

/// The values of one slot.
#[derive(Debug, Clone, Default)]
pub(super) struct Column {
    /// The registry's, as of the last update.
    pub(super) global: f64,
    /// Block by block, each instance's own, or NaN where it has none.
    pub(super) own: Vec<Doubles>,
}

impl Column {
    #[inline]
    pub(super) fn own(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(&mut self.own)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Block {
    /// For each column, the values that the last update used.
    values: Box<[Doubles]>,
    /// The placements, then the other frames.
    lines: Box<[AlignedLanes]>,
    /// For each switch, a bit for each instance.
    visible: Box<[u16]>,
}

impl Block {
    pub(super) fn new(layout: &Layout) -> Self {
        let mut block = Self {
            values: vec![Doubles::default(); layout.slots.len()].into(),
            lines: vec![AlignedLanes::default(); layout.lines].into(),
            visible: vec![u16::MAX; layout.program.switches.len()].into(),
        };
        (0..LANES).for_each(|lane| block.place(lane, Affine3A::IDENTITY));
        block
    }

    pub(super) fn place(&mut self, lane: usize, placement: Affine3A) {
        for (line, entry) in self.lines.iter_mut().zip(placement.to_cols_array()) {
            line.0[lane] = entry;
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

    pub(super) fn value(&self, layout: &Layout, key_table: u32, lane: usize) -> f64 {
        self.values[layout.column_of(key_table as usize)].0[lane]
    }

    #[inline(always)]
    pub(super) fn update<S: Simd>(
        &mut self,
        simd: S,
        layout: &Layout,
        columns: &[Column],
        index: usize,
        scratch: &mut Scratch,
    ) {
        let program = &*layout.program;
        for (used, Column { global, own }) in self.values.iter_mut().zip(columns) {
            used.0 = own[index].0.map(|own| if own.is_nan() { *global } else { own });
        }
        for (index, key_table) in
            program.key_tables.list.iter().enumerate().filter(|(_, it)| !it.origins().is_empty())
        {
            sample(simd, key_table, self.values[layout.column_of(index)], scratch);
        }
        for frame in &layout.frames[1..] {
            compose(simd, frame, &layout.frames[frame.parent], scratch, &mut self.lines);
        }
        for (index, (switch, key_table)) in program.switches.iter().enumerate().skip(1) {
            let values =
                looped(self.values[layout.column_of(*key_table as usize)], switch.input.period);
            let [low, high] = values.load(simd);
            let (value, [v1, v2]) = (low.narrow(high), switch.bounds.map(|bound| bound as f32));
            let matches = (value.simd_ge(v1) & value.simd_le(v2)).to_bitmask() as u16;
            let before = self.visible[switch.parent];
            self.visible[index] = if switch.shows { before | matches } else { before & !matches };
        }
    }
}

#[inline(always)]
fn looped(values: Doubles, period: Option<f64>) -> Doubles {
    if period.is_some() { Doubles(values.0.map(|value| wrap(value, period))) } else { values }
}

/// Samples every track of one drive.
#[inline(always)]
fn sample<S: Simd>(simd: S, key_table: &KeyTable, values: Doubles, scratch: &mut Scratch) {
    let (origins, inputs) = (key_table.origins(), looped(values, key_table.period));
    let Scratch { sines, translations, runs } = scratch;
    let mut rows = [0; LANES];
    if origins.len() <= SUMMED_ROWS {
        for (row, run) in runs.iter_mut().enumerate().take(origins.len()) {
            let least = if row == 0 { f64::NEG_INFINITY } else { origins[row] };
            let most = origins.get(row + 1).copied().unwrap_or(f64::INFINITY);
            for (input, run) in inputs.load(simd).into_iter().zip(run.0.as_chunks_mut().0) {
                (input.max(least).min(most) - origins[row]).store_array(run);
            }
        }
    } else {
        for ((row, run), input) in rows.iter_mut().zip(&mut runs[0].0).zip(inputs.0) {
            *row = key_table.find_row(simd, input);
            *run = input - origins[*row];
        }
    }
    let runs = runs.get(..origins.len()).map_or(Runs::Own(&rows, &runs[0]), Runs::Every);
    for column in 0..key_table.turns.count as usize {
        let [turns] = tracks(simd, runs, &key_table.turns, column, std::slice::from_ref);
        sines[key_table.turns.first as usize + column] = vector::cos_sin(turns);
    }
    for column in 0..key_table.translations.count as usize {
        let axes: [_; 3] = tracks(simd, runs, &key_table.translations, column, |axes| axes);
        for (result, [low, high]) in
            translations[key_table.translations.first as usize + column].iter_mut().zip(axes)
        {
            result.0 = low.narrow(high).to_array();
        }
    }
}

/// How far the inputs run into a drive's rows.
#[derive(Clone, Copy)]
enum Runs<'a> {
    Every(&'a [Doubles]),
    /// The row that holds each input, and its run into that.
    Own(&'a [usize; LANES], &'a Doubles),
}

/// The first `N` of the `numbers` in one column, side by side so that their sums overlap.
#[inline(always)]
fn tracks<S: Simd, T, const N: usize>(
    simd: S,
    runs: Runs<'_>,
    columns: &Columns<T>,
    column: usize,
    numbers: impl Fn(&T) -> &[f64],
) -> [[f64x8<S>; 2]; N] {
    let mut sums = [[f64x8::splat(simd, 0.0); 2]; N];
    match runs {
        Runs::Every(runs) => {
            for (sum, &base) in sums.iter_mut().zip(numbers(&columns.get(0, column).base)) {
                *sum = [f64x8::splat(simd, base); 2];
            }
            for (row, run) in runs.iter().enumerate() {
                let [low, high] = run.load(simd);
                for (sum, &slope) in sums.iter_mut().zip(numbers(&columns.get(row, column).slope)) {
                    *sum = [low.mul_add(slope, sum[0]), high.mul_add(slope, sum[1])];
                }
            }
        }
        Runs::Own(rows, run) => {
            for (which, sum) in sums.iter_mut().enumerate() {
                let at = |lane: usize| {
                    let Segment { base, slope } = columns.get(rows[lane], column);
                    numbers(base)[which] + numbers(slope)[which] * run.0[lane]
                };
                *sum = Doubles(std::array::from_fn(at)).load(simd);
            }
        }
    }
    sums
}

/// `frame = parent * local`, one matrix entry to a vector.
#[inline(always)]
fn compose<S: Simd>(
    simd: S,
    frame: &Frame,
    parent: &Frame,
    scratch: &Scratch,
    lines: &mut [AlignedLanes],
) {
    let Local { fixed, by_cos, by_sin } = &frame.local;
    let [cos, sin] = &scratch.sines[frame.channels.rotation as usize];
    let (cos, sin, translation) = (
        cos.load(simd),
        sin.load(simd),
        &scratch.translations[frame.channels.translation as usize],
    );
    let zero = f32x16::splat(simd, 0.0);
    let (mut basis, mut origin) = ([zero; 9], [zero; 3]);
    for (entry, line) in basis.iter_mut().zip(&lines[parent.basis..parent.basis + 9]) {
        *entry = line.load(simd);
    }
    for (entry, line) in origin.iter_mut().zip(&lines[parent.origin..parent.origin + 3]) {
        *entry = line.load(simd);
    }
    let mut product = std::convert::identity(
        #[inline(always)]
        |start: usize, column: usize, mut sums: [f32x16<S>; 3]| {
            for row in 0..3 {
                let at = 4 * column + row;
                let base = if column == 3 {
                    translation[row].load(simd) + fixed.0[at]
                } else {
                    f32x16::splat(simd, fixed.0[at])
                };
                let entry = sin.mul_add(by_sin.0[at], cos.mul_add(by_cos.0[at], base));
                for (axis, sum) in sums.iter_mut().enumerate() {
                    *sum = basis[3 * row + axis].mul_add(entry, *sum);
                }
            }
            for (line, sum) in lines[start..start + 3].iter_mut().zip(sums) {
                line.0 = sum.to_array();
            }
        },
    );
    if frame.basis != parent.basis {
        product(frame.basis, 0, [zero; 3]);
        product(frame.basis + 3, 1, [zero; 3]);
        product(frame.basis + 6, 2, [zero; 3]);
    }
    product(frame.origin, 3, origin);
}
