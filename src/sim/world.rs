//! Who owns a name, and what a write to it does.
//!
//! The simulator is a publisher like any plugin. It has thousands of names, so it publishes each only
//! when somebody first needs it. What a press does is in [`bus`](super::bus).

use std::sync::Arc;

use indexmap::IndexMap;

use super::airport::AirportMotion;
use super::bus::Bus;
use super::script::Scripts;
use super::sdk::Sdk;
use super::simulator::Simulator;
use super::{NameUsage, ScriptLog, Trace, Tracing};
use crate::Registry;
use crate::base::text::{self, SourceLine};
use crate::dataref::{
    Access, Description, Ownership, PublishError, Slot, Type, is_stock, is_under, split_index,
};
use crate::project::Lists;
use crate::project::compiled::CompiledPlugin;
use crate::scene::Scene;

/// The length of an array when no catalogue gives it.
const USUAL_LENGTH: u32 = 16;

/// What a dataref holds.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A scalar, or one element of an array.
    Number(f64),
    /// A string.
    Text(String),
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// A scene's datarefs and commands, with all that owns them. Scripts are lent it while they run.
#[derive(Clone)]
pub(super) struct World {
    pub(super) scene: Scene,
    pub(super) lists: Arc<Lists>,
    /// The compiled plugins that are not run, or no longer, but may own names.
    pub(super) unrun_plugins: Vec<Arc<CompiledPlugin>>,
    /// The simulated time and the length of the frame, in seconds.
    pub(super) time: f64,
    pub(super) elapsed: f64,
    pub(super) simulator: Simulator,
    pub(super) airport: Option<AirportMotion>,
    pub(super) bus: Bus,
    pub(super) scripts: Scripts,
    pub(super) sdk: Sdk,
    pub(super) log: ScriptLog,
    pub(super) tracing: Tracing,
    pub(super) trace: Trace,
    /// The datarefs to which a script has last written NaN or infinity, which they do not store, in that order.
    pub(super) not_finite: IndexMap<Slot, (f64, Option<SourceLine>)>,
}

/// Who owns a dataref, an element of an array, or a `CMND=` command.
pub(super) fn describe<'a>(
    registry: &'a Registry,
    lists: &'a Lists,
    name: &'a str,
) -> Option<Description<'a>> {
    if let Some(published) = registry.publication(name) {
        return Some(published);
    }
    let command = name.strip_prefix("CMND=");
    let [stock, listed] = match command {
        Some(_) => [lists.xplane.commands.as_ref(), Some(&lists.plugins.commands)],
        None => [lists.xplane.datarefs.as_ref(), Some(&lists.plugins.datarefs)],
    };
    let plain = command.unwrap_or(name);
    for (ownership, catalogue) in [(Ownership::Simulator, stock), (Ownership::AbsentPlugin, listed)]
    {
        let Some((whole, entry, index)) = catalogue.and_then(|catalogue| catalogue.find(plain))
        else {
            continue;
        };
        let whole = if command.is_some() || entry.ty.is_none() { name } else { whole };
        let is_past_the_end = index.zip(entry.ty).is_some_and(|(index, ty)| index >= ty.numbers());
        let ty = entry.ty.unwrap_or(Type::Double);
        let access = entry.access.unwrap_or(Access::Writable);
        return (!is_past_the_end).then(|| ownership.describe(whole, ty, access));
    }
    // No catalogue lists the simulator's private names.
    let is_presumed = stock.is_none() && is_stock(plain) || is_under(plain, "sim/private");
    is_presumed.then(|| Ownership::Presumed.describe(name, Type::Double, Access::Writable))
}

impl World {
    pub(super) fn new(mut scene: Scene) -> Self {
        Self {
            simulator: Simulator::new(&mut scene.registry),
            airport: AirportMotion::new(&mut scene),
            scene,
            lists: Arc::default(),
            unrun_plugins: Vec::new(),
            sdk: Sdk::default(),
            time: 0.0,
            elapsed: 0.0,
            bus: Bus::default(),
            scripts: Scripts::default(),
            log: ScriptLog::default(),
            tracing: Tracing::Off,
            trace: Trace::default(),
            not_finite: IndexMap::new(),
        }
    }

    pub(super) fn describe<'a>(&'a self, name: &'a str) -> Option<Description<'a>> {
        describe(&self.scene.registry, &self.lists, name)
    }

    pub(super) fn ownership(&self, name: &str) -> Option<Ownership> {
        self.describe(name).map(|description| description.ownership)
    }

    /// Has the owner of a name publish it, if it has not yet.
    pub(super) fn resolve(&mut self, name: &str) -> Option<(Ownership, Type)> {
        let Description { name: whole, ownership, ty, access, .. } = self.describe(name)?;
        if self.scene.registry.publication(name).is_none() {
            let whole = whole.to_owned();
            self.scene.registry.stand_in(ownership.describe(&whole, ty, access));
        }
        Some((ownership, ty))
    }

    fn stand_in(&mut self, ownership: Ownership, name: &str, ty: Type) {
        self.scene.registry.stand_in(ownership.describe(name, ty, Access::Writable));
    }

    /// Whether a name without an owner here may have one in X-Plane, as far as a script can tell.
    pub(super) fn may_exist(&self, name: &str) -> bool {
        is_under(name, "sim") || self.unrun_supplier(name).is_some()
    }

    /// A compiled plugin that is not run, and may have this dataref or command.
    pub(super) fn unrun_supplier(&self, name: &str) -> Option<&Arc<CompiledPlugin>> {
        self.unrun_plugins.iter().find(|plugin| plugin.may_supply(name))
    }

    /// Creates a name that has no owner at 0, unless it lies past the end of an array.
    pub(super) fn make_up(&mut self, name: &str) -> bool {
        let is_in_array =
            self.describe(split_index(name).0).is_some_and(|whole| whole.ty.is_array());
        if !is_in_array {
            self.stand_in(Ownership::Nobody, name, Type::Double);
        }
        !is_in_array
    }

    /// The slot of a name, or those of `name[*]`, once their owner has published them.
    pub(super) fn slots(&mut self, name: &str) -> Vec<Slot> {
        let Some(array) = name.strip_suffix("[*]") else {
            let registry = &self.scene.registry;
            if let Some(slot) =
                registry.find(name).filter(|&slot| registry.describe(slot).is_some())
            {
                return vec![slot];
            }
            self.resolve(name);
            return vec![self.scene.registry.supplied_slot(name)];
        };
        let has_length =
            matches!(self.resolve(array), Some((Ownership::Simulator | Ownership::Plugin, _)));
        if !has_length {
            for index in 0..USUAL_LENGTH {
                self.slots(&format!("{array}[{index}]"));
            }
        }
        let mut slots = self.scene.registry.slots_of(name);
        slots.retain(|&slot| !has_length || self.scene.registry.describe(slot).is_some());
        slots
    }

    /// A name that nobody supplies reads 0, and a text ends at its first NUL.
    pub(super) fn read(&self, name: &str) -> Value {
        let registry = &self.scene.registry;
        match self.describe(name) {
            Some(Description { ty: Type::Bytes, .. }) => {
                Value::Text(text::decode(self.text(name)).into())
            }
            _ => Value::Number(registry.find(name).map_or(0.0, |slot| registry.get(slot))),
        }
    }

    pub(super) fn text(&self, name: &str) -> &[u8] {
        let bytes = self.scene.registry.bytes(name).unwrap_or_default();
        bytes.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    /// Writes as a manipulator would. A script that owns the dataref hears of it at once.
    pub(super) fn write(&mut self, name: &str, value: &Value) -> Result<(), PublishError> {
        let whole = name.trim_end_matches("[*]");
        match self.ownership(whole) {
            None if self.unrun_supplier(whole).is_some() => _ = self.make_up(whole),
            Some(Ownership::Nobody) if self.unrun_supplier(whole).is_none() => {
                return Err(PublishError::Unpublished { name: name.into() });
            }
            _ => {}
        }
        match value {
            Value::Text(text) => {
                self.resolve_text(name);
                self.scene.registry.write_bytes(name, text.as_bytes())?;
            }
            Value::Number(number) => {
                for slot in self.slots(name) {
                    self.scene.registry.write(slot, *number)?;
                    self.simulator.note_write(&mut self.scene.registry, slot);
                }
            }
        }
        self.deliver_writes();
        Ok(())
    }

    /// A name whose type nobody knows is a text if it is given one.
    pub(super) fn resolve_text(&mut self, name: &str) {
        match self.resolve(name) {
            Some((Ownership::Simulator | Ownership::Plugin, _) | (_, Type::Bytes)) | None => {}
            Some((ownership, _)) => self.stand_in(ownership, name, Type::Bytes),
        }
    }

    /// Changes a dataref as its owner would, read-only or not, unless that is a plugin. A name outside
    /// the simulator's then stands in for one of a plugin that is not there.
    pub(super) fn simulate(&mut self, name: &str, value: &Value) {
        let is_unowned = |world: &Self, name: &str| {
            matches!(world.ownership(name), None | Some(Ownership::Nobody))
        };
        match value {
            Value::Number(number) => {
                for slot in self.slots(name) {
                    let element = self.scene.registry.name(slot);
                    if !is_stock(&element) && is_unowned(self, &element) {
                        self.stand_in(Ownership::AbsentPlugin, &element, Type::Double);
                    }
                    self.store(slot, *number);
                }
            }
            Value::Text(text) => {
                if is_unowned(self, name) {
                    let ownership =
                        if is_stock(name) { Ownership::Nobody } else { Ownership::AbsentPlugin };
                    self.stand_in(ownership, name, Type::Bytes);
                }
                self.resolve_text(name);
                if self.ownership(name) != Some(Ownership::Plugin) {
                    let registry = &mut self.scene.registry;
                    registry.store_bytes(registry.handle(name), text.as_bytes());
                }
            }
        }
    }

    /// Gives a slot the simulator's value, under each of its names.
    pub(super) fn store(&mut self, slot: Slot, value: f64) {
        self.scene.registry.supply_rounded(slot, value);
        self.simulator.note_write(&mut self.scene.registry, slot);
    }

    /// A line's write of `name` has just changed `slot`.
    pub(super) fn note_change(&mut self, name: &str, slot: Slot, line: SourceLine) {
        let (_, element) = self.scene.registry.parts(slot);
        self.trace.add(split_index(name).0, NameUsage::Write, line.clone(), Some(element));
        self.trace.changed_by.insert(slot, (line, self.time));
    }

    /// A mirror would hide a script's reads and writes from a full trace.
    pub(super) fn set_tracing(&mut self, tracing: Tracing) {
        self.tracing = tracing;
        if tracing == Tracing::Everything {
            self.scripts.clear_mirrors();
        }
    }
}
