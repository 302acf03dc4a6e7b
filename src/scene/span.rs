//! The values over which each dataref does something.

use indexmap::IndexMap;

use super::Scene;
use crate::dataref::Slot;
use crate::obj8::Role;

type Spans = IndexMap<Slot, [f64; 2]>;

fn united(all: impl Iterator<Item = (Slot, [f64; 2])>) -> Spans {
    let mut spans = Spans::new();
    for (slot, [low, high]) in all {
        let span = spans.entry(slot).or_insert([low, high]);
        *span = [span[0].min(low), span[1].max(high)];
    }
    spans
}

impl Scene {
    /// For each slot that is read, the union of its key ranges and loop periods. Bounds of shows,
    /// hides and light levels widen that only if they lie near, since many stand for "any value".
    /// Without keys it is the union of the bounds and 0. It always has a width.
    pub(crate) fn spans(&self) -> Spans {
        let animations = |is_switch| {
            let all = self
                .files()
                .flat_map(|it| it.object().animations())
                .filter(move |it| it.is_switch() == is_switch);
            all.filter_map(|it| Some((self.registry.find(it.dataref()?)?, it.span()?)))
        };
        let levels = self
            .files()
            .flat_map(|it| it.object().references())
            .filter(|it| it.role == Role::LightLevel && !it.is_command);
        let levels = levels.filter_map(|it| Some((self.registry.find(it.name)?, it.range?)));
        let keyed = united(
            animations(false)
                .chain(self.registry.spans.iter().copied())
                .filter(|it| it.1[0] < it.1[1]),
        );
        let bounds =
            animations(true).chain(levels).flat_map(|(slot, ends)| ends.map(|end| (slot, end)));
        let bounds = bounds.filter_map(|(slot, end)| match keyed.get(&slot) {
            Some(&[low, high]) => {
                (2.0 * low - high..=2.0 * high - low).contains(&end).then_some((slot, [end; 2]))
            }
            None => Some((slot, [end.min(0.0), end.max(0.0)])),
        });
        let spans = united(bounds.chain(keyed.clone()));
        let span =
            |slot| spans.get(&slot).copied().filter(|it| it[0] < it[1]).unwrap_or([0.0, 1.0]);
        self.registry.wanted().map(|slot| (slot, span(slot))).collect()
    }
}
