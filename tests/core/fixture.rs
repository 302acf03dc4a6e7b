use objanim::glam::Vec3;
use objanim::{Animator, Object, Pose, Registry};

/// Nine lines that make one triangle, so a body starts on line 10.
pub const HEAD: &str = "I\n800\nOBJ\nVT 0 0 0 0 0 1 0 0\nVT 1 0 0 0 0 1 1 0\nVT 0 1 0 0 0 1 0 1\nIDX 0\nIDX 2\nIDX 1\n";

/// The triangle with `body` after it, where `;` ends a line.
pub fn object(body: &str) -> Object {
    Object::parse(format!("{HEAD}{}\n", body.replace("; ", "\n"))).unwrap()
}

pub fn pose(object: &Object, values: &[(&str, f64)]) -> Pose {
    let mut registry = Registry::new();
    let animator = Animator::new(object, &mut registry);
    for &(name, value) in values {
        let slot = registry.slot(name);
        registry.set(slot, value);
    }
    animator.pose(&registry)
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: [f32; 3]) {
    approx::assert_abs_diff_eq!(found.to_array()[..], expected[..], epsilon = 2e-5);
}
