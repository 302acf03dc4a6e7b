//! What has to be redone when a value changes.

use std::ops::Range;

/// The three kinds of work in a frame, each with its own words of a [`DirtyMask`].
#[derive(Debug, Clone, Copy)]
pub(super) enum Work {
    Sines,
    Nodes,
    Switches,
}

impl Work {
    #[inline(always)]
    const fn words(self) -> Range<usize> {
        match self {
            Self::Sines => 0..1,
            Self::Nodes => 1..5,
            Self::Switches => 5..8,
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
    /// Adds some of `len` items.
    pub(super) fn add(&mut self, work: Work, len: usize, items: Range<usize>) {
        if !items.is_empty() {
            let grain = work.grain(len);
            for bit in items.start / grain..items.end.div_ceil(grain) {
                self.0[work.words().start + bit / 64] |= 1 << (bit % 64);
            }
        }
    }

    pub(super) fn unite(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }

    /// For each member of a tree in which parents come first: itself and all below it. The root
    /// is never redone, so the work is numbered without it.
    pub(super) fn of_tree(
        work: Work,
        parents: impl DoubleEndedIterator<Item = usize> + ExactSizeIterator,
    ) -> Vec<Self> {
        let len = parents.len();
        let mut dirty_masks = vec![Self::default(); len];
        for (index, parent) in parents.enumerate().skip(1).rev() {
            dirty_masks[index].add(work, len - 1, index - 1..index);
            let own = dirty_masks[index];
            dirty_masks[parent].unite(own);
        }
        dirty_masks
    }

    /// Visits those of `len` items that are in the set, in rising order. If that is most of them
    /// it visits all, which is quicker than picking.
    #[inline(always)]
    pub(super) fn for_each(&self, work: Work, len: usize, mut visit: impl FnMut(usize)) {
        let (grain, words) = (work.grain(len), &self.0[work.words()]);
        if 4 * grain * words.iter().map(|it| it.count_ones() as usize).sum::<usize>() >= 3 * len {
            for item in 0..len {
                visit(item);
            }
            return;
        }
        for (word, &bits) in words.iter().enumerate().take(len.div_ceil(64)) {
            for bit in ones(bits).map(|bit| 64 * word + bit) {
                if grain == 1 {
                    visit(bit);
                } else {
                    for item in bit * grain..len.min((bit + 1) * grain) {
                        visit(item);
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
