//! Many copies of one object, evaluated sixteen at a time.

mod block;
mod layout;

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Mat4};

use self::block::{InstanceBlock, LANES, Scratch, SlotValues};
use self::layout::BlockLayout;
use super::PosedDraw;
use super::program::Program;
use crate::base::vector::{self, Doubles};
use crate::dataref::{Registry, Slot, finite};

/// Copies of one object, each with its own placement and its own values over the registry's: the
/// jetways of an airport, or its traffic.
///
/// ```
/// use objanim::glam::{Affine3A, Vec3};
/// use objanim::{Animator, Object, Registry};
///
/// let mut registry = Registry::new();
/// let animator = Animator::new(&Object::open("objs/windsock.obj")?, &mut registry);
/// let wind = registry.slot("acme/wind/speed");
///
/// let mut socks = animator.instances(&registry, 100);
/// registry.set(wind, 3.0); // For all of them,
/// socks.set(7, wind, 12.0); // but for this one.
/// socks.place(7, Affine3A::from_translation(Vec3::new(700.0, 0.0, 0.0)));
/// socks.update(&registry);
/// assert_eq!(socks.draw(7, 0).unwrap().matrix.w_axis.x, 700.0);
/// # Ok::<(), objanim::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Instances {
    layout: Arc<BlockLayout>,
    level: Level,
    len: usize,
    inputs: Vec<SlotValues>,
    /// For each block, whether its values or placements have changed.
    stale: Vec<bool>,
    blocks: Vec<InstanceBlock>,
    /// One for each thread that has taken part.
    scratches: Vec<Scratch>,
}

impl Instances {
    pub(super) fn new(program: Arc<Program>, registry: &Registry, len: usize) -> Self {
        Self::at_level(vector::level(), program, registry, len)
    }

    pub(super) fn at_level(
        level: Level,
        program: Arc<Program>,
        registry: &Registry,
        len: usize,
    ) -> Self {
        let layout = Arc::new(BlockLayout::new(program));
        let mut instances = Self {
            level,
            len: 0,
            inputs: vec![SlotValues::default(); layout.slots.len()],
            stale: Vec::new(),
            blocks: Vec::new(),
            scratches: vec![Scratch::new(&layout)],
            layout,
        };
        instances.resize(len);
        instances.update(registry);
        instances
    }

    /// How many instances there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn reads(&self, slot: Slot) -> bool {
        self.layout.input(slot).is_some()
    }

    /// Drops the last instances, or adds new ones at the origin with no values of their own.
    pub fn resize(&mut self, len: usize) {
        for dropped in len..self.len.min(len.next_multiple_of(LANES)) {
            self.place(dropped, Affine3A::IDENTITY);
            for input in &mut self.inputs {
                input.own()[dropped] = f64::NAN;
            }
        }
        let blocks = len.div_ceil(LANES);
        self.blocks.resize_with(blocks, || InstanceBlock::new(&self.layout));
        self.stale.resize(blocks, true);
        for input in &mut self.inputs {
            input.own.resize(blocks, Doubles([f64::NAN; LANES]));
        }
        self.len = len;
    }

    /// Puts an instance in the world, from the next update on.
    ///
    /// # Panics
    ///
    /// If there is no such instance.
    pub fn place(&mut self, instance: usize, placement: Affine3A) {
        self.touch(instance);
        self.blocks[instance / LANES].place(instance % LANES, placement);
    }

    /// Gives an instance its own value for a slot, from the next update on. A slot that the object
    /// does not read is ignored, and a value that is not finite reads 0.
    ///
    /// # Panics
    ///
    /// If there is no such instance.
    #[inline]
    pub fn set(&mut self, instance: usize, slot: Slot, value: f64) {
        self.put(instance, slot, finite(value));
    }

    /// Gives the first instances their own values for a slot, one each, as [`set`](Self::set) would.
    pub fn set_each(&mut self, slot: Slot, values: &[f64]) {
        let Some(input) = self.layout.input(slot) else { return };
        let values = &values[..values.len().min(self.len)];
        dispatch!(self.level, _simd => for (own, &value) in self.inputs[input].own().iter_mut().zip(values) {
            *own = finite(value);
        });
        self.stale[..values.len().div_ceil(LANES)].fill(true);
    }

    /// Lets an instance follow the registry again for a slot.
    ///
    /// # Panics
    ///
    /// If there is no such instance.
    pub fn release(&mut self, instance: usize, slot: Slot) {
        self.put(instance, slot, f64::NAN);
    }

    #[inline]
    fn put(&mut self, instance: usize, slot: Slot, value: f64) {
        self.touch(instance);
        if let Some(input) = self.layout.input(slot) {
            self.inputs[input].own()[instance] = value;
        }
    }

    #[inline]
    fn touch(&mut self, instance: usize) {
        assert!(instance < self.len, "there is no instance {instance} among {}", self.len);
        self.stale[instance / LANES] = true;
    }

    /// Evaluates the instances whose values or placement may have changed. It allocates nothing.
    pub fn update(&mut self, registry: &Registry) {
        self.read_globals(registry);
        let Self { layout, level, inputs, stale, blocks, scratches, .. } = self;
        run(*level, (layout, inputs, stale), 0, blocks, &mut scratches[0]);
        stale.fill(false);
    }

    /// As [`update`](Self::update), on all the threads of the present `rayon` pool. Calling it
    /// from one of those saves the time that a sleeping thread takes to wake.
    #[cfg(feature = "parallel")]
    pub fn update_in_parallel(&mut self, registry: &Registry) {
        use rayon::prelude::*;

        self.read_globals(registry);
        let Self { layout, level, inputs, stale, blocks, scratches, .. } = self;
        let threads = rayon::current_num_threads();
        scratches.resize_with(threads, || Scratch::new(layout));
        let share = blocks.len().div_ceil(threads).max(1);
        blocks.par_chunks_mut(share).zip(scratches).enumerate().for_each(
            |(index, (blocks, scratch))| {
                run(*level, (layout, inputs, stale), index * share, blocks, scratch);
            },
        );
        stale.fill(false);
    }

    fn read_globals(&mut self, registry: &Registry) {
        let mut is_changed = false;
        for (&slot, input) in self.layout.slots.iter().zip(&mut self.inputs) {
            is_changed |= std::mem::replace(&mut input.global, registry.get(slot)) != input.global;
        }
        if is_changed {
            self.stale.fill(true);
        }
    }

    /// One draw of one instance as of the last update, with the placement in its matrix.
    #[inline]
    pub fn draw(&self, instance: usize, draw: usize) -> Option<PosedDraw> {
        let program = &self.layout.program;
        let output = program.outputs.get(draw).filter(|_| instance < self.len)?;
        let block = &self.blocks[instance / LANES];
        let lane = instance % LANES;
        Some(PosedDraw {
            matrix: Mat4::from(block.matrix(&self.layout, output.node as usize, lane)),
            visible: block.is_visible(output.switch as usize, lane),
            light_level: output
                .level
                .map(|level| level.at(block.value(&self.layout, level.cell, lane))),
        })
    }

    /// Every draw of one instance, in the order of [`Object::draws`](crate::Object::draws).
    pub fn draws(&self, instance: usize) -> impl Iterator<Item = PosedDraw> + Clone {
        (0..).map_while(move |draw| self.draw(instance, draw))
    }
}

/// Updates those of some blocks that are stale. `first` is the number of the first of them.
fn run(
    level: Level,
    (layout, inputs, stale): (&BlockLayout, &[SlotValues], &[bool]),
    first: usize,
    blocks: &mut [InstanceBlock],
    scratch: &mut Scratch,
) {
    dispatch!(level, simd => for (index, block) in (first..).zip(blocks) {
        if stale[index] {
            block.update(simd, layout, inputs, index, scratch);
        }
    });
}
