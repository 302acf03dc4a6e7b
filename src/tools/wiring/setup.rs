//! Finds another control that must be operated first: a guard, the power, a mode, or the opposite one.
//!
//! The trace knows what a control's handler read before it gave up, and the script's text shows what else its
//! effects depend on. The first trials know which controls change those values. The controls with the most
//! similar names are tried too.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::trial::Tried;
use crate::base::text::SourceLine;
use crate::dataref::split_index;
use crate::scene::Control;
use crate::sim::{Connections, NameUsage};

/// How many controls are tried that change a condition, and how many for their names.
const MOST_WRITERS: usize = 4;
const MOST_NAMESAKES: usize = 2;
/// A value that comes later than so many others is hardly what its control is for.
const MOST_EFFECTS: usize = 8;

pub(super) struct SetupFinder<'a> {
    controls: &'a [Control],
    tries: &'a [Tried],
    connections: &'a Connections,
    /// By a dataref's name without its index, the controls that change it. Each has its rank among their effects.
    writers: HashMap<&'a str, Vec<(usize, usize)>>,
    /// The datarefs that a line finds or reads, and the controls that the function which starts on a line handles.
    datarefs: HashMap<&'a SourceLine, Vec<&'a str>>,
    handled: HashMap<&'a SourceLine, Vec<usize>>,
    /// The controls that have changed something, in the order of their first names.
    by_name: Vec<(&'a str, usize)>,
}

impl<'a> SetupFinder<'a> {
    pub(super) fn new(
        controls: &'a [Control],
        tries: &'a [Tried],
        connections: &'a Connections,
    ) -> Self {
        let (writers, datarefs, handled, by_name) = Default::default();
        let mut finder = Self { controls, tries, connections, writers, datarefs, handled, by_name };
        for (index, (control, tried)) in controls.iter().zip(tries).enumerate() {
            // What a push writes is gone once the hand has moved on.
            let is_momentary = control.kind() == "push";
            if !tried.seen.errors.is_empty()
                || tried.action.is_none()
                || is_momentary && !tried.seen.reaches_beyond()
            {
                continue;
            }
            for (rank, effect) in tried.seen.effects.values().enumerate().skip(is_momentary.into())
            {
                finder.writers.entry(split_index(&effect.name).0).or_default().push((rank, index));
            }
            for line in
                control.keys().flat_map(|key| connections.trace.lines(&key, NameUsage::Handle))
            {
                finder.handled.entry(line).or_default().push(index);
            }
            finder.by_name.extend(control.names().first().map(|name| (name.as_str(), index)));
        }
        finder.by_name.sort_unstable();
        for writers in finder.writers.values_mut() {
            writers.sort_unstable();
        }
        for (name, uses) in &connections.trace.names {
            for (_, at, _) in uses.iter().filter(|(usage, ..)| *usage != NameUsage::Write) {
                finder.datarefs.entry(at).or_default().push(name);
            }
        }
        finder
    }

    /// The controls that change a condition of this one's, each with a number that is least for the most promising.
    fn writers(&self, index: usize) -> IndexMap<usize, usize> {
        let control = &self.controls[index];
        let seen = &self.tries[index].seen;
        let mut found = IndexMap::new();
        let mut add = |other: usize, cost: usize| {
            let least = found.entry(other).or_insert(cost);
            *least = cost.min(*least);
        };
        let writers =
            |name: &str| self.writers.get(name).into_iter().flatten().take(MOST_WRITERS).copied();
        let mut names = Vec::from_iter(seen.handler_reads.iter().rev().map(String::as_str));
        if seen.effects.is_empty() {
            names.extend(control.names().iter().map(|name| split_index(name).0));
        }
        for (rank, other) in names.into_iter().flat_map(writers) {
            add(other, rank);
        }
        for conditions in self.connections.conditions(&seen.keys_with(control)) {
            let mut nearer = IndexSet::new();
            for [line, function] in &conditions {
                let handled = self
                    .handled
                    .get(function)
                    .into_iter()
                    .flatten()
                    .take(MOST_WRITERS)
                    .map(|&other| (0, other));
                let writers =
                    self.datarefs.get(line).into_iter().flatten().flat_map(|name| writers(name));
                for (rank, other) in handled
                    .chain(writers)
                    .filter(|&(rank, other)| rank < MOST_EFFECTS && other != index)
                {
                    add(other, rank + nearer.insert_full(other).0);
                }
            }
        }
        found.shift_remove(&index);
        found.sort_by(|_, a, _, b| a.cmp(b));
        found
    }

    /// The controls to operate before this one, the most promising first.
    pub(super) fn candidates(&self, index: usize) -> IndexSet<usize> {
        let mut candidates =
            IndexSet::from_iter(self.writers(index).into_keys().take(MOST_WRITERS));
        let (Some(name), true) =
            (self.controls[index].names().first(), self.tries[index].seen.effects.is_empty())
        else {
            return candidates;
        };
        let place = self.by_name.partition_point(|(other, _)| *other < name.as_str());
        let mut near = Vec::from_iter(
            self.by_name[place.saturating_sub(MOST_NAMESAKES)..].iter().take(2 * MOST_NAMESAKES),
        );
        near.sort_by_key(|(other, _)| {
            std::cmp::Reverse(other.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count())
        });
        candidates.extend(near.into_iter().take(MOST_NAMESAKES).map(|&(_, other)| other));
        candidates
    }
}
