//! Datarefs and their values.

use std::ffi::c_char;
use std::sync::{Arc, Mutex};

use indexmap::IndexSet;
use objanim::Registry;
use objanim::dataref::Slot;
use objanim::scene::Playback;

use crate::handle::{self, ObjanimHandle, lock};
use crate::pointer::{output, slice, text};
use crate::status::ObjanimStatus::OBJANIM_BAD_HANDLE;
use crate::status::{ObjanimStatus, Result, guard};

/// One number in one registry: a dataref, an element of an array, or a command's state.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ObjanimSlot {
    registry: u32,
    index: u32,
}

pub(crate) type SharedRegistry = Mutex<Values>;

/// A registry, with the slots that were handed out.
pub(crate) struct Values {
    pub(crate) owner: Owner,
    number: u32,
    slots: IndexSet<Slot>,
}

pub(crate) enum Owner {
    Caller(Box<Registry>),
    Rig(Box<Playback>),
}

impl Values {
    pub(crate) fn new(owner: Owner) -> Arc<SharedRegistry> {
        Arc::new(Mutex::new(Self {
            owner,
            number: handle::unique_number() as u32,
            slots: IndexSet::new(),
        }))
    }

    pub(crate) fn registry(&mut self) -> &mut Registry {
        match &mut self.owner {
            Owner::Caller(registry) => registry,
            Owner::Rig(playback) => playback.scene_mut().registry_mut(),
        }
    }

    pub(crate) fn slot(&self, slot: ObjanimSlot) -> Result<Slot> {
        let found = self.slots.get_index(slot.index as usize).copied();
        found.filter(|_| slot.registry == self.number).ok_or(OBJANIM_BAD_HANDLE)
    }
}

/// Makes a registry, in which every name reads 0 until it is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_registry_new(registry: *mut ObjanimHandle) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        output(registry)?.write(handle::insert(Values::new(Owner::Caller(Box::default()))));
        Ok(())
    })
}

/// Looks up `name`, `name[index]` or `CMND=name`. Do that once, and keep the slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_registry_slot(
    registry: ObjanimHandle,
    name: *const c_char,
    slot: *mut ObjanimSlot,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let shared = handle::get::<SharedRegistry>(registry)?;
        let name = text(name)?;
        let slot = output(slot)?;
        let mut values = lock(&shared);
        let found = values.registry().slot(name);
        let index = values.slots.insert_full(found).0 as u32;
        slot.write(ObjanimSlot { registry: values.number, index });
        Ok(())
    })
}

/// Sets `count` slots, or none if one is not this registry's. A value that is not finite reads 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_registry_set(
    registry: ObjanimHandle,
    slots: *const ObjanimSlot,
    values: *const f64,
    count: usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let slots = slice(slots, count)?;
        let given = slice(values, count)?;
        let shared = handle::get::<SharedRegistry>(registry)?;
        let mut values = lock(&shared);
        for &slot in slots {
            values.slot(slot)?;
        }
        for (&slot, &value) in slots.iter().zip(given) {
            let slot = values.slot(slot)?;
            values.registry().set(slot, value);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_registry_get(
    registry: ObjanimHandle,
    slot: ObjanimSlot,
    value: *mut f64,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let shared = handle::get::<SharedRegistry>(registry)?;
        let mut values = lock(&shared);
        let slot = values.slot(slot)?;
        output(value)?.write(values.registry().get(slot));
        Ok(())
    })
}
