//! What a system reads and writes through, for one frame.
//!
//! A system changes a dataref only when its own result changes. So a value that a test or a script has
//! given stays until the stand-in has a reason to change it, and other systems go by it meanwhile.

use super::aliases::Aliases;
use super::names::{FAILURES, slots};
use crate::Registry;
use crate::dataref::Slot;
use crate::formats::acf::Specification;
use crate::sim::World;

/// What a failure's dataref holds once it has happened. From 1 to 5 it is only armed.
pub(crate) const FAILED: f64 = 6.0;
pub(super) const MOST_BUSES: usize = 6;

/// What the stand-in remembers of a slot.
#[derive(Debug, Clone, Copy, Default)]
struct SlotMemory {
    /// What a system last worked out for it.
    goal: Option<f64>,
    is_moving: bool,
    /// The stand-in made its latest change, rather than a hand, a command or a script.
    is_echo: bool,
    /// A system, a table or a command names it.
    is_known: bool,
    /// What a sum has that its dataref's type could not hold.
    remainder: f64,
}

/// What lasts from one frame to the next.
#[derive(Debug, Clone, Default)]
pub(super) struct Ledger {
    pub(super) aliases: Aliases,
    slots: Vec<SlotMemory>,
    /// A bit for each bus that has power.
    pub(super) live_buses: u8,
    /// The amps that consumers have drawn from each bus since the electrics last ran.
    pub(super) loads: [f64; MOST_BUSES],
}

pub(super) struct SystemFrame<'a> {
    pub(super) registry: &'a mut Registry,
    pub(super) ledger: &'a mut Ledger,
    /// In seconds.
    pub(super) elapsed: f64,
    /// A state is being entered: no time passes, but all that moves arrives.
    pub(super) is_settling: bool,
    /// A hand is on a control, and may be holding it against its spring.
    pub(super) is_gripped: bool,
}

/// Something that runs on electricity.
#[derive(Debug, Clone, Copy)]
pub(super) struct Consumer {
    /// A bit for each bus that can feed it. With none, any can.
    pub(super) buses: u8,
    amps: f64,
}

/// Overrides, flags and failures, of which any one is enough. Each has the value at which it counts.
#[derive(Debug, Clone, Default)]
pub(super) struct Condition(Vec<(Slot, f64)>);

impl Consumer {
    /// By its name in the `.acf`.
    pub(super) fn new(aircraft: &Specification, name: &str) -> Self {
        let read = |table| aircraft.size(&format!("acf/_esys_{table}/rel_{name}"), 0.0);
        Self { buses: read("bus_bit_add") as u8, amps: read("amperage") }
    }
}

impl Condition {
    /// `names` are parted by blanks.
    pub(super) fn new(world: &mut World, names: &str, number: usize) -> Self {
        let mut all = Vec::new();
        for name in names.split_whitespace() {
            for slot in slots(world, name, number) {
                let is_failure = world.scene.registry.parts(slot).0.starts_with(FAILURES);
                all.push((slot, if is_failure { FAILED } else { 1.0 }));
            }
        }
        Self(all)
    }

    pub(super) fn holds(&self, registry: &Registry) -> bool {
        self.0.iter().any(|&(slot, value)| registry.get(slot) == value)
    }
}

impl Ledger {
    #[inline]
    fn memory(&mut self, slot: Slot) -> &mut SlotMemory {
        if slot.index() >= self.slots.len() {
            self.slots.resize(slot.index() + 1, SlotMemory::default());
        }
        &mut self.slots[slot.index()]
    }

    pub(super) fn know(&mut self, slot: Slot) {
        self.memory(slot).is_known = true;
    }

    pub(super) fn knows(&self, slot: Slot) -> bool {
        self.slots.get(slot.index()).is_some_and(|memory| memory.is_known)
    }

    pub(super) fn is_echo(&self, slot: Slot) -> bool {
        self.slots.get(slot.index()).is_some_and(|memory| memory.is_echo)
    }

    /// Passes a change on to the slot's other names.
    pub(super) fn note_change(&mut self, registry: &mut Registry, slot: Slot, is_echo: bool) {
        self.memory(slot).is_echo = is_echo;
        self.aliases.spread(registry, slot);
        for index in 0..self.aliases.reached.len() {
            self.memory(self.aliases.reached[index]).is_echo = true;
        }
    }

    /// Passes on the changes that were no writes.
    pub(super) fn find_changes(&mut self, registry: &mut Registry) {
        self.aliases.update_partings(registry);
        let mut next = 0;
        while let Some((place, slot)) = self.aliases.next_change(registry, next) {
            self.note_change(registry, slot, false);
            next = place + 1;
        }
    }
}

impl SystemFrame<'_> {
    #[inline]
    pub(super) fn get(&self, slot: Slot) -> f64 {
        self.registry.get(slot)
    }

    #[inline]
    pub(super) fn is_on(&self, slot: Slot) -> bool {
        self.get(slot) > 0.0
    }

    #[inline]
    pub(super) fn has_failed(&self, failure: Slot) -> bool {
        self.get(failure) == FAILED
    }

    /// Changes a dataref now. This is for one that the system reads back, such as the fuel in a tank.
    pub(super) fn store(&mut self, slot: Slot, value: impl Into<f64>) {
        let value = value.into();
        if self.is_settling || self.get(slot) != value {
            self.put(slot, value);
        }
    }

    fn put(&mut self, slot: Slot, value: f64) {
        self.registry.supply_rounded(slot, value);
        self.ledger.note_change(self.registry, slot, true);
    }

    /// Adds to a dataref, down to 0. A change that is too small for a float is saved up.
    pub(super) fn accumulate(&mut self, slot: Slot, change: f64) {
        if change != 0.0 || self.is_settling {
            let sum = (self.get(slot) + self.ledger.memory(slot).remainder + change).max(0.0);
            self.put(slot, (sum as f32).into());
            self.ledger.memory(slot).remainder = sum - f64::from(sum as f32);
        }
    }

    /// Gives a dataref a system's result, and returns whether that is a new one.
    #[inline]
    pub(super) fn show(&mut self, slot: Slot, result: impl Into<f64>) -> bool {
        let result = result.into();
        let is_new = self.ledger.memory(slot).goal.replace(result) != Some(result);
        if is_new {
            self.put(slot, result);
        }
        is_new
    }

    /// Moves a dataref by `rate` each second, from a change of `goal` until it arrives. Returns whether
    /// it is still on its way.
    #[inline]
    pub(super) fn approach(&mut self, slot: Slot, goal: f64, rate: f64) -> bool {
        let value = self.get(slot);
        let memory = self.ledger.memory(slot);
        if memory.goal.replace(goal) == Some(goal) && !memory.is_moving {
            return false;
        }
        // Without the margin, rounding would make it arrive one frame late.
        let reach = rate * self.elapsed * (1.0 + 1e-4);
        let is_moving = !self.is_settling && rate.is_finite() && (goal - value).abs() > reach;
        memory.is_moving = is_moving;
        let step = (rate * self.elapsed).copysign(goal - value);
        self.put(slot, if is_moving { value + step } else { goal });
        is_moving
    }

    /// Whether an override has handed a dataref to a script. The system takes it back afterwards.
    pub(super) fn is_handed_over(&mut self, slot: Slot, by: Slot) -> bool {
        if self.is_on(by) {
            self.ledger.memory(slot).goal = None;
        }
        self.is_on(by)
    }

    /// Whether a consumer runs. If it does, it loads its first live bus.
    pub(super) fn powers(&mut self, consumer: Consumer, is_switched_on: bool) -> bool {
        let live =
            self.ledger.live_buses & if consumer.buses == 0 { u8::MAX } else { consumer.buses };
        if is_switched_on && live != 0 {
            self.ledger.loads[live.trailing_zeros() as usize] += consumer.amps;
        }
        is_switched_on && live != 0
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn a_given_value_stays_until_its_system_has_a_new_result_and_others_go_by_it() {
        assert_steps("", State::Parked,
            "{ write = { 'c2/switches/beacon_on' = 1 } }, { sim = { 'c2/electrical/bus_volts[0]' = 3 } }, { seconds = 1 },
             { expect = { 'c2/electrical/bus_volts[0]' = 3, 'f2/lights/beacon_brightness_ratio[0]' = 0 } },
             { press = 'sim/electrical/GPU_on' }, { frames = 1 },
             { expect = { 'c2/electrical/bus_volts[0]' = 28, 'f2/lights/beacon_brightness_ratio[0]' = 1 } }");
    }
}
