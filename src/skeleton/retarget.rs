//! A clip moved to another skeleton.
//!
//! If that has the same bones, the keys are copied. Otherwise each joint is turned in the model's space as its source is,
//! from a rest pose whose limbs are first pointed like the source's. Only the hips and what carries them are moved, by
//! the ratio of the legs' lengths. Last, each leg is bent so that its foot is where that ratio puts it.

use std::f32::consts::FRAC_PI_3;

use glam::{Quat, Vec3};

use super::humanoid::Humanoid;
use super::ik::arc;
use super::{Channel, Clip, Interpolation, Posture, Property, Skeleton, copy_keys};

const KEYS_A_SECOND: f64 = 60.0;
/// Of all joints together.
const MOST_KEYS: usize = 2_000_000;

pub(super) struct Retargeting {
    /// The rest poses.
    from: Posture,
    to: Posture,
    bodies: Option<[Humanoid; 2]>,
    /// For each joint of the new skeleton, the one that it follows.
    pub(super) sources: Vec<Option<usize>>,
}

/// The joint of `to` with the name of one in `from`, if that name is unique in both.
fn namesake(joint: usize, from: &Skeleton, to: &Skeleton) -> Option<usize> {
    let name = &from.joints()[joint].name;
    let found = to.find(name).ok().filter(|_| !name.is_empty())?;
    (to.joints()[found].name == *name && from.find(name).ok()? == joint).then_some(found)
}

/// From a joint to `end`, or else towards its children.
fn direction(posture: &Posture, joint: usize, end: Option<usize>) -> Vec3 {
    let to = |other| posture.position(other) - posture.position(joint);
    end.map_or_else(|| posture.skeleton.children(joint).map(to).sum(), to)
}

fn middle(posture: &Posture, body: &Humanoid, place_in_leg: usize) -> Vec3 {
    let [left, right] = body.legs.map(|leg| posture.position(leg[place_in_leg]));
    left.midpoint(right)
}

impl Retargeting {
    /// `pairs` are joints of `to`, each with its source in `from`.
    pub(super) fn new(from: &Skeleton, to: &Skeleton, pairs: &[(usize, usize)]) -> Self {
        let mut sources =
            Vec::from_iter((0..to.joints().len()).map(|joint| namesake(joint, to, from)));
        let bodies = Humanoid::find(from).zip(Humanoid::find(to)).map(<[_; 2]>::from);
        let by_body = match &bodies {
            Some([old, new]) if sources[new.legs[0][0]] != Some(old.legs[0][0]) => new.pairs(old),
            _ => Vec::new(),
        };
        for &(joint, source) in by_body.iter().chain(pairs) {
            sources[joint] = Some(source);
        }
        Self { from: Posture::new(from), to: Posture::new(to), bodies, sources }
    }

    /// Parents first, each with its source.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.to.skeleton.parents_first().filter_map(|joint| Some((joint, self.sources[joint]?)))
    }

    /// Each joint whose parent follows its source's parent: the two in the old skeleton, and the two in the new.
    fn bones(&self) -> impl Iterator<Item = [[usize; 2]; 2]> {
        self.pairs().filter_map(|(joint, source)| {
            let old = self.from.skeleton.joints()[source].parent?;
            let new = self.to.skeleton.joints()[joint].parent?;
            // How far the hips are from their parent is a matter of the pose.
            let is_placed = self
                .bodies
                .as_ref()
                .is_some_and(|[_, body]| self.to.skeleton.carries(joint, body.hips));
            (self.sources[new] == Some(old) && !is_placed).then_some([[old, source], [new, joint]])
        })
    }

    /// Whether the two are made alike, so that the same rotation of a joint means the same in both.
    fn shares_axes(&self, offsets: &[Quat]) -> bool {
        let old = self.from.skeleton.joints();
        let new = self.to.skeleton.joints();
        let mut alike = 0;
        let mut unlike = 0;
        for [[_, source], [_, joint]] in self.bones() {
            match arc(old[source].rest.translation, new[joint].rest.translation).w > 0.98 {
                true => alike += 1,
                false => unlike += 1,
            }
        }
        let is_rolled = |&joint: &usize| offsets[joint].angle_between(Quat::IDENTITY) > FRAC_PI_3;
        self.pairs().all(|(joint, source)| {
            new[joint].name == old[source].name && !new[joint].name.is_empty()
        }) && alike >= 4 * unlike
            && !self.limb_bones().iter().map(|(joint, _)| joint).any(is_rolled)
    }

    fn has_same_bones(&self) -> bool {
        let has_same_length = |[[a, b], [c, d]]: [[usize; 2]; 2]| {
            let old = self.from.distance(a, b);
            let new = self.to.distance(c, d);
            (old - new).abs() <= 1e-3 * old + 1e-6
        };
        let has_same_base = |[old, new]: &[Humanoid; 2]| {
            self.from.parent_matrix(old.hips).abs_diff_eq(self.to.parent_matrix(new.hips), 1e-4)
        };
        self.bones().all(has_same_length) && self.bodies.as_ref().is_none_or(has_same_base)
    }

    /// The start of each long bone of the new skeleton's arms and legs, and its end if that has a source.
    fn limb_bones(&self) -> Vec<(usize, Option<usize>)> {
        let Some([_, body]) = &self.bodies else { return Vec::new() };
        let legs = body.legs.map(|leg| leg.map(Some));
        let arms = body.arms.map(|[_, upper, lower, hand]| [upper, lower, hand]);
        let bones = legs
            .into_iter()
            .chain(arms)
            .flat_map(|[root, middle, end]| [(root, middle), (middle, end)]);
        bones
            .filter_map(|(start, end)| {
                Some((start?, end.filter(|&end| self.sources[end].is_some())))
            })
            .collect()
    }

    /// For each joint, its rotation in the model's space relative to its source's, once that is turned by `yaw`.
    fn offsets(&self, yaw: Quat) -> Vec<Quat> {
        let mut alignments = vec![Quat::IDENTITY; self.sources.len()];
        for (start, end) in self.limb_bones() {
            let Some(source) = self.sources[start] else { continue };
            let wanted = yaw * direction(&self.from, source, end.and_then(|end| self.sources[end]));
            let alignment = arc(alignments[start] * direction(&self.to, start, end), wanted)
                * alignments[start];
            for joint in
                [start].into_iter().chain(end).flat_map(|top| self.to.skeleton.subtree(top))
            {
                alignments[joint] = alignment;
            }
        }
        // Both stand flat on the ground at rest, however their legs are bent.
        for [_, _, foot] in self.bodies.iter().flat_map(|[_, body]| body.legs) {
            for joint in self.to.skeleton.subtree(foot) {
                alignments[joint] = Quat::IDENTITY;
            }
        }
        for (joint, source) in self.pairs() {
            alignments[joint] = (yaw * self.from.rotation(source)).inverse()
                * alignments[joint]
                * self.to.rotation(joint);
        }
        alignments
    }

    /// How many times as large the new skeleton is.
    fn scale(&self) -> f32 {
        let [old, new] = match &self.bodies {
            Some([old, new]) => {
                [self.from.limb_length(old.legs[0]), self.to.limb_length(new.legs[0])]
            }
            None => self.bones().fold([0.0; 2], |[old, new], [[a, b], [c, d]]| {
                [old + self.from.distance(a, b), new + self.to.distance(c, d)]
            }),
        };
        Some(new / old).filter(|scale| scale.is_normal()).unwrap_or(1.0)
    }

    pub(super) fn channels(&self, clip: &Clip) -> Vec<Channel> {
        let heading = |body: &Humanoid, rest| body.forward(rest).x.atan2(body.forward(rest).z);
        let mut yaw = self.bodies.as_ref().map_or(Quat::IDENTITY, |[old, new]| {
            Quat::from_rotation_y(heading(new, &self.to) - heading(old, &self.from))
        });
        let mut offsets = self.offsets(yaw);
        let mut channels = copy_keys::channels(clip, &self.to.skeleton, self.pairs());
        if self.shares_axes(&offsets) {
            if self.has_same_bones() {
                return channels;
            }
            yaw = Quat::IDENTITY;
            offsets.fill(Quat::IDENTITY);
        }
        channels.retain(|channel| matches!(channel.property, Property::MorphWeight(_)));

        let joints = self.controlled(clip);
        let most = (MOST_KEYS / self.sources.len().max(1)).max(2);
        let last = ((clip.duration() * KEYS_A_SECOND).round() as usize).clamp(1, most);
        let times = Vec::from_iter(
            (0..=last).map(|key| (clip.duration() * key as f64 / last as f64) as f32),
        );
        let mut keys = vec![(Vec::new(), Vec::new()); joints.len()];
        let mut source = self.from.clone();
        for &time in &times {
            source.sample(clip, time.into());
            let posture = self.follow(&source, yaw, &offsets);
            for (&joint, (translations, rotations)) in joints.iter().zip(&mut keys) {
                translations.extend(posture.local.transform(joint).translation.to_array());
                rotations.extend(posture.local.transform(joint).rotation.to_array());
            }
        }
        for (joint, (translations, rotations)) in joints.into_iter().zip(keys) {
            for (property, values) in
                [(Property::Translation, translations), (Property::Rotation, rotations)]
            {
                channels.push(Channel::new(
                    joint,
                    property,
                    Interpolation::Linear,
                    times.clone(),
                    values,
                ));
            }
        }
        channels
    }

    /// The joints whose sources the clip moves, itself or through joints that nothing follows, and the limbs below them.
    fn controlled(&self, clip: &Clip) -> Vec<usize> {
        let mut is_followed = vec![false; self.from.matrices().len()];
        let mut is_controlled = vec![false; self.sources.len()];
        for (joint, source) in self.pairs() {
            let between = self
                .from
                .skeleton
                .ancestors(source)
                .skip(1)
                .take_while(|&above| !is_followed[above]);
            is_controlled[joint] = between.chain([source]).any(|joint| clip.moves(joint));
            is_followed[source] = true;
        }
        if let Some([_, body]) = &self.bodies {
            for [carrier, joint] in body.bones() {
                let is_in_leg = body.legs.as_flattened().contains(&joint);
                is_controlled[joint] |= is_controlled[carrier]
                    && (is_in_leg || !self.to.skeleton.carries(carrier, joint));
            }
        }
        (0..self.sources.len()).filter(|&joint| is_controlled[joint]).collect()
    }

    fn follow(&self, source: &Posture, yaw: Quat, offsets: &[Quat]) -> Posture {
        let mut posture = self.to.clone();
        let skeleton = &self.to.skeleton;
        let scale = self.scale();
        let mut rotations = vec![Quat::IDENTITY; offsets.len()];
        for joint in skeleton.parents_first() {
            let parent =
                skeleton.joints()[joint].parent.map_or(Quat::IDENTITY, |parent| rotations[parent]);
            let mut local = posture.local.transform(joint);
            if let Some(followed) = self.sources[joint] {
                local.rotation =
                    (parent.inverse() * yaw * source.rotation(followed) * offsets[joint])
                        .normalize();
            }
            rotations[joint] = parent * local.rotation;
            posture.local.set(joint, local);
        }
        posture.refresh();

        // Without hips, it is the joints down to the first fork that carry the whole.
        let is_fork = |&(joint, _): &(usize, usize)| skeleton.children(joint).count() > 1;
        let top = self.pairs().find(is_fork).or(self.pairs().next()).map_or(0, |(joint, _)| joint);
        let hips = self.bodies.as_ref().map_or(top, |[_, body]| body.hips);
        for (joint, followed) in self.pairs().filter(|&(joint, _)| skeleton.carries(joint, hips)) {
            let shift = source.position(followed) - self.from.position(followed);
            posture.place(joint, self.to.position(joint) + yaw * shift * scale);
        }
        let Some([old, new]) = &self.bodies else { return posture };
        let attach = |posture: &mut Posture| {
            for [carrier, joint] in new
                .bones()
                .into_iter()
                .filter(|&[carrier, joint]| !skeleton.carries(carrier, joint))
            {
                let carried = posture.matrices()[carrier] * self.to.matrices()[carrier].inverse();
                posture.place(joint, carried.transform_point3(self.to.position(joint)));
            }
        };
        attach(&mut posture);
        // The height of the thighs is measured from the ankles at rest, since the knees may be bent there.
        let base = |rest, body| middle(rest, body, 0).with_y(middle(rest, body, 2).y);
        let thighs =
            base(&self.to, new) + yaw * (middle(source, old, 0) - base(&self.from, old)) * scale;
        posture.place(hips, posture.position(hips) + thighs - middle(&posture, new, 0));
        attach(&mut posture);
        for ([old_thigh, _, old_foot], leg) in old.legs.into_iter().zip(new.legs) {
            let reach = yaw * (source.position(old_foot) - source.position(old_thigh)) * scale;
            posture.plant(leg, posture.position(leg[0]) + reach, new.forward(&posture));
        }
        attach(&mut posture);
        posture
    }
}
