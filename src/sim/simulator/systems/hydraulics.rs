//! Three hydraulic systems, and what moves the gear and the flaps.

use super::{AircraftSystem, engine_count};
use crate::dataref::Slot;
use crate::formats::acf::Specification;
use crate::sim::World;
use crate::sim::simulator::frame::{Consumer, SystemFrame};
use crate::sim::simulator::names::{datarefs, numbered, slot};

datarefs! {
    struct HydraulicNames {
        pressure: "cockpit2/hydraulics/indicators/hydraulic_pressure_#+1",
        fluid: "cockpit2/hydraulics/indicators/hydraulic_fluid_ratio_#+1",
        leak: "rel_hydleak#2",
    }
}

const SECONDS_TO_PRESSURISE: f64 = 3.0;
const SECONDS_TO_LEAK: f64 = 30.0;

#[derive(Debug, Clone)]
enum PumpDrive {
    /// A dataref, with the value above which the pump turns.
    Above(Slot, f64),
    Electric(Consumer),
}

#[derive(Debug, Clone)]
struct HydraulicPump {
    drive: PumpDrive,
    switch: Slot,
    failure: Slot,
    /// A bit for each system that it feeds.
    systems: u8,
    pressure: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Hydraulics {
    systems: [HydraulicNames; 3],
    pumps: Vec<HydraulicPump>,
}

/// It needs only what the `.acf` assigns to it: a bus, the pressure of a system, both or neither.
#[derive(Debug, Clone)]
pub(in crate::sim::simulator) struct Actuator {
    motor: Consumer,
    pressures: Vec<Slot>,
    failure: Slot,
}

impl Actuator {
    /// Of the `gear` or of a `flap`.
    pub(in crate::sim::simulator) fn new(
        world: &mut World,
        aircraft: &Specification,
        part: &str,
    ) -> Self {
        let systems = aircraft
            .size(if part == "gear" { "acf/_hyd_gear" } else { "acf/_hyd_flaps" }, 0.0)
            as u8;
        let assigned = (0..3).filter(|system| systems >> system & 1 == 1);
        Self {
            motor: Consumer::new(aircraft, &format!("{part}_act")),
            pressures: assigned
                .map(|system| HydraulicNames::bind(world, system).pressure)
                .collect(),
            failure: slot(world, &format!("rel_{part}_act"), 0),
        }
    }

    pub(in crate::sim::simulator) fn works(&self, frame: &mut SystemFrame<'_>) -> bool {
        let has_pressure =
            self.pressures.is_empty() || self.pressures.iter().any(|&slot| frame.is_on(slot));
        has_pressure
            && !frame.has_failed(self.failure)
            && (self.motor.buses == 0 || frame.powers(self.motor, true))
    }
}

impl Hydraulics {
    pub(super) fn new(world: &mut World, aircraft: &Specification) -> Self {
        let mut pumps = Vec::new();
        // Version 11 has one electric pump and one turbine, whose keys have no index.
        let mut add =
            |world: &mut World, number, [key, rating, switch, failure]: [&str; 4], drive| {
                let key = format!("acf/_hyd_{key}_pump_0123");
                let unindexed = if number == 0 { aircraft.size(&key, 0.0) } else { 0.0 };
                let systems = aircraft.size(&format!("{key}/{number}"), unindexed) as u8;
                if systems != 0 {
                    let pressure = aircraft.size(
                        &format!("acf/_hyd_max_p_{rating}"),
                        aircraft.size("acf/_hyd_max_p", 1.0),
                    );
                    let switch =
                        slot(world, &format!("cockpit2/hydraulics/actuators/{switch}"), number);
                    let failure =
                        if failure.is_empty() { Slot::NONE } else { slot(world, failure, number) };
                    pumps.push(HydraulicPump { drive, switch, failure, systems, pressure });
                }
            };
        for engine in 0..engine_count(aircraft) {
            let drive =
                PumpDrive::Above(slot(world, "flightmodel/engine/ENGN_N2_[#]", engine), 15.0);
            add(world, engine, ["engn", "eng", "engine_pump[#]", "rel_hydpmp#2"], drive);
        }
        for (number, suffix) in ["ele", "el2", "el3"].into_iter().enumerate() {
            let drive = PumpDrive::Electric(Consumer::new(aircraft, &format!("hyd_pump_{suffix}")));
            let switch = numbered("electric_hydraulic_pump#2_on", number);
            add(world, number, ["ele", "ele", &switch, &format!("rel_hydpmp_{suffix}")], drive);
        }
        let wind =
            PumpDrive::Above(slot(world, "flightmodel/position/indicated_airspeed", 0), 80.0);
        add(world, 0, ["rat", "RAT", "ram_air_turbine_on", ""], wind);
        Self { systems: [0, 1, 2].map(|number| HydraulicNames::bind(world, number)), pumps }
    }
}

impl AircraftSystem for Hydraulics {
    fn update(&mut self, frame: &mut SystemFrame<'_>) {
        let mut pressures = [0.0_f64; 3];
        let mut highest = 1.0_f64;
        for pump in &self.pumps {
            let is_on = frame.is_on(pump.switch) && !frame.has_failed(pump.failure);
            let is_pumping = match pump.drive {
                PumpDrive::Above(slot, least) => is_on && frame.get(slot) > least,
                PumpDrive::Electric(motor) => frame.powers(motor, is_on),
            };
            highest = highest.max(pump.pressure);
            for (system, pressure) in pressures.iter_mut().enumerate() {
                if is_pumping && pump.systems >> system & 1 == 1 {
                    *pressure = pressure.max(pump.pressure);
                }
            }
        }
        for (system, pressure) in self.systems.iter().zip(pressures) {
            frame.approach(
                system.fluid,
                f64::from(!frame.has_failed(system.leak)),
                1.0 / SECONDS_TO_LEAK,
            );
            let pressure = if frame.is_on(system.fluid) { pressure } else { 0.0 };
            frame.approach(system.pressure, pressure, highest / SECONDS_TO_PRESSURISE);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn flaps_on_a_system_wait_for_its_pressure_and_other_actuators_do_not() {
        assert_steps("acf/_hyd_flaps 2; acf/_hyd_ele_pump_0123 2; acf/_hyd_max_p_ele 3000", State::Parked,
            "{ write = { 'c2/controls/flap_ratio' = 1, 'c2/controls/gear_handle_down' = 0 } }, { seconds = 6 },
             { expect = { 'f/controls/flaprat' = 0, 'f2/gear/deploy_ratio[0]' = 0 } },
             { press = 'sim/flight_controls/hydraulic_acmp_on' }, { seconds = 6 },
             { expect = { 'f/controls/flaprat' = 1, 'c2/hydraulics/indicators/hydraulic_pressure_2' = 3000 } },
             { write = { 'rel_hydleak2' = 6 } }, { until = { 'c2/hydraulics/indicators/hydraulic_pressure_2' = 0 } }");
    }
}
