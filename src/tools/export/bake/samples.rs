//! A character's motion, sampled far more closely than it will be keyed.

use glam::{DAffine3, Mat4, Vec3};
use indexmap::IndexMap;

use super::plan::SampleRun;
use super::{DrivenInput, lights};
use crate::Error;
use crate::anim::analysis::span::lerp;
use crate::drawing::BatchCopy;
use crate::drawing::{Drawing, Shot};
use crate::rig::Rig;
use crate::scene::Scene;
use crate::sim::Playback;

/// Keys are fitted to every other sample, so that the error between them is measured too.
pub(super) struct Samples {
    /// For each sample, each joint in the scene, without its scale.
    pub(super) frames: Vec<Vec<DAffine3>>,
    /// Some samples whole, each with its number.
    pub(super) shots: Vec<(usize, Shot)>,
    /// For each of those, where each carried light is, if it is shown.
    pub(super) lights: Vec<Vec<Option<DAffine3>>>,
    /// Whether the size of any joint changes.
    pub(super) scales: bool,
}

pub(super) fn frame(scene: &Scene) -> Vec<DAffine3> {
    let joints = scene.rig().into_iter().flat_map(Rig::rigid_joints);
    joints
        .map(|(rotation, position)| DAffine3::from_rotation_translation(rotation, position))
        .collect()
}

fn sizes(scene: &Scene) -> Vec<Vec3> {
    let size = |matrix: Mat4| {
        Vec3::new(matrix.x_axis.length(), matrix.y_axis.length(), matrix.z_axis.length())
    };
    scene.rig().into_iter().flat_map(|rig| rig.matrices()).map(size).collect()
}

/// A modeller hides a mesh by giving it no size.
pub(super) fn is_seen(posed: &BatchCopy) -> bool {
    posed.visible && posed.matrix.determinant() != 0.0
}

/// For each thing that some shot shows, the runs in which it is shown. Those part halfway between two shots.
pub(super) fn runs<T: Copy + Eq + std::hash::Hash>(
    take: &Samples,
    shown: impl Iterator<Item = Option<T>>,
) -> IndexMap<T, Vec<SampleRun>> {
    let border = |shot: usize| {
        let before = take.shots.get(shot.checked_sub(1)?)?.0;
        let after = take.shots.get(shot)?.0;
        Some(take.part(before).midpoint(take.part(after)))
    };
    let (mut runs, mut start) = (IndexMap::<_, Vec<_>>::new(), 0);
    for run in Vec::from_iter(shown).chunk_by(|a, b| a == b) {
        if let Some(thing) = run[0] {
            runs.entry(thing).or_default().push([border(start), border(start + run.len())]);
        }
        start += run.len();
    }
    runs
}

pub(super) fn is_within(runs: &[SampleRun], part: f64) -> bool {
    runs.iter()
        .any(|[from, to]| from.is_none_or(|from| from <= part) && to.is_none_or(|to| part < to))
}

impl Samples {
    /// How far through the bake a sample is, from 0 to 1.
    pub(super) fn part(&self, sample: usize) -> f64 {
        sample as f64 / (self.frames.len() - 1) as f64
    }

    /// Whether a batch can be seen at any time.
    pub(super) fn shows(&self, batch: usize) -> bool {
        self.shots.iter().any(|(_, shot)| is_seen(&shot.batches[batch][0]))
    }

    pub(super) fn new(
        playback: &mut Playback,
        drawing: &Drawing,
        drive: &DrivenInput,
    ) -> Result<Self, Error> {
        // At 2,400 fitted samples a second, the keys of clips at every usual rate are among them.
        let seconds = if let DrivenInput::Time(seconds) = drive { *seconds } else { 1.0 };
        let room = (2_000_000 / frame(playback.scene()).len().max(1)).clamp(240, 14_400);
        let last = 2 * ((seconds * 2400.0).round() as usize).clamp(120, room);
        let vertices: usize =
            drawing.batches.iter().map(|batch| drawing.buffers[batch.buffer].vertices.len()).sum();
        let stride = (last * vertices).div_ceil(4_000_000).max(last / 2000) | 1;
        let mut take =
            Self { frames: Vec::new(), shots: Vec::new(), lights: Vec::new(), scales: false };
        let first_sizes = sizes(playback.scene());
        for sample in 0..=last {
            let along = sample as f64 / last as f64;
            match *drive {
                // A loop is sampled just short of its end, where it would start again.
                DrivenInput::Time(seconds) => {
                    playback.step((seconds * along).min(seconds - 1e-6).max(0.0))?
                }
                DrivenInput::Dataref(slot, span) => {
                    playback.scene_mut().registry_mut().set(slot, lerp(span, along));
                    playback.step(0.0)?;
                }
            }
            take.frames.push(frame(playback.scene()));
            let mut pairs = first_sizes.iter().zip(sizes(playback.scene()));
            take.scales |=
                pairs.any(|(first, size)| !size.abs_diff_eq(*first, 0.01 * first.max_element()));
            if sample % stride == 0 {
                take.shots.push((sample, drawing.shot(playback.scene())));
                take.lights.push(
                    lights::posed(playback.scene()).into_iter().map(|(.., place)| place).collect(),
                );
            }
        }
        Ok(take)
    }
}
