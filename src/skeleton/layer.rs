//! One clip or pose in a mixer, with its clock.

use std::ops::RangeInclusive;

use super::blend::LayerWeights;
use super::clock::ClipClock;
use super::event::{EventEmitter, Log, Tracker};
use super::local::lanes;
use super::root_motion::Travel;
use super::sync::TimeMap;
use super::{Clip, Cycle, LocalPose, MixError, Skeleton};
use crate::base::vector::AlignedLanes;

/// A layer of a [`Mixer`](super::Mixer), and of its clones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LayerId(pub(super) usize);

/// One play of a clip, or a pose that the caller supplies.
#[derive(Debug, Clone)]
pub struct Layer {
    pub(super) skeleton: Skeleton,
    pub(super) source: LayerSource,
    /// For each lane, how far the layer may hold it.
    pub(super) mask: Vec<AlignedLanes>,
    /// The pose whose difference an additive layer adds.
    pub(super) reference: Option<LocalPose>,
    pub(super) is_active: bool,
    pub(super) priority: i16,
    pub(super) weight: f32,
    /// The ease that activations ramp, and by how much it changes a second.
    pub(super) ramp: f64,
    pub(super) ramp_rate: f64,
    /// The caller's own factor on that.
    strength: f32,
    pub(super) clock: ClipClock,
    pub(super) speed: f64,
    /// Seconds for which the clock still stands. It is infinite in a pause.
    pub(super) frozen: f64,
    /// It holds its pose, but has no notifies.
    pub(super) is_stopped: bool,
    /// The time that the caller asked for at the last update, and for the next.
    pub(super) sought: Option<f64>,
    pub(super) seeking: Option<f64>,
    pub(super) leader: Option<LayerId>,
    pub(super) map: TimeMap,
    pub(super) tracker: Tracker,
    /// Its root motion since the last blend.
    pub(super) travel: Option<Travel>,
    /// The holds and priorities in its weights are out of date.
    pub(super) is_changed: bool,
}

#[derive(Debug, Clone)]
pub(super) enum LayerSource {
    Clip(Clip),
    Pose(LocalPose),
    /// A still of other layers, which the mixer makes and reuses.
    Capture(LocalPose),
}

/// Brings a weight or an ease into 0..=1. What is not a number is 0.
fn unit(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

impl Layer {
    pub(super) fn new(skeleton: &Skeleton, source: LayerSource) -> Self {
        let mut layer = Self {
            skeleton: skeleton.clone(),
            source,
            mask: vec![AlignedLanes([1.0; 16]); skeleton.rest().blocks.len()],
            reference: None,
            is_active: false,
            priority: 0,
            weight: 1.0,
            ramp: 0.0,
            ramp_rate: 0.0,
            strength: 1.0,
            clock: ClipClock::new(0.0..=0.0, Cycle::Loop, 1.0),
            speed: 1.0,
            frozen: 0.0,
            is_stopped: false,
            sought: None,
            seeking: None,
            leader: None,
            map: TimeMap::default(),
            tracker: Tracker::default(),
            travel: None,
            is_changed: true,
        };
        if let LayerSource::Clip(clip) = &layer.source {
            layer.clock = ClipClock::new(clip.span(), clip.metadata.cycle, 1.0);
            layer.map = TimeMap::new(clip);
            layer.tracker.make_room(clip);
        }
        layer
    }

    /// The clip that it plays, unless it is a pose.
    pub fn clip(&self) -> Option<&Clip> {
        if let LayerSource::Clip(clip) = &self.source { Some(clip) } else { None }
    }

    /// The pose of a layer from [`Mixer::add_pose`](super::Mixer::add_pose), to fill in.
    pub fn pose_mut(&mut self) -> Option<&mut LocalPose> {
        if let LayerSource::Pose(pose) = &mut self.source { Some(pose) } else { None }
    }

    /// It is, from its activation until it has eased out, even when its clip has finished.
    pub fn is_active(&self) -> bool {
        self.is_active
    }

    pub(crate) fn is_led(&self) -> bool {
        self.leader.is_some()
    }

    /// Whether it is on its way out.
    pub fn is_easing_out(&self) -> bool {
        self.is_active && self.ramp_rate < 0.0
    }

    /// Whether a clip that plays once has reached its end.
    pub fn is_finished(&self) -> bool {
        self.clock.is_finished()
    }

    /// Whether its time moves: it is active, and neither paused nor finished.
    pub(crate) fn is_playing(&self) -> bool {
        self.is_active && self.frozen == 0.0 && !self.is_finished()
    }

    /// The clip's time, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.time
    }

    /// How far through its range it is, from 0 to 1.
    pub fn phase(&self) -> f64 {
        (self.clock.time - self.clock.start) / self.clock.length().max(f64::MIN_POSITIVE)
    }

    /// How much of the lower priorities it hides now, from 0 to 1.
    pub fn ease(&self) -> f32 {
        if self.is_active { self.ramp as f32 * self.strength } else { 0.0 }
    }

    /// The part of its ease that activations ramp.
    pub(crate) fn ramp(&self) -> f64 {
        if self.is_active { self.ramp } else { 0.0 }
    }

    /// Scales its ease by 0 to 1, whatever its activations do.
    pub fn set_ease(&mut self, ease: f32) {
        self.strength = unit(ease);
    }

    /// Its weight among the layers of its priority.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Sets its weight among the layers of its priority, from 0 to 1, until the next activation.
    pub fn set_weight(&mut self, weight: f32) {
        self.weight = unit(weight);
    }

    /// Sets how many seconds of the clip pass in a second. Below 0 it plays backwards.
    pub fn set_speed(&mut self, speed: f64) {
        self.speed = if speed.is_finite() { speed } else { 0.0 };
    }

    /// Makes the next update go to this time rather than run the clock. From one seek to the
    /// next, the notifies between them fire.
    pub fn seek(&mut self, time: f64) {
        self.seeking = Some(time).filter(|time| time.is_finite());
    }

    /// Sets what happens at the end of its range.
    pub fn set_cycle(&mut self, cycle: Cycle) {
        self.clock.cycle = cycle;
    }

    /// Plays only this part of the clip, from its start. The layer must not be active.
    pub fn set_range(&mut self, range: RangeInclusive<f64>) -> Result<(), MixError> {
        if self.is_active {
            return Err(MixError::Active);
        }
        self.clock = ClipClock::new(checked(range)?, self.clock.cycle, self.speed);
        Ok(())
    }

    /// Lets it hold only these joints. See [`Skeleton::subtree`].
    pub fn set_mask(&mut self, joints: impl IntoIterator<Item = usize>) {
        self.set_joint_weights(joints.into_iter().map(|joint| (joint, 1.0)));
    }

    /// A mask with fractions: on each of these joints its ease is multiplied by a number from 0 to 1.
    /// It holds no other joint.
    pub fn set_joint_weights(&mut self, weights: impl IntoIterator<Item = (usize, f32)>) {
        let mask = lanes(&mut self.mask);
        mask.fill(0.0);
        for (joint, weight) in weights {
            for lane in self.skeleton.lanes(joint) {
                mask[lane] = unit(weight);
            }
        }
        self.is_changed = true;
    }

    /// Adds the root motion of an advance that is about to be made.
    pub(super) fn add_travel(&mut self, distance: f64, scratch: &mut LocalPose) {
        let LayerSource::Clip(clip) = &self.source else { return };
        if clip.metadata.root.is_some() {
            let travel = self.travel.get_or_insert_default();
            self.clock.clone().advance(distance, |leg| {
                *travel = travel.then(clip.travel([leg.from, leg.to], scratch))
            });
        }
    }

    /// Makes it additive. It then takes no share: after the others are blended, its difference
    /// from `reference` is added, by its weight times its ease.
    pub fn set_additive(&mut self, reference: LocalPose) -> Result<(), MixError> {
        let fits = reference.blocks.len() == self.mask.len();
        fits.then(|| self.reference = Some(reference)).ok_or(MixError::OtherSkeleton)
    }

    pub(super) fn event_emitter<'a>(
        &'a mut self,
        layer: LayerId,
        log: &'a mut Log,
    ) -> Option<(EventEmitter<'a>, &'a mut ClipClock)> {
        let LayerSource::Clip(clip) = &self.source else { return None };
        Some((EventEmitter { tracker: &mut self.tracker, log, clip, layer }, &mut self.clock))
    }

    pub(super) fn end_states(&mut self, id: LayerId, log: &mut Log) {
        if let Some((mut event_emitter, clock)) = self.event_emitter(id, log) {
            event_emitter.close(clock.time);
        }
    }

    pub(super) fn layer_weights(&self) -> LayerWeights {
        let lines = || self.mask.clone();
        LayerWeights {
            weight: 1.0,
            ease: 0.0,
            holds: lines(),
            priorities: lines(),
            shares: lines(),
        }
    }

    pub(super) fn renew(&mut self, layer_weights: &mut LayerWeights) {
        (layer_weights.weight, layer_weights.ease) = (self.weight.max(1e-6), self.ease());
        if !std::mem::take(&mut self.is_changed) {
            return;
        }
        layer_weights.priorities.fill(AlignedLanes([self.priority.into(); 16]));
        let Some(clip) = self.clip() else {
            return layer_weights.holds.copy_from_slice(&self.mask);
        };
        layer_weights.holds.fill(AlignedLanes::default());
        for strip in &clip.keys.strips {
            let allowed = &self.mask[strip.block].0;
            layer_weights.holds[strip.block].0 =
                std::array::from_fn(|lane| strip.controls.0[lane] * allowed[lane]);
        }
        for &(joint, priority) in &clip.metadata.priorities {
            self.skeleton
                .lanes(joint)
                .for_each(|lane| lanes(&mut layer_weights.priorities)[lane] = priority.into());
        }
    }
}

pub(super) fn checked(range: RangeInclusive<f64>) -> Result<RangeInclusive<f64>, MixError> {
    let length = range.end() - range.start();
    (length.is_finite() && length >= 0.0).then_some(range).ok_or(MixError::BadRange)
}
