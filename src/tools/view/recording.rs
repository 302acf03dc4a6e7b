//! What somebody did to an aircraft by hand, saved as a step test.
//!
//! A person waits as long as they like, and a drag has many stops. So the expected values are not
//! those that the person saw. The steps are done again from a fresh start, exactly as the test will
//! do them, beside a run in which nothing is touched.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use crate::Error;
use crate::base::{file, text};
use crate::dataref::Slot;
use crate::formats::toml_file::Toml;
use crate::obj8::SourceText;
use crate::project::gate::{Fence, Gate, OutputKind};
use crate::scene::Scene;
use crate::scene::panel::{DisplayList, Displays};
use crate::sim::step::{Failure, NamedValues, Step};
use crate::sim::{Gesture, Observer, Playback, Snapshot, Startup, Tracing, USUAL_FPS as FPS};
use crate::tools::pose_test;
use crate::tools::wiring::test_file;

/// A wait or a hold is rounded up to so many frames, which are 0.05 seconds.
const GRAIN: usize = 3;
/// A longer wait is cut to so many seconds.
const LONGEST_WAIT: f64 = 5.0;
/// The oldest steps are forgotten beyond so many.
const MOST_STEPS: usize = 200;

#[derive(Debug, Clone, Default)]
pub(super) struct Recording {
    /// Each with the times at which it began and ended.
    steps: Vec<(Step, [f64; 2])>,
    /// How often it has changed.
    pub(super) revision: u64,
}

/// The notches of a wheel in one direction, and the stops of a slider, become one step.
fn merge(earlier: &mut Step, later: &Step) -> bool {
    match (earlier, later) {
        (
            Step::Operate { label, gesture: Gesture::Wheel(sum), .. },
            Step::Operate { label: other, gesture: Gesture::Wheel(notches), .. },
        ) if label == other && sum.signum() == notches.signum() && sum.abs() < 900 => {
            *sum += notches
        }
        (Step::Write(earlier), Step::Write(later)) if earlier.0[0].0 == later.0[0].0 => {
            earlier.clone_from(later)
        }
        _ => return false,
    }
    true
}

impl Recording {
    pub(super) fn add(&mut self, step: Step, during: [f64; 2]) {
        self.revision += 1;
        if let Some((last, times)) = self.steps.last_mut()
            && during[0] - times[1] < 1.0
            && merge(last, &step)
        {
            *times = during;
            return;
        }
        if self.steps.len() == MOST_STEPS {
            self.steps.remove(0);
        }
        self.steps.push((step, during));
    }

    /// A few words for each step.
    pub(super) fn describe(&self) -> Vec<String> {
        self.steps.iter().filter_map(|(step, _)| step.in_words()).collect()
    }

    /// Adds a test to the file at `path`, which is made if need be. `scene` has not been started,
    /// `held` are the values that override the aircraft's own, and `end` is the time now.
    pub(super) fn save(
        &self,
        name: &str,
        (scene, startup, held): (&Scene, &Startup, &[(String, f64)]),
        end: f64,
        path: &Path,
    ) -> Result<(), Error> {
        let mut scene = scene.clone();
        for (name, value) in held {
            scene.set(name, *value);
        }
        let mut playback = Playback::fresh(&scene, startup, FPS, Tracing::Off)?;
        let mut untouched = Playback::fresh(&scene, startup, FPS, Tracing::Off)?;
        let first = frames(self.steps.first().map_or(0.0, |(_, during)| during[0].min(2.0)));
        playback.pass(first)?;
        untouched.pass(first)?;
        let mut steps = vec![Step::Frames(first as u32)];
        for (index, (step, during)) in self.steps.iter().enumerate() {
            let mut wait = frames(match self.steps.get(index + 1) {
                Some((Step::End(_), next)) => next[0] - during[1],
                next => (next.map_or(end, |(_, next)| next[0]) - during[1]).min(LONGEST_WAIT),
            });
            let restless = restless(&mut untouched, step.frames(&playback) + wait, &mut playback)?;
            let mut observer = Observer::new(&playback, Arc::default());
            let shown_before = playback.scene().displays();
            let rehearsed = observer.rehearse(&mut playback, step.clone(), &restless, |_, _| {
                wait -= 1;
                wait > 0
            });
            let advice = "; press Rewind, and operate the cockpit again";
            steps.extend(rehearsed.map_err(|error| error.followed_by(advice))?);
            steps.extend(
                new_text(&mut playback, [shown_before, untouched.scene().displays()])
                    .map(Step::Shows),
            );
        }
        if !steps.iter().any(Step::expects) {
            return Err(Error::invalid(
                "these steps change no dataref and no text, so a test would have nothing to expect",
            ));
        }

        let standing = untouched.startup.log.errors();
        let standing = HashSet::<_>::from_iter(standing.iter().map(|fault| fault.error.identity()));
        for fault in playback.startup.log.errors() {
            if !standing.contains(&fault.error.identity()) {
                return Err(Error::invalid(format!(
                    "these steps make a script fail: {}",
                    fault.error
                )));
            }
        }
        let mut keys = String::new();
        if !held.is_empty() {
            keys += &format!(
                "set = {}\n",
                <NamedValues>::from_iter(
                    held.iter().map(|(name, value)| (&**name, (*value).into()))
                )
            );
        }
        if !standing.is_empty() {
            keys += test_file::ALLOW_ERRORS;
        }
        append(&test_file::test(name, startup.state, &keys, &steps), &scene, startup, path)
    }
}

/// Lets frames pass in the untouched run, and gives what changes there as slots of the `other` run.
fn restless(
    untouched: &mut Playback,
    frames: usize,
    other: &mut Playback,
) -> Result<HashSet<Slot>, Error> {
    let mut values = Snapshot::of(untouched.scene().registry());
    let mut changed = HashSet::new();
    for _ in 0..frames {
        untouched.next_frame()?;
        changed
            .extend(values.follow(untouched.scene().registry()).into_iter().map(|(slot, _)| slot));
    }
    let names = changed.into_iter().map(|slot| untouched.scene().registry().name(slot));
    Ok(names.map(|name| other.scene_mut().registry_mut().supplied_slot(&name)).collect())
}

/// A text that has stood on a display since scripts last drew, and is on none of the `others`.
fn new_text(playback: &mut Playback, others: [Displays; 2]) -> Option<String> {
    let now = playback.scene().displays();
    let others = others.iter().flat_map(Displays::values);
    let old = HashSet::<_>::from_iter(others.flat_map(DisplayList::texts));
    let text = now.values().flat_map(DisplayList::texts).find(|text| !old.contains(text))?;
    playback.expect_shown(&text).is_ok().then_some(text)
}

/// Adds a test to a file, unless it would fail there.
fn append(test: &str, scene: &Scene, startup: &Startup, path: &Path) -> Result<(), Error> {
    let old = if path.exists() { file::read(path)? } else { Vec::new() };
    let source = SourceText::new(&old);
    let mut text = source.text().to_owned();
    if text::lines(&text).map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
        text = test_file::header(scene, path, FPS)? + &text;
    }
    text += &if text.contains("\r\n") { test.replace('\n', "\r\n") } else { test.into() };
    let toml = Toml { path, text };
    let options = pose_test::Options {
        xplane: startup.xplane.clone(),
        native: startup.native,
        ..Default::default()
    };
    if let Some(Failure { expected, actual, .. }) = options.run_last(&toml)?.first() {
        return Err(Error::invalid(format!(
            "it would fail: expected {expected}, but found {actual}"
        )));
    }
    let new = source.encode(&toml.text)?;
    match path.exists() {
        true => Fence::around(&[scene.path()]).edit(path, &old, &new),
        false => Gate::default().write(path, OutputKind::Test, new),
    }
}

pub(super) fn frames(seconds: f64) -> usize {
    ((seconds * FPS).round() as usize).max(1).next_multiple_of(GRAIN)
}

#[cfg(all(test, feature = "scripts"))]
mod tests {
    use super::*;
    use crate::sim::fixture::{aircraft, with_scripts};

    #[test]
    fn notches_become_one_step_and_what_changes_anyway_is_not_expected() {
        let script = "n = create_dataref('a/n', 'number', function() end) t = create_dataref('a/t', 'number') \
            function after_physics() t = t + 1 end";
        let (folder, scene) = aircraft(
            "ATTR_manip_delta hand 0 0 0 9 a/n Knob; ATTR_manip_wheel 2; TRIS 0 3",
            &[script],
        );
        let mut recording = Recording::default();
        for time in [0.5, 0.6, 0.7] {
            recording.add(
                Step::operate(scene.label(&scene.controls()[0]), Gesture::Wheel(1), 0.0),
                [time; 2],
            );
        }
        let path = folder.path().join("P.test.toml");
        recording
            .save("turn", (&scene, &with_scripts(scene.clone()).startup, &[]), 1.2, &path)
            .unwrap();
        let steps = "  { wheel = \"Knob\", by = 3 },\n  { frames = 30 },\n  { expect = { \"a/n\" = 6 } },\n]\n";
        assert!(file::read_text(&path).unwrap().ends_with(steps));
    }
}
