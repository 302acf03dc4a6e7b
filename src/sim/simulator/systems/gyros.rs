//! The two vacuum systems, and the gyros that they or the buses spin.
//!
//! A gyro that has run down shows its flag, and its instruments stand still.

use super::{AircraftSystem, engine_count, normal_reading};
use crate::dataref::Slot;
use crate::formats::acf::Specification;
use crate::sim::World;
use crate::sim::simulator::frame::{Consumer, SystemFrame};
use crate::sim::simulator::names::{datarefs, numbered, slot};

datarefs! {
    struct GyroSideNames {
        suction: "cockpit2/gauges/indicators/suction_#+1_ratio",
        pump_failure: "rel_vacuum#2",
        standby_pump: "cockpit2/switches/standby_vacuum_pump",
        airspeed: "flightmodel/position/indicated_airspeed",
        avionics: "cockpit2/switches/avionics_power_on",
        ahars_failure: "rel_g_arthorz",
        electric_failure: "rel_elec_gyr#2",
    }
}

datarefs! {
    struct GyroNames {
        spin: "cockpit/gyros/gyr_spin[#]",
        flag: "cockpit/gyros/gyr_flag[#]",
    }
}

/// A vacuum pump gives its full suction from this speed of its engine on.
const FULL_SUCTION_PERCENT: f64 = 40.0;
/// With less of the normal suction than this, a gyro runs down and the lamp lights.
pub(super) const LOW_SUCTION: f64 = 0.4;
const SECONDS_TO_SPIN_UP: f64 = 10.0;

/// The pilot's or the copilot's.
#[derive(Debug, Clone)]
struct GyroSide {
    names: GyroSideNames,
    engine_percent: Slot,
    /// Each of these lists has the AHARS, the electric gyro and then the one on vacuum.
    consumers: [Consumer; 2],
    gyros: [GyroNames; 3],
}

#[derive(Debug, Clone)]
pub(super) struct Gyros {
    sides: [GyroSide; 2],
    normal_suction: f64,
    has_venturi: bool,
}

/// As a part of the gauge's greatest reading.
pub(super) fn normal_suction(aircraft: &Specification) -> f64 {
    let most = aircraft.size("acf/_max_vac", 8.0);
    (normal_reading(aircraft, "vac", 0.625 * most) / most).min(1.0)
}

impl Gyros {
    pub(super) fn new(world: &mut World, aircraft: &Specification) -> Self {
        let last_engine = engine_count(aircraft).saturating_sub(1);
        let sides = [0, 1].map(|side| GyroSide {
            names: GyroSideNames::bind(world, side),
            engine_percent: slot(world, "flightmodel/engine/ENGN_N2_[#]", side.min(last_engine)),
            consumers: ["g_AHRS#2", "elec_gyr#"]
                .map(|name| Consumer::new(aircraft, &numbered(name, side))),
            gyros: [0, 2, 4].map(|first| GyroNames::bind(world, first + side)),
        });
        Self {
            sides,
            normal_suction: normal_suction(aircraft),
            has_venturi: aircraft.size("acf/_has_vac_venturi", 0.0) > 0.0,
        }
    }
}

impl AircraftSystem for Gyros {
    fn update(&mut self, frame: &mut SystemFrame<'_>) {
        for GyroSide { names, engine_percent, consumers, gyros } in &self.sides {
            let pump = if frame.has_failed(names.pump_failure) {
                0.0
            } else {
                frame.get(*engine_percent) / FULL_SUCTION_PERCENT
            };
            let standby =
                f64::from(frame.is_on(names.standby_pump) && frame.ledger.live_buses != 0);
            let venturi = if self.has_venturi { frame.get(names.airspeed) / 80.0 } else { 0.0 };
            frame
                .show(names.suction, self.normal_suction * pump.max(standby).max(venturi).min(1.0));
            let driven = [
                frame.powers(
                    consumers[0],
                    frame.is_on(names.avionics) && !frame.has_failed(names.ahars_failure),
                ),
                frame.powers(consumers[1], !frame.has_failed(names.electric_failure)),
                frame.get(names.suction) >= LOW_SUCTION * self.normal_suction,
            ];
            for (gyro, is_driven) in gyros.iter().zip(driven) {
                frame.approach(gyro.spin, f64::from(is_driven), 1.0 / SECONDS_TO_SPIN_UP);
                frame.show(gyro.flag, frame.get(gyro.spin) < 0.5);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn a_horizon_on_vacuum_stands_still_after_its_pump_fails() {
        assert_steps("", State::Flying,
            "{ write = { 'rel_vacuum' = 6 } }, { until = { 'c/gyros/gyr_flag[4]' = 1, 'c2/annunciators/low_vacuum' = 1 } },
             { sim = { 'f/position/phi' = 30 } }, { frames = 1 },
             { expect = { 'c2/gauges/indicators/roll_vacuum_deg_pilot' = 0, 'c/gyros/phi_ind_elec_pilot_deg' = 30 } },
             { expect = { 'c2/gauges/indicators/roll_vacuum_deg_copilot' = 30 } }");
    }
}
