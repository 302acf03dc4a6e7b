//! A test's steps, with each `do` replaced by the steps of its sequence.

use indexmap::IndexMap;

use crate::Error;
use crate::base::spelling;
use crate::base::text::quote;
use crate::formats::toml_file::{Spanned, Toml};
use crate::sim::Playback;
use crate::sim::step::{Failure, Step};

/// The most frames of one test, and the most steps.
const MOST_FRAMES: usize = 1_000_000;
const DEEPEST: usize = 100;

pub(super) type Sequences = IndexMap<String, Vec<Spanned<Step>>>;

/// A step, with the sequence that the test itself names if it comes from one.
pub(super) type PlannedStep<'a> = (&'a Spanned<Step>, Option<&'a str>);

struct Planner<'a, 'text> {
    toml: &'a Toml<'text>,
    sequences: &'a Sequences,
    /// The sequences that are under way, outermost first.
    open: Vec<&'a str>,
    visited: usize,
    planned: Vec<PlannedStep<'a>>,
}

pub(super) fn plan<'a>(
    toml: &'a Toml<'_>,
    sequences: &'a Sequences,
    steps: &'a [Spanned<Step>],
) -> Result<Vec<PlannedStep<'a>>, Error> {
    let mut planner =
        Planner { toml, sequences, open: Vec::new(), visited: 0, planned: Vec::new() };
    planner.add(steps)?;
    Ok(planner.planned)
}

impl<'a> Planner<'a, '_> {
    fn add(&mut self, steps: &'a [Spanned<Step>]) -> Result<(), Error> {
        for step in steps {
            self.visited += 1;
            if self.visited > MOST_FRAMES || self.open.len() > DEEPEST {
                let limits = format!(
                    "a test has at most {MOST_FRAMES} steps, in sequences at most {DEEPEST} deep"
                );
                return Err(self.toml.blame(step, limits));
            }
            let Step::Do(name) = step.get_ref() else {
                self.planned.push((step, self.open.first().copied()));
                continue;
            };
            if self.open.contains(&name.as_str()) {
                return Err(self
                    .toml
                    .blame(step, format!("the sequence {} would do itself", quote(name))));
            }
            let names = self.sequences.keys().map(String::as_str);
            let place = self
                .sequences
                .get_index_of(name)
                .map_or_else(|| spelling::find("sequence", name, names), Ok);
            let place = place.map_err(|error| self.toml.blame(step, error))?;
            self.open.push(name);
            self.add(&self.sequences[place])?;
            self.open.pop();
        }
        Ok(())
    }
}

/// An error stops the test, as does a wait that runs out.
pub(super) fn perform(
    steps: &[PlannedStep<'_>],
    playback: &mut Playback,
    failures: &mut Vec<Failure>,
) -> Result<(), Failure> {
    let mut frames = 0_usize;
    for (step, _) in steps {
        frames = frames.saturating_add(step.get_ref().frames(playback));
        if frames > MOST_FRAMES {
            let expected = format!("at most {MOST_FRAMES} frames in a test");
            return Err(Failure::new(step, expected, frames.to_string()));
        }
    }
    for (step, sequence) in steps {
        let in_step = |mut failure: Failure| {
            failure.offset = failure.offset.max(step.span().start);
            failure
                .expected
                .extend(sequence.map(|name| format!(", in the sequence {}", quote(name))));
            failure
        };
        let mut unmet = Vec::from_iter(
            playback.perform(step.get_ref()).map_err(in_step)?.into_iter().map(in_step),
        );
        let last = unmet.pop_if(|_| matches!(step.get_ref(), Step::Until { .. }));
        failures.append(&mut unmet);
        last.map_or(Ok(()), Err)?;
    }
    Ok(())
}
