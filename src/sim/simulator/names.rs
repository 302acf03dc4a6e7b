//! The short way in which the stand-in's tables and systems write the simulator's names.
//!
//! A name lacks its `sim/`, and a failure or an override lacks its whole folder. `[*]` is every
//! element. Braces expand as in a shell, and [`numbered`] explains `#`.

use serde::de::DeserializeOwned;

use crate::dataref::Slot;
use crate::sim::World;

pub(crate) const FAILURES: &str = "sim/operation/failures/rel_";

/// Declares a struct of slots, each with its name, and `bind`, which finds them for one `#`.
macro_rules! datarefs {
    (struct $group:ident { $($(#[$doc:meta])* $field:ident: $name:literal,)* }) => {
        #[derive(Debug, Clone)]
        struct $group { $($(#[$doc])* $field: crate::dataref::Slot,)* }

        impl $group {
            fn bind(world: &mut crate::sim::World, number: usize) -> Self {
                Self { $($field: crate::sim::simulator::names::slot(world, $name, number),)* }
            }
        }
    };
}
pub(super) use datarefs;

/// Fills the number of an engine, a bus or a seat into a name. `#` is the number, and `#-1` and `#+1`
/// are its neighbours. For 0, 1 and 2, `#seat` is pilot, copilot and stby, and `#2` is nothing, 2 and 3.
/// `#leg` counts the legs of the gear as their failures do: 1 to 5, and then `_6`.
pub(super) fn numbered(name: &str, number: usize) -> String {
    let Some((start, rest)) = name.split_once('#') else { return name.into() };
    let next = (number + 1).to_string();
    let (word, mark) = match rest.as_bytes() {
        [b'-', b'1', ..] => (number.saturating_sub(1).to_string(), "-1"),
        [b'+', b'1', ..] => (next, "+1"),
        [b'2', ..] => (if number == 0 { String::new() } else { next }, "2"),
        [b'l', ..] => (if number < 5 { next } else { format!("_{next}") }, "leg"),
        [b's', ..] => (["pilot", "copilot", "stby"][number.min(2)].into(), "seat"),
        _ => (number.to_string(), ""),
    };
    [start, &word, &numbered(&rest[mark.len()..], number)].concat()
}

/// A brace that a blank follows is TOML's own.
pub(super) fn expanded(pattern: &str) -> Vec<String> {
    let mut braces = pattern.match_indices('{').map(|(start, _)| pattern.split_at(start));
    let Some((start, rest)) = braces.find(|(_, rest)| !rest.starts_with("{ ")) else {
        return vec![pattern.into()];
    };
    let (choices, end) = rest[1..].split_once('}').unwrap_or_default();
    choices.split(',').flat_map(|choice| expanded(&format!("{start}{choice}{end}"))).collect()
}

/// Reads one of our TOML files. A row whose key has braces stands for one row for each expansion. Its
/// value has no braces, or expands to as many values.
pub(super) fn table<T: DeserializeOwned>(text: &str) -> T {
    let mut rows = String::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        match line.split_once(" = ") {
            Some((key, value)) if key.contains('{') => {
                let keys = expanded(key);
                let values = expanded(value);
                assert!(values.len() == 1 || values.len() == keys.len(), "{line}");
                for (key, value) in keys.iter().zip(values.iter().cycle()) {
                    rows += &format!("{key} = {value}\n");
                }
            }
            _ => rows += &format!("{line}\n"),
        }
    }
    toml::from_str(&rows).expect("a test reads this table")
}

pub(super) fn full_name(name: &str) -> String {
    if let Some(command) = name.strip_prefix("CMND=") {
        format!("CMND=sim/{command}")
    } else if let Some(failure) = name.strip_prefix("rel_") {
        format!("{FAILURES}{failure}")
    } else if name.starts_with("override_") {
        format!("sim/operation/override/{name}")
    } else {
        ["sim/", name].concat()
    }
}

pub(super) fn slots(world: &mut World, pattern: &str, number: usize) -> Vec<Slot> {
    let mut slots = Vec::new();
    for name in expanded(&numbered(pattern, number)) {
        slots.append(&mut world.slots(&full_name(&name)));
    }
    for &slot in &slots {
        world.simulator.ledger.know(slot);
    }
    slots
}

pub(super) fn slot(world: &mut World, name: &str, number: usize) -> Slot {
    slots(world, name, number)[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_braces_are_filled_in() {
        assert_eq!(numbered("a#/b#2_#seat[#+1]", 0), "a0/b_pilot[1]");
        assert_eq!(numbered("b#2_#seat[#-1]", 1), "b2_copilot[0]");
        assert_eq!(
            expanded("{ a = {x,y}{,2} }"),
            ["x", "x2", "y", "y2"].map(|a| format!("{{ a = {a} }}"))
        );
    }
}
