//! One object's transforms, visibility and light levels, brought up to date each frame.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch, f32x4, f32x16, prelude::*, u64x8};
use glam::Mat4;

use super::dirty_mask::{DirtyMask, Work, ones};
use super::program::{Link, Local, Program};
use crate::Object;
use crate::Registry;
use crate::dataref::SLOTS_PER_CHUNK;
use crate::vector::{self, AlignedLanes, Doubles};

/// Where every draw of an object is, for one set of dataref values.
///
/// A pose is a pure function of those values. It remembers the last ones only so that
/// [`update`](Self::update) can skip what they leave unchanged.
#[derive(Debug, Clone)]
pub struct Pose {
    program: Arc<Program>,
    level: Level,
    /// The values that were last seen, page by page.
    values: Vec<[f64; SLOTS_PER_CHUNK]>,
    /// Each rotation in turns, and its cosine and its sine.
    turns: Vec<Doubles>,
    sines: Vec<[AlignedLanes; 2]>,
    translations: Vec<[f32; 4]>,
    /// The matrix of each node.
    frames: Vec<AlignedLanes>,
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
            values: vec![[f64::NAN; SLOTS_PER_CHUNK]; program.slot_chunks.len()],
            turns: vec![Doubles::default(); program.key_tables.turns.div_ceil(16)],
            sines: vec![[AlignedLanes::default(); 2]; program.key_tables.turns.div_ceil(16)],
            translations: vec![[0.0; 4]; program.key_tables.translations],
            frames: vec![AlignedLanes(Mat4::IDENTITY.to_cols_array()); program.links.len()],
            visible: vec![true; program.switches.len()],

            program,
        };
        pose.update(registry);
        pose
    }

    /// Evaluates the object at the registry's present values. It allocates nothing, looks up no
    /// name, and redoes only what depends on a value that has changed.
    pub fn update(&mut self, registry: &Registry) {
        let Self { program, level, values, turns, sines, translations, frames, visible } = self;
        dispatch!(*level, simd => {
            let stale = sample(simd, program, registry, values, turns, translations);
            stale.for_each(Work::Sines, turns.len(), #[inline(always)] |line| {
                sines[line] = vector::cos_sin(turns[line].load(simd));
            });
            compose(simd, program, &stale, sines, translations, frames);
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
                level.at(self.values.as_flattened()
                    [self.program.cells[level.key_table as usize] as usize])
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
    values: &mut [[f64; SLOTS_PER_CHUNK]],
    turns: &mut [Doubles],
    translations: &mut [[f32; 4]],
) -> DirtyMask {
    let (turns, key_tables) = (bytemuck::cast_slice_mut(turns), &program.key_tables.list[..]);
    let mut stale = u64x8::splat(simd, 0);
    for (slot_chunks, values) in program
        .slot_chunks
        .chunks(64 / SLOTS_PER_CHUNK)
        .zip(values.chunks_mut(64 / SLOTS_PER_CHUNK))
    {
        // Which values changed cannot be predicted, so they are found without a branch.
        let mut changed = 0;
        for (slot_chunk, last) in slot_chunks.iter().zip(&mut *values).rev() {
            changed = changed << SLOTS_PER_CHUNK | slot_chunk.refresh(simd, registry, last);
        }
        for cell in ones(changed) {
            let key_table = &key_tables
                [slot_chunks[cell / SLOTS_PER_CHUNK].key_tables[cell % SLOTS_PER_CHUNK] as usize];
            key_table.sample(simd, values.as_flattened()[cell], turns, translations);
            stale |= u64x8::load_array_ref(simd, &key_table.dirty_mask.0);
        }
    }
    DirtyMask(stale.to_array())
}

/// Redoes the stale nodes. Parents have lower numbers, so they are done first.
#[inline(always)]
fn compose<S: Simd>(
    simd: S,
    program: &Program,
    stale: &DirtyMask,
    sines: &[[AlignedLanes; 2]],
    translations: &[[f32; 4]],
    frames: &mut [AlignedLanes],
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
            let [cos, sin] = sines[channels.rotation as usize / 16]
                .each_ref()
                .map(|it| it.0[channels.rotation as usize % 16]);
            let translation = f32x16::block_splat(f32x4::load_array(
                simd,
                translations[channels.translation as usize],
            ));
            let local = translation.mul_add(last_column, fixed.load(simd));
            let local = by_sin.load(simd).mul_add(sin, by_cos.load(simd).mul_add(cos, local));
            frames[node].0 = match parent {
                0 => local.to_array(),
                _ => vector::multiply(&frames[parent as usize], local).to_array(),
            };
        },
    );
}

#[inline(always)]
fn switch(program: &Program, stale: &DirtyMask, values: &[f64], visible: &mut [bool]) {
    stale.for_each(
        Work::Switches,
        visible.len() - 1,
        #[inline(always)]
        |item| {
            let (switch, key_table) = &program.switches[item + 1];
            visible[item + 1] = switch.is_visible(
                values[program.cells[*key_table as usize] as usize],
                visible[switch.parent],
            );
        },
    );
}

/// A pose whose draws are the frames after these animations.
pub(crate) fn probe(object: &Object, animations: &[usize], registry: &mut Registry) -> Pose {
    Pose::new(Arc::new(Program::new(object, registry, Some(animations))), registry)
}
