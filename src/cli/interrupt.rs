//! Ctrl-C, for commands that must end in order.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Failure;

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C only asks the command to end, and a second ends the process.
pub(super) fn catch() -> Result<(), Failure> {
    let handler = || {
        if HAS_COME.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    match ctrlc::set_handler(handler) {
        Ok(()) | Err(ctrlc::Error::MultipleHandlers) => Ok(()),
        Err(error) => Err(Failure::Usage(error.to_string())),
    }
}

pub(super) fn has_come() -> bool {
    HAS_COME.load(Ordering::Relaxed)
}
