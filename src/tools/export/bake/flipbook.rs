//! A character as a row of posed meshes, of which one is shown at a time.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::atlas::Atlas;
use super::blocks::change_material;
use super::lights::CarriedLight;
use super::plan::{Bake, INDEX_BYTES, VERTEX_BYTES};
use super::samples::{Samples, is_seen, is_within};
use crate::drawing::{Alpha, Drawing, Material, Shot};
use crate::obj8::{Builder, Directive, Value, Vertex};
use crate::tools::export::draft::clockwise;
use crate::{Error, Object};

pub(super) struct Flipbook<'a> {
    drawing: &'a Drawing,
    /// For each frame, the shots that it stands for. It shows the middle one.
    frames: Vec<&'a [(usize, Shot)]>,
    take: &'a Samples,
}

fn shown(frame: &[(usize, Shot)]) -> &Shot {
    &frame[frame.len() / 2].1
}

impl<'a> Flipbook<'a> {
    pub(super) fn new(bake: &Bake, drawing: &'a Drawing, samples: &'a Samples) -> Self {
        let buffers = drawing.batches.iter().map(|batch| &drawing.buffers[batch.buffer]);
        let frame_bytes: usize = buffers
            .map(|buffer| buffer.vertices.len() * VERTEX_BYTES + buffer.indices.len() * INDEX_BYTES)
            .sum();
        let shots = &samples.shots;
        let count = bake.frames.min(bake.most_bytes / frame_bytes.max(1)).clamp(1, shots.len());
        let frame =
            |number| &shots[number * shots.len() / count..(number + 1) * shots.len() / count];
        Self { drawing, frames: (0..count).map(frame).collect(), take: samples }
    }

    pub(super) fn len(&self) -> usize {
        self.frames.len()
    }

    fn positions(&self, shot: &Shot) -> Vec<Vec3> {
        let mut positions = Vec::new();
        for batch in 0..self.drawing.batches.len() {
            let vertices = self.drawing.vertices(self.drawing.batches[batch].buffer, shot);
            positions.extend(
                vertices
                    .iter()
                    .map(|vertex| shot.batches[batch][0].matrix.transform_point3(vertex.position)),
            );
        }
        positions
    }

    /// How far the farthest vertex gets from the frame that is shown meanwhile.
    pub(super) fn error(&self) -> f64 {
        let error = |number: usize| {
            let held = self.positions(shown(self.frames[number]));
            let mut most = 0.0f32;
            // A frame is shown until the next begins.
            let next = self.frames.get(number + 1).map(|next| &next[0]);
            let stride = self.frames[number].len().div_ceil(8);
            let shots = self.frames[number].iter();
            for (_, shot) in shots.clone().step_by(stride).chain(next.or(shots.last())) {
                most = held
                    .iter()
                    .zip(self.positions(shot))
                    .fold(most, |most, (a, b)| most.max(a.distance(b)));
            }
            f64::from(most)
        };
        (0..self.frames.len()).into_par_iter().map(error).reduce(|| 0.0, f64::max)
    }

    /// How far the farthest vertex is from its start at the end.
    pub(super) fn seam(&self) -> f64 {
        let mut shots = self.frames.iter().copied().flatten().map(|(_, shot)| self.positions(shot));
        let first = shots.next().unwrap_or_default();
        let last = shots.next_back().unwrap_or_default();
        first.iter().zip(last).map(|(a, b)| f64::from(a.distance(b))).fold(0.0, f64::max)
    }

    pub(super) fn write(
        &self,
        bake: &Bake,
        lights: &[CarriedLight<'_>],
        atlas: &Atlas,
    ) -> Result<Object, Error> {
        let mut builder = Builder::new();
        builder.add(Directive::Texture, &[Value::Text(&bake.texture)])?;
        let mut material = Material { alpha: Alpha::Blend, ..Material::default() };
        let start = |number: usize| {
            Some(self.take.part(self.frames.get(number).filter(|_| number > 0)?[0].0))
        };
        let (changing, still): (Vec<_>, Vec<_>) =
            (0..self.drawing.batches.len()).partition(|&batch| self.changes(batch));
        let mut add_meshes = |batches: &[usize], frame: &[(usize, Shot)], builder: &mut Builder| {
            for &batch in batches {
                change_material(&mut material, self.drawing.batches[batch].material, builder)?;
                self.add_mesh(batch, shown(frame), atlas, builder)?;
            }
            Ok::<_, Error>(())
        };
        add_meshes(&still, self.frames[0], &mut builder)?;
        for (number, frame) in self.frames.iter().enumerate() {
            builder.add(Directive::Begin, &[])?;
            bake.show_during(&[[start(number), start(number + 1)]], &mut builder)?;
            add_meshes(&changing, frame, &mut builder)?;
            let (sample, _) = frame[frame.len() / 2];
            for light in
                lights.iter().filter(|light| is_within(&light.shown, self.take.part(sample)))
            {
                light.write(self.take.frames[sample][light.joint], &[], bake, &mut builder)?;
            }
            builder.add(Directive::End, &[])?;
        }
        Ok(builder.build())
    }

    /// A mesh that does not is written once for all frames.
    fn changes(&self, batch: usize) -> bool {
        let look = |frame: &[(usize, Shot)]| {
            let shot = shown(frame);
            let buffer = self.drawing.batches[batch].buffer;
            (
                shot.batches[batch][0].matrix,
                shot.batches[batch][0].visible,
                self.drawing.vertices(buffer, shot).to_vec(),
            )
        };
        let first = look(self.frames[0]);
        self.frames.iter().any(|frame| look(frame) != first)
    }

    fn add_mesh(
        &self,
        index: usize,
        shot: &Shot,
        atlas: &Atlas,
        builder: &mut Builder,
    ) -> Result<(), Error> {
        let batch = &self.drawing.batches[index];
        let matrix = shot.batches[index][0].matrix;
        if !is_seen(&shot.batches[index][0]) {
            return Ok(());
        }
        let turn = Mat3::from_mat4(matrix).inverse().transpose();
        let posed = self.drawing.vertices(batch.buffer, shot);
        let vertices = posed.iter().map(|vertex| Vertex {
            position: (matrix.transform_point3(vertex.position) * 1e5).round() / 1e5 + 0.0,
            normal: ((turn * vertex.normal).normalize_or(Vec3::Y) * 1e3).round() / 1e3 + 0.0,
            uv: atlas.place(&batch.material, vertex.uv),
        });
        let triangles = self.drawing.buffers[batch.buffer].indices.as_chunks().0.iter();
        let triangles = triangles.map(|&triangle| clockwise(triangle, matrix.determinant()));
        builder.triangles(&Vec::from_iter(vertices), &Vec::from_iter(triangles))
    }
}
