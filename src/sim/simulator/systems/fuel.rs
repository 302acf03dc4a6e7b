//! Tanks, selectors, valves and pumps.
//!
//! An engine draws evenly from those of its selected tanks that have fuel and the highest pump pressure.

use super::{AircraftSystem, KILOGRAMS_PER_POUND, engine_count, engine_side, normal_reading, side};
use crate::dataref::Slot;
use crate::formats::acf::Specification;
use crate::project::State;
use crate::sim::World;
use crate::sim::simulator::frame::{Consumer, SystemFrame};
use crate::sim::simulator::names::{datarefs, numbered, slot};

datarefs! {
    struct FuelNames {
        selector: "cockpit2/fuel/fuel_tank_selector",
        total: "flightmodel/weight/m_fuel_total",
        empty_mass: "aircraft/weight/acf_m_empty",
        payload: "flightmodel/weight/m_fixed",
        mass: "flightmodel/weight/m_total",
        is_overridden: "override_fuel_system",
    }
}

datarefs! {
    struct TankNames {
        kilograms: "flightmodel/weight/m_fuel[#]",
        pump: "cockpit2/fuel/fuel_tank_pump_on[#]",
        pressure: "cockpit2/fuel/tank_pump_pressure_psi[#]",
        blockage: "rel_fuel_block#",
    }
}

datarefs! {
    struct FuelLineNames {
        electric_pump: "cockpit2/engine/actuators/fuel_pump_on[#]",
        is_pump_spinning: "flightmodel2/engines/fuel_pump_spinning[#]",
        electric_pump_failure: "rel_ele_fuepmp#",
        engine_pump_failure: "rel_fuepmp#",
        is_running: "flightmodel/engine/ENGN_running[#]",
        percent: "flightmodel/engine/ENGN_N2_[#]",
        pressure: "cockpit2/engine/indicators/fuel_pressure_psi[#]",
        has_fuel: "flightmodel2/engines/has_fuel_flow_before_mixture[#]",
        kilograms_a_second: "flightmodel/engine/ENGN_FF_[#]",
    }
}

const ALL_TANKS: f64 = 4.0;
const AFT_TANKS: f64 = 5.0;

#[derive(Debug, Clone)]
struct Tank {
    names: TankNames,
    /// The position of a selector that picks it: 1 on the left, 2 in the middle and 3 on the right.
    position: f64,
    pump_pressure: f64,
}

/// The way to one engine.
#[derive(Debug, Clone)]
struct FuelLine {
    names: FuelLineNames,
    /// The selector and the firewall valve of its side.
    selector: Slot,
    firewall: Slot,
    pump: Consumer,
}

#[derive(Debug, Clone)]
pub(super) struct Fuel {
    names: FuelNames,
    tanks: Vec<Tank>,
    lines: Vec<FuelLine>,
    /// Of the engine's own pump, and of the electric one.
    pressures: [f64; 2],
    /// What `m_fuel_total` read after the last frame.
    total: f64,
}

impl Tank {
    fn is_selected(&self, selector: f64) -> bool {
        selector == ALL_TANKS
            || selector == self.position
            || selector == AFT_TANKS && self.position == 2.0
    }
}

impl Fuel {
    /// The tanks start half full.
    pub(super) fn new(world: &mut World, aircraft: &Specification, state: State) -> Self {
        let names = FuelNames::bind(world, 0);
        let is_shut = state != State::Flying && aircraft.size("acf/_has_a_fuel_sel", 0.0) > 0.0;
        world.store(names.selector, if is_shut { 0.0 } else { ALL_TANKS });
        let mut tanks = Vec::new();
        for number in 0..9 {
            let size = |key: &str, default| aircraft.size(&numbered(key, number), default);
            let capacity = size("acf/_m_fuel_max_tot", 0.0)
                * size("acf/_tank_rat/#", 0.0)
                * KILOGRAMS_PER_POUND;
            if capacity > 0.0 {
                let names = TankNames::bind(world, number);
                world.store(names.kilograms, capacity / 2.0);
                let position = 2.0 + side(aircraft, &numbered("acf/_tank_xyz/#,0", number));
                tanks.push(Tank { names, position, pump_pressure: size("acf/_tank_psi/#", 10.0) });
            }
        }
        let mut lines = Vec::new();
        for number in 0..engine_count(aircraft) {
            let side = if engine_side(aircraft, number) > 0.0 { "right" } else { "left" };
            lines.push(FuelLine {
                names: FuelLineNames::bind(world, number),
                selector: slot(world, &format!("cockpit2/fuel/fuel_tank_selector_{side}"), 0),
                firewall: slot(world, &format!("cockpit2/fuel/firewall_closed_{side}"), 0),
                pump: Consumer::new(aircraft, &numbered("ele_fp#", number)),
            });
        }
        let engine_pump = normal_reading(aircraft, "fuelP", aircraft.size("acf/_nom_fuelP", 30.0));
        Self {
            names,
            tanks,
            lines,
            pressures: [engine_pump, aircraft.size("acf/_elec_fuelP", 30.0)],
            total: 0.0,
        }
    }

    /// A bit for each tank that an engine draws from.
    fn tanks_in_use(&self, frame: &SystemFrame<'_>, selectors: [f64; 2]) -> u16 {
        let mut in_use = 0;
        let mut highest = 0.0;
        for (place, tank) in self.tanks.iter().enumerate() {
            let pressure = frame.get(tank.names.pressure);
            let has_fuel =
                frame.is_on(tank.names.kilograms) && !frame.has_failed(tank.names.blockage);
            if has_fuel
                && pressure >= highest
                && selectors.iter().all(|&selector| tank.is_selected(selector))
            {
                in_use = if pressure > highest { 0 } else { in_use } | 1 << place;
                highest = pressure;
            }
        }
        in_use
    }

    /// Sums the tanks. If the sum has been given another value, they are filled or drained to match it.
    fn weigh(&mut self, frame: &mut SystemFrame<'_>) {
        let names = &self.names;
        let sum = |frame: &SystemFrame<'_>| {
            self.tanks.iter().fold(0.0, |sum, tank| sum + frame.get(tank.names.kilograms))
        };
        let given = frame.get(names.total);
        let before = sum(frame);
        if given != self.total {
            for tank in &self.tanks {
                let share = if before > 0.0 {
                    frame.get(tank.names.kilograms) / before
                } else {
                    1.0 / self.tanks.len() as f64
                };
                frame.store(tank.names.kilograms, given * share);
            }
        }
        frame.show(names.total, sum(frame));
        self.total = frame.get(names.total);
        frame.show(names.mass, frame.get(names.empty_mass) + frame.get(names.payload) + self.total);
    }

    fn feed(&self, frame: &mut SystemFrame<'_>, line: &FuelLine) {
        let names = &line.names;
        let selectors = [self.names.selector, line.selector].map(|slot| frame.get(slot));
        let in_use = self.tanks_in_use(frame, selectors);
        // An `.acf` without tanks says nothing of its fuel, so that never runs out.
        let has_supply = in_use != 0 || self.tanks.is_empty() && !selectors.contains(&0.0);
        let is_open = has_supply && !frame.is_on(line.firewall);
        let is_pump_on =
            frame.is_on(names.electric_pump) && !frame.has_failed(names.electric_pump_failure);
        let has_electric_pump = frame.powers(line.pump, is_pump_on);
        let is_turning = frame.is_on(names.is_running) || frame.get(names.percent) > 2.0;
        let has_engine_pump = is_turning && !frame.has_failed(names.engine_pump_failure);
        frame.show(names.is_pump_spinning, has_electric_pump);

        let is_overridden = frame.is_handed_over(names.has_fuel, self.names.is_overridden);
        let pumped = [has_engine_pump, has_electric_pump].map(f64::from);
        let tanks = self.tanks.iter().enumerate().filter(|(place, _)| in_use >> place & 1 == 1);
        let of_tanks = tanks.clone().next().map_or(0.0, |(_, tank)| frame.get(tank.names.pressure));
        let pressure = (pumped[0] * self.pressures[0]).max(pumped[1] * self.pressures[1]);
        let pressure = if pressure > 0.0 { pressure } else { of_tanks };
        let is_supplied = if is_overridden { frame.is_on(names.has_fuel) } else { is_open };
        frame.approach(names.pressure, if is_supplied { pressure } else { 0.0 }, self.pressures[0]);
        if is_overridden {
            return;
        }
        frame.show(names.has_fuel, is_open && pressure > 0.0);
        let burnt = frame.get(names.kilograms_a_second) * frame.elapsed;
        for (_, tank) in tanks {
            frame.accumulate(tank.names.kilograms, -burnt / f64::from(in_use.count_ones()));
        }
    }
}

impl AircraftSystem for Fuel {
    fn update(&mut self, frame: &mut SystemFrame<'_>) {
        for tank in &self.tanks {
            let is_pumping = frame.is_on(tank.names.pump) && frame.ledger.live_buses != 0;
            frame.show(tank.names.pressure, tank.pump_pressure * f64::from(is_pumping));
        }
        for line in &self.lines {
            self.feed(frame, line);
        }
        self.weigh(frame);
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    const TWO_TANKS: &str = "acf/_m_fuel_max_tot 400; acf/_tank_rat/0 0.25; acf/_tank_rat/1 0.75; \
                             acf/_tank_xyz/0,0 -5; acf/_tank_xyz/1,0 5";

    #[test]
    fn the_selected_tank_with_the_highest_pressure_drains_and_an_empty_one_stops_the_engine() {
        assert_steps(TWO_TANKS, State::Flying,
            "{ sim = { 'f/weight/m_fuel' = [0.1, 10] } }, { press = 'sim/fuel/fuel_tank_pump_1_off' }, { seconds = 5 },
             { expect = { 'f/weight/m_fuel' = [0.1, { min = 9, max = 9.99 }] } },
             { press = 'sim/fuel/fuel_selector_lft' }, { until = { 'f/engine/ENGN_running[0]' = 0, 'f/weight/m_fuel1' = 0 }, timeout = 30 },
             { press = 'sim/fuel/fuel_selector_rgt' }, { until = { 'f/engine/ENGN_running[0]' = 1 }, timeout = 1 },
             { press = 'sim/fuel/fuel_firewall_valve_lft_closed' }, { until = { 'f/engine/ENGN_running[0]' = 0 }, timeout = 1 }");
    }

    #[test]
    fn tanks_start_half_full_and_follow_a_total_that_is_given() {
        assert_steps(TWO_TANKS, State::Cold,
            "{ expect = { 'c2/fuel/fuel_quantity' = [22.6796, 68.0389], 'f/weight/m_fuel_total' = 90.7185 } },
             { sim = { 'f/weight/m_fuel_total' = 40 } }, { frames = 2 }, { expect = { 'f/weight/m_fuel' = [10, 30] } }");
    }

    #[test]
    fn the_electric_pump_takes_over_from_a_failed_one() {
        assert_steps(TWO_TANKS, State::Flying,
            "{ write = { 'rel_fuepmp0' = 6, 'c2/fuel/fuel_tank_pump_on[*]' = 0 } }, { seconds = 2 },
             { expect = { 'f/engine/ENGN_running[0]' = 0, 'c2/annunciators/fuel_pressure_low[0]' = 1 } },
             { press = 'sim/fuel/fuel_pump_1_on' }, { seconds = 2 },
             { expect = { 'f/engine/ENGN_running[0]' = 1, 'c2/engine/indicators/fuel_pressure_psi[0]' = 30 } }");
    }
}
