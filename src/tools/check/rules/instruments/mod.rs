//! Rules about the instruments on an `.acf`'s panels.

mod instrument_keys;
mod instrument_never_shown;
mod missing_instrument_picture;

use super::*;

pub(super) static RULES: &[&Rule] =
    &[&missing_instrument_picture::RULE, &instrument_keys::RULE, &instrument_never_shown::RULE];
