//! An engine's key, starter, magnetos and igniters.

use super::{count, engine_side};
use crate::dataref::Slot;
use crate::formats::acf::Specification;
use crate::sim::World;
use crate::sim::simulator::aliases::Conversion;
use crate::sim::simulator::frame::{Consumer, SystemFrame};
use crate::sim::simulator::names::{datarefs, numbered, slot};

datarefs! {
    struct StarterNames {
        /// The magnetos, or [`START`].
        key: "cockpit2/engine/actuators/ignition_key[#]",
        /// 0 is off, 1 left, 2 right and 3 both.
        magnetos: "cockpit2/engine/actuators/ignition_on[#]",
        command: "CMND=starters/engage_starter_#+1",
        command_for_all: "CMND=engines/engage_starters",
        is_hit: "cockpit2/engine/actuators/starter_hit[#]",
        seconds: "cockpit/engine/starter_duration[#]",
        is_running: "flightmodel2/engines/starter_is_running[#]",
        is_making_torque: "flightmodel2/engines/starter_making_torque[#]",
        mixture: "cockpit2/engine/actuators/mixture_ratio[#]",
        igniter: "cockpit2/engine/actuators/igniter_on[#]",
        auto_ignition: "cockpit2/engine/actuators/auto_ignite_on[#]",
        /// -1 is crank, 0 normal and 1 start.
        mode: "cockpit2/engine/actuators/eng_mode_selector",
        is_sparking: "cockpit2/engine/indicators/igniter_sparking[#]",
        is_engine_running: "flightmodel/engine/ENGN_running[#]",
        failure: "rel_startr#",
        igniter_failure: "rel_ignitr#",
        left_magneto_failure: "rel_magLFT#",
        right_magneto_failure: "rel_magRGT#",
    }
}

const BOTH: f64 = 3.0;
const START: f64 = 4.0;

#[derive(Debug, Clone)]
enum StarterDrive {
    Electric(Consumer),
    /// With the pressure in its duct.
    Air(Slot),
    /// An aircraft without a battery is swung by hand.
    Hand,
}

#[derive(Debug, Clone)]
pub(super) struct Starter {
    names: StarterNames,
    drive: StarterDrive,
    igniter: Consumer,
    opens_fuel: bool,
    turns_magnetos_on: bool,
    fires_igniter: bool,
}

impl Starter {
    pub(super) fn new(world: &mut World, aircraft: &Specification, number: usize) -> Self {
        let names = StarterNames::bind(world, number);
        let to_magnetos =
            Conversion::With(|key, magnetos| if key == START { magnetos } else { key });
        let to_key = Conversion::With(|magnetos, key| if key == START { key } else { magnetos });
        world.simulator.ledger.aliases.join(names.key, names.magnetos, [to_magnetos, to_key]);
        world.store(names.magnetos, world.scene.registry.get(names.magnetos));

        let has = |flag: &str| aircraft.size(&format!("acf/_starter_{flag}"), 0.0) > 0.0;
        let drive = if has("is_air_driven") {
            let duct = ["left", "center", "right"][(engine_side(aircraft, number) + 1.0) as usize];
            StarterDrive::Air(slot(
                world,
                &format!("cockpit2/bleedair/indicators/bleed_available_{duct}"),
                0,
            ))
        } else if count(aircraft, "batteries", 1, 8) == 0 {
            StarterDrive::Hand
        } else {
            StarterDrive::Electric(Consumer::new(aircraft, &numbered("startr#", number)))
        };
        Self {
            names,
            drive,
            igniter: Consumer::new(aircraft, &numbered("ignitr#", number)),
            opens_fuel: has("engages_fuel"),
            turns_magnetos_on: has("engages_ignition"),
            fires_igniter: has("engages_igniter_on") || has("engages_igniter_arm"),
        }
    }

    /// Returns whether it turns the engine, which it can only while that `is_slow`.
    pub(super) fn crank(&self, frame: &mut SystemFrame<'_>, is_slow: bool) -> bool {
        let names = &self.names;
        let is_hit = frame.get(names.key) == START;
        let is_commanded = frame.is_on(names.command) || frame.is_on(names.command_for_all);
        if frame.show(names.is_hit, is_hit) && is_hit {
            // A key passes BOTH on its way to START, but a command is only a button.
            if self.turns_magnetos_on || !is_commanded {
                frame.store(names.magnetos, BOTH);
            }
            if self.opens_fuel {
                frame.store(names.mixture, 1.0);
            }
        }
        if is_hit && !is_commanded && !frame.is_gripped {
            frame.store(names.key, BOTH);
        }
        frame.show(
            names.seconds,
            if is_hit { frame.get(names.seconds) + frame.elapsed } else { 0.0 },
        );
        let is_engaged = is_hit && !frame.has_failed(names.failure);
        let is_running = match self.drive {
            StarterDrive::Electric(motor) => frame.powers(motor, is_engaged),
            StarterDrive::Air(pressure) => is_engaged && frame.get(pressure) > 0.5,
            StarterDrive::Hand => is_engaged,
        };
        frame.show(names.is_running, is_running);
        frame.show(names.is_making_torque, is_running && is_slow);
        is_running
    }

    pub(super) fn has_live_magneto(&self, frame: &SystemFrame<'_>) -> bool {
        let names = &self.names;
        let switches = frame.get(self.names.magnetos) as u8;
        switches & 1 != 0 && !frame.has_failed(names.left_magneto_failure)
            || switches & 2 != 0 && !frame.has_failed(names.right_magneto_failure)
    }

    /// Returns whether a turbine's igniter sparks.
    pub(super) fn ignite(&self, frame: &mut SystemFrame<'_>) -> bool {
        let names = &self.names;
        let mode = frame.get(self.names.mode);
        let is_armed = self.fires_igniter || mode == 1.0 || frame.is_on(names.magnetos);
        let is_relighting =
            frame.is_on(names.auto_ignition) && !frame.is_on(names.is_engine_running);
        let is_wanted =
            frame.is_on(names.igniter) || is_relighting || is_armed && frame.is_on(names.is_hit);
        let is_on = is_wanted && mode != -1.0 && !frame.has_failed(names.igniter_failure);
        let is_sparking = frame.powers(self.igniter, is_on);
        frame.show(names.is_sparking, is_sparking);
        is_sparking
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn a_piston_needs_a_live_magneto_and_the_command_turns_none_on() {
        assert_steps("", State::Parked,
            "{ press = 'sim/engines/mixture_max' }, { write = { 'rel_magLFT0' = 6 } },
             { press = 'sim/starters/engage_starter_1', hold = 3, while_held = { 'c2/engine/actuators/ignition_key' = 4, 'c/engine/ignition_on' = 0 } },
             { press = 'sim/magnetos/magnetos_left_on_1' }, { press = 'sim/starters/engage_starter_1', hold = 3 },
             { expect = { 'f/engine/ENGN_running[0]' = 0, 'c2/engine/actuators/ignition_key' = 1 } },
             { press = 'sim/magnetos/magnetos_right_on_1' }, { press = 'sim/starters/engage_starter_1', hold = 3 },
             { expect = { 'f/engine/ENGN_running[0]' = 1 } }");
    }

    #[test]
    fn a_key_that_is_written_springs_back_to_both() {
        assert_steps("", State::Parked,
            "{ write = { 'c2/engine/actuators/ignition_key' = 4 } }, { frames = 1 },
             { expect = { 'c2/engine/actuators/starter_hit' = 1, 'c2/engine/actuators/ignition_key' = 3, 'c/engine/ignition_on' = 3 } },
             { frames = 1 }, { expect = { 'c2/engine/actuators/starter_hit' = 0 } }");
    }
}
