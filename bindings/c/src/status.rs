//! Errors as values, and the guard that keeps a panic on this side.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use objanim::ErrorKind;

use crate::pointer::copy_text;

/// How a call ended.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(non_camel_case_types)]
pub enum ObjanimStatus {
    OBJANIM_OK = 0,
    /// The handle or the slot was freed, was never made, or belongs to something else.
    OBJANIM_BAD_HANDLE = 1,
    /// A pointer is null, a string is not UTF-8, or a number is not finite.
    OBJANIM_BAD_ARGUMENT = 2,
    /// An index is past the end, a buffer is too small, or a count is over its limit.
    OBJANIM_OUT_OF_RANGE = 3,
    /// A file cannot be read.
    OBJANIM_IO_ERROR = 4,
    /// A file is not what it should be, or a name is unknown.
    OBJANIM_INVALID = 5,
    /// A fault in objanim itself. Free the handles that the call was given.
    OBJANIM_PANIC = 6,
}

/// What is wrong with a file. Text that is too long is cut short.
#[repr(C)]
pub struct ObjanimError {
    /// Counted from 1, or 0 if it is about the whole file.
    pub line: u32,
    /// It may be empty.
    pub path: [c_char; 1024],
    pub message: [c_char; 1024],
}

pub(crate) type Result<T = ()> = std::result::Result<T, ObjanimStatus>;

impl ObjanimError {
    pub(crate) fn new(path: &str, line: u32, message: &str) -> Self {
        let mut error = Self { line, path: [0; 1024], message: [0; 1024] };
        copy_text(path, &mut error.path);
        copy_text(message, &mut error.message);
        error
    }
}

/// A status in words. The text is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn objanim_status_text(status: i32) -> *const c_char {
    let texts = [
        c"no error",
        c"the handle or the slot is not valid here",
        c"an argument is null or not valid",
        c"an index or a count is out of range",
        c"a file cannot be read",
        c"a file or a name is not valid",
        c"objanim has a fault of its own",
    ];
    texts.get(status as usize).unwrap_or(&c"this is no status").as_ptr()
}

pub(crate) fn guard(body: impl FnOnce() -> Result) -> ObjanimStatus {
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(ObjanimStatus::OBJANIM_PANIC));
    result.err().unwrap_or(ObjanimStatus::OBJANIM_OK)
}

/// Runs a loader on threads that have ended when it returns, since X-Plane unloads its plugins.
/// The details of an error go to `error`, unless that is null.
pub(crate) unsafe fn load<T: Send>(
    error: *mut ObjanimError,
    loader: impl FnOnce() -> std::result::Result<T, objanim::Error> + Send,
) -> Result<T> {
    let loaded = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build_scoped(rayon::ThreadBuilder::run, |pool| pool.install(loader));
    let loaded = loaded.unwrap_or_else(|refusal| Err(std::io::Error::other(refusal).into()));
    loaded.map_err(|cause| {
        if !error.is_null() {
            let path = cause.path().map(|path| path.to_string_lossy()).unwrap_or_default();
            // SAFETY: The caller gives a null pointer or a valid one.
            unsafe {
                error.write(ObjanimError::new(&path, cause.line().unwrap_or(0), cause.message()))
            };
        }
        match cause.kind() {
            ErrorKind::Io => ObjanimStatus::OBJANIM_IO_ERROR,
            _ => ObjanimStatus::OBJANIM_INVALID,
        }
    })
}
