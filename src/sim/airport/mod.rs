//! What moves an airport: the wind, the animations and the jetways of `sam.xml`, and `GroundTraffic.txt`.
//!
//! It stands in for X-Plane and those two plugins, so every other source of a value outranks it. Only the traffic
//! has a memory. All the rest is a function of the time.

mod jetway;
mod traffic;

use std::collections::HashSet;
use std::sync::Arc;

use self::jetway::JetwayDrive;
use self::traffic::RouteDrive;
use crate::anim::Track;
use crate::dataref::{Slot, Source};
use crate::scene::Scene;
use crate::scene::airport::{Airport, CopyId, GroundSpot};

/// The wind where nobody gives one: where it comes from in degrees, and its speed in metres a second.
const USUAL_WIND: [f64; 2] = [270.0, 5.0];
/// In metres a second. A windsock is made to stand straight out at 15 knots.
const STRAIGHT_SOCK: f64 = 7.72;
/// The direction and the speed of the wind, each by its present name and by its old one.
const WIND: [[&str; 2]; 2] = [
    ["sim/weather/aircraft/wind_now_direction_degt", "sim/weather/wind_direction_degt"],
    ["sim/weather/aircraft/wind_now_speed_msc", "sim/weather/wind_speed_kt"],
];

#[derive(Clone)]
pub(super) struct AirportMotion {
    airport: Arc<Airport>,
    wind: [[Slot; 2]; 2],
    /// Of a windsock's heading and pitch.
    sock: [Slot; 2],
    /// Those of `sim/graphics/animation/draw_object_x`, `y`, `z` and `psi`.
    pub(super) own_place: [Slot; 4],
    /// The datarefs of `sam.xml`, each with whether placements have their own phases.
    animations: Vec<(Slot, Track, bool)>,
    jetways: Vec<JetwayDrive>,
    routes: Vec<RouteDrive>,
}

impl AirportMotion {
    pub(super) fn new(scene: &mut Scene) -> Option<Self> {
        let airport = Arc::clone(scene.airport()?);
        let registry = &mut scene.registry;
        let mut animations = Vec::new();
        let mut names = HashSet::new();
        for dataref in airport.sams.iter().flat_map(|(_, sam)| &sam.datarefs) {
            if names.insert(&dataref.name) {
                animations.push((
                    registry.supplied_slot(&dataref.name),
                    dataref.track(),
                    dataref.has_own_phases,
                ));
            }
        }
        let wind = WIND.map(|names| names.map(|name| registry.supplied_slot(name)));
        let mut slot = |name| registry.supplied_slot(&format!("sim/graphics/animation/{name}"));
        let sock = ["windsock_psi", "windsock_the"].map(&mut slot);
        let own_place =
            ["draw_object_x", "draw_object_y", "draw_object_z", "draw_object_psi"].map(slot);
        // Whoever sets the wind moves the windsocks.
        if registry.is_wanted(sock[0]) {
            registry.want(wind[0][0]);
            registry.want(wind[1][0]);
        }
        let jetways = airport
            .jetways
            .iter()
            .filter_map(|jetway| JetwayDrive::new(jetway, registry))
            .collect();
        let routes = airport.routes.iter().map(|route| RouteDrive::new(route, registry)).collect();
        let mut motion = Self { airport, wind, sock, own_place, animations, jetways, routes };
        motion.update(scene, 0.0);
        Some(motion)
    }

    /// Whether a windsock follows this dataref.
    pub(super) fn follows(&self, name: &str, scene: &Scene) -> bool {
        WIND.as_flattened().contains(&name) && scene.registry.is_wanted(self.sock[0])
    }

    /// When the last jetway has docked.
    pub(super) fn docking_time(&self) -> f64 {
        self.jetways.iter().map(JetwayDrive::end).fold(0.0, f64::max)
    }

    pub(super) fn update(&mut self, scene: &mut Scene, time: f64) {
        self.blow(scene, time);
        for (slot, track, has_own_phases) in &self.animations {
            scene.registry.supply(Source::StandIn, *slot, track.sample(time));
            if *has_own_phases {
                // This is openSAM's phase.
                give_each(scene, *slot, |spot| {
                    track.sample(time + (spot.position.x / 2.0 + spot.position.y).abs())
                });
            }
        }
        for jetway in &self.jetways {
            jetway.update(scene, time);
        }
        for (drive, route) in self.routes.iter_mut().zip(&self.airport.routes) {
            drive.update(route, scene, time);
        }
        for (axis, slot) in self.own_place.into_iter().enumerate() {
            give_each(scene, slot, |spot| spot.position.extend(spot.heading)[axis]);
        }
    }

    /// The usual wind veers and gusts a little, so that what depends on it is seen to move.
    fn blow(&self, scene: &mut Scene, time: f64) {
        let registry = &mut scene.registry;
        let usual = [USUAL_WIND[0] + 10.0 * (0.7 * time).sin(), USUAL_WIND[1] + (1.1 * time).sin()];
        let [direction, speed] = [0, 1].map(|part| {
            let given = self.wind[part]
                .into_iter()
                .find(|&slot| registry.source(slot) > Some(Source::StandIn));
            let value = given.map_or(usual[part], |slot| registry.get(slot));
            for slot in self.wind[part] {
                registry.supply(Source::StandIn, slot, value);
            }
            value
        });
        let [heading, pitch] = self.sock;
        registry.supply(
            Source::StandIn,
            pitch,
            90.0 * ((speed / STRAIGHT_SOCK).clamp(0.0, 1.0) - 1.0),
        );
        registry.supply(Source::StandIn, heading, (direction + 180.0).rem_euclid(360.0));
        give_each(scene, heading, |spot| (direction + 180.0 - spot.heading).rem_euclid(360.0));
    }
}

/// Gives each placement that reads a dataref the value for its spot.
fn give_each(scene: &mut Scene, slot: Slot, value: impl Fn(GroundSpot) -> f64) {
    if !scene.registry.is_wanted(slot) {
        return;
    }
    for member in 0..scene.members().len() {
        if scene.members()[member].reads(slot) {
            for copy in 0..scene.members()[member].copy_count() {
                scene.give(
                    CopyId { member, copy },
                    slot,
                    value(scene.members()[member].spots()[copy]),
                );
            }
        }
    }
}
