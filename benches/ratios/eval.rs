//! Evaluation, against the matrix-stack interpreter. Both sides pay for writing the values.

use std::collections::BTreeMap;
use std::hint::black_box;

use objanim::anim::PosedDraw;
use objanim::dataref::Slot;
use objanim::glam::{Affine3A, Vec3};
use objanim::obj8::Role;
use objanim::{Animator, Object, Registry};

use crate::inputs::{ANIMATED, Inputs, JETWAY};
use crate::reference::Interpreter;
use crate::timing::{compare, geometric_mean, heading};

const FRAMES: usize = 1000;

/// The slots that an object's animation reads, each with the range of its keys.
fn ranges(object: &Object, registry: &mut Registry) -> Vec<(Slot, [f64; 2])> {
    let mut ranges = BTreeMap::new();
    for reference in object.references().filter(|reference| reference.role <= Role::LightLevel) {
        let slot = if reference.is_command {
            registry.command(reference.name)
        } else {
            registry.slot(reference.name)
        };
        let [low, high] = reference.range.unwrap_or([0.0, 1.0]);
        let range = ranges.entry(slot).or_insert([low, high]);
        *range = [range[0].min(low), range[1].max(high).max(low + 1e-3)];
    }
    ranges.into_iter().map(|(slot, [low, high])| (slot, [low, high.max(low + 1e-3)])).collect()
}

/// Each dataref swings through its range at a rate of its own.
fn swing(which: usize, [low, high]: [f64; 2], frame: usize) -> f64 {
    let phase = frame as f64 * (0.02 + 0.003 * (which % 17) as f64) + which as f64;
    low + (high - low) * (0.5 + 0.5 * phase.sin())
}

fn assert_same(interpreter: &Interpreter, draws: impl Iterator<Item = PosedDraw>) {
    let pairs = interpreter.drawn.iter().zip(draws);
    let same = pairs.filter(|(a, b)| {
        a.matrix.abs_diff_eq(b.matrix, 1e-3)
            && a.visible == b.visible
            && a.light_level == b.light_level
    });
    assert_eq!(same.count(), interpreter.drawn.len());
}

/// Times frames in which `share` of the datarefs change, picked afresh for each frame.
fn frames(inputs: &Inputs, share: f64) -> f64 {
    geometric_mean(ANIMATED.iter().map(|file| {
        let (label, path) = inputs.get(file);
        let object = Object::open(path).unwrap();
        let mut registry = Registry::new();
        let mut pose = Animator::new(&object, &mut registry).pose(&registry);
        let mut interpreter = Interpreter::new(&object, &mut registry);
        let ranges = ranges(&object, &mut registry);
        let changing = ((ranges.len() as f64 * share).round() as usize).max(1);
        let mut rng = fastrand::Rng::with_seed(1);
        let writes = (0..FRAMES).flat_map(|frame| {
            let mut chosen = rng.choose_multiple(ranges.iter().enumerate(), changing);
            chosen.sort_by_key(|choice| choice.0);
            chosen
                .into_iter()
                .map(move |(which, &(slot, range))| (slot, swing(which, range, frame)))
        });
        let writes: Vec<_> = writes.collect();
        let mut other = registry.clone();
        let ratio = compare(
            &format!("{label}, {changing} of {}", ranges.len()),
            FRAMES,
            || {
                for frame in writes.chunks(changing) {
                    frame.iter().for_each(|&(slot, value)| other.set(slot, value));
                    interpreter.run(Affine3A::IDENTITY.into(), &other);
                    black_box(&interpreter.drawn);
                }
            },
            || {
                for frame in writes.chunks(changing) {
                    frame.iter().for_each(|&(slot, value)| registry.set(slot, value));
                    pose.update(&registry);
                    black_box(&pose);
                }
            },
        );
        assert_same(&interpreter, pose.draws());
        ratio
    }))
}

/// Times frames in which every dataref is written, and every draw's matrix is copied out.
fn frames_with_output(inputs: &Inputs) -> f64 {
    geometric_mean(ANIMATED.iter().map(|file| {
        let (label, path) = inputs.get(file);
        let object = Object::open(path).unwrap();
        let mut registry = Registry::new();
        let mut pose = Animator::new(&object, &mut registry).pose(&registry);
        let mut interpreter = Interpreter::new(&object, &mut registry);
        let (slots, ranges): (Vec<_>, Vec<_>) = ranges(&object, &mut registry).into_iter().unzip();
        let mut values = Vec::new();
        for frame in 0..FRAMES {
            values.extend(
                ranges.iter().enumerate().map(|(which, &range)| swing(which, range, frame)),
            );
        }
        let mut other = registry.clone();
        let mut buffer = pose.matrices().to_vec();
        let ratio = compare(
            &label,
            FRAMES,
            || {
                for frame in values.chunks(slots.len()) {
                    other.set_each(&slots, frame);
                    // It copies each draw's matrix out as it goes.
                    interpreter.run(Affine3A::IDENTITY.into(), &other);
                    black_box(&interpreter.drawn);
                }
            },
            || {
                for frame in values.chunks(slots.len()) {
                    registry.set_each(&slots, frame);
                    pose.update(&registry);
                    buffer.copy_from_slice(pose.matrices());
                    black_box(&buffer);
                }
            },
        );
        assert_same(&interpreter, pose.draws());
        assert_eq!(buffer, pose.matrices());
        ratio
    }))
}

pub fn run(inputs: &Inputs) -> Vec<(&'static str, f64)> {
    heading("a frame, every dataref changing");
    let dense = frames(inputs, 1.0);
    heading("the same, and every matrix copied out");
    let with_output = frames_with_output(inputs);
    heading("a frame, 5% of datarefs changing");
    vec![("eval", dense), ("eval-output", with_output), ("eval-sparse", frames(inputs, 0.05))]
}

pub fn run_instances(inputs: &Inputs) -> Vec<(&'static str, f64)> {
    const COUNT: usize = 10_000;
    let (label, path) = inputs.get(&JETWAY);
    let object = Object::open(path).unwrap();
    let mut registry = Registry::new();
    let mut instances = Animator::new(&object, &mut registry).instances(&registry, COUNT);
    let mut interpreter = Interpreter::new(&object, &mut registry);
    let columns: Vec<(Slot, Vec<f64>)> = (ranges(&object, &mut registry).into_iter().enumerate())
        .map(|(which, (slot, range))| {
            (slot, (0..COUNT).map(|i| swing(which, range, i * 37)).collect())
        })
        .collect();
    let placements: Vec<_> = (0..COUNT)
        .map(|i| {
            Affine3A::from_translation(Vec3::X * (i % 100) as f32)
                * Affine3A::from_rotation_y(i as f32)
        })
        .collect();
    placements.iter().enumerate().for_each(|(i, &placement)| instances.place(i, placement));
    let mut other = registry.clone();
    heading("10,000 instances, each with its own values");
    let ratio = compare(
        &label,
        1,
        || {
            for (i, &placement) in placements.iter().enumerate() {
                columns.iter().for_each(|(slot, values)| other.set(*slot, values[i]));
                interpreter.run(placement.into(), &other);
                black_box(&interpreter.drawn);
            }
        },
        || {
            columns.iter().for_each(|(slot, values)| instances.set_each(*slot, values));
            instances.update(&registry);
        },
    );
    assert_same(&interpreter, instances.draws(COUNT - 1));
    let mut twin = instances.clone();
    // From inside the pool, as a program with a job system would call it.
    let threads = rayon::scope(|_| {
        compare(
            &format!("one thread, against {}", rayon::current_num_threads()),
            1,
            || {
                columns.iter().for_each(|(slot, values)| instances.set_each(*slot, values));
                instances.update(&registry);
            },
            || {
                columns.iter().for_each(|(slot, values)| twin.set_each(*slot, values));
                twin.update_in_parallel(&registry);
            },
        )
    });
    vec![("instances", ratio), ("instances-threads", threads)]
}
