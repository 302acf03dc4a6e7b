//! The joints of a character, and how they hang together.

use std::ops::Range;
use std::sync::Arc;

use super::local::{LocalPose, TRANSLATION, Transform};
use crate::Error;
use crate::base::spelling;

/// One joint of a [`Skeleton`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// It may be empty, and need not be unique.
    pub name: String,
    /// The index of the joint that carries it, which may come later.
    pub parent: Option<usize>,
    /// Where it is when nothing moves it.
    pub rest: Transform,
    /// The weight at rest of each morph target of its mesh.
    pub morph_weights: Vec<f32>,
}

impl Joint {
    /// A joint without morph targets.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest, morph_weights: Vec::new() }
    }
}

/// A tree of joints, or several. Clones share their data.
#[derive(Debug, Clone)]
pub struct Skeleton(Arc<SharedJoints>);

#[derive(Debug)]
struct SharedJoints {
    joints: Vec<Joint>,
    /// Each joint and its parent, depth first. A root's parent is `u32::MAX`.
    order: Vec<[u32; 2]>,
    /// For each joint, where it and its descendants are in that order.
    subtrees: Vec<Range<usize>>,
    /// For each joint, the lanes of its morph weights.
    morphs: Vec<Range<usize>>,
    rest: LocalPose,
}

impl Skeleton {
    /// It fails if a parent does not exist, or if joints carry each other in a circle.
    pub fn new(joints: impl IntoIterator<Item = Joint>) -> Result<Self, Error> {
        let joints: Vec<_> = joints.into_iter().collect();
        let mut children = vec![Vec::new(); joints.len()];
        let mut stack = Vec::new();
        for (index, joint) in joints.iter().enumerate().rev() {
            let siblings = joint.parent.map_or(Some(&mut stack), |parent| children.get_mut(parent));
            siblings
                .ok_or_else(|| {
                    Error::invalid(format!("joint {index} has a parent that does not exist"))
                })?
                .push(index);
        }
        let mut order = Vec::new();
        let mut subtrees = vec![0..0; joints.len()];
        while let Some(joint) = stack.pop() {
            subtrees[joint] = order.len()..order.len() + 1;
            order.push([
                joint as u32,
                joints[joint].parent.map_or(u32::MAX, |parent| parent as u32),
            ]);
            stack.append(&mut children[joint]);
        }
        if let Some(joint) = subtrees.iter().position(Range::is_empty) {
            return Err(Error::invalid(format!(
                "joint {joint} has no root: its parents form a circle"
            )));
        }
        for &[joint, parent] in order.iter().rev().filter(|pair| pair[1] != u32::MAX) {
            let end = subtrees[joint as usize].end;
            subtrees[parent as usize].end = end.max(subtrees[parent as usize].end);
        }

        let mut lanes = joints.len();
        let morphs = joints.iter().map(|joint| {
            lanes += joint.morph_weights.len();
            lanes - joint.morph_weights.len()..lanes
        });
        let morphs: Vec<_> = morphs.collect();
        let mut rest = LocalPose::identity(joints.len(), lanes);
        for (index, joint) in joints.iter().enumerate() {
            rest.set(index, joint.rest);
            for (lane, &weight) in morphs[index].clone().zip(&joint.morph_weights) {
                rest.write(lane, TRANSLATION, &[weight]);
            }
        }
        Ok(Self(Arc::new(SharedJoints { joints, order, subtrees, morphs, rest })))
    }

    /// Its joints. Everything else names a joint by its place here.
    pub fn joints(&self) -> &[Joint] {
        &self.0.joints
    }

    /// The one joint with this name or, failing that, with this index. Exporters often name a
    /// mesh after the joint that carries it, so a namesake just below a joint does not count.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        let joints = self.joints();
        let is_echo =
            |joint: &Joint| joint.parent.is_some_and(|parent| joints[parent].name == joint.name);
        spelling::find_numbered(
            "joint",
            name,
            joints.iter().map(|joint| if is_echo(joint) { "" } else { &joint.name }),
        )
    }

    /// A joint and all that it carries, parents first.
    pub fn subtree(&self, joint: usize) -> impl Iterator<Item = usize> + Clone {
        let range = self.0.subtrees.get(joint).cloned().unwrap_or_default();
        self.0.order[range].iter().map(|pair| pair[0] as usize)
    }

    /// Whether `joint` is `other`, or lies above it.
    pub(crate) fn carries(&self, joint: usize, other: usize) -> bool {
        self.0.subtrees[joint].contains(&self.0.subtrees[other].start)
    }

    /// A joint, its parent, and so on.
    pub(super) fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.0.joints[joint].parent)
    }

    pub(super) fn children(&self, joint: usize) -> impl Iterator<Item = usize> {
        let subtree = &self.0.subtrees[joint];
        let child =
            |place: usize| subtree.contains(&place).then(|| self.0.order[place][0] as usize);
        std::iter::successors(child(subtree.start + 1), move |&last| {
            child(self.0.subtrees[last].end)
        })
    }

    /// The lowest joint that carries all of these.
    pub(crate) fn common_ancestor(
        &self,
        joints: impl Iterator<Item = usize> + Clone,
    ) -> Option<usize> {
        self.ancestors(joints.clone().next()?)
            .find(|&above| joints.clone().all(|joint| self.carries(above, joint)))
    }

    pub(crate) fn parents_first(&self) -> impl Iterator<Item = usize> {
        self.0.order.iter().map(|&[joint, _]| joint as usize)
    }

    /// The pose in which nothing is moved.
    pub fn rest(&self) -> &LocalPose {
        &self.0.rest
    }

    pub(super) fn order(&self) -> &[[u32; 2]] {
        &self.0.order
    }

    pub(super) fn morph_lanes(&self, joint: usize) -> Range<usize> {
        self.0.morphs.get(joint).cloned().unwrap_or_default()
    }

    /// The lane of a joint and those of its morph weights.
    pub(super) fn lanes(&self, joint: usize) -> impl Iterator<Item = usize> + use<> {
        self.morph_lanes(joint).chain((joint < self.joints().len()).then_some(joint))
    }

    /// Whether a clip made for one can play on the other.
    pub(super) fn matches(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.order == other.0.order && self.0.morphs == other.0.morphs)
    }
}
