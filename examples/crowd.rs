//! A hundred characters share one skeleton and one set of clips, and some of them wave.

use objanim::gltf::Model;
use objanim::skeleton::{Activation, Mixer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = Model::open("objs/crew.glb")?;
    let hand = model.skeleton().find("hand.R")?;
    let mut pattern = Mixer::new(model.skeleton());
    let walk = pattern.add_clip(model.clip("Walk")?)?;
    let wave = pattern.add_clip(model.clip("Wave")?)?;

    let mut crowd = vec![pattern; 100];
    for (index, mixer) in crowd.iter_mut().enumerate() {
        mixer.activate(walk, Activation::new().priority(0).offset(index as f64 * 0.13))?;
        if index % 10 == 0 {
            mixer.activate(wave, Activation::new().ease_in(0.3))?;
        }
    }
    for _ in 0..60 {
        crowd.iter_mut().for_each(|mixer| mixer.update(1.0 / 60.0));
    }
    let raised = crowd.iter().filter(|mixer| mixer.posture().matrices()[hand].w_axis.y > 1.5);
    println!("{} hands are up", raised.count());
    Ok(())
}
