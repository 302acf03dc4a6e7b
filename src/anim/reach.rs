//! What has to be redone when a value changes.

use std::ops::Range;

/// The three kinds of work in a frame, each with its own words of a [`Reach`].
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
pub(super) struct Reach(pub(super) [u64; 8]);

impl Reach {
    /// Adds some of `len` items.
    pub(super) fn add(&mut self, work: Work, len: usize, items: Range<usize>) {
        if !items.is_empty() {
            let grain = work.grain(len);
            for bit in items.start / grain..items.end.div_ceil(grain) {
                self.0[work.words().start + bit / 64] |= 1 << (bit % 64);
            }
        }
    }

    /// Visits those of `len` items that are in the set, in rising order.
    #[inline(always)]
    pub(super) fn for_each(&self, work: Work, len: usize, mut visit: impl FnMut(usize)) {
        let grain = work.grain(len);
        for (word, &bits) in self.0[work.words()].iter().enumerate() {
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
