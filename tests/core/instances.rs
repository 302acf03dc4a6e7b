use objanim::{Animator, Instances, Registry};

use crate::fixture::object;

fn sliders(count: usize) -> (Registry, Instances) {
    let mut registry = Registry::new();
    let animator = Animator::new(&object("ANIM_trans 0 0 0 1 0 0 0 1 d; TRIS 0 3"), &mut registry);
    let instances = animator.instances(&registry, count);
    (registry, instances)
}

fn offsets(instances: &Instances) -> Vec<f32> {
    (0..instances.len()).map(|i| instances.draw(i, 0).unwrap().matrix.w_axis.x).collect()
}

#[test]
fn own_values_stand_over_the_global_one_until_released() {
    let (mut registry, mut instances) = sliders(3);
    let d = registry.slot("d");
    instances.set_each(d, &[5.0, f64::NAN]);
    registry.set(d, 1.0);
    instances.update(&registry);
    assert_eq!(offsets(&instances), [5.0, 0.0, 1.0]);
    registry.set(d, 2.0);
    instances.update(&registry);
    assert_eq!(offsets(&instances), [5.0, 0.0, 2.0]);
    instances.release(0, d);
    instances.update(&registry);
    assert_eq!(offsets(&instances), [2.0, 0.0, 2.0]);
}

#[test]
fn a_new_instance_inherits_nothing_from_a_dropped_one() {
    let (mut registry, mut instances) = sliders(3);
    instances.set_each(registry.slot("d"), &[1.0, 2.0, 3.0, 4.0]);
    instances.resize(1);
    assert_eq!(instances.draw(1, 0), None);
    instances.resize(4);
    instances.update(&registry);
    assert_eq!(offsets(&instances), [1.0, 0.0, 0.0, 0.0]);
}

#[test]
#[cfg(feature = "parallel")]
fn a_parallel_update_reaches_every_instance() {
    let (mut registry, mut instances) = sliders(100);
    instances.set_each(registry.slot("d"), &(0..100).map(f64::from).collect::<Vec<_>>());
    instances.update_in_parallel(&registry);
    assert_eq!(offsets(&instances), (0..100u8).map(f32::from).collect::<Vec<_>>());
}
