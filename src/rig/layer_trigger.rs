//! Starts, stops and cross-fades a rig's layers as its triggers say.
//!
//! Triggers only say which layers are wanted. Eases then ramp from wherever they are, so a trigger
//! that changes its mind in mid-fade makes no jump.

use super::layers::{Layers, RigLayer};
use super::path::RigPath;
use super::value::TriggerWatch;
use crate::Registry;
use crate::skeleton::{Activation, LayerId, MixError, Mixer};

/// What `sync` and `[publish]` may name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum LayerTarget {
    Layer(LayerId),
    Player,
}

impl LayerTarget {
    pub(super) fn layer(self, mixer: &mut Mixer) -> Result<LayerId, MixError> {
        match self {
            Self::Layer(layer) => Ok(layer),
            Self::Player => mixer.player().layer().ok_or(MixError::NoSuchSequence),
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct LayerTrigger {
    /// `while`, `start` and `stop`.
    triggers: [Option<TriggerWatch>; 3],
    /// In and out, in seconds.
    eases: [Option<f64>; 2],
    resumes: bool,
    /// It was started by a trigger that nothing stops, so it stops at its clip's end.
    ends_itself: bool,
    pub(super) leader: Option<LayerTarget>,
    /// Places in the rig's list.
    pub(super) replaces: Vec<usize>,
    /// Its place in the order of starts, while it is wanted.
    pub(super) wanted: Option<u64>,
    is_on: bool,
    /// It was activated in this frame.
    is_new: bool,
    /// The time of a cross-fade that has just been decided, which both sides must take.
    fade: Option<f64>,
}

impl LayerTrigger {
    pub(super) fn new(
        triggers: [Option<TriggerWatch>; 3],
        eases: [Option<f64>; 2],
        resumes: bool,
        has_clock: bool,
    ) -> Self {
        let [during, start, stop] = triggers.each_ref().map(Option::is_some);
        Self {
            ends_itself: start && !stop && has_clock,
            wanted: (!during && !start).then_some(0),
            leader: None,
            replaces: Vec::new(),
            is_on: false,
            is_new: false,
            fade: None,
            triggers,
            eases,
            resumes,
        }
    }

    fn is_wanted(&mut self, has_finished: bool) -> bool {
        let [_, starts, stops] = self
            .triggers
            .each_mut()
            .map(|trigger| trigger.as_mut().is_some_and(TriggerWatch::take));
        match (&self.triggers[0], self.wanted) {
            (Some(during), _) => during.holds,
            (None, Some(_)) => !(stops || self.ends_itself && self.is_on && has_finished),
            (None, None) => starts,
        }
    }
}

impl RigLayer {
    /// Fades a state in or out, from wherever it is. All states take the same time, so their eases keep adding up to 1.
    pub(super) fn fade_within(
        &mut self,
        is_wanted: bool,
        seconds: f64,
        mixer: &mut Mixer,
    ) -> Result<(), MixError> {
        let ramp = mixer.layer(self.id)?.ramp();
        let left = if is_wanted { 1.0 - ramp } else { ramp };
        self.cue.wanted = is_wanted.then_some(0);
        self.cue.fade = Some(seconds / left.max(1e-9));
        self.cue.is_on = !is_wanted && mixer.layer(self.id)?.is_active();
        Ok(())
    }
}

impl Layers {
    pub(super) fn look(&mut self, registry: &Registry) {
        let watches =
            self.list.iter_mut().flat_map(|layer| layer.cue.triggers.iter_mut().flatten());
        watches.for_each(|watch| watch.look(registry));
        self.machine.look(registry);
    }

    /// In the first frame, it goes on until no transition is due.
    pub(super) fn change_state(
        &mut self,
        mixer: &mut Mixer,
        path: Option<&RigPath>,
        time: f64,
        is_first: bool,
    ) {
        let states = &mut self.list[self.first_state..];
        for _ in 0..if is_first { states.len() } else { 1 } {
            if self.machine.step(states, mixer, path, time) != Ok(true) {
                return;
            }
        }
    }

    /// Returns whether a layer was started. What holds in the first frame is there at once.
    pub(super) fn cue(
        &mut self,
        mixer: &mut Mixer,
        registry: &Registry,
        walk: (Option<&RigPath>, f64),
        is_first: bool,
        has_new_sequence: bool,
    ) -> Result<bool, MixError> {
        for index in 0..self.list.len() {
            let entry = &mut self.list[index];
            entry.set_speed(mixer, registry, walk)?;
            let layer = mixer.layer(entry.id)?;
            let is_wanted = entry.cue.is_wanted(layer.is_finished());
            if is_wanted != entry.cue.wanted.is_some() {
                self.turn(index, is_wanted, layer.default_fade());
            }
        }
        let mut has_started = false;
        for index in 0..self.list.len() {
            has_started |= self.ease(index, mixer, is_first)?;
        }
        for entry in &self.list {
            let Some(target) = entry.cue.leader else { continue };
            let leader = target.layer(mixer)?;
            let layer = mixer.layer(entry.id)?;
            // Falling into step later would be a jump, unless the follower cannot be seen.
            let may_jump = entry.cue.is_new
                || layer.ease() == 0.0
                || target == LayerTarget::Player && has_new_sequence;
            if may_jump && layer.is_active() && !layer.is_led() && mixer.layer(leader)?.is_active()
            {
                // A sequence may lack the keys to lead by.
                _ = mixer.sync(entry.id, leader);
            }
        }
        Ok(has_started)
    }

    fn turn(&mut self, index: usize, is_wanted: bool, default_fade: f64) {
        self.starts += 1;
        let cue = &mut self.list[index].cue;
        cue.wanted = is_wanted.then_some(self.starts);
        let fade = cue.eases[usize::from(!is_wanted)].or(cue.eases[0]).unwrap_or(default_fade);
        for place in 0..cue.replaces.len() {
            self.list[index].cue.fade = Some(fade);
            let other = self.list[index].cue.replaces[place];
            let other = &mut self.list[other].cue;
            other.fade = Some(fade);
            // A layer that waits for a trigger does not come back by itself.
            other.wanted.take_if(|_| is_wanted && other.triggers[1].is_some());
        }
    }

    /// Of two layers that replace each other, the later start wins.
    fn is_replaced(&self, index: usize) -> bool {
        let own = &self.list[index].cue;
        self.list.iter().map(|layer| &layer.cue).enumerate().any(|(place, other)| {
            let gives_way =
                own.replaces.contains(&place) && (own.wanted, index) > (other.wanted, place);
            other.wanted.is_some() && other.replaces.contains(&index) && !gives_way
        })
    }

    fn ease(&mut self, index: usize, mixer: &mut Mixer, is_first: bool) -> Result<bool, MixError> {
        let is_on = self.list[index].cue.wanted.is_some() && !self.is_replaced(index);
        let entry = &mut self.list[index];
        let cue = &mut entry.cue;
        let layer = mixer.layer(entry.id)?;
        let seconds = cue.fade.take().or(cue.eases[usize::from(!is_on)]).or(cue.eases[0]);
        cue.is_new = is_on && !layer.is_active();
        let is_new = cue.is_new;
        let was_on = cue.is_on;
        let resumes = cue.resumes;
        // Rewinding a clip that can be seen would be a jump, so it first finishes easing out.
        if is_on && !is_new && !was_on && cue.ends_itself && layer.is_finished() {
            return Ok(false);
        }
        let ease_in =
            if is_first && is_new { Some(0.0) } else { seconds.or(layer.default_ease_in()) };
        let ease_out = seconds.or(layer.default_ease_out());
        for id in entry.ids() {
            if is_new {
                let activation =
                    Activation::new().priority(entry.priority).ease_in(ease_in.unwrap_or(0.0));
                mixer.activate(id, if resumes { activation.resume() } else { activation })?;
            } else if is_on && !was_on {
                mixer.layer_mut(id)?.ease_in(ease_in.unwrap_or(0.0));
            } else if !is_on && was_on {
                mixer.deactivate(id, Some(ease_out.unwrap_or(0.0)))?;
            }
        }
        if let Some(space) = entry.space.as_ref().filter(|_| is_new) {
            space.fall_into_step(mixer)?;
        }
        entry.cue.is_on = is_on;
        Ok(is_new)
    }
}
