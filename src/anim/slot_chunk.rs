//! Finds the values that have changed, eight slots of the registry at a time.

use fearless_simd::{Simd, f64x8, prelude::*};
use indexmap::IndexMap;

use crate::Registry;
use crate::dataref::{SLOTS_PER_CHUNK, Slot};

/// The drives that read one page of the registry. A second drive of a slot is on a second page.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct SlotChunk {
    number: u32,
    /// A bit for each slot that has a drive.
    used: u8,
    pub(super) key_tables: [u32; SLOTS_PER_CHUNK],
}

/// Also returns where each drive's value is, counted in slots from the first page's start.
pub(super) fn gather(slots: &[Slot]) -> (Vec<SlotChunk>, Vec<u32>) {
    let (mut slot_chunks, mut repeats) = (IndexMap::<_, SlotChunk>::new(), IndexMap::new());
    let cells = (0..).zip(slots).map(|(key_table, slot)| {
        let (number, lane) =
            ((slot.index() / SLOTS_PER_CHUNK) as u32, slot.index() % SLOTS_PER_CHUNK);
        let entry = slot_chunks
            .entry((number, *repeats.entry(slot).and_modify(|it| *it += 1).or_insert(0)));
        let cell = entry.index() * SLOTS_PER_CHUNK + lane;
        let slot_chunk = entry.or_insert(SlotChunk { number, ..SlotChunk::default() });
        (slot_chunk.used, slot_chunk.key_tables[lane]) = (slot_chunk.used | 1 << lane, key_table);
        cell as u32
    });
    let cells = cells.collect();
    (slot_chunks.into_values().collect(), cells)
}

impl SlotChunk {
    /// Brings `last` up to date, and returns a bit for each drive whose value was not.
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
