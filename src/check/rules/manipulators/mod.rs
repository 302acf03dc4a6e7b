//! Rules about what can be clicked in a cockpit.

mod bad_detents;
mod incomplete_manipulator;
mod manipulator_outside_cockpit;
mod stray_modifier;
mod undeclared_region;
mod unused_manipulator;

use super::*;

pub(super) static RULES: &[&Rule] = &[
    &incomplete_manipulator::RULE,
    &unused_manipulator::RULE,
    &stray_modifier::RULE,
    &bad_detents::RULE,
    &manipulator_outside_cockpit::RULE,
    &undeclared_region::RULE,
];
