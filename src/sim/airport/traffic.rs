//! Drives the vehicles of one route of `GroundTraffic.txt`.
//!
//! The times of arrival and departure are worked out exactly, so the frame rate matters only for when a condition is seen.

use std::f64::consts::PI;

use glam::DVec2;
use indexmap::IndexMap;

use crate::Registry;
use crate::dataref::{Slot, Source};
use crate::formats::scenery::ground_traffic::{DATAREFS, DatarefRamp, PREFIX, RouteWaypoint};
use crate::scene::Scene;
use crate::scene::airport::{PlacedRoute, turn};

/// A vehicle turns to its new heading within so many metres of a waypoint.
const TURNING_DISTANCE: f64 = 4.0;
const MOST_WAYPOINTS_IN_A_FRAME: usize = 10_000;

#[derive(Clone)]
pub(super) struct RouteDrive {
    slots: [Slot; DATAREFS.len()],
    time_of_day: Slot,
    /// For each waypoint, the slots of its conditions and of its ramps.
    commands: Vec<[Vec<Slot>; 2]>,
    /// The leg of the lap that the first car is on, or waits to begin.
    leg: usize,
    /// When it came to the start of that, and when it left.
    arrived: f64,
    departed: Option<f64>,
    /// The latest ramp of each dataref: its waypoint, its place there, and when it began.
    ramps: IndexMap<Slot, (usize, usize, f64)>,
}

impl RouteDrive {
    pub(super) fn new(placed: &PlacedRoute, registry: &mut Registry) -> Self {
        let mut commands = Vec::new();
        for RouteWaypoint { conditions, ramps, .. } in &placed.route.waypoints {
            let conditions = conditions.iter().map(|(name, _)| registry.slot(name)).collect();
            commands.push([
                conditions,
                ramps.iter().map(|ramp| registry.supplied_slot(&ramp.name)).collect(),
            ]);
        }
        let slots = DATAREFS.map(|name| registry.supplied_slot(&format!("{PREFIX}{name}")));
        for &slot in
            slots.iter().chain(commands.iter().flat_map(|[_, ramps]: &[Vec<Slot>; 2]| ramps))
        {
            registry.supply(Source::StandIn, slot, 0.0);
        }
        let time_of_day = registry.supplied_slot("sim/time/local_time_sec");
        let mut drive = Self {
            slots,
            time_of_day,
            commands,
            leg: 0,
            arrived: 0.0,
            departed: None,
            ramps: IndexMap::new(),
        };
        drive.arrive(placed, 0, 0.0);
        drive
    }

    fn arrive(&mut self, placed: &PlacedRoute, leg: usize, time: f64) {
        (self.leg, self.arrived, self.departed) = (leg, time, None);
        let waypoint = placed.waypoints[leg];
        for (number, &slot) in self.commands[waypoint][1].iter().enumerate() {
            self.ramps.insert(slot, (waypoint, number, time));
        }
    }

    /// When it leaves its waypoint, if it has by now.
    fn departure(&self, placed: &PlacedRoute, registry: &Registry, time: f64) -> Option<f64> {
        let number = placed.waypoints[self.leg];
        let RouteWaypoint { pause, departures, conditions, .. } = &placed.route.waypoints[number];
        let holds = |(&slot, (_, [least, most])): (&Slot, &(String, [f64; 2]))| {
            (*least..=*most).contains(&registry.get(slot))
        };
        let is_due = |due: &f64| (0.0..60.0).contains(&(registry.get(self.time_of_day) - due));
        let may_leave = time >= self.arrived + pause
            && self.commands[number][0].iter().zip(conditions).all(holds)
            && (departures.is_empty() || departures.iter().any(is_due));
        let is_punctual = conditions.is_empty() && departures.is_empty();
        may_leave.then_some(if is_punctual { self.arrived + pause } else { time })
    }

    /// Returns how far into the lap the first car is.
    fn advance(&mut self, placed: &PlacedRoute, registry: &Registry, time: f64) -> f64 {
        let path = &placed.path;
        let speed = placed.route.speed;
        for _ in 0..MOST_WAYPOINTS_IN_A_FRAME {
            self.departed = self.departed.or_else(|| self.departure(placed, registry, time));
            let Some(departed) = self.departed.filter(|_| path.length() > 0.0) else { break };
            let [start, end] = [path.distances[self.leg], path.distances[self.leg + 1]];
            let arrival = departed + (end - start) / speed;
            if time < arrival {
                return start + speed * (time - departed).max(0.0);
            }
            self.arrive(placed, (self.leg + 1) % path.legs(), arrival);
        }
        path.distances[self.leg]
    }

    pub(super) fn update(&mut self, placed: &PlacedRoute, scene: &mut Scene, time: f64) {
        let (PlacedRoute { route, path, waypoints, cars }, lead) =
            (placed, self.advance(placed, &scene.registry, time));
        let backs_up = |leg: usize| route.waypoints[waypoints[leg]].backs_up;
        let facing =
            |leg: usize| path.spot(leg, 0.0).heading + if backs_up(leg) { 180.0 } else { 0.0 };
        for (car, id) in cars {
            let distance = (lead - car.lag).rem_euclid(path.length().max(f64::MIN_POSITIVE));
            let leg = path.leg_at(distance);
            let next = (leg + 1).min(path.legs());
            let [behind, ahead] = [distance - path.distances[leg], path.distances[next] - distance];
            let earlier = leg.checked_sub(1).unwrap_or(if route.spacing.is_some() {
                0
            } else {
                path.legs().saturating_sub(1)
            });
            let turned = (behind / TURNING_DISTANCE.min(behind + ahead)).min(1.0);
            let corner = turn(facing(earlier), facing(leg));
            let mut spot = path.spot(leg, distance);
            spot.heading = facing(earlier) + corner * turned;
            scene.move_placement(*id, spot.beside(DVec2::Y * car.offset, 0.0, car.heading));

            let speed = self
                .departed
                .map_or(0.0, |_| if backs_up(leg) { -route.speed } else { route.speed });
            let steer = corner / 2.0 * (PI * turned).sin();
            let values = [
                distance,
                speed,
                steer,
                waypoints[leg] as f64,
                behind,
                waypoints[next] as f64,
                ahead,
            ];
            for (slot, value) in self.slots.into_iter().zip(values) {
                scene.give(*id, slot, value);
            }
        }
        for (&slot, &(waypoint, number, start)) in &self.ramps {
            let RouteWaypoint { ramps, pause, .. } = &route.waypoints[waypoint];
            let value = ramp_value(&ramps[number], time - start, *pause);
            if !ramps[number].name.starts_with(PREFIX) {
                scene.registry.supply(Source::StandIn, slot, value);
                continue;
            }
            for (_, id) in cars {
                scene.give(*id, slot, value);
            }
        }
    }
}

/// So many seconds after it began.
fn ramp_value(ramp: &DatarefRamp, seconds: f64, pause: f64) -> f64 {
    let from_an_end = if ramp.returns { seconds.min(pause - seconds) } else { seconds };
    let linear =
        if from_an_end >= ramp.seconds { 1.0 } else { (from_an_end / ramp.seconds).max(0.0) };
    let part = if ramp.is_sine { (1.0 - (PI * linear).cos()) / 2.0 } else { linear };
    if ramp.rises { part } else { 1.0 - part }
}
