//! The standard atmosphere, and what follows from the height and the airspeed that the aircraft is given.

use super::AircraftSystem;
use crate::formats::acf::FOOT;
use crate::formats::acf::Specification;
use crate::project::State;
use crate::sim::World;
use crate::sim::simulator::frame::{Condition, SystemFrame};
use crate::sim::simulator::names::datarefs;

datarefs! {
    struct AirNames {
        elevation: "flightmodel/position/elevation",
        height: "flightmodel/position/y_agl",
        feet_a_minute: "flightmodel/position/vh_ind_fpm",
        indicated_knots: "flightmodel/position/indicated_airspeed",
        sea_level_pressure: "weather/barometer_sealevel_inhg",
        sea_level_temperature: "weather/temperature_sealevel_c",
        pressure: "weather/barometer_current_inhg",
        temperature: "weather/temperature_ambient_c",
        leading_edge_temperature: "weather/temperature_le_c",
        relative_density: "weather/sigma",
        speed_of_sound: "weather/speed_sound_ms",
        true_airspeed: "flightmodel/position/true_airspeed",
        mach: "flightmodel/misc/machno",
        pressure_altitude: "flightmodel2/position/pressure_altitude",
    }
}

datarefs! {
    struct AltimeterNames {
        setting: "cockpit2/gauges/actuators/barometer_setting_in_hg_#seat",
        feet: "cockpit2/gauges/indicators/altitude_ft_#seat",
    }
}

const STANDARD_PRESSURE: f64 = 29.92;
const ZERO_CELSIUS: f64 = 273.15;
const METRES_A_SECOND_PER_KNOT: f64 = 0.514_444;
const FEET_PER_INCH_OF_MERCURY: f64 = 925.0;

#[derive(Debug, Clone)]
pub(super) struct Air {
    names: AirNames,
    /// Each with the failures that freeze it.
    altimeters: [(AltimeterNames, Condition); 3],
    /// The height and the weather at sea level, as they last were.
    weather: [f64; 3],
    /// The elevation and the height above the ground, when time last passed.
    heights: [f64; 2],
}

impl Air {
    pub(super) fn new(world: &mut World, aircraft: &Specification, state: State) -> Self {
        let names = AirNames::bind(world, 0);
        if state == State::Flying {
            let knots =
                |key: &str| aircraft.number(key).filter(|knots| (1.0..999.0).contains(knots));
            let cruise = knots("acf/_Vno_kts")
                .map(|most| 0.9 * most)
                .or(knots("acf/_Vne_kts").map(|most| 0.7 * most));
            world.store(names.indicated_knots, cruise.unwrap_or(120.0).min(250.0).round());
        }
        let failures = ["rel_{ss_alt,static}", "rel_{cop_alt,static2}", "rel_static_stby"];
        let altimeters = [0, 1, 2].map(|seat| {
            (AltimeterNames::bind(world, seat), Condition::new(world, failures[seat], 0))
        });
        Self { names, altimeters, weather: [f64::NAN; 3], heights: [f64::NAN; 2] }
    }

    /// Gives a change of the elevation to the height above the ground, unless that has been given too,
    /// and to the vertical speed, unless it is a jump.
    fn climb(&mut self, frame: &mut SystemFrame<'_>) {
        const FASTEST: f64 = 100.0;
        let (names, [elevation, height]) = (&self.names, self.heights);
        let rise = frame.get(names.elevation) - elevation;
        if rise != 0.0 && frame.get(names.height) == height {
            frame.accumulate(names.height, rise);
        }
        let rate = rise / frame.elapsed;
        frame.show(
            names.feet_a_minute,
            if rate.abs() < FASTEST { (rate * 60.0 / FOOT).round() } else { 0.0 },
        );
        self.heights = [names.elevation, names.height].map(|slot| frame.get(slot));
    }

    fn update_atmosphere(&self, frame: &mut SystemFrame<'_>) {
        const TROPOPAUSE: f64 = 11_000.0;
        let [metres, sea_level_pressure, sea_level_temperature] = self.weather;
        let cooling = 0.0065 * metres.min(TROPOPAUSE);
        let above_tropopause = (-(metres - TROPOPAUSE).max(0.0) / 6341.6).exp();
        let pressure =
            sea_level_pressure * (1.0 - cooling / 288.15).powf(5.2559) * above_tropopause;
        let kelvins = sea_level_temperature - cooling + ZERO_CELSIUS;
        frame.show(self.names.pressure, pressure);
        frame.show(self.names.temperature, sea_level_temperature - cooling);
        frame.show(self.names.relative_density, pressure / STANDARD_PRESSURE * 288.15 / kelvins);
        frame.show(self.names.speed_of_sound, 340.29 * (kelvins / 288.15).sqrt());
    }
}

impl AircraftSystem for Air {
    fn update(&mut self, frame: &mut SystemFrame<'_>) {
        if frame.elapsed > 0.0 || frame.is_settling {
            self.climb(frame);
        }
        let names = &self.names;
        let weather = [names.elevation, names.sea_level_pressure, names.sea_level_temperature]
            .map(|slot| frame.get(slot));
        if std::mem::replace(&mut self.weather, weather) != weather {
            self.update_atmosphere(frame);
        }
        let indicated = frame.get(names.indicated_knots) * METRES_A_SECOND_PER_KNOT;
        frame.show(
            names.true_airspeed,
            indicated / frame.get(names.relative_density).max(0.01).sqrt(),
        );
        frame.show(
            names.mach,
            frame.get(names.true_airspeed) / frame.get(names.speed_of_sound).max(1.0),
        );
        let celsius = frame.get(names.temperature);
        let mach = frame.get(names.mach);
        frame.show(
            names.leading_edge_temperature,
            celsius + (celsius + ZERO_CELSIUS) * 0.2 * mach * mach,
        );

        let [metres, sea_level_pressure, _] = weather;
        let altitude = |setting: f64| {
            metres / FOOT + (setting - sea_level_pressure) * FEET_PER_INCH_OF_MERCURY
        };
        frame.show(names.pressure_altitude, altitude(STANDARD_PRESSURE).round());
        for (altimeter, failures) in &self.altimeters {
            if !failures.holds(frame.registry) {
                frame.show(altimeter.feet, altitude(frame.get(altimeter.setting)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn a_cruise_at_1000_metres_has_the_standard_atmosphere_of_the_tables() {
        assert_steps("acf/_Vno_kts 200", State::Flying,
            "{ expect = { 'sim/weather/temperature_ambient_c' = 8.5, 'sim/weather/rho' = { near = 1.1116, within = 0.001 } } },
             { expect = { 'sim/weather/aircraft/barometer_current_pas' = { near = 89875, within = 10 } } },
             { expect = { 'c2/gauges/indicators/airspeed_kts_stby' = 180, 'c2/gauges/indicators/altitude_ft_pilot' = 3280.84 } },
             { expect = { 'c2/gauges/indicators/true_airspeed_kts_copilot' = { near = 189, within = 0.5 } } }");
    }

    #[test]
    fn a_failed_gauge_stands_still_until_it_is_repaired() {
        assert_steps("", State::Flying,
            "{ write = { 'rel_pitot' = 6, 'rel_static2' = 6, 'rel_ss_alt' = 2 } },
             { sim = { 'f/position/indicated_airspeed' = 90, 'f/position/elevation' = 304.8 } }, { frames = 1 },
             { expect = { 'c2/gauges/indicators/airspeed_kts_pilot' = 120, 'c2/gauges/indicators/airspeed_kts_copilot' = 90 } },
             { expect = { 'c2/gauges/indicators/altitude_ft_pilot' = 1000, 'c2/gauges/indicators/altitude_ft_copilot' = 3280.84 } },
             { press = 'sim/operation/fix_all_systems' }, { frames = 1 },
             { expect = { 'c2/gauges/indicators/airspeed_kts_pilot' = 90, 'c2/gauges/indicators/altitude_ft_copilot' = 1000 } }");
    }
}
