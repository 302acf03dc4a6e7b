//! Compressed air, which starts most jet engines.
//!
//! The APU and the ground feed the centre duct, and each engine the duct of its side. The isolation
//! valves join the side ducts to the centre.

use super::{AircraftSystem, engine_count, engine_side};
use crate::formats::acf::Specification;
use crate::sim::World;
use crate::sim::simulator::frame::SystemFrame;
use crate::sim::simulator::names::datarefs;

datarefs! {
    struct BleedNames {
        apu_valve: "cockpit2/bleedair/actuators/apu_bleed",
        apu_percent: "cockpit2/electrical/APU_N1_percent",
        apu_failure: "rel_APU_press",
        ground_valve: "cockpit2/bleedair/actuators/gpu_bleed",
        /// The older control: 0 is off, 1 the left engines, 2 both, 3 the right, 4 the APU and 5 any.
        mode: "cockpit2/pressurization/actuators/bleed_air_mode",
        left_isolation: "cockpit2/bleedair/actuators/isol_valve_left",
        right_isolation: "cockpit2/bleedair/actuators/isol_valve_right",
        left: "cockpit2/bleedair/indicators/bleed_available_left",
        centre: "cockpit2/bleedair/indicators/bleed_available_center",
        right: "cockpit2/bleedair/indicators/bleed_available_right",
        is_overridden: "override_pressurization",
    }
}

datarefs! {
    struct EngineBleedNames {
        valve: "cockpit2/bleedair/actuators/engine_bleed_sov[#]",
        is_running: "flightmodel/engine/ENGN_running[#]",
        percent: "flightmodel/engine/ENGN_N2_[#]",
    }
}

#[derive(Debug, Clone)]
pub(super) struct BleedAir {
    names: BleedNames,
    /// Each with its duct, counted from the left.
    engines: Vec<(EngineBleedNames, usize)>,
}

impl BleedAir {
    pub(super) fn new(world: &mut World, aircraft: &Specification) -> Self {
        let engine = |number| {
            (EngineBleedNames::bind(world, number), (engine_side(aircraft, number) + 1.0) as usize)
        };
        Self {
            engines: (0..engine_count(aircraft)).map(engine).collect(),
            names: BleedNames::bind(world, 0),
        }
    }
}

impl AircraftSystem for BleedAir {
    fn update(&mut self, frame: &mut SystemFrame<'_>) {
        let names = &self.names;
        let mode = frame.get(self.names.mode) as usize;
        let has_apu = frame.get(names.apu_percent) >= 99.0 && !frame.has_failed(names.apu_failure);
        let mut ducts = [false; 3];
        ducts[1] = frame.is_on(names.ground_valve)
            || has_apu && (frame.is_on(names.apu_valve) || mode >= 4);
        for (engine, duct) in &self.engines {
            let is_open = frame.is_on(engine.valve) || [2, 5, duct + 1].contains(&mode);
            ducts[*duct] |=
                is_open && frame.is_on(engine.is_running) && frame.get(engine.percent) >= 50.0;
        }
        let joined = [frame.is_on(names.left_isolation), true, frame.is_on(names.right_isolation)];
        let has_shared_air = (0..3).any(|duct| ducts[duct] && joined[duct]);
        for (duct, slot) in [names.left, names.centre, names.right].into_iter().enumerate() {
            if !frame.is_handed_over(slot, names.is_overridden) {
                frame.show(slot, ducts[duct] || joined[duct] && has_shared_air);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn a_jet_starts_on_air_that_an_open_valve_lets_through() {
        assert_steps("acf/_num_engn 2; _engn/0/_type JET_2SPOOL; acf/_starter_is_air_driven 1", State::Parked,
            "{ press = 'sim/bleed_air/isolation_left_shut' }, { press = 'sim/bleed_air/gpu_on' },
             { begin = 'sim/starters/engage_starter_1' }, { seconds = 5 }, { expect = { 'f/engine/ENGN_N2_[0]' = 0 } },
             { press = 'sim/bleed_air/isolation_left_open' }, { until = { 'f/engine/ENGN_N2_[0]' = 20 }, timeout = 15 },
             { press = 'sim/engines/mixture_max' }, { seconds = 5 }, { expect = { 'f/engine/ENGN_running[0]' = 0 } },
             { press = 'sim/igniters/igniter_contin_on_1' }, { seconds = 1 },
             { end = 'sim/starters/engage_starter_1' }, { press = 'sim/igniters/igniter_contin_off_1' }, { seconds = 30 },
             { expect = { 'f/engine/ENGN_N2_[0]' = 60, 'f/engine/ENGN_N1_[0]' = { min = 15, max = 30 }, 'f/engine/ENGN_running[0]' = 1 } }");
    }
}
