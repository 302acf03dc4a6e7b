//! Compares two objects.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use indexmap::IndexMap;

use super::describe::{Wording, name};
use super::matching::Matching;
use super::motion::Prober;
use super::side::Side;
use super::{Difference, Kind, Pair};
use crate::obj8::{DrawKind, Settings};
use crate::text::plural;
use crate::{Object, Registry, Severity};

/// With all settings on, and then with each that an `IF` line tests off. `tolerance` is in metres.
pub(super) fn compare(mut objects: [Object; 2], tolerance: f32) -> Vec<Difference> {
    const MOST_SETTINGS: usize = 8;
    let mut differences = Vec::from_iter(new_error(objects.each_ref()));
    differences.extend(compare_once(objects.each_ref(), tolerance));
    let place =
        |it: &Difference| (it.kind, it.old_lines.first().copied(), it.new_lines.first().copied());
    let mut known: BTreeSet<_> = differences.iter().map(place).collect();
    let tested =
        BTreeSet::from_iter(objects.iter().flat_map(Object::settings_tested).map(String::from));
    for setting in tested.iter().take(MOST_SETTINGS) {
        objects = objects.map(|it| it.with_settings(&Settings::default().without(setting)));
        let found = compare_once(objects.each_ref(), tolerance)
            .into_iter()
            .filter(|it| known.insert(place(it)));
        differences.extend(found.map(|it| Difference {
            message: format!("with `{setting}` off, {}", it.message),
            ..it
        }));
    }
    differences
}

/// The first error that only the new one has. X-Plane may refuse the whole file for it.
fn new_error([old, new]: [&Object; 2]) -> Option<Difference> {
    let known: BTreeSet<_> = old.faults().iter().map(|it| &it.message).collect();
    let fault = new
        .faults()
        .iter()
        .find(|it| it.kind.severity() == Severity::Error && !known.contains(&it.message))?;
    Some(Difference::new(
        Kind::Syntax,
        [Vec::new(), vec![fault.line]],
        format!("it has a new error: {}", fault.message),
    ))
}

fn compare_once(objects: [&Object; 2], tolerance: f32) -> Vec<Difference> {
    let mut registry = Registry::new();
    let mut prober = Prober::new(objects.map(|it| Side::new(it, &mut registry)), registry);
    prober.stir(Some(0));
    let stirred =
        prober.sides.each_ref().map(|side| side.pose.draws().map(|it| it.matrix).collect());
    prober.stir(None);
    let matching = Matching::new(prober.sides.each_ref(), &stirred, tolerance);
    let (pairs, mut differences) =
        (pairs(&prober.sides, &matching), unmatched(&prober.sides, &matching));
    let gaps = prober.gaps(&pairs, tolerance);

    let mut changes = Vec::new();
    for (pair, gap) in pairs.iter().zip(&gaps) {
        let wording = Wording {
            prober: &prober,
            drawn: [0, 1].map(|side| &prober.sides[side].draws[pair.draws[side]]),
        };
        changes.extend(wording.all(Some(gap).filter(|it| it.metres > tolerance)));
    }
    differences.extend(gathered(changes));
    let [old, new] = objects.map(|it| {
        Vec::from_iter(it.lods().iter().map(|it| format!("{} to {} m", it.near, it.far)))
    });
    let lines = objects.map(|it| it.lods().iter().map(|it| it.line).collect());
    differences.extend((old != new).then(|| {
        Difference::new(
            Kind::Lods,
            lines,
            format!("the LODs were [{}], and are [{}]", old.join(", "), new.join(", ")),
        )
    }));
    differences.sort_by_key(|it| (it.new_lines.first().or(it.old_lines.first()).copied(), it.kind));
    differences
}

/// Parts that differ in one way because of the same lines are one difference: a changed hinge, and
/// all that it carries. The first of them is the one that is blamed.
fn gathered(changes: Vec<Difference>) -> impl Iterator<Item = Difference> {
    let mut groups = IndexMap::<_, Difference>::new();
    for (index, change) in changes.into_iter().enumerate() {
        let has_cause = !change.old_causes.is_empty() || !change.new_causes.is_empty();
        let wording = (change.kind != Kind::Motion).then(|| change.message.clone());
        match groups.entry((
            change.kind,
            change.old_causes.clone(),
            change.new_causes.clone(),
            wording,
            (!has_cause).then_some(index),
        )) {
            indexmap::map::Entry::Vacant(entry) => _ = entry.insert(change),
            indexmap::map::Entry::Occupied(entry) => {
                let group = entry.into_mut();
                group.old_lines.extend(change.old_lines);
                group.new_lines.extend(change.new_lines);
                if change.distance_mm > group.distance_mm {
                    (group.distance_mm, group.at, group.message) =
                        (change.distance_mm, change.at, change.message);
                }
            }
        }
    }
    groups.into_values().map(|mut it| {
        [&mut it.old_lines, &mut it.new_lines]
            .into_iter()
            .for_each(|lines| *lines = BTreeSet::from_iter(lines.drain(..)).into_iter().collect());
        it
    })
}

fn pairs(sides: &[Side<'_>; 2], matching: &Matching<'_>) -> Vec<Pair> {
    let mut all = BTreeMap::<[usize; 2], Vec<[Vec3; 2]>>::new();
    for (old, &(new, turn)) in sides[0]
        .elements
        .iter()
        .zip(&matching.partners)
        .filter_map(|it| Some((it.0, it.1.as_ref()?)))
    {
        let (new, before) = (&sides[1].elements[new], &sides[0].draws[old.draw]);
        let points = all.entry([old.draw, new.draw]).or_default();
        points.extend((0..3).map(|it| [old.corners[it], new.corners[(it + turn) % 3]]));
        if before.draw.indices().is_empty() {
            // A light has no size, so short arms show whether it turns.
            let inward = [before.rest, sides[1].draws[new.draw].rest].map(|it| it.inverse());
            points.extend(Vec3::AXES.map(|arm| {
                [
                    old.corners[0] + inward[0].transform_vector3(0.1 * arm),
                    new.corners[0] + inward[1].transform_vector3(0.1 * arm),
                ]
            }));
        }
    }
    let directions = (0..27)
        .filter(|&it| it != 13)
        .map(|it| Vec3::from([it % 3, it / 3 % 3, it / 9].map(|it| it as f32 - 1.0)));
    let pairs = all.into_iter().map(|(draws, points)| {
        let outermost = |along: Vec3| {
            (0..points.len())
                .max_by(|&a, &b| points[a][0].dot(along).total_cmp(&points[b][0].dot(along)))
        };
        let extremes = BTreeSet::from_iter(directions.clone().filter_map(outermost))
            .into_iter()
            .map(|it| points[it])
            .collect();
        Pair { draws, extremes, points }
    });
    pairs.collect()
}

fn unmatched(sides: &[Side<'_>; 2], matching: &Matching<'_>) -> Vec<Difference> {
    let mut differences = Vec::new();
    for (side, kind, verb) in [(0, Kind::Removed, "removed"), (1, Kind::Added, "added")] {
        let is_left = |index: usize| {
            if side == 0 { matching.partners[index].is_none() } else { !matching.is_taken[index] }
        };
        let mut counts = BTreeMap::<usize, usize>::new();
        sides[side]
            .elements
            .iter()
            .enumerate()
            .filter(|it| is_left(it.0))
            .for_each(|it| *counts.entry(it.1.draw).or_default() += 1);
        for (drawn, count) in
            counts.into_iter().map(|(draw, count)| (&sides[side].draws[draw], count))
        {
            let (draw, total) = (&drawn.draw, drawn.draw.indices().len() / 3);
            let what = match draw.kind() {
                DrawKind::Tris if count < total => {
                    format!("{count} of {}", plural(total, "triangle"))
                }
                DrawKind::Tris => format!("a part of {}", plural(count, "triangle")),
                _ => format!("`{}`", draw.statement()),
            };
            let mut lines = [Vec::new(), Vec::new()];
            lines[side].push(draw.statement().line());
            differences.push(Difference {
                part: name(drawn),
                ..Difference::new(kind, lines, format!("{what} {verb}"))
            });
        }
    }
    differences
}
