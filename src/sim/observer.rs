//! What an action has caused.
//!
//! An effect is a dataref that differs from what it would be without the action, and each part and
//! display that looks different for that. What it would be is known from a run in which nothing was touched, or else
//! is taken to be what it was just before.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::step::{Expectations, NamedValues, Step};
use super::{
    DisplaySnapshot, DisplayTile, NameUsage, Playback, RecordedRun, RunDifferences, ScriptFault,
    SlotChanges, Snapshot, Trace, Tracing, Value,
};
use crate::Error;
use crate::base::text::SourceLine;
use crate::dataref::{Ownership, Slot};
use crate::scene::{Control, MovedPart, Parts};

/// An error that had come so often before an action comes in each frame, and is not its doing.
const RECURRING: usize = 100;
/// An error that a handler raises comes fewer times than this after one action.
const ONCE_AN_ACTION: usize = 10;
/// The most values in one expectation. The first to change are the nearest to the control.
const MOST_EXPECTED: usize = 6;

#[derive(Debug, Clone)]
pub(crate) struct Effect {
    pub(crate) name: String,
    /// What it would be otherwise. A string has none.
    pub(crate) from: Option<f64>,
    /// Where it was farthest from that.
    pub(crate) to: Value,
    pub(crate) by: Option<SourceLine>,
    distance: f64,
    /// Its value in each frame since it began, and whether the control was pressed then.
    pub(crate) course: Vec<(f64, bool)>,
}

#[derive(Debug, Default)]
pub(crate) struct Observation {
    /// In the order in which they began. What the action changed at once comes first.
    pub(crate) effects: IndexMap<Slot, Effect>,
    pub(crate) parts: IndexMap<usize, MovedPart>,
    /// Each display that has changed, with the first few of its new texts.
    pub(crate) displays: IndexMap<String, Vec<String>>,
    pub(crate) tiles: HashSet<DisplayTile>,
    pub(crate) errors: Vec<ScriptFault>,
    /// The line that undid a change of the action's before a frame could show it.
    pub(crate) undone_by: Option<SourceLine>,
    /// The datarefs that scripts read at once, in that order.
    pub(crate) handler_reads: IndexSet<String>,
    /// Something other than the control's own part has moved.
    moves_other_part: bool,
    /// A value of the simulator's has changed, or one that no part reads and that scripts compute later.
    has_consequence: bool,
    trace: Trace,
}

impl Observation {
    /// Whether there is an effect beyond the control's own part and datarefs.
    pub(crate) fn reaches_beyond(&self) -> bool {
        self.moves_other_part || self.has_consequence || !self.displays.is_empty()
    }

    /// Those of the control, and the names of its effects.
    pub(crate) fn keys_with(&self, control: &Control) -> Vec<String> {
        control.keys().chain(self.effects.values().map(|effect| effect.name.clone())).collect()
    }

    /// What the scripts were seen to do meanwhile.
    pub(crate) fn take_trace(&mut self) -> Trace {
        let changed_by = std::mem::take(&mut self.trace.changed_by);
        std::mem::replace(&mut self.trace, Trace { changed_by, ..Trace::default() })
    }
}

/// What the latest frame has shown.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Activity {
    Quiet,
    /// An effect is still on its way.
    Changing,
    /// It is one that a part reads, and no part has moved yet.
    Creeping,
    New,
}

#[derive(Default)]
pub(crate) struct Observer {
    pub(crate) seen: Observation,
    parts: Arc<Parts>,
    /// A run in which nothing is touched, if there is one.
    pub(crate) untouched: Arc<RecordedRun>,
    /// What depends on random numbers. It is unrelated once the action has led to other ones, which is by no design.
    pub(crate) random: Option<Arc<RunDifferences>>,
    /// What each value would be without the action.
    pub(crate) expected: Snapshot,
    /// What changes by itself. It counts only if the action changes it at once.
    pub(crate) unrelated: HashSet<Slot>,
    /// The tiles that change by themselves, or by chance.
    pub(crate) unrelated_tiles: HashSet<DisplayTile>,
    /// What the action operates.
    pub(crate) control: Option<Control>,
    direct: IndexSet<Slot>,
    /// Each effect's expected and actual value in the latest frame.
    latest: HashMap<Slot, [f64; 2]>,
    /// How often each error had come before, by its identity.
    pub(crate) errors_before: HashMap<String, usize>,
}

impl Observer {
    pub(crate) fn new(playback: &Playback, parts: Arc<Parts>) -> Self {
        let world = &playback.world;
        let registry = playback.scene().registry();
        let errors = world.log.errors().into_iter();
        Self {
            parts,
            expected: Snapshot::of(registry),
            unrelated: world.simulator.clocks.iter().flatten().copied().collect(),
            errors_before: errors.map(|fault| (fault.error.identity(), fault.count)).collect(),
            ..Self::default()
        }
    }

    /// Returns what the action has changed at once, other than through a script.
    pub(crate) fn act(
        &mut self,
        playback: &mut Playback,
        action: impl FnOnce(&mut Playback),
    ) -> Vec<Slot> {
        self.seen.trace.merge(playback.take_trace());
        let before = Snapshot::of(playback.scene().registry());
        // Handlers run at once, so only here are their reads seen.
        playback.set_tracing(Tracing::Everything);
        action(playback);
        playback.set_tracing(Tracing::Changes);
        let trace = playback.take_trace();
        let mut changed = Vec::from_iter(
            before.changes(playback.scene().registry()).iter().map(|change| change.0),
        );
        changed.retain(|&slot| !playback.is_idle(slot));
        self.direct.extend(changed.iter().chain(trace.changed_by.keys()));
        changed.retain(|slot| !trace.changed_by.contains_key(slot));
        for (name, uses) in &trace.names {
            if uses.iter().any(|(usage, ..)| *usage == NameUsage::Read) {
                self.seen.handler_reads.insert(name.clone());
            }
        }
        self.seen.trace.merge(trace);
        changed
    }

    /// Runs the next frame, and looks at it.
    pub(crate) fn next_frame(&mut self, playback: &mut Playback) -> Result<Activity, Error> {
        playback.next_frame()?;
        if let Some(changes) = self.untouched.frames.get(playback.frame()) {
            self.expected.apply(changes);
        }
        let random_state = self.untouched.random_states.get(&playback.frame());
        if let Some(random) =
            self.random.take_if(|_| random_state != Some(&playback.world.scripts.random_state()))
        {
            self.ignore(&random);
        }
        let activity = self.look(playback);
        // Making the list takes long, and one change tells enough.
        let is_key_on_panel = self
            .control
            .as_ref()
            .is_some_and(|control| control.is_instrument() && control.fires_commands());
        // Such a key would look pressed even if it were dead.
        let shows_own_key = is_key_on_panel && playback.is_pressed();
        let is_new =
            self.seen.displays.is_empty() && !shows_own_key && self.displays_differ(playback);
        Ok(if is_new { Activity::New } else { activity })
    }

    pub(crate) fn ignore(&mut self, RunDifferences { slots, tiles }: &RunDifferences) {
        self.unrelated.extend(slots);
        self.unrelated_tiles.extend(tiles.iter().cloned());
    }

    /// It is false if the untouched run was not drawn after this frame.
    pub(crate) fn displays_differ(&mut self, playback: &Playback) -> bool {
        let untouched = Arc::clone(&self.untouched);
        untouched.displays.get(&playback.frame()).is_some_and(|expected| {
            self.look_at_displays(&DisplaySnapshot::of(&playback.scene().displays()), expected)
        })
    }

    /// Notes how the displays differ from what they would be without the action. Returns whether they do.
    pub(crate) fn look_at_displays(
        &mut self,
        now: &DisplaySnapshot,
        expected: &DisplaySnapshot,
    ) -> bool {
        let mut tiles = now.changed_tiles(expected);
        tiles.retain(|tile| !self.unrelated_tiles.contains(tile));
        for name in IndexSet::<_>::from_iter(tiles.iter().map(|(name, _)| name)) {
            let texts = now.new_texts(name, expected).into_iter().take(MOST_EXPECTED);
            self.seen.displays.insert(name.clone(), texts.collect());
        }
        self.seen.tiles.extend(tiles.iter().cloned());
        !tiles.is_empty()
    }

    /// The datarefs that are not as they would be without the action.
    pub(crate) fn differences(&self, playback: &Playback) -> SlotChanges {
        let mut differences = self.expected.changes(playback.scene().registry());
        differences.retain(|(slot, _)| {
            let is_idle = playback.is_idle(*slot) && !self.seen.trace.changed_by.contains_key(slot);
            self.direct.contains(slot) || !is_idle && !self.unrelated.contains(slot)
        });
        differences
    }

    /// Notes what differs after a frame.
    pub(crate) fn look(&mut self, playback: &mut Playback) -> Activity {
        self.seen.trace.merge(playback.take_trace());
        let known = self.seen.effects.len() + self.seen.parts.len();
        let mut activity = Activity::Quiet;
        let earlier = std::mem::take(&mut self.latest);
        for (slot, value) in self.differences(playback) {
            let values = [self.expected.get(slot), value];
            self.latest.insert(slot, values);
            if earlier.get(&slot) != Some(&values) {
                self.add_effect(slot, values, playback);
                let is_creeping = self.parts.reads(slot) && self.seen.parts.is_empty();
                if is_creeping || activity == Activity::Quiet {
                    activity = if is_creeping { Activity::Creeping } else { Activity::Changing };
                }
            }
        }
        let mut has_consequence = false;
        for (slot, effect) in &mut self.seen.effects {
            effect.course.push((playback.scene().registry().get(*slot), playback.is_pressed()));
            has_consequence |= !self.direct.contains(slot) && !self.parts.reads(*slot);
        }
        self.seen.has_consequence |= has_consequence;
        let mut undone = self.direct.iter().filter(|&slot| !self.seen.effects.contains_key(slot));
        self.seen.undone_by =
            undone.find_map(|slot| Some(self.seen.trace.changed_by.get(slot)?.0.clone()));
        self.seen.errors = playback.world.log.errors();
        self.seen
            .errors
            .retain(|fault| has_caused(self.errors_before.get(&fault.error.identity()), fault));
        if self.seen.effects.len() + self.seen.parts.len() == known {
            return activity;
        }
        self.seen.effects.sort_by_key(|slot, _| !self.direct.contains(slot));
        Activity::New
    }

    fn add_effect(&mut self, slot: Slot, [from, value]: [f64; 2], playback: &Playback) {
        let registry = playback.scene().registry();
        let seen = &mut self.seen;
        let effect = seen.effects.entry(slot).or_insert_with(|| {
            let owner = playback.world.ownership(&registry.name(slot));
            seen.has_consequence |=
                matches!(owner, Some(Ownership::Simulator | Ownership::Presumed));
            let by = seen.trace.changed_by.get(&slot).map(|(line, _)| line.clone());
            Effect {
                name: registry.name(slot),
                from: None,
                to: 0.0.into(),
                by,
                distance: 0.0,
                course: Vec::new(),
            }
        });
        if registry.bytes(&effect.name).is_some() {
            effect.to = playback.read(&effect.name);
            return;
        }
        if (value - from).abs() > effect.distance {
            (effect.from, effect.to, effect.distance) =
                (Some(from), value.into(), (value - from).abs());
        }
        for part in
            self.parts.moved(slot, [&|slot| self.expected.get(slot), &|slot| registry.get(slot)])
        {
            let is_own = self.control.as_ref().is_some_and(|control| {
                self.parts.is_own(
                    control,
                    &part,
                    control.names().iter().any(|name| registry.find(name) == Some(slot)),
                )
            });
            seen.moves_other_part |= !is_own;
            let known = seen.parts.entry(part.id).or_insert_with(|| part.clone());
            known.amount = known.amount.max(part.amount);
        }
    }

    /// Does a step, and lets frames pass while `keeps_waiting`, which is told of the latest. Returns
    /// steps that repeat this, and that expect the effects whose slots are not `restless`.
    pub(crate) fn rehearse(
        &mut self,
        playback: &mut Playback,
        mut step: Step,
        restless: &HashSet<Slot>,
        mut keeps_waiting: impl FnMut(&Observation, Activity) -> bool,
    ) -> Result<Vec<Step>, Error> {
        let mut begun = Ok(());
        self.act(playback, |playback| begun = playback.begin(&step));
        begun.map_err(|failure| Error::invalid(failure.actual))?;
        let mut held = NamedValues::default();
        for _ in 0..step.frames(playback) {
            self.next_frame(playback)?;
            held = self.steady_values(playback, restless);
        }
        self.act(playback, |playback| playback.end(&step));
        let mut frames = 1;
        loop {
            let activity = self.next_frame(playback)?;
            if !keeps_waiting(&self.seen, activity) {
                break;
            }
            frames += 1;
        }
        let mut after = self.steady_values(playback, restless);
        if let Step::Operate { while_held, .. } | Step::OperatePanel { while_held, .. } = &mut step
        {
            // What stays after the release is tested there.
            held.0.retain(|value| !after.0.contains(value));
            *while_held = NamedValues(held.0.into_iter().take(MOST_EXPECTED).collect());
        }
        after.0.truncate(MOST_EXPECTED);
        let expectation = (!after.0.is_empty()).then_some(Step::Expect(after));
        let shown = self.lasting_text(playback).map(Step::Shows);
        Ok([step, Step::Frames(frames)].into_iter().chain(expectation).chain(shown).collect())
    }

    /// A new text that a display still shows.
    fn lasting_text(&self, playback: &Playback) -> Option<String> {
        self.seen.displays.values().flatten().next()?;
        let now = DisplaySnapshot::of(&playback.scene().displays());
        let mut displays = self.seen.displays.iter();
        displays.find_map(|(name, texts)| texts.iter().find(|text| now.shows(name, text))).cloned()
    }

    fn steady_values(&self, playback: &Playback, restless: &HashSet<Slot>) -> Expectations {
        let steady = self.seen.effects.iter().filter(|(slot, _)| !restless.contains(slot));
        let values = steady.map(|(_, effect)| match playback.read(&effect.name) {
            Value::Number(number) if number.abs() < 1e9 => {
                (&*effect.name, ((number * 1e5).round() / 1e5).into())
            }
            value => (&*effect.name, value),
        });
        values.collect()
    }
}

impl Playback {
    /// Whether the stand-in simulator keeps a value in step for nobody.
    fn is_idle(&self, slot: Slot) -> bool {
        self.world.simulator.is_idle(self.scene().registry(), slot)
    }
}

/// Whether an error is the action's, if it had come so often `before` it.
fn has_caused(before: Option<&usize>, fault: &ScriptFault) -> bool {
    let Some(&before) = before else { return true };
    before < RECURRING && (1..ONCE_AN_ACTION).contains(&(fault.count - before))
}
