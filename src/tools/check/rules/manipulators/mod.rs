//! Rules about what can be clicked in a cockpit.

mod bad_detents;
mod incomplete_manipulator;
mod manipulator_outside_cockpit;
mod merged_manipulators;
mod mismatched_button;
mod one_way_knob;
mod shared_command;
mod stray_modifier;
mod undeclared_region;
mod unmatched_vr_block;
mod unused_manipulator;

use super::*;

pub(super) static RULES: &[&Rule] = &[
    &incomplete_manipulator::RULE,
    &unused_manipulator::RULE,
    &stray_modifier::RULE,
    &bad_detents::RULE,
    &manipulator_outside_cockpit::RULE,
    &undeclared_region::RULE,
    &merged_manipulators::RULE,
    &mismatched_button::RULE,
    &one_way_knob::RULE,
    &shared_command::RULE,
    &unmatched_vr_block::RULE,
];

/// The words and numbers of a tooltip or a name, in lower case. `beaconOn_2` has three.
fn words(text: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut previous = ' ';
    for letter in text.chars() {
        let continues = previous.is_alphanumeric()
            && previous.is_numeric() == letter.is_numeric()
            && !(previous.is_lowercase() && letter.is_uppercase());
        if letter.is_alphanumeric() && !continues {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
        previous = letter;
    }
    words
}
