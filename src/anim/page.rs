//! Finds the values that have changed, eight slots of the registry at a time.

use fearless_simd::{Simd, f64x8, prelude::*};
use indexmap::IndexMap;

use crate::Registry;
use crate::dataref::{PAGE, Slot};

/// The drives that read one page of the registry. A second drive of a slot is on a second page.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Page {
    number: u32,
    /// A bit for each slot that has a drive.
    used: u8,
    pub(super) drives: [u32; PAGE],
}

/// Also returns where each drive's value is, counted in slots from the first page's start.
pub(super) fn gather(slots: &[Slot]) -> (Vec<Page>, Vec<u32>) {
    let (mut pages, mut repeats) = (IndexMap::<_, Page>::new(), IndexMap::new());
    let cells = (0..).zip(slots).map(|(drive, slot)| {
        let (number, lane) = ((slot.index() / PAGE) as u32, slot.index() % PAGE);
        let entry =
            pages.entry((number, *repeats.entry(slot).and_modify(|it| *it += 1).or_insert(0)));
        let cell = entry.index() * PAGE + lane;
        let page = entry.or_insert(Page { number, ..Page::default() });
        (page.used, page.drives[lane]) = (page.used | 1 << lane, drive);
        cell as u32
    });
    let cells = cells.collect();
    (pages.into_values().collect(), cells)
}

impl Page {
    /// Brings `last` up to date, and returns a bit for each drive whose value was not.
    #[inline(always)]
    pub(super) fn refresh<S: Simd>(
        &self,
        simd: S,
        registry: &Registry,
        last: &mut [f64; PAGE],
    ) -> u64 {
        let now = f64x8::load_array_ref(simd, registry.page(self.number as usize));
        let same = now.simd_eq(f64x8::load_array_ref(simd, last)).to_bitmask();
        now.store_array(last);
        !same & u64::from(self.used)
    }
}
