//! A character as stock OBJ8: rigid pieces under key tables on one dataref.

mod atlas;
mod blocks;
mod curve;
mod pieces;
mod plan;
mod samples;

use glam::{DAffine3, DVec3};
use image::RgbaImage;
use rayon::prelude::*;

use self::atlas::Atlas;
use self::blocks::Bone;
pub(crate) use self::plan::{Bake, Drive};
use self::samples::Samples;
use super::report::Report;
use crate::anim::analysis::span::lerp;
use crate::anim::probe;
use crate::dataref::Slot;
use crate::drawing::{Drawing, Origin};
use crate::scene::{Playback, Scene};
use crate::text::{listed, plural, quote};
use crate::{Error, Object, Registry};

impl Bake {
    /// `rest` is the scene before its first frame, with the values that were given.
    pub(crate) fn run(
        &self,
        rest: &Scene,
        playback: &mut Playback,
        drawing: &Drawing,
    ) -> Result<(Object, RgbaImage, Report), Error> {
        let skeleton = rest
            .rig()
            .filter(|_| rest.meshes().any(|it| !it.1.triangles().is_empty()))
            .map(|it| it.mixer().skeleton());
        let skeleton = skeleton.ok_or_else(|| {
            Error::invalid("only a glTF model with triangles, or its rig, can be baked")
                .in_file(rest.path())
        })?;
        let (take, mut left_out) = (
            Samples::new(playback, drawing, &self.drive)?,
            self.unfollowed(rest, playback.scene()),
        );
        let skin_error = |pieces: &[pieces::Piece], frames: &[Vec<DAffine3>]| {
            take.shots
                .par_iter()
                .map(|(sample, shot)| pieces::error(pieces, drawing, shot, &frames[*sample]))
                .reduce(|| 0.0, f64::max)
        };
        // A pilot is best cut sitting, and a running fox standing still.
        let [at_rest, at_start] = [
            pieces::cut(drawing, &drawing.shot(rest), &samples::frame(rest)),
            pieces::cut(drawing, &take.shots[0].1, &take.frames[0]),
        ];
        let mut pieces =
            if skin_error(&at_rest, &take.frames) <= skin_error(&at_start, &take.frames) {
                at_rest
            } else {
                at_start
            };

        let meshes = drawing.batches.iter().filter(|it| matches!(it.origin, Origin::Mesh { .. }));
        let (atlas, mut is_cut) =
            (Atlas::new(drawing, meshes.map(|it| &it.material), &mut left_out), false);
        for piece in &mut pieces {
            let material = &drawing.batches[piece.batch].material;
            is_cut |= piece.vertices.iter().any(|it| atlas.cuts(material, it.uv));
            piece.vertices.iter_mut().for_each(|it| it.uv = atlas.place(material, it.uv));
        }
        left_out.extend(is_cut.then(|| "The repeats of textures, which now share one file".into()));

        // Errors add up along a limb, so the tables are tightened until the whole is near enough.
        let (bones, mut tolerance) = (blocks::bones(skeleton, &take, &pieces), self.tolerance);
        let (object, frames, joint_error) = loop {
            let (object, lasts) = blocks::write(self, &bones, (drawing, &pieces), tolerance)?;
            let frames = self.evaluate(&object, bones.iter().zip(&lasts), &take);
            let error =
                frames.iter().zip(&take.frames).map(|(a, b)| gap(&bones, a, b)).fold(0.0, f64::max);
            if error <= self.tolerance || tolerance < self.tolerance / 50.0 {
                break (object, frames, error);
            }
            tolerance *= 0.7;
        };
        left_out.extend(
            (joint_error > self.tolerance)
                .then(|| "The tolerance: the motion jumps or turns too sharply to meet it".into()),
        );
        let seam = self
            .loops
            .then(|| ("loop", gap(&bones, &take.frames[0], &take.frames[take.frames.len() - 1])));
        let errors = [("joints", joint_error), ("skin", skin_error(&pieces, &frames))]
            .into_iter()
            .chain(seam);
        let keys =
            object.animations().filter(|it| it.dataref().is_some()).map(|it| it.keys().len()).sum();
        let report = Report {
            texture: None,
            counts: [
                ("blocks", bones.len()),
                ("triangles", object.indices().len() / 3),
                ("keys", keys),
            ]
            .into(),
            errors_mm: errors
                .map(|(name, metres)| (name, ((metres * 1e5).ceil() / 100.0) as f32))
                .collect(),
            left_out,
        };
        Ok((object, atlas.image, report))
    }

    /// Where the object itself puts the joints at each sample.
    fn evaluate<'a>(
        &self,
        object: &Object,
        bones: impl Iterator<Item = (&'a Bone, &'a usize)>,
        take: &Samples,
    ) -> Vec<Vec<DAffine3>> {
        let ((joints, lasts), mut registry): ((Vec<_>, Vec<_>), _) =
            (bones.map(|it| (it.0.joint, *it.1)).unzip(), Registry::new());
        let (mut pose, slot, last) = (
            probe(object, &lasts, &mut registry),
            registry.slot(&self.dataref),
            take.frames.len() - 1,
        );
        let frames = take.frames.iter().enumerate().map(|(sample, frame)| {
            // At the very end a loop would be back at its start.
            let value = lerp(self.range, sample as f64 / last as f64);
            registry.set(slot, if self.loops { value.min(self.range[1] - 1e-7) } else { value });
            pose.update(&registry);
            let mut frame = frame.clone();
            joints
                .iter()
                .zip(pose.draws())
                .for_each(|(&joint, it)| frame[joint] = DAffine3::from_mat4(it.matrix.as_dmat4()));
            frame
        });
        frames.collect()
    }

    /// What else moves the character, found by trying each dataref at the ends of its span.
    fn unfollowed(&self, rest: &Scene, played: &Scene) -> Vec<String> {
        let trial = |given: Option<(Slot, f64)>, seconds| {
            let mut playback = Playback::new(rest.clone());
            given.inspect(|it| playback.scene_mut().registry_mut().set(it.0, it.1));
            playback.play_to(seconds).map(|()| samples::frame(playback.scene())).ok()
        };
        let (plain, registry) = (trial(None, 0.77), played.registry());
        let (driven, is_timed) = if let Drive::Dataref(slot, _) = self.drive {
            (slot, false)
        } else {
            (Slot::NONE, true)
        };
        // What a timeline, a plugin or the clock supplies is followed as time passes.
        let is_held = |slot| {
            slot != driven
                && (!is_timed
                    || registry.source(slot).is_none_or(|it| it == crate::dataref::Source::Host))
        };
        let spans = rest.spans();
        let moves_character =
            |slot| spans.get(slot).iter().any(|&end| trial(Some((slot, end)), 0.77) != plain);
        let held = rest.registry().wanted().filter(|&slot| is_held(slot) && moves_character(slot));
        let held =
            held.map(|slot| format!("{} at {}", quote(&registry.name(slot)), registry.get(slot)));
        let held: Vec<_> = held
            .chain((!is_timed && trial(None, 0.0) != plain).then(|| "the clock at 0".into()))
            .collect();
        let held = (!held.is_empty()).then(|| {
            format!(
                "The motion depends on more than one dataref can follow. Held: {}",
                listed(held.iter())
            )
        });
        let objects = (!rest.members().is_empty()).then(|| {
            format!(
                "The rig's {}, which can be placed beside it",
                plural(rest.members().len(), "object")
            )
        });
        held.into_iter().chain(objects).collect()
    }
}

/// The most that a joint, or a point as far from it as its own triangles, differs between two frames.
fn gap(bones: &[Bone], a: &[DAffine3], b: &[DAffine3]) -> f64 {
    let gaps = bones.iter().flat_map(|bone| {
        let points = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z].map(|it| it * bone.radius);
        points.map(|it| {
            a[bone.joint].transform_point3(it).distance(b[bone.joint].transform_point3(it))
        })
    });
    gaps.fold(0.0, f64::max)
}
