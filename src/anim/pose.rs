//! One object's transforms, visibility and light levels, brought up to date each frame.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch, f32x4, f32x16, prelude::*, u64x8};
use glam::Mat4;

use super::program::{Link, Local, Program};
use super::reach::{Reach, Work, ones};
use crate::Registry;
use crate::dataref::PAGE;
use crate::vector::{self, Doubles, Line};

/// Where every draw of an object is, for one set of dataref values.
///
/// A pose is a pure function of those values. It remembers the last ones only so that
/// [`update`](Self::update) can skip what they leave unchanged.
#[derive(Debug, Clone)]
pub struct Pose {
    program: Arc<Program>,
    level: Level,
    /// The values that were last seen, page by page.
    values: Vec<[f64; PAGE]>,
    /// Each rotation in turns, and its cosine and its sine.
    turns: Vec<Doubles>,
    sines: Vec<[Line; 2]>,
    shifts: Vec<[f32; 4]>,
    /// The matrix of each node.
    frames: Vec<Line>,
    /// The flag after each switch.
    visible: Vec<bool>,
}

/// One draw, light or emitter in a pose.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PosedDraw {
    /// Takes its vertices, as written, to where they are now.
    pub matrix: Mat4,
    /// The show and hide flag alone, whatever its LOD and attributes.
    pub visible: bool,
    /// Its `ATTR_light_level` in 0..=1, or `None` where the simulator chooses.
    pub light_level: Option<f32>,
}

impl Pose {
    pub(super) fn new(program: Arc<Program>, registry: &Registry) -> Self {
        Self::at_level(vector::level(), program, registry)
    }

    pub(super) fn at_level(level: Level, program: Arc<Program>, registry: &Registry) -> Self {
        let mut pose = Self {
            level,
            // No value is NaN, so the first update finds every one changed.
            values: vec![[f64::NAN; PAGE]; program.pages.len()],
            turns: vec![Doubles::default(); program.drives.turns.div_ceil(16)],
            sines: vec![[Line::default(); 2]; program.drives.turns.div_ceil(16)],
            shifts: vec![[0.0; 4]; program.drives.shifts],
            frames: vec![Line(Mat4::IDENTITY.to_cols_array()); program.links.len()],
            visible: vec![true; program.switches.len()],

            program,
        };
        pose.update(registry);
        pose
    }

    /// Evaluates the object at the registry's present values. It allocates nothing, looks up no
    /// name, and redoes only what depends on a value that has changed.
    pub fn update(&mut self, registry: &Registry) {
        let Self { program, level, values, turns, sines, shifts, frames, visible } = self;
        dispatch!(*level, simd => {
            let stale = sample(simd, program, registry, values, turns, shifts);
            stale.for_each(Work::Sines, turns.len(), #[inline(always)] |line| {
                sines[line] = vector::cos_sin(turns[line].load(simd));
            });
            compose(simd, program, &stale, sines, shifts, frames);
            switch(program, &stale, values.as_flattened(), visible);
        });
    }

    /// How many draws there are.
    pub fn len(&self) -> usize {
        self.program.outputs.len()
    }

    /// Whether the object draws nothing.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The draw at this place in [`Object::draws`](crate::Object::draws).
    #[inline]
    pub fn draw(&self, index: usize) -> Option<PosedDraw> {
        (index < self.len()).then(|| self.output(index))
    }

    /// Every draw, in the order of [`Object::draws`](crate::Object::draws).
    pub fn draws(&self) -> impl ExactSizeIterator<Item = PosedDraw> + Clone {
        (0..self.len()).map(|index| self.output(index))
    }

    #[inline]
    pub(super) fn output(&self, index: usize) -> PosedDraw {
        let output = &self.program.outputs[index];
        let frame = output.frame as usize;
        let line = self
            .frames
            .get(frame)
            .unwrap_or_else(|| &self.program.fixed[frame - self.frames.len()]);
        PosedDraw {
            matrix: line.matrix(),
            visible: self.visible[output.switch as usize],
            light_level: output.level.map(|level| {
                level
                    .at(self.values.as_flattened()
                        [self.program.cells[level.drive as usize] as usize])
            }),
        }
    }
}

/// Samples the tracks of each value that changed, and returns what hangs on them.
#[inline(always)]
fn sample<S: Simd>(
    simd: S,
    program: &Program,
    registry: &Registry,
    values: &mut [[f64; PAGE]],
    turns: &mut [Doubles],
    shifts: &mut [[f32; 4]],
) -> Reach {
    let (turns, drives) = (bytemuck::cast_slice_mut(turns), &program.drives.list[..]);
    let mut stale = u64x8::splat(simd, 0);
    for (pages, values) in program.pages.chunks(64 / PAGE).zip(values.chunks_mut(64 / PAGE)) {
        // Which values changed cannot be predicted, so they are found without a branch.
        let mut changed = 0;
        for (page, last) in pages.iter().zip(&mut *values).rev() {
            changed = changed << PAGE | page.refresh(simd, registry, last);
        }
        for cell in ones(changed) {
            let drive = &drives[pages[cell / PAGE].drives[cell % PAGE] as usize];
            drive.sample(simd, values.as_flattened()[cell], turns, shifts);
            stale |= u64x8::load_array_ref(simd, &drive.reach.0);
        }
    }
    Reach(stale.to_array())
}

/// Redoes the stale nodes. Parents have lower numbers, so they are done first.
#[inline(always)]
fn compose<S: Simd>(
    simd: S,
    program: &Program,
    stale: &Reach,
    sines: &[[Line; 2]],
    shifts: &[[f32; 4]],
    frames: &mut [Line],
) {
    let (links, locals) = (&program.links[..frames.len()], &program.locals[..frames.len()]);

    let last_column = f32x16::from_fn(simd, |entry| f32::from(entry >= 12));
    stale.for_each(
        Work::Nodes,
        frames.len() - 1,
        #[inline(always)]
        |item| {
            let node = item + 1;
            let (Link { parent, channels }, Local { fixed, by_cos, by_sin }) =
                (links[node], &locals[node]);
            let [cos, sin] = sines[channels.turn as usize / 16]
                .each_ref()
                .map(|it| it.0[channels.turn as usize % 16]);
            let shift =
                f32x16::block_splat(f32x4::load_array(simd, shifts[channels.shift as usize]));
            let local = shift.mul_add(last_column, fixed.load(simd));
            let local = by_sin.load(simd).mul_add(sin, by_cos.load(simd).mul_add(cos, local));
            frames[node].0 = match parent {
                0 => local.to_array(),
                _ => vector::multiply(&frames[parent as usize], local).to_array(),
            };
        },
    );
}

#[inline(always)]
fn switch(program: &Program, stale: &Reach, values: &[f64], visible: &mut [bool]) {
    stale.for_each(
        Work::Switches,
        visible.len() - 1,
        #[inline(always)]
        |item| {
            let (switch, drive) = &program.switches[item + 1];
            visible[item + 1] = switch.is_visible(
                values[program.cells[*drive as usize] as usize],
                visible[switch.parent],
            );
        },
    );
}
