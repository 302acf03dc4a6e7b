//! All that follows from an engine's speed and power: its oil, heat, fuel flow, thrust and propeller.

use super::engine::{CRUISE_SPEED, EngineKind};
use super::{KILOGRAMS_PER_POUND, normal_reading};
use crate::dataref::Slot;
use crate::formats::acf::Specification;
use crate::sim::World;
use crate::sim::simulator::frame::SystemFrame;
use crate::sim::simulator::names::{datarefs, numbered, slot};

datarefs! {
    struct GaugeNames {
        oil_pressure: "cockpit2/engine/indicators/oil_pressure_psi[#]",
        oil_pump_failure: "rel_oilpmp#",
        manifold_pressure: "cockpit2/engine/indicators/MPR_in_hg[#]",
        pressure_ratio: "cockpit2/engine/indicators/EPR_ratio[#]",
        watts: "cockpit2/engine/indicators/power_watts[#]",
        torque: "cockpit2/engine/indicators/torque_n_mtr[#]",
        thrust: "cockpit2/engine/indicators/thrust_n[#]",
        fuel_flow: "cockpit2/engine/indicators/fuel_flow_kg_sec[#]",
        is_fuel_flow_overridden: "override_fuel_flow",
        carburettor_celsius: "cockpit2/engine/indicators/carburetor_temperature_C[#]",
        carburettor_heat: "cockpit2/engine/actuators/carb_heat_ratio[#]",
        air_celsius: "weather/temperature_ambient_c",
        air_pressure: "weather/barometer_current_inhg",
        fire: "rel_engfir#",
        extinguisher: "cockpit2/engine/actuators/fire_extinguisher_on[#]",
        is_on_fire: "flightmodel2/engines/is_on_fire[#]",
        /// 0 is feathered, 1 normal, 2 beta and 3 reverse.
        mode: "flightmodel/engine/ENGN_propmode[#]",
        reverser: "flightmodel2/engines/thrust_reverser_deploy_ratio[#]",
        reverser_failure: "rel_revers#",
        pitch: "flightmodel2/engines/prop_pitch_deg[#]",
        is_pitch_overridden: "override_prop_pitch",
        shaft_radians: "flightmodel/engine/ENGN_tacrad[#]",
        shaft_angle: "flightmodel2/engines/engine_rotation_angle_deg[#]",
        propeller_radians: "flightmodel/engine/POINT_tacrad[#]",
        propeller_angle: "flightmodel2/engines/prop_rotation_angle_deg[#]",
        is_disc: "flightmodel2/engines/prop_is_disc[#]",
        is_disc_overridden: "flightmodel2/engines/prop_disc/override[#]",
    }
}

/// Each has its name in the `.acf`, its dataref and its override. Then come its usual limit, and the
/// seconds that it takes to warm up.
const THERMOMETERS: [(&str, &str, &str, f64, f64); 4] = [
    ("EGT", "cockpit2/engine/indicators/EGT_deg_C[#]", "override_itt_egt", 800.0, 5.0),
    ("ITT", "cockpit2/engine/indicators/ITT_deg_C[#]", "override_itt_egt", 800.0, 5.0),
    ("CHT", "cockpit2/engine/indicators/CHT_deg_C[#]", "override_cht_oilt", 250.0, 60.0),
    (
        "oilT",
        "cockpit2/engine/indicators/oil_temperature_deg_C[#]",
        "override_cht_oilt",
        120.0,
        120.0,
    ),
];

const WATTS_PER_HORSEPOWER: f64 = 745.7;
const NEWTONS_PER_POUND: f64 = 4.448_222;
/// In pounds an hour, for each horsepower or each pound of thrust.
const FUEL_CONSUMPTION: f64 = 0.5;
/// From this many radians a second, a propeller is drawn as a disc.
const BLURRED: f64 = 30.0;

/// Each is a part of its greatest value.
pub(super) struct Running {
    pub(super) speed: f64,
    pub(super) power: f64,
    pub(super) throttle: f64,
}

#[derive(Debug, Clone)]
struct Thermometer {
    reading: Slot,
    is_overridden: Slot,
    is_fahrenheit: bool,
    normal: f64,
    seconds: f64,
}

#[derive(Debug, Clone)]
pub(super) struct EngineGauges {
    names: GaugeNames,
    kind: EngineKind,
    thermometers: [Thermometer; 4],
    normal_oil_pressure: f64,
    most_manifold_pressure: f64,
    /// In horsepower, or for a jet in pounds of thrust.
    rating: f64,
    fine_pitch: f64,
}

impl EngineGauges {
    pub(super) fn new(
        world: &mut World,
        aircraft: &Specification,
        kind: EngineKind,
        number: usize,
    ) -> Self {
        let size = |key: &str, default| aircraft.size(&numbered(key, number), default);
        let thermometers = THERMOMETERS.map(|(gauge, reading, by, limit, seconds)| Thermometer {
            reading: slot(world, reading, number),
            is_overridden: slot(world, by, number),
            is_fahrenheit: aircraft.number(&format!("acf/_{gauge}_is_C")) == Some(0.0),
            normal: normal_reading(
                aircraft,
                gauge,
                0.7 * size(&format!("acf/_max_{gauge}"), limit),
            ),
            seconds,
        });
        let (rating, usual) =
            if kind == EngineKind::Jet { ("thrust", 20_000.0) } else { ("power", 180.0) };
        let rating = size(
            &format!("_engn/#/_{rating}_max_limit"),
            size(&format!("acf/_{rating}_max_limit"), usual),
        );
        Self {
            names: GaugeNames::bind(world, number),
            kind,
            thermometers,
            normal_oil_pressure: normal_reading(
                aircraft,
                "oilP",
                0.7 * size("acf/_nom_oilP", 115.0),
            ),
            most_manifold_pressure: size("acf/_max_MP_limit", 29.92),
            rating,
            fine_pitch: size("_prop/#/_min_pitch", 0.0),
        }
    }

    pub(super) fn update(
        &self,
        frame: &mut SystemFrame<'_>,
        Running { speed, power, throttle }: Running,
    ) {
        let names = &self.names;
        // The pressure of a recorded engine rises as the fourth root of its speed.
        let pumped = if frame.has_failed(names.oil_pump_failure) {
            0.0
        } else {
            speed.max(0.0) / CRUISE_SPEED
        };
        let normal =
            if power > 0.0 { self.normal_oil_pressure } else { self.normal_oil_pressure / 3.0 };
        frame.show(names.oil_pressure, normal * pumped.sqrt().sqrt().min(10.0 * pumped));
        if !frame.is_handed_over(names.fuel_flow, names.is_fuel_flow_overridden) {
            frame.show(
                names.fuel_flow,
                power * self.rating * FUEL_CONSUMPTION * KILOGRAMS_PER_POUND / 3600.0,
            );
        }
        let suction = if self.kind == EngineKind::Piston { (5.0 * speed).min(1.0) } else { 0.0 };
        let air = frame.get(names.air_pressure);
        let drawn = self.most_manifold_pressure * (0.35 + 0.62 * throttle);
        frame.show(names.manifold_pressure, air + (drawn - air) * suction);
        frame.show(
            names.is_on_fire,
            frame.has_failed(names.fire) && !frame.is_on(names.extinguisher),
        );
        self.update_heat(frame, power);
        self.update_thrust(frame, power);
        self.turn(frame);
    }

    fn update_heat(&self, frame: &mut SystemFrame<'_>, power: f64) {
        let celsius = frame.get(self.names.air_celsius);
        frame.show(
            self.names.carburettor_celsius,
            celsius + 30.0 * frame.get(self.names.carburettor_heat) * f64::from(power > 0.0),
        );
        for &Thermometer { reading, is_overridden, is_fahrenheit, normal, seconds } in
            &self.thermometers
        {
            let air = if is_fahrenheit { 1.8 * celsius + 32.0 } else { celsius };
            if !frame.is_handed_over(reading, is_overridden) {
                frame.approach(
                    reading,
                    if power > 0.0 { normal * (0.8 + 0.25 * power) } else { air },
                    normal / seconds,
                );
            }
        }
    }

    fn update_thrust(&self, frame: &mut SystemFrame<'_>, power: f64) {
        /// What a propeller makes of each horsepower.
        const POUNDS_OF_THRUST: f64 = 2.5;
        let names = &self.names;
        let mode = frame.get(self.names.mode);
        if !frame.has_failed(names.reverser_failure) {
            frame.approach(names.reverser, f64::from(mode == 3.0), 0.5);
        }
        if !frame.is_handed_over(names.pitch, names.is_pitch_overridden) {
            let pitch = [90.0, self.fine_pitch + 15.0 * power, 0.0, -15.0][(mode as usize).min(3)];
            frame.approach(names.pitch, pitch, 20.0);
        }
        let is_jet = self.kind == EngineKind::Jet;
        let pounds = power * self.rating * if is_jet { 1.0 } else { POUNDS_OF_THRUST };
        let watts = if is_jet { 0.0 } else { power * self.rating * WATTS_PER_HORSEPOWER };
        frame.show(
            names.thrust,
            pounds * NEWTONS_PER_POUND * (1.0 - 1.5 * frame.get(names.reverser)),
        );
        frame.show(names.pressure_ratio, if is_jet { 1.0 + 0.6 * power } else { 1.0 });
        frame.show(names.watts, watts);
        frame.show(names.torque, watts / frame.get(names.propeller_radians).max(BLURRED));
    }

    fn turn(&self, frame: &mut SystemFrame<'_>) {
        let names = &self.names;
        let turn = |frame: &mut SystemFrame<'_>, angle, radians| {
            let degrees = (frame.get(radians) * frame.elapsed).to_degrees();
            if degrees != 0.0 || frame.is_settling {
                frame.store(angle, (frame.get(angle) + degrees).rem_euclid(360.0));
            }
        };
        turn(frame, names.shaft_angle, names.shaft_radians);
        if !frame.is_handed_over(names.is_disc, names.is_disc_overridden) {
            frame.show(names.is_disc, frame.get(names.propeller_radians) > BLURRED);
            turn(frame, names.propeller_angle, names.propeller_radians);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn the_oil_pressure_rises_as_in_a_recording_of_a_piston_single() {
        assert_steps(
            "acf/_RSC_redline_ENGN 2424; acf/_green_lo_oilP 60; acf/_green_hi_oilP 90",
            State::Flying,
            "{ sim = { 'c2/engine/indicators/engine_speed_rpm[0]' = 643 } }, { frames = 1 },
             { expect = { 'f/engine/ENGN_oil_press_psi[0]' = { near = 56, within = 1 } } },
             { sim = { 'c2/engine/indicators/engine_speed_rpm[0]' = 2060 } }, { frames = 1 },
             { expect = { 'f/engine/ENGN_oil_press_psi[0]' = { near = 75, within = 1 } } }",
        );
    }

    #[test]
    fn a_thermometer_has_the_aircrafts_unit_and_an_override_hands_it_over() {
        assert_steps("acf/_EGT_is_C 0", State::Cold,
            "{ expect = { 'f/engine/ENGN_EGT_c[0]' = 59, 'f/engine/ENGN_CHT_c[0]' = 15 } },
             { write = { 'sim/operation/override/override_itt_egt' = 1 } }, { sim = { 'sim/weather/temperature_sealevel_c' = 20 } },
             { seconds = 10 }, { expect = { 'f/engine/ENGN_EGT_c[0]' = 59, 'f/engine/ENGN_CHT_c[0]' = 20 } }");
    }
}
