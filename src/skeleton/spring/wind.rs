//! How a character reads the shared wind's datarefs, and asks it for a gust.

use glam::Vec3;

use super::Gust;
use crate::Registry;
use crate::dataref::Slot;

/// The numbers of a request for a gust: strength, rise, hold, decay, and the time of its start.
pub(crate) const GUST_REQUEST_LEN: usize = 5;

pub(crate) fn wind_dataref(namespace: &str, leaf: &str) -> String {
    format!("{}/{leaf}", namespace.trim_end_matches('/'))
}

/// A character's end of a [`SharedWind`](super::SharedWind). While there is none, it is calm and gusts are lost.
#[derive(Debug, Clone, Copy)]
pub struct WindLink {
    speed: Slot,
    direction: Slot,
    request: [Slot; GUST_REQUEST_LEN],
}

impl WindLink {
    /// To the wind that has this namespace, now or later.
    pub fn new(namespace: &str, registry: &mut Registry) -> Self {
        let request = wind_dataref(namespace, "request");
        Self {
            speed: registry.slot(&wind_dataref(namespace, "speed")),
            direction: registry.slot(&wind_dataref(namespace, "direction")),
            request: std::array::from_fn(|index| {
                registry.supplied_slot(&format!("{request}[{index}]"))
            }),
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
