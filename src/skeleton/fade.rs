//! Starting layers, stopping them, and passing from one to another.

use fearless_simd::dispatch;

use super::clock::{ClipClock, TOLERANCE};
use super::layer::LayerSource;
use super::local::lanes;
use super::{Cycle, Layer, LayerId, MixError, Mixer, blend};
use crate::base::vector;

/// The seconds that a fade between two layers takes if neither the caller nor a text key says.
const DEFAULT_FADE: f64 = 0.2;

/// How a layer starts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Activation {
    priority: i16,
    weight: Option<f32>,
    ease: Option<f64>,
    /// Seconds after the start of its range, or `None` to resume.
    offset: Option<f64>,
    leader: Option<LayerId>,
}

impl Default for Activation {
    fn default() -> Self {
        Self::new()
    }
}

impl Activation {
    /// At priority 1 and from the start, with the weight and the ease-in of the clip.
    pub fn new() -> Self {
        Self { priority: 1, weight: None, ease: None, offset: Some(0.0), leader: None }
    }

    /// The higher wins. The [`Player`](super::Player) has 0.
    #[must_use]
    pub fn priority(self, priority: i16) -> Self {
        Self { priority, ..self }
    }

    /// Its weight among the layers of its priority, from 0 to 1.
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight: Some(weight), ..self }
    }

    /// How many seconds it takes to come in.
    #[must_use]
    pub fn ease_in(self, seconds: f64) -> Self {
        Self { ease: Some(seconds), ..self }
    }

    /// From where it last stopped, rather than over.
    #[must_use]
    pub fn resume(self) -> Self {
        Self { offset: None, ..self }
    }

    /// From so many seconds into its range.
    #[must_use]
    pub fn offset(self, seconds: f64) -> Self {
        Self { offset: Some(seconds), ..self }
    }

    /// In step with an active layer, by the `morph:` text keys that both clips have. It loops
    /// unless its cycle is `Once`, and goes on by its own clock once that layer has stopped.
    #[must_use]
    pub fn sync_to(self, leader: LayerId) -> Self {
        Self { leader: Some(leader), ..self }
    }
}

impl Layer {
    /// The seconds that its clip's text keys give for coming in.
    pub(crate) fn default_ease_in(&self) -> Option<f64> {
        self.clip()?.default_ease(&["Blend", "BlendIn"])
    }

    pub(crate) fn default_ease_out(&self) -> Option<f64> {
        self.clip()?.default_ease(&["Blend", "BlendOut"])
    }

    /// For a fade from another layer to this one.
    pub(crate) fn default_fade(&self) -> f64 {
        let keyed =
            self.clip().and_then(|clip| clip.default_ease(&["Blend", "BlendIn", "BlendOut"]));
        keyed.unwrap_or(DEFAULT_FADE)
    }

    /// Ramps the ease from where it is to 1, at the rate that takes `seconds` for all the way.
    pub(crate) fn ease_in(&mut self, seconds: f64) {
        (self.ramp, self.ramp_rate) =
            if seconds > 0.0 { (self.ramp, seconds.recip()) } else { (1.0, 0.0) };
    }
}

impl Mixer {
    /// Starts a layer on top of those that run. If it is active already, nothing changes.
    pub fn activate(&mut self, id: LayerId, activation: Activation) -> Result<(), MixError> {
        let Activation { priority, weight, ease, offset, leader } = activation;
        if self.layer(id)?.is_active {
            return Err(MixError::Active);
        }
        leader.map(|leader| self.sync(id, leader)).transpose()?;
        let layer = &mut self.layers[id.0];
        if let Some(offset) = offset.filter(|_| leader.is_none()) {
            layer.clock =
                ClipClock::new(layer.clock.start..=layer.clock.end, layer.clock.cycle, layer.speed);
            if offset != 0.0 {
                layer.clock.jump(layer.clock.start + offset);
            }
        }
        layer.set_weight(weight.or(layer.clip().map(|clip| clip.metadata.weight)).unwrap_or(1.0));
        (layer.is_active, layer.is_changed, layer.is_stopped) = (true, true, false);
        (layer.priority, layer.ramp, layer.frozen, layer.sought) = (priority, 0.0, 0.0, None);
        layer.ease_in(ease.or(layer.default_ease_in()).unwrap_or(0.0));
        Ok(())
    }

    /// Makes a layer take its time from another from now on, as [`Activation::sync_to`] does.
    pub fn sync(&mut self, follower: LayerId, leader: LayerId) -> Result<(), MixError> {
        let is_active = self.layer(follower).and(self.layer(leader))?.is_active;
        if std::iter::successors(Some(leader), |id| self.layers[id.0].leader)
            .any(|id| id == follower)
        {
            return Err(MixError::Circle);
        }
        let [layer, lead] =
            self.layers.get_disjoint_mut([follower.0, leader.0]).map_err(|_| MixError::Circle)?;
        let (LayerSource::Clip(own), LayerSource::Clip(led_by)) = (&layer.source, &lead.source)
        else {
            return Err(MixError::NoSharedKey);
        };
        // Linking overwrites the map, so an earlier leader is dropped even if it fails.
        layer.leader = None;
        layer.map.link((led_by, &lead.clock), (own, &layer.clock))?;
        if !is_active {
            return Err(MixError::Inactive);
        }
        layer.end_states(follower, &mut self.log);
        let cycle = if layer.map.plays_once() { Cycle::Once } else { Cycle::Loop };
        (layer.leader, layer.clock.cycle) = (Some(leader), cycle);
        layer.clock.jump(layer.map.at(lead.clock.time));
        Ok(())
    }

    /// Eases a layer out from its present ease, and then stops it. `seconds` is the time from full
    /// ease; by default it comes from the clip's text keys, or is 0.
    pub fn deactivate(&mut self, id: LayerId, seconds: Option<f64>) -> Result<(), MixError> {
        let layer = self.layer_mut(id)?;
        if !layer.is_active {
            return Err(MixError::Inactive);
        }
        match seconds.or(layer.default_ease_out()) {
            Some(seconds) if seconds > 0.0 => layer.ramp_rate = -seconds.recip(),
            _ => self.halt(id),
        }
        Ok(())
    }

    /// Eases one layer out as another eases in at the same priority, with both playing. The
    /// activation's ease is the duration, and its priority is not used. If `to` is still easing
    /// out, it turns back from its present ease and time.
    pub fn cross_fade(
        &mut self,
        from: LayerId,
        to: LayerId,
        activation: Activation,
    ) -> Result<(), MixError> {
        self.pass(from, to, activation).map(drop)
    }

    /// As [`cross_fade`](Self::cross_fade), but both stand still until it is over.
    pub fn blend_to(
        &mut self,
        from: LayerId,
        to: LayerId,
        activation: Activation,
    ) -> Result<(), MixError> {
        let seconds = self.pass(from, to, activation)?;
        self.layers[to.0].frozen = seconds;
        let source = &mut self.layers[from.0];
        (source.frozen, source.leader) = (f64::INFINITY, None);
        Ok(())
    }

    /// As [`blend_to`](Self::blend_to), from a still of all that plays at the activation's
    /// priority. Those layers stop.
    pub fn blend_from_pose(&mut self, to: LayerId, activation: Activation) -> Result<(), MixError> {
        let default = self.layer(to)?.default_ease_in();
        let seconds = activation.ease.or(default).unwrap_or(DEFAULT_FADE).max(0.0);
        self.activate(to, activation.ease_in(seconds))?;
        self.layers[to.0].frozen = seconds;
        let priority = activation.priority;
        let is_spare =
            |layer: &Layer| matches!(layer.source, LayerSource::Capture(_)) && !layer.is_active;
        let spare = (0..self.layers.len())
            .map(LayerId)
            .find(|&id| is_spare(&self.layers[id.0]) && !self.player_state.owns(id));
        let still = spare.unwrap_or_else(|| self.add_capture());
        self.fade_from_still(still, priority, seconds, |id, layer| {
            id != to && layer.priority == priority && layer.reference.is_none()
        });
        Ok(())
    }

    fn pass(
        &mut self,
        from: LayerId,
        to: LayerId,
        activation: Activation,
    ) -> Result<f64, MixError> {
        let priority = Some(self.layer(from)?)
            .filter(|layer| layer.is_active)
            .ok_or(MixError::Inactive)?
            .priority;
        let seconds = activation.ease.unwrap_or(self.layer(to)?.default_fade()).max(0.0);
        let layer = &mut self.layers[to.0];
        if layer.is_active && layer.ramp_rate < 0.0 && from != to {
            (layer.priority, layer.frozen, layer.is_changed) = (priority, 0.0, true);
            layer.ease_in(seconds);
        } else {
            self.activate(to, activation.priority(priority).ease_in(seconds))?;
        }
        self.deactivate(from, Some(seconds)).map(|()| seconds)
    }

    pub(super) fn add_capture(&mut self) -> LayerId {
        self.add(LayerSource::Capture(self.skeleton().rest().clone()))
    }

    /// Replaces the chosen layers with a still of their blend, which eases out. It holds each
    /// joint just as far as they did, so what lies below shows through no more and no less.
    pub(super) fn fade_from_still(
        &mut self,
        still: LayerId,
        priority: i16,
        seconds: f64,
        is_chosen: impl Fn(LayerId, &Layer) -> bool,
    ) {
        // The layers that are about to stop still have their root motion to hand over.
        if self.layers.iter().any(|layer| layer.travel.is_some()) {
            self.evaluate();
        }
        let chosen = |(index, layer): &(usize, &Layer)| is_chosen(LayerId(*index), layer);
        let weight = self
            .layers
            .iter()
            .enumerate()
            .filter(chosen)
            .map(|(_, layer)| layer.weight * layer.ease())
            .sum();
        dispatch!(vector::level(), simd => {
            self.blend(simd, &is_chosen);
            self.posture.local.blocks.iter_mut().for_each(|block| blend::normalize(simd, block));
        });
        for id in (0..self.layers.len()).map(LayerId) {
            if is_chosen(id, &self.layers[id.0]) {
                self.halt(id);
            }
        }
        let layer = &mut self.layers[still.0];
        for (held, left) in lanes(&mut layer.mask).iter_mut().zip(lanes(&mut self.left)) {
            *held = 1.0 - *left;
        }
        if let LayerSource::Capture(pose) = &mut layer.source {
            pose.blocks.copy_from_slice(&self.posture.local.blocks);
            blend::rescale(pose, &layer.mask);
        }
        layer.set_weight(weight);
        (layer.is_active, layer.is_changed, layer.priority) = (seconds > 0.0, true, priority);
        (layer.ramp, layer.ramp_rate) = (1.0, -seconds.recip());
        // The blend above used the posture as its scratch.
        self.evaluate();
    }

    pub(super) fn ramp(&mut self, id: LayerId, seconds: f64) {
        let layer = &mut self.layers[id.0];
        if layer.is_active {
            layer.ramp = (layer.ramp + layer.ramp_rate * seconds).clamp(0.0, 1.0);
            if layer.ramp_rate < 0.0 && layer.ramp <= TOLERANCE {
                self.halt(id);
            }
        }
    }

    pub(super) fn halt(&mut self, id: LayerId) {
        let layer = &mut self.layers[id.0];
        layer.end_states(id, &mut self.log);
        (layer.is_active, layer.leader) = (false, None);
        self.layers.iter_mut().for_each(|layer| _ = layer.leader.take_if(|leader| *leader == id));
    }
}
