//! Plays the landing gear through its travel, as a game loop would, and prints its size.

use objanim::anim::Bounds;
use objanim::{Animator, Object, Registry};

fn main() -> Result<(), objanim::Error> {
    let object = Object::open("objs/landing_gear.obj")?;
    let mut registry = Registry::new();
    let mut pose = Animator::new(&object, &mut registry).pose(&registry);
    let deploy = registry.slot("sim/flightmodel2/gear/deploy_ratio[0]");

    for ratio in [0.0, 0.25, 0.5, 0.75, 1.0] {
        registry.set(deploy, ratio);
        pose.update(&registry);
        if let Some(bounds) = Bounds::posed(&object, pose.draws()) {
            println!("at {ratio:.2} the lowest point is {:.2} m above the ground", bounds.min.y);
        }
    }
    Ok(())
}
