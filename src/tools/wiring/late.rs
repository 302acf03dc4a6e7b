//! Waits for the effects that take long, for many controls at once.
//!
//! Controls share a run only if no script reads or handles two of them. One can then hide another's effect only
//! by changing a further dataref, which shows. A run in which anything shows is split, until each control that has a part in
//! that is alone.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::baseline::ControlRun;
use super::trial::{Patience, Tried, gesture_step};
use crate::Error;
use crate::scene::{Control, Parts};
use crate::sim::{Connections, NameUsage, Observation};

/// Their presses and waits must fit into the baseline.
const MOST_IN_A_GROUP: usize = 16;

/// A control with its number, and what it has done at once.
#[derive(Clone, Copy)]
pub(super) struct IdleControl<'a> {
    pub(super) index: usize,
    pub(super) control: &'a Control,
    pub(super) tried: &'a Tried,
}

/// Those in one group have no dataref, command or script in common.
pub(super) fn groups<'a>(
    idle: &[IdleControl<'a>],
    connections: &Connections,
) -> Vec<Vec<IdleControl<'a>>> {
    let mut groups = Vec::<Vec<_>>::new();
    let mut first_free = HashMap::new();
    for member in idle {
        let mut shared = member.tried.seen.keys_with(member.control);
        let scripts = connections.lines_of(&shared, &[NameUsage::Read, NameUsage::Handle]);
        shared.extend(scripts.keys().map(|path| path.display().to_string()));
        let mut place =
            shared.iter().filter_map(|name| first_free.get(name).copied()).max().unwrap_or(0);
        while groups.get(place).is_some_and(|group| group.len() == MOST_IN_A_GROUP) {
            place += 1;
        }
        groups.resize(groups.len().max(place + 1), Vec::new());
        groups[place].push(*member);
        first_free.extend(shared.into_iter().map(|name| (name, place + 1)));
    }
    groups
}

/// The numbers of those that may have a late effect, and so need a long wait of their own.
pub(super) fn suspects(
    group: &[IdleControl<'_>],
    baseline: &ControlRun<'_>,
    parts: &Arc<Parts>,
) -> Result<Vec<usize>, Error> {
    if let [only] = group {
        return Ok(vec![only.index]);
    }
    if !shows_more(group, baseline, parts)? {
        return Ok(Vec::new());
    }
    let (first, second) = group.split_at(group.len() / 2);
    Ok([suspects(first, baseline, parts)?, suspects(second, baseline, parts)?].concat())
}

fn shows_more(
    group: &[IdleControl<'_>],
    baseline: &ControlRun<'_>,
    parts: &Arc<Parts>,
) -> Result<bool, Error> {
    let known_slots =
        HashSet::<_>::from_iter(group.iter().flat_map(|member| member.tried.seen.effects.keys()));
    let known_parts =
        HashSet::<_>::from_iter(group.iter().flat_map(|member| member.tried.seen.parts.keys()));
    let is_more = |seen: &Observation| {
        !seen.errors.is_empty()
            || !seen.displays.is_empty()
            || !seen.effects.keys().all(|slot| known_slots.contains(slot))
            || !seen.parts.keys().all(|part| known_parts.contains(part))
    };
    baseline.fly(|playback| {
        let mut observer = baseline.observer(playback, parts);
        let gestures = Vec::from_iter(group.iter().map(|member| playback.gestures(member.control)));
        // The third way is only a shorter drag.
        for way in 0..gestures.iter().map(Vec::len).max().unwrap_or(0).min(2) {
            for (member, gestures) in group.iter().zip(&gestures) {
                let Some(&gesture) = gestures.get(way) else { continue };
                observer.control = Some(member.control.clone());
                observer.rehearse(
                    playback,
                    gesture_step(playback, member.control, gesture),
                    &baseline.restless,
                    |_, _| false,
                )?;
            }
            for _ in 0..Patience::FULL.quiet {
                observer.next_frame(playback)?;
                if is_more(&observer.seen) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    })
}
