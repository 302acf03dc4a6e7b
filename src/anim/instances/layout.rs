//! An object as arithmetic on columns of matrices, with every term that is zero left out.
//!
//! Writing results to memory is what limits a large batch. So a column that equals one of its
//! parent's is not stored again: a translation stores one column, and a rotation about an axis of
//! its parent stores at most three.

use std::sync::Arc;

use crate::anim::key_table::KeyTable;
use crate::anim::program::{InstanceNode, Program};
use crate::dataref::Slot;

/// A weight below this is left over from rounding, as the cosine of a right angle is.
const NEGLIGIBLE: f32 = 1e-12;

/// Where things stand in a block. It is the same for every block of one object.
#[derive(Debug)]
pub(super) struct BlockLayout {
    pub(super) program: Arc<Program>,
    /// The slots that the object reads, in order. A place among them is an input.
    pub(super) slots: Vec<Slot>,
    /// The input of each of the program's cells.
    pub(super) inputs: Vec<usize>,
    pub(super) samplers: Vec<Sampler>,
    /// The numbers by which columns are multiplied. Each is a constant, unless a sampler or a mix writes it.
    pub(super) factors: Vec<f32>,
    pub(super) mixes: Vec<FactorMix>,
    /// How to work out each column after the placement's four.
    pub(super) sums: Vec<Sum>,
    /// The four columns of each node's matrix.
    pub(super) nodes: Vec<[usize; 4]>,
}

/// Tracks that read the same input and have the same rows.
#[derive(Debug)]
pub(super) struct Sampler {
    pub(super) input: usize,
    pub(super) period: f64,
    pub(super) origins: Vec<f64>,
    pub(super) tracks: Vec<FactorTrack>,
}

/// A track that gives a distance, or else a cosine and a sine in two neighbouring factors.
#[derive(Debug)]
pub(super) struct FactorTrack {
    pub(super) factor: usize,
    pub(super) is_rotation: bool,
    /// For each row.
    pub(super) bases: Vec<f64>,
    pub(super) slopes: Vec<f64>,
}

#[derive(Debug)]
pub(super) struct Sum {
    /// A column that is added as it is.
    pub(super) start: Option<usize>,
    pub(super) terms: Vec<Term>,
}

/// `column * factor`
#[derive(Debug, Clone, Copy)]
pub(super) struct Term {
    pub(super) column: usize,
    pub(super) factor: usize,
}

/// `factor = weights[0] + weights[1] * cosine + weights[2] * sine`
#[derive(Debug, Clone, Copy)]
pub(super) struct FactorMix {
    pub(super) factor: usize,
    pub(super) cosine: usize,
    pub(super) weights: [f32; 3],
}

impl BlockLayout {
    pub(super) fn new(program: Arc<Program>) -> Self {
        let mut slots: Vec<Slot> = program.slots.values().copied().collect();
        slots.sort();
        let mut inputs = vec![0; program.dirty_masks.len()];
        for (&cell, slot) in &program.slots {
            inputs[cell] = slots.partition_point(|other| other < slot);
        }
        let mut layout = Self {
            program: Arc::clone(&program),
            slots,
            inputs,
            samplers: Vec::new(),
            factors: Vec::new(),
            mixes: Vec::new(),
            sums: Vec::new(),
            nodes: vec![[0, 1, 2, 3]],
        };
        // The cosine of each rotation is the factor at twice its number.
        for table in &program.rotation_tables {
            for lane in 0..table.len {
                layout.add_track(&table.keys, lane, true);
            }
        }
        for link in &program.links[1..] {
            let columns = [0, 1, 2, 3].map(|column| layout.add_column(&program, link, column));
            layout.nodes.push(columns);
        }
        layout
    }

    /// The input that a slot is, if the object reads it.
    #[inline]
    pub(super) fn input(&self, slot: Slot) -> Option<usize> {
        self.slots.binary_search(&slot).ok().filter(|_| slot != Slot::NONE)
    }

    fn add_track(&mut self, keys: &KeyTable, lane: usize, is_rotation: bool) -> usize {
        /// Looking only this far back for a sampler to share keeps a large object's layout quick.
        const RECENT: usize = 16;

        let input = self.inputs[keys.cell];
        let period = keys.period;
        let origins: Vec<f64> = keys.rows.iter().map(|row| row.origin[0]).collect();
        let factor = self.factors.len();
        self.factors.resize(factor + 1 + usize::from(is_rotation), 0.0);
        let track = FactorTrack {
            factor,
            is_rotation,
            bases: keys.rows.iter().map(|row| row.base[lane]).collect(),
            slopes: keys.rows.iter().map(|row| row.slope[lane]).collect(),
        };
        let mut recent = self.samplers.iter_mut().rev().take(RECENT);
        match recent
            .find(|other| (other.input, other.period, &other.origins) == (input, period, &origins))
        {
            Some(sampler) => sampler.tracks.push(track),
            None => self.samplers.push(Sampler { input, period, origins, tracks: vec![track] }),
        }
        factor
    }

    /// The factor that is so much of 1, and of the cosine and the sine of a rotation.
    fn add_factor(&mut self, rotation: Option<usize>, weights: [f32; 3]) -> usize {
        let factor = self.factors.len();
        let cosine = 2 * rotation.unwrap_or(0);
        match weights {
            [0.0, 1.0, 0.0] => return cosine,
            [0.0, 0.0, 1.0] => return cosine + 1,
            [_, 0.0, 0.0] => {}
            _ => self.mixes.push(FactorMix { factor, cosine, weights }),
        }
        self.factors.push(weights[0]);
        factor
    }

    /// Returns where one column of a node's matrix is.
    fn add_column(&mut self, program: &Program, link: &InstanceNode, column: usize) -> usize {
        let parent = self.nodes[link.parent];
        let translation = link.translation.filter(|_| column == 3);
        let mut terms = Vec::new();
        let mut unchanged = None;
        for (row, &axis) in parent[..3].iter().enumerate() {
            let entry = 4 * column + row;
            let mut weights = [program.matrices[link.fixed].0[entry], 0.0, 0.0];
            if let Some(rotation) = link.rotation {
                [weights[1], weights[2]] =
                    program.rotations[rotation].map(|factor| factor.0[entry]);
            }
            if let Some(keys) = translation.map(|index| &program.translations[index].keys) {
                weights[0] = keys.rows[0].base[row] as f32;
                if keys.rows.iter().any(|stretch| stretch.slope[row] != 0.0) {
                    terms.push(Term { column: axis, factor: self.add_track(keys, row, false) });
                    weights[0] = 0.0;
                }
            }
            let weights =
                weights.map(|weight| if weight.abs() < NEGLIGIBLE { 0.0 } else { weight });
            if weights == [1.0, 0.0, 0.0] {
                unchanged = Some(axis);
            }
            if weights != [0.0; 3] {
                terms.push(Term { column: axis, factor: self.add_factor(link.rotation, weights) });
            }
        }
        let start = (column == 3).then_some(parent[3]);
        match (start, unchanged, terms.len()) {
            (Some(same), _, 0) | (None, Some(same), 1) => same,
            _ => {
                self.sums.push(Sum { start, terms });
                3 + self.sums.len()
            }
        }
    }
}
