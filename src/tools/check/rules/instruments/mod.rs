//! Rules about the instruments on an `.acf`'s panels.

mod bad_instrument;
mod instrument_keys;
mod instrument_never_shown;
mod missing_instrument_picture;

use super::*;

pub(super) static RULES: &[&Rule] = &[
    &bad_instrument::RULE,
    &missing_instrument_picture::RULE,
    &instrument_keys::RULE,
    &instrument_never_shown::RULE,
];
