//! A character as rigid pieces under key tables.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::atlas::Atlas;
use super::blocks::{self, Bone, JointLoad};
use super::lights::CarriedLight;
use super::pieces::{self, RigidPiece};
use super::samples::{self, Samples};
use super::{Bake, Method, caps, shapes};
use crate::anim::analysis::span::lerp;
use crate::anim::probe;
use crate::drawing::{Drawing, Shot};
use crate::scene::Scene;
use crate::skeleton::Skeleton;
use crate::tools::export::Report;
use crate::{Error, Object, Registry};

pub(super) struct Rigid<'a> {
    drawing: &'a Drawing,
    take: &'a Samples,
    /// The joint of each batch that is baked.
    joints: Vec<Option<usize>>,
    pieces: Vec<RigidPiece>,
    /// Of the skin, if the joints were exact.
    pub(super) error: f64,
}

fn skin_error(
    pieces: &[RigidPiece],
    drawing: &Drawing,
    take: &Samples,
    frames: &[Vec<DAffine3>],
) -> f64 {
    let errors = take.shots.par_iter().map(|(sample, shot)| {
        pieces::error(pieces, drawing, (take.part(*sample), shot), &frames[*sample])
    });
    errors.reduce(|| 0.0, f64::max)
}

fn closed_pieces(
    drawing: &Drawing,
    joints: &[Option<usize>],
    shot: &Shot,
    frame: &[DAffine3],
) -> Vec<RigidPiece> {
    let mut pieces = pieces::cut(drawing, joints, shot, frame);
    caps::close(&mut pieces, frame);
    pieces
}

impl<'a> Rigid<'a> {
    /// A pilot is best cut sitting, and a running fox standing still, so both are tried.
    pub(super) fn cut(rest: &Scene, drawing: &'a Drawing, take: &'a Samples) -> Self {
        let batches = drawing.batches.iter().enumerate();
        let joints = Vec::from_iter(
            batches.map(|(index, batch)| batch.origin.joint(rest).filter(|_| take.shows(index))),
        );
        let cut = |shot, frame: &[DAffine3]| {
            let pieces = closed_pieces(drawing, &joints, shot, frame);
            let error = skin_error(&pieces, drawing, take, &take.frames);
            Self { drawing, take, joints: joints.clone(), pieces, error }
        };
        let rest_shot = drawing.shot(rest);
        let at_rest = cut(&rest_shot, &samples::frame(rest));
        let at_start = cut(&take.shots[0].1, &take.frames[0]);
        if at_rest.error <= at_start.error { at_rest } else { at_start }
    }

    /// Whether a piece is drawn while its mesh is hidden.
    pub(super) fn loses_hides(&self) -> bool {
        let is_wrong = |piece: &RigidPiece, (sample, shot): &(usize, Shot)| {
            !shot.batches[piece.batch][0].visible
                && samples::is_within(&piece.shown, self.take.part(*sample))
        };
        self.pieces.iter().any(|piece| self.take.shots.iter().any(|shot| is_wrong(piece, shot)))
    }

    pub(super) fn with_shapes(self, bake: &Bake) -> Self {
        let Self { drawing, take, joints, pieces, .. } = self;
        let cut = |shot: &Shot, frame: &[DAffine3]| closed_pieces(drawing, &joints, shot, frame);
        let pieces =
            shapes::add(pieces, (drawing, take), (bake.skin_tolerance(), bake.most_bytes), cut);
        Self {
            error: skin_error(&pieces, drawing, take, &take.frames),
            drawing,
            take,
            joints,
            pieces,
        }
    }

    pub(super) fn write(
        self,
        bake: &Bake,
        (skeleton, lights): (&Skeleton, &[CarriedLight<'_>]),
        atlas: &Atlas,
        report: &mut Report,
    ) -> Result<Object, Error> {
        let loses_hides = self.loses_hides();
        let Self { drawing, take, mut pieces, .. } = self;
        for piece in &mut pieces {
            let material = &drawing.batches[piece.batch].material;
            for vertex in &mut piece.vertices {
                vertex.uv = atlas.place(material, vertex.uv);
            }
        }
        let load = JointLoad { drawing, pieces: &pieces, lights };
        let (object, frames) = match &bake.joint_datarefs {
            Some(datarefs) => {
                let (object, blocks) = blocks::write_driven(bake, datarefs, load)?;
                report.counts.extend([("blocks", blocks), ("datarefs", datarefs.len())]);
                (object, take.frames.clone())
            }
            None => bake.fit_keys(skeleton, take, load, report)?,
        };
        if loses_hides {
            report
                .left_out
                .push("The hides of carried objects, which --method shapes would keep".into());
        }
        if take.scales && report.method == Some(Method::Rigid) {
            report.left_out.push("Changes of scale, which --method shapes would keep".into());
        }
        report.add_error("skin", skin_error(&pieces, drawing, take, &frames));
        Ok(object)
    }
}

impl Bake {
    /// The pieces under key tables, and where those put the joints at each sample.
    fn fit_keys(
        &self,
        skeleton: &Skeleton,
        take: &Samples,
        load: JointLoad<'_>,
        report: &mut Report,
    ) -> Result<(Object, Vec<Vec<DAffine3>>), Error> {
        // Errors add up along a limb, so the tables are tightened until the whole is near enough.
        let bones = blocks::bones(skeleton, take, load);
        let mut tolerance = self.tolerance;
        let (object, frames, joint_error) = loop {
            let (object, lasts) = blocks::write(self, &bones, load, tolerance)?;
            let frames = self.evaluate(&object, bones.iter().zip(&lasts), take);
            let error =
                frames.iter().zip(&take.frames).map(|(a, b)| gap(&bones, a, b)).fold(0.0, f64::max);
            if error <= self.tolerance || tolerance < self.tolerance / 50.0 {
                break (object, frames, error);
            }
            tolerance *= 0.7;
        };
        if joint_error > self.tolerance {
            report
                .left_out
                .push("The tolerance: the motion jumps or turns too sharply to meet it".into());
        }
        report.add_error("joints", joint_error);
        if self.loops {
            report.add_error(
                "loop",
                gap(&bones, &take.frames[0], &take.frames[take.frames.len() - 1]),
            );
        }
        report.counts.insert("blocks", bones.len());
        Ok((object, frames))
    }

    /// Where the object itself puts the joints at each sample.
    fn evaluate<'a>(
        &self,
        object: &Object,
        bones: impl Iterator<Item = (&'a Bone, &'a usize)>,
        take: &Samples,
    ) -> Vec<Vec<DAffine3>> {
        let ((joints, lasts), mut registry): ((Vec<_>, Vec<_>), _) =
            (bones.map(|bone| (bone.0.joint, *bone.1)).unzip(), Registry::new());
        let mut pose = probe(object, &lasts, &mut registry);
        let slot = registry.slot(&self.dataref);
        let last = take.frames.len() - 1;
        let frames = take.frames.iter().enumerate().map(|(sample, frame)| {
            // At the very end a loop would be back at its start.
            let value = lerp(self.range, sample as f64 / last as f64);
            registry.set(slot, if self.loops { value.min(self.range[1] - 1e-7) } else { value });
            pose.update(&registry);
            let mut frame = frame.clone();
            joints.iter().zip(pose.draws()).for_each(|(&joint, draw)| {
                frame[joint] = DAffine3::from_mat4(draw.matrix.as_dmat4())
            });
            frame
        });
        frames.collect()
    }
}

/// The most that a joint, or a point as far from it as its own triangles, differs between two frames.
fn gap(bones: &[Bone], a: &[DAffine3], b: &[DAffine3]) -> f64 {
    let gaps = bones.iter().flat_map(|bone| {
        let points = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z].map(|point| point * bone.radius);
        points.map(|point| {
            a[bone.joint].transform_point3(point).distance(b[bone.joint].transform_point3(point))
        })
    });
    gaps.fold(0.0, f64::max)
}
