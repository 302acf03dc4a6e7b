//! One object's transforms, visibility and light levels, brought up to date each frame.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch, f32x4, f32x16, prelude::*};
use glam::Mat4;

use super::drive::Quad;
use super::program::{Link, Local, Program};
use crate::Registry;
use crate::vector::{self, Line};

/// Where every draw of an object is, for one set of dataref values.
///
/// A pose is a pure function of those values. It remembers the last ones only so that
/// [`update`](Self::update) can skip what they leave unchanged.
#[derive(Debug, Clone)]
pub struct Pose {
    program: Arc<Program>,
    level: Level,
    /// The value that each drive last saw.
    values: Vec<f64>,
    quads: Vec<Quad>,
    /// The matrix of each node.
    frames: Vec<Line>,
    /// The flag after each switch.
    visible: Vec<bool>,
    /// The nodes and switches that an update has yet to redo.
    stale: Vec<u64>,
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
            values: vec![f64::NAN; program.drives.list.len()],
            quads: vec![[0.0; 4]; program.drives.quads],
            frames: vec![Line(Mat4::IDENTITY.to_cols_array()); program.links.len()],
            visible: vec![true; program.switches.len()],
            stale: vec![0; program.switch_word + program.switches.len().div_ceil(64)],
            program,
        };
        pose.update(registry);
        pose
    }

    /// Evaluates the object at the registry's present values. It allocates nothing, looks up no
    /// name, and redoes only what depends on a value that has changed.
    pub fn update(&mut self, registry: &Registry) {
        dispatch!(self.level, simd => {
            self.sample(simd, registry);
            self.compose(simd);
        });
        self.switch();
    }

    /// How many draws there are.
    pub fn len(&self) -> usize {
        self.program.draws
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
    fn output(&self, index: usize) -> PosedDraw {
        let output = &self.program.outputs[index];
        let frame = output.frame as usize;
        let line = self
            .frames
            .get(frame)
            .unwrap_or_else(|| &self.program.fixed[frame - self.frames.len()]);
        PosedDraw {
            matrix: line.matrix(),
            visible: self.visible[output.switch as usize],
            light_level: output.level.map(|level| level.at(self.values[level.drive as usize])),
        }
    }

    /// Samples the tracks of each value that changed, and marks what hangs on them as stale.
    #[inline(always)]
    fn sample<S: Simd>(&mut self, simd: S, registry: &Registry) {
        let Program { drives, marks, mark_bounds, .. } = &*self.program;
        let (quads, stale) = (&mut self.quads[..], &mut self.stale[..]);
        for (index, (&slot, last)) in drives.slots.iter().zip(&mut self.values).enumerate() {
            let value = registry.get(slot);
            if value.to_bits() == last.to_bits() {
                continue;
            }
            *last = value;
            drives.sample(simd, &drives.list[index], value, quads);
            for mark in &marks[mark_bounds[index] as usize..mark_bounds[index + 1] as usize] {
                stale[mark.words.start as usize] |= mark.mask;
                if mark.words.len() > 1 {
                    stale[mark.words.start as usize..mark.words.end as usize].fill(mark.mask);
                }
            }
        }
    }

    /// Redoes the stale nodes. Parents have lower numbers, so they are done first.
    #[inline(always)]
    fn compose<S: Simd>(&mut self, simd: S) {
        let program = &*self.program;
        let frames = &mut self.frames[..];
        let (links, locals) = (&program.links[..frames.len()], &program.locals[..frames.len()]);
        let (quads, halves) = (&self.quads[..], self.quads.as_flattened().as_chunks().0);
        let last_column = f32x16::from_fn(simd, |entry| f32::from(entry >= 12));
        for (word, stale) in self.stale[..program.switch_word].iter_mut().enumerate() {
            for node in take_bits(word, stale) {
                let (Link { parent, channels }, Local { fixed, by_cos, by_sin }) =
                    (links[node], &locals[node]);
                let [cos, sin] = halves[channels.turn as usize];
                let shift =
                    f32x16::block_splat(f32x4::load_array(simd, quads[channels.shift as usize]));
                let local = shift.mul_add(last_column, fixed.load(simd));
                let local = by_sin.load(simd).mul_add(sin, by_cos.load(simd).mul_add(cos, local));
                frames[node].0 = vector::multiply(&frames[parent as usize], local).to_array();
            }
        }
    }

    fn switch(&mut self) {
        let (values, visible) = (&self.values[..], &mut self.visible[..]);
        for (word, stale) in self.stale[self.program.switch_word..].iter_mut().enumerate() {
            for index in take_bits(word, stale) {
                let (switch, drive) = &self.program.switches[index];
                visible[index] = switch.is_visible(values[*drive as usize], visible[switch.parent]);
            }
        }
    }
}

/// Clears the `word`th word of a bit set, and gives the numbers of the bits that were set.
#[inline(always)]
fn take_bits(word: usize, bits: &mut u64) -> impl Iterator<Item = usize> + use<> {
    let mut bits = std::mem::take(bits);
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| 64 * word + bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
