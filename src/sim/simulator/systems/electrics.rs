//! Batteries, generators, ground power and buses.
//!
//! A bus has the voltage of its highest source, and tied buses are one. The sources at that voltage
//! share the load, and charge the batteries below it.

use super::{AircraftSystem, count, engine_count};
use crate::dataref::Slot;
use crate::formats::acf::Specification;
use crate::sim::World;
use crate::sim::simulator::frame::{Consumer, MOST_BUSES, SystemFrame};
use crate::sim::simulator::names::datarefs;

datarefs! {
    struct ElectricsNames {
        cross_tie: "cockpit2/electrical/cross_tie",
        avionics: "cockpit2/switches/avionics_power_on",
        apu_generator: "cockpit2/electrical/APU_generator_on",
        apu_percent: "cockpit2/electrical/APU_N1_percent",
        apu_amps: "cockpit2/electrical/APU_generator_amps",
        ground_power: "cockpit/electrical/gpu_on",
        ground_power_amps: "cockpit/electrical/gpu_amps",
        on_ground: "flightmodel/failures/onground_any",
        ground_speed: "flightmodel/position/groundspeed",
    }
}

datarefs! {
    struct BusNames {
        volts: "cockpit2/electrical/bus_volts[#]",
        amps: "cockpit2/electrical/bus_load_amps[#]",
        plugin_amps: "cockpit2/electrical/plugin_bus_load_amps[#]",
        failure: "rel_esys#2",
    }
}

datarefs! {
    struct BatteryNames {
        switch: "cockpit2/electrical/battery_on[#]",
        volts: "cockpit2/electrical/battery_voltage_actual_volts[#]",
        indicated_volts: "cockpit2/electrical/battery_voltage_indicated_volts[#]",
        /// Below 0 while it discharges.
        amps: "cockpit2/electrical/battery_amps[#]",
        watt_hours: "cockpit/electrical/battery_charge_watt_hr[#]",
        failure: "rel_batter#",
    }
}

datarefs! {
    struct GeneratorNames {
        switch: "cockpit2/electrical/generator_on[#]",
        amps: "cockpit2/electrical/generator_amps[#]",
        failure: "rel_genera#",
    }
}

datarefs! {
    struct GeneratorDriveNames {
        is_running: "flightmodel/engine/ENGN_running[#]",
        percent: "flightmodel/engine/ENGN_N2_[#]",
    }
}

/// A battery's voltage holds until this part of its charge is left, and then falls to 0.
const NEARLY_FLAT: f64 = 0.1;
const HOURS_TO_CHARGE: f64 = 2.0;
/// A bus with less than this part of the battery's nominal voltage runs nothing.
const LEAST_VOLTAGE: f64 = 0.6;

/// A battery, a generator or the ground, in one frame.
#[derive(Debug, Clone, Copy)]
struct PowerSource {
    bus: usize,
    /// It is 0 while the source is off line.
    volts: f64,
    amps: Slot,
}

#[derive(Debug, Clone)]
pub(super) struct Electrics {
    names: ElectricsNames,
    buses: Vec<BusNames>,
    /// Each of these with its bus.
    batteries: Vec<(BatteryNames, usize)>,
    generators: Vec<(GeneratorNames, GeneratorDriveNames, usize)>,
    apu_bus: usize,
    is_always_tied: bool,
    battery_volts: f64,
    generator_volts: f64,
    watt_hours: f64,
    /// The speed of its engine from which a generator is live.
    generator_percent: f64,
    avionics: Consumer,
    /// The batteries come first.
    sources: Vec<PowerSource>,
}

impl Electrics {
    pub(super) fn new(world: &mut World, aircraft: &Specification) -> Self {
        let buses = count(aircraft, "buses", 1, MOST_BUSES).max(1);
        let engines = engine_count(aircraft);
        let bus = |source: &str| {
            (aircraft.size(&format!("acf/_bus_{source}"), 0.0) as usize).min(buses - 1)
        };
        let battery_volts = aircraft.size("acf/_nom_bat_volt", 24.0);
        let mut electrics = Self {
            names: ElectricsNames::bind(world, 0),
            buses: (0..buses).map(|number| BusNames::bind(world, number)).collect(),
            batteries: Vec::new(),
            generators: Vec::new(),
            apu_bus: bus("apu_is_on"),
            is_always_tied: aircraft.size("acf/_buses_always_tied", 0.0) > 0.0,
            battery_volts,
            generator_volts: aircraft
                .size("acf/_nom_gen_volt", battery_volts * 7.0 / 6.0)
                .max(battery_volts + 0.5),
            watt_hours: aircraft.size("acf/_battery_watt_hr_max", 1000.0),
            generator_percent: 100.0 * aircraft.size("acf/_generator_design_rpm_rat", 0.25),
            avionics: Consumer::new(aircraft, "gen_esys"),
            sources: Vec::new(),
        };
        for number in 0..count(aircraft, "batteries", 1, 8) {
            let battery = BatteryNames::bind(world, number);
            world.store(battery.watt_hours, electrics.watt_hours);
            electrics.batteries.push((battery, bus(&format!("bat_is_on/{number}"))));
        }
        for number in 0..count(aircraft, "generators", engines, 8) {
            let drive = GeneratorDriveNames::bind(world, number % engines.max(1));
            electrics.generators.push((
                GeneratorNames::bind(world, number),
                drive,
                bus(&format!("gen_is_on/{number}")),
            ));
        }
        electrics
    }

    fn find_sources(&mut self, frame: &mut SystemFrame<'_>) {
        self.sources.clear();
        let mut add = |frame: &SystemFrame<'_>, bus: usize, amps, is_live: bool, volts: f64| {
            let is_live = is_live && !frame.has_failed(self.buses[bus].failure);
            self.sources.push(PowerSource { bus, volts: if is_live { volts } else { 0.0 }, amps });
        };
        for (battery, bus) in &self.batteries {
            let charge = frame.get(battery.watt_hours) / self.watt_hours
                * f64::from(!frame.has_failed(battery.failure));
            frame.show(battery.volts, self.battery_volts * (charge / NEARLY_FLAT).clamp(0.0, 1.0));
            let volts = frame.get(battery.volts);
            frame.show(battery.indicated_volts, volts);
            add(frame, *bus, battery.amps, frame.is_on(battery.switch), volts);
        }
        for (generator, drive, bus) in &self.generators {
            let is_driven =
                frame.is_on(drive.is_running) && frame.get(drive.percent) >= self.generator_percent;
            let is_live =
                is_driven && frame.is_on(generator.switch) && !frame.has_failed(generator.failure);
            add(frame, *bus, generator.amps, is_live, self.generator_volts);
        }
        let names = &self.names;
        let has_apu = frame.is_on(names.apu_generator) && frame.get(names.apu_percent) >= 95.0;
        add(frame, self.apu_bus, names.apu_amps, has_apu, self.generator_volts);
        let is_standing = frame.is_on(names.on_ground) && frame.get(names.ground_speed) < 0.5;
        add(
            frame,
            0,
            names.ground_power_amps,
            is_standing && frame.is_on(names.ground_power),
            self.generator_volts,
        );
    }

    /// Feeds some buses that are tied together, or one alone.
    fn feed(
        &self,
        frame: &mut SystemFrame<'_>,
        buses: std::ops::Range<usize>,
        loads: [f64; MOST_BUSES],
    ) {
        let sources =
            || self.sources.iter().enumerate().filter(|(_, source)| buses.contains(&source.bus));
        let volts = sources().fold(0.0, |highest, (_, source)| source.volts.max(highest));
        let mut amps = 0.0;
        for number in buses.clone() {
            let bus = &self.buses[number];
            let is_fed = volts > 0.0 && !frame.has_failed(bus.failure);
            let load = if is_fed { loads[number] + frame.get(bus.plugin_amps) } else { 0.0 };
            frame.show(bus.volts, if is_fed { volts } else { 0.0 });
            frame.show(bus.amps, load);
            frame.ledger.live_buses |=
                u8::from(frame.get(bus.volts) > LEAST_VOLTAGE * self.battery_volts) << number;
            amps += load;
        }
        let feeding = sources().filter(|(_, source)| source.volts == volts).count();
        for (place, source) in sources() {
            let share = if source.volts == volts { amps / feeding as f64 } else { 0.0 };
            match self.batteries.get(place) {
                Some((battery, _)) => self.drain(frame, battery, share, volts),
                // An ammeter shows that a generator is on line, even if the `.acf` gives no loads.
                None => {
                    _ = frame
                        .show(source.amps, if source.volts > 0.0 { share.max(1.0) } else { 0.0 })
                }
            }
        }
    }

    fn drain(
        &self,
        frame: &mut SystemFrame<'_>,
        battery: &BatteryNames,
        load: f64,
        bus_volts: f64,
    ) {
        let charge = frame.get(battery.watt_hours);
        let is_charging = bus_volts > self.battery_volts
            && charge < self.watt_hours
            && frame.is_on(battery.switch);
        let amps = if is_charging {
            self.watt_hours / HOURS_TO_CHARGE / self.battery_volts
        } else {
            0.0 - load
        };
        frame.show(battery.amps, amps);
        frame.accumulate(battery.watt_hours, amps * self.battery_volts * frame.elapsed / 3600.0);
    }
}

impl AircraftSystem for Electrics {
    fn update(&mut self, frame: &mut SystemFrame<'_>) {
        frame.powers(self.avionics, frame.is_on(self.names.avionics));
        self.find_sources(frame);
        let loads = std::mem::take(&mut frame.ledger.loads);
        frame.ledger.live_buses = 0;
        if self.is_always_tied || frame.is_on(self.names.cross_tie) {
            return self.feed(frame, 0..self.buses.len(), loads);
        }
        for bus in 0..self.buses.len() {
            self.feed(frame, bus..bus + 1, loads);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn each_bus_has_its_own_sources_and_consumers_until_they_are_tied() {
        assert_steps("acf/_num_buses 2; acf/_nom_bat_volt 12; acf/_esys_bus_bit_add/rel_lites_nav 2", State::Cold,
            "{ press = 'sim/lights/nav_lights_on' }, { press = 'sim/electrical/battery_1_on' }, { frames = 1 },
             { expect = { 'c2/electrical/bus_volts' = [12, 0], 'f2/lights/nav_lights_brightness_ratio' = 0 } },
             { press = 'sim/electrical/cross_tie_on' }, { frames = 1 },
             { expect = { 'c2/electrical/bus_volts' = [12, 12], 'f2/lights/nav_lights_brightness_ratio' = 1 } },
             { write = { 'rel_esys2' = 6 } }, { frames = 1 }, { expect = { 'c2/electrical/bus_volts' = [12, 0] } }");
    }

    #[test]
    fn a_load_drains_the_battery_and_ground_power_charges_it() {
        assert_steps("acf/_battery_watt_hr_max 24", State::Parked,
            "{ write = { 'c2/electrical/plugin_bus_load_amps[0]' = 60 } }, { seconds = 30 },
             { expect = { 'c/electrical/battery_charge_watt_hr[0]' = 12, 'c2/electrical/battery_amps[0]' = -60 } },
             { until = { 'c2/electrical/bus_volts[0]' = { max = 12 } }, timeout = 30 },
             { press = 'sim/electrical/GPU_on' }, { frames = 1 },
             { expect = { 'c/electrical/gpu_amps' = 60, 'c2/electrical/battery_amps[0]' = { min = 0.1 } } }");
    }
}
