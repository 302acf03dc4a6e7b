//! A plain matrix-stack interpreter: the reference for the tests and the baseline for the benchmarks.
//!
//! It takes only statements from the parser, and applies the rules in `docs/animation.md` in the
//! most direct way. Like the product, it resolves names to slots and sorts keys when it is built.

use objanim::dataref::Slot;
use objanim::glam::{Mat4, Vec3};
use objanim::obj8::{Directive, Statement};
use objanim::{Object, Registry};

#[derive(Debug, Clone, Copy)]
pub struct Drawn {
    pub matrix: Mat4,
    pub visible: bool,
    pub light_level: Option<f32>,
}

struct Input {
    slot: Slot,
    period: f64,
}

enum Op {
    Begin,
    End,
    Lod,
    Draw,
    Translate(Input, Vec<(f64, [f64; 3])>),
    Rotate(Input, Vec3, Vec<(f64, [f64; 1])>),
    Switch(Input, [f64; 2], bool),
    LightLevel(Option<(Slot, [f64; 2])>),
}

pub struct Interpreter {
    ops: Vec<Op>,
    stack: Vec<(Mat4, bool)>,
    pub drawn: Vec<Drawn>,
}

fn numbers<const N: usize>(line: Statement, first: usize) -> [f64; N] {
    std::array::from_fn(|i| line.number(first + i))
}

fn insert<const N: usize>(keys: &mut Vec<(f64, [f64; N])>, key: (f64, [f64; N])) {
    keys.retain(|other| other.0 != key.0);
    keys.insert(keys.iter().filter(|other| other.0 < key.0).count(), key);
}

fn pair<const N: usize>(first: (f64, [f64; N]), second: (f64, [f64; N])) -> Vec<(f64, [f64; N])> {
    let mut keys = vec![first];
    insert(&mut keys, second);
    keys
}

fn sample<const N: usize>(keys: &[(f64, [f64; N])], input: f64) -> [f64; N] {
    if keys.len() < 2 {
        return keys.first().map_or([0.0; N], |key| key.1);
    }
    let mut i = 0;
    while i + 2 < keys.len() && keys[i + 1].0 <= input {
        i += 1;
    }
    let ((x0, y0), (x1, y1)) = (keys[i], keys[i + 1]);
    let t = (input - x0) / (x1 - x0);
    std::array::from_fn(|n| y0[n] + (y1[n] - y0[n]) * t)
}

/// Kept out of line, or the optimiser would run it for every track and slow the baseline.
#[cold]
#[inline(never)]
fn remainder(value: f64, period: f64) -> f64 {
    value % period
}

impl Interpreter {
    /// The object must have no `IF` lines.
    pub fn new(object: &Object, registry: &mut Registry) -> Self {
        use Directive::*;
        let (mut ops, mut latest) = (Vec::new(), None);
        for line in object.statements() {
            let mut input = |at| Input { slot: registry.slot(line.text(at)), period: 0.0 };
            let axis = || Vec3::from(numbers(line, 0).map(|n| n as f32)).normalize_or_zero();
            let op = match (line.directive(), latest.map(|at| &mut ops[at])) {
                (Begin, _) => Op::Begin,
                (End, _) => Op::End,
                (Lod, _) => Op::Lod,
                (Tris | Lines | Lights | Emitter | Magnet, _) => Op::Draw,
                (LightNamed | LightParam | LightCustom | LightSpillCustom, _) => Op::Draw,
                (LightLevel, _) => Op::LightLevel(Some((input(2).slot, numbers(line, 0)))),
                (LightLevelReset, _) => Op::LightLevel(None),
                (Hide, _) => Op::Switch(input(2), numbers(line, 0), false),
                (Show, _) => Op::Switch(input(2), numbers(line, 0), true),
                (TransBegin, _) => Op::Translate(input(0), Vec::new()),
                (RotateBegin, _) => Op::Rotate(input(3), axis(), Vec::new()),
                (Trans, _) => {
                    let key = |i: usize| (line.number(6 + i), numbers(line, 3 * i));
                    Op::Translate(input(8), pair(key(0), key(1)))
                }
                (Rotate, _) => {
                    let key = |i: usize| (line.number(5 + i), numbers(line, 3 + i));
                    Op::Rotate(input(7), axis(), pair(key(0), key(1)))
                }
                (directive, latest) => {
                    match (directive, latest) {
                        (TransKey, Some(Op::Translate(_, keys))) => {
                            insert(keys, (line.number(0), numbers(line, 1)))
                        }
                        (RotateKey, Some(Op::Rotate(_, _, keys))) => {
                            insert(keys, (line.number(0), numbers(line, 1)))
                        }
                        (
                            KeyframeLoop,
                            Some(Op::Translate(it, _) | Op::Rotate(it, ..) | Op::Switch(it, ..)),
                        ) => {
                            it.period = line.number(0);
                        }
                        _ => {}
                    }
                    continue;
                }
            };
            if matches!(op, Op::Translate(..) | Op::Rotate(..) | Op::Switch(..)) {
                latest = Some(ops.len());
            }
            ops.push(op);
        }
        Self { ops, stack: Vec::new(), drawn: Vec::new() }
    }

    pub fn run(&mut self, placement: Mat4, registry: &Registry) {
        let read = |input: &Input| match registry.get(input.slot) {
            value if input.period > 0.0 => remainder(value, input.period),
            value => value,
        };
        let (mut matrix, mut visible, mut light_level) = (placement, true, None);
        self.stack.clear();
        self.drawn.clear();
        for op in &self.ops {
            match op {
                Op::Begin => self.stack.push((matrix, visible)),
                Op::End => (matrix, visible) = self.stack.pop().unwrap_or((matrix, visible)),
                Op::Lod => {
                    self.stack.clear();
                    (matrix, visible, light_level) = (placement, true, None);
                }
                Op::Draw => self.drawn.push(Drawn { matrix, visible, light_level }),
                Op::Translate(input, keys) => {
                    matrix *=
                        Mat4::from_translation(sample(keys, read(input)).map(|n| n as f32).into());
                }
                Op::Rotate(_, Vec3::ZERO, _) => {}
                Op::Rotate(input, axis, keys) => {
                    let [degrees] = sample(keys, read(input));
                    let degrees =
                        if degrees.abs() > 360.0 { remainder(degrees, 360.0) } else { degrees };
                    matrix *= Mat4::from_axis_angle(*axis, degrees.to_radians() as f32);
                }
                Op::Switch(input, [v1, v2], shows) => {
                    if (*v1 as f32..=*v2 as f32).contains(&(read(input) as f32)) {
                        visible = *shows;
                    }
                }
                Op::LightLevel(level) => {
                    light_level = level.map(|(slot, [v1, v2])| match registry.get(slot) {
                        value if v1 == v2 => f32::from(value >= v1),
                        value => ((value - v1) / (v2 - v1)).clamp(0.0, 1.0) as f32,
                    });
                }
            }
        }
    }
}
