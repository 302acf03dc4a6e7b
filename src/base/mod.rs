//! Errors, text, spelling, vector instructions, and finding and reading files.

pub(crate) mod error;
#[cfg(feature = "scenes")]
pub(crate) mod file;
#[cfg(feature = "scenes")]
pub(crate) mod finder;
pub(crate) mod spelling;
pub(crate) mod text;
pub(crate) mod vector;

/// What a mutex guards is plain data, which is sound even after a panic in another thread.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
