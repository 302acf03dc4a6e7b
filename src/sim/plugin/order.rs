//! Puts each job after those whose results it reads.

use std::collections::HashMap;

use super::job::PluginStep;
use crate::Error;
use crate::dataref::Slot;

/// Sorts the jobs, or leaves them alone and names a cycle.
pub(super) fn sort(jobs: &mut Vec<PluginStep>) -> Result<(), Error> {
    let writers: HashMap<Slot, usize> = (jobs.iter().enumerate())
        .flat_map(|(index, job)| job.writes.iter().map(move |&slot| (slot, index)))
        .collect();
    let mut ranks = vec![None; jobs.len()];
    let mut ranked = 0;
    let mut is_seen = vec![false; jobs.len()];
    // A depth-first search with a stack of its own, since a chain may be of any length.
    let mut path = Vec::new();
    for first in 0..jobs.len() {
        if !std::mem::replace(&mut is_seen[first], true) {
            path.push((first, jobs[first].reads.iter()));
        }
        while let Some((job, reads)) = path.last_mut() {
            match reads
                .find_map(|slot| writers.get(slot).filter(|&&writer| ranks[writer].is_none()))
            {
                None => {
                    (ranks[*job], ranked) = (Some(ranked), ranked + 1);
                    path.pop();
                }
                Some(&next) if is_seen[next] => {
                    let cycle = path.iter().map(|step| step.0).skip_while(|&job| job != next);
                    return Err(describe(cycle.map(|job| &jobs[job]).collect()));
                }
                Some(&next) => {
                    is_seen[next] = true;
                    path.push((next, jobs[next].reads.iter()));
                }
            }
        }
    }
    let mut ranked: Vec<_> = ranks.into_iter().zip(jobs.drain(..)).collect();
    ranked.sort_by_key(|pair| pair.0);
    jobs.extend(ranked.into_iter().map(|pair| pair.1));
    Ok(())
}

fn describe(cycle: Vec<&PluginStep>) -> Error {
    let rest: Vec<_> = cycle[1..].iter().chain(&cycle[..1]).map(|job| &*job.name).collect();
    let reads = format!("{} reads {}", cycle[0].name, rest.join(", which reads "));
    let cause = format!("a cycle, in which nothing can be computed first: {reads}");
    let error = Error::new(crate::ErrorKind::Circle, cause);
    match cycle.iter().find_map(|job| job.origin.as_ref()) {
        Some((path, line)) => error.at_line(*line).in_file(path),
        None => error,
    }
}
