//! Finds which triangle of the new object is which of the old.
//!
//! Triangles are matched one by one, so it makes no difference how they are ordered or split into
//! draws. Each pass takes what the surer ones before it have left.

use std::collections::HashMap;
use std::hash::BuildHasher;

use glam::{Mat4, Vec3};

use super::side::{Element, Side};

/// How many triangles in one place are weighed against each other.
const MOST_RIVALS: usize = 256;

/// What must agree between two triangles.
#[derive(Clone, Copy, PartialEq)]
enum Clue {
    /// Where their corners are at rest. This sees through static transforms that were folded in.
    Place,
    /// Their corners as written. This finds a part whose rest pose has changed.
    Written,
    /// The lengths of their sides, in draws of equal size.
    Shape,
}

pub(super) struct Matching<'a> {
    sides: [&'a Side<'a>; 2],
    /// For each draw, where it is when every dataref has some odd value.
    stirred: &'a [Vec<Mat4>; 2],
    /// For each old element: the new one, and how far round its corners are.
    pub(super) partners: Vec<Option<(usize, usize)>>,
    pub(super) is_taken: Vec<bool>,
}

impl<'a> Matching<'a> {
    /// `tolerance` is in metres.
    pub(super) fn new(
        sides: [&'a Side<'a>; 2],
        stirred: &'a [Vec<Mat4>; 2],
        tolerance: f32,
    ) -> Self {
        let (partners, is_taken) =
            (vec![None; sides[0].elements.len()], vec![false; sides[1].elements.len()]);
        let (mut matching, close) =
            (Self { sides, stirred, partners, is_taken }, tolerance.clamp(1e-5, 1e-3));
        for (clue, reads_alike, reach) in [
            // Fine detail has many triangles within a millimetre, so near twins go first.
            (Clue::Place, true, close / 10.0),
            (Clue::Place, true, close),
            (Clue::Written, true, close),
            (Clue::Place, false, close),
            (Clue::Written, false, close),
            (Clue::Place, false, tolerance.max(close)),
            (Clue::Shape, false, close),
        ] {
            matching.pass(clue, reads_alike, reach);
        }
        matching
    }

    /// For each draw of a side, a number that is the same for draws whose triangles may match.
    fn families(&self, side: usize, clue: Clue, reads_alike: bool) -> Vec<u64> {
        let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();
        let families = self.sides[side].draws.iter().map(|it| {
            let name = it.draw.statement().argument("name").and_then(|it| it.value.text());
            let bounds = it
                .switches
                .iter()
                .flat_map(|it| it.bounds)
                .fold(0, |all, it| all ^ hasher.hash_one((it as f32 + 0.0).to_bits()));
            let size = (clue == Clue::Shape).then(|| it.draw.indices().len());
            hasher.hash_one((
                it.draw.kind(),
                it.draw.lod(),
                name,
                size,
                reads_alike.then_some((&it.slots, bounds)),
            ))
        });
        families.collect()
    }

    fn marks(&self, side: usize, element: &Element, clue: Clue) -> [Vec3; 3] {
        match clue {
            Clue::Place => element
                .corners
                .map(|it| self.sides[side].draws[element.draw].rest.transform_point3(it)),
            Clue::Written => element.corners,
            Clue::Shape => [0, 1, 2].map(|it| {
                element.uvs[it].extend(element.corners[it].distance(element.corners[(it + 1) % 3]))
            }),
        }
    }

    fn pass(&mut self, clue: Clue, reads_alike: bool, reach: f32) {
        let [old, new] = self.sides;
        let [old_families, new_families] =
            [0, 1].map(|side| self.families(side, clue, reads_alike));
        let centre = |marks: [Vec3; 3]| (marks[0] + marks[1] + marks[2]) / 3.0;
        // Round numbers are common, so the cells' walls are kept off them.
        let cell =
            |point: Vec3| (point / (8.0 * reach) + 0.37).floor().to_array().map(|it| it as i32);
        let mut cells = HashMap::<_, Vec<usize>>::new();
        for (index, element) in
            new.elements.iter().enumerate().rev().filter(|it| !self.is_taken[it.0])
        {
            cells
                .entry((new_families[element.draw], cell(centre(self.marks(1, element, clue)))))
                .or_default()
                .push(index);
        }
        for (index, element) in old.elements.iter().enumerate() {
            if self.partners[index].is_some() || cells.is_empty() {
                continue;
            }
            let marks = self.marks(0, element, clue);
            let [low, high] = [-reach, reach].map(|it| cell(centre(marks) + it));
            let near = (0..8).filter(|corner| {
                (0..3).all(|axis| corner >> axis & 1 == 0 || low[axis] != high[axis])
            });
            let near = near.map(|corner| {
                (
                    old_families[element.draw],
                    [0, 1, 2].map(|axis| [low, high][corner >> axis & 1][axis]),
                )
            });
            let rivals = near.filter_map(|key| cells.get_key_value(&key)).flat_map(|(key, all)| {
                all.iter().enumerate().rev().take(MOST_RIVALS).map(move |it| (*key, it))
            });
            let fits = rivals.flat_map(|(key, (place, &other))| {
                let (others, this) = (self.marks(1, &new.elements[other], clue), &*self);
                let turns = (0..3).filter(move |turn| {
                    (0..3).all(|it| marks[it].distance(others[(it + turn) % 3]) <= reach)
                });
                turns.map(move |turn| {
                    (this.cost(element, &new.elements[other], turn), key, place, (other, turn))
                })
            });
            if let Some((_, key, place, partner)) = fits.min_by(|a, b| a.0.total_cmp(&b.0)) {
                (self.partners[index], self.is_taken[partner.0]) = (Some(partner), true);
                cells.get_mut(&key).map(|all| all.remove(place));
            }
        }
    }

    /// Of several that fit, the best moves alike, is painted alike and does the same when clicked.
    fn cost(&self, old: &Element, new: &Element, turn: usize) -> f32 {
        let (before, after) = (&self.sides[0].draws[old.draw], &self.sides[1].draws[new.draw]);
        let apart = |[a, b]: [&Mat4; 2], it: usize| {
            a.transform_point3(old.corners[it])
                .distance(b.transform_point3(new.corners[(it + turn) % 3]))
        };
        let corners = (0..3).map(|it| {
            apart([&before.rest, &after.rest], it)
                + apart([&self.stirred[0][old.draw], &self.stirred[1][new.draw]], it)
                + old.uvs[it].distance(new.uvs[(it + turn) % 3])
        });
        let unlike = before.slots.symmetric_difference(&after.slots).count()
            + usize::from(before.switches != after.switches);
        let words = [before, after].map(|it| {
            it.draw
                .attributes()
                .iter()
                .flat_map(|it| it.arguments())
                .filter_map(|it| it.value.text())
        });
        let [before, after] = words;
        corners.sum::<f32>() + 0.01 * (unlike + usize::from(!before.eq(after))) as f32
    }
}
