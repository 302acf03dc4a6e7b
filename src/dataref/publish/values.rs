//! The values of published datarefs: what their owners store, and what others write.

use super::{Dataref, Description, LONGEST_ARRAY, Publication, Publications, PublishError};
use crate::dataref::{Access, Registry, Slot, Source, Type};

impl Registry {
    /// Stores a scalar, or element 0 of an array, rounded to the dataref's type.
    pub fn store(&mut self, dataref: Dataref, value: f64) {
        self.store_array(dataref, 0, &[value]);
    }

    /// Stores the elements from `first` on. Those past the end are dropped, as in X-Plane.
    pub fn store_array(&mut self, dataref: Dataref, first: usize, values: &[f64]) {
        if self.publications.held(dataref).is_some() {
            for (element, &value) in (first..LONGEST_ARRAY as usize).zip(values) {
                self.store_element(dataref.entry, element as u32, value);
            }
        }
    }

    /// Replaces the content of a [`Type::Bytes`] dataref.
    pub fn store_bytes(&mut self, dataref: Dataref, bytes: &[u8]) {
        if let Some(held) = self.publications.held(dataref).filter(|p| p.ty == Type::Bytes) {
            bytes.clone_into(&mut held.bytes);
            // So that a text which was once huge does not hold its memory for good.
            held.bytes.shrink_to(bytes.len().max(4096));
        }
    }

    /// The content of a published [`Type::Bytes`] dataref.
    pub fn bytes(&self, name: &str) -> Option<&[u8]> {
        let (_, publication) = self.publications.live(name)?;
        (publication.ty == Type::Bytes).then_some(&publication.bytes)
    }

    /// Writes somebody else's dataref, as a plugin or a manipulator would. It must be writable.
    /// The last writer wins, and the owner [hears](crate::sim::plugin::Plugin::written) of a change.
    pub fn write(&mut self, slot: Slot, value: f64) -> Result<(), PublishError> {
        match (self.publications.feed(slot), self.describe(slot)) {
            (Some((entry, element)), Some(Description { access: Access::Writable, .. })) => {
                if self.store_element(entry, element, value) {
                    self.publications.count_write(entry as usize);
                }
                Ok(())
            }
            (_, Some(Description { owner, .. })) => {
                Err(PublishError::ReadOnly { name: self.name(slot), owner: owner.into() })
            }
            _ => Err(PublishError::Unpublished { name: self.name(slot) }),
        }
    }

    /// As [`write`](Self::write), for a [`Type::Bytes`] dataref.
    pub fn write_bytes(&mut self, name: &str, bytes: &[u8]) -> Result<(), PublishError> {
        let Publications { entries, owners, .. } = &mut self.publications;
        let Some((entry, _, Some(publication @ Publication { ty: Type::Bytes, .. }))) =
            entries.get_full_mut(name)
        else {
            return Err(PublishError::Unpublished { name: name.into() });
        };
        if publication.access == Access::ReadOnly {
            let owner = owners[publication.owner as usize].name.clone();
            return Err(PublishError::ReadOnly { name: name.into(), owner });
        }
        if publication.bytes != bytes {
            publication.bytes = bytes.into();
            self.publications.count_write(entry);
        }
        Ok(())
    }

    /// A count that changes whenever somebody's write changes this dataref.
    pub(crate) fn writes(&self, dataref: Dataref) -> u32 {
        let entry = self.publications.entries.get_index(dataref.entry as usize);
        entry
            .and_then(|(_, publication)| publication.as_ref())
            .map_or(0, |publication| publication.writes)
    }

    /// A count that changes whenever somebody's write changes any dataref.
    pub(crate) fn all_writes(&self) -> u32 {
        self.publications.writes
    }

    /// Supplies a value as the stand-in, in the type of its dataref.
    pub(crate) fn supply_rounded(&mut self, slot: Slot, value: f64) {
        let ty = self.describe(slot).map_or(Type::Double, |description| description.ty);
        self.supply(Source::StandIn, slot, ty.round(value));
    }

    /// Each published text, with the slot of its name.
    pub(crate) fn texts(&self) -> impl Iterator<Item = (Slot, &[u8])> {
        let Publications { texts, entries, .. } = &self.publications;
        texts.iter().filter_map(|(&entry, &slot)| Some((slot, &*entries[entry].as_ref()?.bytes)))
    }

    /// Returns whether the element changed.
    fn store_element(&mut self, entry: u32, element: u32, value: f64) -> bool {
        let Some(publication) = &mut self.publications.entries[entry as usize] else {
            return false;
        };
        let source = if publication.is_plugins() { Source::Plugin } else { Source::StandIn };
        let Some((slot, number)) = publication.numbers.get_mut(element as usize) else {
            return false;
        };
        let slot = *slot;
        let value = publication.ty.round(value);
        let has_changed = std::mem::replace(number, value) != value;
        if self.publications.feed(slot) == Some((entry, element)) {
            self.supply(source, slot, value);
        }
        has_changed
    }
}

impl Publications {
    fn count_write(&mut self, entry: usize) {
        self.writes = self.writes.wrapping_add(1);
        if let Some(publication) = &mut self.entries[entry] {
            publication.writes = publication.writes.wrapping_add(1);
        }
    }
}
