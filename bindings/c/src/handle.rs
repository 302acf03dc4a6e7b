//! Handles: numbers that are looked up, so that a wrong one is an error and not a crash.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use crate::status::ObjanimStatus::OBJANIM_BAD_HANDLE;
use crate::status::{ObjanimStatus, Result, guard};

/// Names an object, a registry, a pose, instances or a rig. It is never 0, and never used twice.
pub type ObjanimHandle = u64;

static LIVE: RwLock<BTreeMap<u64, Arc<dyn Any + Send + Sync>>> = RwLock::new(BTreeMap::new());

pub(crate) fn unique_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

pub(crate) fn insert<T: Send + Sync + 'static>(value: Arc<T>) -> ObjanimHandle {
    let handle = unique_number();
    LIVE.write().unwrap_or_else(PoisonError::into_inner).insert(handle, value);
    handle
}

pub(crate) fn get<T: Send + Sync + 'static>(handle: ObjanimHandle) -> Result<Arc<T>> {
    let value = LIVE.read().unwrap_or_else(PoisonError::into_inner).get(&handle).cloned();
    value.and_then(|value| value.downcast().ok()).ok_or(OBJANIM_BAD_HANDLE)
}

/// Whoever needs two locks takes the registry's last, so that none waits in a circle.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Frees a handle of any kind. What was made from it goes on working, so the order does not matter.
/// Freeing 0 does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn objanim_free(handle: ObjanimHandle) -> ObjanimStatus {
    guard(|| {
        let value = LIVE.write().unwrap_or_else(PoisonError::into_inner).remove(&handle);
        if value.is_some() || handle == 0 { Ok(()) } else { Err(OBJANIM_BAD_HANDLE) }
    })
}
