//! One wind for characters and objects alike, published as datarefs.

use super::{Frame, Input, Plugin, Setup, StartError};
use crate::anim::Track;
use crate::dataref::{Access, Dataref, Type};
use crate::skeleton::spring::{GUST_REQUEST_LEN, Gust, wind_dataref};

/// A plugin that publishes a base wind plus one gust. A new gust replaces the last.
///
/// | Name under its namespace | Value |
/// |---|---|
/// | `speed` | Metres a second, with the gust |
/// | `direction` | Where it comes from, in degrees clockwise from -Z |
/// | `gust` | The gust's part of the speed |
/// | `request` | What [`WindLink::gust`](crate::skeleton::spring::WindLink::gust) writes |
#[derive(Debug, Clone)]
pub struct SharedWind {
    namespace: String,
    /// Of the speed and the direction.
    bases: [(String, Track, Input); 2],
    time_scale: f64,
    outputs: [Dataref; 3],
    request: [Input; GUST_REQUEST_LEN],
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
            *output = setup.publish(
                &wind_dataref(&self.namespace, leaf),
                Type::Double,
                Access::ReadOnly,
            )?;
        }
        let request = wind_dataref(&self.namespace, "request");
        let request = setup.publish(
            &request,
            Type::DoubleArray(GUST_REQUEST_LEN as u32),
            Access::Writable,
        )?;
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
