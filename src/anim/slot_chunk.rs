//! Finds the values that have changed, eight slots of the registry at a time.

use fearless_simd::{Simd, f64x8, prelude::*};
use indexmap::IndexMap;

use crate::Registry;
use crate::dataref::{SLOTS_PER_CHUNK, Slot};

/// Eight neighbouring slots of the registry, of which an object reads at least one.
#[derive(Debug, Clone, Copy)]
pub(super) struct SlotChunk {
    number: u32,
    /// A bit for each slot that the object reads.
    used: u8,
}

/// Gives each slot that an object reads a cell: its place in a pose's copy of the chunks.
#[derive(Default)]
pub(super) struct Cells {
    used: IndexMap<u32, u8>,
    /// The slot of each cell that is in use.
    pub(super) slots: IndexMap<usize, Slot>,
}

impl Cells {
    pub(super) fn cell(&mut self, slot: Slot) -> usize {
        let lane = slot.index() % SLOTS_PER_CHUNK;
        let entry = self.used.entry((slot.index() / SLOTS_PER_CHUNK) as u32);
        let cell = entry.index() * SLOTS_PER_CHUNK + lane;
        *entry.or_default() |= 1 << lane;
        self.slots.insert(cell, slot);
        cell
    }

    pub(super) fn chunks(&self) -> Vec<SlotChunk> {
        self.used.iter().map(|(&number, &used)| SlotChunk { number, used }).collect()
    }
}

impl SlotChunk {
    /// Brings `last` up to date, and returns a bit for each slot in use whose value was not.
    #[inline(always)]
    pub(super) fn refresh<S: Simd>(
        &self,
        simd: S,
        registry: &Registry,
        last: &mut [f64; SLOTS_PER_CHUNK],
    ) -> u64 {
        let now = f64x8::load_array_ref(simd, registry.slot_chunk(self.number as usize));
        let same = now.simd_eq(f64x8::load_array_ref(simd, last)).to_bitmask();
        now.store_array(last);
        !same & u64::from(self.used)
    }
}
