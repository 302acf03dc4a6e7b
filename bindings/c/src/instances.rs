//! Many copies of one object.

use std::sync::{Arc, Mutex};

use objanim::glam::{Affine3A, Mat4};
use objanim::{Animator, Instances, Object};

use crate::handle::{self, ObjanimHandle, lock};
use crate::pointer::{fill, output, slice};
use crate::pose::ObjanimPosedDraw;
use crate::registry::{ObjanimSlot, SharedRegistry};
use crate::status::ObjanimStatus::{OBJANIM_BAD_ARGUMENT, OBJANIM_OUT_OF_RANGE};
use crate::status::{ObjanimStatus, guard};

/// The most that instances times their animations may come to. Each takes up to 60 bytes.
const MOST_ANIMATIONS: usize = 1 << 26;

struct BoundInstances {
    instances: Mutex<Instances>,
    registry: Arc<SharedRegistry>,
    draws: usize,
}

/// Makes copies of an object at the origin. Each follows the registry where it has no value of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_instances_new(
    object: ObjanimHandle,
    registry: ObjanimHandle,
    count: usize,
    instances: *mut ObjanimHandle,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let object = handle::get::<Object>(object)?;
        let registry = handle::get::<SharedRegistry>(registry)?;
        if count > MOST_ANIMATIONS / (object.animations().len() + 1) {
            return Err(OBJANIM_OUT_OF_RANGE);
        }
        let result = output(instances)?;
        let mut values = lock(&registry);
        let instances =
            Animator::new(&object, values.registry()).instances(values.registry(), count);
        result.write(handle::insert(Arc::new(BoundInstances {
            instances: Mutex::new(instances),
            registry: Arc::clone(&registry),
            draws: object.draws().count(),
        })));
        Ok(())
    })
}

/// Puts an instance in the world with a matrix, from the next update on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_instances_place(
    instances: ObjanimHandle,
    instance: usize,
    matrix: *const f32,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let bound = handle::get::<BoundInstances>(instances)?;
        let matrix = Mat4::from_cols_slice(slice(matrix, 16)?);
        let mut instances = lock(&bound.instances);
        if !matrix.is_finite() {
            return Err(OBJANIM_BAD_ARGUMENT);
        }
        if instance >= instances.len() {
            return Err(OBJANIM_OUT_OF_RANGE);
        }
        instances.place(instance, Affine3A::from_mat4(matrix));
        Ok(())
    })
}

/// Gives `count` instances, from `first` on, their own values for a slot, from the next update on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_instances_set(
    instances: ObjanimHandle,
    slot: ObjanimSlot,
    first: usize,
    values: *const f64,
    count: usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let bound = handle::get::<BoundInstances>(instances)?;
        let values = slice(values, count)?;
        let mut instances = lock(&bound.instances);
        let slot = lock(&bound.registry).slot(slot)?;
        if first.saturating_add(count) > instances.len() {
            return Err(OBJANIM_OUT_OF_RANGE);
        }
        for (instance, &value) in (first..).zip(values) {
            instances.set(instance, slot, value);
        }
        Ok(())
    })
}

/// Evaluates the instances whose values or placements have changed.
#[unsafe(no_mangle)]
pub extern "C" fn objanim_instances_update(instances: ObjanimHandle) -> ObjanimStatus {
    guard(|| {
        let bound = handle::get::<BoundInstances>(instances)?;
        lock(&bound.instances).update(lock(&bound.registry).registry());
        Ok(())
    })
}

/// Copies every draw of one instance, with its placement in each matrix.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_instances_draws(
    instances: ObjanimHandle,
    instance: usize,
    draws: *mut ObjanimPosedDraw,
    capacity: usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let bound = handle::get::<BoundInstances>(instances)?;
        let instances = lock(&bound.instances);
        if instance >= instances.len() {
            return Err(OBJANIM_OUT_OF_RANGE);
        }
        fill((draws, capacity), bound.draws, instances.draws(instance).map(Into::into))
    })
}
