//! The warning lamps, their test, and the two master lamps.
//!
//! A lamp needs a live bus. When one that warns of a fault comes on, it lights its master lamp, which
//! stays on until it is cleared.

use super::gyros::{LOW_SUCTION, normal_suction};
use super::{AircraftSystem, KILOGRAMS_PER_POUND, count, engine_count, normal_reading};
use crate::dataref::Slot;
use crate::formats::acf::Specification;
use crate::sim::World;
use crate::sim::simulator::frame::SystemFrame;
use crate::sim::simulator::names::{datarefs, slot, slots};

datarefs! {
    struct AnnunciatorNames {
        test: "cockpit/warnings/annunciator_test_pressed",
        is_overridden: "override_annunciators",
        master_caution: "cockpit2/annunciators/master_caution",
        master_warning: "cockpit2/annunciators/master_warning",
        plugin_caution: "cockpit2/annunciators/plugin_master_caution",
        plugin_warning: "cockpit2/annunciators/plugin_master_warning",
    }
}

const SPARE_LAMPS: &str = "cockpit2/annunciators/{autopilot,autopilot_disconnect,autopilot_trim_fail,\
    flight_director,yaw_damper,GPWS,gear_warning,windshear_warning,transonic,slats,low_rotor,high_rotor,hvac,\
    battery_charge_hi,cabin_altitude_12500,crossfeed_on,electric_trim_off,inverter,no_inverters,passenger_oxy_on}";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Master {
    Caution,
    Warning,
    Neither,
}

/// What lights a lamp.
#[derive(Debug, Clone, Copy)]
enum LampLimit {
    Below(f64),
    Above(f64),
    Between(f64, f64),
}

#[derive(Debug, Clone)]
struct Lamp {
    slot: Slot,
    /// Any one of them is enough.
    inputs: Vec<Slot>,
    trigger: LampLimit,
    master: Master,
    was_triggered: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Annunciators {
    names: AnnunciatorNames,
    lamps: Vec<Lamp>,
    /// Each dataref that has a bit for each engine, with the lamps of those.
    bit_fields: Vec<(Slot, Vec<Slot>)>,
    /// Those that only the test lights.
    spare_lamps: Vec<Slot>,
    /// Whether the caution and the warning are on for more than the test.
    latched: [bool; 2],
    was_testing: bool,
}

/// Each lamp with its inputs. `#` is each engine, and then the name of their bit field follows a blank.
fn lamp_table(aircraft: &Specification) -> Vec<(&'static str, &'static str, LampLimit, Master)> {
    use LampLimit::{Above, Below, Between};
    use Master::{Caution, Neither, Warning};
    let size = |key: &str, default| aircraft.size(&format!("acf/_{key}"), default);
    let low = |gauge: &str, normal| {
        Below(size(&format!("red_lo_{gauge}"), 0.0).clamp(0.3 * normal, 0.6 * normal))
    };
    let oil_pressure = normal_reading(aircraft, "oilP", 0.7 * size("nom_oilP", 115.0));
    let fuel_pressure = normal_reading(aircraft, "fuelP", size("nom_fuelP", 30.0));
    let has_hydraulics = size("hyd_max_p", 0.0) > 1.0;
    vec![
        (
            "oil_pressure_low[#] oil_pressure",
            "flightmodel/engine/ENGN_oil_press_psi[#]",
            low("oilP", oil_pressure),
            Caution,
        ),
        (
            "oil_temperature_high[#] oil_temperature",
            "flightmodel/engine/ENGN_oil_temp_c[#]",
            Above(size("max_oilT", 120.0)),
            Caution,
        ),
        (
            "fuel_pressure_low[#] fuel_pressure",
            "cockpit2/engine/indicators/fuel_pressure_psi[#]",
            low("fuelP", fuel_pressure),
            Caution,
        ),
        (
            "generator_off[#] generator",
            "cockpit2/electrical/generator_amps[#]",
            Below(0.5),
            Caution,
        ),
        ("chip_detected[#] chip_detect", "rel_chipde#", Above(5.5), Caution),
        ("engine_fires[#] engine_fire", "flightmodel2/engines/is_on_fire[#]", Above(0.0), Warning),
        (
            "reverser_on[#] reverser_deployed",
            "flightmodel2/engines/thrust_reverser_deploy_ratio[#]",
            Above(0.0),
            Neither,
        ),
        ("beta[#] prop_beta", "flightmodel/engine/ENGN_propmode[#]", Above(1.5), Neither),
        ("igniter_on[#]", "cockpit2/engine/indicators/igniter_sparking[#]", Above(0.0), Neither),
        (
            "low_voltage",
            "cockpit2/electrical/bus_volts[0]",
            Below(size("nom_bat_volt", 24.0) + 0.25),
            Caution,
        ),
        (
            "low_vacuum",
            "cockpit2/gauges/indicators/suction_{1,2}_ratio",
            Below(LOW_SUCTION * normal_suction(aircraft)),
            Caution,
        ),
        (
            "fuel_quantity",
            "flightmodel/weight/m_fuel_total",
            Below(0.1 * size("m_fuel_max_tot", 0.0) * KILOGRAMS_PER_POUND),
            Caution,
        ),
        (
            "hydraulic_pressure",
            "cockpit2/hydraulics/indicators/hydraulic_pressure_1",
            Below(if has_hydraulics { 0.4 * size("hyd_max_p_eng", 0.0) } else { 0.0 }),
            Caution,
        ),
        ("ice", "flightmodel/failures/frm_ice{,2}", Above(0.01), Caution),
        (
            "stall_warning",
            "flightmodel/position/alpha",
            Above(size("stall_warn_aoa", 15.0)),
            Neither,
        ),
        ("gear_unsafe", "flightmodel2/gear/deploy_ratio[{0,1,2}]", Between(0.0, 1.0), Neither),
        ("pitot_heat", "cockpit2/ice/ice_pitot_heat_on_pilot", Below(0.5), Neither),
        ("inverter_off[0]", "cockpit2/electrical/inverter_on[0]", Below(0.5), Neither),
        ("inverter_off[1]", "cockpit2/electrical/inverter_on[1]", Below(0.5), Neither),
        ("speedbrake", "flightmodel2/controls/speedbrake_ratio", Above(0.0), Neither),
        ("cabin_door_open", "flightmodel2/misc/door_open_ratio[0]", Above(0.0), Neither),
        ("external_power_on", "cockpit/electrical/gpu_amps", Above(0.0), Neither),
        ("no_smoking", "cockpit2/switches/no_smoking", Above(0.0), Neither),
        ("fasten_seatbelt", "cockpit2/switches/fasten_seat_belts", Above(0.0), Neither),
    ]
}

impl Annunciators {
    pub(super) fn new(world: &mut World, aircraft: &Specification) -> Self {
        let mut lamps = Vec::new();
        let mut bit_fields = Vec::new();
        let engines = engine_count(aircraft);
        for (names, inputs, trigger, master) in lamp_table(aircraft) {
            let (name, bit_field) = names.split_once(' ').unwrap_or((names, ""));
            let mut bind =
                |name: &str, number| slot(world, &format!("cockpit2/annunciators/{name}"), number);
            let copies = match bit_field {
                "generator" => count(aircraft, "generators", engines, 8),
                _ if name.contains('#') => engines,
                _ => 1,
            };
            let own = Vec::from_iter((0..copies).map(|number| bind(name, number)));
            if !bit_field.is_empty() {
                bit_fields.push((bind(bit_field, 0), own.clone()));
            }
            for (number, slot) in own.into_iter().enumerate() {
                lamps.push(Lamp {
                    slot,
                    inputs: slots(world, inputs, number),
                    trigger,
                    master,
                    was_triggered: false,
                });
            }
        }
        // It has no lamp of its own.
        let inputs = slots(world, "rel_apu_fire", 0);
        lamps.push(Lamp {
            slot: Slot::NONE,
            inputs,
            trigger: LampLimit::Above(5.5),
            master: Master::Warning,
            was_triggered: false,
        });
        Self {
            names: AnnunciatorNames::bind(world, 0),
            spare_lamps: slots(world, SPARE_LAMPS, 0),
            lamps,
            bit_fields,
            latched: [false; 2],
            was_testing: false,
        }
    }
}

impl LampLimit {
    fn holds(self, value: f64) -> bool {
        match self {
            Self::Below(least) => value < least,
            Self::Above(most) => value > most,
            Self::Between(low, high) => low < value && value < high,
        }
    }
}

impl AircraftSystem for Annunciators {
    fn update(&mut self, frame: &mut SystemFrame<'_>) {
        let names = &self.names;
        let has_power = frame.ledger.live_buses != 0;
        let is_testing = has_power && frame.is_on(names.test);
        let mut raised = [names.plugin_caution, names.plugin_warning].map(|slot| frame.is_on(slot));
        for lamp in &mut self.lamps {
            let is_triggered =
                has_power && lamp.inputs.iter().any(|&input| lamp.trigger.holds(frame.get(input)));
            let is_new = !std::mem::replace(&mut lamp.was_triggered, is_triggered) && is_triggered;
            if is_new && lamp.master != Master::Neither && !frame.is_settling {
                raised[lamp.master as usize] = true;
            }
            if !frame.is_handed_over(lamp.slot, names.is_overridden) {
                frame.show(lamp.slot, is_triggered || is_testing);
            }
        }
        if frame.is_on(names.is_overridden) {
            return;
        }
        if is_testing != self.was_testing {
            for &lamp in &self.spare_lamps {
                frame.show(lamp, is_testing);
            }
        }
        for (field, lamps) in &self.bit_fields {
            frame.show(
                *field,
                lamps.iter().rev().fold(0, |bits, &lamp| 2 * bits + u32::from(frame.is_on(lamp))),
            );
        }
        let masters = [
            (names.master_caution, names.plugin_caution),
            (names.master_warning, names.plugin_warning),
        ];
        for (place, (lamp, request)) in masters.into_iter().enumerate() {
            let stays_on = frame.is_on(lamp) && (self.latched[place] || !self.was_testing);
            self.latched[place] = has_power && (stays_on || raised[place]);
            frame.store(lamp, self.latched[place] || is_testing);
            frame.store(request, 0.0);
        }
        self.was_testing = is_testing;
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn a_fault_lights_its_master_lamp_until_that_is_cleared() {
        assert_steps("", State::Flying,
            "{ frames = 1 }, { expect = { 'c2/annunciators/master_caution' = 0, 'c2/annunciators/master_warning' = 0 } },
             { write = { 'rel_engfir0' = 6 } }, { seconds = 1 },
             { expect = { 'c/warnings/annunciators/engine_fires[0]' = 1, 'c2/annunciators/master_warning' = 1 } },
             { press = 'sim/annunciator/clear_master_warning' }, { frames = 1 },
             { expect = { 'c2/annunciators/engine_fire' = 1, 'c2/annunciators/master_warning' = 0 } },
             { write = { 'rel_apu_fire' = 6 } }, { frames = 1 }, { expect = { 'c2/annunciators/master_warning' = 1 } }");
    }

    #[test]
    fn the_test_lights_every_lamp_that_has_power_and_leaves_none_on() {
        assert_steps("", State::Flying,
            "{ press = 'sim/annunciator/test_all_annunciators', hold = 1, while_held = { 'c2/annunciators/GPWS' = 1, 'c2/annunciators/master_caution' = 1 } },
             { frames = 1 }, { expect = { 'c2/annunciators/GPWS' = 0, 'c2/annunciators/master_caution' = 0 } },
             { write = { 'rel_esys' = 6 } },
             { press = 'sim/annunciator/test_all_annunciators', hold = 1, while_held = { 'c2/annunciators/ice' = 0 } }");
    }
}
