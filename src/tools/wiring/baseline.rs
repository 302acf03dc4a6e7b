//! Every value in every frame of a run in which the control is not touched.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::FPS;
use super::trial::Patience;
use crate::dataref::Slot;
use crate::scene::{Parts, Scene};
use crate::sim::step::{Failure, Step};
use crate::sim::{
    Connections, Observer, Playback, RecordedRun, RunDifferences, Snapshot, StartedPlaybacks,
    Startup, Tracing,
};
use crate::{Error, Registry};

/// The frames before a control is touched. Scripts often set their switches in these.
const SETTLING_FRAMES: u32 = 40;
/// How many frames are recorded after those. No control has more than three gestures.
const FRAMES: usize = Patience::FULL.frames(3);

#[derive(Clone)]
pub(super) struct ControlRun<'a> {
    pub(super) scene: &'a Scene,
    pub(super) startup: Startup,
    /// What is done after the start, and before the control is touched.
    pub(super) setup: Vec<Step>,
    /// They have done so many steps of the setup. The runs that have more steps share them.
    started: (Arc<StartedPlaybacks>, usize),
    /// As it is at the end. A trial gets its slots, so that their numbers agree.
    registry: Arc<Registry>,
    recorded: Arc<RecordedRun>,
    /// What changes after the setup, although nothing is touched.
    pub(super) restless: HashSet<Slot>,
    /// What depends on random numbers, and what differs between two runs even so.
    pub(super) random: Arc<RunDifferences>,
    erratic: Arc<RunDifferences>,
    /// The identity of each error that comes anyway, as if it had come without end.
    errors: HashMap<String, usize>,
}

impl<'a> ControlRun<'a> {
    pub(super) fn record(
        scene: &'a Scene,
        startup: &Startup,
        sequence: &[Step],
    ) -> Result<(Self, Connections), Error> {
        let setup = [sequence, &[Step::Frames(SETTLING_FRAMES)]].concat();
        let empty = Self {
            scene,
            startup: startup.clone(),
            started: (Arc::default(), setup.len()),
            setup,
            registry: scene.registry().clone().into(),
            recorded: Arc::default(),
            restless: HashSet::new(),
            random: Arc::default(),
            erratic: Arc::default(),
            errors: HashMap::new(),
        };
        let traced = || {
            let mut playback = empty.fresh(&empty.setup, FPS, Tracing::Everything)?;
            playback.set_tracing(Tracing::Changes);
            RecordedRun::of(&mut playback, FRAMES)
                .map(|recorded| (recorded, Connections::new(&mut playback)))
        };
        // The baseline is then the second run from a checkpoint, so whatever that fails to put back counts as erratic.
        let plain = || {
            let by_other_chance = empty.fly(|playback| {
                playback.skip_random_number();
                RecordedRun::of(playback, FRAMES)
            })?;
            empty.after(&[], FRAMES).map(|run| (by_other_chance, run))
        };
        let (traced, plain) = rayon::join(traced, plain);
        let ((fresh, connections), (by_other_chance, run)) = (traced?, plain?);
        let [random, erratic] =
            [by_other_chance, fresh].map(|other| run.recorded.differences(&other).into());
        Ok((Self { random, erratic, ..run }, connections))
    }

    /// The same with more steps in its setup, and so many frames after those.
    pub(super) fn after(&self, steps: &[Step], frames: usize) -> Result<Self, Error> {
        let run = Self { setup: [&self.setup, steps].concat(), ..self.clone() };
        run.fly(|playback| {
            let mut run = run.clone();
            let settled = playback.frame();
            let recorded = RecordedRun::of(playback, frames)?;
            run.restless
                .extend(recorded.frames[settled + 1..].iter().flatten().map(|&(slot, _)| slot));
            run.errors.extend(
                playback
                    .startup
                    .log
                    .faults()
                    .iter()
                    .map(|fault| (fault.error.identity(), usize::MAX)),
            );
            Ok(Self {
                recorded: recorded.into(),
                registry: playback.scene().registry().clone().into(),
                ..run
            })
        })
    }

    /// Does `work` on a playback that has been taken through the setup.
    pub(super) fn fly<R>(
        &self,
        work: impl FnOnce(&mut Playback) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (done, further) = self.setup.split_at(self.started.1);
        self.started.0.with(
            || self.fresh(done, FPS, Tracing::Off),
            |playback| {
                playback.scene_mut().registry_mut().add_slots_of(&self.registry);
                self.perform(further, playback)?;
                work(playback)
            },
        )
    }

    /// Of all the runs so far.
    pub(super) fn line_counts(&self) -> crate::sim::LineCounts {
        self.started.0.line_counts()
    }

    /// One that compares a playback with this run, from where the setup has left it.
    pub(super) fn observer(&self, playback: &Playback, parts: &Arc<Parts>) -> Observer {
        let mut observer = Observer::new(playback, Arc::clone(parts));
        observer.expected = Snapshot::default();
        for changes in &self.recorded.frames[..=playback.frame()] {
            observer.expected.apply(changes);
        }
        // What differs before anything is touched depends on chance.
        let erratic = observer.differences(playback).into_iter().map(|(slot, _)| slot);
        observer.unrelated.extend(erratic);
        observer.ignore(&self.erratic);
        (observer.untouched, observer.random) =
            (Arc::clone(&self.recorded), Some(Arc::clone(&self.random)));
        observer.errors_before.clone_from(&self.errors);
        observer
    }

    pub(super) fn fresh(
        &self,
        steps: &[Step],
        fps: f64,
        tracing: Tracing,
    ) -> Result<Playback, Error> {
        let mut playback = Playback::fresh(self.scene, &self.startup, fps, tracing)?;
        self.perform(steps, &mut playback).map(|()| playback)
    }

    fn perform(&self, steps: &[Step], playback: &mut Playback) -> Result<(), Error> {
        for step in in_seconds(steps) {
            let unmet =
                playback.perform(&step).map_or_else(Some, |failures| failures.into_iter().next());
            if let Some(Failure { expected, actual, .. }) = unmet {
                let state = self.startup.state.name();
                return Err(Error::invalid(format!(
                    "from the state `{state}`, the step {step} expected {expected}, but got {actual}"
                )));
            }
        }
        Ok(())
    }
}

/// The same steps for any frame rate.
pub(super) fn in_seconds(steps: &[Step]) -> Vec<Step> {
    let convert = |step: &Step| match step {
        Step::Frames(frames) => Step::Seconds(f64::from(*frames) / FPS),
        other => other.clone(),
    };
    steps.iter().map(convert).collect()
}
