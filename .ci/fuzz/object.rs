//! Parses an object in memory, evaluates it in each way, and writes it back.

#![no_main]

use objanim::anim::Bounds;
use objanim::skeleton::ObjectSkeleton;
use objanim::{Animator, Object, Registry};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(object) = Object::parse(bytes) else { return };
    let mut registry = Registry::new();
    let animator = Animator::new(&object, &mut registry);
    let (mut pose, mut instances) = (animator.pose(&registry), animator.instances(&registry, 2));
    let names = object.animations().filter_map(|animation| animation.dataref());
    let slots: Vec<_> = names.map(|name| registry.slot(name)).collect();
    for value in [0.5, -1e30, f64::NAN, 3.0] {
        slots.iter().for_each(|&slot| registry.set(slot, value));
        pose.update(&registry);
        instances.update(&registry);
        assert!(pose.draws().zip(instances.draws(1)).all(|(a, b)| a.visible == b.visible));
    }
    Bounds::posed(&object, pose.draws());
    ObjectSkeleton::new(&object, &mut registry).ok();

    let mut written = Vec::new();
    if !object.has_errors() && object.write(&mut written).is_ok() {
        let again = Object::parse(&written).expect("what is written parses");
        assert_eq!(
            (again.vertices(), again.draws().count()),
            (object.vertices(), object.draws().count())
        );
    }
});
