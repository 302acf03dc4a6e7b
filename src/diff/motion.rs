//! The values at which two versions of a part are farthest apart.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};

use super::side::Side;
use super::{Pair, Values};
use crate::Registry;
use crate::anim::slot_of;
use crate::dataref::Slot;
use crate::diff::samples::samples;
use crate::obj8::Animation;

/// How many poses are tried in which every dataref is away from rest at once.
const STIRS: u32 = 8;

pub(super) struct Prober<'a> {
    pub(super) sides: [Side<'a>; 2],
    pub(super) registry: Registry,
    /// The transforms of both sides on each slot, and the span of their keys.
    drives: BTreeMap<Slot, (Vec<Animation<'a>>, [f64; 2])>,
}

/// The worst that has been found for a pair.
#[derive(Clone, Default)]
pub(super) struct Gap {
    pub(super) metres: f32,
    pub(super) at: Values,
    matrices: [Mat4; 2],
}

fn apart([old, new]: [Mat4; 2], points: &[[Vec3; 2]]) -> f32 {
    points
        .iter()
        .map(|it| old.transform_point3(it[0]).distance(new.transform_point3(it[1])))
        .fold(0.0, f32::max)
}

/// One dataref, the values to try and the pairs that it moves.
struct Sweep {
    slot: Slot,
    /// The last is 0, which puts it back at rest.
    values: std::vec::IntoIter<f64>,
    pairs: Vec<usize>,
}

impl<'a> Prober<'a> {
    pub(super) fn new(sides: [Side<'a>; 2], registry: Registry) -> Self {
        let mut drives = BTreeMap::new();
        for animation in
            sides.iter().flat_map(|it| it.object.animations()).filter(|it| !it.is_switch())
        {
            let (slot, Some([low, high])) = (slot_of(animation, &registry), animation.span())
            else {
                continue;
            };
            let (all, span) = drives.entry(slot).or_insert((Vec::new(), [low, high]));
            all.push(animation);
            // A loop shows only as it comes round.
            *span = [low.min(span[0]), (high + animation.period().unwrap_or(0.0)).max(span[1])];
        }
        Self { sides, registry, drives }
    }

    fn pose(&mut self, values: &[(Slot, f64)]) {
        values.iter().for_each(|&(slot, value)| self.registry.set(slot, value));
        self.sides.iter_mut().for_each(|side| side.pose.update(&self.registry));
    }

    /// Puts every dataref at an odd place in its span, another for each `round`, or back at rest.
    pub(super) fn stir(&mut self, round: Option<u32>) {
        let values = self.drives.iter().zip(1..).map(|((&slot, (_, [low, high])), index)| {
            let odd = |round| {
                (f64::from(index) * 0.618_034
                    + f64::from(round) * 0.414_214 * f64::from(index % 5 + 1))
                .fract()
            };
            (slot, round.map_or(0.0, |it| low + (high - low) * odd(it)))
        });
        self.pose(&values.collect::<Vec<_>>());
    }

    /// Takes the present pose if it is worse. The first of nearly equal finds is kept, since simpler
    /// values are tried first.
    fn offer(&self, pair: &Pair, gap: &mut Gap, at: impl FnOnce() -> Values) {
        let matrices = [0, 1].map(|side| self.sides[side].matrix(pair.draws[side]));
        let metres = apart(matrices, &pair.extremes);
        if metres > gap.metres * 1.002 + 1e-5 {
            *gap = Gap { metres, at: at(), matrices };
        }
    }

    fn movers(&self, pair: &Pair) -> impl Iterator<Item = Slot> {
        self.sides[0].draws[pair.draws[0]]
            .movers
            .union(&self.sides[1].draws[pair.draws[1]].movers)
            .copied()
    }

    /// Sweeps in batches. Those of one batch have no pair in common, so they can run at once.
    fn batches(&self, pairs: &[Pair], unlike: &[usize]) -> Vec<Vec<Sweep>> {
        let mut moved = BTreeMap::<Slot, Vec<usize>>::new();
        for &index in unlike {
            self.movers(&pairs[index]).for_each(|slot| moved.entry(slot).or_default().push(index));
        }
        let (mut batches, mut first_free) = (Vec::<Vec<_>>::new(), vec![0; pairs.len()]);
        for (slot, pairs) in moved {
            let batch = pairs.iter().map(|&it| first_free[it]).max().unwrap_or(0);
            pairs.iter().for_each(|&it| first_free[it] = batch + 1);
            let (animations, [low, high]) = &self.drives[&slot];
            let (low, high, beyond) = (*low, *high, 0.25 * (high - low));
            let spans = [[low, high], [high, high + beyond], [low - beyond, low]];
            let values = spans
                .into_iter()
                .flat_map(|it| samples(animations, it))
                .chain([0.0])
                .collect::<Vec<_>>()
                .into_iter();
            batches.resize_with(batches.len().max(batch + 1), Vec::new);
            batches[batch].push(Sweep { slot, values, pairs });
        }
        batches
    }

    /// Each dataref is tried by itself, at, between and beyond its keys. What that does not find
    /// may still show with all of them away from rest, as swapped rotations do.
    pub(super) fn gaps(&mut self, pairs: &[Pair], tolerance: f32) -> Vec<Gap> {
        let mut gaps = vec![Gap::default(); pairs.len()];
        pairs.iter().zip(&mut gaps).for_each(|(pair, gap)| self.offer(pair, gap, Vec::new));
        // Under the same animations, two draws are always as far apart as they are at rest.
        let chains =
            |pair: &Pair| [0, 1].map(|side| self.sides[side].draws[pair.draws[side]].chain);
        let mut unlike: Vec<_> =
            (0..pairs.len()).filter(|&it| matches!(chains(&pairs[it]), [a, b] if a != b)).collect();
        for mut batch in self.batches(pairs, &unlike) {
            while !batch.is_empty() {
                self.pose(&Vec::from_iter(
                    batch.iter_mut().filter_map(|it| Some((it.slot, it.values.next()?))),
                ));
                for Sweep { slot, pairs: moved, .. } in &batch {
                    let at = || vec![(*slot, self.registry.get(*slot))];
                    moved.iter().for_each(|&it| self.offer(&pairs[it], &mut gaps[it], at));
                }
                batch.retain(|it| it.values.len() > 0);
            }
        }
        unlike.retain(|&it| gaps[it].metres <= tolerance);
        for round in 0..STIRS {
            self.stir(Some(round));
            for &it in &unlike {
                let at = || self.movers(&pairs[it]).map(|it| (it, self.registry.get(it))).collect();
                self.offer(&pairs[it], &mut gaps[it], at);
            }
        }
        self.stir(None);
        // The extremes only stood for all the points.
        for (gap, pair) in gaps.iter_mut().zip(pairs).filter(|it| it.0.metres > 0.5 * tolerance) {
            gap.metres = apart(gap.matrices, &pair.points);
        }
        gaps
    }
}
