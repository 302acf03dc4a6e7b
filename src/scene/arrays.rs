//! Names that may stand for a whole array, as `name[*]`.

use crate::Registry;
use crate::dataref::Slot;

/// The slot of a name, or for `name[*]` those of each element that has one.
pub(crate) fn slots_of(name: &str, registry: &Registry) -> Vec<Slot> {
    match name.strip_suffix("[*]") {
        Some(array) => {
            registry.slots_after(0).filter(|&slot| registry.parts(slot).0 == array).collect()
        }
        None => registry.find(name).into_iter().collect(),
    }
}

/// Overrides a dataref, or every element of `name[*]`.
pub(crate) fn set(registry: &mut Registry, name: &str, value: f64) {
    if !name.ends_with("[*]") {
        return registry.set_by_name(name, value);
    }
    for slot in slots_of(name, registry) {
        registry.set(slot, value);
    }
}
