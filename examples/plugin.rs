//! A plugin that turns a windmill, with a brake on a command and a wind gauge on another thread.

use objanim::dataref::{Access, Dataref, Type};
use objanim::plugin::{Command, Frame, Input, Phase, Plugin, Plugins, Setup, StartError};
use objanim::{Animator, Object, Registry};

#[derive(Default)]
struct Mill {
    wind: Input,
    angle: Dataref,
    degrees: f64,
    is_braked: bool,
}

impl Plugin for Mill {
    fn namespace(&self) -> &str {
        "acme/windmill"
    }

    fn start(&mut self, setup: &mut Setup<'_>) -> Result<(), StartError> {
        self.wind = setup.input("gauge/speed");
        self.angle = setup.publish("acme/windmill/angle", Type::Double, Access::ReadOnly)?;
        setup.compute("acme/windmill/reversed", Type::Int, ["gauge/direction"], |[from]| {
            f64::from(from > 180.0)
        })?;
        setup.command("acme/windmill/brake")?;
        Ok(())
    }

    fn command(&mut self, _brake: Command, phase: Phase, _frame: &mut Frame<'_>) {
        self.is_braked = phase != Phase::End;
    }

    fn update(&mut self, frame: &mut Frame<'_>) {
        if !self.is_braked {
            self.degrees += 12.0 * frame.get(self.wind) * frame.elapsed();
        }
        frame.store(self.angle, self.degrees);
    }
}

struct Gauge;

impl Plugin for Gauge {
    fn namespace(&self) -> &str {
        "gauge"
    }

    fn start(&mut self, setup: &mut Setup<'_>) -> Result<(), StartError> {
        let speed = setup.publish("gauge/speed", Type::Float, Access::ReadOnly)?;
        let direction = setup.publish("gauge/direction", Type::Float, Access::ReadOnly)?;
        let sender = setup.sender();
        // No frame sees the new speed with the old direction.
        std::thread::spawn(move || sender.send(&[(speed, &[5.0]), (direction, &[270.0])]));
        Ok(())
    }
}

fn main() -> Result<(), objanim::Error> {
    let mut registry = Registry::new();
    let mut plugins = Plugins::new();
    let mut pose =
        Animator::new(&Object::open("objs/windmill.obj")?, &mut registry).pose(&registry);
    // The mill reads the gauge, so it runs second, although it is loaded first.
    plugins.load(Mill::default(), &mut registry)?;
    plugins.load(Gauge, &mut registry)?;
    let brake = registry.command("acme/windmill/brake");

    for frame in 0..=10 {
        registry.set(brake, f64::from(frame > 7));
        plugins.update(&mut registry, f64::from(frame) / 10.0);
        pose.update(&registry);
        if let Some(sails) = pose.draw(1) {
            println!("frame {frame:2}: a sail points along {:.3}", sails.matrix.y_axis.truncate());
        }
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    Ok(())
}
