//! The auxiliary power unit. Its generator is in `electrics`, and its air in `bleed`.

use super::AircraftSystem;
use crate::formats::acf::Specification;
use crate::sim::World;
use crate::sim::simulator::frame::SystemFrame;
use crate::sim::simulator::names::datarefs;

datarefs! {
    struct ApuNames {
        switch: "cockpit2/electrical/APU_starter_switch",
        is_running: "cockpit2/electrical/APU_running",
        percent: "cockpit2/electrical/APU_N1_percent",
        exhaust_celsius: "cockpit2/electrical/APU_EGT_c",
        door: "cockpit2/electrical/APU_door",
        air_celsius: "weather/temperature_ambient_c",
        failure: "rel_apu",
        fire: "rel_apu_fire",
    }
}

const ON: f64 = 1.0;
const START: f64 = 2.0;
const RUNNING_CELSIUS: f64 = 400.0;

#[derive(Debug, Clone)]
pub(super) struct Apu {
    names: ApuNames,
    /// The seconds that it takes to spool up, to spool down and to open its door.
    times: [f64; 3],
}

impl Apu {
    pub(super) fn new(world: &mut World, aircraft: &Specification) -> Self {
        let times = [("spoolup", 20.0), ("spooldn", 20.0), ("door", 1.0)];
        let times =
            times.map(|(what, default)| aircraft.size(&format!("acf/_APU_{what}_time"), default));
        Self { names: ApuNames::bind(world, 0), times }
    }
}

impl AircraftSystem for Apu {
    fn update(&mut self, frame: &mut SystemFrame<'_>) {
        let (names, [spool_up, spool_down, door]) = (&self.names, self.times);
        let switch = frame.get(names.switch);
        let has_power = frame.ledger.live_buses != 0;
        let can_run =
            switch >= ON && !frame.has_failed(names.failure) && !frame.has_failed(names.fire);
        let is_running = can_run && (frame.is_on(names.is_running) || switch == START && has_power);
        if switch == START && !frame.is_gripped {
            frame.store(names.switch, ON);
        }
        frame.show(names.is_running, is_running);
        let seconds = if is_running { spool_up } else { spool_down };
        frame.approach(names.percent, if is_running { 100.0 } else { 0.0 }, 100.0 / seconds);
        let celsius = if is_running { RUNNING_CELSIUS } else { frame.get(names.air_celsius) };
        frame.approach(names.exhaust_celsius, celsius, RUNNING_CELSIUS / seconds);
        frame.approach(names.door, f64::from(is_running || switch >= ON && has_power), 1.0 / door);
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn it_needs_a_battery_to_start_and_then_feeds_the_bus() {
        assert_steps("acf/_APU_spoolup_time 10", State::Cold,
            "{ press = 'sim/electrical/APU_start' }, { seconds = 1 }, { expect = { 'c/engine/APU_N1' = 0, 'c/engine/APU_switch' = 1 } },
             { press = 'sim/electrical/battery_1_on' }, { press = 'sim/electrical/APU_generator_on' },
             { press = 'sim/electrical/APU_start' }, { seconds = 5 }, { expect = { 'c/engine/APU_N1' = 50, 'c2/electrical/bus_volts' = 24 } },
             { seconds = 5 }, { expect = { 'c2/electrical/bus_volts' = 28 } },
             { press = 'sim/electrical/APU_off' }, { until = { 'c/engine/APU_N1' = 0, 'c2/electrical/bus_volts' = 24 } }");
    }
}
