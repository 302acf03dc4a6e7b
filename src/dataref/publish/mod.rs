//! Who owns which name: namespaces, publishing and withdrawing.

mod ownership;
mod values;

use indexmap::IndexMap;
pub use ownership::Description;
pub(crate) use ownership::{Ownership, is_stock, is_under};

use super::registry::split;
use super::{Access, NameParts, Registry, Slot, Source, Type};
use crate::ErrorKind;

/// The longest array. The simulator's own longest holds a few thousand numbers.
const LONGEST_ARRAY: u32 = 1 << 16;

/// The right to publish under one namespace, from [`Registry::claim`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Publisher {
    id: u32,
    in_sim_custom: bool,
}

impl Publisher {
    /// What its user should be told about the namespace, if anything.
    pub fn warning(self) -> Option<&'static str> {
        self.in_sim_custom.then_some(
            "`sim/` is the simulator's: names under `sim/custom/` work, but belong in a \
             namespace of your own",
        )
    }
}

/// An owner's handle for storing values, from [`Registry::publish`]. Once the name is withdrawn,
/// storing through it does nothing, as does storing through the default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Dataref {
    entry: u32,
    /// Tells this publication from earlier and later ones of the same name.
    serial: u32,
}

/// Why a name could not be claimed, published or written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message beside each variant explains its fields")]
pub enum PublishError {
    /// A plugin claimed a namespace of the simulator's.
    #[error("{owner} cannot publish under `{namespace}/`, which belongs to the simulator")]
    #[non_exhaustive]
    Reserved { owner: String, namespace: String },
    /// A name lies outside its publisher's namespace.
    #[error("{owner} cannot publish `{name}`, which is outside its namespace `{namespace}/`")]
    #[non_exhaustive]
    OutsideNamespace { owner: String, name: String, namespace: String },
    /// A name has an owner already.
    #[error("{second} cannot publish `{name}`, which {first} publishes already")]
    #[non_exhaustive]
    Clash { name: String, first: String, second: String },
    /// No object could refer to such a name, or its type does not suit it.
    #[error("`{name}` cannot be published: {reason}")]
    #[non_exhaustive]
    Malformed { name: String, reason: &'static str },
    /// A write to a dataref that is not writable.
    #[error("`{name}` is read-only; it belongs to {owner}")]
    #[non_exhaustive]
    ReadOnly { name: String, owner: String },
    /// A write to a dataref that nobody publishes.
    #[error("nobody publishes `{name}`")]
    #[non_exhaustive]
    Unpublished { name: String },
}

impl From<PublishError> for crate::Error {
    fn from(error: PublishError) -> Self {
        let is_clash = matches!(error, PublishError::Clash { .. });
        Self::new(if is_clash { ErrorKind::Clash } else { ErrorKind::Invalid }, error.to_string())
    }
}

#[derive(Debug, Clone)]
pub(super) struct Publications {
    owners: Vec<Owner>,
    /// A withdrawn name keeps its place, so that handles can be positions.
    entries: IndexMap<Box<str>, Option<Publication>>,
    /// For each slot that has an owner, the entry and the element that it reads.
    feeds: Vec<Option<(u32, u32)>>,
    /// The entry of each text, with a slot that stands for it. That slot reads 0.
    texts: IndexMap<usize, Slot>,
    serial: u32,
    /// The sum of every publication's `writes`.
    writes: u32,
    /// Some scalar has been published with an index in its name.
    has_bracketed_name: bool,
}

#[derive(Debug, Clone)]
struct Owner {
    name: String,
    /// Without a closing slash.
    namespace: String,
    scope: Scope,
}

/// Which names an owner may publish.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Namespace,
    /// As SAM lets each scenery do.
    AllButSimulator,
    /// Whatever has no owner, as X-Plane lets a real plugin do.
    Any,
}

#[derive(Debug, Clone)]
struct Publication {
    serial: u32,
    owner: u32,
    ty: Type,
    access: Access,
    numbers: Vec<(Slot, f64)>,
    bytes: Vec<u8>,
    /// How many writes by others have changed it. It wraps around.
    writes: u32,
}

impl Default for Publications {
    fn default() -> Self {
        let owner =
            |name: &str| Owner { name: name.into(), namespace: "sim".into(), scope: Scope::Any };
        Self {
            owners: Ownership::STAND_INS.map(owner).into(),
            texts: IndexMap::new(),
            entries: IndexMap::new(),
            feeds: Vec::new(),
            serial: 0,
            writes: 0,
            has_bracketed_name: false,
        }
    }
}

impl Publications {
    fn live(&self, name: &str) -> Option<(usize, &Publication)> {
        let (entry, _, publication) = self.entries.get_full(name)?;
        Some((entry, publication.as_ref()?))
    }

    fn held(&mut self, dataref: Dataref) -> Option<&mut Publication> {
        let (_, publication) = self.entries.get_index_mut(dataref.entry as usize)?;
        publication.as_mut().filter(|publication| publication.serial == dataref.serial)
    }

    fn feed(&self, slot: Slot) -> Option<(u32, u32)> {
        self.feeds.get(slot.index()).copied().flatten()
    }

    fn describe(&self, entry: usize) -> Option<Description<'_>> {
        let (name, publication) = self.entries.get_index(entry)?;
        let &Publication { owner, ty, access, .. } = publication.as_ref()?;
        let ownership = Ownership::of(owner);
        let owner = &self.owners[owner as usize].name;
        Some(Description { name, owner, ty, access, ownership })
    }
}

impl Publication {
    fn is_plugins(&self) -> bool {
        Ownership::of(self.owner) == Ownership::Plugin
    }
}

impl Registry {
    /// Lets `owner` publish names that start with `namespace` and a slash.
    ///
    /// `sim` is refused. `sim/custom`, which real aircraft use, is granted with a
    /// [warning](Publisher::warning). Owners may share a namespace, but not a name.
    pub fn claim(&mut self, owner: &str, namespace: &str) -> Result<Publisher, PublishError> {
        let owner = owner.to_owned();
        let namespace = namespace.trim_end_matches('/').to_owned();
        let empty = namespace.is_empty().then_some("a namespace cannot be empty");
        if let Some(reason) = empty.or(NameParts::flaw(&format!("{namespace}/"))) {
            return Err(PublishError::Malformed { name: namespace, reason });
        }
        let within = |outer| namespace == outer || is_under(&namespace, outer);
        let in_sim_custom = within("sim/custom");
        if within("sim") && !in_sim_custom {
            return Err(PublishError::Reserved { owner, namespace });
        }
        let owners = &mut self.publications.owners;
        owners.push(Owner { name: owner, namespace, scope: Scope::Namespace });
        Ok(Publisher { id: owners.len() as u32 - 1, in_sim_custom })
    }

    pub(crate) fn widen(&mut self, publisher: Publisher, scope: Scope) {
        self.publications.owners[publisher.id as usize].scope = scope;
    }

    /// Publishes a dataref, which starts at 0. Objects that name it follow it from now on.
    pub fn publish(
        &mut self,
        publisher: Publisher,
        name: &str,
        ty: Type,
        access: Access,
    ) -> Result<Dataref, PublishError> {
        let key = NameParts::parse(name).to_string();
        self.admit(publisher, name, &key)?;
        let malformed = |reason| Err(PublishError::Malformed { name: name.into(), reason });
        if ty.is_array() && name.ends_with(']') {
            return malformed("an array's name has no index");
        }
        if ty.numbers() > LONGEST_ARRAY {
            return malformed("an array holds at most 65,536 numbers");
        }
        // `a/b` and `a/b[0]` are two names for one slot, and an array holds its elements.
        let (base, first) = split(&key).unwrap_or((&key, 0));
        let slots: Vec<_> = (0..ty.numbers())
            .map(|index| self.element(base, first.saturating_add(index)))
            .collect();
        let owners = &self.publications.owners;
        let mut rivals = slots.iter().filter_map(|&slot| {
            self.publications.entries[self.publications.feed(slot)?.0 as usize].as_ref()
        });
        if let Some(rival) = rivals.find(|rival| rival.is_plugins() && rival.owner != publisher.id)
        {
            let [first, second] =
                [rival.owner, publisher.id].map(|owner| owners[owner as usize].name.clone());
            return Err(PublishError::Clash { name: name.into(), first, second });
        }
        Ok(self.enter(publisher.id, &key, ty, access))
    }

    /// Publishes a dataref or a `CMND=` command that no plugin has. Its values are those of
    /// [`Source::StandIn`].
    pub(crate) fn stand_in(
        &mut self,
        Description { name, ty, access, ownership, .. }: Description<'_>,
    ) {
        if ty.numbers() <= LONGEST_ARRAY {
            self.enter(ownership as u32, name, ty, access);
        }
    }

    /// Publishes a command, and returns the slot of `CMND=name`. Anyone may hold it.
    pub fn publish_command(
        &mut self,
        publisher: Publisher,
        name: &str,
    ) -> Result<Slot, PublishError> {
        let key = NameParts::Command(name).to_string();
        self.admit(publisher, name, &key)?;
        self.enter(publisher.id, &key, Type::Int, Access::Writable);
        Ok(self.supplied_slot(&key))
    }

    /// Withdraws one dataref. Its slots read 0 until the name is published again.
    pub fn unpublish(&mut self, dataref: Dataref) {
        if self.publications.held(dataref).is_some() {
            self.remove(dataref.entry as usize);
        }
    }

    /// Withdraws every dataref and command of a publisher.
    pub fn withdraw(&mut self, publisher: Publisher) {
        for entry in 0..self.publications.entries.len() {
            if self.publications.entries[entry].as_ref().is_some_and(|p| p.owner == publisher.id) {
                self.remove(entry);
            }
        }
    }

    /// What is published under this name, or as the array that it is an element of.
    pub(crate) fn publication(&self, name: &str) -> Option<Description<'_>> {
        let entry = self.publications.entries.get_index_of(name);
        let exact = entry.and_then(|entry| self.publications.describe(entry));
        exact.or_else(|| self.describe(self.find(name)?))
    }

    /// The handle with which the owner of a name stores its values.
    pub(crate) fn handle(&self, name: &str) -> Dataref {
        let handle = |(entry, live): (usize, &Publication)| Dataref {
            entry: entry as u32,
            serial: live.serial,
        };
        self.publications.live(name).map(handle).unwrap_or_default()
    }

    pub(crate) fn is_plugins(&self, slot: Slot) -> bool {
        self.describe(slot).is_some_and(|description| description.is_plugins())
    }

    /// The published name that a slot reads, if there is one.
    pub fn describe(&self, slot: Slot) -> Option<Description<'_>> {
        self.publications.describe(self.publications.feed(slot)?.0 as usize)
    }

    /// Every dataref and command that plugins publish, oldest name first.
    pub fn published(&self) -> impl Iterator<Item = Description<'_>> {
        let entries = 0..self.publications.entries.len();
        entries
            .filter_map(|entry| self.publications.describe(entry))
            .filter(Description::is_plugins)
    }

    /// The slots that a dataref feeds.
    pub(crate) fn slots(&mut self, dataref: Dataref) -> impl Iterator<Item = Slot> {
        self.publications
            .held(dataref)
            .into_iter()
            .flat_map(|publication| &publication.numbers)
            .map(|number| number.0)
    }

    /// Checks that `publisher` may have `name`, which is filed under `key`.
    fn admit(&self, publisher: Publisher, name: &str, key: &str) -> Result<(), PublishError> {
        let malformed = |reason| PublishError::Malformed { name: name.into(), reason };
        let owners = &self.publications.owners;
        let Owner { name: owner, namespace, scope } = owners
            .get(publisher.id as usize)
            .cloned()
            .ok_or_else(|| malformed("its publisher is from another registry"))?;
        let is_in_scope = match scope {
            Scope::Namespace => is_under(name, &namespace),
            Scope::AllButSimulator => is_under(name, &namespace) || !is_under(name, "sim"),
            Scope::Any => true,
        };
        if scope != Scope::Any
            && let Some(reason) = NameParts::flaw(name)
        {
            Err(malformed(reason))
        } else if let Some((_, first)) =
            self.publications.live(key).filter(|(_, first)| first.is_plugins())
        {
            let first = owners[first.owner as usize].name.clone();
            Err(PublishError::Clash { name: name.into(), first, second: owner })
        } else if !is_in_scope {
            Err(PublishError::OutsideNamespace { owner, name: name.into(), namespace })
        } else {
            Ok(())
        }
    }

    fn enter(&mut self, owner: u32, key: &str, ty: Type, access: Access) -> Dataref {
        let (base, first) = split(key).unwrap_or((key, 0));
        let slots: Vec<_> = (0..ty.numbers()).map(|i| self.element(base, first + i)).collect();
        let fed_by =
            slots.iter().filter_map(|&slot| Some(self.publications.feed(slot)?.0 as usize));
        for entry in Vec::from_iter(fed_by.chain(self.publications.entries.get_index_of(key))) {
            if self.publications.entries[entry].as_ref().is_some_and(|old| !old.is_plugins()) {
                self.remove(entry);
            }
        }
        let numbers = slots.iter().map(|&slot| (slot, 0.0)).collect();
        self.publications.serial += 1;
        self.publications.has_bracketed_name |= key.ends_with(']');
        let serial = self.publications.serial;
        let publication =
            Publication { serial, owner, ty, access, numbers, bytes: Vec::new(), writes: 0 };
        let (entry, _) = self.publications.entries.insert_full(key.into(), Some(publication));
        if ty == Type::Bytes {
            let slot = self.element(base, first);
            self.publications.texts.insert(entry, slot);
        }
        for slot in slots {
            self.reconnect(slot);
        }
        Dataref { entry: entry as u32, serial }
    }

    fn remove(&mut self, entry: usize) {
        if let Some(publication) = self.publications.entries[entry].take() {
            self.publications.texts.swap_remove(&entry);
            for (slot, _) in publication.numbers {
                self.reconnect(slot);
            }
        }
    }

    /// Finds what a slot reads: a scalar with the brackets in its own name, or else an element.
    fn reconnect(&mut self, slot: Slot) {
        let (base, index) = self.parts(slot);
        let element = |name: &str, element: u32| {
            let (entry, publication) = self.publications.live(name)?;
            let &(_, value) = publication.numbers.get(element as usize)?;
            Some(((entry as u32, element), publication.is_plugins().then_some(value)))
        };
        let bracketed = self.publications.has_bracketed_name.then(|| format!("{base}[{index}]"));
        let found = bracketed.and_then(|name| element(&name, 0)).or_else(|| element(base, index));
        let feeds = &mut self.publications.feeds;
        feeds.resize(feeds.len().max(slot.index() + 1), None);
        feeds[slot.index()] = found.map(|(feed, _)| feed);
        match found {
            Some((_, Some(value))) => self.supply(Source::Plugin, slot, value),
            Some((_, None)) => {}
            None => self.release(Source::Plugin, slot),
        }
    }
}
