//! All the tracks that one dataref drives, as one table that is searched once.

use fearless_simd::{Simd, f64x4, f64x8, prelude::*};
use indexmap::IndexMap;

use super::Track;
use super::dirty_mask::{DirtyMask, Work};
use super::fold::Input;
use super::graph::Node;
use super::track::wrap;
use crate::dataref::Slot;

/// Tracks share a table up to this many keys between them; past that it would grow as a square.
const SHARED_KEYS: usize = 33;

/// A track over one row: `base + slope * (input - origin)`. In double precision, so that a large
/// input or angle costs nothing before whole turns are dropped.
#[derive(Debug, Clone, Copy)]
pub(super) struct Segment<T> {
    pub(super) base: T,
    pub(super) slope: T,
}

/// One table. A row is a stretch of the input over which every track is straight.
#[derive(Debug, Clone)]
pub(super) struct KeyTable {
    pub(super) dirty_mask: DirtyMask,
    pub(super) period: Option<f64>,
    /// Where each row starts, and then eight infinities, so that eight can be compared at once.
    origins: Box<[f64]>,
    /// Rotations, in turns.
    pub(super) turns: Columns<f64>,
    /// Translations, with a fourth number that is 0.
    pub(super) translations: Columns<[f64; 4]>,
}

/// The tracks of one kind in a table.
#[derive(Debug, Clone)]
pub(super) struct Columns<T> {
    /// Row by row.
    segments: Box<[Segment<T>]>,
    /// Where the first puts its result. The others follow.
    pub(super) first: u32,
    pub(super) count: u32,
}

/// Where a node finds its results. Result 0 is always zero, for a node without that motion.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Channels {
    pub(super) rotation: u32,
    pub(super) translation: u32,
}

#[derive(Debug, Default)]
pub(super) struct KeyTables {
    pub(super) slots: Vec<Slot>,
    pub(super) list: Vec<KeyTable>,
    /// How many results of each kind the drives fill.
    pub(super) turns: usize,
    pub(super) translations: usize,
}

/// A table while tracks are still joining it. The numbers are nodes.
#[derive(Default)]
struct Plan {
    period: Option<f64>,
    inputs: Vec<f64>,
    turns: Vec<usize>,
    translations: Vec<usize>,
    dirty_mask: DirtyMask,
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
        let rotation =
            node.rotation.as_ref().map(|rotation| self.join(rotation.input, &rotation.track));
        let translation = node
            .translation
            .as_ref()
            .map(|translation| self.join(translation.input, &translation.tracks[0]));
        rotation.inspect(|&key_table| self.plans[key_table].1.turns.push(index));
        translation.inspect(|&key_table| self.plans[key_table].1.translations.push(index));
        rotation.into_iter().chain(translation)
    }

    pub(super) fn dirty_mask(&mut self, key_table: usize) -> &mut DirtyMask {
        &mut self.plans[key_table].1.dirty_mask
    }

    fn join(&mut self, Input { slot, period }: Input, track: &Track) -> usize {
        let own: Vec<f64> = track.keys().iter().map(|key| key.0).collect();
        let key = (slot, period.map(f64::to_bits));
        if let Some(&key_table) = self.newest.get(&key) {
            let inputs = &mut self.plans[key_table].1.inputs;
            if own.is_empty() || own == *inputs {
                return key_table;
            }
            if inputs.len() <= SHARED_KEYS {
                let mut union = [&own[..], inputs].concat();
                union.sort_by(f64::total_cmp);
                union.dedup();
                if union.len() <= SHARED_KEYS || inputs.is_empty() {
                    *inputs = union;
                    return key_table;
                }
            }
        }
        self.newest.insert(key, self.plans.len());
        self.plans.push((slot, Plan { period, inputs: own, ..Plan::default() }));
        self.plans.len() - 1
    }

    pub(super) fn finish(self, nodes: &[Node]) -> (KeyTables, Vec<Channels>) {
        let mut key_tables = KeyTables { turns: 1, translations: 1, ..KeyTables::default() };
        let mut channels = vec![Channels::default(); nodes.len()];
        for (slot, plan) in self.plans {
            (key_tables.turns..)
                .zip(&plan.turns)
                .for_each(|(at, &node)| channels[node].rotation = at as u32);
            (key_tables.translations..)
                .zip(&plan.translations)
                .for_each(|(at, &node)| channels[node].translation = at as u32);
            let origins = &plan.inputs[..plan.inputs.len().saturating_sub(1)];
            let turns = plan.turns.iter().filter_map(|&node| nodes[node].rotation.as_ref());
            let turns =
                Columns::new(origins, turns, &mut key_tables.turns, |it, at| it.track.tangent(at));
            let translations =
                plan.translations.iter().filter_map(|&node| nodes[node].translation.as_ref());
            let translations =
                Columns::new(origins, translations, &mut key_tables.translations, |it, at| {
                    let [x, y, z] = it.tracks.each_ref().map(|track| track.tangent(at));
                    ([x.0, y.0, z.0, 0.0], [x.1, y.1, z.1, 0.0])
                });
            let origins = [origins, &[f64::INFINITY; 8]].concat().into();
            key_tables.slots.push(slot);
            key_tables.list.push(KeyTable {
                dirty_mask: plan.dirty_mask,
                period: plan.period,
                origins,
                turns,
                translations,
            });
        }
        for KeyTable { dirty_mask, turns, .. } in
            key_tables.list.iter_mut().filter(|it| it.turns.count > 0)
        {
            let lines =
                turns.first as usize / 16..((turns.first + turns.count) as usize).div_ceil(16);
            dirty_mask.add(Work::Sines, key_tables.turns.div_ceil(16), lines);
        }
        (key_tables, channels)
    }
}

impl<T> Columns<T> {
    /// Its results go after those that are `taken`.
    fn new<M: Copy>(
        origins: &[f64],
        motions: impl Iterator<Item = M> + Clone,
        taken: &mut usize,
        tangent: impl Fn(M, f64) -> (T, T),
    ) -> Self {
        let cells = origins.iter().flat_map(|&origin| motions.clone().map(move |it| (it, origin)));
        let segments = cells
            .map(|(it, origin)| tangent(it, origin))
            .map(|(base, slope)| Segment { base, slope })
            .collect();
        let count = motions.count();
        Self {
            segments,
            first: std::mem::replace(taken, *taken + count) as u32,
            count: count as u32,
        }
    }

    /// The segments of a row, each with its place among `results`.
    #[inline(always)]
    fn row<'a, R>(
        &'a self,
        row: usize,
        results: &'a mut [R],
    ) -> impl Iterator<Item = (&'a Segment<T>, &'a mut R)> {
        let (first, count) = (self.first as usize, self.count as usize);
        let places = if count == 0 {
            (&[][..], &mut [][..])
        } else {
            (&self.segments[row * count..][..count], &mut results[first..first + count])
        };
        places.0.iter().zip(places.1)
    }

    #[inline(always)]
    pub(super) fn get(&self, row: usize, column: usize) -> &Segment<T> {
        &self.segments[row * self.count as usize + column]
    }
}

impl KeyTable {
    /// It has none if it only keeps a value.
    #[inline(always)]
    pub(super) fn origins(&self) -> &[f64] {
        &self.origins[..self.origins.len() - 8]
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

    /// Samples every track at `value`, into its place among the results.
    #[inline(always)]
    pub(super) fn sample<S: Simd>(
        &self,
        simd: S,
        value: f64,
        turns: &mut [f64],
        translations: &mut [[f32; 4]],
    ) {
        if self.origins.len() <= 8 {
            return;
        }
        let input = wrap(value, self.period);
        let row = self.find_row(simd, input);
        let along = input - self.origins[row];
        for (Segment { base, slope }, result) in self.turns.row(row, turns) {
            *result = base + slope * along;
        }
        for (&Segment { base, slope }, result) in self.translations.row(row, translations) {
            let (low, high) = f64x4::splat(simd, along).mul_add(slope, base).split();
            *result = low.narrow(high).to_array();
        }
    }
}

#[inline(always)]
fn passed<S: Simd>(simd: S, eight: &[f64], input: f64) -> usize {
    f64x8::from_slice(simd, eight).simd_le(input).to_bitmask().count_ones() as usize
}
