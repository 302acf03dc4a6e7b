//! Layers, their clocks, and the pose that they blend to.

use fearless_simd::{Simd, dispatch, prelude::*};

use super::blend::{self, LayerWeights};
use super::event::Log;
use super::layer::LayerSource;
use super::local::{JointBlock, LANES};
use super::player::PlayerState;
use super::root_motion::Travel;
use super::{
    Clip, Cycle, Event, EventKind, Layer, LayerId, LocalPose, MixError, Posture, Skeleton,
    Transform,
};
use crate::base::vector::{self, AlignedLanes};

/// The most events that room is made for beforehand.
const MOST_RESERVED: usize = 4096;

/// Blends layers by priority, weight and ease into one [`Posture`].
///
/// Only the layers that control a joint compete for it. Within a priority, shares go by weight
/// times ease. A priority covers the sum of its eases of what higher ones left, and the rest
/// passes down, last to the rest pose.
#[derive(Debug, Clone)]
pub struct Mixer {
    pub(super) layers: Vec<Layer>,
    pub(super) all_layer_weights: Vec<LayerWeights>,
    /// For each layer, its time before the present advance and how far it then went, once known.
    moves: Vec<Option<(f64, f64)>>,
    /// Room for the places of the layers that take part in a blend.
    active: Vec<usize>,
    /// For each lane, the share that no layer took.
    pub(super) left: Vec<AlignedLanes>,
    sample: LocalPose,
    pub(super) posture: Posture,
    pub(super) player_state: PlayerState,
    pub(super) log: Log,
    /// How many of the events the caller has had. Later ones came from calls between updates.
    reported: usize,
    /// The root motion that the caller has not taken.
    travel: Travel,
}

impl Mixer {
    /// With no layers, in the rest pose.
    pub fn new(skeleton: &Skeleton) -> Self {
        let rest = skeleton.rest();
        Self {
            layers: Vec::new(),
            all_layer_weights: Vec::new(),
            moves: Vec::new(),
            active: Vec::new(),
            left: vec![AlignedLanes([1.0; LANES]); rest.blocks.len()],
            sample: rest.clone(),
            posture: Posture::new(skeleton),
            player_state: PlayerState::default(),
            log: Log::default(),
            reported: 0,
            travel: Travel::default(),
        }
    }

    /// Its skeleton.
    pub fn skeleton(&self) -> &Skeleton {
        &self.posture.skeleton
    }

    /// Adds a layer that plays a clip once it is [activated](Self::activate). Add a clip twice to
    /// play it twice at once.
    pub fn add_clip(&mut self, clip: &Clip) -> Result<LayerId, MixError> {
        self.admit(clip)?;
        Ok(self.add(LayerSource::Clip(clip.clone())))
    }

    /// Adds a layer whose pose the caller [fills in](Layer::pose_mut). It holds every joint,
    /// unless it is [masked](Layer::set_mask).
    pub fn add_pose(&mut self) -> LayerId {
        self.add(LayerSource::Pose(self.skeleton().rest().clone()))
    }

    /// Also makes room for the events of several passes in one frame.
    pub(super) fn admit(&mut self, clip: &Clip) -> Result<(), MixError> {
        let events = &mut self.log.events;
        let room = (events.capacity() + 8 * clip.metadata.notifies.len()).min(MOST_RESERVED);
        events.reserve_exact(room.saturating_sub(events.len()));
        clip.metadata.skeleton.matches(self.skeleton()).then_some(()).ok_or(MixError::OtherSkeleton)
    }

    pub(super) fn add(&mut self, source: LayerSource) -> LayerId {
        let layer = Layer::new(self.skeleton(), source);
        self.all_layer_weights.push(layer.layer_weights());
        self.layers.push(layer);
        self.moves.push(None);
        self.active.push(0);
        LayerId(self.layers.len() - 1)
    }

    /// Every layer, with those that the player and captured poses use.
    pub fn layers(&self) -> impl Iterator<Item = (LayerId, &Layer)> {
        self.layers.iter().enumerate().map(|(index, layer)| (LayerId(index), layer))
    }

    /// A layer, to ask about.
    pub fn layer(&self, id: LayerId) -> Result<&Layer, MixError> {
        self.layers.get(id.0).ok_or(MixError::NoSuchLayer)
    }

    /// A layer, to change before the next update. Replacing it with one from a mixer of another
    /// skeleton makes that update panic.
    pub fn layer_mut(&mut self, id: LayerId) -> Result<&mut Layer, MixError> {
        self.layers.get_mut(id.0).ok_or(MixError::NoSuchLayer)
    }

    /// Lets `seconds` pass, and works out the posture. It allocates nothing, unless a frame has
    /// more than eight events for each notify, or 4,096 in all.
    pub fn update(&mut self, seconds: f64) {
        self.forget_events();
        self.advance(seconds);
        self.evaluate();
    }

    /// The result of the last update.
    pub fn posture(&self) -> &Posture {
        &self.posture
    }

    /// The result of the last update, to apply inverse kinematics to. Replacing it with the posture
    /// of another skeleton makes the next update panic.
    pub fn posture_mut(&mut self) -> &mut Posture {
        &mut self.posture
    }

    /// How far the clips [with root motion](Clip::with_root_motion) have carried the character since the
    /// last call, each by its share of its root joint. Multiply the character's placement by it, on the right.
    pub fn take_root_motion(&mut self) -> Transform {
        std::mem::take(&mut self.travel).transform()
    }

    /// What notifies did in the last update, and since the one before it.
    pub fn events(&self) -> &[Event] {
        &self.log.events[..self.reported]
    }

    /// The layers that held a joint at the last update, with their shares. What they lack of 1
    /// went to the rest pose.
    pub fn shares(&self, joint: usize) -> impl Iterator<Item = (LayerId, f32)> {
        let exists = joint < self.skeleton().joints().len();
        let all_layer_weights = self
            .all_layer_weights
            .iter()
            .enumerate()
            .filter(move |(_, layer_weights)| exists && layer_weights.ease > 0.0);
        let shares = all_layer_weights.map(move |(index, layer_weights)| {
            (LayerId(index), layer_weights.shares[joint / LANES].0[joint % LANES])
        });
        shares.filter(|&(_, share)| share > 0.0)
    }

    /// The seconds that a layer takes to come round, if it runs on a clock.
    pub(crate) fn period(&self, id: LayerId) -> Option<f64> {
        let layer =
            &self.layers[std::iter::successors(Some(id), |id| self.layers[id.0].leader).last()?.0];
        let passes = if layer.clock.cycle == Cycle::PingPong { 2.0 } else { 1.0 };
        Some(passes * layer.clock.length() / layer.speed.abs())
            .filter(|period| period.is_normal() && layer.sought.is_none())
    }

    /// Whether calls since the last advance have ended states.
    pub(crate) fn has_news(&self) -> bool {
        self.reported < self.log.events.len()
    }

    pub(crate) fn forget_events(&mut self) {
        self.log.events.drain(..std::mem::take(&mut self.reported));
    }

    /// Runs clocks and eases, and returns the events that are new. A frame may take several
    /// advances; it keeps the ticks of the last.
    pub(crate) fn advance(&mut self, seconds: f64) -> &[Event] {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        let unreported = self.log.events.len() - self.reported;
        self.log.events.retain(|event| event.kind != EventKind::Tick);
        let first = self.log.events.len() - unreported;
        self.moves.fill(None);
        for index in 0..self.layers.len() {
            self.move_layer(index, seconds);
        }
        for index in 0..self.layers.len() {
            self.ramp(LayerId(index), seconds);
        }
        self.reported = self.log.events.len();
        &self.log.events[first..]
    }

    /// Moves a layer's leader first. Returns the layer's time before, and how far it went.
    fn move_layer(&mut self, index: usize, seconds: f64) -> (f64, f64) {
        let layer = &self.layers[index];
        if let Some(done) =
            self.moves[index].or((!layer.is_active).then_some((layer.clock.time, 0.0)))
        {
            return done;
        }
        let led = layer.leader.map(|LayerId(leader)| {
            let (from, distance) = self.move_layer(leader, seconds);
            let clock = &self.layers[leader].clock;
            let map = &self.layers[index].map;
            map.at(if clock.cycle == Cycle::Loop { from + distance } else { clock.time })
                - map.at(from)
        });
        let is_heard = self.is_heard(index);
        let layer = &mut self.layers[index];
        let running = (seconds - layer.frozen).max(0.0);
        layer.frozen = (layer.frozen - seconds).max(0.0);
        let sought = std::mem::replace(&mut layer.sought, layer.seeking);
        let before = layer.clock.time;
        let distance = match (led, sought, layer.seeking.take()) {
            (Some(distance), ..) => distance,
            (_, _, None) => running * layer.speed,
            (_, Some(from), Some(to)) => layer.clock.distance(from, to),
            (_, None, Some(to)) => {
                layer.end_states(LayerId(index), &mut self.log);
                layer.clock.jump(to);
                0.0
            }
        };
        let from = layer.clock.time;
        let has_jumped = layer.clock.time != before;
        layer.add_travel(distance, &mut self.sample);
        match layer.event_emitter(LayerId(index), &mut self.log) {
            Some((mut event_emitter, clock)) if is_heard => {
                event_emitter.play(clock, distance, seconds)
            }
            Some((mut event_emitter, clock)) => {
                event_emitter.close(clock.time);
                clock.advance(distance, |_| {});
            }
            None => {}
        }
        *self.moves[index].insert(if has_jumped {
            (before, from - before)
        } else {
            (from, distance)
        })
    }

    /// A layer that is faded out, outweighed altogether or covered fires no notifies.
    fn is_heard(&self, index: usize) -> bool {
        let layer = &self.layers[index];
        let outweighs = |other: &Layer| {
            other.priority == layer.priority
                && other.reference.is_none()
                && other.weight * other.ease() > 0.0
        };
        layer.clip().is_some_and(|clip| !clip.metadata.notifies.is_empty())
            && !layer.is_stopped
            && (layer.ease() > 0.0 || layer.ramp_rate > 0.0 && layer.ramp == 0.0)
            && (layer.weight > 0.0 || !self.layers.iter().any(outweighs))
            && !self.is_covered(index)
    }

    /// Whether, at the last blend, higher priorities took the whole of every joint that a layer holds.
    fn is_covered(&self, index: usize) -> bool {
        let LayerWeights { ease, holds, shares, .. } = &self.all_layer_weights[index];
        let has_any =
            |lanes: &[AlignedLanes]| lanes.iter().flat_map(|block| block.0).any(|lane| lane > 0.0);
        *ease > 0.0 && has_any(holds) && !has_any(shares)
    }

    pub(crate) fn evaluate(&mut self) {
        dispatch!(vector::level(), simd => {
            self.blend(simd, |_, layer| layer.reference.is_none());
            let rest = &self.posture.skeleton.rest().blocks;
            for ((sum, rest), left) in self.posture.local.blocks.iter_mut().zip(rest).zip(&self.left) {
                if left.load(simd).simd_gt(0.0).any_true() {
                    blend::accumulate(sum, rest, left.load(simd));
                }
                blend::normalize(simd, sum);
            }
            self.add_differences(simd);
            self.posture.refresh_with(simd);
        });
        self.blend_travel();
    }

    fn blend_travel(&mut self) {
        let mut sum = None::<Travel>;
        for (layer, weights) in self.layers.iter_mut().zip(&self.all_layer_weights) {
            let Some(travel) = layer.travel.take() else { continue };
            if let Some(root) = layer.clip().and_then(|clip| clip.metadata.root.as_ref())
                && weights.ease > 0.0
            {
                sum.get_or_insert_default()
                    .add_share(travel, weights.shares[root.joint / LANES].0[root.joint % LANES]);
            }
        }
        if let Some(sum) = sum {
            self.travel = self.travel.then(sum);
        }
    }

    /// Sums the shares of the layers that are chosen into the posture's local pose.
    #[inline(always)]
    pub(super) fn blend<S: Simd>(&mut self, simd: S, is_chosen: impl Fn(LayerId, &Layer) -> bool) {
        let mut count = 0;
        let mut have_shares_changed = false;
        for (index, (layer, layer_weights)) in
            self.layers.iter_mut().zip(&mut self.all_layer_weights).enumerate()
        {
            let before = (layer_weights.weight, layer_weights.ease);
            have_shares_changed |= layer.is_changed;
            layer.renew(layer_weights);
            layer_weights.ease *= f32::from(is_chosen(LayerId(index), layer));
            have_shares_changed |= before != (layer_weights.weight, layer_weights.ease);
            self.active[count] = index;
            count += usize::from(layer_weights.ease > 0.0);
        }
        let active = &self.active[..count];
        let sums = &mut self.posture.local.blocks;
        if have_shares_changed {
            for (block, left) in self.left.iter_mut().enumerate() {
                left.0 =
                    blend::share_out(simd, &mut self.all_layer_weights, active, block).to_array();
            }
        }
        sums.fill(JointBlock::default());
        for &index in active {
            let layer = &self.layers[index];
            let shares = &self.all_layer_weights[index].shares;
            // Most clips need no whole pose, whose memory is what slows a crowd.
            if let Some(clip) = layer
                .clip()
                .filter(|clip| clip.keys.others.is_empty() && clip.metadata.root.is_none())
            {
                clip.keys.sample_strips(
                    simd,
                    layer.clock.time as f32,
                    #[inline(always)]
                    |block, term| {
                        blend::accumulate(&mut sums[block], term, shares[block].load(simd))
                    },
                );
                continue;
            }
            let pose = layer.pose(simd, &mut self.sample);
            for ((sum, term), share) in sums.iter_mut().zip(&pose.blocks).zip(shares) {
                blend::accumulate(sum, term, share.load(simd));
            }
        }
    }

    #[inline(always)]
    fn add_differences<S: Simd>(&mut self, simd: S) {
        for (layer, layer_weights) in self.layers.iter().zip(&self.all_layer_weights) {
            let amount = layer.weight * layer.ease();
            let Some(reference) = layer.reference.as_ref().filter(|_| amount > 0.0) else {
                continue;
            };
            let pose = layer.pose(simd, &mut self.sample);
            let blocks =
                self.posture.local.blocks.iter_mut().zip(&pose.blocks).zip(&reference.blocks);
            for (((base, pose), reference), holds) in blocks.zip(&layer_weights.holds) {
                blend::add(base, pose, reference, holds.load(simd) * amount);
            }
        }
    }
}

impl Layer {
    /// Right in the lanes that it holds. A clip is sampled into `scratch`.
    #[inline(always)]
    fn pose<'a, S: Simd>(&'a self, simd: S, scratch: &'a mut LocalPose) -> &'a LocalPose {
        match &self.source {
            LayerSource::Pose(pose) | LayerSource::Capture(pose) => pose,
            LayerSource::Clip(clip) => {
                clip.keys.sample(simd, self.clock.time as f32, scratch);
                if let Some(root) = &clip.metadata.root {
                    root.remove_travel(scratch);
                }
                scratch
            }
        }
    }
}
