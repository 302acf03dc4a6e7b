//! What is doubtful about a rename: names that would merge, and rules that match nothing.

use indexmap::{IndexMap, IndexSet};

use super::map::{Map, element};
use crate::base::spelling::Speller;
use crate::base::text::did_you_mean;
use crate::base::text::{listed, quote};
use crate::dataref::{is_under, split_index};

/// Each name in use and whether it is a command, with its new name if it changes.
pub(super) type NamesInUse = IndexMap<(Option<bool>, String), Option<String>>;

/// A sentence for each name that two or more would become.
pub(super) fn merges(map: &Map, names: &NamesInUse) -> Vec<String> {
    let mut sources = IndexMap::<_, IndexSet<String>>::new();
    for ((is_command, old), new) in names {
        let new = new.as_ref().unwrap_or(old);
        sources.entry((is_command, element(new))).or_default().insert(element(old));
        // Moving one element into an array is what its author asked for. Joining two arrays may not be.
        if !map.rule(old).is_some_and(|(_, old, new)| old.ends_with(']') || new.ends_with(']')) {
            let [old_array, new_array] = [old, new].map(|name| split_index(name).0.to_owned());
            sources.entry((is_command, new_array)).or_default().insert(old_array);
        }
    }
    sources.retain(|_, olds| olds.len() > 1);
    // A merged array is told once, rather than once for each element.
    sources.sort_by_cached_key(|(_, new), _| new.len());
    let mut told = IndexSet::new();
    let mut merges = Vec::new();
    for ((_, new), olds) in &sources {
        if told.insert(split_index(new).0) {
            merges.push(format!(
                "{} would all be {}",
                listed(olds.iter().map(|old| quote(old))),
                quote(new)
            ));
        }
    }
    merges
}

/// A sentence for each old name that nothing uses.
pub(super) fn unused_rules(map: &Map, names: &NamesInUse, searched: &str) -> Vec<String> {
    let in_use = || names.keys().map(|(_, name)| name.as_str());
    let used: IndexSet<_> = in_use().filter_map(|name| Some(map.rule(name)?.0)).collect();
    let speller: Speller = in_use().map(|name| split_index(name).0).collect();
    let mut unused = Vec::new();
    for (_, old) in map.olds().enumerate().filter(|(rule, _)| !used.contains(rule)) {
        let help = if in_use().any(|name| is_under(name, old)) {
            "; to rename the namespace, end both names with `/`".into()
        } else {
            did_you_mean(speller.suggest(old))
        };
        unused.push(format!("no {searched} uses {}{help}", quote(old)));
    }
    unused
}
