//! A field of windmills that share one program. Each has its own place and angle, and all share
//! the registry's direction of spin.

use objanim::glam::{Affine3A, Vec3};
use objanim::{Animator, Object, Registry};

fn main() -> Result<(), objanim::Error> {
    let mut registry = Registry::new();
    let animator = Animator::new(&Object::open("objs/windmill.obj")?, &mut registry);
    let [angle, reversed] =
        ["acme/windmill/angle", "acme/windmill/reversed"].map(|name| registry.slot(name));

    let mut mills = animator.instances(&registry, 4);
    for mill in 0..mills.len() {
        mills.place(mill, Affine3A::from_translation(Vec3::X * 30.0 * mill as f32));
        mills.set(mill, angle, 30.0 * mill as f64);
    }
    registry.set(reversed, 1.0);
    mills.update(&registry);

    for mill in 0..mills.len() {
        if let Some(sails) = mills.draw(mill, 1) {
            println!(
                "mill {mill} has a sail's tip at {:.2}",
                sails.matrix.transform_point3(Vec3::Y * 4.2)
            );
        }
    }
    Ok(())
}
