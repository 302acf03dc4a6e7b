use allocation_counter::measure;
use objanim::{Animator, Object, Registry};

use crate::fixture::HEAD;

#[test]
fn a_frame_allocates_nothing() {
    let object = Object::parse(include_bytes!("every_directive.obj")).unwrap();
    let mut registry = Registry::new();
    let animator = Animator::new(&object, &mut registry);
    let (mut pose, mut instances) = (animator.pose(&registry), animator.instances(&registry, 40));
    let slot = registry.slot("demo/a");
    let counted = measure(|| {
        for frame in 1..10 {
            registry.set(slot, f64::from(frame));
            instances.set(3, slot, 0.5);
            pose.update(&registry);
            instances.update(&registry);
            assert!(pose.changed_draws().all(|draw| pose.matrices()[draw].is_finite()));
            assert!(pose.draws().chain(instances.draws(3)).all(|draw| draw.matrix.is_finite()));
        }
    });
    assert_eq!(counted.count_total, 0);
    assert!(
        measure(|| drop(animator.pose(&registry))).count_total > 0,
        "the counter is not counting"
    );
}

#[test]
fn parsing_a_file_takes_less_than_twice_its_size() {
    let rows = "VT 1.2345 -2.3456 3.4567 0.000 0.000 1.000 0.2500 0.7500\n".repeat(40_000);
    let text = HEAD.replace("OBJ\n", &format!("OBJ\nPOINT_COUNTS 40003 0 0 3\n{rows}"));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &text).unwrap();
    let counted = measure(|| assert_eq!(Object::open(&file).unwrap().vertices().len(), 40_003));
    assert!(counted.bytes_max < 2 * text.len() as u64, "{counted:?}");
}
