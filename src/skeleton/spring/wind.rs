//! One wind for characters and objects alike, published as datarefs.

use glam::Vec3;

use super::Gust;
use crate::Registry;
use crate::anim::Track;
use crate::dataref::{Access, Dataref, Slot, Type};
use crate::plugin::{Frame, Input, Plugin, Setup, StartError};

/// The numbers of a request for a gust: strength, rise, hold, decay, and the time of its start.
const REQUEST: usize = 5;

/// A plugin that publishes a base wind plus one gust. A new gust replaces the last.
///
/// | Name under its namespace | Value |
/// |---|---|
/// | `speed` | Metres a second, with the gust |
/// | `direction` | Where it comes from, in degrees clockwise from -Z |
/// | `gust` | The gust's part of the speed |
/// | `request` | What [`WindLink::gust`] writes |
#[derive(Debug, Clone)]
pub struct SharedWind {
    namespace: String,
    /// Of the speed and the direction.
    bases: [(String, Track, Input); 2],
    time_scale: f64,
    outputs: [Dataref; 3],
    request: [Input; REQUEST],
    /// With the time of its start.
    gust: (Gust, f64),
}

impl SharedWind {
    /// A calm.
    pub fn new(namespace: impl Into<String>) -> Self {
        Self {
            namespace: namespace.into(),
            bases: [(); 2].map(|()| ("none".into(), Track::default(), Input::default())),
            time_scale: 1.0,
            outputs: Default::default(),
            request: Default::default(),
            gust: Default::default(),
        }
    }

    /// With its base speed taken from a dataref, such as the simulator's, through `keys`.
    #[must_use]
    pub fn with_speed(mut self, dataref: impl Into<String>, keys: Track) -> Self {
        (self.bases[0].0, self.bases[0].1) = (dataref.into(), keys);
        self
    }

    /// With its direction taken from a dataref through `keys`.
    #[must_use]
    pub fn with_direction(mut self, dataref: impl Into<String>, keys: Track) -> Self {
        (self.bases[1].0, self.bases[1].1) = (dataref.into(), keys);
        self
    }

    /// With so many seconds of wind time, in which gusts run, in a second.
    #[must_use]
    pub fn with_time_scale(self, time_scale: f64) -> Self {
        Self { time_scale, ..self }
    }
}

fn name(namespace: &str, leaf: &str) -> String {
    format!("{}/{leaf}", namespace.trim_end_matches('/'))
}

impl Plugin for SharedWind {
    fn namespace(&self) -> &str {
        &self.namespace
    }

    fn name(&self) -> &str {
        "the shared wind"
    }

    fn start(&mut self, setup: &mut Setup<'_>) -> Result<(), StartError> {
        self.bases.iter_mut().for_each(|base| base.2 = setup.input(&base.0));
        for (output, leaf) in self.outputs.iter_mut().zip(["speed", "direction", "gust"]) {
            *output =
                setup.publish(&name(&self.namespace, leaf), Type::Double, Access::ReadOnly)?;
        }
        let request = name(&self.namespace, "request");
        let request =
            setup.publish(&request, Type::DoubleArray(REQUEST as u32), Access::Writable)?;
        self.request.iter_mut().zip(setup.read_back(request)).for_each(|(it, input)| *it = input);
        Ok(())
    }

    fn update(&mut self, frame: &mut Frame<'_>) {
        let [strength, rise, hold, decay, start] = self.request.map(|it| frame.get(it));
        if frame.time() > start + 1e-7 {
            self.gust = (Gust { strength: strength as f32, rise, hold, decay }, start);
        }
        let gust = f64::from(self.gust.0.at((frame.time() - self.gust.1) * self.time_scale));
        let [speed, direction] = self.bases.each_ref().map(|it| it.1.sample(frame.get(it.2)));
        for (output, value) in self.outputs.into_iter().zip([speed + gust, direction, gust]) {
            frame.store(output, value);
        }
    }
}

/// A character's end of a [`SharedWind`]. While there is none, it is calm and gusts are lost.
#[derive(Debug, Clone, Copy)]
pub struct WindLink {
    speed: Slot,
    direction: Slot,
    request: [Slot; REQUEST],
}

impl WindLink {
    /// To the wind that has this namespace, now or later.
    pub fn new(namespace: &str, registry: &mut Registry) -> Self {
        let request = name(namespace, "request");
        Self {
            speed: registry.slot(&name(namespace, "speed")),
            direction: registry.slot(&name(namespace, "direction")),
            request: std::array::from_fn(|index| registry.outlet(&format!("{request}[{index}]"))),
        }
    }

    /// What to give to [`Springs::set_wind`](super::Springs::set_wind).
    pub fn velocity(&self, registry: &Registry) -> Vec3 {
        velocity(registry.get(self.speed), registry.get(self.direction))
    }

    /// Starts a gust at `time`, by the plugins' clock. It shows from their next later update.
    pub fn gust(&self, registry: &mut Registry, gust: Gust, time: f64) {
        let numbers = [gust.strength.into(), gust.rise, gust.hold, gust.decay, time];
        if registry.describe(self.request[0]).is_some() {
            self.request.into_iter().zip(numbers).for_each(|it| _ = registry.write(it.0, it.1));
        }
    }
}

/// Of a wind that comes from `direction`, in degrees clockwise from -Z.
pub(crate) fn velocity(speed: f64, direction: f64) -> Vec3 {
    let (sin, cos) = direction.to_radians().sin_cos();
    (glam::DVec3::new(-sin, 0.0, cos) * speed).as_vec3()
}
