//! What has to be redone when a value changes.

use std::ops::Range;

/// The kinds of work in a frame, each with its own words of a [`DirtyMask`].
#[derive(Debug, Clone, Copy)]
pub(super) enum FrameWork {
    Translations,
    Rotations,
    Products,
    Switches,
}

impl FrameWork {
    #[inline(always)]
    const fn words(self) -> Range<usize> {
        match self {
            Self::Translations => 0..1,
            Self::Rotations => 1..3,
            Self::Products => 3..6,
            Self::Switches => 6..8,
        }
    }

    /// How many of `len` items share a bit.
    #[inline(always)]
    fn grain(self, len: usize) -> usize {
        len.div_ceil(64 * self.words().len())
    }
}

/// A set of work that fits one vector register, so that uniting two is one instruction.
///
/// In a large object neighbours share a bit. That is harmless: redoing an item whose inputs have
/// not changed gives the same result.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct DirtyMask(pub(super) [u64; 8]);

impl DirtyMask {
    pub(super) const ALL: Self = Self([u64::MAX; 8]);

    /// Adds one of `len` items.
    pub(super) fn add(&mut self, work: FrameWork, len: usize, item: usize) {
        let bit = item / work.grain(len);
        self.0[work.words().start + bit / 64] |= 1 << (bit % 64);
    }

    #[inline(always)]
    pub(super) fn unite(&mut self, other: &Self) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own |= other;
        }
    }

    /// Visits the items that are in the set, in rising order, each with its index. If that is most
    /// of them it visits all, which is quicker than picking.
    #[inline(always)]
    pub(super) fn for_each<T>(
        &self,
        work: FrameWork,
        items: &[T],
        mut visit: impl FnMut(usize, &T),
    ) {
        if items.is_empty() {
            return;
        }
        let grain = work.grain(items.len());
        let words = &self.0[work.words()];
        let count: u32 = words.iter().map(|word| word.count_ones()).sum();
        if 4 * grain * count as usize >= 3 * items.len() {
            for (index, item) in items.iter().enumerate() {
                visit(index, item);
            }
            return;
        }
        for (word, &bits) in words.iter().enumerate().take(items.len().div_ceil(64)) {
            for bit in ones(bits).map(|bit| 64 * word + bit) {
                if grain == 1 {
                    visit(bit, &items[bit]);
                } else {
                    for (index, item) in items.iter().enumerate().skip(bit * grain).take(grain) {
                        visit(index, item);
                    }
                }
            }
        }
    }
}

/// The numbers of the bits that are set.
#[inline(always)]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
