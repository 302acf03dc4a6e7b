//! An engine that cranks, lights, follows its levers and stops.
//!
//! Its one state is its *speed*, as a part of the red line: that of the crankshaft, or of a turbine's
//! core. The speed moves at a steady rate to what the fuel, the starter or the wind would keep.

use super::AircraftSystem;
use super::engine_gauges::{EngineGauges, Running};
use super::starter::Starter;
use crate::dataref::Slot;
use crate::formats::acf::Specification;
use crate::project::State;
use crate::sim::World;
use crate::sim::simulator::aliases::Conversion;
use crate::sim::simulator::frame::{Condition, SystemFrame};
use crate::sim::simulator::names::{datarefs, numbered};

datarefs! {
    struct EngineNames {
        throttle_lever: "cockpit2/engine/actuators/throttle_ratio[#]",
        /// From -1 to 0 it is in reverse.
        jet_lever: "cockpit2/engine/actuators/throttle_jet_rev_ratio[#]",
        /// From -2 to -1 it is in reverse, and from there to 0 in beta.
        turboprop_lever: "cockpit2/engine/actuators/throttle_beta_rev_ratio[#]",
        propeller_mode: "cockpit2/engine/actuators/prop_mode[#]",
        propeller_lever: "cockpit2/engine/actuators/prop_ratio[#]",
        governor_radians: "cockpit2/engine/actuators/prop_rotation_speed_rad_sec[#]",
        throttle: "flightmodel/engine/ENGN_thro_use[#]",
        is_throttle_overridden: "override_throttles",
        mixture: "flightmodel/engine/ENGN_mixt[#]",
        has_fuel_before_mixture: "flightmodel2/engines/has_fuel_flow_before_mixture[#]",
        has_fuel: "flightmodel2/engines/has_fuel_flow_after_mixture[#]",
        is_running: "flightmodel/engine/ENGN_running[#]",
        rpm: "cockpit2/engine/indicators/engine_speed_rpm[#]",
        propeller_rpm: "cockpit2/engine/indicators/prop_speed_rpm[#]",
        n1: "flightmodel/engine/ENGN_N1_[#]",
        n2: "flightmodel/engine/ENGN_N2_[#]",
        airspeed: "flightmodel/position/indicated_airspeed",
        seizure: "rel_seize_#",
    }
}

/// In a cruise the throttle is here, and every shaft at this speed.
const CRUISE_THROTTLE: f64 = 0.75;
pub(super) const CRUISE_SPEED: f64 = 0.85;
/// Above this airspeed, in knots, the wind turns a dead engine.
const WINDMILLING: f64 = 50.0;
const RADIANS_A_SECOND_PER_RPM: f64 = std::f64::consts::TAU / 60.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum EngineKind {
    Piston,
    Turboprop,
    Jet,
}

/// Each is a part of the red line.
#[derive(Debug, Clone)]
struct EngineSpeeds {
    light_off: f64,
    cranking: f64,
    idle: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Engine {
    names: EngineNames,
    kind: EngineKind,
    speeds: EngineSpeeds,
    /// The dataref that holds its speed, and what that reads at the red line.
    speed: (Slot, f64),
    /// The rpm of the crankshaft, or of the shaft that drives a propeller or a fan.
    red_line: f64,
    gear_ratio: f64,
    has_governor: bool,
    /// From light-off to idle.
    seconds_to_start: f64,
    failures: Condition,
    starter: Starter,
    gauges: EngineGauges,
}

/// The line through three points, each an input and its output.
fn curve(points: [[f64; 2]; 3], input: f64) -> f64 {
    let segment = usize::from(input > points[1][0]);
    let ([from, low], [to, high]) = (points[segment], points[segment + 1]);
    low + (high - low) * (input - from) / (to - from)
}

impl Engine {
    pub(super) fn new(
        world: &mut World,
        aircraft: &Specification,
        state: State,
        number: usize,
    ) -> Self {
        let size = |key: &str, default| aircraft.size(&numbered(key, number), default);
        let kind = match aircraft.text(&numbered("_engn/#/_type", number)).unwrap_or("RCP") {
            name if name.starts_with("RCP") => EngineKind::Piston,
            name if name.starts_with("TRB") => EngineKind::Turboprop,
            _ => EngineKind::Jet,
        };
        // Jets have a red line of 1 rpm in their files.
        let red_line = Some(size("_engn/#/_RSC_redline_ENGN", size("acf/_RSC_redline_ENGN", 0.0)));
        let red_line = red_line.filter(|&rpm| rpm > 10.0).unwrap_or(2700.0);
        let names = EngineNames::bind(world, number);
        let cranking = size("acf/_starter_max_rpm_rat", 0.2).clamp(0.2, 0.3);
        let (speeds, speed, seconds_to_start) = match kind {
            EngineKind::Piston => {
                let idle =
                    (1.3 * size("acf/_RSC_idlespeed_ENGN", 500.0) / red_line).clamp(0.15, 0.6);
                (EngineSpeeds { light_off: 0.05, cranking: 0.1, idle }, (names.rpm, red_line), 1.0)
            }
            EngineKind::Turboprop => (
                EngineSpeeds { light_off: 0.1, cranking, idle: 0.55 },
                (names.n1, 100.0),
                size("acf/_fuel_intro_time_prop", 5.0).max(10.0),
            ),
            EngineKind::Jet => (
                EngineSpeeds { light_off: 0.1, cranking, idle: 0.6 },
                (names.n2, 100.0),
                size("acf/_fuel_intro_time_jet", 10.0).max(10.0),
            ),
        };
        world.store(names.is_running, f64::from(state == State::Flying));
        let engine = Self {
            names,
            kind,
            speeds,
            speed,
            red_line,
            gear_ratio: size("_prop/#/_prop_gear_rat", 1.0),
            has_governor: size("_prop/#/_prop_type", 0.0) == 1.0,
            seconds_to_start,
            failures: Condition::new(world, "rel_{engfai,engfla,engsep,seize_}#", number),
            starter: Starter::new(world, aircraft, number),
            gauges: EngineGauges::new(world, aircraft, kind, number),
        };
        engine.link_levers(world, size("acf/_RSC_mingov_ENGN", red_line / 2.0));
        engine
    }

    /// Makes one lever of the names that differ by more than their units.
    fn link_levers(&self, world: &mut World, least_governed_rpm: f64) {
        use Conversion::{Linear, With};
        let names = &self.names;
        let aliases = &mut world.simulator.ledger.aliases;
        let to_jet = With(|throttle, lever| if lever < 0.0 { -throttle } else { throttle });
        aliases.join(names.throttle_lever, names.jet_lever, [to_jet, With(|lever, _| lever.abs())]);
        aliases.add_to_group(
            names.jet_lever,
            names.propeller_mode,
            With(|lever, _| if lever < 0.0 { 3.0 } else { 1.0 }),
        );
        let to_turboprop =
            With(|throttle, lever| if lever < -1.0 { -1.0 - throttle } else { throttle });
        aliases.join(
            names.throttle_lever,
            names.turboprop_lever,
            [to_turboprop, With(|lever, _| lever.max(-1.0 - lever).max(0.0))],
        );
        aliases.add_to_group(
            names.turboprop_lever,
            names.propeller_mode,
            With(|lever, _| (1.0 - lever.floor()).clamp(1.0, 3.0)),
        );

        let [least, most] = [least_governed_rpm.min(0.99 * self.red_line), self.red_line]
            .map(|rpm| rpm / self.gear_ratio * RADIANS_A_SECOND_PER_RPM);
        let range = most - least;
        aliases.join(
            names.propeller_lever,
            names.governor_radians,
            [Linear(range, least), Linear(1.0 / range, -least / range)],
        );
        for lever in [names.throttle_lever, names.propeller_lever] {
            world.store(lever, world.scene.registry.get(lever));
        }
    }

    /// The speed at which a propeller's governor holds its shaft.
    fn governed_speed(&self, frame: &SystemFrame<'_>) -> f64 {
        let rpm =
            frame.get(self.names.governor_radians) / RADIANS_A_SECOND_PER_RPM * self.gear_ratio;
        if self.has_governor && rpm > 0.0 { rpm / self.red_line } else { 1.0 }
    }

    fn is_burning(&self, frame: &mut SystemFrame<'_>, speed: f64) -> bool {
        let names = &self.names;
        let has_fuel =
            frame.is_on(names.has_fuel_before_mixture) && frame.get(names.mixture) > 0.01;
        frame.show(names.has_fuel, has_fuel);
        let was_burning = frame.is_on(names.is_running);
        let can_light = speed >= self.speeds.light_off;
        let has_flame = match self.kind {
            EngineKind::Piston => {
                self.starter.has_live_magneto(frame) && (was_burning || can_light)
            }
            _ => self.starter.ignite(frame) && can_light || was_burning,
        };
        has_fuel && has_flame && !self.failures.holds(frame.registry)
    }

    /// The speed that it is heading for, and its rate of change in each second.
    fn goal(
        &self,
        frame: &SystemFrame<'_>,
        speed: f64,
        is_burning: bool,
        is_cranking: bool,
    ) -> (f64, f64) {
        let (EngineSpeeds { cranking, idle, .. }, is_piston) =
            (&self.speeds, self.kind == EngineKind::Piston);
        if frame.has_failed(self.names.seizure) {
            return (0.0, 1.0);
        }
        if !is_burning {
            let is_feathered = frame.get(self.names.propeller_mode) == 0.0;
            let is_turned =
                is_cranking || frame.get(self.names.airspeed) > WINDMILLING && !is_feathered;
            return (if is_turned { *cranking } else { 0.0 }, if is_piston { 0.15 } else { 0.03 });
        }
        let throttle = frame.get(self.names.throttle).clamp(0.0, 1.0);
        let free = curve([[0.0, *idle], [CRUISE_THROTTLE, CRUISE_SPEED], [1.0, 1.0]], throttle);
        if is_piston {
            return (free.min(self.governed_speed(frame).max(*idle)), 0.5);
        }
        (free, if speed < *idle { (idle - cranking) / self.seconds_to_start } else { 0.1 })
    }

    /// Shows the shafts other than the one that holds the speed.
    fn show_shafts(&self, frame: &mut SystemFrame<'_>, speed: f64) {
        let names = &self.names;
        let idle = self.speeds.idle;
        let fan = if speed < idle {
            0.22 * (speed / idle).powi(2)
        } else {
            curve([[idle, 0.22], [CRUISE_SPEED, CRUISE_SPEED], [1.0, 1.0]], speed)
        };
        let (n1, shaft) = match self.kind {
            EngineKind::Piston => (speed, speed),
            EngineKind::Turboprop => {
                (speed, (speed / CRUISE_SPEED).min(self.governed_speed(frame)))
            }
            EngineKind::Jet => (fan, fan),
        };
        for (slot, value) in
            [(names.n1, 100.0 * n1), (names.n2, 100.0 * speed), (names.rpm, shaft * self.red_line)]
        {
            if slot != self.speed.0 {
                frame.show(slot, value);
            }
        }
        frame.show(names.propeller_rpm, frame.get(names.rpm) / self.gear_ratio);
    }
}

impl AircraftSystem for Engine {
    fn update(&mut self, frame: &mut SystemFrame<'_>) {
        let (names, (slot, full)) = (&self.names, self.speed);
        if !frame.is_handed_over(names.throttle, names.is_throttle_overridden) {
            frame.show(names.throttle, frame.get(names.throttle_lever));
        }
        let speed = frame.get(slot) / full;
        let is_cranking = self.starter.crank(frame, speed < 1.01 * self.speeds.cranking);
        let is_burning = self.is_burning(frame, speed);
        frame.show(names.is_running, is_burning);
        let (goal, rate) = self.goal(frame, speed, is_burning, is_cranking);
        frame.approach(slot, goal * full, rate * full);

        let speed = frame.get(slot) / full;
        let idle = self.speeds.idle;
        self.show_shafts(frame, speed);
        let throttle = frame.get(names.throttle).clamp(0.0, 1.0);
        let demand = if self.kind == EngineKind::Piston {
            throttle
        } else {
            (speed - idle).max(0.0) / (1.0 - idle)
        };
        let power = if is_burning { (0.1 + 0.9 * demand) * (speed / idle).min(1.0) } else { 0.0 };
        self.gauges.update(frame, Running { speed, power, throttle });
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn a_turboprop_idles_above_half_speed_and_its_governor_holds_the_propeller() {
        assert_steps("_engn/0/_type TRB_FRE; _prop/0/_prop_type 1; acf/_RSC_redline_ENGN 2200; acf/_RSC_mingov_ENGN 1600; acf/_starter_engages_igniter_on 1", State::Parked,
            "{ begin = 'sim/starters/engage_starter_1' }, { until = { 'f/engine/ENGN_N1_[0]' = { min = 12 } }, timeout = 10 },
             { write = { 'c2/engine/actuators/mixture_ratio[0]' = 0.3 } }, { until = { 'f/engine/ENGN_N1_[0]' = { min = 50 } }, timeout = 25 },
             { end = 'sim/starters/engage_starter_1' }, { press = 'sim/engines/throttle_up', hold = 3 }, { seconds = 5 },
             { expect = { 'c2/engine/indicators/prop_speed_rpm[0]' = 2200 } },
             { write = { 'c2/engine/actuators/prop_ratio[0]' = 0.5 } }, { seconds = 1 },
             { expect = { 'c2/engine/indicators/prop_speed_rpm[0]' = 1900, 'f/engine/ENGN_N1_[0]' = 100 } }");
    }

    #[test]
    fn a_failed_engine_windmills_and_a_seized_or_feathered_one_stands() {
        assert_steps("acf/_num_engn 3", State::Flying,
            "{ write = { 'rel_engfai0' = 6, 'rel_seize_2' = 6 } }, { seconds = 10 },
             { expect = { 'f/engine/ENGN_running' = [0, 1, 0], 'f/engine/ENGN_N1_' = [{ min = 1, max = 30 }, 85, 0] } },
             { expect = { 'c2/annunciators/generator' = 5, 'f/engine/ENGN_FF_[0]' = 0 } },
             { expect = { 'c2/annunciators/oil_pressure_low' = [1, 0, 1] } },
             { write = { 'c2/engine/actuators/prop_mode[0]' = 0 } }, { until = { 'f/engine/ENGN_N1_[0]' = 0 } }");
    }
}
