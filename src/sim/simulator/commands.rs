//! What the simulator's own commands do.

use std::collections::HashSet;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::names::{self, FAILURES, expanded, full_name, numbered, slot, slots};
use super::systems::next_channel;
use crate::Registry;
use crate::dataref::{Slot, split_index};
use crate::sim::World;
use crate::sim::plugin::Phase;

/// What a command does to a dataref. `commands.toml` explains each.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum CommandRule {
    Switch(String),
    Set(String, f64),
    Toggle(String, f64, f64),
    Hold(String, f64, f64),
    Step(String, f64, f64, f64),
    Wrap(String, f64, f64, f64),
    Digits(String, f64, f64, f64),
    Ramp(String, f64, f64, f64),
    Detent(String),
    Swap(String, String),
    Copy(String, String),
    Spring(String, f64, String),
    Bit(String, u8),
    Mode(String, f64, String),
    Channel(String, f64),
    Keypad(String),
    Stopwatch(String, String),
    Special(SpecialAction),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SpecialAction {
    Repair,
    ClearKeypad,
    ShiftTime(f64),
}

impl CommandRule {
    /// What it changes.
    fn datarefs(&self) -> [&str; 2] {
        match self {
            Self::Switch(name)
            | Self::Set(name, _)
            | Self::Toggle(name, ..)
            | Self::Hold(name, ..)
            | Self::Step(name, ..)
            | Self::Wrap(name, ..)
            | Self::Digits(name, ..)
            | Self::Ramp(name, ..)
            | Self::Detent(name)
            | Self::Spring(name, ..)
            | Self::Bit(name, _)
            | Self::Copy(name, _)
            | Self::Channel(name, _)
            | Self::Keypad(name) => [name, ""],
            Self::Swap(first, second)
            | Self::Mode(first, _, second)
            | Self::Stopwatch(first, second) => [first, second],
            Self::Special(_) => ["", ""],
        }
    }
}

static RULES: LazyLock<IndexMap<String, CommandRule>> =
    LazyLock::new(|| names::table(include_str!("commands.toml")));

/// What `*` stands for in the table, each with its direction: on or up, off or down, or a toggle.
const DIRECTIONS: [(&str, f64); 11] = [
    ("on", 1.0),
    ("open", 1.0),
    ("up", 1.0),
    ("right", 1.0),
    ("off", -1.0),
    ("close", -1.0),
    ("down", -1.0),
    ("dn", -1.0),
    ("left", -1.0),
    ("toggle", 0.0),
    ("tog", 0.0),
];

/// A rule, as it applies to one command.
#[derive(Debug, Clone, Copy)]
pub(super) struct Match {
    rule: &'static CommandRule,
    direction: f64,
    /// What `#` stands for.
    number: usize,
}

impl Match {
    fn of(command: &str) -> Option<Self> {
        let command = command.strip_prefix("sim/")?;
        // The first number after the group's name, if there is one, may be that of a family.
        let name_start = command.find('/')?;
        let digits = command[name_start..]
            .split(|letter: char| !letter.is_ascii_digit())
            .find(|digits| !digits.is_empty());
        let family = digits
            .and_then(|digits| Some((command.replacen(digits, "#", 1), digits.parse().ok()?)));
        for (name, number) in [(command.to_owned(), 0)].into_iter().chain(family) {
            if let Some(rule) = RULES.get(&name) {
                return Some(Self { rule, direction: 0.0, number });
            }
            for (word, direction) in DIRECTIONS {
                for (start, _) in name.match_indices(word) {
                    if let Some(rule) =
                        RULES.get(&format!("{}*{}", &name[..start], &name[start + word.len()..]))
                    {
                        return Some(Self { rule, direction, number });
                    }
                }
            }
        }
        None
    }
}

/// Whether the stand-in does anything for one of the simulator's commands.
pub(crate) fn imitates(command: &str) -> bool {
    Match::of(command).is_some()
}

/// Whether one of those commands sets a dataref, or an element of it.
pub(crate) fn operates(dataref: &str) -> bool {
    static OPERATED: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let patterns = RULES.values().flat_map(CommandRule::datarefs).flat_map(expanded);
        let bases = patterns.map(|name| full_name(name.split('[').next().unwrap_or_default()));
        bases.flat_map(|base| [0, 1, 2].map(|number| numbered(&base, number))).collect()
    });
    OPERATED.contains(split_index(dataref).0)
}

/// The simulator's own action, in the middle of a command's chain.
pub(in crate::sim) fn act(world: &mut World, command: Slot, phase: Phase) {
    let find = || Match::of(world.scene.registry.parts(command).0.strip_prefix("CMND=")?);
    let Some(found) = *world.simulator.matches.entry(command).or_insert_with(find) else { return };
    match (found.rule, phase) {
        (CommandRule::Hold(dataref, _, after), Phase::End) => {
            found.change(world, dataref, |_| *after)
        }
        (CommandRule::Spring(dataref, _, rest), Phase::End) => {
            for (slot, rest) in slots(world, dataref, found.number).into_iter().zip(slots(
                world,
                rest,
                found.number,
            )) {
                world.store(slot, world.scene.registry.get(rest));
            }
        }
        (CommandRule::Ramp(dataref, rate, min, max), Phase::Continue) => {
            let step = found.sign() * rate * world.elapsed;
            found.change(world, dataref, |old| (old + step).clamp(*min, *max));
        }
        (_, Phase::Begin) => found.begin(world),
        _ => {}
    }
}

fn wrapped(value: f64, min: f64, max: f64) -> f64 {
    min + (value - min).rem_euclid(max - min)
}

impl Match {
    /// A command whose name gives no direction goes up.
    fn sign(self) -> f64 {
        self.direction.signum()
    }

    fn change(self, world: &mut World, dataref: &str, new_value: impl Fn(f64) -> f64) {
        let slots = slots(world, dataref, self.number);
        let values =
            Vec::from_iter(slots.iter().map(|&slot| new_value(world.scene.registry.get(slot))));
        for (slot, value) in slots.into_iter().zip(values) {
            world.store(slot, value);
        }
    }

    fn read(self, world: &mut World, dataref: &str) -> f64 {
        let slot = slot(world, dataref, self.number);
        world.scene.registry.get(slot)
    }

    fn begin(self, world: &mut World) {
        let direction = self.direction;
        let sign = self.sign();
        match self.rule {
            CommandRule::Switch(dataref) => {
                self.change(world, dataref, |old| {
                    f64::from(direction > 0.0 || direction == 0.0 && old == 0.0)
                });
            }
            CommandRule::Set(dataref, value)
            | CommandRule::Hold(dataref, value, _)
            | CommandRule::Spring(dataref, value, _) => {
                self.change(world, dataref, |_| *value);
            }
            CommandRule::Toggle(dataref, off, on) => {
                self.change(world, dataref, |old| if old == *on { *off } else { *on })
            }
            CommandRule::Bit(dataref, bit) => {
                self.change(world, dataref, |old| {
                    (old as u8 & !bit | if direction > 0.0 { *bit } else { 0 }).into()
                });
            }
            CommandRule::Mode(dataref, on, others) => {
                let was_on = self.read(world, dataref) == *on;
                self.change(world, others, |_| 0.0);
                self.change(world, dataref, |_| if was_on { 0.0 } else { *on });
            }
            CommandRule::Step(dataref, step, min, max) => {
                self.change(world, dataref, |old| (old + sign * step).clamp(*min, *max))
            }
            CommandRule::Wrap(dataref, step, min, max) => {
                self.change(world, dataref, |old| wrapped(old + sign * step, *min, *max))
            }
            CommandRule::Digits(dataref, step, end, modulus) => {
                self.change(world, dataref, |old| {
                    old - old % modulus + wrapped(old % modulus + sign * step, 0.0, *end)
                })
            }
            CommandRule::Channel(dataref, step) => {
                self.change(world, dataref, |old| next_channel(old, sign * step))
            }
            CommandRule::Detent(dataref) => {
                let detents =
                    world.scene.specification.number("acf/_flap_detents").unwrap_or(3.0).max(1.0);
                self.change(world, dataref, |old| {
                    (((old * detents).round() - direction) / detents).clamp(0.0, 1.0)
                });
            }
            CommandRule::Swap(first, second) => {
                let values = [first, second].map(|dataref| self.read(world, dataref));
                self.change(world, first, |_| values[1]);
                self.change(world, second, |_| values[0]);
            }
            CommandRule::Copy(dataref, source) => {
                let value = self.read(world, source);
                self.change(world, dataref, |_| value);
            }
            CommandRule::Keypad(dataref) => {
                let place = 10_f64.powi(3 - world.simulator.digits_keyed);
                world.simulator.digits_keyed = (world.simulator.digits_keyed + 1) % 4;
                self.change(world, dataref, |old| {
                    old + (self.number as f64 - (old / place).floor() % 10.0) * place
                });
            }
            CommandRule::Stopwatch(is_running, time) => {
                match [is_running, time].map(|dataref| self.read(world, dataref) > 0.0) {
                    [false, true] => self.change(world, time, |_| 0.0),
                    [was_running, _] => self.change(world, is_running, |_| f64::from(!was_running)),
                }
            }
            CommandRule::Special(SpecialAction::ClearKeypad) => world.simulator.digits_keyed = 0,
            CommandRule::Special(SpecialAction::ShiftTime(seconds)) => {
                world.simulator.time_shift += sign * seconds
            }
            CommandRule::Special(SpecialAction::Repair) => {
                for failure in failures(&world.scene.registry) {
                    world.store(failure, 0.0);
                }
            }
            CommandRule::Ramp(..) => {}
        }
    }
}

/// Those that the stand-in, a script or anybody else has named.
pub(crate) fn failures(registry: &Registry) -> Vec<Slot> {
    registry.slots_after(0).filter(|&slot| registry.parts(slot).0.starts_with(FAILURES)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::State;
    use crate::sim::fixture::{sized, with_real_lists};

    #[test]
    #[ignore = "needs X-Plane's lists in ../shared"]
    fn each_rule_has_a_command_of_the_simulator_and_each_name_is_the_simulators() {
        let largest = "acf/_num_engn 8; acf/_num_buses 6; acf/_num_batteries 8; acf/_m_fuel_max_tot 9; \
                       acf/_tank_rat/8 1; acf/_hyd_engn_pump_0123/7 1; acf/_hyd_ele_pump_0123/2 1; acf/_hyd_gear 7";
        let mut playback = with_real_lists(sized(largest), State::Parked);
        let lists = playback.lists().unwrap();
        let commands = lists.xplane.commands.as_ref().unwrap().iter().map(|(name, _)| name);
        let commands = Vec::from_iter(commands);
        let matches: Vec<_> = commands.iter().filter_map(|name| Match::of(name)).collect();
        for (name, rule) in RULES.iter() {
            assert!(matches.iter().any(|found| std::ptr::eq(found.rule, rule)), "{name}");
        }
        for name in commands {
            playback.begin_command(name);
            playback.next_frame().unwrap();
            playback.end_command(name);
        }
        let datarefs = lists.xplane.datarefs.as_ref().unwrap();
        let names = playback.scene().registry().names().filter(|name| name.starts_with("sim/"));
        let unknown = Vec::from_iter(names.filter(|name| datarefs.resolve(name).is_none()));
        assert_eq!(unknown, [""; 0]);
    }
}
