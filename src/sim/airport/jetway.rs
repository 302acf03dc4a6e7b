//! Takes a jetway from its rest to the door of a parked aircraft.

use crate::Registry;
use crate::anim::analysis::span::lerp;
use crate::dataref::{Slot, Source};
use crate::formats::sam::JetwayModel;
use crate::scene::Scene;
use crate::scene::airport::{CopyId, Jetway};

/// As in openSAM: metres a second, degrees a second, and the seconds in which the canopy closes.
const DRIVING_SPEED: f64 = 1.0;
const TURNING_SPEED: f64 = 10.0;
const CANOPY_SECONDS: f64 = 5.0;

#[derive(Clone)]
pub(super) struct JetwayDrive {
    placement: CopyId,
    slots: [Slot; JetwayModel::DATAREFS.len()],
    model: JetwayModel,
    /// The joints at the start and at the end.
    way: [[f64; 4]; 2],
    /// How far its cabin goes, and how long that takes. Without an aircraft both are 0.
    metres: f64,
    seconds: f64,
    /// Only then does its canopy close.
    reaches: bool,
}

impl JetwayDrive {
    pub(super) fn new(jetway: &Jetway, registry: &mut Registry) -> Option<Self> {
        let ((placement, prefix), model) = jetway.placement.as_ref().zip(jetway.model)?;
        let slots =
            JetwayModel::DATAREFS.map(|name| registry.supplied_slot(&format!("{prefix}{name}")));
        for slot in slots {
            registry.supply(Source::StandIn, slot, 0.0);
        }
        let end = jetway.docking.as_ref().map(|docking| jetway.limited(docking.needed));
        let way = [jetway.rest, end.unwrap_or(jetway.rest)];
        let metres = jetway.cabin(way[0]).distance(jetway.cabin(way[1]));
        let turning = (way[1][1] - way[0][1]).abs() / TURNING_SPEED;
        let seconds =
            if end.is_some() { turning.max(metres / DRIVING_SPEED).max(1.0) } else { 0.0 };
        let reaches = jetway.docking.is_some() && jetway.shortfalls_at_door().is_empty();
        Some(Self { placement: *placement, slots, model, way, metres, seconds, reaches })
    }

    pub(super) fn end(&self) -> f64 {
        if self.seconds > 0.0 { self.seconds + CANOPY_SECONDS } else { 0.0 }
    }

    pub(super) fn update(&self, scene: &mut Scene, time: f64) {
        let done = if self.seconds > 0.0 { (time / self.seconds).clamp(0.0, 1.0) } else { 0.0 };
        let [tunnel, cabin, tilt, extent] =
            [0, 1, 2, 3].map(|joint| lerp(self.way.map(|end| end[joint]), done));
        let wheels = tilt.to_radians().tan() * (self.model.wheels_at + extent);
        let rolled = (2.0 * done * self.metres / self.model.wheel_diameter.max(0.1)).to_degrees();
        let warning = f64::from(0.0 < done && done < 1.0);
        let closed = ((time - self.seconds) / CANOPY_SECONDS).clamp(0.0, 1.0);
        let canopy = if self.reaches { closed } else { 0.0 };
        let values = [tunnel, cabin, tilt, extent, wheels, 0.0, rolled, rolled, warning, canopy];
        for (slot, value) in self.slots.into_iter().zip(values) {
            scene.give(self.placement, slot, value);
        }
    }
}
