//! The only place where a caller's pointers are followed.
//!
//! Each must be null, or valid for its count until the call returns. What is to be written need
//! not be initialised.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::status::ObjanimStatus::{OBJANIM_BAD_ARGUMENT, OBJANIM_OUT_OF_RANGE};
use crate::status::Result;

pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Result<&'a str> {
    check(pointer, 1)?;
    // SAFETY: It is not null, so it is a string.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| OBJANIM_BAD_ARGUMENT)
}

pub(crate) unsafe fn slice<'a, T>(pointer: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(pointer, count)?;
    // SAFETY: It is not null, so it is valid for its count.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// Room for one result.
pub(crate) unsafe fn output<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    check(pointer, 1)?;
    // SAFETY: It is not null, so it is valid.
    Ok(unsafe { &mut *pointer.cast() })
}

/// Writes `count` items to a buffer that has room for `capacity`.
pub(crate) unsafe fn fill<T>(
    (pointer, capacity): (*mut T, usize),
    count: usize,
    items: impl IntoIterator<Item = T>,
) -> Result {
    if count > capacity {
        return Err(OBJANIM_OUT_OF_RANGE);
    }
    if count > 0 {
        check(pointer, count)?;
    }
    for (index, item) in (0..count).zip(items) {
        // SAFETY: It is not null, so it has room for `capacity`, which is at least `count`.
        unsafe { pointer.add(index).write(item) };
    }
    Ok(())
}

fn check<T>(pointer: *const T, count: usize) -> Result {
    let fits = count.checked_mul(size_of::<T>()).is_some_and(|bytes| bytes <= isize::MAX as usize);
    if pointer.is_null() || !pointer.is_aligned() || !fits {
        Err(OBJANIM_BAD_ARGUMENT)
    } else {
        Ok(())
    }
}

/// Copies as many whole letters as leave a zero at the end of `buffer`, which is all zeros.
pub(crate) fn copy_text(text: &str, buffer: &mut [c_char]) {
    let end = (0..buffer.len()).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    buffer[..end].copy_from_slice(bytemuck::cast_slice(&text.as_bytes()[..end]));
}
