//! A piece of motion, with what is known about it besides its keys.

use std::ops::RangeInclusive;
use std::sync::Arc;

use fearless_simd::dispatch;

use super::keys::{MOST_FRAMES, PackedKeys};
use super::local::LANES;
use super::retarget::Retargeting;
use super::root_motion::{RootJoint, Travel};
use super::{Channel, Cycle, LocalPose, Notify, Skeleton};
use crate::Error;
use crate::anim::Track;
use crate::base::{spelling, vector};

/// Motion for the joints of one skeleton. Clones share their data.
#[derive(Debug, Clone)]
pub struct Clip {
    pub(super) keys: Arc<PackedKeys>,
    pub(super) metadata: Arc<ClipMetadata>,
}

#[derive(Debug, Clone)]
pub(super) struct ClipMetadata {
    pub(super) skeleton: Skeleton,
    name: String,
    duration: f64,
    pub(super) weight: f32,
    pub(super) cycle: Cycle,
    /// By rising time.
    text_keys: Vec<(f64, String)>,
    curves: Vec<(String, Track)>,
    ranges: Vec<(String, RangeInclusive<f64>)>,
    pub(super) priorities: Vec<(usize, i16)>,
    pub(super) notifies: Vec<Arc<Notify>>,
    pub(super) root: Option<RootJoint>,
}

impl Clip {
    /// A looping clip of weight 1, from time 0 to its latest key. It controls each joint that has a
    /// channel; that joint's other properties keep their rest values.
    pub fn new(
        skeleton: &Skeleton,
        name: impl Into<String>,
        channels: Vec<Channel>,
    ) -> Result<Self, Error> {
        Self::within(skeleton, name.into(), channels, &mut { MOST_FRAMES })
    }

    /// Takes its frames out of `room`, which several clips may share.
    pub(crate) fn within(
        skeleton: &Skeleton,
        name: String,
        channels: Vec<Channel>,
        room: &mut usize,
    ) -> Result<Self, Error> {
        let ends = channels.iter().filter_map(|channel| channel.times.last());
        let metadata = ClipMetadata {
            skeleton: skeleton.clone(),
            name,
            duration: ends.fold(0.0, |latest, &end| end.max(latest)).into(),
            weight: 1.0,
            cycle: Cycle::Loop,
            text_keys: Vec::new(),
            curves: Vec::new(),
            ranges: Vec::new(),
            priorities: Vec::new(),
            notifies: Vec::new(),
            root: None,
        };
        Ok(Self {
            keys: Arc::new(PackedKeys::new(skeleton, channels, room)?),
            metadata: Arc::new(metadata),
        })
    }

    fn with(mut self, change: impl FnOnce(&mut ClipMetadata)) -> Self {
        change(Arc::make_mut(&mut self.metadata));
        self
    }

    /// With the weight that an activation has by default.
    #[must_use]
    pub fn with_weight(self, weight: f32) -> Self {
        self.with(|metadata| metadata.weight = weight)
    }

    /// With what its layers do at its end.
    #[must_use]
    pub fn with_cycle(self, cycle: Cycle) -> Self {
        self.with(|metadata| metadata.cycle = cycle)
    }

    /// With a text key. These have a meaning, in any letter case:
    ///
    /// | Text | Meaning |
    /// |---|---|
    /// | `start`, `end` | The part that layers play |
    /// | `Blend: 6`, `BlendIn: 9`, `BlendOut: 3` | Default eases, in thirtieths of a second |
    /// | `noBlend` | Default eases are 0 |
    /// | `morph: left foot down` | A moment by which two clips are kept in step |
    #[must_use]
    pub fn with_text_key(self, time: f64, text: impl Into<String>) -> Self {
        let place = self.metadata.text_keys.partition_point(|key| key.0 <= time);
        self.with(|metadata| metadata.text_keys.insert(place, (time, text.into())))
    }

    /// With a named number that varies over its time.
    #[must_use]
    pub fn with_curve(self, name: impl Into<String>, curve: Track) -> Self {
        self.with(|metadata| metadata.curves.push((name.into(), curve)))
    }

    /// With a named part of its time.
    #[must_use]
    pub fn with_range(self, name: impl Into<String>, range: RangeInclusive<f64>) -> Self {
        self.with(|metadata| metadata.ranges.push((name.into(), range)))
    }

    /// With a priority for one joint, which outranks that of any activation.
    #[must_use]
    pub fn with_priority(self, joint: usize, priority: i16) -> Self {
        self.with(|metadata| metadata.priorities.push((joint, priority)))
    }

    /// With an event on its time line.
    #[must_use]
    pub fn with_notify(self, notify: Notify) -> Self {
        self.with(|metadata| metadata.notifies.push(Arc::new(notify)))
    }

    /// With root motion: the clip plays on the spot, and what it moves this joint over the ground and
    /// turns it about Y goes to [`Mixer::take_root_motion`](super::Mixer::take_root_motion).
    #[must_use]
    pub fn with_root_motion(self, joint: usize) -> Self {
        self.with(|metadata| metadata.root = RootJoint::new(&metadata.skeleton, joint))
    }

    /// The same motion for another skeleton, such as that of a model in another file. It may have other names, rest
    /// poses, units and proportions. Joints are matched by their parts in a human body, or else by name, and those without
    /// a match are left out. It fails if no joint that it moves has a match.
    pub fn retarget(&self, skeleton: &Skeleton) -> Result<Self, Error> {
        self.retarget_with(skeleton, &[])
    }

    /// The same, where each pair is a joint of `skeleton` and the joint of the clip's own that it follows.
    pub fn retarget_with(
        &self,
        skeleton: &Skeleton,
        pairs: &[(usize, usize)],
    ) -> Result<Self, Error> {
        let old = &*self.metadata;
        if pairs
            .iter()
            .any(|&(new, own)| new >= skeleton.joints().len() || own >= old.skeleton.joints().len())
        {
            return Err(Error::invalid("a pair has a joint that does not exist"));
        }
        let retargeting = Retargeting::new(&old.skeleton, skeleton, pairs);
        let channels = retargeting.channels(&self.clone().with(|metadata| metadata.root = None));
        if channels.is_empty() {
            return Err(Error::invalid(
                "the clip moves no joint that the skeleton has a match for",
            ));
        }
        let follower = |joint| retargeting.sources.iter().position(|&source| source == Some(joint));
        let priorities = old
            .priorities
            .iter()
            .filter_map(|&(joint, priority)| Some((follower(joint)?, priority)));
        let metadata = ClipMetadata {
            skeleton: skeleton.clone(),
            priorities: priorities.collect(),
            root: old
                .root
                .as_ref()
                .and_then(|root| RootJoint::new(skeleton, follower(root.joint)?)),
            ..old.clone()
        };
        Ok(Self {
            keys: Arc::new(PackedKeys::new(skeleton, channels, &mut { MOST_FRAMES })?),
            metadata: Arc::new(metadata),
        })
    }

    pub(crate) fn with_name(self, name: &str) -> Self {
        self.with(|metadata| metadata.name = name.into())
    }

    /// It may be empty.
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// The time of its latest key, in seconds.
    pub fn duration(&self) -> f64 {
        self.metadata.duration
    }

    /// The curve with this name.
    pub fn curve(&self, name: &str) -> Result<&Track, Error> {
        let curves = &self.metadata.curves;
        spelling::find("curve", name, curves.iter().map(|curve| &*curve.0)).map(|at| &curves[at].1)
    }

    /// Unlike [`curve`](Self::curve), it allocates nothing when there is none.
    pub(super) fn find_curve(&self, name: &str) -> Option<&Track> {
        self.metadata.curves.iter().find(|curve| curve.0 == name).map(|curve| &curve.1)
    }

    /// The range with this name.
    pub fn range(&self, name: &str) -> Result<RangeInclusive<f64>, Error> {
        let ranges = &self.metadata.ranges;
        spelling::find("range", name, ranges.iter().map(|range| &*range.0))
            .map(|at| ranges[at].1.clone())
    }

    /// Its text keys, by rising time.
    pub fn text_keys(&self) -> impl Iterator<Item = (f64, &str)> + Clone {
        self.metadata.text_keys.iter().map(|(time, text)| (*time, &**text))
    }

    /// Its notifies, in the order in which they were added.
    pub fn notifies(&self) -> impl Iterator<Item = &Notify> {
        self.metadata.notifies.iter().map(|notify| &**notify)
    }

    /// Replaces `pose` with the clip's at `time` seconds. Outside its keys the nearest holds.
    pub fn sample(&self, time: f64, pose: &mut LocalPose) {
        let rest = self.metadata.skeleton.rest();
        if pose.blocks.len() == rest.blocks.len() {
            pose.blocks.copy_from_slice(&rest.blocks);
        } else {
            *pose = rest.clone();
        }
        dispatch!(vector::level(), simd => self.keys.sample(simd, time as f32, pose));
        if let Some(root) = &self.metadata.root {
            root.remove_travel(pose);
        }
    }

    /// The root motion between two times.
    pub(super) fn travel(&self, times: [f64; 2], scratch: &mut LocalPose) -> Travel {
        let Some(root) = &self.metadata.root else { return Travel::default() };
        let [from, to] = times.map(|time| {
            scratch.set(root.joint, self.metadata.skeleton.joints()[root.joint].rest);
            dispatch!(vector::level(), simd => self.keys.sample(simd, time as f32, scratch));
            root.travel(scratch)
        });
        from.to(to)
    }

    /// How many joints and morph weights it controls.
    pub(crate) fn controls(&self) -> usize {
        self.keys
            .strips
            .iter()
            .flat_map(|strip| strip.controls.0)
            .filter(|&control| control > 0.0)
            .count()
    }

    pub(super) fn moves(&self, joint: usize) -> bool {
        let mut strips = self.keys.strips.iter();
        strips.any(|strip| strip.block == joint / LANES && strip.controls.0[joint % LANES] > 0.0)
    }

    pub(crate) fn has_morph_keys(&self) -> bool {
        self.keys_named("morph").next().is_some()
    }

    /// The keys that are `word`, or `word: text`, each with its time and that text.
    pub(super) fn keys_named(&self, word: &str) -> impl Iterator<Item = (f64, &str)> + Clone {
        self.text_keys().filter_map(move |(time, key)| {
            let (head, rest) = key.split_once(':').unwrap_or((key, ""));
            head.trim().eq_ignore_ascii_case(word).then_some((time, rest.trim()))
        })
    }

    /// From its `start` key to its `end` key.
    pub(crate) fn span(&self) -> RangeInclusive<f64> {
        let key = |word| self.keys_named(word).map(|key| key.0).find(|time| time.is_finite());
        let start = key("start").unwrap_or(0.0);
        start..=key("end").unwrap_or(self.duration()).max(start)
    }

    /// The longest ease that these keys ask for, in seconds.
    pub(super) fn default_ease(&self, words: &[&str]) -> Option<f64> {
        let frames = words
            .iter()
            .flat_map(|word| self.keys_named(word))
            .filter_map(|key| key.1.parse().ok());
        let none = self.keys_named("noBlend").next().map(|_| 0.0);
        none.or(frames.reduce(f64::max).map(|frames| frames / 30.0))
    }
}
