//! Which commands are held, and what the simulator's own commands do.

use std::collections::HashMap;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::Simulator;
use crate::Registry;
use crate::dataref::Slot;
use crate::plugin::{CommandWatch, Phase};
use crate::project::Specification;

/// What a command does to a dataref. `commands.toml` explains each.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Rule {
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
}

static RULES: LazyLock<IndexMap<String, Rule>> = LazyLock::new(|| {
    toml::from_str(include_str!("commands.toml")).expect("a test reads this table")
});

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
struct Match {
    rule: &'static Rule,
    direction: f64,
    /// What `#` stands for.
    number: u32,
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

    /// Fills the family's number into a dataref's name.
    fn name(self, dataref: &str) -> String {
        let seat = if self.number == 0 { "pilot" } else { "copilot" };
        let dataref = dataref.replace("#-1", &self.number.saturating_sub(1).to_string());
        dataref.replace("#seat", seat).replace('#', &self.number.to_string())
    }
}

#[derive(Debug, Default)]
pub(super) struct Commands {
    /// One for each command in the registry.
    watches: IndexMap<Slot, CommandWatch>,
    /// How many of the registry's slots have been looked at for commands.
    slots_seen: usize,
    matches: HashMap<Slot, Option<Match>>,
    flap_detents: f64,
}

impl Commands {
    pub(super) fn new(aircraft: &Specification) -> Self {
        let detents = aircraft.number("acf/_flap_detents");
        Self { flap_detents: detents.unwrap_or(3.0).max(1.0), ..Self::default() }
    }
}

impl Simulator {
    /// Whether the stand-in does anything for one of the simulator's commands.
    pub(crate) fn imitates(command: &str) -> bool {
        Match::of(command).is_some()
    }

    /// The phases that this frame owes to commands that are held, or were fired through the registry.
    pub(crate) fn due_phases(&mut self, registry: &Registry) -> Vec<(Slot, Phase)> {
        let Commands { watches, slots_seen, .. } = &mut self.commands;
        for slot in registry.slots_after(*slots_seen) {
            *slots_seen += 1;
            if registry.parts(slot).0.starts_with("CMND=") {
                watches.entry(slot).or_insert(CommandWatch::new(slot));
            }
        }
        let mut due = Vec::new();
        for (&slot, watch) in watches {
            due.extend(watch.phases(registry).map(|phase| (slot, phase)));
        }
        due
    }

    /// Begins or ends a command, for a caller that passes the phase to its handlers at once.
    /// Returns false for the end of a command that is not held, which nobody must hear of.
    pub(crate) fn fire(&mut self, registry: &mut Registry, command: Slot, phase: Phase) -> bool {
        let watch = self.commands.watches.entry(command).or_insert(CommandWatch::new(command));
        match phase {
            Phase::Begin => registry.begin_command(command),
            _ if !watch.was_held => return false,
            _ => registry.end_command(command),
        }
        watch.phases(registry).for_each(drop);
        true
    }

    /// The simulator's own action, in a frame of `elapsed` seconds.
    pub(crate) fn act(
        &mut self,
        registry: &mut Registry,
        command: Slot,
        phase: Phase,
        elapsed: f64,
    ) {
        let find = || Match::of(registry.parts(command).0.strip_prefix("CMND=")?);
        let Some(found) = *self.commands.matches.entry(command).or_insert_with(find) else {
            return;
        };
        let Match { rule, direction, .. } = found;
        let detents = self.commands.flap_detents;
        let mut change = |dataref: &str, new_value: &dyn Fn(f64) -> f64| {
            for slot in self.slots(registry, &found.name(dataref)) {
                self.store(registry, slot, new_value(registry.get(slot)));
            }
        };
        let wrapped = |value: f64, min: f64, max: f64| min + (value - min).rem_euclid(max - min);
        match (rule, phase) {
            (Rule::Hold(dataref, _, after), Phase::End) => change(dataref, &|_| *after),
            (Rule::Ramp(dataref, rate, min, max), Phase::Continue) => {
                change(dataref, &|old| (old + direction * rate * elapsed).clamp(*min, *max));
            }
            (_, Phase::Continue | Phase::End) | (Rule::Ramp(..), _) => {}
            (Rule::Switch(dataref), _) => {
                change(dataref, &|old| f64::from(direction > 0.0 || direction == 0.0 && old == 0.0))
            }
            (Rule::Set(dataref, value) | Rule::Hold(dataref, value, _), _) => {
                change(dataref, &|_| *value)
            }
            (Rule::Toggle(dataref, off, on), _) => {
                change(dataref, &|old| if old == *on { *off } else { *on })
            }
            (Rule::Step(dataref, step, min, max), _) => {
                change(dataref, &|old| (old + direction * step).clamp(*min, *max))
            }
            (Rule::Wrap(dataref, step, min, max), _) => {
                change(dataref, &|old| wrapped(old + direction * step, *min, *max))
            }
            (Rule::Digits(dataref, step, end, modulus), _) => {
                change(dataref, &|old| {
                    old - old % modulus + wrapped(old % modulus + direction * step, 0.0, *end)
                });
            }
            (Rule::Detent(dataref), _) => change(dataref, &|old| {
                (((old * detents).round() - direction) / detents).clamp(0.0, 1.0)
            }),
            (Rule::Swap(first, second), _) => {
                let slots =
                    [first, second].map(|dataref| self.slots(registry, &found.name(dataref))[0]);
                let [first, second] = slots.map(|slot| registry.get(slot));
                self.store(registry, slots[0], second);
                self.store(registry, slots[1], first);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::XPlane;

    #[test]
    #[ignore = "needs X-Plane's lists in ../shared"]
    fn each_rule_has_a_command_of_the_simulator_and_changes_a_dataref_of_the_simulator() {
        let xplane = XPlane::open("../shared/xplane".as_ref()).unwrap();
        let commands: Vec<_> =
            xplane.commands.as_ref().unwrap().iter().map(|(name, _)| name.to_owned()).collect();
        let matches: Vec<_> = commands.iter().filter_map(|name| Match::of(name)).collect();
        for (name, rule) in RULES.iter() {
            assert!(matches.iter().any(|found| std::ptr::eq(found.rule, rule)), "{name}");
        }
        let (mut simulator, mut registry) =
            (Simulator::new(xplane.into(), &Specification::default()), Registry::new());
        for name in &commands {
            let command = registry.command(name);
            for phase in [Phase::Begin, Phase::Continue, Phase::End] {
                simulator.act(&mut registry, command, phase, 0.1);
            }
        }
        let is_unknown =
            |name: &String| !name.starts_with("CMND=") && simulator.xplane.type_of(name).is_none();
        assert_eq!(registry.names().filter(is_unknown).collect::<Vec<_>>(), [""; 0]);
    }
}
