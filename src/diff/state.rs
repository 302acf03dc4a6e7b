//! How two versions of a part differ in visibility, and in the lines that are in force on them.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};

use super::Values;
use crate::anim::Switch;
use crate::dataref::{Name, Slot};
use crate::obj8::{Statement, Value};

/// Of all the ways to combine the values of a part's datarefs, so many are tried.
const MOST_COMBINATIONS: u64 = 20_000;

/// Values at which one is seen and the other is not.
pub(super) fn visibility([old, new]: [&[Switch]; 2]) -> Option<Values> {
    if old == new {
        return None;
    }
    let mut marks = BTreeMap::<Slot, Vec<f64>>::new();
    for switch in old.iter().chain(new).filter(|it| it.slot != Slot::NONE) {
        let laps = [0.0, switch.period.unwrap_or(0.0)];
        marks.entry(switch.slot).or_default().extend(
            laps.into_iter().flat_map(|lap| [lap, lap + switch.bounds[0], lap + switch.bounds[1]]),
        );
    }
    // Between two neighbouring marks nothing changes, so one value stands for each gap.
    for values in marks.values_mut() {
        values.sort_by(f64::total_cmp);
        values.dedup();
        let outside = [values[values.len() - 1].abs() * 2.0 + 1.0, values[0] * 2.0 - 1.0];
        *values = [0.0]
            .into_iter()
            .chain(values.iter().copied())
            .chain(values.windows(2).map(|it| it[0].midpoint(it[1])))
            .chain(outside)
            .collect();
    }
    let differs = |values: &Values| {
        let value = |slot| values.iter().find(|it| it.0 == slot).map_or(0.0, |it| it.1);
        Switch::decide(old, value).1 != Switch::decide(new, value).1
    };
    let singles =
        marks.iter().flat_map(|(&slot, values)| values.iter().map(move |&it| vec![(slot, it)]));
    let total = marks.values().fold(1u64, |total, it| total.saturating_mul(it.len() as u64));
    let combinations = (0..total.min(MOST_COMBINATIONS)).map(|number| {
        // Too many to count through are scattered over instead.
        let mut rest = if total > MOST_COMBINATIONS {
            number.wrapping_mul(0x9E37_79B9_7F4A_7C15)
        } else {
            number
        };
        let mut digit = |base: u64| {
            let digit = rest % base;
            rest /= base;
            digit as usize
        };
        marks.iter().map(|(&slot, values)| (slot, values[digit(values.len() as u64)])).collect()
    });
    let mut found = singles.chain(combinations).find(differs)?;
    found.retain(|it| it.1 != 0.0);
    Some(found)
}

/// Whether two lines say the same. Each comes with the matrix of its part at rest, since a point or
/// a direction in it changes when a static transform is folded in.
pub(super) fn is_same_line(
    (old, before): (Statement<'_>, Mat4),
    (new, after): (Statement<'_>, Mat4),
) -> bool {
    const TRIPLES: [([&str; 3], f32); 2] = [(["x", "y", "z"], 1.0), (["dx", "dy", "dz"], 0.0)];
    let placed = |line: Statement<'_>, matrix: Mat4, (names, w): ([&str; 3], f32)| {
        let [x, y, z] = names.map(|it| Some(line.argument(it)?.value.number()? as f32));
        Some((matrix * Vec3::new(x?, y?, z?).extend(w)).truncate())
    };
    let spatial: Vec<_> = TRIPLES
        .into_iter()
        .filter_map(|it| Some((it.0, placed(old, before, it)?, placed(new, after, it)?)))
        .collect();
    let is_alike = |a: Value<'_>, b: Value<'_>| match (a, b) {
        (Value::Text(a), Value::Text(b)) => Name::parse(a).plain() == Name::parse(b).plain(),
        _ => a
            .number()
            .zip(b.number())
            .is_some_and(|(a, b)| (a - b).abs() <= 1e-4 * a.abs().max(1.0)),
    };
    let mut others = old
        .arguments()
        .zip(new.arguments())
        .filter(|it| !spatial.iter().any(|triple| triple.0.contains(&it.0.name)));
    old.directive() == new.directive()
        && old.arguments().len() == new.arguments().len()
        && spatial.iter().all(|it| it.1.distance(it.2) <= 1e-3)
        && others.all(|(a, b)| is_alike(a.value, b.value))
}
