//! A rig's states, of which one plays at a time, and the transitions that fade from one to another.

use serde::{Deserialize, Serialize};

use super::layers::RigLayer;
use super::path::RigPath;
use super::value::TriggerWatch;
use super::{RigReader, SpannedName};
use crate::base::spelling;
use crate::formats::toml_file::{Amount, OneOrList, Spanned};
use crate::formats::trigger::Trigger;
use crate::skeleton::{MixError, Mixer};
use crate::{Error, Registry};

/// `[[transition]]`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct TransitionTable {
    from: Option<Spanned<OneOrList<String>>>,
    to: SpannedName,
    on: Option<Trigger>,
    when: Option<OneOrList<Trigger>>,
    unless: Option<OneOrList<Trigger>>,
    #[serde(default)]
    at_end: bool,
    after: Option<Amount>,
    walking: Option<bool>,
    at_point: Option<usize>,
    fade: Option<Amount>,
}

/// The state that a rig is in.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlayingState<'a> {
    /// As the rig's file has it.
    pub name: &'a str,
    /// Its place among the file's states, from 1.
    pub number: usize,
    /// The time at which it began, in seconds.
    pub since: f64,
    /// The state before it, unless it is the first to play.
    pub from: Option<&'a str>,
    /// The conditions of the transition that led to it, in words, with the line of that.
    pub reason: &'a str,
}

#[derive(Debug, Clone)]
struct Transition {
    /// If it is empty, every state.
    from: Vec<usize>,
    to: usize,
    on: Option<TriggerWatch>,
    /// `on` has fired, and the transition waits for a clip's end or for a fade.
    is_armed: bool,
    /// Each with whether it must be on.
    conditions: Vec<(TriggerWatch, bool)>,
    at_end: bool,
    after: f64,
    walking: Option<bool>,
    at_point: Option<usize>,
    fade: Option<f64>,
    reason: String,
}

/// Its states are given to it as layers.
#[derive(Debug, Clone, Default)]
pub(super) struct StateMachine {
    transitions: Vec<Transition>,
    current: usize,
    since: f64,
    /// The last state, and the transition from it.
    cause: Option<(usize, usize)>,
    /// Of the present state's clip at the last step.
    phase: Option<f64>,
}

impl TransitionTable {
    fn reason(&self) -> Vec<String> {
        let mut words = Vec::from_iter(self.on.iter().map(Trigger::to_string));
        words.extend(self.when.iter().flat_map(OneOrList::as_slice).map(Trigger::to_string));
        words.extend(
            self.unless
                .iter()
                .flat_map(OneOrList::as_slice)
                .map(|trigger| trigger.to_string().replacen(" is ", " is not ", 1)),
        );
        words.extend(self.at_end.then(|| "the clip has ended".into()));
        words.extend(self.after.map(|seconds| format!("{} s have passed", seconds.0)));
        words.extend(self.walking.map(|walks| if walks { "it walks" } else { "it stands" }.into()));
        words.extend(self.at_point.map(|point| format!("it stands at point {point}")));
        words
    }

    fn read(
        self,
        states: &[RigLayer],
        points: usize,
        reader: &mut RigReader<'_>,
    ) -> Result<Transition, Error> {
        let toml = reader.toml;
        let words = self.reason();
        let find =
            |name: &str| spelling::find("state", name, states.iter().map(|state| &*state.name));
        let mut from = Vec::new();
        if let Some(names) = &self.from {
            for name in names.get_ref().as_slice() {
                from.push(find(name).map_err(|error| toml.blame(names, error))?);
            }
        }
        let to = find(self.to.get_ref()).map_err(|error| toml.blame(&self.to, error))?;
        let flaws = [
            (
                words.is_empty(),
                "a transition needs `on`, `when`, `unless`, `at_end`, `after`, `walking` or `at_point`",
            ),
            (from.contains(&to), "a transition cannot lead to the state that it comes from"),
            (
                points == 0 && (self.walking.is_some() || self.at_point.is_some()),
                "`walking` and `at_point` need a [path]",
            ),
            (
                self.at_point.is_some_and(|point| !(1..=points).contains(&point)),
                "the path has no such point; they count from 1",
            ),
        ];
        if let Some((_, cause)) = flaws.into_iter().find(|&(is_met, _)| is_met) {
            return Err(toml.blame(&self.to, cause));
        }
        let mut conditions = Vec::new();
        for (triggers, must_hold) in [(self.when, true), (self.unless, false)] {
            for trigger in triggers.iter().flat_map(OneOrList::as_slice).cloned() {
                conditions.push((TriggerWatch::new(trigger, &mut reader.inputs), must_hold));
            }
        }
        Ok(Transition {
            on: self.on.map(|trigger| TriggerWatch::new(trigger, &mut reader.inputs)),
            is_armed: false,
            at_end: self.at_end,
            after: Amount::or(self.after, 0.0),
            walking: self.walking,
            at_point: self.at_point,
            fade: self.fade.map(|fade| fade.0),
            reason: format!("{} (line {})", words.join(", and "), toml.line(self.to.span().start)),
            from,
            to,
            conditions,
        })
    }
}

impl Transition {
    /// Whether all holds but the conditions of time, for which a press waits.
    fn is_wanted(&mut self, current: usize, path: Option<&RigPath>) -> bool {
        let has_fired = self.on.as_mut().is_none_or(TriggerWatch::take);
        self.is_armed = (self.is_armed || has_fired)
            && self.to != current
            && (self.from.is_empty() || self.from.contains(&current))
            && self.conditions.iter().all(|(watch, must_hold)| watch.holds == *must_hold)
            && path.is_none_or(|path| {
                self.walking.is_none_or(|walks| walks == (path.speed() > 0.0))
                    && self.at_point.is_none_or(|point| path.is_at(point))
            });
        self.is_armed
    }
}

impl StateMachine {
    pub(super) fn read(
        tables: Vec<TransitionTable>,
        states: &[RigLayer],
        path: Option<&RigPath>,
        reader: &mut RigReader<'_>,
    ) -> Result<Self, Error> {
        let points = path.map_or(0, RigPath::point_count);
        let transitions = tables.into_iter().map(|table| table.read(states, points, reader));
        Ok(Self { transitions: transitions.collect::<Result<_, _>>()?, ..Self::default() })
    }

    pub(super) fn playing<'a>(&'a self, states: &'a [RigLayer]) -> Option<PlayingState<'a>> {
        Some(PlayingState {
            name: &states.get(self.current)?.name,
            number: self.current + 1,
            since: self.since,
            from: self.cause.map(|(from, _)| &*states[from].name),
            reason: self
                .cause
                .map_or("it is the first state", |(_, by)| &self.transitions[by].reason),
        })
    }

    pub(super) fn look(&mut self, registry: &Registry) {
        for Transition { on, conditions, .. } in &mut self.transitions {
            for watch in conditions.iter_mut().map(|(watch, _)| watch).chain(on) {
                watch.look(registry);
            }
        }
    }

    /// Takes the first transition whose conditions hold, and returns whether there was one.
    pub(super) fn step(
        &mut self,
        states: &mut [RigLayer],
        mixer: &mut Mixer,
        path: Option<&RigPath>,
        time: f64,
    ) -> Result<bool, MixError> {
        let Some(state) = states.get(self.current) else { return Ok(false) };
        let layer = mixer.layer(state.id)?;
        let phase = std::mem::replace(&mut self.phase, layer.is_active().then(|| layer.phase()));
        let has_looped = phase.is_some_and(|before| (before - layer.phase()).abs() > 0.5);
        let has_ended = layer.is_active() && layer.is_finished() || has_looped;
        let mut chosen = None;
        for (number, transition) in self.transitions.iter_mut().enumerate() {
            // Rewinding a clip that can still be seen would be a jump.
            let next = mixer.layer(states[transition.to].id)?;
            let is_due = (has_ended || !transition.at_end)
                && time - self.since >= transition.after - 1e-6
                && !(next.is_active() && next.is_finished());
            if transition.is_wanted(self.current, path) && is_due {
                chosen.get_or_insert(number);
            }
        }
        let Some(number) = chosen else { return Ok(false) };
        let Transition { to, fade, .. } = self.transitions[number];
        let seconds = fade.unwrap_or(mixer.layer(states[to].id)?.default_fade());
        for (place, state) in states.iter_mut().enumerate() {
            state.fade_within(place == to, seconds, mixer)?;
        }
        for transition in &mut self.transitions {
            transition.is_armed = false;
        }
        (self.cause, self.current, self.since, self.phase) =
            (Some((self.current, number)), to, time, None);
        Ok(true)
    }
}
