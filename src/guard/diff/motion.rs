//! The values at which two versions of a part are farthest apart.

use std::collections::BTreeMap;

use glam::Vec3;

use super::side::Side;
use super::{Pair, Values};
use crate::Registry;
use crate::anim::slot_of;
use crate::dataref::Slot;
use crate::guard::samples::samples;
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
}

impl Gap {
    /// The first of nearly equal finds is kept, since simpler values are tried first.
    fn offer(&mut self, metres: f32, at: impl FnOnce() -> Values) {
        if metres > self.metres * 1.002 + 1e-5 {
            *self = Self { metres, at: at() };
        }
    }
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

    fn apart(&self, pair: &Pair, points: &[[Vec3; 2]]) -> f32 {
        let [old, new] = [0, 1].map(|side| self.sides[side].matrix(pair.draws[side]));
        points
            .iter()
            .map(|it| old.transform_point3(it[0]).distance(new.transform_point3(it[1])))
            .fold(0.0, f32::max)
    }

    fn movers(&self, pair: &Pair) -> impl Iterator<Item = Slot> {
        self.sides[0].draws[pair.draws[0]]
            .movers
            .union(&self.sides[1].draws[pair.draws[1]].movers)
            .copied()
    }

    /// Each dataref is tried by itself, at, between and beyond its keys. What that does not find
    /// may still show with all of them away from rest, as swapped rotations do.
    pub(super) fn gaps(&mut self, pairs: &[Pair], tolerance: f32) -> Vec<Gap> {
        let mut gaps = vec![Gap::default(); pairs.len()];
        let mut moved = BTreeMap::<Slot, Vec<usize>>::new();
        for (index, pair) in pairs.iter().enumerate() {
            gaps[index].offer(self.apart(pair, &pair.extremes), Vec::new);
            self.movers(pair).for_each(|slot| moved.entry(slot).or_default().push(index));
        }
        for (slot, moved) in moved {
            let (animations, [low, high]) = self.drives[&slot].clone();
            let beyond = 0.25 * (high - low);
            for value in [[low, high], [high, high + beyond], [low - beyond, low]]
                .into_iter()
                .flat_map(|it| samples(&animations, it))
            {
                self.pose(&[(slot, value)]);
                moved.iter().for_each(|&it| {
                    gaps[it]
                        .offer(self.apart(&pairs[it], &pairs[it].extremes), || vec![(slot, value)])
                });
            }
            self.pose(&[(slot, 0.0)]);
        }
        let unseen: Vec<_> = (0..pairs.len()).filter(|&it| gaps[it].metres <= tolerance).collect();
        for round in 0..STIRS {
            self.stir(Some(round));
            for (pair, index) in unseen.iter().map(|&it| (&pairs[it], it)) {
                gaps[index].offer(self.apart(pair, &pair.extremes), || {
                    self.movers(pair).map(|it| (it, self.registry.get(it))).collect()
                });
            }
        }
        self.stir(None);
        // The extremes only stood for all the points.
        for (gap, pair) in gaps.iter_mut().zip(pairs).filter(|it| it.0.metres > 0.5 * tolerance) {
            self.pose(&gap.at);
            gap.metres = self.apart(pair, &pair.points);
            gap.at.iter().for_each(|it| self.registry.set(it.0, 0.0));
        }
        gaps
    }
}
