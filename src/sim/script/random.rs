//! `math.random` as LuaJIT has it: L'Ecuyer's combination of four Tausworthe generators.

use std::f64::consts::{E, PI};

/// The degree, the feedback shift and the step of each generator.
const GENERATORS: [[u32; 3]; 4] = [[63, 31, 18], [58, 19, 28], [55, 24, 7], [47, 21, 8]];

#[derive(Clone)]
pub(super) struct Tausworthe(pub(super) [u64; 4]);

impl Tausworthe {
    pub(super) fn new(mut seed: f64) -> Self {
        let mut random = Self(GENERATORS.map(|[degree, ..]| {
            seed = seed * PI + E;
            // The bits that a generator uses must not all be 0.
            let least = 1 << (64 - degree);
            if seed.to_bits() < least { seed.to_bits() + least } else { seed.to_bits() }
        }));
        for _ in 0..10 {
            random.next();
        }
        random
    }

    /// From 0 up to, but not including, 1.
    pub(super) fn next(&mut self) -> f64 {
        let mut bits = 0;
        for (state, [degree, shift, step]) in self.0.iter_mut().zip(GENERATORS) {
            let feedback = (*state << shift ^ *state) >> (degree - step);
            *state = feedback ^ (*state & u64::MAX << (64 - degree)) << step;
            bits ^= *state;
        }
        (bits << 12 >> 12) as f64 / (1_u64 << 52) as f64
    }
}
