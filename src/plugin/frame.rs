//! What a plugin sees of one frame.

use crate::Registry;
use crate::dataref::{Dataref, Slot};

/// A dataref that a plugin reads, from [`Setup::input`](super::Setup::input). The default reads 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Input(pub(super) Slot);

/// A command that a plugin handles, from [`Setup::command`](super::Setup::command).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Command(pub(super) Slot);

/// Where a press of a command has got to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// The first frame in which it is held.
    Begin,
    /// Each later frame in which it is held.
    Continue,
    /// The first frame in which it is not.
    End,
}

impl Phase {
    /// Steps `was_held` on to the next frame.
    pub(crate) fn next(was_held: &mut bool, is_held: bool) -> Option<Self> {
        match (std::mem::replace(was_held, is_held), is_held) {
            (false, true) => Some(Self::Begin),
            (true, true) => Some(Self::Continue),
            (true, false) => Some(Self::End),
            (false, false) => None,
        }
    }
}

/// The clock and the datarefs, as one plugin may use them.
#[derive(Debug)]
pub struct Frame<'a> {
    pub(super) registry: &'a mut Registry,
    pub(super) time: f64,
    pub(super) elapsed: f64,
}

impl Frame<'_> {
    /// The host's time, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Seconds since the last frame. It is 0 in the first, and never negative.
    pub fn elapsed(&self) -> f64 {
        self.elapsed
    }

    /// The value that an input has in this frame.
    pub fn get(&self, input: Input) -> f64 {
        self.registry.get(input.0)
    }

    /// Stores a scalar, or element 0 of an array.
    pub fn store(&mut self, dataref: Dataref, value: f64) {
        self.registry.store(dataref, value);
    }

    /// Stores the elements from `first` on.
    pub fn store_array(&mut self, dataref: Dataref, first: usize, values: &[f64]) {
        self.registry.store_array(dataref, first, values);
    }

    /// Replaces the content of a dataref of bytes.
    pub fn store_bytes(&mut self, dataref: Dataref, bytes: &[u8]) {
        self.registry.store_bytes(dataref, bytes);
    }
}
