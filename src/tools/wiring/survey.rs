//! Tries each control, and then in other conditions those that did nothing.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::baseline::ControlRun;
use super::late::{self, IdleControl};
use super::setup::SetupFinder;
use super::trial::{self, Patience, Tried};
use super::{FPS, Report, TrialProgress};
use crate::Error;
use crate::base::text::quote;
use crate::project::State;
use crate::scene::{Control, Parts, Scene};
use crate::sim::Startup;
use crate::sim::step::Step;

/// How many other controls may have to be operated first.
const LONGEST_SETUP: usize = 3;

pub(super) struct Survey<'a> {
    controls: &'a [Control],
    pub(super) parts: Arc<Parts>,
    /// One for each state that has been tried.
    pub(super) baselines: Vec<ControlRun<'a>>,
    /// For each control, the try that tells most.
    pub(super) tries: Vec<Tried>,
    /// It has no controls yet, but knows what the scripts were seen to do.
    pub(super) report: Report,
    progress: TrialProgress<'a>,
}

impl<'a> Survey<'a> {
    /// Tries every control in the first state, and those that do nothing in the others and after other controls.
    pub(super) fn whole(
        scene: &'a Scene,
        controls: &'a [Control],
        (startup, states): (&Startup, &[State]),
        sequence: &[Step],
        progress: TrialProgress<'a>,
    ) -> Result<Self, Error> {
        let startup = Startup { state: states[0], ..startup.clone() };
        let mut survey = Self::start(scene, controls, &startup, sequence, progress)?;
        for &state in &states[1..] {
            survey.try_again(state)?;
        }
        survey.try_setups().map(|()| survey)
    }

    pub(super) fn start(
        scene: &'a Scene,
        controls: &'a [Control],
        startup: &Startup,
        sequence: &[Step],
        progress: TrialProgress<'a>,
    ) -> Result<Self, Error> {
        let (baseline, connections) = ControlRun::record(scene, startup, sequence)?;
        let report = Report::new(connections, Patience::FULL.quiet as f64 / FPS);
        let mut survey = Self {
            controls,
            parts: Arc::new(Parts::new(scene)),
            baselines: vec![baseline],
            tries: Vec::new(),
            report,
            progress,
        };
        survey.tries = survey.try_each(&Vec::from_iter(0..controls.len()))?;
        Ok(survey)
    }

    /// In the latest state.
    fn try_each(&mut self, indices: &[usize]) -> Result<Vec<Tried>, Error> {
        let baseline = &self.baselines[self.baselines.len() - 1];
        let operate = |index: usize, patience| {
            trial::operate(baseline, &self.controls[index], &self.parts, patience)
        };
        let mut tries = self.in_parallel(baseline.startup.state.name(), indices, |&index| {
            operate(index, Patience::FIRST)
        })?;
        for tried in &mut tries {
            self.report.connections.trace.merge(tried.seen.take_trace());
        }

        let mut idle = Vec::new();
        for (place, tried) in tries.iter().enumerate() {
            let control = &self.controls[indices[place]];
            if self.is_open(control, tried) {
                idle.push(IdleControl { index: place, control, tried });
            }
        }
        let groups = late::groups(&idle, &self.report.connections);
        let late = self.in_parallel("with a longer wait", &groups, |group| {
            let suspects = late::suspects(group, baseline, &self.parts)?.into_iter();
            suspects
                .map(|place| Ok((place, operate(indices[place], Patience::FULL)?)))
                .collect::<Result<Vec<_>, _>>()
        })?;
        for (place, mut tried) in late.into_iter().flatten() {
            self.report.connections.trace.merge(tried.seen.take_trace());
            if tried.worth() > tries[place].worth() {
                tries[place] = tried;
            }
        }
        Ok(tries)
    }

    fn in_parallel<T: Sync, R: Send>(
        &self,
        stage: &'static str,
        items: &[T],
        work: impl Fn(&T) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let results = items.par_iter().with_max_len(1).map(|item| {
            let result = work(item);
            (self.progress)(stage, items.len());
            result
        });
        results.collect()
    }

    /// Whether a control might do more later, or in other conditions.
    fn is_open(&self, control: &Control, tried: &Tried) -> bool {
        !tried.is_decided()
            && self.report.may_act(control)
            && !self.report.is_dead_end(control, &tried.seen)
    }

    fn undecided(&self) -> Vec<usize> {
        (0..self.controls.len())
            .filter(|&index| self.is_open(&self.controls[index], &self.tries[index]))
            .collect()
    }

    fn try_again(&mut self, state: State) -> Result<(), Error> {
        let undecided = self.undecided();
        let first = &self.baselines[0];
        if undecided.is_empty() {
            return Ok(());
        }
        let (baseline, connections) =
            ControlRun::record(first.scene, &Startup { state, ..first.startup.clone() }, &[])?;
        self.report.connections.merge(connections);
        self.baselines.push(baseline);
        for (tried, index) in self.try_each(&undecided)?.into_iter().zip(undecided) {
            if tried.worth() > self.tries[index].worth() {
                self.tries[index] = tried;
            }
        }
        Ok(())
    }

    /// Operates one control, and then each of some others by itself. Returns those that now do more.
    fn try_after(&self, first: usize, others: &[usize]) -> Result<Vec<(usize, Tried)>, Error> {
        let Tried { state, action: Some(action), delay, circumstances, .. } = &self.tries[first]
        else {
            return Ok(Vec::new());
        };
        let setup =
            [&circumstances.after[..], &[action.clone(), Step::Frames(*delay as u32 + 2)]].concat();
        // A switch or a guard moves in any state, but what it serves may need power.
        let states = [*state, State::Flying];
        let mut better = Vec::new();
        let mut others = others.to_vec();
        for baseline in
            self.baselines.iter().filter(|baseline| states.contains(&baseline.startup.state))
        {
            let Some(gestures) = others.iter().map(|&index| self.tries[index].gestures).max()
            else {
                break;
            };
            let baseline = baseline.after(&setup, Patience::SHORT.frames(gestures))?;
            for index in std::mem::take(&mut others) {
                let mut tried =
                    trial::operate(&baseline, &self.controls[index], &self.parts, Patience::SHORT)?;
                others.extend(self.is_open(&self.controls[index], &tried).then_some(index));
                if tried.worth() > self.tries[index].worth() {
                    tried.circumstances.after.clone_from(&setup);
                    better.push((index, tried));
                }
            }
        }
        Ok(better)
    }

    /// Tries each undecided control after the `fresh` ones that may let it act. Returns the tries that tell more, each
    /// with the first control and the second. The most promising first control comes first.
    fn try_pairs(&self, is_fresh: &[bool]) -> Result<Vec<(usize, usize, Tried)>, Error> {
        let finder = SetupFinder::new(self.controls, &self.tries, &self.report.connections);
        let (mut followers, mut ranks) = (BTreeMap::<_, Vec<_>>::new(), HashMap::new());
        for index in self.undecided() {
            for (rank, first) in finder.candidates(index).into_iter().enumerate() {
                if is_fresh[first] {
                    followers.entry(first).or_default().push(index);
                    ranks.insert((first, index), rank);
                }
            }
        }
        let followers = Vec::from_iter(followers);
        let results = self.in_parallel("after other controls", &followers, |(first, others)| {
            self.try_after(*first, others)
        })?;
        let mut better = Vec::new();
        for ((first, _), found) in followers.iter().zip(results) {
            better.extend(found.into_iter().map(|(index, tried)| (*first, index, tried)));
        }
        better.sort_by_key(|(first, index, _)| ranks[&(*first, *index)]);
        Ok(better)
    }

    /// A control that acts only after another may itself be what a third needs, so this goes in rounds.
    fn try_setups(&mut self) -> Result<(), Error> {
        let mut is_fresh = vec![true; self.controls.len()];
        for _ in 0..LONGEST_SETUP {
            let better = self.try_pairs(&is_fresh)?;
            is_fresh.fill(false);
            for (first, index, mut tried) in better {
                self.report.connections.trace.merge(tried.seen.take_trace());
                // A switch has no effect just because a guard or an opposite button can take it back.
                let known = [first, index].map(|control| &self.tries[control].seen.effects);
                let is_new = |slot| known.iter().all(|effects| !effects.contains_key(slot));
                if tried.seen.effects.keys().any(is_new) || !tried.seen.displays.is_empty() {
                    let label = self.baselines[0].scene.label(&self.controls[index]).text;
                    self.tries[first].circumstances.enables.get_or_insert(quote(&label));
                }
                if tried.worth() > self.tries[index].worth() {
                    tried.circumstances.enables = self.tries[index].circumstances.enables.take();
                    (self.tries[index], is_fresh[index]) = (tried, true);
                }
            }
        }
        Ok(())
    }
}
