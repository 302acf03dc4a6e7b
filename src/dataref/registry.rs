//! Names resolved to slots, and the value that each slot has now.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::NameParts;
use super::publish::Publications;

/// Every dataref and command by name, with its present value.
///
/// A name is resolved once, to a [`Slot`]; after that, reading and writing are array accesses.
/// A name need not be published to have a slot. It reads 0 until somebody supplies it, so objects
/// and plugins can be loaded in any order.
///
/// ```
/// use objanim::Registry;
/// use objanim::dataref::{Access, Type};
///
/// let mut registry = Registry::new();
/// let door = registry.slot("acme/doors[1]");
/// assert_eq!(registry.get(door), 0.0);
///
/// let acme = registry.claim("Acme doors", "acme")?;
/// let doors = registry.publish(acme, "acme/doors", Type::FloatArray(2), Access::ReadOnly)?;
/// registry.store_array(doors, 0, &[0.25, 0.5]);
/// assert_eq!(registry.get(door), 0.5);
///
/// registry.set(door, 1.0); // The host outranks the owner.
/// assert_eq!(registry.get(door), 1.0);
/// # Ok::<(), objanim::dataref::PublishError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Registry {
    /// Names without their index. A command keeps its `CMND=`.
    bases: IndexSet<Box<str>>,
    /// The base and the index of each slot.
    keys: IndexSet<(u32, u32)>,
    /// What each slot reads. Always finite, and never written for [`Slot::NONE`]. Zeros fill the
    /// last chunk.
    values: Vec<f64>,
    /// For each slot, a bit for each source that supplies it. They stand apart from the rest, so
    /// that the host's writes touch little memory.
    sources: Vec<u8>,
    source_values: Vec<SourceValues>,
    /// The bases of the arrays that the host holds as a whole, so that later elements are held too.
    held_arrays: HashMap<u32, f64>,
    pub(super) publications: Publications,
}

/// How many neighbouring slots can be read at once.
pub(crate) const SLOTS_PER_CHUNK: usize = 8;

/// One number in a [`Registry`]: a scalar, an element of an array, or a command's state.
///
/// It stays valid for as long as the registry, whoever publishes or withdraws the name.
/// The default is the slot of no dataref, which always reads 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);

impl Slot {
    /// The slot of `none`, `no_ref` and `NULL`, which always reads 0.
    pub(crate) const NONE: Self = Self(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Who supplies a value. Where several supply one slot, the latest in this list wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Source {
    /// The stand-in for the simulator.
    StandIn,
    /// The plugin that owns the dataref, or one that holds a command.
    Plugin,
    /// A recording that is replayed.
    Timeline,
    /// Another program, over UDP.
    Link,
    /// [`Registry::set`]: the embedding program, `--set` or a slider.
    Host,
}

/// What the sources below the host offer for one slot, kept for when a higher one lets go.
#[derive(Debug, Clone, Copy, Default)]
struct SourceValues {
    values: [f64; Source::Host as usize],
    /// Somebody has resolved its name in order to read it.
    is_wanted: bool,
    /// They wrote the name with an index.
    is_indexed: bool,
    /// How often its command has begun. It wraps around.
    presses: u32,
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl Registry {
    /// A registry in which nothing is published.
    pub fn new() -> Self {
        Self {
            bases: IndexSet::from(["none".into()]),
            keys: IndexSet::from([(0, 0)]),
            values: vec![0.0; SLOTS_PER_CHUNK],
            sources: vec![0],
            source_values: vec![SourceValues::default()],
            held_arrays: HashMap::new(),
            publications: Publications::default(),
        }
    }

    /// The slot of `name`, `name[index]` or `CMND=name`. `name` and `name[0]` share one.
    pub fn slot(&mut self, name: &str) -> Slot {
        let slot = self.supplied_slot(name);
        let source_values = &mut self.source_values[slot.index()];
        source_values.is_wanted = true;
        source_values.is_indexed |=
            matches!(NameParts::parse(name), NameParts::Dataref { index: Some(_), .. });
        slot
    }

    /// As [`slot`](Self::slot), for one who only supplies the value, and so creates no demand.
    pub(crate) fn supplied_slot(&mut self, name: &str) -> Slot {
        split(name).map_or(Slot::NONE, |(base, index)| self.element(base, index))
    }

    /// Marks a slot as one that somebody reads.
    pub(crate) fn want(&mut self, slot: Slot) {
        self.source_values[slot.index()].is_wanted = true;
    }

    pub(crate) fn is_wanted(&self, slot: Slot) -> bool {
        self.source_values.get(slot.index()).is_some_and(|source_values| source_values.is_wanted)
    }

    /// The slots that somebody reads, oldest first.
    pub(crate) fn wanted(&self) -> impl Iterator<Item = Slot> {
        (1..self.source_values.len() as u32).map(Slot).filter(|&slot| self.is_wanted(slot))
    }

    /// The source whose value the slot reads now.
    pub(crate) fn source(&self, slot: Slot) -> Option<Source> {
        use Source::*;
        let highest = self.sources.get(slot.index())?.checked_ilog2()?;
        Some([StandIn, Plugin, Timeline, Link, Host][highest as usize])
    }

    /// What a source below the host supplies, whether or not that is read.
    pub(crate) fn supplied_by(&self, source: Source, slot: Slot) -> Option<f64> {
        let value = self.source_values.get(slot.index())?.values.get(source as usize)?;
        let is_supplied = self.sources[slot.index()] & 1 << source as u8 != 0;
        is_supplied.then_some(*value)
    }

    /// The slot that is 1 while the command `name` is held, and otherwise 0.
    pub fn command(&mut self, name: &str) -> Slot {
        self.slot(&NameParts::Command(name).to_string())
    }

    /// Presses a [command](Self::command), and holds it until [`end_command`](Self::end_command).
    /// Its handlers hear of each press, also of one that ends before the next frame.
    pub fn begin_command(&mut self, command: Slot) {
        if let Some(source_values) = self.source_values.get_mut(command.index()) {
            source_values.presses = source_values.presses.wrapping_add(1);
        }
        self.supply(Source::Plugin, command, 1.0);
    }

    /// Lets go of a command.
    pub fn end_command(&mut self, command: Slot) {
        self.release(Source::Plugin, command);
    }

    pub(crate) fn presses(&self, command: Slot) -> u32 {
        self.source_values.get(command.index()).map_or(0, |source_values| source_values.presses)
    }

    /// Every slot but the first `skipped`, oldest first.
    pub(crate) fn slots_after(&self, skipped: usize) -> impl Iterator<Item = Slot> + use<> {
        (skipped as u32 + 1..self.source_values.len() as u32).map(Slot)
    }

    /// Gives each slot of `later`, which began as a clone of this registry, the same number here.
    pub(crate) fn add_slots_of(&mut self, later: &Self) {
        for slot in later.slots_after(self.values().len()) {
            let (base, index) = later.parts(slot);
            self.element(base, index);
        }
    }

    /// The slot of a name that was resolved or published before.
    pub fn find(&self, name: &str) -> Option<Slot> {
        let Some((base, index)) = split(name) else { return Some(Slot::NONE) };
        let key = (self.bases.get_index_of(base)? as u32, index);
        self.keys.get_index_of(&key).map(|slot| Slot(slot as u32))
    }

    /// The name of a slot, with its index unless that is 0 and was never written.
    pub fn name(&self, slot: Slot) -> String {
        let (base, index) = self.parts(slot);
        let is_indexed =
            self.source_values.get(slot.index()).is_some_and(|values| values.is_indexed);
        NameParts::Dataref { base, index: (index > 0 || is_indexed).then_some(index) }.to_string()
    }

    /// The name of every slot so far, oldest first.
    pub fn names(&self) -> impl Iterator<Item = String> {
        (1..self.source_values.len() as u32).map(|slot| self.name(Slot(slot)))
    }

    /// The present value, from the highest [`Source`] that supplies one, or 0.
    #[inline]
    pub fn get(&self, slot: Slot) -> f64 {
        self.values.get(slot.index()).copied().unwrap_or(0.0)
    }

    #[inline(always)]
    pub(crate) fn slot_chunk(&self, number: usize) -> &[f64; SLOTS_PER_CHUNK] {
        self.values.as_chunks().0.get(number).unwrap_or(&[0.0; SLOTS_PER_CHUNK])
    }

    /// Supplies a value as the host, over every other source and whoever owns the name. It is
    /// never rounded; one that is not finite reads 0.
    #[inline]
    pub fn set(&mut self, slot: Slot, value: f64) {
        self.set_each(&[slot], &[value]);
    }

    /// Sets each slot to the value at the same place, as [`set`](Self::set) would. Whatever one
    /// list has beyond the end of the other is ignored.
    #[inline]
    pub fn set_each(&mut self, slots: &[Slot], values: &[f64]) {
        // Leaving out the first makes one test refuse both `Slot::NONE` and a stranger's slot.
        let sources = self.sources.get_mut(1..).unwrap_or_default();
        let present = &mut self.values[1..=sources.len()];
        for (slot, &value) in slots.iter().zip(values) {
            let index = slot.index().wrapping_sub(1);
            if index < sources.len() {
                present[index] = finite(value);
                sources[index] |= 1 << Source::Host as u8;
            }
        }
    }

    /// The slot of a name, or for `name[*]` that of each element which has one.
    pub(crate) fn slots_of(&self, name: &str) -> Vec<Slot> {
        let Some(array) = name.strip_suffix("[*]") else { return Vec::from_iter(self.find(name)) };
        let base = self.bases.get_index_of(array).map(|base| base as u32);
        self.slots_after(0).filter(|slot| Some(self.keys[slot.index()].0) == base).collect()
    }

    /// [Sets](Self::set) a name, or with no value lets go of it. `name[*]` also holds the elements
    /// that get their slots later.
    pub(crate) fn hold(&mut self, name: &str, value: Option<f64>) {
        if let Some(array) = name.strip_suffix("[*]") {
            let base = self.bases.insert_full(array.into()).0 as u32;
            self.held_arrays.remove(&base);
            self.held_arrays.extend(value.map(|value| (base, value)));
        } else {
            self.supplied_slot(name);
        }
        for slot in self.slots_of(name) {
            match value {
                Some(value) => self.set(slot, value),
                None => self.release(Source::Host, slot),
            }
        }
    }

    /// What each slot reads, by its number.
    pub(crate) fn values(&self) -> &[f64] {
        &self.values[..self.sources.len()]
    }

    /// Whether a slot tells that a command is held.
    pub(crate) fn is_command(&self, slot: Slot) -> bool {
        self.parts(slot).0.starts_with("CMND=")
    }

    /// Supplies a value as `source`. It is read unless a higher source supplies one too.
    #[inline]
    pub fn supply(&mut self, source: Source, slot: Slot, value: f64) {
        let (Some(sources), true) = (self.sources.get_mut(slot.index()), slot != Slot::NONE) else {
            return;
        };
        let value = finite(value);
        *sources |= 1 << source as u8;
        if source != Source::Host {
            self.source_values[slot.index()].values[source as usize] = value;
        }
        if *sources >> source as u8 == 1 {
            self.values[slot.index()] = value;
        }
    }

    /// Takes back what `source` supplied, so that the next lower source shows through.
    pub fn release(&mut self, source: Source, slot: Slot) {
        let Some(source_values) = self.source_values.get(slot.index()) else { return };
        let sources = &mut self.sources[slot.index()];
        *sources &= !(1 << source as u8);
        let value = &mut self.values[slot.index()];
        *value = match sources.checked_ilog2() {
            Some(highest) => source_values.values.get(highest as usize).copied().unwrap_or(*value),
            None => 0.0,
        };
    }

    /// Whether any source supplies the slot, so that a 0 is more than the default.
    pub fn is_supplied(&self, slot: Slot) -> bool {
        self.source(slot).is_some()
    }

    pub(crate) fn element(&mut self, base: &str, index: u32) -> Slot {
        let known = self.bases.get_index_of(base);
        let base = known.unwrap_or_else(|| self.bases.insert_full(base.into()).0);
        let (slot, is_new) = self.keys.insert_full((base as u32, index));
        if is_new {
            self.sources.push(0);
            self.source_values.push(SourceValues::default());
            self.values.resize(self.source_values.len().next_multiple_of(SLOTS_PER_CHUNK), 0.0);
            if let Some(&value) = self.held_arrays.get(&(base as u32)) {
                self.set(Slot(slot as u32), value);
            }
        }
        Slot(slot as u32)
    }

    /// The name of a slot without its index, and the index.
    pub(crate) fn parts(&self, slot: Slot) -> (&str, u32) {
        let (base, index) = self.keys.get_index(slot.index()).copied().unwrap_or((0, 0));
        (&self.bases[base as usize], index)
    }
}

/// What a slot reads when it is given `value`.
#[inline(always)]
pub(crate) fn finite(value: f64) -> f64 {
    if value.abs() < f64::INFINITY { value } else { 0.0 }
}

/// The base and index of a name, or nothing for "no dataref".
pub(super) fn split(name: &str) -> Option<(&str, u32)> {
    match NameParts::parse(name) {
        NameParts::Absent => None,
        NameParts::Command(_) => Some((name, 0)),
        NameParts::Dataref { base, index } => Some((base, index.unwrap_or(0))),
    }
}
