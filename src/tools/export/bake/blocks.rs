//! Joints as nested `ANIM_` blocks.

use std::collections::BTreeSet;

use glam::{DAffine3, DQuat, DVec3};

use super::Bake;
use super::lights::CarriedLight;
use super::pieces::RigidPiece;
use super::samples::Samples;
use crate::anim::analysis::span::lerp;
use crate::drawing::{Alpha, Drawing, Material};
use crate::obj8::{Builder, Directive, Value};
use crate::rig::JOINT_CHANNELS;
use crate::skeleton::Skeleton;
use crate::tools::export::curve;
use crate::{Error, Object};

/// In metres, about the farthest that a light is from the joint that carries it.
const LIGHT_RADIUS: f64 = 0.5;

/// All that is drawn in the joints' blocks.
#[derive(Clone, Copy)]
pub(super) struct JointLoad<'a> {
    pub(super) drawing: &'a Drawing,
    pub(super) pieces: &'a [RigidPiece],
    pub(super) lights: &'a [CarriedLight<'a>],
}

/// A joint that has a piece or a light, or carries one that does.
pub(super) struct Bone {
    pub(super) joint: usize,
    depth: usize,
    /// Relative to its parent, at each fitted sample. The angles follow its first rotation.
    offsets: Vec<DVec3>,
    first: DQuat,
    axes: [DVec3; 3],
    angles: Vec<DVec3>,
    /// How far from it a vertex can be: of its own pieces, and of all that it carries.
    pub(super) radius: f64,
    reach: f64,
}

/// Parents first, with each one's descendants just after it.
pub(super) fn bones(skeleton: &Skeleton, take: &Samples, load: JointLoad<'_>) -> Vec<Bone> {
    let joints = skeleton.joints();
    let order = Vec::from_iter(skeleton.parents_first());
    let mut radii: Vec<Option<f64>> = vec![None; joints.len()];
    for light in load.lights {
        radii[light.joint] = Some(LIGHT_RADIUS);
    }
    for piece in load.pieces {
        let radius = radii[piece.joint].get_or_insert(0.0);
        *radius = piece
            .vertices
            .iter()
            .fold(*radius, |most, vertex| most.max(vertex.position.length().into()));
    }
    let mut reaches = radii.clone();
    let mut depths = vec![0; joints.len()];
    let local = |joint: usize, frame: &[DAffine3]| {
        joints[joint].parent.map_or(frame[joint], |parent| frame[parent].inverse() * frame[joint])
    };
    for &joint in order.iter().rev() {
        if let Some((parent, reach)) = joints[joint].parent.zip(reaches[joint]) {
            let reach = reach + local(joint, &take.frames[0]).translation.length();
            reaches[parent] = Some(reach.max(reaches[parent].unwrap_or(0.0)));
        }
    }
    let bones = order.into_iter().filter_map(|joint| {
        let reach = reaches[joint]?.max(1e-3);
        depths[joint] = joints[joint].parent.map_or(0, |parent| depths[parent] + 1);
        let locals: Vec<_> =
            take.frames.iter().step_by(2).map(|frame| local(joint, frame)).collect();
        let first = DQuat::from_mat3(&locals[0].matrix3).normalize();
        let (axes, angles) = curve::angles(&Vec::from_iter(
            locals
                .iter()
                .map(|local| (first.inverse() * DQuat::from_mat3(&local.matrix3)).normalize()),
        ));
        let offsets = locals.iter().map(|local| local.translation).collect();
        Some(Bone {
            joint,
            depth: depths[joint],
            offsets,
            first,
            axes,
            angles,
            radius: radii[joint].unwrap_or(0.0),
            reach,
        })
    });
    bones.collect()
}

pub(super) struct BlockWriter<'a> {
    bake: &'a Bake,
    builder: Builder,
    /// In metres, for each table.
    tolerance: f64,
    /// The last that was drawn with.
    material: Material,
}

/// Also returns the place of each bone's last transform among the object's animations.
pub(super) fn write(
    bake: &Bake,
    bones: &[Bone],
    load: JointLoad<'_>,
    tolerance: f64,
) -> Result<(Object, Vec<usize>), Error> {
    let mut writer = BlockWriter::new(bake, tolerance)?;
    let mut open = 0;
    let mut lasts = Vec::new();
    for bone in bones {
        (bone.depth..open).try_for_each(|_| writer.builder.add(Directive::End, &[]))?;
        open = bone.depth + 1;
        writer.bone(bone)?;
        lasts.push(writer.builder.animations - 1);
        writer.load_of(bone.joint, load)?;
    }
    (0..open).try_for_each(|_| writer.builder.add(Directive::End, &[]))?;
    Ok((writer.builder.build(), lasts))
}

/// Gives each joint that has a piece a block of its own, which its datarefs place. Also returns how
/// many blocks there are.
pub(super) fn write_driven(
    bake: &Bake,
    datarefs: &[String],
    load: JointLoad<'_>,
) -> Result<(Object, usize), Error> {
    let mut writer = BlockWriter::new(bake, 0.0)?;
    let joints = BTreeSet::from_iter(
        load.pieces
            .iter()
            .map(|piece| piece.joint)
            .chain(load.lights.iter().map(|light| light.joint)),
    );
    for &joint in &joints {
        writer.builder.add(Directive::Begin, &[])?;
        for (channel, name) in JOINT_CHANNELS.iter().zip(&datarefs[joint * JOINT_CHANNELS.len()..])
        {
            let [x, y, z] = channel.axis;
            let (directive, numbers) = match channel.is_rotation {
                true => (Directive::Rotate, &[x, y, z, -180.0, 180.0, -180.0, 180.0][..]),
                false => (Directive::Trans, &[0.0, 0.0, 0.0, x, y, z, 0.0, 1.0][..]),
            };
            let numbers = numbers.iter().map(|&number| Value::Number(number));
            writer.builder.add(directive, &Vec::from_iter(numbers.chain([Value::Text(name)])))?;
        }
        writer.load_of(joint, load)?;
        writer.builder.add(Directive::End, &[])?;
    }
    Ok((writer.builder.build(), joints.len()))
}

impl<'a> BlockWriter<'a> {
    fn new(bake: &'a Bake, tolerance: f64) -> Result<Self, Error> {
        let material = Material { alpha: Alpha::Blend, ..Material::default() };
        let mut builder = Builder::new();
        builder.add(Directive::Texture, &[Value::Text(&bake.texture)])?;
        Ok(Self { bake, builder, tolerance, material })
    }

    fn line(
        &mut self,
        directive: Directive,
        numbers: &[f64],
        is_driven: bool,
    ) -> Result<(), Error> {
        let numbers =
            numbers.iter().map(|number| Value::Number((number * 1e7).round() / 1e7 + 0.0));
        self.builder.add(
            directive,
            &Vec::from_iter(numbers.chain(is_driven.then_some(Value::Text(&self.bake.dataref)))),
        )
    }

    /// Every bone has a translation, even of nothing.
    fn bone(&mut self, bone: &Bone) -> Result<(), Error> {
        use Directive::*;
        self.builder.add(Begin, &[])?;
        if !self.table([TransBegin, TransKey, TransEnd], &[], &bone.offsets, self.tolerance)? {
            self.line(Trans, [bone.offsets[0].to_array(); 2].as_flattened(), false)?;
        }
        let (axis, angle) = bone.first.to_axis_angle();
        if angle > 1e-7 {
            self.line(
                Rotate,
                &[axis.x, axis.y, axis.z, angle.to_degrees(), angle.to_degrees()],
                false,
            )?;
        }
        for (index, axis) in bone.axes.iter().enumerate() {
            let degrees: Vec<_> =
                bone.angles.iter().map(|angles| DVec3::X * angles[index].to_degrees()).collect();
            self.table(
                [RotateBegin, RotateKey, RotateEnd],
                &axis.to_array(),
                &degrees,
                (self.tolerance / bone.reach).to_degrees(),
            )?;
        }
        Ok(())
    }

    /// Writes nothing, and says so, if the samples keep within the tolerance of the first.
    fn table(
        &mut self,
        [begin, key, end]: [Directive; 3],
        axis: &[f64],
        samples: &[DVec3],
        tolerance: f64,
    ) -> Result<bool, Error> {
        if samples.iter().all(|sample| sample.distance(samples[0]) <= tolerance) {
            return Ok(false);
        }
        self.line(begin, axis, true)?;
        let last = samples.len() - 1;
        let range = self.bake.range;
        let kept = curve::reduce(samples, tolerance)
            .into_iter()
            .map(|sample| (sample as f64 / last as f64, sample));
        // Tables extrapolate, so a clamp is one more key at each end.
        let [before, after] =
            [(-0.125, 0), (1.125, last)].map(|end| (!self.bake.loops).then_some(end));
        for (along, sample) in before.into_iter().chain(kept).chain(after) {
            let numbers =
                [lerp(range, along), samples[sample].x, samples[sample].y, samples[sample].z];
            self.line(key, &numbers[..if axis.is_empty() { 4 } else { 2 }], false)?;
        }
        self.builder.add(end, &[])?;
        if self.bake.loops {
            self.line(Directive::KeyframeLoop, &[range[1]], false)?;
        }
        Ok(true)
    }

    fn load_of(&mut self, joint: usize, load: JointLoad<'_>) -> Result<(), Error> {
        let bake = self.bake;
        let builder = &mut self.builder;
        for piece in load.pieces.iter().filter(|piece| piece.joint == joint) {
            change_material(
                &mut self.material,
                load.drawing.batches[piece.batch].material,
                builder,
            )?;
            if piece.shown == [[None; 2]] {
                builder.triangles(&piece.vertices, &piece.triangles)?;
                continue;
            }
            builder.add(Directive::Begin, &[])?;
            bake.show_during(&piece.shown, builder)?;
            builder.triangles(&piece.vertices, &piece.triangles)?;
            builder.add(Directive::End, &[])?;
        }
        for light in load.lights.iter().filter(|light| light.joint == joint) {
            let shown = if bake.joint_datarefs.is_some() { &[] } else { &light.shown[..] };
            light.write(DAffine3::IDENTITY, shown, bake, builder)?;
        }
        Ok(())
    }
}

/// Adds the attributes in which a material differs from the present one.
pub(super) fn change_material(
    present: &mut Material,
    material: Material,
    builder: &mut Builder,
) -> Result<(), Error> {
    let last = std::mem::replace(present, material);
    if material.is_two_sided != last.is_two_sided {
        builder
            .add(if material.is_two_sided { Directive::NoCull } else { Directive::Cull }, &[])?;
    }
    match material.alpha {
        alpha if alpha == last.alpha => Ok(()),
        Alpha::Blend => builder.add(Directive::Blend, &[]),
        Alpha::Cutoff(cutoff) => builder
            .add(Directive::NoBlend, &[Value::Number((f64::from(cutoff) * 1e7).round() / 1e7)]),
    }
}
