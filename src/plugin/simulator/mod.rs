//! The stand-in for the simulator under an aircraft: its datarefs, its commands and its states.
//!
//! What it does is data, in `commands.toml` and `states.toml`. Its values are supplied as
//! [`Source::StandIn`], so every other source overrides them.

mod commands;
mod states;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use self::commands::Commands;
use self::states::Followers;
pub use self::states::State;
use super::frame::Writable;
use crate::Registry;
use crate::dataref::{Access, Name, PublishError, Slot, Source, Type, is_under, split_index};
use crate::project::{Specification, XPlane};

/// The length of an array of the simulator's when there is no catalogue to give it.
const USUAL_LENGTH: u32 = 16;

#[derive(Debug, Default)]
pub(crate) struct Simulator {
    pub(crate) xplane: Arc<XPlane>,
    /// The first of the aircraft's compiled plugins, which may own any name.
    pub(crate) compiled_plugin: Option<String>,
    /// The type and the access of each slot that has been written.
    written: HashMap<Slot, (Type, Access)>,
    texts: IndexMap<String, Vec<u8>>,
    /// The names that it created at 0, since nobody is known to own them.
    pub(crate) made_up: IndexSet<String>,
    /// The names outside `sim/` that it was given values for, to stand in for another plugin.
    adopted: HashSet<String>,
    commands: Commands,
    followers: Followers,
}

impl Simulator {
    pub(crate) fn new(xplane: Arc<XPlane>, aircraft: &Specification) -> Self {
        Self { xplane, commands: Commands::new(aircraft), ..Self::default() }
    }

    pub(crate) fn has_catalogue(&self) -> bool {
        self.xplane.datarefs.is_some()
    }

    /// Whether the simulator certainly has a dataref of exactly this name.
    #[cfg(feature = "scripts")]
    pub(crate) fn owns(&self, name: &str) -> bool {
        self.xplane.datarefs.as_ref().is_some_and(|catalogue| catalogue.get(name).is_some())
    }

    /// Whether it has a dataref, or a command that is written with `CMND=`. Without a catalogue,
    /// it has every name under `sim/`.
    pub(crate) fn knows(&self, name: &str) -> bool {
        let (name, catalogue) = match name.strip_prefix("CMND=") {
            Some(command) => (command, &self.xplane.commands),
            None => (name.trim_end_matches("[*]"), &self.xplane.datarefs),
        };
        let is_listed = catalogue.as_ref().map_or(is_under(name, "sim"), |catalogue| {
            let found = catalogue.resolve(name);
            found.is_some_and(|(entry, index)| {
                index.zip(entry.ty).is_none_or(|(index, ty)| index < ty.numbers())
            })
        });
        let base = split_index(name).0;
        is_listed
            || self.made_up.contains(base)
            || self.adopted.contains(base)
            || self.texts.contains_key(base)
    }

    #[cfg(feature = "scripts")]
    pub(crate) fn has_command(&self, name: &str) -> bool {
        self.xplane.commands.as_ref().is_some_and(|catalogue| catalogue.get(name).is_some())
    }

    /// Whether a command that no script has created can be fired.
    #[cfg(feature = "scripts")]
    pub(crate) fn answers_to(&self, command: &str) -> bool {
        is_under(command, "sim") || self.compiled_plugin.is_some()
    }

    /// What a name is that nobody publishes, if the simulator has it or must make it up. An
    /// element of an array has the array's type. `makes_up_custom` also makes up the names that a
    /// script could still create: those of a compiled plugin, and those under `sim/custom/`.
    pub(crate) fn describe(&mut self, name: &str, makes_up_custom: bool) -> Option<(Type, Access)> {
        if let Some((entry, index)) =
            self.xplane.datarefs.as_ref().and_then(|catalogue| catalogue.resolve(name))
        {
            let ty = entry.ty.unwrap_or(Type::Double);
            let is_in_range = index.is_none_or(|index| index < ty.numbers());
            return is_in_range.then_some((ty, entry.access.unwrap_or(Access::Writable)));
        }
        if self.texts.contains_key(name) {
            return Some((Type::Bytes, Access::Writable));
        }
        let Name::Dataref { base, .. } = Name::parse(name) else { return None };
        if self.adopted.contains(base) {
            return Some((Type::Double, Access::Writable));
        }
        let is_simulators =
            is_under(base, "sim") && (makes_up_custom || !is_under(base, "sim/custom"));
        let may_be_a_plugins = makes_up_custom && self.compiled_plugin.is_some();
        if !is_simulators && !may_be_a_plugins {
            return None;
        }
        if !is_simulators || self.has_catalogue() {
            self.made_up.insert(base.into());
        }
        Some((Type::Double, Access::Writable))
    }

    fn describe_slot(&mut self, registry: &Registry, slot: Slot) -> Option<(Type, Access)> {
        if let Some(&known) = self.written.get(&slot) {
            return Some(known);
        }
        let found = self.describe(&registry.name(slot), true)?;
        self.written.insert(slot, found);
        Some(found)
    }

    /// Changes one of its own datarefs, read-only or not.
    pub(crate) fn store(&mut self, registry: &mut Registry, slot: Slot, value: f64) {
        let name = registry.name(slot);
        let ty = self.xplane.type_of(&name).unwrap_or(Type::Double);
        if !is_under(&name, "sim") {
            self.adopted.insert(split_index(&name).0.into());
        }
        registry.supply(Source::StandIn, slot, ty.round(value));
    }

    pub(crate) fn store_text(&mut self, name: &str, text: &[u8]) {
        self.texts.insert(name.into(), text.into());
    }

    /// Writes anybody's text, as a plugin would.
    pub(crate) fn write_text(
        &mut self,
        registry: &mut Registry,
        name: &str,
        text: &[u8],
    ) -> Result<(), PublishError> {
        if registry.publication(name).is_some() {
            return registry.write_bytes(name, text);
        }
        match self.describe(name, true) {
            Some((_, Access::Writable)) => self.store_text(name, text),
            Some(_) => return Err(read_only(name.into())),
            None => return Err(PublishError::Unpublished { name: name.into() }),
        }
        Ok(())
    }

    /// Anybody's text, up to its first NUL.
    pub(crate) fn text<'a>(&'a self, registry: &'a Registry, name: &str) -> Option<&'a [u8]> {
        let is_text = || self.xplane.type_of(name) == Some(Type::Bytes);
        let own = || self.texts.get(name).map(Vec::as_slice).or(is_text().then_some(&[]));
        registry.bytes(name).or_else(own)?.split(|&byte| byte == 0).next()
    }

    /// The slot of a name, or the slots of `name[*]`.
    pub(crate) fn named_slots(&self, registry: &mut Registry, name: &str) -> Vec<Slot> {
        let Some(array) = name.strip_suffix("[*]") else {
            return vec![registry.supplied_slot(name)];
        };
        let ty = registry
            .publication(array)
            .map(|description| description.ty)
            .or(self.xplane.type_of(array));
        (0..ty.map_or(USUAL_LENGTH, Type::numbers))
            .map(|index| registry.element(array, index))
            .collect()
    }

    /// As [`named_slots`](Self::named_slots), for a name of the tables, which is without `sim/`.
    fn slots(&self, registry: &mut Registry, name: &str) -> Vec<Slot> {
        self.named_slots(registry, &format!("sim/{name}"))
    }
}

impl Writable for Simulator {
    /// Writes anybody's dataref, as a plugin or a manipulator would.
    fn write(
        &mut self,
        registry: &mut Registry,
        slot: Slot,
        value: f64,
    ) -> Result<(), PublishError> {
        if registry.describe(slot).is_some() {
            return registry.write(slot, value);
        }
        match self.describe_slot(registry, slot) {
            Some((ty, Access::Writable)) => registry.supply(Source::StandIn, slot, ty.round(value)),
            Some(_) => return Err(read_only(registry.name(slot))),
            None => return Err(PublishError::Unpublished { name: registry.name(slot) }),
        }
        Ok(())
    }
}

fn read_only(name: String) -> PublishError {
    PublishError::ReadOnly { name, owner: "the simulator".into() }
}
