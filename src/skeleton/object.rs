//! An OBJ8 object's animation hierarchy as a skeleton.

use glam::Mat4;

use super::{Joint, LocalPose, Skeleton, Transform};
use crate::anim::analysis::chain::fold_chains;
use crate::anim::probe;
use crate::obj8::Animation;
use crate::{Error, Object, Pose, Registry};

/// An object's transforms as joints, so that its evaluated pose can be a layer of a mixer.
///
/// Each transform is a joint, named for its dataref and line, as in `acme/door:31`.
#[derive(Debug, Clone)]
pub struct ObjectSkeleton {
    skeleton: Skeleton,
    /// The frame after each joint's transform.
    frames: Pose,
    /// For each animation, the joint of the nearest transform at or before it.
    joints: Vec<Option<usize>>,
    draws: Vec<Option<usize>>,
}

fn local(frames: &Pose, joint: usize, parent: Option<usize>) -> Transform {
    let frame = |joint| frames.draw(joint).map_or(Mat4::IDENTITY, |draw| draw.matrix);
    let relative = parent.map_or(frame(joint), |parent| frame(parent).inverse() * frame(joint));
    Transform { scale: glam::Vec3::ONE, ..Transform::from_matrix(relative) }
}

impl ObjectSkeleton {
    /// Its rest pose is the object's with every dataref at 0.
    pub fn new(object: &Object, registry: &mut Registry) -> Result<Self, Error> {
        let mut transforms = Vec::new();
        let joints = fold_chains(object, None, |&parent, animation| {
            if animation.is_switch() {
                return parent;
            }
            transforms.push((animation, parent));
            Some(transforms.len() - 1)
        });
        let indices: Vec<_> = transforms.iter().map(|transform| transform.0.index()).collect();
        let rest = probe(object, &indices, &mut Registry::new());
        let skeleton =
            Skeleton::new(transforms.iter().enumerate().map(|(joint, &(transform, parent))| {
                let name = format!(
                    "{}:{}",
                    transform.dataref().unwrap_or("static"),
                    transform.statement().line()
                );
                Joint::new(name, parent, local(&rest, joint, parent))
            }))?;
        let draws = object.draws().map(|draw| joints[draw.animations().next()?.index()]).collect();
        Ok(Self { skeleton, frames: probe(object, &indices, registry), joints, draws })
    }

    /// The hierarchy.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// For each of the object's draws, the joint whose matrix places it, if any does.
    pub fn draw_joints(&self) -> &[Option<usize>] {
        &self.draws
    }

    /// Evaluates the object at the registry's present values into `pose`.
    pub fn sample(&mut self, registry: &Registry, pose: &mut LocalPose) {
        self.frames.update(registry);
        for (index, joint) in self.skeleton.joints().iter().enumerate() {
            pose.set(index, local(&self.frames, index, joint.parent));
        }
    }

    pub(crate) fn joint_of(&self, animation: Animation<'_>) -> Option<usize> {
        self.joints.get(animation.index()).copied().flatten()
    }
}
