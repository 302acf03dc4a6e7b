//! The system's loader of libraries.

use std::ffi::{CString, c_char, c_void};

#[cfg(unix)]
unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: i32) -> *mut c_void;
    fn dlerror() -> *const c_char;
    #[link_name = "dlsym"]
    fn symbol_in(library: *mut c_void, name: *const c_char) -> usize;
}

#[cfg(windows)]
#[link(name = "kernel32")]
unsafe extern "system" {
    fn SetErrorMode(mode: u32) -> u32;
    fn LoadLibraryExW(path: *const u16, file: usize, flags: u32) -> *mut c_void;
    #[link_name = "GetProcAddress"]
    fn symbol_in(library: *mut c_void, name: *const c_char) -> usize;
}

#[derive(Clone, Copy)]
pub(crate) struct LoadedLibrary(*mut c_void);

impl LoadedLibrary {
    /// Its functions are bound when they are first called, so it may name some that are not there.
    #[cfg(unix)]
    pub(crate) fn open(path: &str) -> Result<Self, String> {
        const LAZY_AND_GLOBAL: i32 = 0x101;
        let path = CString::new(path).unwrap_or_default();
        // SAFETY: the path ends in a NUL, and a failure leaves a message. Running the library is this process's purpose.
        unsafe {
            let library = dlopen(path.as_ptr(), LAZY_AND_GLOBAL);
            if library.is_null() {
                return Err(std::ffi::CStr::from_ptr(dlerror()).to_string_lossy().into());
            }
            Ok(Self(library))
        }
    }

    /// A failure or a crash opens no window.
    #[cfg(windows)]
    pub(crate) fn open(path: &str) -> Result<Self, String> {
        const NO_ERROR_BOXES: u32 = 0x8003;
        const FROM_ITS_OWN_FOLDER: u32 = 8;
        let path = Vec::from_iter(path.replace('/', "\\").encode_utf16().chain([0]));
        // SAFETY: the path ends in a NUL. Running the library is this process's purpose.
        let library = unsafe {
            SetErrorMode(NO_ERROR_BOXES);
            LoadLibraryExW(path.as_ptr(), 0, FROM_ITS_OWN_FOLDER)
        };
        if library.is_null() {
            return Err(std::io::Error::last_os_error().to_string());
        }
        Ok(Self(library))
    }

    /// It is 0 if there is none.
    pub(crate) fn address_of(self, name: &[u8]) -> usize {
        // SAFETY: a library is never closed, and the name ends in a NUL.
        unsafe { symbol_in(self.0, CString::new(name).unwrap_or_default().as_ptr()) }
    }
}
