//! The lights of the objects that a character's joints carry.

use glam::{DAffine3, DQuat};

use super::plan::{Bake, SampleRun};
use super::samples::{Samples, runs};
use crate::Error;
use crate::obj8::{Builder, Directive, DrawKind, Statement, Value};
use crate::scene::Scene;

/// A light where it is when it is first seen.
pub(super) struct CarriedLight<'a> {
    pub(super) joint: usize,
    statement: Statement<'a>,
    /// From its object's space to its joint's frame.
    matrix: DAffine3,
    pub(super) shown: Vec<SampleRun>,
}

/// Of the nearest LOD. Each has its joint, its line, and its place in the scene if it is shown.
pub(super) fn posed(scene: &Scene) -> Vec<(usize, Statement<'_>, Option<DAffine3>)> {
    let mut lights = Vec::new();
    for (number, member) in scene.members().iter().enumerate() {
        let Some(joint) = scene.carrier(number) else { continue };
        for (draw, posed) in
            member.draws().filter(|(draw, _)| draw.kind() == DrawKind::Light && draw.lod() == 0)
        {
            lights.push((
                joint,
                draw.statement(),
                posed.visible.then(|| DAffine3::from_mat4(posed.matrix.as_dmat4())),
            ));
        }
    }
    lights
}

impl<'a> CarriedLight<'a> {
    pub(super) fn all(scene: &'a Scene, take: &Samples) -> Vec<Self> {
        let mut lights = Vec::new();
        for (number, (joint, statement, _)) in posed(scene).into_iter().enumerate() {
            let places = take.shots.iter().zip(&take.lights).map(|((sample, _), lights)| {
                lights[number].map(|matrix| take.frames[*sample][joint].inverse() * matrix)
            });
            let Some(matrix) = places.clone().flatten().next() else { continue };
            let shown =
                runs(take, places.map(|place| place.map(drop))).into_values().flatten().collect();
            lights.push(Self { joint, statement, matrix, shown });
        }
        lights
    }

    /// `joint` is where its joint is in the block that is open.
    pub(super) fn write(
        &self,
        joint: DAffine3,
        shown: &[SampleRun],
        bake: &Bake,
        builder: &mut Builder,
    ) -> Result<(), Error> {
        let matrix = joint * self.matrix;
        let (axis, angle) = DQuat::from_mat3(&matrix.matrix3).normalize().to_axis_angle();
        let numbers = |numbers: &[f64]| {
            Vec::from_iter(
                numbers.iter().map(|number| Value::Number((number * 1e5).round() / 1e5 + 0.0)),
            )
        };
        builder.add(Directive::Begin, &[])?;
        bake.show_during(shown, builder)?;
        builder
            .add(Directive::Trans, &numbers([matrix.translation.to_array(); 2].as_flattened()))?;
        builder.add(
            Directive::Rotate,
            &numbers(&[axis.x, axis.y, axis.z, angle.to_degrees(), angle.to_degrees()]),
        )?;
        builder.add(
            self.statement.directive(),
            &Vec::from_iter(self.statement.arguments().map(|argument| argument.value)),
        )?;
        builder.add(Directive::End, &[])
    }
}
