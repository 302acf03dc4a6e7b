//! A layer or a state as a rig's file has it.

use indexmap::IndexMap;
use serde::Deserialize;

use super::clips::{self, ClipRange};
use super::layer_trigger::LayerTrigger;
use super::layers::RigLayer;
use super::parts::Mapping;
use super::space::{SpaceAxisKey, SpaceLayer, SpacePointTable};
use super::value::{DrivenNumber, KeyedValue, TriggerWatch};
use super::{RigReader, SpannedName};
use crate::Error;
use crate::formats::toml_file::{Amount, Fraction, PartName, PlainOr, Spanned};
use crate::formats::trigger::Trigger;
use crate::skeleton::{Clip, Cycle, Gait, LayerId, Mixer};

/// `[[layer]]` and `[[state]]`
#[derive(Deserialize, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct LayerTable {
    name: Option<String>,
    clip: Option<SpannedName>,
    clips: Option<Vec<SpacePointTable>>,
    x: Option<SpaceAxisKey>,
    y: Option<SpaceAxisKey>,
    parts: Option<IndexMap<SpannedName, PartName>>,
    range: Option<ClipRange>,
    cycle: Option<Cycle>,
    pub(super) priority: Option<i16>,
    pub(super) priorities: IndexMap<SpannedName, i16>,
    mask: Option<Vec<SpannedName>>,
    joint_weights: IndexMap<SpannedName, Fraction>,
    pub(super) additive: bool,
    reference: Option<Amount>,
    pub(super) weight: Option<Spanned<DrivenNumber>>,
    ease: Option<DrivenNumber>,
    time: Option<DrivenNumber>,
    speed: Option<DrivenNumber>,
    pub(super) sync: Option<SpannedName>,
    #[serde(rename = "while")]
    during: Option<Trigger>,
    start: Option<Trigger>,
    stop: Option<Trigger>,
    resume: bool,
    pub(super) replaces: Option<Spanned<PlainOr<String, Vec<String>>>>,
    ease_in: Option<Amount>,
    ease_out: Option<Amount>,
}

impl LayerTable {
    fn conflict(&self) -> Option<&'static str> {
        let is_timed = [self.time.is_some(), self.speed.is_some(), self.sync.is_some()];
        let needs_clip = is_timed.contains(&true)
            || self.range.is_some()
            || self.cycle.is_some()
            || self.reference.is_some()
            || !self.priorities.is_empty();
        let conflicts = [
            (
                [self.clip.is_some(), self.clips.is_some(), self.parts.is_some()]
                    .iter()
                    .filter(|&&has| has)
                    .count()
                    != 1,
                "a layer needs either a `clip`, `clips` or `parts`",
            ),
            (
                self.clips.is_some() != self.x.is_some() || self.y.is_some() && self.x.is_none(),
                "`clips` and `x` go together, and perhaps with `y`",
            ),
            (
                self.clips.is_some()
                    && (self.time.is_some() || self.sync.is_some() || self.range.is_some()),
                "`clips` keep in step by themselves, so they have no `time`, `sync` or `range`",
            ),
            (
                self.parts.is_some() && needs_clip,
                "`time`, `speed`, `sync`, `range`, `cycle`, `reference` and `priorities` need a `clip`",
            ),
            (
                self.time.is_some() && (is_timed[1] || is_timed[2]),
                "`time` goes with neither `speed` nor `sync`",
            ),
            (
                self.during.is_some() && (self.start.is_some() || self.stop.is_some()),
                "`while` goes with neither `start` nor `stop`",
            ),
            (self.reference.is_some() && !self.additive, "`reference` needs `additive = true`"),
        ];
        conflicts.into_iter().find_map(|(is_met, cause)| is_met.then_some(cause))
    }

    fn clip(&self, name: &SpannedName, reader: &mut RigReader<'_>) -> Result<Clip, Error> {
        let mut clip = reader.clip(name)?.clone();
        for (joint, &priority) in &self.priorities {
            let joints = reader.body.skeleton().subtree(reader.joint(joint)?);
            clip = joints.fold(clip, |clip, joint| clip.with_priority(joint, priority));
        }
        // The path takes the place of the way that the clip itself covers.
        let hips = reader.body.skeleton().common_ancestor(reader.legs.iter().map(|leg| leg[0]));
        if let Some(hips) = hips.filter(|_| reader.has_path) {
            let [start, end] = [clip.span().start(), clip.span().end()].map(|&time| {
                let mut posture = reader.rest.clone();
                posture.sample(&clip, time);
                posture.position(hips).with_y(0.0)
            });
            if start.distance(end) > 0.2 * reader.rest.limb_length(reader.legs[0]) {
                clip = clip.with_root_motion(hips);
            }
        }
        // A time from a dataref stops at the clip's ends, as glTF's own does.
        let cycle = self.cycle.or(self.time.as_ref().map(|_| Cycle::Once));
        Ok(cycle.into_iter().fold(clip, Clip::with_cycle))
    }

    /// A joint has the weight of the nearest joint at or above it that is named, or else 1.
    fn joint_weights(&self, reader: &RigReader<'_>) -> Result<Vec<f32>, Error> {
        let skeleton = reader.body.skeleton();
        let mut named = Vec::new();
        for (name, weight) in &self.joint_weights {
            named.push((reader.joint(name)?, weight.0 as f32));
        }
        named.sort_by_cached_key(|&(joint, _)| std::cmp::Reverse(skeleton.subtree(joint).count()));
        let mut weights = vec![1.0; skeleton.joints().len()];
        for (top, weight) in named {
            for joint in skeleton.subtree(top) {
                weights[joint] = weight;
            }
        }
        Ok(weights)
    }

    /// Gives the mixer a layer for a clip, or else for a pose, of which `mapping` has the joints.
    fn add_to_mixer(
        &self,
        clip: Option<&Clip>,
        mapping: Option<&Mapping>,
        mixer: &mut Mixer,
        reader: &RigReader<'_>,
    ) -> Result<LayerId, Error> {
        let id = match clip {
            Some(clip) => mixer.add_clip(clip)?,
            None => mixer.add_pose(),
        };
        let layer = mixer.layer_mut(id)?;
        let skeleton = reader.body.skeleton();
        let mut reference = skeleton.rest().clone();
        if let Some(clip) = clip {
            let range = clips::range(self.range.as_ref(), clip, reader.toml)?;
            clip.sample(Amount::or(self.reference, *range.start()), &mut reference);
            layer.set_range(range)?;
        }
        if self.additive {
            layer.set_additive(reference)?;
        }
        let mut allowed = vec![self.mask.is_none(); skeleton.joints().len()];
        for name in self.mask.iter().flatten() {
            skeleton.subtree(reader.joint(name)?).for_each(|joint| allowed[joint] = true);
        }
        let weights = self.joint_weights(reader)?;
        let weighted = |joint: usize| (joint, if allowed[joint] { weights[joint] } else { 0.0 });
        match mapping {
            Some(mapping) => layer.set_joint_weights(mapping.joints().map(weighted)),
            None => layer.set_joint_weights((0..allowed.len()).map(weighted)),
        }
        Ok(id)
    }

    /// Only the first state plays at the start.
    pub(super) fn add_state(
        &self,
        number: usize,
        mixer: &mut Mixer,
        reader: &mut RigReader<'_>,
    ) -> Result<RigLayer, Error> {
        let has_trigger = self.during.is_some()
            || self.start.is_some()
            || self.stop.is_some()
            || self.replaces.is_some();
        if has_trigger || self.ease_in.is_some() || self.ease_out.is_some() {
            let cause = "a [[transition]] starts a state, so that has no `while`, `start`, `stop`, `replaces`, `ease_in` or `ease_out`";
            return Err(Error::invalid(cause));
        }
        let mut state = self.add(format!("state {}", number + 1), mixer, reader)?;
        state.priority = self.priority.unwrap_or(0);
        state.cue.wanted = (number == 0).then_some(0);
        Ok(state)
    }

    pub(super) fn add(
        &self,
        default_name: String,
        mixer: &mut Mixer,
        reader: &mut RigReader<'_>,
    ) -> Result<RigLayer, Error> {
        self.conflict().map_or(Ok(()), |cause| Err(Error::invalid(cause)))?;
        let clip = self.clip.as_ref().map(|clip| self.clip(clip, reader)).transpose()?;
        let mapping = self.parts.as_ref().map(|parts| Mapping::read(parts, reader)).transpose()?;
        let mut space = None;
        let mut gait = None;
        if let Some(points) = &self.clips {
            let clips = points
                .iter()
                .map(|point| self.clip(&point.clip, reader))
                .collect::<Result<_, _>>()?;
            let axes = self.x.iter().chain(&self.y).collect();
            let add = |clip: &Clip, mixer: &mut Mixer, reader: &mut RigReader<'_>| {
                self.add_to_mixer(Some(clip), None, mixer, reader)
            };
            space = Some(SpaceLayer::read((points, axes), clips, mixer, reader, add)?);
        } else if let Some(clip) = clip.as_ref().filter(|_| reader.has_path && self.time.is_none())
        {
            gait =
                Gait::of(clip, clips::range(self.range.as_ref(), clip, reader.toml)?, &reader.legs);
        }
        let id = match &space {
            Some(space) => space.leader,
            None => self.add_to_mixer(clip.as_ref(), mapping.as_ref(), mixer, reader)?,
        };
        let inputs = &mut reader.inputs;
        let triggers = [&self.during, &self.start, &self.stop]
            .map(|trigger| trigger.clone().map(|trigger| TriggerWatch::new(trigger, inputs)));
        let eases = [self.ease_in, self.ease_out].map(|ease| ease.map(|seconds| seconds.0));
        Ok(RigLayer {
            name: self
                .name
                .clone()
                .or(self.clip.clone().map(Spanned::into_inner))
                .unwrap_or(default_name),
            priority: self.priority.unwrap_or(1),
            cue: LayerTrigger::new(triggers, eases, self.resume, self.time.is_none()),
            weight: self.weight.clone().map(|weight| weight.into_inner().resolve(inputs)),
            ease: KeyedValue::or(self.ease.clone(), 1.0, inputs),
            time: self.time.clone().map(|time| {
                time.resolve_over([0.0, clip.map_or(1.0, |clip| clip.duration())], inputs)
            }),
            speed: KeyedValue::or(self.speed.clone(), 1.0, inputs),
            id,
            mapping,
            space,
            gait,
        })
    }
}
