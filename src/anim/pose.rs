//! One object's transforms, visibility and light levels, brought up to date each frame.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch, f32x8, f64x8, prelude::*};
use glam::Mat4;

use super::dirty_mask::{DirtyMask, FrameWork, ones};
use super::fold::Folded;
use super::key_table::TRACKS_PER_TABLE;
use super::program::{DrawOutput, Product, Program, RotationTarget};
use crate::base::vector::{self, AlignedLanes};
use crate::dataref::SLOTS_PER_CHUNK;
use crate::{Object, Registry};

/// How many cosines and sines are taken at once.
const ANGLES: usize = 8;

/// Where every draw of an object is, for one set of dataref values.
///
/// A pose is a pure function of those values. It remembers the last ones only so that
/// [`update`](Self::update) can skip what they leave unchanged.
#[derive(Debug, Clone)]
pub struct Pose {
    program: Arc<Program>,
    level: Level,
    /// The values that were last seen, which are the program's cells.
    values: Vec<[f64; SLOTS_PER_CHUNK]>,
    /// A bit for each cell that the last update found changed.
    changed: Vec<u64>,
    matrices: Vec<AlignedLanes>,
    /// The flag after each switch.
    visible: Vec<bool>,
    queue: RotationQueue,
}

/// The rotations that one update has to redo, side by side so that they share their sines' work.
#[derive(Debug, Clone)]
struct RotationQueue {
    turns: Vec<f64>,
    targets: Vec<RotationTarget>,
    cosines: Vec<f32>,
    sines: Vec<f32>,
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
        let room = (program.rotations.len() + TRACKS_PER_TABLE).next_multiple_of(ANGLES);
        let mut pose = Self {
            level,
            // No value is NaN, so the first update finds every one changed.
            values: vec![[f64::NAN; SLOTS_PER_CHUNK]; program.slot_chunks.len()],
            changed: vec![0; program.dirty_masks.len().div_ceil(64)],
            matrices: program.matrices.clone(),
            visible: vec![true; 1 + program.switches.len()],
            queue: RotationQueue {
                turns: vec![0.0; room],
                targets: vec![RotationTarget::default(); room],
                cosines: vec![0.0; room],
                sines: vec![0.0; room],
            },
            program,
        };
        pose.update(registry);
        pose
    }

    /// Evaluates the object at the registry's present values. It allocates nothing, looks up no
    /// name, and redoes only what depends on a value that has changed.
    pub fn update(&mut self, registry: &Registry) {
        let Self { program, level, values, changed, matrices, visible, queue } = self;
        let program = &**program;
        let matrices = &mut matrices[..];
        dispatch!(*level, simd => {
            let Some(stale) = refresh(simd, program, registry, values, changed) else { return };
            let values = values.as_flattened();
            let queued = queue.fill(simd, program, &stale, values);
            translate(simd, program, &stale, values, matrices);
            switch(program, &stale, values, visible);
            queue.rotate(simd, program, queued, matrices);
            multiply(simd, program, &stale, matrices);
        });
    }

    /// So many copies of the same object.
    pub(crate) fn instances(&self, registry: &Registry, count: usize) -> super::Instances {
        super::Instances::new(Arc::clone(&self.program), registry, count)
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
        let draws = self.matrices.iter().zip(&self.program.outputs);
        draws.map(|(matrix, output)| self.posed(matrix, output))
    }

    /// The matrix of every draw, in the order of [`Object::draws`](crate::Object::draws). It costs
    /// nothing, and can be copied to a graphics buffer as it is.
    #[inline]
    pub fn matrices(&self) -> &[Mat4] {
        bytemuck::cast_slice(&self.matrices[..self.len()])
    }

    /// The draws whose matrix, visibility or light level depends on a value that the last
    /// [`update`](Self::update) found changed, in rising order. All others are as they were.
    ///
    /// ```
    /// use objanim::{Animator, Object, Registry};
    ///
    /// let mut registry = Registry::new();
    /// let mut pose = Animator::new(&Object::open("objs/yoke.obj")?, &mut registry).pose(&registry);
    /// let mut buffer = pose.matrices().to_vec();
    ///
    /// let roll = registry.slot("sim/cockpit2/controls/yoke_roll_ratio");
    /// registry.set(roll, 0.5);
    /// pose.update(&registry);
    /// for draw in pose.changed_draws() {
    ///     buffer[draw] = pose.matrices()[draw];
    /// }
    /// assert_eq!(buffer, pose.matrices());
    /// # Ok::<(), objanim::Error>(())
    /// ```
    pub fn changed_draws(&self) -> impl Iterator<Item = usize> + Clone {
        let is_changed = |cell: usize| self.changed[cell / 64] >> (cell % 64) & 1 == 1;
        let runs = self.program.dependents.iter().filter(move |(_, cell)| is_changed(*cell));
        let mut given = 0;
        runs.flat_map(move |(draws, _)| {
            let unseen = draws.start.max(given)..draws.end;
            given = given.max(draws.end);
            unseen
        })
    }

    #[inline]
    pub(super) fn output(&self, index: usize) -> PosedDraw {
        self.posed(&self.matrices[index], &self.program.outputs[index])
    }

    /// Nothing here can panic, so that the compiler drops whichever fields a caller leaves unread.
    #[inline]
    fn posed(&self, matrix: &AlignedLanes, output: &DrawOutput) -> PosedDraw {
        let values = self.values.as_flattened();
        PosedDraw {
            matrix: matrix.matrix(),
            visible: self.visible.get(output.switch as usize) == Some(&true),
            light_level: output.level.and_then(|level| Some(level.at(*values.get(level.cell)?))),
        }
    }
}

/// Copies the registry's values, and returns the work that hangs on those that changed, if any did.
#[inline(always)]
fn refresh<S: Simd>(
    simd: S,
    program: &Program,
    registry: &Registry,
    values: &mut [[f64; SLOTS_PER_CHUNK]],
    changed: &mut [u64],
) -> Option<DirtyMask> {
    // Which values changed cannot be predicted, so they are found without a branch.
    let mut word = 0;
    let mut count = 0;
    for (index, (slot_chunk, last)) in program.slot_chunks.iter().zip(values).enumerate() {
        let cell = index * SLOTS_PER_CHUNK;
        let bits = slot_chunk.refresh(simd, registry, last);
        word = if cell.is_multiple_of(64) { bits } else { word | bits << (cell % 64) };
        changed[cell / 64] = word;
        count += bits.count_ones() as usize;
    }
    if count == 0 {
        return None;
    }
    if 4 * count >= 3 * program.slots.len() {
        return Some(DirtyMask::ALL);
    }
    let mut stale = DirtyMask::default();
    for (&word, dirty_masks) in changed.iter().zip(program.dirty_masks.chunks(64)) {
        for cell in ones(word) {
            stale.unite(&dirty_masks[cell]);
        }
    }
    Some(stale)
}

#[inline(always)]
fn translate<S: Simd>(
    simd: S,
    program: &Program,
    stale: &DirtyMask,
    values: &[f64],
    matrices: &mut [AlignedLanes],
) {
    stale.for_each(
        FrameWork::Translations,
        &program.translations,
        #[inline(always)]
        |_, table| {
            let (low, high) = table.keys.sample(simd, values[table.keys.cell]).split();
            low.narrow(high).store_slice(&mut matrices[table.matrix].0[12..]);
        },
    );
}

impl RotationQueue {
    /// Samples the stale rotations, and returns how many there are.
    #[inline(always)]
    fn fill<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        stale: &DirtyMask,
        values: &[f64],
    ) -> usize {
        let turns = &mut self.turns[..];
        let mut len = 0;
        let targets = &mut self.targets[..turns.len()];
        stale.for_each(
            FrameWork::Rotations,
            &program.rotation_tables,
            #[inline(always)]
            |_, table| {
                // The next table overwrites the lanes that this one does not use.
                let room = len..len + TRACKS_PER_TABLE;
                table
                    .keys
                    .sample(simd, values[table.keys.cell])
                    .store_slice(&mut turns[room.clone()]);
                targets[room].copy_from_slice(&table.targets);
                len += table.len;
            },
        );
        len
    }

    /// Writes the local matrices of the first `len` in the queue.
    #[inline(always)]
    fn rotate<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        len: usize,
        matrices: &mut [AlignedLanes],
    ) {
        let turns = self.turns.as_chunks::<ANGLES>().0.iter().take(len.div_ceil(ANGLES));
        let results = self.cosines.as_chunks_mut().0.iter_mut().zip(self.sines.as_chunks_mut().0);
        for (turns, (cosines, sines)) in turns.zip(results) {
            let (low, high) = f64x8::load_array_ref(simd, turns).split();
            let [cos, sin]: [f32x8<S>; 2] = vector::cos_sin([low, high]);
            cos.store_array(cosines);
            sin.store_array(sines);
        }
        let factors = &program.rotations[..];
        let (locals, fixed) = matrices.split_at_mut(matrices.len() - factors.len());
        let angles = self.cosines[..len].iter().zip(&self.sines[..len]);
        for (target, (&cos, &sin)) in self.targets[..len].iter().zip(angles) {
            let [by_cos, by_sin] = &factors[target.rotation as usize];
            let local = by_cos.load(simd).mul_add(cos, fixed[target.rotation as usize].load(simd));
            by_sin
                .load(simd)
                .mul_add(sin, local)
                .store_array(&mut locals[target.matrix as usize].0);
        }
    }
}

#[inline(always)]
fn multiply<S: Simd>(simd: S, program: &Program, stale: &DirtyMask, matrices: &mut [AlignedLanes]) {
    stale.for_each(
        FrameWork::Products,
        &program.products,
        #[inline(always)]
        |_, &Product { result, parent, local }| {
            let local = matrices[local as usize].load(simd);
            let product = vector::multiply(&matrices[parent as usize], local);
            product.store_array(&mut matrices[result as usize].0);
        },
    );
}

#[inline(always)]
fn switch(program: &Program, stale: &DirtyMask, values: &[f64], visible: &mut [bool]) {
    let visible = &mut visible[..1 + program.switches.len()];
    stale.for_each(
        FrameWork::Switches,
        &program.switches,
        #[inline(always)]
        |index, switch| {
            visible[1 + index] = switch.is_visible(values[switch.cell], visible[switch.parent]);
        },
    );
}

/// A pose whose draws are the frames after these animations.
pub(crate) fn probe(object: &Object, animations: &[usize], registry: &mut Registry) -> Pose {
    let folded = Folded::new(object, |name| registry.slot(name));
    let frames: Vec<_> = animations.iter().map(|&animation| folded.frames[animation]).collect();
    Pose::new(Arc::new(Program::of_frames(folded, &frames)), registry)
}
