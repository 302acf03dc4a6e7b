//! The values over which each dataref does something.

use indexmap::IndexMap;

use super::Scene;
use crate::dataref::Slot;
use crate::obj8::Role;

impl Scene {
    /// For each slot that is read: the union of its key ranges, bounds and loop periods. That may
    /// have no width.
    pub(crate) fn spans(&self) -> IndexMap<Slot, [f64; 2]> {
        let find = |name: &str| self.registry.find(name);
        let animations = self.files().flat_map(|it| it.object().animations());
        let animated = animations.filter_map(|it| Some((find(it.dataref()?)?, it.span()?)));
        let references = self.files().flat_map(|it| it.object().references());
        let levels = references.filter(|it| it.role == Role::LightLevel && !it.is_command);
        let levels = levels.filter_map(|it| Some((find(it.name)?, it.range?)));
        let mut spans = IndexMap::new();
        for (slot, [low, high]) in animated.chain(levels).chain(self.registry.spans.iter().copied())
        {
            let span = spans.entry(slot).or_insert([low, high]);
            *span = [span[0].min(low), span[1].max(high)];
        }
        self.registry
            .wanted()
            .map(|slot| (slot, spans.get(&slot).copied().unwrap_or([0.0, 1.0])))
            .collect()
    }

    /// As [`spans`](Self::spans), but one of no width reaches to 0, or else to 1.
    pub(crate) fn sweeps(&self) -> IndexMap<Slot, [f64; 2]> {
        let widened = self.spans().into_iter().map(|(slot, span)| match span {
            [0.0, 0.0] => (slot, [0.0, 1.0]),
            [low, high] if low == high => (slot, [low.min(0.0), high.max(0.0)]),
            _ => (slot, span),
        });
        widened.collect()
    }
}
