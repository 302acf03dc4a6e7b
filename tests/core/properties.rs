//! The evaluator against the matrix-stack interpreter, on random objects.

use objanim::anim::PosedDraw;
use objanim::glam::{Affine3A, Mat4, Vec3};
use objanim::{Animator, Registry};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixture::object;
use crate::reference::Interpreter;

const NAMES: [&str; 4] = ["d/a", "d/b[2]", "CMND=d/c", "d/e"];

/// Halves and whole numbers, so that keys often share an input and values often meet a key.
fn grid(reach: i32) -> impl Strategy<Value = f64> + Clone {
    (-2 * reach..=2 * reach).prop_map(|half| f64::from(half) / 2.0)
}

fn line() -> impl Strategy<Value = String> {
    let name = prop::sample::select([&NAMES[..], &["none", ""]].concat());
    let triple = [grid(1), grid(1), grid(1)].prop_map(|[x, y, z]| format!("{x} {y} {z}"));
    let angle = (-400..400i32).prop_map(|degrees| degrees.to_string());
    let range =
        (grid(3), grid(3), name.clone()).prop_map(|(v1, v2, name)| format!("{v1} {v2} {name}"));
    let keys = |kind: &'static str, output: BoxedStrategy<String>| {
        let few = prop::collection::vec((grid(3), output.clone()), 0..6);
        let many = prop::collection::vec((grid(20), output), 6..90);
        prop_oneof![4 => few, 1 => many].prop_map(move |keys| {
            keys.iter()
                .map(|(input, output)| format!("\nANIM_{kind}_key {input} {output}"))
                .collect::<String>()
        })
    };
    prop_oneof![
        12 => Just("ANIM_begin".to_owned()),
        13 => Just("ANIM_end".to_owned()),
        12 => Just("TRIS 0 3".to_owned()),
        1 => prop::sample::select(&["ATTR_LOD 0 9", "LIGHT_NAMED a 0 0 0", "ATTR_light_level_reset"]).prop_map(String::from),
        3 => triple.clone().prop_map(|offset| format!("ANIM_trans {offset} {offset}")),
        3 => (triple.clone(), angle.clone()).prop_map(|(axis, angle)| format!("ANIM_rotate {axis} {angle} {angle}")),
        3 => (triple.clone(), triple.clone(), range.clone()).prop_map(|(a, b, range)| format!("ANIM_trans {a} {b} {range}")),
        3 => (triple.clone(), angle.clone(), range.clone()).prop_map(|(axis, to, range)| format!("ANIM_rotate {axis} 10 {to} {range}")),
        3 => (name.clone(), keys("trans", triple.clone().boxed())).prop_map(|(name, keys)| format!("ANIM_trans_begin {name}{keys}")),
        3 => (triple, name, keys("rotate", angle.boxed())).prop_map(|(axis, name, keys)| format!("ANIM_rotate_begin {axis} {name}{keys}")),
        6 => (prop::sample::select(&["ANIM_hide", "ANIM_show", "ATTR_light_level"]), range).prop_map(|(keyword, range)| format!("{keyword} {range}")),
        2 => grid(3).prop_map(|period| format!("ANIM_keyframe_loop {period}")),
    ]
}

fn body() -> impl Strategy<Value = String> {
    let sizes = prop_oneof![4 => prop::collection::vec(line(), 0..40), 1 => prop::collection::vec(line(), 300..900)];
    sizes.prop_map(|lines| lines.join("\n"))
}

/// A value for some of the names.
fn values() -> impl Strategy<Value = [Option<f64>; 4]> {
    prop::array::uniform4(prop::option::of(prop_oneof![grid(4), -5.0..5.0]))
}

fn assert_same(interpreter: &Interpreter, draws: impl Iterator<Item = PosedDraw>) {
    let draws: Vec<_> = draws.collect();
    assert_eq!(draws.len(), interpreter.drawn.len());
    // Rounding in an angle shows in proportion to the longest arm.
    let reach =
        interpreter.drawn.iter().map(|draw| draw.matrix.w_axis.length()).fold(10.0, f32::max);
    for (found, expected) in draws.iter().zip(&interpreter.drawn) {
        assert_eq!((found.visible, found.light_level), (expected.visible, expected.light_level));
        let [found, expected] =
            [found.matrix, expected.matrix].map(|matrix| matrix.to_cols_array());
        approx::assert_abs_diff_eq!(found[..12], expected[..12], epsilon = 5e-5);
        approx::assert_abs_diff_eq!(found[12..], expected[12..], epsilon = 5e-5 * reach);
    }
}

fn set(registry: &mut Registry, values: [Option<f64>; 4]) {
    for (name, value) in NAMES.into_iter().zip(values) {
        let slot = registry.slot(name);
        value.inspect(|&value| registry.set(slot, value));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_pose_equals_the_interpreter_whichever_values_changed(body in body(), frames in prop::collection::vec(values(), 1..6)) {
        let (object, mut registry) = (object(&body), Registry::new());
        let mut pose = Animator::new(&object, &mut registry).pose(&registry);
        let mut interpreter = Interpreter::new(&object, &mut registry);
        for values in frames {
            let before: Vec<_> = pose.draws().collect();
            set(&mut registry, values);
            pose.update(&registry);
            interpreter.run(Mat4::IDENTITY, &registry);
            assert_same(&interpreter, pose.draws());
            assert!(pose.draws().map(|draw| draw.matrix).eq(pose.matrices().iter().copied()));
            let changed: Vec<_> = pose.changed_draws().collect();
            assert!(changed.is_sorted_by(|a, b| a < b));
            for (index, (before, now)) in before.into_iter().zip(pose.draws()).enumerate() {
                assert!(before == now || changed.binary_search(&index).is_ok(), "draw {index}");
            }
        }
    }

    #[test]
    fn each_instance_equals_the_interpreter(body in body(), global in values(), own in prop::collection::vec(values(), 1..20)) {
        let (object, mut registry) = (object(&body), Registry::new());
        let mut instances = Animator::new(&object, &mut registry).instances(&registry, own.len());
        let mut interpreter = Interpreter::new(&object, &mut registry);
        let placement = |i| Affine3A::from_translation(Vec3::Z * i as f32) * Affine3A::from_rotation_y(i as f32);
        set(&mut registry, global);
        for (i, values) in own.iter().enumerate() {
            instances.place(i, placement(i));
            for (name, value) in NAMES.into_iter().zip(values) {
                value.inspect(|&value| instances.set(i, registry.slot(name), value));
            }
        }
        instances.update(&registry);
        for (i, &values) in own.iter().enumerate() {
            let mut registry = registry.clone();
            set(&mut registry, values);
            interpreter.run(placement(i).into(), &registry);
            assert_same(&interpreter, instances.draws(i));
        }
    }
}
